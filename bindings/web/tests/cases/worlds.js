import { Program, World } from "micromach";
import { equal, has, throws } from "./assert.js";

const SHOP = `pool gold at 25  auto source mine  mine --> gold  pool farms  pool seeds
  user action buy { require farms < 9 "No land"  gold -10 + farms-> drain  source --> farms  source -1..6-> seeds }`;
const PARTY = `pool heroes of Hero  Hero { pool level at 1  real pool luck  pool pets of Pet }  Pet { pool age }
  user action train(hero in heroes, n in 1..5) { source -n-> hero.level }`;
const start = (model, options) => new World(Program.compile(model), options);
const told = (world) => [...world.events()].map(({ type, path }) => `${type} ${path}`);

export default {
  "buttons are quoted, counted, awaited and fired"() {
    const world = start(SHOP);
    const { count, lines } = world.quote("buy", { times: 3 });
    equal(
      [count, lines[0].pool, lines[0].taken.least, lines[2].given],
      [2, "gold", 33, { least: 3, most: 18 }],
    );
    equal(
      [world.canFire("buy"), world.countFirings("buy"), world.countFirings("buy", { most: 1 })],
      [true, 2, 1],
    );
    const firing = world.fire("buy", { times: 5 });
    equal([firing.count, world.canFire("buy")], [2, false]);
    has(firing.refusal, { reason: "lacking", path: "gold", amount: 8, text: "`gold` lacks 8" });
    equal(world.stepsUntil("buy"), { isFound: true, steps: 8 });
    equal(world.stepsUntil("buy", { within: 5 }), { isFound: false, steps: 5 });
    equal([world.advance(1e12), world.stepNumber, world.get("gold")], [1e12, 1e12, 1e12 + 4]);
    world.activate("buy");
    world.step();
    equal(world.get("farms"), 3);
    has(world.fire("buy", { times: 9 }).refusal, { reason: "required", message: "No land" });
  },

  "a mistake is named"() {
    const world = start(SHOP);
    throws(() => world.get("glod"), "unknownNode", "the model has no `glod`; did you mean `gold`?");
    throws(() => world.fire("mine"), "notUser", "`mine`");
    throws(() => world.fire("buy", { args: [1] }), "argumentCount");
    throws(() => world.set("gold", -1), "outOfBounds", "its min is 0");
    throws(() => world.total("gold"), "noTotals");
    throws(() => world.getAll("gold"), "notMember");
    throws(() => world.get(7), "TypeError", "a path");
    throws(() => new World("pool gold"), "TypeError", "a Program");
    throws(() => start("pool many of It at 1000  It { pool x }", { memoryBudget: 100 }), "overBudget");
    equal(world.get("gold"), 25);
  },

  "totals tell each cause"() {
    const world = new World(Program.compile(SHOP).withTotals(["gold"]));
    world.advance(10);
    world.fire("buy");
    has(world.total("gold"), { earned: 10, spent: 10, lost: 0 });
    has(
      world.totals("gold", "lastStep").find((it) => it.cause === "mine"),
      { earned: 1 },
    );
    has(world.total("gold", "lastFiring"), { earned: 0, spent: 10 });
    world.clearTotals();
    has(world.total("gold"), { earned: 0 });
  },

  "instances have members, tags and instances of their own"() {
    const world = start(PARTY);
    const first = world.spawn("heroes");
    const hero = world.spawn("heroes", { tag: 47, values: { "heroes.level": 3, "heroes.luck": 0.5 } });
    const pet = world.spawn("heroes.pets", { outer: hero });
    world.fire("train", { args: [hero, 2] });
    world.set("heroes.pets.age", 4, pet);
    world.setTag(first, 9);
    equal(
      [world.get("heroes.level", hero), world.getAll("heroes.luck"), world.getAll("heroes.pets.age")],
      [5, [0, 0.5], [4]],
    );
    const room = new Float64Array(3);
    equal(
      [world.getAll("heroes.level", room), room],
      [
        [1, 5],
        [1, 5, 0],
      ],
    );
    equal([world.instances("heroes"), world.instances("heroes.pets", first)], [[first, hero], []]);
    equal([world.outerInstance(pet), world.tag(first)], [hero, 9n]);
    equal(world.locate(`heroes[${world.instanceNumber(hero)}].level`), {
      path: "heroes.level",
      instance: hero,
    });
    throws(() => world.get("heroes.level"), "needsInstance");
    throws(() => world.fire("train", { args: [1, 2] }), "badArgument");
    world.reserve("heroes", 100);
    world.despawn(hero);
    equal([world.hasInstance(pet), world.hasInstance(first)], [false, true]);
    throws(() => world.get("heroes.level", hero), "unknownInstance");
  },

  "events tell of values, acts, troubles and the end"() {
    const world = start(`auto source mine  pool gold  mine --> gold  pool none  let ratio = 1 / none
      assert poor : gold < 2 "Rich"  end won : gold >= 2 "You win"`);
    world.watch("gold");
    world.watch("mine");
    world.step();
    equal(told(world).sort(), ["acted mine", "changed gold"]);
    world.unwatch("mine");
    equal(world.advance(5), 1);
    const events = Object.fromEntries([...world.events()].map((it) => [it.type, it]));
    has(events.changed, { step: 2, previous: 1, value: 2 });
    equal(
      [events.assertionFailed.message, events.endReached.message, events.acted],
      ["Rich", "You win", undefined],
    );
    world.get("ratio");
    equal([world.ended.path, world.faults(), world.droppedEvents], ["won", ["undefined", "assertion"], 0]);
    world.clearFaults();
    equal(world.faults(), []);
  },

  "a transaction stands whole or not at all"() {
    const world = start(SHOP);
    const before = world.stateHash();
    const buy = () => world.fire("buy").count;
    throws(() => world.transact(() => [buy(), world.save(), world.get("typo")]), "unknownNode");
    throws(() => world.transact(() => [buy(), world.commit()]), "inTransaction");
    throws(() => world.transact(() => [buy(), world.transact(buy)]), "inTransaction");
    throws(() => world.transact(async () => buy()), "TypeError", "promise");
    world.begin();
    buy();
    world.undo();
    equal([world.stateHash(), world.lastSave], [before, undefined]);
    equal([world.transact(buy), world.get("farms")], [1, 1]);
    throws(() => world.commit(), "noTransaction");
  },

  "a rollback replays to the same state"() {
    const world = start(SHOP, { seed: 3, policy: "ordered" });
    const play = (world) => [world.fire("buy"), world.step(), world.stateHash()].pop();
    const [copy, room] = [world.clone(), new Uint8Array(1000)];
    const snapshot = world.snapshot(room);
    equal([snapshot.buffer === room.buffer, world.snapshot()], [true, snapshot]);
    const hash = play(world);
    world.restore(snapshot);
    world.watch("gold");
    world.muteEvents(true);
    equal([play(world), play(copy), told(world)], [hash, hash, []]);
    world.reset();
    equal(play(world), hash);
    throws(() => start(PARTY).restore(snapshot), "foreignSnapshot");
  },

  "a save opens under a later model, with a report"() {
    const save = start("pool gold at 3  auto drain tax  gold --> tax  pool relics at 2").save();
    const { world, report } = World.fromSave(
      Program.compile("pool coins was gold  auto drain tax  coins --> tax"),
      save.buffer,
    );
    equal(report.text, "parked `relics`, which held 2\nrenamed `gold` to `coins`");
    has(report.changes[1], { kind: "renamed", path: "coins", oldPath: "gold", amount: 3 });
    equal([world.forget("relics"), world.parked()], [true, []]);
    equal(world.load(save).text, report.text);
    world.forgetAll();
    throws(() => world.load(save.subarray(0, -1)), "truncatedSave");
    throws(() => world.load("text"), "TypeError");
    throws(() => start(PARTY).load(save), "foreignSave");
    equal([world.get("coins"), world.parked(), world.lastSave], [3, [], save]);
  },

  "a reload's events name what it took away"() {
    const world = start(PARTY);
    world.spawn("heroes");
    const program = Program.compile(SHOP);
    world.reload(program);
    equal(
      [told(world), world.program === program, world.get("gold")],
      [["began heroes", "ended heroes"], true, 25],
    );
    throws(() => world.get("heroes"), "unknownNode", "`heroes`");
  },
};
