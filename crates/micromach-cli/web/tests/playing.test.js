import assert from "node:assert/strict";
import { test } from "node:test";
import { FORGE, play } from "./support.js";
import { eventually, example } from "./workbench.js";

/** @import { Workbench } from "./workbench.js" */

/** The red and blue of a flow's token and of the first series, of an active node, and of an amount. */
const [BLUE, YELLOW, INK] = [
  [0x24, 0xc9],
  [0xff, 0],
  [0x1f, 0x37],
];

/**
 * How far from the left of the page the middle of all that a canvas has drawn in a colour is, or null.
 * @param {Workbench} bench
 * @param {string} selector
 */
function centre(bench, selector, colour = BLUE) {
  return bench.page.locator(selector).evaluate((/** @type {HTMLCanvasElement} */ canvas, [red, blue]) => {
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let [count, x] = [0, 0];
    for (let at = 0; at < pixels.length; at += 4) {
      if (pixels[at] === red && pixels[at + 2] === blue)
        [count, x] = [count + 1, x + ((at / 4) % canvas.width)];
    }
    return count ? canvas.getBoundingClientRect().x + x / count : null;
  }, colour);
}

test("a step shows amounts, active nodes, and flows that move along their edges", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  assert.equal(await centre(bench, "#tokens"), null);
  await bench.button("Step").click();
  await bench.holds({ gold: 3, swords: 0 });
  await bench.marks("active", ["mine"]);
  const [mine, gold] = [await bench.node("mine").boundingBox(), await bench.node("gold").boundingBox()];
  assert(mine && gold);
  const [lit, written] = [await centre(bench, "#gauges", YELLOW), await centre(bench, "#gauges", INK)];
  assert(lit && mine.x < lit && lit < mine.x + mine.width, `the glow is at ${lit}`);
  assert(written && written > gold.x, `the amounts are around ${written}`);
  await bench.press(" ");
  const places = new Set();
  await eventually(async () => {
    const x = await centre(bench, "#tokens");
    assert(x && mine.x < x && x < gold.x + gold.width, `the token is at ${x}`);
    return places.add(x).size;
  }, 3);
});

test("a click fires a user node, and a refusal says why", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("ArrowRight");
  await bench.click("smith");
  await bench.shows("#toast", "smith is refused: gold lacks 2");
  await bench.marks("refused", ["smith"]);
  await bench.press("s");
  assert(await bench.page.locator("#toast").isHidden());
  await bench.marks("refused", []);
  await bench.click("smith");
  await bench.holds({ gold: 1, swords: 1 });
  await bench.shows("#now, #deed", "Step 2 | fired smith");
});

test("an activation waits for the next step, and can be taken back", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "Shift+Digit1");
  await bench.marks("activated", ["smith"]);
  await bench.click("smith", ["Shift"]);
  await bench.marks("activated", []);
  await bench.button("Activate smith").click();
  await bench.press("s");
  await bench.holds({ gold: 4, swords: 1 });
  await bench.marks("activated", []);
});

test("the history can be walked and jumped through, and a new deed branches off", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "1", ...Array(38).fill("s"));
  await bench.holds({ gold: 115, swords: 1 });
  await bench.button("Back").click();
  await bench.holds({ gold: 112 });
  await bench.page.locator("#timeline").fill("20");
  await bench.holds({ gold: 52 });
  await bench.press("Home", "s", "s", "s");
  await bench.holds({ gold: 1, swords: 1 });
  await bench.press("End");
  await bench.shows("#now", "Step 40");
  await bench.press("Home", "s", "s", "Shift+Digit1", "s", "End");
  await bench.shows("#now, #deed", "Step 3 | activated smith");
  await bench.button("Earlier play").click();
  await bench.shows("#now", "Step 40");
});

test("a run after Back says that it replays, and Branch goes on without the recorded moves", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "1", ...Array(20).fill("s"), "Home", " ");
  await bench.shows("#pace", /^Replaying: \d+ moments$/);
  await bench.press("Home");
  await bench.shows("#run, #now", "Replay | Step 0");
  await bench.button("Branch").click();
  await bench.press("s", "s", "s");
  await bench.holds({ gold: 9, swords: 0 });
  await bench.shows("#run, #pace", "Run | ");
});

test("a restart begins again, and the earlier play can be resumed", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "s", "b", "r", "r");
  await eventually(() => bench.button("Earlier play").isEnabled(), true);
  await bench.holds({ gold: 0 });
  await bench.button("Earlier play").click();
  await bench.holds({ gold: 6 });
  await bench.press("End");
  await bench.holds({ gold: 9 });
});

test("a run pauses at a false assertion, and stops at an end", async (t) => {
  const rules = 'assert modest : gold < 100 "Not too rich"  end rich : gold >= 300 "You win"';
  const bench = await play(t, { "forge.mm": FORGE + rules });
  await bench.page.locator("#speed").selectOption("3000");
  await bench.button("Run").click();
  await bench.shows("#violations li", "modest: Not too rich");
  await bench.shows("#now, #run", "Run | Step 34");
  await bench.marks("failing", ["modest"]);
  await bench.press(" ");
  await bench.shows("#ended :not(.good) > :is(h2, ul)", "The end: rich | You win");
  await bench.press("s");
  await bench.shows("#toast", /the game has ended at rich/);
  await bench.shows("#now, #run", "Run | Step 100");
});

