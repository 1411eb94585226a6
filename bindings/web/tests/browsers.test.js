import assert from "node:assert/strict";
import { test } from "node:test";
import clicker from "./clicker.js";
import { launch, serve } from "./support.js";

async function runCases(context, page, module) {
  const names = await page.evaluate(async (module) => Object.keys((await import(module)).default), module);
  assert.ok(names.length > 0);
  for (const name of names) {
    const run = async (module, name) => {
      const read = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());
      await (await import(module)).default[name]({ base: new URL("/", location), read });
    };
    await context.test(name, () => page.evaluate(run, module, name));
  }
}

for (const name of ["chromium", "firefox"]) {
  test(name, async (context) => {
    const server = await serve();
    context.after(server.close);
    const browser = await launch(name);
    context.after(() => browser.close());
    const page = await browser.newPage();

    await page.goto(`${server.origin}/tests/blank.html`);
    await page.evaluate(async () => (await import("/node_modules/micromach/dist/index.js")).init());
    await runCases(context, page, "/tests/cases/index.js");
    await page.reload();
    await runCases(context, page, "/tests/cases/traps.js");

    await context.test("the README's page plays", async () => {
      await page.goto(`${server.origin}/readme.html`);
      await (await page.waitForSelector("button:enabled")).click();
      await page.waitForFunction(() => document.body.innerText.includes("swords: 1"));
    });

    for (const [title, run] of Object.entries(clicker)) {
      await page.goto(`${server.origin}/tests/blank.html`);
      await page.evaluate(() => localStorage.clear());
      server.edits.clear();
      await context.test(`the clicker ${title}`, () => run({ browser, page, server, name }));
    }
  });
}
