// Makes the pictures in docs/images: the tower defence in the middle of a game, and the tutorial's smithy being drawn.

import path from "node:path";
import { REPOSITORY, Workbench, example, launchBrowser, openTab } from "../tests/workbench.js";

const STEPS = 485;

const SMITHY = `pool gold at 20
pool ore max 6
auto any source mine

mine -2-> ore

/* places
gold 180 -130
ore 180 0
mine 0 0
*/
`;

/**
 * @param {Workbench} bench
 * @param {string} name
 */
async function take(bench, name) {
  await bench.page.emulateMedia({ reducedMotion: "reduce" });
  await bench.page.waitForTimeout(500);
  await bench.page.screenshot({ path: path.join(REPOSITORY, "docs/images", name) });
  await bench.close();
}

const browser = await launchBrowser();
const names = ["tower_defence.mm", "tower_defence.svg"];
const bench = await Workbench.open(
  await openTab(browser),
  Object.fromEntries(names.map((name) => [name, example(name)])),
);
await bench.page.evaluate(async (steps) => {
  const send = (/** @type {object} */ command) =>
    fetch("command", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ command }),
    });
  for (let step = 0; step < steps; step++) {
    if (step % 40 === 0)
      for (const path of ["buyTower", "towers[1].upgrade"]) await send({ do: "fire", path });
    await send({ do: "forward", count: 1 });
  }
}, STEPS);
await bench.shows("#now", `Step ${STEPS}`);
await take(bench, "play.png");

const smithy = await Workbench.open(await openTab(browser), { "smithy.mm": SMITHY });
await smithy.press("s", "s", "e");
await smithy.shows("#now", "Step 2");
await smithy.click("ore");
await take(smithy, "drawing.png");
await browser.close();
