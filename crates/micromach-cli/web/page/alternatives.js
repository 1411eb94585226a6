// The ways in which the next step could go. Pointing at one marks its flows; a click takes it.

/** @import { Send, View } from "./protocol.js" */
/** @import { Diagram } from "./diagram.js" */

import { find, make, rebuilder } from "./dom.js";

const MOST_MOVES = 6;

export class Alternatives {
  #list = rebuilder(find("#alternatives", HTMLElement), (/** @type {View["alternatives"]} */ all) =>
    this.#build(all),
  );
  #revision = 0;
  #send;
  #diagram;

  /**
   * @param {Send} send
   * @param {Diagram} diagram
   */
  constructor(send, diagram) {
    this.#send = send;
    this.#diagram = diagram;
  }

  /** @param {View} view */
  show(view) {
    this.#revision = view.revision;
    this.#list(view.alternatives);
  }

  /** @param {View["alternatives"]} all */
  #build(all) {
    this.#diagram.mark("pointed", []);
    // If it shrank in a pane that is scrolled, the buttons above would slide under the pointer.
    const place = find("#alternatives", HTMLElement);
    place.style.minHeight = place.parentElement?.scrollTop ? `${place.offsetHeight}px` : "";
    if (!all)
      return [
        make(
          "section",
          { className: "quiet" },
          "The next step is too large, or has too many alternatives, to list them.",
        ),
      ];
    if (all.length < 2) return [];
    const buttons = all.map(({ moves, flows, isUsual }, index) => {
      const lines = moves.slice(0, MOST_MOVES).map((move) => make("code", {}, move));
      const remarks = [
        moves.length === 0 && "only what all have in common",
        moves.length > MOST_MOVES && `and ${moves.length - MOST_MOVES} more`,
        isUsual && "Step takes this one",
      ];
      const button = make(
        "button",
        {},
        ...lines,
        make("span", { className: "quiet" }, remarks.filter(Boolean).join(" · ")),
      );
      button.onclick = () => this.#send({ do: "choose", index, revision: this.#revision });
      button.onpointerenter = button.onfocus = () =>
        this.#diagram.mark(
          "pointed",
          flows.map((flow) => `flow ${flow}`),
        );
      button.onpointerleave = button.onblur = () => this.#diagram.mark("pointed", []);
      return button;
    });
    const heading = make("h2", {}, `The next step can go ${all.length} ways`);
    return [make("section", {}, heading, make("div", { className: "choices" }, ...buttons))];
  }
}
