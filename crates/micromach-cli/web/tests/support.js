// One tab for a run, and a workbench for each test.

import { after } from "node:test";
import { Workbench, launchBrowser, openTab } from "./workbench.js";

// With no GPU, fewer frames save Firefox much work.
const browser = await launchBrowser({ "layout.frame_rate": 20 });
after(() => browser.close());
const tab = await openTab(browser);

export const FORGE = `
auto source mine
pool gold
mine -3-> gold
user instant converter smith
pool swords
gold -5-> smith
smith --> swords
`;

/** It has few states, so that Verify is quick. */
export const SMALL_FORGE = `${FORGE.replace("pool gold", "pool gold max 20").replace("pool swords", "pool swords max 2")}
assert sane : gold >= 0 ""
`;

/**
 * @param {import("node:test").TestContext} test
 * @param {Record<string, string>} files
 * @param {string[]} [flags]
 */
export async function play(test, files, flags) {
  const bench = await Workbench.open(tab, files, flags);
  test.after(() => bench.close());
  return bench;
}
