// Times village.mm beside the same in plain JavaScript, and gives the package's size. Run `../build` first.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Program, World } from "../dist/index.js";
import { Village } from "./village.js";

const POOLS = "farmers soldiers grain flour bread wood ore iron gold savings content threat".split(" ");
const ROUNDS = 40;
const STEPS = 100_000;

const program = await Program.fetch(new URL("../../../benches/scenes/village.mm", import.meta.url));
const village = new Village();
const [stepped, advanced] = [
  new World(program, { policy: "ordered" }),
  new World(program, { policy: "ordered" }),
];
const runs = {
  "plain JavaScript"() {
    for (let step = 0; step < STEPS; step++) village.step();
  },
  "step()"() {
    for (let step = 0; step < STEPS; step++) stepped.step();
  },
  "advance()"() {
    advanced.advance(STEPS);
  },
};

// They take turns, so that a busy machine slows all alike.
const best = Object.values(runs).map(() => Infinity);
for (let round = 0; round < ROUNDS; round++) {
  Object.values(runs).forEach((run, index) => {
    const start = performance.now();
    run();
    best[index] = Math.min(best[index], performance.now() - start);
  });
  for (const world of [stepped, advanced]) {
    assert.deepEqual(
      POOLS.map((pool) => world.get(pool)),
      POOLS.map((pool) => village[pool]),
    );
  }
}
Object.keys(runs).forEach((name, index) => {
  const [time, ratio] = [(best[index] * 1e6) / STEPS, best[index] / best[0]];
  console.log(
    `${name.padEnd(18)}${time.toFixed(0).padStart(4)} ns a step, ${ratio.toFixed(1)} times plain JavaScript`,
  );
});

const dist = new URL("../dist/", import.meta.url);
for (const ending of [".wasm", ".js"]) {
  const files = readdirSync(dist)
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(new URL(name, dist)));
  const size = (files) => (files.reduce((sum, file) => sum + file.length, 0) / 1000).toFixed(0);
  console.log(
    `${ending.padEnd(18)}${size(files).padStart(4)} kB, ${size(files.map((it) => gzipSync(it, { level: 9 })))} kB gzipped`,
  );
}
