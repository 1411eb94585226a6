// `micromach play` on files in a temporary folder, with its page open in a browser.

/** @import { BrowserContext, Locator, Page } from "playwright-core" */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { chromium, firefox } from "playwright-core";

export const REPOSITORY = path.resolve(import.meta.dirname, "../../../..");
const COMMAND = process.env.MICROMACH ?? path.join(REPOSITORY, "target/debug/micromach");
export const BROWSER = process.env.TEST_BROWSER ?? "chromium";
const PROGRAMS = {
  chromium: ["chromium", "chromium-browser", "google-chrome"],
  firefox: ["firefox-esr", "firefox"],
};
const PATIENCE_MILLISECONDS = 30_000;
const VIEWPORT = { width: 1280, height: 800 };

/** @param {string} name */
export function example(name) {
  return fs.readFileSync(path.join(REPOSITORY, "examples", name), "utf8");
}

/**
 * The browser's program is `$CHROMIUM` or `$FIREFOX`, or else the one on the `PATH`.
 * @param {Record<string, number>} [firefoxUserPrefs]
 */
export function launchBrowser(firefoxUserPrefs) {
  assert(BROWSER === "chromium" || BROWSER === "firefox", "TEST_BROWSER is chromium or firefox");
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const paths = folders.flatMap((folder) => PROGRAMS[BROWSER].map((name) => path.join(folder, name)));
  const executablePath = process.env[BROWSER.toUpperCase()] ?? paths.find(fs.existsSync);
  assert(executablePath, `${BROWSER} is not on the PATH: install it, or set ${BROWSER.toUpperCase()}`);
  if (BROWSER === "chromium") return chromium.launch({ executablePath });
  // This channel drives an ordinary Firefox. From 1.65 on, playwright-core sends it a command that ESR 153 lacks.
  return firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs });
}

/**
 * One tab serves workbench after workbench, as opening it costs more than most tests.
 * @param {import("playwright-core").Browser} browser
 */
export async function openTab(browser) {
  return (await browser.newContext({ viewport: VIEWPORT })).newPage();
}

/**
 * Leaves a tab as it was opened.
 * @param {Page} page
 */
async function clearTab(page) {
  const context = page.context();
  for (const event of ["dialog", "pageerror", "request", "response"]) page.removeAllListeners(event);
  for (const other of context.pages()) if (other !== page) await other.close();
  // A later workbench may get the same port.
  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await Promise.all([page.unrouteAll(), context.unrouteAll(), context.clearCookies(), page.mouse.move(0, 0)]);
  if (!isDeepStrictEqual(page.viewportSize(), VIEWPORT)) await page.setViewportSize(VIEWPORT);
}

/**
 * Takes the page's files from the source folder, so that a change to them needs no build.
 * @param {BrowserContext} context
 * @param {string} address
 */
async function servePageFromSource(context, address) {
  const policy = (await fetch(address)).headers.get("content-security-policy") ?? "";
  const source = (/** @type {URL} */ { pathname }) =>
    path.join(import.meta.dirname, "../page", pathname === "/" ? "index.html" : pathname);
  await context.route(
    (url) => url.href.startsWith(address) && fs.existsSync(source(url)),
    (route) =>
      route.fulfill({
        path: source(new URL(route.request().url())),
        headers: { "content-security-policy": policy },
      }),
  );
}

/**
 * Waits until `read` gives `expected`.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected a value, or a pattern for a text
 */
export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    const actual = await read();
    if (expected instanceof RegExp ? expected.test(String(actual)) : isDeepStrictEqual(actual, expected))
      return;
    if (Date.now() > deadline) assert.deepEqual(actual, expected);
    await sleep(25);
  }
}

export class Workbench {
  /** Exceptions in the page, and requests to anywhere else. @type {string[]} */
  mishaps = [];

