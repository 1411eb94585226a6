// Takes steps at the chosen speed.

/** @import { Send, View } from "./protocol.js" */

import { find } from "./dom.js";

const LONGEST_TRACE_SECONDS = 20;
/** Nobody reads numbers faster than this, so quicker steps are shown several at a time. */
const MOST_VIEWS_PER_SECOND = 20;

export class Runner {
  #button = find("#run", HTMLButtonElement);
  #speed = find("#speed", HTMLSelectElement);
  /** Stands for the run under way. @type {object | null} */
  #run = null;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  get isRunning() {
    return this.#run !== null;
  }

  get stepsPerSecond() {
    return Number(this.#speed.value);
  }

  /** @param {number} notches */
  changeSpeed(notches) {
    this.#speed.selectedIndex = Math.min(
      Math.max(this.#speed.selectedIndex + notches, 0),
      this.#speed.length - 1,
    );
  }

  toggle() {
    if (this.isRunning) this.pause();
    else void this.#start();
  }

  pause() {
    this.#run = null;
    this.#button.textContent = "Run";
  }

  /**
   * Plays the rest of the history and no further, fast enough not to bore.
   * @param {View["history"]} history
   */
  playThrough({ cursor, last }) {
    const isSlow = () => (last - cursor) / this.stepsPerSecond > LONGEST_TRACE_SECONDS;
    for (let notch = 0; notch < this.#speed.length && isSlow(); notch++) this.changeSpeed(1);
    if (cursor < last) void this.#start(cursor, last);
  }

  async #start(moment = 0, lastMoment = Infinity) {
    const run = (this.#run = {});
    this.#button.textContent = "Pause";
    let [owed, before] = [1, performance.now()];
    while (this.#run === run) {
      if (owed >= Math.max(1, Math.floor(this.stepsPerSecond / MOST_VIEWS_PER_SECOND))) {
        const view = await this.#send({
          do: "forward",
          count: Math.min(Math.floor(owed), lastMoment - moment),
        });
        moment = view?.history.cursor ?? lastMoment;
        if ((view?.pauses || view?.refusal || moment >= lastMoment) && this.#run === run) this.pause();
        owed %= 1;
      }
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      // Time that a slow model or a hidden tab has lost is not made up.
      owed += (Math.min(now - before, 250) / 1000) * this.stepsPerSecond;
      before = now;
    }
    // Only a game at rest has its alternatives listed.
    await this.#send({ do: "look" });
  }
}
