import { test } from "node:test";
import { play } from "./support.js";
import { eventually } from "./workbench.js";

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
