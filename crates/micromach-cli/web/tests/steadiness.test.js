// The page as a place to work in: what stays put, what stays in sight, and what it remembers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { FORGE, SMALL_FORGE, play } from "./support.js";
import { eventually, example } from "./workbench.js";

const TOWERS = example("tower_defence.mm").replace("pool gold at 100", "pool gold at 1000");
const NAMES = "[aria-label=towers] tbody tr:not(.gone) td:first-child";

test("nothing moves while creeps and notices come and go, and a double click sells one tower", async (t) => {
  const files = {
    "towers.mm": `${TOWERS} assert calm : creeps < 2 ""`,
    "towers.svg": example("tower_defence.svg"),
  };
  const bench = await play(t, files);
  await bench.press("1", "1", "1", "1");
  await bench.shows(NAMES, /towers\[4\]/);
  const sell = bench.row("towers[2]").getByText("sell");
  const boxes = () =>
    Promise.all([sell, bench.button("Fire buyTower"), bench.button("Verify")].map((it) => it.boundingBox()));
  const before = await boxes();
  assert(await bench.isInSight(sell));
  await bench.runAt(3000);
  await bench.shows("#violations li", /^calm/);
  assert.deepEqual(await boxes(), before);
  await bench.screenshot("towers");

  // The second click of each comes after the page has shown the first.
  const clickTwice = async (
    /** @type {import("playwright-core").Locator} */ button,
    /** @type {string} */ left,
  ) => {
    await button.click();
    await bench.shows(NAMES, left);
    await bench.page.mouse.down({ clickCount: 2 });
    await bench.page.mouse.up({ clickCount: 2 });
    await bench.takeStep();
    await bench.shows(NAMES, left);
  };
  await clickTwice(sell, "towers[1] | towers[3] | towers[4]");
  await clickTwice(bench.page.locator('[data-fire="towers.sell"]').first(), "towers[3] | towers[4]");
  await bench.shows("[aria-label=towers] .gone", "");
});

test("a typo is in sight however the side panel is scrolled or folded, and ends the verdict", async (t) => {
  const model = `${SMALL_FORGE} for n in 1..50 { pool spare[n] }\n`;
  const bench = await play(t, { "forge.mm": model });
  await bench.press("v");
  await bench.shows("#verdict h2", "Every assertion holds");
  await bench.page.getByLabel("Value of spare[50]").scrollIntoViewIfNeeded();
  await bench.button("Messages").click();
  await bench.press("1");
  await bench.shows("#toast", /refused/);
  bench.write("forge.mm", model.replace("-3-> gold", "-3-> glod"));
  await bench.shows("#status.error", /^Not reloaded.*forge\.mm:4:11.*glod/);
  assert(await bench.isInSight(bench.page.locator("#status")));
  assert(await bench.page.locator("#toast").isHidden());
  await bench.shows("#verdict h2", "No verdict");
  await bench.page.locator("#status").click();
  assert(await bench.isInSight(bench.page.locator("#failure mark")));
  bench.write("forge.mm", model);
  await bench.shows("#verdict h2", "Every assertion holds");
});

test("a reloaded page keeps its panes, chart and speed, and its whole legend shows", async (t) => {
  const pools = Array.from({ length: 8 }, (_, index) => `aRatherLongName${index}`);
  const bench = await play(t, {
    "many.mm": `${pools.map((name) => `pool ${name}\n`).join("")} T { pool a } pool ts of T`,
  });
  const size = async (/** @type {string} */ id) =>
    (await bench.page.locator(id).boundingBox()) ?? assert.fail();
  const [side, dock] = [await size("#side"), await size("#dock")];
  await bench.page.mouse.move(side.x, 300);
  await bench.page.mouse.down();
  await bench.page.mouse.move(side.x - 100, 300);
  await bench.page.mouse.up();
  await bench.page.locator("#dock > .sash").focus();
  await bench.press("ArrowUp", "ArrowUp", "d", "+", "+");
  for (const name of pools.slice(3)) await bench.page.getByRole("checkbox", { name }).click();
  await bench.takeStep();

  await bench.page.reload();
  await bench.shows(
    "#legend span",
    pools
      .toSpliced(3, 1)
      .map((name) => `● ${name}`)
      .join(" | "),
  );
  assert(await bench.isInSight(bench.page.locator("#legend span").last()));
  assert.equal(await bench.page.locator("#speed").inputValue(), "10");
  const growth = [(await size("#side")).width - side.width, (await size("#dock")).height - dock.height];
  assert.deepEqual(growth.map(Math.round), [100, 48]);
  assert(await bench.page.locator("#viewport").isHidden());
  await bench.button("Diagram").press("Enter");
  assert(await bench.page.locator("#viewport").isVisible());
});

test("in a value's field Space pauses, Escape cancels, and only what is typed is set", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  const field = bench.page.getByLabel("Value of gold");
  const untouched = async () => {
    const step = await bench.takeStep();
    await bench.holds({ gold: 3 * step });
  };
  await bench.runAt(30);
  await field.click();
  const stale = await field.inputValue();
  await eventually(async () => (await field.inputValue()) !== stale, true);
  await bench.press(" ");
  await bench.shows("#run", "Run");
  await bench.page.locator("#title").click();
  await untouched();
  await field.click();
  await bench.press("7", "Escape");
  await untouched();
  await field.fill("7");
  await bench.page.locator("#title").click();
  await bench.shows("#deed", "set gold to 7");

  // The game goes on while 70 is typed, whose first digit is the amount.
  const stepAside = async (/** @type {number} */ gold) => {
    await bench.page.locator("#step").dispatchEvent("click");
    await bench.holds({ gold });
  };
  await field.click();
  await bench.press("7");
  await stepAside(10);
  await bench.press("0", "Enter");
  await bench.shows("#deed", "set gold to 70");
  await field.fill("1");
  await stepAside(73);
  await bench.press("Escape");
  assert.equal(await field.inputValue(), "73");
});

test("a row is selected by keyboard, and stays so through edits; the diagram never sells another", async (t) => {
  const bench = await play(t, { "towers.mm": TOWERS });
  await bench.press("1", "1", "1");
  await bench.shows(NAMES, /towers\[3\]/);
  await bench.click("towers.sell");
  await bench.shows("#toast", /select one of towers/);
  await bench.button("towers[1]").focus();
  await bench.press("ArrowDown", "Enter");
  await bench.shows("tr.selected td:first-child", "towers[2]");
  bench.write("towers.mm", TOWERS.replace("let refund", "pool kills  let refund"));
  await bench.shows("#report", /added towers\.kills/);
  await bench.click("towers.sell");
  await bench.shows("#deed", "fired towers[2].sell");
  await bench.click("towers.sell");
  await bench.shows("#toast", /towers\[2\] is gone/);
  await bench.shows(NAMES, "towers[1] | towers[3]");
});

test("a second tab shows that the game runs, and can pause it", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.runAt(10);
  const other = await bench.page.context().newPage();
  await other.goto(bench.page.url());
  await other.getByRole("button", { name: "Pause" }).click();
  await bench.shows("#run", "Run");
});

test("a run that cannot keep its speed says so", async (t) => {
  const model = "Bee { auto source s  pool age  s -1..9-> age }  pool bees of Bee at 20000";
  const bench = await play(t, { "bees.mm": model });
  await bench.runAt(3000);
  await bench.shows("#pace", /^Too slow: [\d.]+ steps a second$/);
});
