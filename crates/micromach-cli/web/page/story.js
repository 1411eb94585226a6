// The steps of a counter-example or another trace, in words. A click goes to one.

/** @import { Passage, Send, Story, View } from "./protocol.js" */

import { find, make, prose, rebuilder } from "./dom.js";

export class StoryList {
  #list = find("#steps", HTMLElement);
  #showList = rebuilder(this.#list, (/** @type {Story | null} */ story) => (story ? this.#build(story) : []));
  /** @type {HTMLElement | undefined} */
  #current;
  /** A pointer that the list has only scrolled under does not point at it. */
  #isPointedAt = false;
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
    this.#list.onpointermove = this.#list.onpointerleave = ({ type }) => {
      this.#isPointedAt = type === "pointermove";
    };
  }

  /** @param {View} view */
  show({ story, history: { cursor }, pace }) {
    this.#showList(story);
    const index = story?.passages.findIndex(({ moments }) => moments[0] <= cursor && cursor <= moments[1]);
    const current = this.#list.querySelectorAll("button")[index ?? -1];
    if (current === this.#current) return;
    if (this.#current) this.#current.ariaCurrent = null;
    if (current) current.ariaCurrent = "step";
    // A list that has just come is read from its top.
    const hasMoved = this.#current?.isConnected || pace.run;
    if (hasMoved && !this.#isPointedAt) current?.scrollIntoView({ block: "nearest" });
    this.#current = current;
  }

  /** @param {Story} story */
  #build({ name, passages }) {
    const parts = passages.flatMap((passage, index) => {
      const skipped = passage.moments[0] - 1 - (passages[index - 1]?.moments[1] ?? 0);
      const button = this.#button(passage);
      return skipped
        ? [make("p", { className: "quiet" }, `${skipped} more are on the timeline.`), button]
        : [button];
    });
    return [make("h2", {}, `Steps of ${name}`), ...parts];
  }

  /** @param {Passage} passage */
  #button({ moments, steps, sentences, rates }) {
    const count = moments[1] - moments[0] + 1;
    const firings = count > 1 ? `${count} times` : "At once";
    const heading = !steps ? firings : count > 1 ? `Steps ${steps.join("–")}` : `Step ${steps[0]}`;
    return make(
      "button",
      { onclick: () => this.#send({ do: "goTo", moment: moments[1] }) },
      make("b", {}, heading),
      ...sentences.map((sentence) => make("div", {}, sentence)),
      make("div", { className: "quiet" }, ...prose(rates.join(", "))),
    );
  }
}
