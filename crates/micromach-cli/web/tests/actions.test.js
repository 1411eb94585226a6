import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { play } from "./support.js";

const MARKET = `
table items = "items.csv"
real pool gold at 20.5
choice last of items
for item in items {
  pool stock[item]
  user action buy[item](n in 1..9) {
    require n < 5 "Too many"
    gold -n * item.price-> drain
    source -n-> stock[item]
    set last = item
  }
}
Chest { inout pool ore at 10 }
pool chests of Chest at 2
user action give(giver in chests, taker in chests) { giver.ore -3-> taker.ore }
`;
const ITEMS = "Item,Price\nSalt,1\nIron,2.25\n";

test("an action's fields give its arguments, and its button tells why it would be refused", async (t) => {
  const bench = await play(t, { "market.mm": MARKET, "items.csv": ITEMS });
  await bench.page.getByLabel("n of buy.iron").fill("7");
  await bench.shows('#actions .refused[title="Too many"]', "Fire");
  await bench.page.getByLabel("n of buy.iron").fill("2");
  await bench.press("Enter");
  await bench.holds({ gold: 16, "stock.iron": 2, last: "iron" });
  await bench.click("give");
  await bench.shows("#deed", "fired give(chests[1], chests[2])");
  await bench.shows("#tables td", "chests[1] | 7 | chests[2] | 13");
  await bench.page.getByLabel("Value of gold").fill("1.234e400");
  await bench.press("Enter");
  await bench.holds({ gold: "1.2e400" });
  await bench.screenshot("actions");
});

test("a table is watched, also while it is missing, and a large family shares a sign", async (t) => {
  const bench = await play(t, { "market.mm": MARKET, "items.csv": ITEMS });
  await bench.button("Fire buy.salt").click();
  await bench.holds({ "stock.salt": 1 });
  fs.rmSync(path.join(bench.folder, "items.csv"));
  await bench.shows("#failure li", /items\.csv/);
  bench.write("items.csv", `${ITEMS}A,1\nB,1\nC,1\nD,1\nE,1\n`);
  await bench.shows("#report li:first-child", "+ items.csv: A,1");
  await bench.button("Fire buy.e").click();
  await bench.holds({ "stock[…]": "Σ2" });
  await bench.screenshot("family");
});

test("a double click on an action with an instance for its argument ends only one", async (t) => {
  const model = "Box { pool ore }  pool boxes of Box at 5  user action scrap(box in boxes) { remove box }";
  const bench = await play(t, { "boxes.mm": model });
  const clickAgain = async (/** @type {number} */ boxes) => {
    await bench.holds({ boxes });
    await bench.page.mouse.down();
    // Firefox counts clicks by the clock, which a busy machine cannot keep.
    await bench.page.dispatchEvent("body", "mousedown", { detail: 2 });
    await bench.page.mouse.up();
    await bench.takeStep();
    await bench.holds({ boxes });
  };
  await bench.button("Fire scrap").click();
  await clickAgain(4);
  await bench.click("scrap");
  await clickAgain(3);
});
