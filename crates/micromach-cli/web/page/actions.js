// The player's nodes as buttons: those outside spawned instances, and every action with parameters.

/** @import { Model, ModelNode, Parameter, Send, View } from "./protocol.js" */

import { find, make } from "./dom.js";

/** The mouse's clicks in a row. The diagram acts on a `pointerup`, which does not count them. */
let clicks = 0;
addEventListener("mousedown", ({ detail }) => (clicks = detail), { capture: true });
addEventListener("keydown", () => (clicks = 0), { capture: true });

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
      ({ isUser, isOpponents, within, parameters }) =>
        isUser && !isOpponents && (!within || parameters.length),
    );
    // A button that is as it was keeps what has been typed into it.
    const before = this.rows;
    const old = new Map(before.map((row) => [JSON.stringify(row.node), row]));
    this.rows = users.map((node) => old.get(JSON.stringify(node)) ?? new Button(node, this.#send));
    this.rows.forEach((row, index) => row.place(users[index], index));
    find("#actions p", HTMLElement).hidden = this.rows.length > 0;
    if (this.rows.length === before.length && this.rows.every((row, index) => row === before[index])) return;
    find("#actions ul", HTMLElement).replaceChildren(...this.rows.map(({ item }) => item));
  }

  /**
   * @param {View} view
   * @param {Record<string, string>} selection the instances that are selected in the tables
   */
  show(view, selection) {
    const asked = this.calls.join();
    const refusals = new Map(Object.entries(view.refusals));
    for (const row of this.rows) row.show(view, refusals, selection);
    // The view has the refusals of the calls as they were.
    if (this.calls.join() !== asked) void this.#send({ do: "look" });
  }
}

class Button {
  #key = make("kbd");
  #lastCall = "";
  #send;

  /**
   * @param {ModelNode} node
   * @param {Send} send
   */
  constructor(node, send) {
    const { path, within, parameters } = node;
    this.node = node;
    this.#send = send;
    const owner = within ? [{ name: "in", pool: within }] : [];
    this.fields = [...owner, ...parameters].map(
      (it, place) => new Field(it, path, `offers-${path}-${place}`),
    );
    for (const { input } of this.fields) {
      input.oninput = () => void send({ do: "look" });
      input.onkeydown = ({ key }) => {
        if (key === "Enter") this.fire.click();
      };
    }
    this.fire = make("button", { ariaLabel: `Fire ${path}`, onclick: () => this.press() }, "Fire");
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
      this.#key,
      make("span", { className: "name", title: path }, path),
      this.fire,
      this.activate,
    );
    if (this.fields.length) this.item.append(make("div", {}, ...this.fields.map(({ label }) => label)));
  }

  /**
   * @param {ModelNode} node the same one, in the present edition
   * @param {number} index
   */
  place(node, index) {
    this.node = node;
    this.#key.textContent = index < 9 ? String(index + 1) : "";
  }

  press() {
    // The first click of a double click may have ended the instance, and another be proposed by now.
    if (clicks > 1 && this.call !== this.#lastCall) return;
    this.#lastCall = this.call;
    void this.#send({ do: "fire", path: this.call });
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
   * @param {Record<string, string>} selection
   */
  show(view, refusals, selection) {
    /** @type {string[]} */
    const earlier = [];
    for (const field of this.fields) {
      field.offer(view, earlier, selection);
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
      className: "terse",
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
   * Offers the instances that the pool's table shows. It proposes one that no earlier field has: the
   * selected one, or else one that lies in one of those if any does.
   * @param {View} view
   * @param {string[]} earlier
   * @param {Record<string, string>} selection
   */
  offer(view, earlier, selection) {
    const table = view.tables.find(({ pool }) => pool === this.#parameter.pool);
    if (!table) return;
    const paths = table.rows.map(({ path }) => path);
    if (paths.join() !== [...this.#offers.options].map(({ value }) => value).join()) {
      this.#offers.replaceChildren(...paths.map((value) => make("option", { value })));
    }
    const free = paths.filter((path) => !earlier.includes(path));
    const inside = free.find((path) => earlier.some((outer) => path.startsWith(`${outer}.`)));
    const [selected] = Object.entries(selection).filter(
      ([pool, path]) => pool === table.pool && !earlier.includes(path),
    );
    this.input.placeholder = selected?.[1] ?? inside ?? free[0] ?? paths[0] ?? `${table.pool}[1]`;
  }
}
