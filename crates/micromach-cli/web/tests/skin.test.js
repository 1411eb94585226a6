import assert from "node:assert/strict";
import { test } from "node:test";
import { FORGE, play } from "./support.js";
import { eventually, example } from "./workbench.js";

/** @param {string} content */
function picture(content) {
  return `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">${content}</svg>`;
}

test("the example skin is a playable game", async (t) => {
  const files = { "towers.mm": example("tower_defence.mm"), "towers.svg": example("tower_defence.svg") };
  const bench = await play(t, files);
  await bench.page.locator("#build").click();
  await bench.shows("#gold, .tower .level", "60 | 1");
  await bench.page.locator('[data-fire="towers.upgrade"]').click();
  await bench.shows("#gold, .tower .level", "10 | 2");
  await bench.press("t");
  await bench.shows("#toast", "buyTower is refused: gold lacks 40");
  assert.equal(await bench.page.locator("#build.refused").count(), 1);
  await bench.page.locator('[data-fire="towers.sell"]').click();
  await bench.shows("#gold, .tower .level", "60");

  assert(await bench.page.locator("#skin #lost").isHidden());
  await bench.page.locator("#speed").selectOption("3000");
  await bench.press(" ");
  await bench.page.locator("#skin #lost").waitFor();
  await bench.page.locator("#timeline").fill("100");
  await eventually(() => bench.page.locator("#skin #lost").isHidden(), true);
  const creeps = await bench.page.locator("[aria-label=creeps] tbody tr").count();
  assert(creeps > 1);
  assert.equal(await bench.page.locator(".creep").count(), creeps);
  await bench.screenshot("skin");
});

test("a skin moves and sizes elements, and a move activates a node and takes the step", async (t) => {
  const skin = picture(`
    <rect id="bar" y="10" height="10" data-width="gold * 2" data-x="gold / 2"/>
    <text id="third" y="90" data-value="gold / 9"><tspan x="5">?</tspan></text>
    <rect id="forge" y="40" width="30" height="30" data-activate="smith" data-key="ArrowUp"/>`);
  const bench = await play(t, { "forge.mm": FORGE, "forge.svg": skin });
  await bench.press("s", "s");
  await bench.shows("#third tspan", "0.666667");
  const box = async (/** @type {string} */ id) =>
    (await bench.page.locator(id).boundingBox()) ?? assert.fail();
  const [bar, forge] = [await box("#bar"), await box("#forge")];
  assert.deepEqual(
    [bar.x - forge.x, bar.width].map((it) => Math.round((it / forge.width) * 30)),
    [3, 12],
  );
  await bench.press("ArrowUp");
  await bench.shows("#now, #deed", "Step 3 | activated smith");
  await bench.holds({ swords: 1 });
});

test("a saved skin is reloaded, and its mistakes are placed", async (t) => {
  const bench = await play(t, {
    "forge.mm": FORGE,
    "forge.svg": picture('<text id="a" data-value="gold"/>'),
  });
  await bench.press("s");
  bench.write("forge.svg", picture('\n<text id="a" data-value="glod"/>'));
  await bench.shows("#failure li", /^forge\.svg:2:14: data-value="glod": .*glod.*gold/);
  bench.write("forge.svg", picture('<text id="a" data-value="gold * 10"/>'));
  await bench.shows("#a", "30");
});

test("a skin's scripts do not run, and its styles stay inside it", async (t) => {
  const skin = picture(`
    <script>document.title = "ran"</script>
    <style>header, button { display: none }</style>
    <a href="javascript:document.title = 'ran'">
      <rect id="smith" width="90" height="90" onclick="document.title = 'ran'" data-fire="smith"/>
    </a>
    <image href="elsewhere.png" onerror="document.title = 'ran'"/>
    <foreignObject><p xmlns="http://www.w3.org/1999/xhtml">HTML</p></foreignObject>`);
  const bench = await play(t, { "forge.mm": FORGE, "forge.svg": skin });
  await bench.page.locator("#smith").click();
  await bench.shows("#toast", /refused/);
  assert.equal(await bench.page.title(), "forge.mm · micromach");
  assert.equal(await bench.page.locator("#skin :is(script, a, p, [href], [onclick], [onerror])").count(), 0);
  assert(await bench.button("Step").isVisible());
});
