import * as check from "./checks.js";
import { type CoreProgram, CoreWorld } from "./core.js";
import { MicromachError } from "./errors.js";
import { Link } from "./link.js";
import type { Amount, Whole } from "./numbers.js";
import { Program } from "./program.js";
import { guarded } from "./runtime.js";
import type {
  AssertionInfo,
  Fault,
  Firing,
  Instance,
  Named,
  Parked,
  Period,
  Press,
  Quote,
  Refusal,
  Report,
  Total,
  Wait,
  WorldEvent,
  WorldOptions,
} from "./types.js";

/** In the order of `PERIODS` in `src/values.rs`. */
const PERIODS: readonly Period[] = ["running", "lastStep", "lastFiring"];
const LIMITS = ["memoryBudget", "eventCapacity"];
const PRESS = ["instance", "args"];
const PRESS_TIMES = [...PRESS, "times"];
const PRESS_MOST = [...PRESS, "most"];
const PRESS_AHEAD = [...PRESS, "within", "work"];
const NO_OPTIONS = Object.freeze({});
const NO_ARGS: readonly Whole[] = [];

/**
 * A running economy. A `path` is such as `gold`, `stock.iron` or `towers.level`, and a member of an instance pool
 * also takes its `instance`.
 */
export class World {
  readonly #link: Link;
  /** Who must close the open transaction, if there is one. */
  #transaction: "begin" | "transact" | undefined;

  /** Starts a world. The events of its first state are waiting to be polled. */
  constructor(program: Program, options?: WorldOptions);
  /** @internal */
  constructor(program: Program, core: CoreWorld);
  constructor(program: Program, options: WorldOptions | CoreWorld = NO_OPTIONS) {
    this.#link = new Link(options instanceof CoreWorld ? options : start(program, options), program);
  }

  /** Starts a world from a save, which may have been made under another version of the model. */
  static fromSave(
    program: Program,
    save: Uint8Array | ArrayBuffer,
    options: Pick<WorldOptions, "memoryBudget" | "eventCapacity"> = NO_OPTIONS,
  ): { world: World; report: Report } {
    const given = [
      coreOf(program),
      check.bytes("a save", save),
      ...limits(check.options(options, LIMITS)),
    ] as const;
    const { core, report } = guarded(() => CoreWorld.from_save(...given));
    const world = new World(program, core);
    world.#link.lastSave = new Uint8Array(given[1]);
    return { world, report };
  }

  /** The program that it runs. */
  get program(): Program {
    return this.#link.program;
  }

  /** What it was started with, or has from a save. */
  get options(): Required<WorldOptions> & { seed: bigint } {
    return this.#link.call("options");
  }

