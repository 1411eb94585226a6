// Plays the package's page as a player would. SCREENSHOTS names a folder for pictures of it.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { BigNumber, Program, World } from "micromach";
import { formatAmount, formatTime } from "../node_modules/micromach/clicker/format.js";
import { shrink } from "./cases/shrink.js";

const FOLDER = "/node_modules/micromach/clicker";
const KEY = "micromach-clicker";
const HOUR = 3_600_000;
const program = (await Program.fetch(`.${FOLDER}/clicker.mm`))
  .withOverrides({ autoplay: 0 })
  .withTotals(["sparks"]);

const worldOf = (record) => World.fromSave(program, Buffer.from(JSON.parse(record).save, "base64")).world;
const stored = (page, key = KEY) => page.evaluate((key) => localStorage.getItem(key), key);
const store = (page, items) => page.evaluate((items) => void Object.assign(localStorage, items), items);
const text = (page, selector) => page.$eval(selector, (it) => it.textContent);
const sees = (page, selector, words) =>
  page.waitForFunction(
    (selector, words) => document.querySelector(selector)?.textContent.includes(words),
    { polling: 50 },
    selector,
    words,
  );
const row = (building) => `[data-building="shop.${building}"]`;
const visit = (page, server) => page.goto(`${server.origin}${FOLDER}/index.html`);

async function buy(page, building) {
  await (await page.waitForSelector(`${row(building)} button:enabled`)).click();
}

async function choose(page, words) {
  await sees(page, "dialog[open] #choices", words);
  await (await page.waitForSelector(`#choices ::-p-text(${words})`)).click();
}

