// The player's nodes outside spawned instances, as buttons.

/** @import { Model, Send, View } from "./protocol.js" */

import { find, make } from "./dom.js";

export class Actions {
  /** @type {{path: string, fire: HTMLButtonElement, activate: HTMLButtonElement}[]} */
  rows = [];
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {Model} model */
  load(model) {
    const users = model.nodes.filter(({ isUser, within }) => isUser && !within);
    this.rows = users.map(({ path }) => ({
      path,
      fire: make(
        "button",
        { ariaLabel: `Fire ${path}`, onclick: () => this.#send({ do: "fire", path }) },
        "Fire",
      ),
      activate: make(
        "button",
        {
          ariaLabel: `Activate ${path}`,
          title: "Let it act in the next step",
          onclick: () => this.#send({ do: "toggle", path }),
        },
        "Activate",
      ),
    }));
    const items = this.rows.map(({ path, fire, activate }, index) =>
      make(
        "li",
        {},
        make("kbd", {}, index < 9 ? String(index + 1) : ""),
        make("span", { className: "name", title: path }, path),
        fire,
        activate,
      ),
    );
    find("#actions ul", HTMLElement).replaceChildren(...items);
    find("#actions", HTMLElement).hidden = !items.length;
  }

  /** @param {View} view */
  show(view) {
    const refusals = new Map(Object.entries(view.refusals));
    for (const { path, fire, activate } of this.rows) {
      fire.classList.toggle("refused", refusals.has(path));
      fire.title = refusals.get(path) ?? "Let it act at once";
      activate.ariaPressed = String(view.activated.includes(path));
    }
  }
}
