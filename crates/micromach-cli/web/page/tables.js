// A table for each instance pool, a page at a time. The diagram shows the row that is selected.

/** @import { Model, Row, Table, View } from "./protocol.js" */
/** @typedef {(path: string, event: MouseEvent) => void} Press */

import { find, make, setText } from "./dom.js";
import { counted, plain } from "./numbers.js";
import { offer } from "./panes.js";

export class Tables {
  /** @type {PoolTable[]} */
  #tables = [];
  #press;
  #refresh;

  /**
   * @param {Press} press
   * @param {() => void} refresh
   */
  constructor(press, refresh) {
    this.#press = press;
    this.#refresh = refresh;
  }

  get firstRows() {
    return Object.fromEntries(this.#tables.map(({ data, first }) => [data.pool, first]));
  }

  /** @param {View} view */
  load(view) {
    this.#tables = view.tables.map((data) => new PoolTable(data, this.#press, this.#refresh));
    find("#tables", HTMLElement).replaceChildren(...this.#tables.map(({ section }) => section));
    offer("instances", this.#tables.length > 0);
  }

  /** @param {View} view */
  show(view) {
    view.tables.forEach((data, index) => this.#tables[index].show(data));
  }

  /** The values of the selected instances, and the members' `user` nodes that a click would not fire. */
  get members() {
    /** @type {Map<string, string>} */
    const values = new Map();
    const refused = [];
    for (const table of this.#tables) {
      const { pool, columns, buttons } = table.data;
      table.selected?.values.forEach((value, index) => values.set(`${pool}.${columns[index]}`, value));
      refused.push(
        ...buttons
          .filter((_, index) => table.rowFor(index)?.refusals[index] !== null)
          .map((name) => `${pool}.${name}`),
      );
    }
    return { values, refused };
  }

  /**
   * A `user` node's path with the instance that a click on it means, if one is alive.
   * @param {Model["nodes"][number]} node
   */
  numbered({ path, within }) {
    const table = this.#tables.find(({ data }) => data.pool === within);
    if (!table) return path;
    const name = path.slice(table.data.pool.length + 1);
    const row = table.rowFor(table.data.buttons.indexOf(name));
    return row && `${row.path}.${name}`;
  }
}

class PoolTable {
  first = 0;
  #selectedPath = "";
  #body = make("tbody");
  #range = make("span", { className: "quiet" });
  #earlier = make("button", { ariaLabel: "Earlier instances" }, "‹");
  #later = make("button", { ariaLabel: "Later instances" }, "›");
  #slider = make("input", { type: "range", min: "0", ariaLabel: "First instance shown" });
  #pager = make("span", { className: "group last" }, this.#slider, this.#earlier, this.#later);
  #press;
  #refresh;

  /**
   * @param {Table} data
   * @param {Press} press
   * @param {() => void} refresh
   */
  constructor(data, press, refresh) {
    this.data = data;
    this.#press = press;
    this.#refresh = refresh;
    const names = ["", ...data.columns, ...data.buttons.map(() => "")];
    const head = make("thead", {}, make("tr", {}, ...names.map((name) => make("th", {}, name))));
    const heading = make("h2", {}, data.pool, this.#range, this.#pager);
    this.section = make("section", { ariaLabel: data.pool }, heading, make("table", {}, head, this.#body));
    this.#earlier.onclick = () => this.#turnTo(this.data.first - data.page);
    this.#later.onclick = () => this.#turnTo(this.data.first + data.page);
    this.#slider.oninput = () => this.#turnTo(this.#slider.valueAsNumber);
  }

  get selected() {
    return this.data.rows.find(({ path }) => path === this.#selectedPath);
  }

  /**
   * The selected row, or else the first in which the button would fire, or else the first.
   * @param {number} button
   * @returns {Row | undefined}
   */
  rowFor(button) {
    return (
      this.selected ?? this.data.rows.find(({ refusals }) => refusals[button] === null) ?? this.data.rows[0]
    );
  }

  /** @param {number} first */
  #turnTo(first) {
    this.first = Math.max(first, 0);
    this.#refresh();
  }

  /** @param {Table} data */
  show(data) {
    this.data = data;
    const { count, first, page, rows } = data;
    setText(
      this.#range,
      (count > page ? `${first + 1}–${first + rows.length} of ` : "") + counted(count, "instance"),
    );
    this.#pager.hidden = count <= page;
    this.#earlier.disabled = first === 0;
    this.#later.disabled = first + page >= count;
    Object.assign(this.#slider, { max: count - 1, step: page, value: this.first });
    // Rows are kept and filled anew, so that a button outlasts a click while the game runs.
    while (this.#body.rows.length > rows.length) this.#body.deleteRow(-1);
    rows.forEach((row, index) => this.#fill(this.#body.rows[index] ?? this.#addRow(index), row));
  }

  /** @param {number} index */
  #addRow(index) {
    const buttons = this.data.buttons.map((name) => {
      const onclick = (/** @type {MouseEvent} */ event) => {
        event.stopPropagation();
        this.#press(`${this.data.rows[index].path}.${name}`, event);
      };
      return make("td", {}, make("button", { onclick }, name));
    });
    const line = make("tr", {}, make("td"), ...this.data.columns.map(() => make("td")), ...buttons);
    line.onclick = () => {
      const { path } = this.data.rows[index];
      this.#selectedPath = path === this.#selectedPath ? "" : path;
      this.#refresh();
    };
    return this.#body.appendChild(line);
  }

  /**
   * @param {HTMLTableRowElement} line
   * @param {Row} row
   */
  #fill(line, { path, values, refusals }) {
    line.classList.toggle("selected", path === this.#selectedPath);
    [path, ...values.map(plain)].forEach((text, column) => setText(line.cells[column], text));
    line.querySelectorAll("button").forEach((button, index) => {
      button.classList.toggle("refused", refusals[index] !== null);
      button.title = refusals[index] ?? "Fire it; with Shift, activate it";
    });
  }
}
