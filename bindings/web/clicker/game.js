// A world that keeps up with the clock. Its prices and rules are all in clicker.mm.

import { World } from "../dist/index.js";

/** @import { Program, Report, Total } from "../dist/index.js" */

/** A longer gap between two ticks is time away. */
const AWAY_SECONDS = 30;
/** How long a tick may spend on catching up, and how much work it does between looks at the clock. */
const TICK_MILLISECONDS = 40;
const WORK = 2000;

export class Game {
  /** The time that has passed, and that the world has not yet been stepped through. */
  secondsBehind = 0;
  /** @type {number | undefined} The time away that is being made up. */
  secondsAway;
  /** How far the clock was behind the save's. */
  secondsSetBack = 0;
  /** @type {Report | undefined} What a new version of the model did to the save. */
  report;
  /** @type {string | undefined} What it was opened from. */
  firstRecord;
  #wallTime = Date.now();
  #pageTime = performance.now();

  /**
   * @param {Program} program
   * @param {string} [record] What `toRecord` gave. Without it the game is new.
   */
  constructor(program, record) {
    if (record === undefined) {
      this.world = new World(program, { seed: crypto.getRandomValues(new BigUint64Array(1))[0] });
    } else {
      const { save, time, secondsBehind } = JSON.parse(record);
      if (
        typeof save !== "string" ||
        !Number.isFinite(time) ||
        !(Number.isFinite(secondsBehind) && secondsBehind >= 0)
      ) {
        throw new SyntaxError("the save is not one of this page's");
      }
      const { world, report } = World.fromSave(
        program,
        Uint8Array.from(atob(save), (it) => it.charCodeAt(0)),
      );
      this.world = world;
      this.report = report;
      this.firstRecord = record;
      // Time counts on from the clock as it is now. Waiting for the old time would cost an honest player hours.
      const seconds = (this.#wallTime - time) / 1000;
      this.secondsSetBack = Math.max(0, -seconds);
      this.#pass(secondsBehind + Math.max(0, seconds));
    }
    this.stepsPerSecond = this.world.get("second");
  }

  /**
   * The save with its time, so that all since then is made up, however the page ends.
   * @returns {string}
   */
  toRecord() {
    const save = btoa(Array.from(this.world.save(), (byte) => String.fromCharCode(byte)).join(""));
    return JSON.stringify({ save, time: this.#wallTime, secondsBehind: this.secondsBehind });
  }

  /**
   * Steps towards the present.
   * @returns {{ seconds: number, sparks: Total } | undefined} What happened while away, once that is made up.
   */
  tick() {
    const [wallTime, pageTime] = [Date.now(), performance.now()];
    const [byWall, byPage] = [wallTime - this.#wallTime, pageTime - this.#pageTime];
    [this.#wallTime, this.#pageTime] = [wallTime, pageTime];
    // The page's own time never goes back, but it may stand still while the device sleeps.
    this.#pass((byWall > byPage + 1000 ? byWall : byPage) / 1000);

    for (let steps; (steps = Math.floor(this.secondsBehind * this.stepsPerSecond)) > 0;) {
      if (performance.now() > pageTime + TICK_MILLISECONDS) return undefined;
      const taken = this.world.advance(Math.min(steps, Number.MAX_SAFE_INTEGER), WORK);
      this.secondsBehind = this.world.ended
        ? 0
        : Math.max(0, this.secondsBehind - taken / this.stepsPerSecond);
    }
    const seconds = this.secondsAway;
    this.secondsAway = undefined;
    return seconds === undefined ? undefined : { seconds, sparks: this.world.total("sparks") };
  }

  /** @param {number} seconds */
  #pass(seconds) {
    this.secondsBehind += seconds;
    if (seconds < AWAY_SECONDS) return;
    if (this.secondsAway === undefined) this.world.clearTotals();
    this.secondsAway = (this.secondsAway ?? 0) + seconds;
  }
}
