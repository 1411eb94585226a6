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
  await bench.holds({ "top.lit": 1 });
  await bench.screenshot("lightbot");
  await bench.press(left, "j", right, "j", "l");
  await bench.page.locator("#skin").getByText("Every lamp is lit").waitFor();
});
