import assert from "node:assert/strict";
import { test } from "node:test";
import { play } from "./support.js";
import { eventually, example } from "./workbench.js";

test("a step's alternatives are listed, and the chosen one stays in the history", async (t) => {
  const model = `
    pool cake at 1   auto pool ann   auto pool bob   cake --> ann   cake --> bob
    auto source clock   pool time   clock --> time`;
  const bench = await play(t, { "cake.mm": model }, ["--policy", "ordered"]);
  await bench.shows("#alternatives button", "cake -1-> annStep takes this one | cake -1-> bob");
  await bench.button("cake -1-> bob").hover();
  await eventually(() => bench.page.locator(".edge.pointed").getAttribute("data-flows"), "1");
  await bench.screenshot("alternatives");
  await bench.button("cake -1-> bob").click();
  await bench.holds({ ann: 0, bob: 1, time: 1 });
  await bench.marks("active", ["ann", "bob", "clock"]);
  await bench.shows("#alternatives", "");
  await bench.press("s", "s", "Home", "s", "s");
  await bench.shows("#now", "Step 2");
  await bench.holds({ ann: 0, bob: 1 });
});

test("the rolls of an activated node are alternatives, unless there are too many", async (t) => {
  const model =
    "user source die   user source wheel   pool total   die -6 dice-> total   wheel -1..9999-> total";
  const bench = await play(t, { "dice.mm": model });
  await bench.click("wheel", ["Shift"]);
  await bench.shows("#alternatives", /too many alternatives/);
  await bench.press("Shift+Digit2", "Shift+Digit1");
  await bench.shows("#alternatives h2", "The next step can go 6 ways");
  await bench.page.locator("#alternatives button", { hasText: "die -6->" }).click();
  await bench.holds({ total: 6 });
  await bench.shows("#deed", "activated die");
});

test("Verify opens a counter-example and marks the findings, and the earlier play is kept", async (t) => {
  const bench = await play(t, { "birds.mm": example("birds.mm") });
  await bench.press("s", "s");
  await bench.button("Verify").click();
  await bench.shows("#verdict h2", "An assertion can fail after 5 steps");
  await bench.shows("#violations li", /^b2\.fed: /);
  await bench.shows("#now, #run", "Run | Step 5");
  await bench.shows("#steps", /b1\.digest gives 1 to road/);
  await bench.marks("failing", ["b2.fed"]);
  await bench.shows("#grounds .findings", /starvation: b2\.eat never moves anything/);
  assert.equal(await bench.page.locator('.node.marked[data-path="b2.eat"]').count(), 1);
  await bench.takeStep();
  await bench.button("Play it again").click();
  await bench.button("Earlier play").click();
  await bench.shows("#now, #run", "Run | Step 2");
  await bench.button("All earlier plays").click();
  await bench.page.getByRole("button", { name: "6 steps, begun as a trace" }).click();
  await bench.shows("#now", "Step 6");
});

test("a counter-example is a list of steps with their rates, which plays at a pace for reading", async (t) => {
  const bench = await play(t, { "shop.mm": example("rpg_shop.mm") });
  await bench.press("+", "+", "+", "v");
  await bench.shows("#verdict li:first-child", /^noFreeGold is false, as gold is 21: "Shopping/);
  await bench.shows("#steps b", "Step 1 | Steps 2–3 | Step 4 | Step 5 | Step 6 | Step 7");
  await bench.page.locator("#steps button", { hasText: "Steps 2–3" }).click();
  await bench.shows("#now, #steps [aria-current] .quiet", "Step 3 | herbPrice is 3");
  await bench.screenshot("counter-example");
  await bench.button("Play it again").click();
  await bench.shows("#run, #now", /^Pause \| Step [1-6]$/);

  // The list follows the play, also once it has scrolled under the resting pointer.
  await bench.press("Home");
  await bench.shows("#run, #now", "Replay | Step 0");
  for (let step = 1; step <= 7; step++) await bench.takeStep();
  assert(await bench.isInSight(bench.page.locator("#steps [aria-current] b")));
});

test("Verify tries firings, and says which moves it covers", async (t) => {
  const model = `user source gift   pool gold max 9   gift --> gold
    auto drain tax   gold -all-> tax   assert poor : gold < 2 "Never two coins"`;
  const bench = await play(t, { "gift.mm": model });
  await bench.press("v");
  await bench.shows("#verdict h2", "An assertion can fail after 1 step and 1 firing");
  await bench.shows("#grounds", /and firings between steps.*by set, add or spawn/s);
  await bench.holds({ gold: 2 });
});

test("a counter-example may need luck that the seed does not bring", async (t) => {
  const model =
    'auto source die   pool total   die -1..50-> total   assert fair : total < 150 "No three fifties"';
  const bench = await play(t, { "dice.mm": model });
  await bench.press("v");
  await bench.shows("#violations li", "fair: No three fifties");
  await bench.holds({ total: 150 });
  await bench.press("b");
  await bench.holds({ total: 100 });
});

test("a verdict marks only the dead edge among its twins, and lasts until the model is edited", async (t) => {
  const model = `
    Jar(ref first) { pool beans at first   auto all drain eat   beans --> eat }
    Jar full(2)   Jar empty(0)   assert sane : full.beans >= 0 ""`;
  const bench = await play(t, { "jars.mm": model });
  await bench.press("v");
  await bench.shows("#verdict h2", "Every assertion holds");
  await bench.marks("marked", ["empty.eat"]);
  assert.equal(await bench.page.locator(".edge.marked").getAttribute("data-flows"), "1");
  bench.write("jars.mm", model.replace("(0)", "(1)"));
  await bench.shows("#verdict", "");
  await bench.marks("marked", []);
});

const WHEEL = "auto source wheel   pool total   wheel -1..1e9-> total";

test("a search that reaches its limit does not claim that the assertions hold", async (t) => {
  const bench = await play(t, { "wheel.mm": `${WHEEL}   assert a : total < 1e15 ""` });
  await bench.press("v");
  await bench.shows("#verdict", /^No violation so farundecided: /);
});

test("an assertion that no search could settle is shown with its proof", async (t) => {
  const bench = await play(t, { "wheel.mm": `${WHEEL}   assert a : total >= 0 ""` });
  await bench.press("v");
  await bench.shows(
    "#verdict h2, #grounds li",
    /^Every assertion holds \| a is proved, as every play keeps total >= 0/,
  );
});

test("a trace file is played, and one that the model cannot do changes nothing", async (t) => {
  const model = "pool cake at 2   auto pool ann   auto pool bob   cake --> ann   cake -2-> bob";
  const bench = await play(t, { "cake.mm": model }, ["--policy", "ordered"]);
  const open = (/** @type {string | Buffer} */ content) =>
    bench.page.locator("#trace-file").setInputFiles(bench.write("cake.mmt", content));
  await bench.press("s");
  await open("cake-2->bob\nstep\ncake-1->ann\nstep\n");
  await bench.shows("#trace-error li", /^cake\.mmt:\d: step 2: the model does not allow this/);
  await bench.holds({ ann: 1, bob: 1 });
  await bench.takeStep();
  await bench.shows("#trace-error", "");
  await open(Buffer.from("\ufeffcake-2->bob\r\nstep\r\nstep\r\n", "utf16le"));
  await bench.shows("#now, #run, #trace-error", "Run | Step 2 | ");
  await bench.holds({ ann: 0, bob: 2 });
});
