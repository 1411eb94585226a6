// Reading the diagram: places, finding, neighbours, folding, tokens and the key.

/** @import { Workbench } from "./workbench.js" */

import assert from "node:assert/strict";
import test from "node:test";
import { FORGE, play } from "./support.js";
import { eventually, example } from "./workbench.js";

const MINES = `
pool gold
Mine(ref gold) { auto source dig  auto push pool ore  dig -3-> ore  ore -2-> gold }
Mine east(gold)  Mine west(gold)
for n in 1..9 { user pool bin[n]  gold -n-> bin[n] }
`;
const WHOLE = ["bin[…]", "east.dig", "east.ore", "gold", "west.dig", "west.ore"];
const FACTORY = Object.fromEntries(
  ["factory.mm", "items.csv", "recipes.csv", "inputs.csv"].map((name) => [name, example(`factory/${name}`)]),
);

/**
 * @param {Workbench} bench
 * @param {string} text
 * @param {string[]} keys
 */
async function search(bench, text, ...keys) {
  await bench.press("/");
  await bench.page.keyboard.type(text);
  await bench.press(...keys);
}

/**
 * The size on screen of the smallest text, and how many texts are in sight and out of it.
 * @param {Workbench} bench
 */
function lettering(bench) {
  return bench.page.locator("#diagram text").evaluateAll((texts) => {
    const frame = /** @type {Element} */ (document.querySelector("#viewport")).getBoundingClientRect();
    const sizes = texts.map((it) => parseFloat(getComputedStyle(it).fontSize));
    const svg = /** @type {SVGSVGElement} */ (document.querySelector("#diagram svg"));
    const inSight = texts
      .map((it) => it.getBoundingClientRect())
      .filter((it) => it.left >= frame.left && it.right <= frame.right)
      .filter((it) => it.top >= frame.top && it.bottom <= frame.bottom).length;
    const scale = svg.getBoundingClientRect().width / svg.width.baseVal.value;
    return { smallest: Math.min(...sizes) * scale, inSight, hidden: texts.length - inSight };
  });
}

/**
 * @param {Workbench} bench
 * @param {string} path
 */
async function position(bench, path) {
  const box = await bench.node(path).locator(".sign").boundingBox();
  return box && [box.x, box.y, box.width].map(Math.round);
}

test("the factory opens whole and readable, and its machines unfold", async (t) => {
  const bench = await play(t, FACTORY);
  const { smallest, hidden } = await lettering(bench);
  assert(smallest >= 11 && hidden === 0, `${smallest} pixels, and ${hidden} texts out of sight`);
  await bench.screenshot("factory");

  await search(bench, "iron_ore stock", "Shift+Enter");
  await bench.marks("centre", ["stock.iron_ore"]);
  await bench.marks("node", [
    "buy.iron_ore",
    "machines.load",
    "sell.iron_ore",
    "stock.iron_ore",
    "trade.iron_ore",
    "worth",
  ]);
  await bench.button("Whole diagram").click();
  await bench.node("machines.…").locator(".toggle").click();
  await bench.node("machines.tool").waitFor();
  assert((await lettering(bench)).smallest >= 11);
});

test("a wide diagram opens on a part that can be read, and Fit shows the whole", async (t) => {
  const bench = await play(t, { "idle.mm": example("idle.mm") });
  const opened = await lettering(bench);
  assert(opened.smallest >= 11 && opened.inSight > 10 && opened.hidden > 0, JSON.stringify(opened));
  await bench.press("f");
  assert.equal((await lettering(bench)).hidden, 0);
});

test("nodes are at their places, and an edit leaves the view where it is", async (t) => {
  const placed = (/** @type {string} */ more) =>
    `${FORGE}${more}/* places\nmine -200 -80\ngold -40 -80\n*/\n`;
  const bench = await play(t, { "forge.mm": placed("") });
  assert.equal(await bench.node("mine").getAttribute("transform"), "translate(-200 -80)");
  const before = await position(bench, "gold");
  bench.write("forge.mm", placed("pool far\n").replace("*/", "far -900 -700\n*/"));
  await bench.node("far").waitFor({ state: "attached" });
  assert.deepEqual(await position(bench, "gold"), before);
});

test("Find goes to a node by the keyboard, and takes it out of its family", async (t) => {
  const bench = await play(t, { "mines.mm": MINES });
  await search(bench, "ORE");
  await bench.shows("#found code", "east.ore | west.ore");
  await bench.press("ArrowDown", "Enter");
  await bench.marks("found", ["west.ore"]);
  await search(bench, "bin[7", "Enter");
  await bench.marks("found", ["bin[7]"]);
  await bench.marks("node", [...WHOLE, "bin[7]"]);
  await search(bench, "nothing");
  await bench.shows("#found p", "Nothing has that name.");
  await bench.press("Escape", "s");
  await bench.shows("#now", "Step 1");
});

