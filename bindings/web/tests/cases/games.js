// The four games against what `bindings/games` wrote with the command.

import { Program, World } from "micromach";
import { equal } from "./assert.js";

const play = (game) =>
  async function ({ base, read }) {
    const folder = new URL(`games/${game}/`, base);
    const program = await Program.fetch(new URL(`${game}.mm`, folder));
    const [half, whole, hash] = await Promise.all(
      ["half.save", "whole.save", "whole.hash"].map((it) => read(new URL(it, folder))),
    );

    const stepped = new World(program, { seed: 7 });
    for (let step = 0; step < 2000; step++) stepped.step();
    const loaded = World.fromSave(program, half).world;
    loaded.advance(1000);
    for (const world of [stepped, loaded]) {
      equal(world.stateHash().toString(16).padStart(16, "0"), new TextDecoder().decode(hash).trim());
      equal(world.save(), whole);
    }
  };

export default Object.fromEntries(
  ["battle", "clicker", "factory", "live"].map((game) => [
    `${game} has the command's hash and save`,
    play(game),
  ]),
);
