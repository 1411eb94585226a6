// The player's nodes as buttons: those outside spawned instances, and every action with parameters.

/** @import { Model, ModelNode, Parameter, Send, View } from "./protocol.js" */

import { find, make } from "./dom.js";

export class Actions {
  /** @type {Button[]} */
  rows = [];
  #send;

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** The firings that the fields spell at present. */
  get calls() {
    return this.rows.filter(({ fields }) => fields.length).map(({ call }) => call);
  }

  /** @param {Model} model */
  load(model) {
    const users = model.nodes.filter(
      ({ isUser, within, parameters }) => isUser && (!within || parameters.length),
    );
    this.rows = users.map((node, index) => new Button(node, index, this.#send));
    find("#actions ul", HTMLElement).replaceChildren(...this.rows.map(({ item }) => item));
    find("#actions", HTMLElement).hidden = !this.rows.length;
  }

  /** @param {View} view */
  show(view) {
    const asked = this.calls.join();
    const refusals = new Map(Object.entries(view.refusals));
    for (const row of this.rows) row.show(view, refusals);
    // The view has the refusals of the calls as they were.
    if (this.calls.join() !== asked) void this.#send({ do: "look" });
  }
}

class Button {
  /**
   * @param {ModelNode} node
   * @param {number} index
   * @param {Send} send
   */
  constructor(node, index, send) {
    const { path, within, parameters } = node;
    this.node = node;
    const owner = within ? [{ name: "in", pool: within }] : [];
    this.fields = [...owner, ...parameters].map(
      (it, place) => new Field(it, path, `offers-${index}-${place}`),
    );
    for (const { input } of this.fields) {
      input.oninput = () => void send({ do: "look" });
      input.onkeydown = ({ key }) => {
        if (key === "Enter") this.fire.click();
      };
    }
    this.fire = make(
      "button",
      { ariaLabel: `Fire ${path}`, onclick: () => send({ do: "fire", path: this.call }) },
      "Fire",
    );
    this.activate = make(
      "button",
      {
        ariaLabel: `Activate ${path}`,
        title: "Let it act in the next step",
        hidden: parameters.length > 0,
        onclick: () => send({ do: "toggle", path }),
      },
      "Activate",
    );
    this.item = make(
      "li",
      {},
      make("kbd", {}, index < 9 ? String(index + 1) : ""),
      make("span", { className: "name", title: path }, path),
      this.fire,
      this.activate,
    );
    if (this.fields.length) this.item.append(make("div", {}, ...this.fields.map(({ label }) => label)));
  }

  /** Its path with its instance and its arguments, such as `camps[2].buy(10)`. */
  get call() {
    const { path, within } = this.node;
    const values = this.fields.map(({ value }) => value);
    const numbered = within ? values.shift() + path.slice(within.length) : path;
    return values.length ? `${numbered}(${values.join(", ")})` : path;
  }

  /**
   * @param {View} view
   * @param {Map<string, string>} refusals
   */
  show(view, refusals) {
    /** @type {string[]} */
    const earlier = [];
    for (const field of this.fields) {
      field.offer(view, earlier);
      earlier.push(field.value);
    }
    this.fire.classList.toggle("refused", refusals.has(this.call));
    this.fire.title = refusals.get(this.call) ?? "Let it act at once";
    this.activate.ariaPressed = String(view.activated.includes(this.node.path));
  }
}

/** One argument. While nothing is typed, its placeholder counts. */
class Field {
  #parameter;
  #offers;

  /**
   * @param {Parameter} parameter
   * @param {string} action
   * @param {string} id
   */
  constructor(parameter, action, id) {
    const { name, min, max, pool } = parameter;
    this.#parameter = parameter;
    this.#offers = make("datalist", { id });
    this.input = make("input", {
      ariaLabel: `${name} of ${action}`,
      title: pool ? `An instance of ${pool}` : `From ${min} to ${max}`,
      placeholder: min ?? "",
    });
    if (pool) this.input.setAttribute("list", id);
    this.label = make("label", {}, name, this.input, this.#offers);
  }

  get value() {
    return this.input.value.trim() || this.input.placeholder;
  }

  /**
   * Offers the instances that the pool's table shows. It proposes one that no earlier field has, and that
   * lies in one of those if any does.
   * @param {View} view
   * @param {string[]} earlier
   */
  offer(view, earlier) {
    const table = view.tables.find(({ pool }) => pool === this.#parameter.pool);
    if (!table) return;
    const paths = table.rows.map(({ path }) => path);
    if (paths.join() !== [...this.#offers.options].map(({ value }) => value).join()) {
      this.#offers.replaceChildren(...paths.map((value) => make("option", { value })));
    }
    const free = paths.filter((path) => !earlier.includes(path));
    const inside = free.find((path) => earlier.some((outer) => path.startsWith(`${outer}.`)));
    this.input.placeholder = inside ?? free[0] ?? paths[0] ?? `${table.pool}[1]`;
  }
}
