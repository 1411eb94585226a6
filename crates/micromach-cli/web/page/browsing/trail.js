// The nodes whose neighbours have been shown, as a way back.

import { find, make } from "../dom.js";

/** Earlier ones are reached by going back. */
const MOST_SHOWN = 3;

export class Trail {
  #bar = make("nav", { id: "trail", hidden: true, ariaLabel: "Way back" });
  #goBack;

  /** @param {(length: number) => void} goBack */
  constructor(goBack) {
    this.#goBack = goBack;
    find("#viewport", HTMLElement).append(this.#bar);
  }

  /**
   * @param {readonly string[]} paths
   * @param {number} leftOut how many neighbours of the last are not drawn
   */
  show(paths, leftOut) {
    const link = (/** @type {string} */ text, /** @type {number} */ length) =>
      make("button", { onclick: () => this.#goBack(length) }, text);
    const first = Math.max(paths.length - 1 - MOST_SHOWN, 0);
    this.#bar.hidden = !paths.length;
    this.#bar.replaceChildren(
      link("Whole diagram", 0),
      first ? "› … ›" : "›",
      ...paths.slice(first, -1).flatMap((path, index) => [link(path, first + index + 1), "›"]),
      make("strong", {}, paths.at(-1) ?? ""),
      make(
        "span",
        { className: "quiet" },
        leftOut ? `${leftOut} more neighbours are not drawn` : "Esc goes back",
      ),
    );
  }
}
