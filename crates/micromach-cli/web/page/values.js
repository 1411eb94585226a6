// The list of values: each can be charted, and a pool's amount can be typed over.

/** @import { Model, Quantity, Send, View } from "./protocol.js" */

import { find, make } from "./dom.js";
import { plain } from "./numbers.js";

const MOST_LISTED = 60;

export class Values {
  #filter = find("#values h2 input", HTMLInputElement);
  /** @type {Quantity[]} */
  #quantities = [];
  /** @type {{index: number, box: HTMLInputElement, field: HTMLInputElement}[]} */
  #rows = [];
  /** The field that is being typed in, which the game leaves alone. @type {HTMLInputElement | null} */
  #typedIn = null;
  #send;
  #toggleChart;

  /**
   * @param {Send} send
   * @param {(path: string) => void} toggleChart
   */
  constructor(send, toggleChart) {
    this.#send = send;
    this.#toggleChart = toggleChart;
    this.#filter.oninput = () => {
      this.#list();
      void send({ do: "look" });
    };
  }

  /** @param {Model} model */
  load(model) {
    if (JSON.stringify(model.quantities) === JSON.stringify(this.#quantities) && this.#rows.length) return;
    this.#quantities = model.quantities;
    this.#list();
  }

  /**
   * Lists the members of a family.
   * @param {string} path such as `stock[…]`
   */
  filter(path) {
    this.#filter.value = path.slice(0, path.indexOf("[…]"));
    this.#filter.dispatchEvent(new Event("input"));
  }

  #list() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const found = [...this.#quantities.entries()].filter(([, { path }]) =>
      path.toLowerCase().includes(wanted),
    );
    for (const { field } of this.#rows) field.onblur = null;
    this.#rows = [];
    find("#values ul", HTMLElement).replaceChildren(
      ...found.slice(0, MOST_LISTED).map(([index, it]) => this.#row(index, it)),
    );
    const rest = found.length - MOST_LISTED;
    find("#values p", HTMLElement).textContent =
      rest > 0 ? `and ${rest} more: use the filter` : found.length ? "" : "None.";
  }

  /**
   * @param {number} index
   * @param {Quantity} quantity
   */
  #row(index, { path, kind, within }) {
    const box = make("input", {
      type: "checkbox",
      title: "Chart it",
      onchange: () => this.#toggleChart(path),
    });
    const field = make("input", {
      className: "value terse",
      ariaLabel: `Value of ${path}`,
      readOnly: kind !== "pool" || within !== null,
    });
    // Only what has been typed is ever set. Its default value is the present amount, which Escape brings back.
    field.onfocus = () => field.select();
    field.oninput = () => (this.#typedIn = field);
    field.onkeydown = ({ key }) => void (key === "Enter" && field.blur());
    field.onblur = () => {
      // It also loses the focus when the window does.
      if (field === document.activeElement || field !== this.#typedIn) return;
      this.#typedIn = null;
      if (field.value !== field.defaultValue) void this.#send({ do: "set", path, amount: field.value });
    };
    this.#rows.push({ index, box, field });
    const isTotal = within && kind !== "choice";
    const title = isTotal ? `${path}: the total of all instances` : path;
    return make(
      "li",
      { className: kind },
      make("label", { title }, box, ` ${isTotal ? "Σ " : ""}${path}`),
      field,
    );
  }

  /**
   * @param {View} view
   * @param {Map<string, string>} colours
   */
  show(view, colours) {
    for (const { index, box, field } of this.#rows) {
      const [colour, text] = [colours.get(this.#quantities[index].path), plain(view.values[index])];
      box.checked = colour !== undefined;
      box.style.accentColor = colour ?? "";
      if (field.value !== text && field !== this.#typedIn) {
        field.value = text;
        if (field === document.activeElement) field.select();
      }
      if (field.defaultValue !== text) field.defaultValue = field.title = text;
    }
  }
}