  /**
   * The first file is the model, and one that ends in `.svg` its skin.
   * @param {Page} page
   * @param {Record<string, string>} files
   * @param {string[]} flags
   */
  static async open(page, files, flags = []) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "micromach-play-"));
    for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), content);
    const skin = Object.keys(files).flatMap((name) => (name.endsWith(".svg") ? ["--skin", name] : []));
    const server = spawn(COMMAND, ["play", Object.keys(files)[0], "--port", "0", ...skin, ...flags], {
      cwd: folder,
    });
    let messages = "";
    server.stderr.on("data", (text) => (messages += text));
    const [address] = await Promise.race([
      once(readline.createInterface(server.stdout), "line"),
      once(server, "close"),
    ]);
    assert.match(String(address), /^http:\/\/127\.0\.0\.1:\d+\/$/, messages);
    const stop = () => server.kill();
    process.once("exit", stop);
    server.once("exit", () => process.off("exit", stop));

    if (process.env.PAGE_FROM_SOURCE) await servePageFromSource(page.context(), address);
    const bench = new Workbench(page, server, folder);
    page.on("pageerror", (error) => bench.mishaps.push(String(error.stack)));
    page.on(
      "response",
      (response) => response.url().startsWith(address) || bench.mishaps.push(response.url()),
    );
    await page.goto(address);
    await bench.shows("#now", "Step 0");
    return bench;
  }

  /**
   * @param {Page} page
   * @param {import("node:child_process").ChildProcess} server
   * @param {string} folder
   */
  constructor(page, server, folder) {
    this.page = page;
    this.server = server;
    this.folder = folder;
  }

  async close() {
    await clearTab(this.page);
    this.server.kill();
    fs.rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.mishaps, []);
  }

  /**
   * @param {string} name
   * @param {string | Buffer} content
   */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.writeFileSync(file, content);
    return file;
  }

  /** @param {string} name */
  read(name) {
    return fs.readFileSync(path.join(this.folder, name), "utf8");
  }

  /** @param {string} path */
  node(path) {
    return this.page.locator(`#diagram .node[data-path="${path}"]`);
  }

  /**
   * Clicks a node's sign, after Fit if it is out of sight.
   * @param {string} path
   * @param {"Shift"[]} modifiers
   */
  async click(path, modifiers = []) {
    const sign = this.node(path).locator(".sign");
    const isInSight = await sign.evaluate((it) => {
      const { x, y, width, height } = it.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2)?.closest(".node") === it.parentNode;
    });
    if (!isInSight) await this.page.locator("#zoom-fit").dispatchEvent("click");
    return sign.click({ modifiers, force: true });
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string} path that of an instance */
  row(path) {
    return this.page.locator("#tables tr", { hasText: path });
  }

  /**
   * Whether a click would reach an element at both its ends, with no scrolling.
   * @param {Locator} locator
   */
  isInSight(locator) {
    return locator.evaluate((element) => {
      const { left, right, top, height } = element.getBoundingClientRect();
      return [left + 3, right - 3].every((x) =>
        element.contains(document.elementFromPoint(x, top + height / 2)),
      );
    });
  }

  /** @param {number} speed */
  async runAt(speed) {
    await this.page.locator("#speed").selectOption(String(speed));
    await this.page.locator("#run").click();
  }

  /** Takes a step of a paused game, which shows that all before has been answered, and gives its number. */
  async takeStep() {
    const step = Number((await this.page.locator("#now").textContent())?.split(" ")[1]) + 1;
    await this.press("s");
    await this.shows("#now", `Step ${step}`);
    return step;
  }

  /** @param {string[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /**
   * Waits until the elements that a selector finds have this text.
   * @param {string} selector
   * @param {string | RegExp} expected
   */
  shows(selector, expected) {
    return eventually(
      async () => (await this.page.locator(selector).allTextContents()).join(" | "),
      expected,
    );
  }

  /**
   * Waits until the diagram shows these amounts.
   * @param {Record<string, number | string>} amounts
   */
  async holds(amounts) {
    for (const [path, amount] of Object.entries(amounts)) {
      await eventually(() => this.node(path).getAttribute("data-amount"), String(amount));
    }
  }

  /**
   * Waits until exactly these parts of the diagram have a class.
   * @param {string} name
   * @param {string[]} paths
   */
  marks(name, paths) {
    const parts = this.page.locator(`#diagram .${name}[data-path]`);
    return eventually(
      () => parts.evaluateAll((all) => all.map((it) => it.dataset.path).sort()),
      paths.toSorted(),
    );
  }

  /**
   * Keeps a picture of the page in `target/play-screenshots`, for people to look at.
   * @param {string} name
   */
  screenshot(name) {
    return this.page.screenshot({
      path: path.join(REPOSITORY, "target/play-screenshots", BROWSER, `${name}.png`),
    });
  }
}
