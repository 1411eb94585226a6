/** @import { Workbench } from "./workbench.js" */

import assert from "node:assert/strict";
import { test } from "node:test";
import { FORGE, play } from "./support.js";
import { eventually, example } from "./workbench.js";

const XML = `<graph version="v4.04" name="Café" width="600" height="560">
  <node symbol="Source" x="100" y="100" caption="Mine" activationMode="automatic"/>
  <node symbol="Pool" x="300" y="100" caption="Or brûlé" startingResources="7"/>
  <connection type="Resource Connection" start="0" end="1" label="2"/>
</graph>`;

/**
 * @param {Workbench} bench
 * @param {string} name
 */
const choose = (bench, name) => bench.page.locator(`#palette [data-tool=${name}]`).click();

/**
 * Where a node's sign is in the window.
 * @param {Workbench} bench
 * @param {string} path
 */
async function spot({ page }, path) {
  // In one go, as the picture may be replaced at any time.
  const found = await page.waitForFunction((path) => {
    const box = document.querySelector(`#diagram .node[data-path="${path}"] .sign`)?.getBoundingClientRect();
    return box && { x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) };
  }, path);
  return /** @type {{x: number, y: number}} */ (await found.jsonValue());
}

/**
 * @param {Workbench} bench
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 */
async function drag({ page: { mouse } }, from, to) {
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(to.x, to.y, { steps: 2 });
  await mouse.up();
}

/**
 * Types into what has the focus, and waits for it to be taken.
 * @param {Workbench} bench
 * @param {string} text
 */
async function answer(bench, text) {
  await bench.page.keyboard.type(`${text}\n`);
  await eventually(() => bench.page.locator(".prompt, .card input:focus").count(), 0);
}

/**
 * @param {Workbench} bench
 * @param {string} kind
 * @param {string} name
 * @param {[number, number]} at in the window
 */
async function add(bench, kind, name, at) {
  await choose(bench, kind);
  await bench.page.mouse.click(...at);
  await answer(bench, name);
}

/**
 * @param {Workbench} bench
 * @param {string} name
 * @param {string} text
 */
async function set(bench, name, text) {
  await bench.page.locator(`#inspector [name=${name}]`).fill("");
  await answer(bench, text);
}

/**
 * @param {Workbench} bench
 * @param {string} kind
 * @param {string} from
 * @param {string} to
 */
async function join(bench, kind, from, to) {
  await choose(bench, kind);
  await drag(bench, await spot(bench, from), await spot(bench, to));
}

/**
 * Waits until the file, without its places, is this.
 * @param {Workbench} bench
 * @param {string | RegExp} expected
 */
const written = (bench, expected) =>
  eventually(async () => bench.read("m.mm").split("\n/* places")[0], expected);

test("an economy is drawn from nothing, and plays meanwhile", async (t) => {
  const bench = await play(t, { "m.mm": "" });
  await bench.shows("#welcome h2", "Draw an economy");
  await bench.screenshot("empty");
  await add(bench, "pool", "gold", [700, 160]);
  await set(bench, "at", "20");
  await add(bench, "pool", "ore", [700, 330]);
  await set(bench, "max", "6");
  await bench.screenshot("card");
  await add(bench, "source", "mine", [520, 330]);
  await bench.button("any").click();
  await join(bench, "flow", "mine", "ore");
  await answer(bench, "2");
  await written(bench, "pool gold at 20\npool ore max 6\nauto any source mine\n\nmine -2-> ore\n");
  assert.deepEqual(bench.read("m.mm").match(/^\w+(?= -?\d+ -?\d+$)/gm), ["gold", "ore", "mine"]);
  const ore = await spot(bench, "ore");
  assert(Math.abs(ore.x - 700) <= 10 && Math.abs(ore.y - 330) <= 10, JSON.stringify(ore));

  await bench.press(" ");
  await bench.holds({ gold: 20, ore: 6 });
  await add(bench, "converter", "sell ore", [880, 240]);
  await bench.button("user").click();
  await bench.button("instant").click();
  await join(bench, "condition", "ore", "sell_ore");
  await answer(bench, ">= 6");
  await join(bench, "trigger", "sell_ore", "mine");
  await choose(bench, "select");
  await bench.page.mouse.move(ore.x, ore.y);
  await drag(bench, { x: ore.x + 18, y: ore.y - 29 }, await spot(bench, "sell_ore"));
  await answer(bench, "");
  await join(bench, "flow", "sell_ore", "gold");
  await answer(bench, "5");
  await add(bench, "let", "worth", [520, 160]);
  await set(bench, "formula", "gold + ore");
  await bench.holds({ worth: 26 });
  await written(
    bench,
    /user instant converter sell_ore\n.*ore .>= 6.> sell_ore\nsell_ore .\*.> mine\nore --> sell_ore\n/s,
  );
  assert.deepEqual(await spot(bench, "ore"), ore);
  await bench.press("e");
  await bench.click("sell_ore");
  await bench.holds({ gold: 25 });
  await bench.screenshot("drawn");
});

