// Earlier play, and the list of all the plays that others have replaced.

/** @import { Send, View } from "./protocol.js" */

import { find, make, rebuilder } from "./dom.js";
import { counted } from "./numbers.js";

export class Plays {
  #buttons = [find("#resume", HTMLButtonElement), find("#list-plays", HTMLButtonElement)];
  #showList;

  /** @param {Send} send */
  constructor(send) {
    const list = find("#plays", HTMLElement);
    this.#buttons[0].onclick = () => send({ do: "resume" });
    this.#showList = rebuilder(list, (/** @type {View["earlierPlays"]} */ plays) =>
      plays.map(({ steps, successor, beganAsTrace }, index) => {
        const onclick = () => {
          list.hidePopover();
          void send({ do: "resume", index });
        };
        const length = `${counted(steps, "step")}${beganAsTrace ? ", begun as a trace" : ""}`;
        return make(
          "button",
          { onclick },
          length,
          make("span", { className: "quiet" }, ` · replaced by ${successor}`),
        );
      }),
    );
  }

  /** @param {View} view */
  show({ earlierPlays }) {
    for (const button of this.#buttons) button.disabled = !earlierPlays.length;
    this.#showList(earlierPlays);
  }
}
