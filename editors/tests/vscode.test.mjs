// Run by `editors/test`: the packed extension in code-server, which is VS Code in a browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const { EXTENSION, SCRATCH, CHROMIUM = "/usr/bin/chromium" } = process.env;
const game = join(SCRATCH, "a game é");
const settings = join(SCRATCH, "user/User/settings.json");
const folders = ["--user-data-dir", join(SCRATCH, "user"), "--extensions-dir", join(SCRATCH, "extensions")];
const quiet = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "files.autoSave": "off",
  "git.enabled": false,
};
let server, browser, page;

before(async () => {
  cpSync(join(import.meta.dirname, "game"), game, { recursive: true });
  mkdirSync(join(game, ".vscode"));
  mkdirSync(join(settings, ".."), { recursive: true });
  writeFileSync(settings, JSON.stringify(quiet));
  execFileSync("code-server", [...folders, "--install-extension", EXTENSION]);
  const flags = "--auth none --disable-telemetry --disable-update-check --disable-workspace-trust";
  const stdio = ["ignore", "pipe", "inherit"];
  // It is several processes, which end together as a group.
  server = spawn("code-server", [...folders, ...flags.split(" "), "--bind-addr", "127.0.0.1:0"], {
    stdio,
    detached: true,
  });
  let address;
  for await (const line of createInterface(server.stdout)) {
    if ((address = line.match(/listening on (http:\S+)/)?.[1])) break;
  }
  server.stdout.resume();
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  browser = await chromium.launch({ executablePath: CHROMIUM, args });
  page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}?folder=${encodeURIComponent(game)}`);
  await open("shop.mm");
  await shown(".statusbar", "micromach");
});

after(async () => {
  await browser?.close();
  if (server) process.kill(-server.pid, "SIGKILL");
});

const shown = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const word = (text) => page.locator(".view-line > span > span", { hasText: text }).first();
const colour = (text) => word(text).evaluate((it) => it.computedStyleMap().get("color").toString());

async function open(name) {
  await page.getByRole("treeitem", { name }).dblclick();
  await shown(".tab.active", name);
}

async function goTo(line, column) {
  await page.keyboard.press("Control+g");
  await page.locator(".quick-input-box input").fill(`:${line}:${column}`);
  await shown(".quick-input-list", `line ${line}`);
  await page.keyboard.press("Enter");
  await shown(".statusbar", `Ln ${line}, Col`);
}

/** VS Code drops a request that one of its own refreshes overtakes, so this asks again, as a person would. */
async function callUp(keys, selector, hasText) {
  for (let left = 30; ; left--) {
    for (const key of keys) await page.keyboard.press(key);
    try {
      return await page.locator(selector, { hasText }).first().waitFor({ timeout: 3000 });
    } catch (error) {
      if (left === 0) throw error;
    }
  }
}

test("a typo is marked as it is typed, and its fix is offered", async () => {
  await goTo(6, 36);
  await page.keyboard.press("Delete");
  await shown(".squiggly-error");
  await callUp(["Control+."], ".action-widget", "gold");
  await page.keyboard.press("Enter");
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
  await shown(".view-line", "markup-> gold");
});

test("keywords, strings, numbers and comments have colours of their own", async () => {
  const colours = await Promise.all([/^pool$/, "items.csv", /^100$/, "💰", /gold/].map(colour));
  assert.equal(new Set(colours).size, colours.length, colours.join(" "));
  // Only the server knows that this `table` is a keyword, and this `end` a name.
  assert.notEqual(await colour(/^table$/), await colour(/end$/));
  assert.equal(await colour(/end$/), await colour(/gold/));
});

test("a hover has a constant's value", async () => {
  await goTo(6, 28);
  await callUp(["Control+k", "Control+i"], ".monaco-hover", /\b6\b/);
  await page.keyboard.press("Escape");
});

test("a table's keys are completed, and lead to their rows", async () => {
  await goTo(6, 13);
  await callUp(["Control+Space"], ".suggest-widget", "shield");
  await page.keyboard.press("Escape");
  await page.keyboard.press("F12");
  await shown(".tab.active", "items.csv");
  await shown(".statusbar", "Ln 3, Col");
  await open("shop.mm");
});

test("a rename keeps players' saves, also from after an emoji", async () => {
  await goTo(7, 13);
  await page.keyboard.press("F2");
  await page.locator(".rename-input").fill("coins");
  await page.keyboard.press("Enter");
  await shown(".view-line", "moved gold to coins");
  await shown(".view-line", "é */ coins .>= 5.> mine");
});

test("Objective-C++ stays what it is", async () => {
  await open("bridge.mm");
  await shown(".statusbar", "Objective-C++");
});

test("a command that is not there is named", async () => {
  writeFileSync(join(game, ".vscode/settings.json"), '{"micromach.command": "no-such-micromach"}');
  await shown(".notification-list-item", 'Cannot start "no-such-micromach lsp"');
});

test("the grammar has the language's reserved words", () => {
  const read = (path) => readFileSync(join(import.meta.dirname, path), "utf8");
  const lists = JSON.parse(read("../vscode/grammar.json")).patterns.map((it) =>
    it.match?.match(/\(\?:([a-z|]+)\)/),
  );
  const reserved = read("../../docs/language.md").match(/Reserved: `([^`]+)`/)[1];
  assert.deepEqual(lists.flatMap((it) => it?.[1].split("|") ?? []).sort(), reserved.split(/\s+/).sort());
});
