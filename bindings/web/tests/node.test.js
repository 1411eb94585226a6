import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import v8 from "node:v8";
import { runInNewContext } from "node:vm";
import { init, memoryUsage, Program, versions, World } from "micromach";
import cases from "./cases/index.js";
import { base, read } from "./support.js";

await init();
v8.setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

for (const [name, run] of Object.entries(cases)) test(name, () => run({ base, read }));

test("the README's example prints what its comments say", () => {
  const example = readFileSync("readme.js", "utf8");
  const expected = [...example.matchAll(/console\.log.* \/\/ (.*)/g)].map((it) => `${it[1]}\n`);
  assert.ok(expected.length > 0);
  assert.equal(execFileSync(process.execPath, ["readme.js"], { encoding: "utf8" }), expected.join(""));
});

test("the package has the library's version", () => {
  assert.equal(JSON.parse(readFileSync("node_modules/micromach/package.json")).version, versions().library);
});

test("a path is a file's", async () => {
  assert.equal(new World(await Program.fetch("tests/models/shop.mm")).get("price"), 102);
});

test("worlds and programs that are dropped are freed", async () => {
  const drop = () => new World(Program.compile("pool folk of Man at 200000  Man { pool age }")).clone();
  const before = memoryUsage();
  for (let round = 0; round < 60; round++) {
    assert.ok(drop().snapshot().length > 2 << 20);
    collectGarbage();
    await setTimeout(1);
  }
  assert.ok(memoryUsage() - before < 60 << 20, `it grew by ${memoryUsage() - before} bytes`);
});

test("a frame makes no garbage", () => {
  const world = new World(
    Program.compile(`auto source mine  pool gold  mine --> gold  pool folk of Man  Man { pool age }
    user action buy(n in 1..9) { gold -n-> drain }`),
  );
  const [man, press] = [world.spawn("folk"), { args: [2] }];
  const frames = (count) => {
    for (let frame = 0; frame < count; frame++) {
      world.step();
      world.add("folk.age", 1, man);
      if (world.get("gold") + world.get("folk.age", man) > world.stepNumber) world.canFire("buy", press);
      while (world.poll() !== undefined);
    }
  };
  // The engine boxes numbers until it has optimised a function, which it does on another thread.
  const bytesPerFrame = () => {
    collectGarbage();
    const profiler = new v8.GCProfiler();
    profiler.start();
    const before = v8.getHeapStatistics().used_heap_size;
    frames(100_000);
    const grown = v8.getHeapStatistics().used_heap_size - before;
    return profiler.stop().statistics.length > 0 ? Infinity : grown / 100_000;
  };
  let least = Infinity;
  for (let round = 0; round < 40 && least >= 1; round++) least = Math.min(least, bytesPerFrame());
  assert.ok(least < 1, `${least} bytes a frame`);
});