test("neighbours can be walked through, and left by the way back", async (t) => {
  const bench = await play(t, { "mines.mm": MINES });
  await bench.page.locator("#zoom-in").click();
  const before = await position(bench, "gold");
  await bench.node("gold").locator(".sign").hover();
  await bench.press("n");
  await bench.marks("node", ["bin[…]", "east.ore", "gold", "west.ore"]);
  await bench.click("east.ore");
  await bench.marks("node", ["east.dig", "east.ore", "gold"]);
  await bench.press("s", "s");
  await bench.holds({ "east.ore": 4, gold: 4 });
  await bench.node("east.dig").focus();
  await bench.press("Enter");
  await bench.marks("centre", ["east.dig"]);
  await bench.press("Escape");
  await bench.marks("centre", ["east.ore"]);
  await bench.button("Whole diagram").click();
  await bench.marks("node", WHOLE);
  assert.deepEqual(await position(bench, "gold"), before);

  await search(bench, "west.dig", "Shift+Enter");
  await bench.marks("centre", ["west.dig"]);
  bench.write("mines.mm", MINES.replace("Mine west", "Mine north"));
  await bench.node("north.dig").waitFor();
  assert(await bench.page.locator("#trail").isHidden());
});

test("a walk follows what formulas read, while the game runs and is edited", async (t) => {
  const model = `auto source mine  pool ore  pool level at 2  let gain = level * 3  mine -gain-> ore
    assert sane : level > 0 "no level"\n`;
  const bench = await play(t, { "gain.mm": model });
  await bench.button("Run").click();
  await search(bench, "ore", "Shift+Enter");
  await bench.marks("node", ["gain", "mine", "ore"]);
  await bench.click("gain");
  await bench.marks("node", ["gain", "level", "mine", "ore"]);
  bench.write("gain.mm", `${model.replace("* 3", "* luck")}pool luck at 5`);
  await bench.marks("node", ["gain", "level", "luck", "mine", "ore"]);
  await eventually(() => bench.page.locator("#diagram .centre").getAttribute("data-amount"), "10");
  await search(bench, "sane");
  await bench.shows("#found code", "sane");
});

test("what is folded shows its values and takes clicks, and each tab keeps its own view", async (t) => {
  const bench = await play(t, { "mines.mm": MINES });
  await bench.press("s", "s");
  await bench.button("Fold").click();
  await bench.page.locator('#folds [name="Mine{…}"]').check();
  const folded = ["Mine{…}.…", "bin[…]", "gold"];
  await bench.marks("node", folded);
  await bench.press("Escape");
  await eventually(() => bench.page.locator("#diagram .row").getAttribute("data-amount"), "Σ8");

  await bench.click("bin[…]");
  await bench.page.locator("#members button", { hasText: "bin[3]" }).click();
  await bench.holds({ "bin[…]": "Σ3", gold: 1 });
  await bench.shows("#members li:nth-child(3) span", "3");

  const other = await bench.page.context().newPage();
  await other.goto(bench.page.url());
  await eventually(() => other.locator("#diagram .node").count(), WHOLE.length);
  await other.close();
  bench.write("mines.mm", `${MINES}pool extra`);
  await bench.marks("node", [...folded, "extra"]);
  await bench.page.reload();
  await bench.marks("node", [...folded, "extra"]);

  await bench.click("bin[…]");
  await bench.button("Unfold").click();
  await bench.holds({ "bin[3]": 3 });
});

test("a model too large to draw can be searched", async (t) => {
  const model =
    "auto source tap\nfor n in 1..6 { " +
    Array.from({ length: 4200 }, (_, n) => `pool p${n}[n] tap --> p${n}[n]`).join("\n") +
    "}";
  const bench = await play(t, { "huge.mm": model });
  await bench.shows("#no-diagram", /too large to draw.*Find a node/);
  await search(bench, "p4199[5]", "Enter");
  await bench.marks("node", ["p4199[5]", "tap"]);
});

test("resting tokens cover no text", async (t) => {
  const model = `auto source a  auto push pool b  auto push pool c  drain d  pool e
    a -1000000-> b  b -2 * 3 + 1-> c  c -5-> d  c --> e  b .*.> d`;
  const bench = await play(t, { "belt.mm": model });
  await bench.press("s", "s", "s");
  await bench.shows("#now", "Step 3");
  const paint = () =>
    bench.page.locator("#tokens").evaluate(async (/** @type {HTMLCanvasElement} */ canvas) => {
      const frame = canvas.getBoundingClientRect();
      const ink = (/** @type {DOMRect} */ { x, y, width, height }) =>
        canvas
          .getContext("2d")
          ?.getImageData(x - frame.x, y - frame.y, width, height)
          .data.some(Boolean);
      const read = () => canvas.toDataURL();
      const before = read();
      await new Promise((resolve) => setTimeout(resolve, 200));
      const covered = [...document.querySelectorAll("#diagram text")].filter((it) =>
        ink(it.getBoundingClientRect()),
      );
      return {
        isAtRest: read() === before,
        hasTokens: ink(frame),
        covered: covered.map((it) => it.textContent),
      };
    });
  await eventually(paint, { isAtRest: true, hasTokens: true, covered: [] });
  await bench.screenshot("tokens");
});

test("the key shows the signs", async (t) => {
  const bench = await play(t, { "forge.mm": FORGE });
  await bench.press("k");
  await bench.shows("#key .name", /pool \| source \| drain \| converter/);
  const outline = (/** @type {string} */ selector) => bench.page.locator(selector).first().getAttribute("d");
  assert.equal(await outline("#key .sign"), await outline('#diagram [data-path="gold"] .sign'));
});
