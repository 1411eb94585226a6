// Takes steps at the chosen speed.

/** @import { Send } from "./protocol.js" */

import { find } from "./dom.js";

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
    else void this.start();
  }

  pause() {
    this.#run = null;
    this.#button.textContent = "Run";
  }

  /** @param {number} lastMoment where to pause */
  async start(lastMoment = Infinity) {
    const run = (this.#run = {});
    this.#button.textContent = "Pause";
    let [owed, before] = [1, performance.now()];
    while (this.#run === run) {
      if (owed >= 1) {
        const count = Number.isFinite(lastMoment) ? 1 : Math.floor(owed);
        const view = await this.#send({ do: "forward", count });
        const isOver = !view || view.pauses || view.refusal || view.history.cursor >= lastMoment;
        if (isOver && this.#run === run) this.pause();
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