async function photograph(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

/** The record of a game with candles, as it was saved so long ago. */
function record(ago, prepare = () => {}) {
  const world = new World(program);
  world.fire("shop.candle.buy", { args: [1] });
  prepare(world);
  return JSON.stringify({
    save: Buffer.from(world.save()).toString("base64"),
    time: Date.now() - ago,
    secondsBehind: 0,
  });
}

const rich = (world) => world.set("sparks", 1e9);
const shiftClock = (page, by) =>
  page.evaluate((by) => {
    const now = Date.now;
    Date.now = () => now() + by;
  }, by);

export default {
  "words its numbers"() {
    const amounts = [0, 0.13, 12_340, 999_999, 5.674e9, 2n ** 62n, 9.999e35, new BigNumber(1.2, 400)];
    assert.deepEqual(
      amounts.map((it) => formatAmount(it)),
      ["0", "0.13", "12,340", "1.00 million", "5.67 billion", "4.61 quintillion", "1.00e36", "1.20e400"],
    );
    assert.deepEqual([0, 59.6, 7500, 86_405].map(formatTime), ["0 s", "1 min", "2 h 5 min", "1 d"]);
  },

  async "leaves buying to the player, and saves it at once"({ page, server, name }) {
    await page.setViewport({ width: 1100, height: 760 });
    await visit(page, server);
    await sees(page, `${row("candle")} .price`, "12");
    assert.equal(await text(page, "#sparks"), "20");
    await buy(page, "candle");
    await sees(page, `${row("candle")} .offer`, "Buy 1 in ");
    await photograph(page, `${name}-new`);
    assert.equal(worldOf(await stored(page)).get("shop.candle.owned"), 1);
    await page.reload();
    await sees(page, `${row("candle")} .owned`, "1");
  },

  async "buys the most that can be afforded"({ page, server }) {
    const before = record(0, rich);
    await store(page, { [KEY]: before });
    await visit(page, server);
    await sees(page, "#sparks", "illion");
    await page.click("label:has([value=max])");
    const most = worldOf(before).countFirings("shop.kiln.buy", { args: [1] });
    await sees(page, `${row("kiln")} .offer`, `Buy ${most}`);
    await buy(page, "kiln");
    const world = worldOf(await stored(page));
    assert.deepEqual(
      [world.get("shop.kiln.owned"), world.canFire("shop.kiln.buy", { args: [1] })],
      [most, false],
    );
  },

  async "tells what was earned while away, and ascends"({ page, server, name }) {
    const before = record(72 * HOUR, (world) => {
      world.set("sparks", 1e11);
      for (const it of ["candle", "bellows", "kiln", "windmill", "waterwheel", "furnace"])
        world.fire(`shop.${it}.buy`, { args: [30] });
    });
    await store(page, { [KEY]: before });
    await visit(page, server);
    await sees(page, "#message", "away for 3 d.");
    const world = worldOf(before);
    world.advance(3 * world.get("day"));
    assert.equal(await text(page, "#figure"), `+${formatAmount(world.total("sparks").earned)} sparks`);
    await photograph(page, `${name}-away`);
    await choose(page, "Continue");
    await photograph(page, `${name}-playing`);
    await page.setViewport({ width: 390, height: 800 });
    await photograph(page, `${name}-phone`);
    await page.setViewport({ width: 1100, height: 760 });
    await page.click("#ascend");
    await choose(page, "Ascend");
    assert.equal(worldOf(await stored(page)).get("ascensions"), 1);
  },

  async "loses nothing to a clock that is set back"({ page, server }) {
    await store(page, { [KEY]: record(-5 * HOUR - 40_000, rich) });
    await visit(page, server);
    await sees(page, "#message", "It shows 5 h earlier");
    await choose(page, "Continue");
    await shiftClock(page, -HOUR);
    await buy(page, "candle");
    const { stepNumber } = worldOf(await stored(page));
    await page.waitForFunction(
      (key, before) => localStorage.getItem(key) !== before,
      { polling: 50 },
      KEY,
      await stored(page),
    );
    const world = worldOf(await stored(page));
    assert.ok(world.stepNumber >= stepNumber && world.stepNumber < 20 * 120 && world.get("sparks") > 0.99e9);
    // Then the device sleeps.
    await shiftClock(page, 2 * HOUR);
    await sees(page, "#message", "away for 2 h.");
  },

  async "makes up the time of a hidden tab"({ page, server }) {
    const hide = (value) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    await visit(page, server);
    await buy(page, "candle");
    await hide(true);
    await shiftClock(page, HOUR);
    await hide(false);
    await sees(page, "#message", "away for 1 h.");
    await hide(true);
    assert.ok(worldOf(await stored(page)).stepNumber >= 20 * 3600);
  },

  async "plays in one tab at a time"({ browser, page, server }) {
    await store(page, { [KEY]: record(0, rich) });
    await visit(page, server);
    await buy(page, "bellows");
    const other = await browser.newPage();
    await visit(other, server);
    await buy(other, "kiln");
    await other.close();
    await page.bringToFront();
    await choose(page, "Play here");
    await buy(page, "windmill");
    const world = worldOf(await stored(page));
    assert.deepEqual(
      ["bellows", "kiln", "windmill"].map((it) => world.get(`shop.${it}.owned`)),
      [1, 1, 1],
    );
  },

  async "goes on from the copy of a damaged save"({ page, server }) {
    const good = record(0, rich);
    await store(page, { [KEY]: good.slice(0, 99), [`${KEY}-copy`]: good });
    await visit(page, server);
    await sees(page, "#notice", "goes on from its copy");
    await sees(page, "#sparks", "illion");
  },

  async "never writes over a save that it refuses"({ page, server }) {
    const save = Buffer.from(new World(Program.compile("pool other at 1")).save()).toString("base64");
    const foreign = JSON.stringify({ ...JSON.parse(record(0)), save });
    await store(page, { [KEY]: foreign });
    await visit(page, server);
    await sees(page, "#message", "another game's");
    await page.keyboard.press("Escape");
    assert.equal(await stored(page), foreign);
    await choose(page, "Start a new game");
    await buy(page, "candle");
    assert.ok((await page.evaluate(() => Object.values(localStorage))).includes(foreign));
  },

  async "says when it cannot save, and plays on"({ page, server }) {
    await page.evaluate(() => {
      for (let size = 1 << 22, key = 0; size >= 1;) {
        try {
          localStorage.setItem(key++, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
    await visit(page, server);
    await sees(page, "#notice", "does not let the game save");
    await buy(page, "candle");
    await sees(page, `${row("candle")} .owned`, "1");
  },

  async "outlives a trap, and loads a file with amounts past 1e308"({ page, server }) {
    const upload = async (save) => {
      await writeFile("upload.json", save);
      await (await page.$("#file")).uploadFile(resolve("upload.json"));
    };
    // The first trap comes before the page has saved anything.
    const trapOnce = `const { advance } = World.prototype;
      World.prototype.advance = function () {
        World.prototype.advance = advance;
        this.load(new Uint8Array(32 << 20));
      };`;
    server.edits.set("/node_modules/micromach/dist/core_bg.wasm", shrink);
    server.edits.set(`${FOLDER}/game.js`, (file) => `${Buffer.from(file)}${trapOnce}`);
    await store(page, { [KEY]: record(1000, rich) });
    await visit(page, server);
    await sees(page, "#notice", "goes on from its last save");
    assert.equal(worldOf(await stored(page)).get("shop.candle.owned"), 1);
    await buy(page, "kiln");
    await page.$eval("#notice", (it) => it.replaceChildren());
    await upload(JSON.stringify({ save: "A".repeat(16 << 20), time: 0, secondsBehind: 0 }));
    await sees(page, "#notice", "goes on from its last save");
    await sees(page, `${row("kiln")} .owned`, "1");
    await upload(record(0, (world) => world.set("sparks", new BigNumber(1.5, 400))));
    await choose(page, "Load");
    await sees(page, "#sparks", "1.50e400");
  },
};
