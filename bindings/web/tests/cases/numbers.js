import { BigNumber, Program, scientific, World } from "micromach";
import { equal, has, throws } from "./assert.js";

const MODEL = `pool gold min -9223372036854775807  real pool dust  pool vault max 9007199254740993
  let third = gold / 3  let square = gold * gold
  pool heroes of Hero  Hero { pool xp }
  user action pay(n in 0..9007199254740999) { vault -n-> drain }
  user action grow { set dust = dust * 1.1e300 }`;
const start = (options) => new World(Program.compile(MODEL).withTotals(["gold"]), options);
const ODD = 2n ** 53n + 1n;

export default {
  "a whole amount is a number up to 2^53 - 1, and then a bigint"() {
    const world = start();
    for (const amount of [0, 2 ** 53 - 1, 1 - 2 ** 53, 2n ** 53n, ODD, -ODD, 2n ** 63n - 1n]) {
      world.set("gold", amount);
      equal(world.getAmount("gold"), amount);
      if (typeof amount === "number") equal(world.get("gold"), amount);
      else throws(() => world.get("gold"), "inexact", `\`gold\` is ${amount}`);
    }
    world.set("gold", 3_000_000_001);
    equal([world.get("third"), world.getAmount("square")], [3_000_000_001 / 3, 3_000_000_001n ** 2n]);
  },

  "every other way out is exact too"() {
    const world = start();
    world.watch("gold");
    world.add("gold", ODD);
    has(world.poll(), { previous: 0, value: ODD });
    equal([world.total("gold").earned, world.capacity("vault")], [ODD, ODD]);
    equal(world.quote("pay", { args: [ODD] }).lines[0].taken, { least: ODD, most: ODD });
    equal(world.refusal("pay", { args: [ODD] }).amount, ODD);
    world.spawn("heroes", { values: { "heroes.xp": ODD } });
    throws(() => world.getAll("heroes.xp"), "inexact");
    const { changes } = world.reload(Program.compile("pool other"));
    for (const list of [changes, world.parked()]) equal(list.find((it) => it.path === "gold").amount, ODD);
  },

  "nothing is rounded, cut or wrapped on the way in"() {
    const world = start();
    throws(() => world.set("gold", 2 ** 53), "inexact", "pass a bigint");
    throws(() => world.add("gold", 0.5), "inexact", "must be whole, not 0.5");
    throws(() => world.set("gold", 2n ** 64n + 5n), "inexact", "64 bits");
    throws(() => world.set("gold", new BigNumber(1, 3)), "inexact");
    throws(() => world.set("dust", ODD), "inexact");
    throws(() => world.fire("pay", { args: [1.5] }), "inexact", "argument 1 of `pay`");
    throws(() => world.spawn("heroes", { values: { "heroes.xp": 0.5 } }), "inexact");
    for (const bad of [NaN, Infinity]) throws(() => world.set("dust", bad), "RangeError", `not ${bad}`);
    for (const bad of ["5", null, undefined, {}, Symbol()]) throws(() => world.set("gold", bad), "TypeError");
    for (const bad of [-1, 0.5, NaN, 2 ** 53]) {
      throws(() => world.advance(bad), "RangeError");
      throws(() => world.reset(bad), "RangeError");
    }
    throws(() => world.fire("grow", { times: 2 ** 32 }), "RangeError");
    throws(() => world.fire("grow", 3), "TypeError", "times");
    throws(() => start({ seed: 2n ** 64n }), "RangeError");
    throws(() => start({ sed: 1 }), "TypeError", '"sed"');
    for (const bad of [0n, 1, 2n ** 64n + 1n]) throws(() => world.despawn(bad), "TypeError", "instance");
    equal(world.stateHash(), start().stateHash());
  },

  "seeds and tags keep all their bits"() {
    const most = 2n ** 64n - 1n;
    const world = start({ seed: most });
    const hero = world.spawn("heroes", { tag: most });
    equal([world.options.seed, world.tag(hero), world.findTag("heroes", most)], [most, most, hero]);
    equal(world.findTag("heroes", most - 1n), undefined);
  },

  "a real amount is read and set again to the last bit"() {
    const [world, copy] = [start(), start()];
    world.set("dust", 0.1 + 0.2);
    equal(world.get("dust"), 0.1 + 0.2);
    for (let round = 0; round < 50; round++) {
      world.fire("grow");
      copy.fire("grow");
      copy.set("dust", world.getAmount("dust"));
      equal(copy.stateHash(), world.stateHash());
    }
    throws(() => world.get("dust"), "inexact", "getAmount");
    throws(() => world.getAmount("dust") * 2, "TypeError", "BigNumber");
    world.watch("dust");
    world.set("dust", new BigNumber(1.5, -400));
    has(world.poll(), { previous: undefined, value: 0 });
    equal(`${world.getAmount("dust")}`, "1.5e-400");
    equal(
      [1234, ODD, world.getAmount("dust")].map((it) => scientific(it).exponent),
      [3, 15, -400],
    );
  },
};