test("a seed gives the same play again, and another seed another", async (t) => {
  const bench = await play(t, { "dice.mm": "auto source die  pool total  die -1..1000000-> total" }, [
    "--seed",
    "7",
  ]);
  const total = async (/** @type {string} */ seed) => {
    await bench.page.locator("#seed").fill(seed);
    await bench.press("Enter");
    await bench.holds({ total: 0 });
    await bench.press("s");
    await bench.shows("#now", "Step 1");
    return bench.page.getByLabel("Value of total").inputValue();
  };
  assert.equal(await bench.page.locator("#seed").inputValue(), "7");
  const first = await total("7");
  assert.notEqual(await total("8"), first);
  assert.equal(await total("7"), first);
});

test("an amount can be typed over, to all 64 bits and within its bounds", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  const field = bench.page.getByLabel("Value of gold");
  await field.fill("9223372036854775806");
  await bench.press("Enter");
  await bench.holds({ gold: "9.2e18" });
  await field.fill("-1");
  await bench.press("Enter");
  await bench.shows("#toast", "gold cannot hold -1: its min is 0");
  await eventually(() => field.inputValue(), "9223372036854775806");
  await bench.press("s");
  await bench.shows("#faults", /overflow/);
});

test("the chart draws the chosen values, and a click on it goes to that moment", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("s", "s", "s", "s");
  await bench.shows("#now, #legend span", "Step 4 | ● gold | ● swords");
  assert.notEqual(await centre(bench, "#chart"), null);
  await bench.click("gold");
  await bench.shows("#legend span", "● swords");
  assert.equal(await centre(bench, "#chart"), null);
  await bench.page.locator("#chart").click();
  await bench.shows("#now", "Step 2");
});

test("the diagram pans, zooms and fits", async (t) => {
  const bench = await play(t, { "simwar.mm": example("simwar.mm") });
  const box = async () => (await bench.node("turn").locator(".sign").boundingBox()) ?? assert.fail();
  await bench.press("f");
  const fitted = await box();
  await bench.page.mouse.move(500, 300);
  await bench.page.mouse.down();
  await bench.page.mouse.move(620, 330);
  await bench.page.mouse.up();
  assert.deepEqual([(await box()).x - fitted.x, (await box()).y - fitted.y].map(Math.round), [120, 30]);
  await bench.page.mouse.wheel(0, -400);
  await eventually(async () => (await box()).width > 1.5 * fitted.width, true);
  await bench.press("f", ...Array(9).fill("s"));
  assert.deepEqual(await box(), fitted);
  await bench.shows("#now", "Step 9");
  await bench.screenshot("simwar");
});

test("an instance pool has a table, whose rows can be selected and worked", async (t) => {
  const bench = await play(t, { "towers.mm": example("tower_defence.mm") });
  await bench.click("towers.sell");
  await bench.shows("#toast", "towers.sell is refused: towers has no instances");
  await bench.page.getByLabel("Value of gold").fill("1000");
  await bench.press("Enter", "1", "1");
  const second = bench.page.locator("#tables tr", { hasText: "towers[2]" });
  await second.getByText("upgrade").click();
  await bench.shows(
    "[aria-label=towers] td:is(:nth-child(1), :nth-child(5))",
    "towers[1] | 1 | towers[2] | 2",
  );
  await bench.holds({ "towers.level": "Σ3" });
  await second.getByText("towers[2]").click();
  await bench.holds({ "towers.level": 2 });
  await bench.screenshot("instances");
  await bench.click("towers.sell");
  await bench.shows("#deed", "fired towers[2].sell");
  await bench.shows("[aria-label=towers] td:first-child", "towers[1]");
});

test("a crowd is shown a page at a time, and nested instances by their whole path", async (t) => {
  const model = "Bee { pool age at 2 }  Hive { pool bees of Bee at 100 }  pool hives of Hive at 100";
  const bench = await play(t, { "bees.mm": model });
  await bench.holds({ "hives.bees.age": "Σ20000" });
  await bench.page.getByRole("tab", { name: "hives.bees" }).click();
  const bees = bench.page.locator('[aria-label="hives.bees"]');
  await bees.getByLabel("First instance shown").fill("9960");
  await bench.shows('[aria-label="hives.bees"] .quiet', "9961–9980 of 10,000 instances");
  await bees.getByLabel("Later instances").click();
  await bench.shows('[aria-label="hives.bees"] tbody tr:last-child td', "hives[100].bees[100] | 2");
});

test("markup in a model stays text", async (t) => {
  const bench = await play(t, { "<i>.mm": 'pool __proto__  assert a : __proto__ > 0 "<b id=bold>x</b>"' });
  await bench.shows("#violations li", "a: <b id=bold>x</b>");
  await bench.shows("#title", "<i>.mm");
  assert.equal(await bench.page.locator("#bold, i").count(), 0);
});

test("the page says when the command has stopped", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  bench.server.kill();
  await bench.shows("#lost h2", "Not connected");
});

test("it plays in a browser that is full of other local servers' cookies", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  const kept = await bench.page.evaluate(() => {
    for (let number = 100; number < 280; number++) document.cookie = `c${number}=${"x".repeat(4090)}`;
    return document.cookie.length;
  });
  assert(kept > 700_000, `only ${kept} bytes were kept`);
  await bench.takeStep();
});