test("a node is moved, renamed and deleted, the others stay, and all is undone", async (t) => {
  const bench = await play(t, { "m.mm": FORGE });
  await bench.press("s", "s", "e");
  // The diagram makes room for the palette in the next frame.
  await bench.page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  const others = () => Promise.all(["mine", "smith", "swords"].map((path) => spot(bench, path)));
  const [before, gold] = [await others(), await spot(bench, "gold")];
  await drag(bench, gold, { x: gold.x, y: gold.y - 100 });
  await eventually(async () => (await spot(bench, "gold")).y < gold.y - 80, true);
  assert.deepEqual(await others(), before);
  await written(bench, FORGE);

  await bench.click("gold");
  await set(bench, "name", "coins");
  await written(bench, /pool coins\nmoved gold to coins\nmine -3-> coins/);
  await bench.holds({ coins: 6 });
  await bench.page.locator("#inspector [name=max]").fill("1 pool x");
  await bench.press("Enter");
  await bench.shows("#inspector .complaint", "1 pool x cannot follow max");
  await bench.press("Escape", "Delete", "Delete");
  await written(bench, "\nauto source mine\nuser instant converter smith\npool swords\nsmith --> swords\n");
  assert.deepEqual(await others(), before);
  await bench.page.locator("#diagram .node").nth(3).waitFor({ state: "detached" });
  await bench.click("swords");
  await bench.shows("#inspector b", "pool");
  assert.equal(await bench.page.getByText("has changed meanwhile").count(), 0);

  await bench.press("Control+z", "Control+z", "Control+z");
  await eventually(async () => bench.read("m.mm"), FORGE);
  await bench.holds({ gold: 6 });
  await bench.press("Control+Shift+Z", "Control+y");
  await bench.holds({ coins: 6 });
});

test("the selection is shared, a label is changed in place, and a node in use is not deleted", async (t) => {
  const bench = await play(t, { "m.mm": `${FORGE}let rich = gold > 9\n` });
  await bench.click("gold");
  await bench.shows("#editor .chosen.declared", "gold");
  await bench.page.locator("#editor textarea").press("Control+Home");
  await bench.press("ArrowDown");
  await bench.marks("chosen", ["mine"]);

  await bench.button("Draw").click();
  const label = bench.page.locator('#diagram [data-from="mine"] .label');
  await label.click({ force: true });
  await bench.shows("#inspector b", "flow");
  await answer(bench, "4|2");
  await written(bench, /mine -4\|2-> gold/);
  await bench.click("gold");
  await bench.shows("#inspector b", "pool");
  await bench.press("Delete");
  await bench.shows("#inspector .complaint", /still named here:\nm\.mm:9 let rich = gold > 9/);
  await bench.screenshot("not-deleted");
});

test("a node that is dragged from the palette into a box joins its definition", async (t) => {
  const bench = await play(t, {
    "m.mm": "Farm {\n  auto source rain\n  pool corn\n  rain --> corn\n}\nFarm farm\n",
  });
  await bench.press("e");
  const [tool, box] = await Promise.all(
    ["#palette [data-tool=drain]", "#diagram .box"].map((it) => bench.page.locator(it).boundingBox()),
  );
  assert(tool && box);
  await drag(
    bench,
    { x: tool.x + 9, y: tool.y + 9 },
    { x: box.x + box.width / 2, y: box.y + box.height - 8 },
  );
  await answer(bench, "mice");
  await join(bench, "flow", "farm.corn", "farm.mice");
  await answer(bench, "");
  await written(bench, /\n {2}auto drain mice\n {2}corn --> mice\n}/);

  await bench.page.locator("#diagram [data-fold]").click();
  await bench.page.locator("#diagram .closed").click();
  await bench.node("farm.mice").waitFor();
});

test("a dropped Machinations file is imported, and replaces a model only when asked to", async (t) => {
  const model = example("tower_defence.mm");
  const bench = await play(t, { "m.mm": model });
  const drop = (/** @type {string} */ text) =>
    bench.page.evaluate((text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "mine.xml"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, text);
  await eventually(() => bench.page.locator("#editor textarea").inputValue(), model);
  await drop(XML.slice(0, 99));
  await bench.shows("#import h2", "mine.xml is not imported");
  await drop(XML);
  await bench.button("Keep my model").click();
  assert.equal(bench.read("m.mm"), model);
  await drop(XML.replace('label="2"', 'label="two or so"'));
  await bench.button("Replace").click();
  await bench.shows("#import", /^Imported mine\.xml.*two or so/);
  await bench.holds({ or_brûlé: 7 });
  await bench.screenshot("imported");
  await bench.button("Undo").click();
  await eventually(async () => bench.read("m.mm"), model);
});
