// Frames a second of the page at work, as a ratio to the same page at rest in the same run.

import fs from "node:fs";
import path from "node:path";
import { REPOSITORY, Workbench, launchBrowser, openTab } from "../tests/workbench.js";

const MILLISECONDS = 4000;

/** 500 nodes, in a hundred workshops where something flows in every step. A definition would be drawn folded. */
const WORKSHOPS = Array.from({ length: 100 }, (_, number) =>
  `auto source mine@   pool ore@   auto converter smelt@   pool bars@   auto all drain sell@
   mine@ -1..3-> ore@   ore@ -2-> smelt@   smelt@ --> bars@   bars@ -3-> sell@`.replaceAll(
    "@",
    String(number),
  ),
).join("\n");

/**
 * Counts frames and steps for a while, and perhaps turns the mouse wheel in each frame.
 * @param {Workbench} bench
 */
function watch(bench, zooms = false) {
  return bench.page.evaluate(
    async ({ milliseconds, zooms }) => {
      const step = () => Number(document.querySelector("#now")?.textContent?.split(" ")[1]);
      const [start, firstStep] = [await new Promise(requestAnimationFrame), step()];
      const times = [];
      let now = start;
      while (now - start < milliseconds) {
        const turn = { deltaY: times.length % 60 < 30 ? -20 : 20, clientX: 500, clientY: 300 };
        if (zooms) document.querySelector("#viewport")?.dispatchEvent(new WheelEvent("wheel", turn));
        const before = now;
        now = await new Promise(requestAnimationFrame);
        times.push(now - before);
      }
      const seconds = (now - start) / 1000;
      return {
        frames: times.length / seconds,
        steps: (step() - firstStep) / seconds,
        longest: Math.max(...times),
      };
    },
    { milliseconds: MILLISECONDS, zooms },
  );
}

const browser = await launchBrowser();
const tab = await openTab(browser);
const files =
  process.argv.length > 2 ? process.argv.slice(2) : [path.join(REPOSITORY, "benches/scenes/crowd.mm")];
const models = [
  ["500 nodes", WORKSHOPS],
  ...files.map((file) => [path.basename(file), fs.readFileSync(file, "utf8")]),
];
const rows = [];
for (const [model, text] of models) {
  const bench = await Workbench.open(tab, { "model.mm": text });
  const rest = await watch(bench);
  const measure = async (/** @type {string} */ scene, zooms = false) => {
    const { frames, steps, longest } = await watch(bench, zooms);
    const ratio = Number((frames / rest.frames).toFixed(2));
    return {
      model,
      drawn: await bench.page.locator("#diagram .node").count(),
      scene,
      "frames/s": Math.round(frames),
      "of rest": ratio,
      "steps/s": Math.round(steps),
      "longest frame, ms": Math.round(longest),
    };
  };
  await bench.press("f", "s");
  rows.push(await measure("zooming", true));
  await bench.press("f", " ");
  for (const speed of ["10", "60"]) {
    await bench.page.locator("#speed").selectOption(speed);
    rows.push(await measure(`running at ${speed}`));
  }
  await bench.screenshot(model.replace(" ", "-"));
  await bench.close();
}
await browser.close();
console.table(rows);
