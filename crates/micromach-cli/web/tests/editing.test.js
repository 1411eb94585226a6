import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { FORGE, SMALL_FORGE, play } from "./support.js";

test("saving the file reloads it with the state kept, and shows the report", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s");
  await bench.holds({ gold: 6 });
  const renamed = FORGE.replaceAll("gold", "coins").replace("pool coins", "pool coins was gold");
  bench.write("forge.mm", `${renamed.replace("-3->", "-10->")} pool gems at 4`);
  await bench.shows("#report li", /\| renamed gold to coins \| added gems, which holds 4$/);
  await bench.shows("#legend span", /^● coins/);
  await bench.holds({ coins: 6, gems: 4 });
  await bench.press("s");
  await bench.holds({ coins: 16 });
  await bench.screenshot("reloaded");
});

test("a broken file shows its errors, play goes on, and mending it loses nothing", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s");
  bench.write("forge.mm", FORGE.replace("-3-> gold", "-3-> glod"));
  await bench.shows("#failure li", /^forge\.mm:4:11: error.*glod.*gold/);
  await bench.shows("#failure mark", "glod");
  await bench.press("s");
  await bench.holds({ gold: 6 });
  await bench.screenshot("broken");
  bench.write("forge.mm", FORGE);
  await bench.shows("#failure, #report li", " | The rules are as they were.");
  await bench.holds({ gold: 6 });
});

test("an editor may remove the file and rename another into its place, in UTF-16", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  const file = path.join(bench.folder, "forge.mm");
  fs.rmSync(file);
  await bench.shows("#failure li", "cannot read forge.mm: there is no such file");
  fs.renameSync(bench.write("draft", Buffer.from(`\ufeff${FORGE} pool gems at 4`, "utf16le")), file);
  await bench.holds({ gems: 4 });
});

test("a file that is saved empty for a moment costs no state", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s");
  await bench.holds({ gold: 6 });
  bench.write("forge.mm", "");
  await bench.shows("#report", /parked gold, which held 6/);
  bench.write("forge.mm", FORGE);
  await bench.shows("#report", /brought back/);
  await bench.holds({ gold: 6 });
});

test("going back before an edit replays the past under the new rules", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "s");
  await bench.shows("#now", "Step 3");
  await bench.press("b", "b");
  await bench.shows("#now", "Step 1");
  bench.write("forge.mm", FORGE.replace("-3->", "-10->"));
  await bench.shows("#run, #pace", "Run | A step from here begins a new branch");
  bench.write("forge.mm", FORGE);
  await bench.shows("#run", "Replay");
  bench.write("forge.mm", FORGE.replace("-3->", "-10->"));
  await bench.shows("#run", "Run");
  await bench.press("End");
  await bench.holds({ gold: 9 });
  await bench.press("b", "b", "s", "s");
  await bench.holds({ gold: 23 });
  await bench.press("b");
  await bench.holds({ gold: 13 });
  await bench.button("Earlier play").click();
  await bench.shows("#now", "Step 3");
  await bench.holds({ gold: 9 });
});

test("a save that leaves the rules as they were leaves the history and the verdict alone", async (t) => {
  const skin = (/** @type {string} */ text) => `<svg xmlns="http://www.w3.org/2000/svg">${text}</svg>`;
  const bench = await play(t, { "forge.mm": SMALL_FORGE, "forge.svg": skin("") });
  await bench.press("v", "s", "s", "1", "s", "s");
  await bench.shows("#now, #verdict h2", "Step 4 | Every assertion holds");
  bench.write("forge.mm", `// A forge.\n${SMALL_FORGE}\n/* places\ngold 40 80\n*/\n`);
  await bench.shows("#report li", "The rules are as they were.");
  bench.write("forge.svg", skin('<text id="double" data-value="2 * gold"/>'));
  await bench.shows("#double", "14");
  await bench.press("Home", "s");
  await bench.shows("#run, #pace, #verdict h2", "Replay | To replay: 4 moments | Every assertion holds");
  await bench.press("End");
  await bench.holds({ gold: 7, swords: 1 });
  assert(await bench.button("Earlier play").isDisabled());
});

test("a reload tells which lines have changed, and which `at` waits for a restart", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  const startingAt = (/** @type {number} */ at) => FORGE.replace("pool gold", `pool gold at ${at}`);
  bench.write("forge.mm", startingAt(10));
  await bench.holds({ gold: 10 });
  await bench.takeStep();
  bench.write("forge.mm", startingAt(50));
  await bench.shows("#report li", "− pool gold at 10 | + pool gold at 50");
  bench.write("forge.mm", startingAt(50).replace("-3->", "-4->"));
  await bench.shows("#report li", "− mine -3-> gold | + mine -4-> gold");
  await bench.shows("#status", "Restart for these to apply · gold starts at 50, not 10");
  await bench.holds({ gold: 13 });
  await bench.screenshot("changes");
  await bench.press("r");
  await bench.holds({ gold: 50 });
  await bench.shows("#starts", "");
  bench.write("forge.mm", startingAt(60));
  await bench.holds({ gold: 60 });
  await bench.button("Earlier play").click();
  await bench.shows("#starts li", "gold starts at 60, not 10");
});
