// Real traps, in the shipped module with less memory and stack. These need a fresh page or process.

import { init, memoryUsage, Program, World } from "micromach";
import { equal, rejects, throws } from "./assert.js";
import { shrink } from "./shrink.js";

const HUGE = "for i in 1..50000 { pool p[i] }";

export default {
  async "nothing runs before init, which may be tried again"({ base, read }) {
    throws(() => Program.compile("pool gold"), "notReady", "await init()");
    await rejects(init(new URL("absent.wasm", base)), "fetch", "absent.wasm");
    await init(shrink(await read(new URL("node_modules/micromach/dist/core_bg.wasm", base))));
  },

  // This comes before any other trap, while the engine still needs stack to compile the code that handles one.
  "a call that the engine's stack cuts short is a trap for every world"() {
    const program = Program.compile("pool gold  user action dig { source --> gold }");
    const [world, other] = [new World(program), new World(program)];
    // The module's calls go deepest, so the stack ends in one of them.
    const recurse = () => world.quote("dig").count + recurse();
    try {
      recurse();
    } catch {
      // There may be no room left to make a `TrapError`.
    }
    const { message } = throws(() => other.step(), "trap");
    equal(/call stack|too much recursion/.test(message), true);
    equal(new World(program).fire("dig").count, 1);
  },

  "the module's own stack ends in a trap, and not in its data"() {
    const world = new World(Program.compile("pool gold at 7"));
    world.save();
    const deep = `let a = ${"sum(i in 1..1 : ".repeat(256)}1${")".repeat(256)}`;
    throws(() => Program.compile(deep), "trap", "out of bounds");
    equal(World.fromSave(world.program, world.lastSave).world.get("gold"), 7);
  },

  "a trap leaves a clear error and the last save, again and again"() {
    const program = Program.compile("let rate = 1  auto source mine  pool gold  mine -rate-> gold")
      .amend("pool gems at 2")
      .withOverrides({ rate: 3 })
      .withTotals(["gold"]);
    let world = new World(program);
    const traps = [
      () => Program.compile(HUGE),
      () => world.load(new Uint8Array(32 << 20)),
      () => program.amend(HUGE),
    ];
    traps.forEach((trap, round) => {
      world.step();
      const hash = world.stateHash();
      world.save().fill(0);
      world.step();

      equal(throws(trap, "trap", "ran out of memory").name, "TrapError");
      const { lastSave } = throws(() => world.step(), "trap", "ran out of memory");
      equal(lastSave, world.lastSave);
      world.free();
      equal(memoryUsage() < 8 << 20, true);

      world = World.fromSave(program, lastSave).world;
      equal(
        [world.stateHash(), world.get("gold"), world.get("gems"), world.total("gold").earned],
        [hash, 3 * round + 3, 2, 0],
      );
    });
  },

  "a trap in a transaction is not hidden by its undoing"() {
    const world = new World(Program.compile("pool gold"));
    throws(() => world.transact(() => Program.compile(HUGE)), "trap");
  },

  "a world that is refused memory goes on"() {
    const world = new World(Program.compile("pool folk of Man  Man { pool age }"));
    throws(() => world.reserve("folk", 5e6), "outOfMemory");
    equal(world.get("folk"), 0);
  },
};
