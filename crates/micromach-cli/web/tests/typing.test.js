/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { FORGE, play } from "./support.js";
import { eventually } from "./workbench.js";

/**
 * @param {Page} page
 * @param {string | RegExp} expected
 */
const reads = (page, expected) => eventually(() => page.locator("#editor textarea").inputValue(), expected);

/**
 * Types after some words of the text.
 * @param {Page} page
 * @param {string} words
 * @param {string} typed
 */
async function typeAfter(page, words, typed) {
  await reads(page, new RegExp(words));
  await page.locator("#editor textarea").evaluate((/** @type {HTMLTextAreaElement} */ area, words) => {
    area.focus();
    area.selectionStart = area.selectionEnd = area.value.indexOf(words) + words.length;
  }, words);
  await page.keyboard.type(typed);
}

test("typing is checked at once, and reaches the disk and the game only when it is saved", async (t) => {
  const bench = await play(t, { "m.mm": FORGE });
  await bench.press("s");
  await bench.holds({ gold: 3 });
  await typeAfter(bench.page, "pool swords", " max bars");
  await bench.shows("#editor .problems li", /^6:17 there is no node or let called bars/);
  await bench.shows("#editor .lines .error", "bars");
  await bench.screenshot("typing");
  await bench.page.keyboard.type("\npool bars at 2");
  await bench.shows("#editor .problems .error", "");
  await bench.shows("#now", "Step 1");
  assert.equal(bench.read("m.mm"), FORGE);
  await bench.press("Control+s");
  await bench.holds({ gold: 3, bars: 2 });
  await bench.page.keyboard.type("5");
  await bench.press("Control+z");
  await reads(bench.page, /bars at 2\n/);
  await bench.press("Control+z");
  await reads(bench.page, FORGE);
  assert.equal(bench.read("m.mm"), FORGE);
});

test("what is typed outlasts the tab, a gesture and a change on disk", async (t) => {
  const bench = await play(t, { "m.mm": FORGE });
  const second = await bench.page.context().newPage();
  await second.goto(bench.page.url());
  await typeAfter(second, "pool gold", " at 7");
  await reads(bench.page, /pool gold at 7/);
  await second.close();
  bench.page.on("dialog", (dialog) => void dialog.accept());
  await bench.page.reload();
  await reads(bench.page, /pool gold at 7/);

  await bench.button("Draw").click();
  await bench.click("swords");
  await bench.button("real").click();
  await reads(bench.page, /pool gold at 7.*real pool swords/s);
  const theirs = `${bench.read("m.mm").replace("pool gold", "pool gold max 9")}// Theirs\n`;
  bench.write("m.mm", theirs);
  await bench.shows("#editor .alert", /has changed where you have typed/);
  await bench.press("Control+s");
  await bench.button("Show both").click();
  await reads(bench.page, /<<< typed here\npool gold at 7\n=+\npool gold max 9\n>+ on disk\n.*Theirs/s);
  await bench.screenshot("conflict");
  await bench.button("Discard").click();
  await reads(bench.page, theirs);
  await bench.button("Undo").click();
  await reads(bench.page, /pool gold at 7/);
  assert.equal(bench.read("m.mm"), theirs);
});

test("a used file is chosen by its error, and a saved table is reloaded", async (t) => {
  const bench = await play(t, {
    "m.mm": 'use "shop.mm"\ntable items = "items.csv"\n',
    "shop.mm": "",
    "items.csv": "Item,Price\nOre,2\n",
  });
  bench.write("shop.mm", "pool price at items.ore.prize\n");
  await bench.shows("#welcome h2", "The text has errors");
  await bench.page.locator("#editor .problems button").click();
  await reads(bench.page, /prize/);
  await bench.page.locator("#editor textarea").fill("pool price at items.ore.price\n");
  await bench.button("Save").click();
  await bench.holds({ price: 2 });
  bench.write("items.csv", "Item;Price\r\nOre;5\r\n");
  await bench.holds({ price: 5 });
});

test("a long text draws only the lines that are in view", async (t) => {
  const lines = Array.from({ length: 5000 }, (_, index) => `// Line ${index + 1}\n`);
  const bench = await play(t, { "m.mm": `${lines.join("")}pool last` });
  await reads(bench.page, /pool last/);
  await bench.click("last");
  await bench.shows("#editor .lines .keyword", "pool");
  await bench.shows("#editor .numbers span:last-child", "5001\n");
  assert((await bench.page.locator("#editor .lines span").count()) < 100);
});

test("another site in the same browser cannot edit or frame the page", async (t) => {
  const bench = await play(t, { "m.mm": FORGE });
  const site = http.createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close().closeAllConnections());
  const { port } = /** @type {import("node:net").AddressInfo} */ (site.address());
  const address = bench.page.url();
  const version = await bench.page.evaluate(async () => {
    const options = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: '{"ask":"open"}',
    };
    return (await (await fetch("edit", options)).json()).version;
  });
  const body = JSON.stringify({
    ask: "change",
    version,
    change: { do: "save", file: 0, text: "pool theirs" },
  });
  /** @param {string[]} request */
  const send = async ([address, body]) => {
    for (const mode of /** @type {const} */ (["no-cors", "cors"])) {
      const headers = { "content-type": "application/json" };
      await fetch(`${address}edit`, { method: "POST", mode, headers, body }).catch(() => {});
    }
  };

  const other = await bench.page.context().newPage();
  await other.goto(`http://127.0.0.1:${port}/`);
  await other.evaluate(send, [address, body]);
  await other.evaluate((src) => {
    const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src }));
    return new Promise((resolve) => (frame.onload = () => resolve(0)));
  }, address);
  assert(other.frames().every((frame) => frame.url() !== address) || !(await other.frames()[1].$("#editor")));
  assert.equal(bench.read("m.mm"), FORGE);
  // The same request is taken from the page itself.
  await bench.page.evaluate(send, [address, body]);
  assert.equal(bench.read("m.mm"), "pool theirs");
});