  /** An independent copy, with the same watches, waiting events and last save. */
  clone(): World {
    const copy = new World(this.program, this.#link.call("fork")!);
    copy.#link.lastSave = this.#link.lastSave;
    return copy;
  }

  /** Goes back to the first state. */
  reset(seed: Whole = this.options.seed): void {
    this.#link.call("reset", check.bits("a seed", seed));
  }

  /** Frees its memory now, and not when it is collected. */
  free(): void {
    this.#link.free();
  }

  // Time

  /** Takes one step. While an `end` is true it does nothing. */
  step(): void {
    this.#link.step();
  }

  /**
   * Catches up, to the state that so many single steps would give, and tells how many it took. It stops early at
   * an `end`, or once it has used `work`: about 1 for each step that it cannot skip, and each instance in that.
   */
  advance(steps: number, work: number = Infinity): number {
    return this.#link.call("advance", check.count("steps", steps), check.limit("work", work));
  }

  /** How many steps have been taken. */
  get stepNumber(): number {
    const step: Whole = this.#link.call("step_number");
    if (typeof step === "number") return step;
    throw new MicromachError("inexact", `the step is ${step}, which a number cannot hold exactly`);
  }

  /** The `end` that is true, if any. */
  get ended(): AssertionInfo | undefined {
    return this.#link.call("ended");
  }

  // Values

  /**
   * The value of a node or `let`, with its fraction. That of a choice is its row's place.
   * @throws {MicromachError} `inexact` where `getAmount` would give no `number`.
   */
  get(path: string, instance?: Instance): number {
    return this.#link.get(this.#link.handle(path), check.optionalInstance(instance));
  }

  /** The value of a node or `let`, however large. */
  getAmount(path: string, instance?: Instance): Amount {
    return this.#link.call("get_amount", this.#link.handle(path), check.optionalInstance(instance));
  }

  /** `get` for a member in every instance, in the order of `instances`. It writes to `into` if they fit. */
  getAll(member: string, into: Float64Array = new Float64Array(0)): Float64Array {
    if (!(into instanceof Float64Array)) throw check.wrongType("into", "a Float64Array", into);
    const count = this.#link.call("get_all", this.#link.handle(member), into);
    if (count > into.length) return this.getAll(member, new Float64Array(count));
    return count === into.length ? into : into.subarray(0, count);
  }

  /** The key of the row that a choice holds. */
  choice(path: string, instance?: Instance): string {
    return this.#link.call("choice", this.#link.handle(path), check.optionalInstance(instance));
  }

  /** A pool's `max` at present, if it has one. */
  capacity(path: string, instance?: Instance): Amount | undefined {
    return this.#link.call("capacity", this.#link.handle(path), check.optionalInstance(instance));
  }

  /** Sets a pool's amount. Only a real pool takes a fraction, or a `number` past 2^53. */
  set(path: string, amount: Amount, instance?: Instance): void {
    const pool = this.#link.handle(path);
    this.#link.call("set", pool, check.optionalInstance(instance), check.amount("an amount", amount));
  }

  /** Adds to a pool's amount, or takes from it. */
  add(path: string, change: Amount, instance?: Instance): void {
    const pool = this.#link.handle(path);
    this.#link.call("add", pool, check.optionalInstance(instance), check.amount("an amount", change));
  }

  /** Finds a path that names instances by their numbers, such as `towers[2].level`. */
  locate(path: string): { path: string; instance: Instance | undefined } {
    return this.#link.call("locate", check.text("a path", path));
  }

  /** What has come to a pool and left it. The program must have it from `withTotals`. */
  total(pool: string, period: Period = "running"): Total {
    return this.#link.call("total", this.#link.handle(pool), check.oneOf("a period", period, PERIODS));
  }

  /** The same by cause, always in the same order. */
  totals(pool: string, period: Period = "running"): Total[] {
    return this.#link.call("totals", this.#link.handle(pool), check.oneOf("a period", period, PERIODS));
  }

  /** Starts the running totals again from 0. */
  clearTotals(): void {
    this.#link.call("clear_totals");
  }

  // Buttons

  /** Asks a `user` node to act in the next step. */
  activate(path: string, instance?: Instance): void {
    this.#link.call("activate", this.#link.handle(path), check.optionalInstance(instance));
  }

  /** Fires a `user` node at once, up to `times` times. A refusal is a result, and no error. */
  fire(path: string, options: Press & { times?: number } = NO_OPTIONS): Firing {
    const { times = 1 } = check.options(options, PRESS_TIMES);
    return this.#press("fire", path, options, check.count("times", times, check.MAX_U32));
  }

  /** Whether a `user` node would fire now. */
  canFire(path: string, options: Press = NO_OPTIONS): boolean {
    return this.#press("can_fire", path, check.options(options, PRESS));
  }

  /** Why it would not. */
  refusal(path: string, options: Press = NO_OPTIONS): Refusal | undefined {
    return this.#press("refusal", path, check.options(options, PRESS));
  }

  /** What firing it so many times would take and give, with all that it sets off. */
  quote(path: string, options: Press & { times?: number } = NO_OPTIONS): Quote {
    const { times = 1 } = check.options(options, PRESS_TIMES);
    return this.#press("quote", path, options, check.count("times", times, check.MAX_U32));
  }

  /** How many times it can be fired now, however the dice fall: up to `most`, and to 2^32 - 1. */
  countFirings(path: string, options: Press & { most?: number } = NO_OPTIONS): number {
    const { most = Infinity } = check.options(options, PRESS_MOST);
    return this.#press("count_firings", path, options, check.limit("most", most, check.MAX_U32));
  }

  /**
   * When it could be fired if the player did nothing. It looks ahead `within` so many steps, and with so much
   * `work` as `advance` counts it, which is 10,000 by default.
   */
  stepsUntil(path: string, options: Press & { within?: number; work?: number } = NO_OPTIONS): Wait {
    const { within = Infinity, work = 10_000 } = check.options(options, PRESS_AHEAD);
    return this.#press(
      "steps_until",
      path,
      options,
      check.limit("within", within),
      check.limit("work", work),
    );
  }

