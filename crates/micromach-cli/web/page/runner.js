// Run, Pause and Speed. `micromach play` knows whether the game runs, and each page in sight asks for the steps due.

/** @import { Send, View } from "./protocol.js" */

import { find, setText } from "./dom.js";
import { brief, counted } from "./numbers.js";

/** Nobody reads numbers faster than this, so quicker steps are shown several at a time. */
const LEAST_MILLISECONDS = 45;
/** A longer silence would count as falling behind. */
const MOST_MILLISECONDS = 300;

export class Runner {
  isRunning = false;
  stepsPerSecond = 1;
  #button = find("#run", HTMLButtonElement);
  #speed = find("#speed", HTMLSelectElement);
  #branch = find("#branch", HTMLButtonElement);
  #isTicking = false;
  #dueAt = 0;
  /** While a change of speed is on its way, views still have the old one. */
  #changesOfSpeed = 0;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.#button.onclick = () => this.toggle();
    this.#branch.onclick = () => send({ do: "branch" });
    this.#speed.onchange = () => {
      this.#speed.blur();
      void this.changeSpeed(0);
    };
  }

  /** @param {number} notches */
  async changeSpeed(notches) {
    this.#speed.selectedIndex = Math.min(
      Math.max(this.#speed.selectedIndex + notches, 0),
      this.#speed.length - 1,
    );
    this.#changesOfSpeed++;
    await this.#send({ do: "speed", speed: Number(this.#speed.value) });
    this.#changesOfSpeed--;
  }

  toggle() {
    this.isRunning = !this.isRunning;
    void this.#send({ do: this.isRunning ? "run" : "pause" });
  }

  /** @param {View} view */
  show(view) {
    const { speed, run } = view.pace;
    [this.isRunning, this.stepsPerSecond] = [run !== null, run?.speed ?? speed];
    this.#dueAt = performance.now() + Math.min(run?.wait ?? 0, MOST_MILLISECONDS);
    if (!this.#changesOfSpeed && this.#speed.value !== String(speed)) this.#speed.value = String(speed);
    setText(this.#button, run ? "Pause" : view.isReplaying ? "Replay" : "Run");
    this.#branch.hidden = !view.isReplaying;
    const pace = find("#pace", HTMLElement);
    setText(pace, remark(view));
    pace.title = pace.textContent ?? "";
    if (run && !this.#isTicking) void this.#tick();
  }

  async #tick() {
    this.#isTicking = true;
    while (this.isRunning) {
      const began = performance.now();
      if (!(await this.#send({ do: "tick" }))) break;
      // A tab that is out of sight gets no frames, and so waits here.
      do await new Promise(requestAnimationFrame);
      while (this.isRunning && performance.now() < Math.max(began + LEAST_MILLISECONDS, this.#dueAt));
    }
    this.#isTicking = false;
  }
}

/**
 * What the designer would not expect of Step and Run.
 * @param {View} view
 */
function remark({ pace: { run }, history: { cursor, last }, isReplaying }) {
  if (run && run.reached !== null) return `Too slow: ${brief(run.reached)} steps a second`;
  if (isReplaying) return `${run ? "Replaying" : "To replay"}: ${counted(last - cursor, "moment")}`;
  return cursor < last ? "A step from here begins a new branch" : "";
}
