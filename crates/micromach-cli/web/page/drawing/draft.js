// What is typed in one file. Until it is saved it reaches neither the disk nor the game, and the
// browser keeps it for other tabs and the next visit.

/** @import { Text } from "./protocol.js" */
/** @import { Splice } from "./splice.js" */

import { ask } from "./desk.js";
import { inverse, spliceBetween, spliced } from "./splice.js";

/** Keys that follow each other faster are undone together. */
const BURST_MILLISECONDS = 700;

export class Draft {
  /** The file as it is on disk. */
  file;
  /** The text in which the typing was done. */
  base;
  text;
  /** Both sides with marks around their differences, while the disk has changed lines that are typed in. */
  both = "";
  /** The text that is being saved. @type {string | undefined} */
  sent;
  /** @type {Splice[][]} */
  past = [];
  /** @type {Splice[][]} */
  future = [];
  #typedAt = -Infinity;

  /** @param {Text} file */
  constructor(file) {
    this.file = file;
    this.base = this.text = file.text;
    this.recall();
  }

  get key() {
    return `micromach draft ${this.file.id}`;
  }

  get isChanged() {
    return this.text !== this.base;
  }

  /** Whether the disk has a change that the text lacks. */
  get isBehind() {
    return this.base !== this.file.text;
  }

  /** Takes what the browser has kept, which another tab may have typed. */
  recall() {
    let kept;
    try {
      kept = JSON.parse(localStorage.getItem(this.key) ?? "null");
    } catch {
      // The browser is set to keep nothing.
      return;
    }
    const isWhole = typeof kept?.base === "string" && typeof kept?.text === "string";
    this.#begin(isWhole ? kept.base : this.file.text, isWhole ? kept.text : this.file.text);
  }

  /**
   * @param {string} text
   * @param {number} caret
   */
  type(text, caret) {
    const [splice, now] = [spliceBetween(this.text, text, caret), performance.now()];
    const burst = now - this.#typedAt < BURST_MILLISECONDS ? this.past.at(-1) : undefined;
    if (burst) burst.push(splice);
    else this.past.push([splice]);
    [this.text, this.future, this.#typedAt] = [text, [], now];
    this.#keep();
  }

  /**
   * Undoes or redoes a burst of typing, and gives the caret's place.
   * @param {"undo" | "redo"} way
   */
  travel(way) {
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    const splices = (from.pop() ?? []).map(inverse).reverse();
    to.push(splices);
    this.text = splices.reduce(spliced, this.text);
    this.#typedAt = -Infinity;
    this.#keep();
    const last = splices.at(-1);
    return last && last.start + last.inserted.length;
  }

  /**
   * Goes on from the file as it is on disk, with this text. Undo brings back what was typed.
   * @param {string} text
   */
  settle(text) {
    [this.base, this.both, this.#typedAt] = [this.file.text, "", -Infinity];
    this.type(text, 0);
    this.#typedAt = -Infinity;
  }

  /**
   * Takes in what has changed on disk, unless the same lines are typed in.
   * @param {() => void} onChange
   */
  async catchUp(onChange) {
    // What was typed while a save was under way goes on from that save.
    if (this.isBehind && this.file.text === this.sent) {
      this.#begin(this.sent, this.text);
      this.#keep();
    }
    if (!this.isBehind) this.both = "";
    while (this.isBehind) {
      const { base, text: typed, file } = this;
      const merged =
        typed === base || typed === file.text
          ? { text: file.text, isClean: true }
          : await ask({ ask: "merge", base, typed, saved: file.text });
      if (base !== this.base || typed !== this.text || file !== this.file) continue;
      if (!merged.isClean) return void (this.both = merged.text);
      this.#begin(file.text, merged.text);
      // With nothing typed here, what the browser keeps is another tab's.
      if (typed !== base) this.#keep();
      onChange();
    }
  }

  /**
   * @param {string} base
   * @param {string} text
   */
  #begin(base, text) {
    [this.base, this.text, this.both, this.future, this.#typedAt] = [base, text, "", [], -Infinity];
    this.past = this.isChanged ? [[spliceBetween(base, text)]] : [];
  }

  #keep() {
    try {
      if (this.isChanged)
        localStorage.setItem(this.key, JSON.stringify({ base: this.base, text: this.text }));
      else localStorage.removeItem(this.key);
    } catch {
      // The browser has no room. It still asks before the tab is closed.
    }
  }
}