  #press<T>(
    method: "fire" | "can_fire" | "refusal" | "quote" | "count_firings" | "steps_until",
    path: string,
    { instance, args = NO_ARGS }: Press,
    count: number = 0,
    work: number = 0,
  ): T {
    const node = this.#link.handle(path);
    return this.#link.call(method, node, check.optionalInstance(instance), check.args(args), count, work);
  }

  // Instances

  /**
   * Begins an instance, with a `tag` of the game's own and first `values` by their members' paths. A nested pool
   * needs its `outer` instance.
   */
  spawn(
    pool: string,
    options: { tag?: Whole; values?: Named<Amount>; outer?: Instance } = NO_OPTIONS,
  ): Instance {
    const { tag = 0n, values = NO_OPTIONS, outer } = check.options(options, ["tag", "values", "outer"]);
    const firsts = check.entries<Amount>("values", values);
    return this.#link.call(
      "spawn",
      this.#link.handle(pool),
      check.optionalInstance(outer),
      check.bits("a tag", tag),
      BigUint64Array.from(firsts, ([member]) => this.#link.handle(member)),
      firsts.map(([, amount]) => check.amount("an amount", amount)),
    );
  }

  /** Ends an instance, with those inside it. */
  despawn(instance: Instance): void {
    this.#link.call("despawn", check.instance(instance));
  }

  /** A pool's instances, oldest first. A nested pool without its `outer` instance gives those of every one. */
  instances(pool: string, outer?: Instance): Instance[] {
    return this.#link.call("instances", this.#link.handle(pool), check.optionalInstance(outer));
  }

  hasInstance(instance: Instance): boolean {
    return this.#link.call("has_instance", check.instance(instance));
  }

  /** An instance's number in its pool: the 3 of `towers[3]`. */
  instanceNumber(instance: Instance): Whole {
    return this.#link.call("instance_number", check.instance(instance));
  }

  /** The instance in which an instance of a nested pool lies. */
  outerInstance(instance: Instance): Instance | undefined {
    return this.#link.call("outer_instance", check.instance(instance));
  }

  /** An instance's tag, which is saved with it. */
  tag(instance: Instance): bigint {
    return this.#link.call("tag", check.instance(instance));
  }

  setTag(instance: Instance, tag: Whole): void {
    this.#link.call("set_tag", check.instance(instance), check.bits("a tag", tag));
  }

  /** The first instance with this tag. It looks through the pool. */
  findTag(pool: string, tag: Whole): Instance | undefined {
    return this.#link.call("find_tag", this.#link.handle(pool), check.bits("a tag", tag));
  }

  /** Makes room for so many instances of a pool, or batches in a delay, so that no step has to. */
  reserve(path: string, count: number): void {
    this.#link.call("reserve", this.#link.handle(path), check.count("a count", count, check.MAX_U32));
  }

  // Transactions

  /** Undoes all that `calls` did if it throws. A refused firing is no error, unless `calls` makes it one. */
  transact<T>(calls: () => T): T {
    if (typeof calls !== "function") throw check.wrongType("a transaction", "a function", calls);
    this.begin();
    this.#transaction = "transact";
    let result;
    try {
      // Were it called, what follows its first `await` would run outside the transaction.
      if (Object.prototype.toString.call(calls) === "[object AsyncFunction]") throw cannotWait();
      result = calls();
      if (result instanceof Promise) throw cannotWait();
    } catch (error) {
      if (this.#link.isAlive) this.#close("undo", "transact");
      throw error;
    }
    this.#close("commit", "transact");
    return result;
  }

  /** Opens a transaction. No event can be polled until `commit` or `undo` closes it. */
  begin(): void {
    this.#link.call("begin");
    this.#transaction = "begin";
  }

  commit(): void {
    this.#close("commit", "begin");
  }

  undo(): void {
    this.#close("undo", "begin");
  }

  #close(method: "commit" | "undo", opener: "begin" | "transact"): void {
    if (this.#transaction === "transact" && opener === "begin") {
      throw new MicromachError("inTransaction", "transact() closes its own transaction: throw to undo it");
    }
    this.#link.call(method);
    this.#transaction = undefined;
  }

  // Events

  /** Has events tell when this value changes, and when the node acts. A member is watched in every instance. */
  watch(path: string): void {
    this.#link.call("watch", this.#link.handle(path));
  }

  unwatch(path: string): void {
    this.#link.call("unwatch", check.text("a path", path));
  }

  /** Takes the oldest waiting event. */
  poll(): WorldEvent | undefined {
    return this.#link.call("poll");
  }

  /** Takes the waiting events one by one, with those that come meanwhile. */
  *events(): Generator<WorldEvent, void, void> {
    for (let event = this.poll(); event !== undefined; event = this.poll()) yield event;
  }

  /** How many events a full queue has left out. Instances, watched values and the `end` are still told of. */
  get droppedEvents(): number {
    return this.#link.call("dropped_events");
  }

  /** Stops or resumes the queueing of events, for frames that are being replayed. */
  muteEvents(isMuted: boolean): void {
    this.#link.call("mute_events", check.flag("isMuted", isMuted));
  }

  /** Every kind of fault since they were last cleared. */
  faults(): Fault[] {
    return this.#link.call("faults");
  }

  clearFaults(): void {
    this.#link.call("clear_faults");
  }

  // Saves, rollback and hot reload

  /** The state as bytes that every platform, and any later version of the model or the library, can load. */
  save(): Uint8Array<ArrayBuffer> {
    const save = this.#link.call("save") as Uint8Array<ArrayBuffer>;
    // An open transaction may yet be undone.
    if (this.#transaction === undefined) this.#link.lastSave = save.slice();
    return save;
  }

  /** Takes the state of a save. If that is refused, the world is as it was. */
  load(save: Uint8Array | ArrayBuffer): Report {
    const bytes = check.bytes("a save", save);
    const report = this.#link.call("load", bytes);
    this.#link.lastSave = new Uint8Array(bytes);
    return report;
  }

  /** What it last saved or loaded, outside a transaction. This outlives a trap. */
  get lastSave(): Uint8Array<ArrayBuffer> | undefined {
    return this.#link.lastSave?.slice();
  }

  /** Goes on under another program, with the state carried over as by `load`. */
  reload(program: Program): Report {
    const report = this.#link.call("reload", coreOf(program));
    this.#link.program = program;
    return report;
  }

  /** A quick copy of the state, which only the same program can `restore`. It writes to `into` if it fits. */
  snapshot(into?: Uint8Array): Uint8Array {
    const size = this.#link.call("snapshot_size");
    const room = into !== undefined && check.bytes("into", into);
    const buffer =
      !room || room.length < size
        ? new Uint8Array(size)
        : room.length === size
          ? room
          : room.subarray(0, size);
    this.#link.call("snapshot", buffer);
    return buffer;
  }

  /** Goes back to a snapshot, and empties the queue of events. */
  restore(snapshot: Uint8Array | ArrayBuffer): void {
    this.#link.call("restore", check.bytes("a snapshot", snapshot));
  }

  /** A hash of the state that is the same on every platform. */
  stateHash(): bigint {
    return this.#link.call("state_hash");
  }

  /** The state that the model has no place for. */
  parked(): Parked[] {
    return this.#link.call("parked");
  }

  /** Discards what is parked at a path and within it, and tells whether there was any. */
  forget(path: string): boolean {
    return this.#link.call("forget", check.text("a path", path));
  }

  forgetAll(): void {
    this.#link.call("forget_all");
  }
}

function cannotWait(): TypeError {
  return new TypeError("transact() cannot wait for a promise: use begin(), commit() and undo()");
}

function coreOf(program: Program): CoreProgram {
  if (!(program instanceof Program)) throw check.wrongType("a program", "a Program", program);
  return program.core();
}

function limits({ memoryBudget, eventCapacity }: WorldOptions): [bigint | undefined, number | undefined] {
  return [
    memoryBudget === undefined ? undefined : check.bits("memoryBudget", memoryBudget),
    eventCapacity === undefined ? undefined : check.count("eventCapacity", eventCapacity, check.MAX_U32),
  ];
}

function start(program: Program, options: WorldOptions): CoreWorld {
  const { seed = 0n, policy = "fair" } = check.options(options, ["seed", "policy", ...LIMITS]);
  const isOrdered = check.oneOf("a policy", policy, ["fair", "ordered"]) === 1;
  const given = [coreOf(program), check.bits("a seed", seed), isOrdered, ...limits(options)] as const;
  return guarded(() => CoreWorld.start(...given))!;
}
