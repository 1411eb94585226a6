// Makes docs/images/play.png: the tower defence with its skin, in the middle of a game.

import path from "node:path";
import { REPOSITORY, Workbench, example, launchBrowser, openTab } from "../tests/workbench.js";

const STEPS = 485;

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
await bench.page.emulateMedia({ reducedMotion: "reduce" });
await bench.page.waitForTimeout(500);
await bench.page.screenshot({ path: path.join(REPOSITORY, "docs/images/play.png") });
await bench.close();
await browser.close();
