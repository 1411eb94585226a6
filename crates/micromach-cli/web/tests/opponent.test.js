import assert from "node:assert/strict";
import { test } from "node:test";
import { play } from "./support.js";
import { example } from "./workbench.js";

/** @param {string} name */
function withSkin(name) {
  return { [`${name}.mm`]: example(`${name}.mm`), [`${name}.svg`]: example(`${name}.svg`) };
}

test("the opponent answers a move at once, and punishes a mistake in Nim", async (t) => {
  const bench = await play(t, { "nim.mm": example("nim.mm") }, ["--goal", "won", "--opponent", "rival"]);
  await bench.click("you.take2");
  await bench.holds({ stones: 16, yourTurn: 1 });
  await bench.click("you.take3");
  await bench.holds({ stones: 12, yourTurn: 1 });
});

test("the opponent opens when the player waits", async (t) => {
  const bench = await play(t, { "nim.mm": example("nim.mm") }, ["--goal", "lost", "--opponent", "you"]);
  await bench.press("s");
  await bench.holds({ stones: 20, rivalsTurn: 1 });
});

test("in tic-tac-toe it blocks a row, and takes a win", async (t) => {
  const bench = await play(t, withSkin("tic_tac_toe"), ["--goal", "xWins", "--opponent", "*.o"]);
  for (const [square, answer] of Object.entries({ a1: "b2", b1: "c1", c2: "a3" })) {
    await bench.page.locator(`#skin [data-fire="${square}.x"]`).click();
    await bench.holds({ [`${answer}.nought`]: 1 });
  }
  assert(await bench.page.locator("#skin").getByText("O wins").isVisible());
  await bench.screenshot("tic-tac-toe");
});

test("Back undoes the opponent's answer too, and its nodes are never the player's", async (t) => {
  const bench = await play(t, withSkin("tic_tac_toe"), ["--goal", "xWins", "--opponent", "*.o"]);
  await bench.shows("#actions .name", /^(\w\d\.x( \| )?){9}$/);
  await bench.press("1");
  await bench.holds({ "b2.nought": 1 });
  await bench.press("b");
  await bench.holds({ "a1.cross": 0, "b2.nought": 0 });
  await bench.page.locator('#skin [data-fire="c3.x"]').click();
  await bench.holds({ "c3.cross": 1, "b2.nought": 1 });
  await bench.press("5");
  await bench.shows("#toast", "b2.x is refused: the condition cross == 0 && nought == 0 is false");
  await bench.page.locator("#timeline").fill("1");
  await bench.holds({ oTurn: 1 });
  await bench.page.locator('#skin [data-fire="a1.o"]').click();
  await bench.shows("#toast", /^a1\.o is refused: it is the opponent's/);
});

test("the ghost catches a Pac-Man who only paces", async (t) => {
  const bench = await play(t, withSkin("pacman"), ["--goal", "won", "--opponent", "ghost"]);
  const caught = bench.page.locator("#skin").getByText("Caught");
  for (let moves = 1; !(await caught.isVisible()); moves++) {
    assert(moves < 20);
    await bench.press(moves % 2 ? "ArrowUp" : "ArrowDown");
    await bench.shows("#now", new RegExp(`^Step ${moves}\\b`));
  }
  await bench.screenshot("pacman");
});

test("the Lightbot level is solved on its skin", async (t) => {
  const bench = await play(t, withSkin("lightbot"));
  const [up, left, right] = ["ArrowUp", "ArrowLeft", "ArrowRight"];
  await bench.press(up, "l", left, left, up, right, up, up, right, "j", "j", right, "j", "l");
  await bench.press(left, "j", right, "j", "l");
  await bench.page.locator("#skin").getByText("Every lamp is lit").waitFor();
  await bench.screenshot("lightbot");
});
