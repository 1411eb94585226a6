// The instances of one pool, a page at a time. A line belongs to its instance, and stays put under the pointer.

/** @import { Row, Table } from "./protocol.js" */
/** @typedef {(path: string, event: MouseEvent) => void} Press */

import { make, setText } from "./dom.js";
import { counted, plain } from "./numbers.js";

/** Beyond so many, the lines of ended instances are kept only above the pointer. */
const MOST_LINES = 60;

export class PoolTable {
  first = 0;
  selectedPath = "";
  /** By path, in the order shown. @type {Map<string, HTMLTableRowElement>} */
  #lines = new Map();
  #body = make("tbody");
  #range = make("span", { className: "quiet" });
  #earlier = make("button", { ariaLabel: "Earlier instances" }, "‹");
  #later = make("button", { ariaLabel: "Later instances" }, "›");
  #slider = make("input", { type: "range", min: "0", ariaLabel: "First instance shown" });
  #pager = make("span", { className: "group" }, this.#slider, this.#earlier, this.#later);
  #isPointedAt = false;
  #press;
  #refresh;

  /**
   * @param {Table} data
   * @param {PoolTable | undefined} predecessor
   * @param {Press} press
   * @param {() => void} refresh
   */
  constructor(data, predecessor, press, refresh) {
    this.data = data;
    this.#press = press;
    this.#refresh = refresh;
    // The buttons come before the values, whose widths change and which may not all fit.
    const names = [...data.buttons.map(() => ""), ...data.columns];
    const titles = names.map((name) => make("th", { className: name ? "" : "narrow" }, name));
    const head = make("thead", {}, make("tr", {}, make("th", { className: "narrow" }), ...titles));
    const sheet = make("div", { className: "content" }, make("table", {}, head, this.#body));
    const foot = make("p", { className: "bar" }, this.#range, this.#pager);
    this.section = make("section", { ariaLabel: data.pool }, sheet, foot);
    this.section.style.setProperty("--name", `${data.pool.length + 5 * data.pool.split(".").length}ch`);
    this.#earlier.onclick = () => this.#turnTo(this.data.first - data.page);
    this.#later.onclick = () => this.#turnTo(this.data.first + data.page);
    this.#slider.oninput = () => this.#turnTo(this.#slider.valueAsNumber);
    sheet.onpointerenter = sheet.onpointerleave = ({ type }) => {
      this.#isPointedAt = type === "pointerenter";
      this.show(this.data);
    };
    this.#body.onkeydown = (event) => this.#walk(event);
    if (predecessor) this.#succeed(predecessor);
  }

  /** @param {PoolTable} predecessor */
  #succeed({ first, selectedPath, section }) {
    [this.first, this.section.hidden] = [first, section.hidden];
    // The pool, or one around it, may have a new name.
    const numbers = selectedPath.split(".").map((name) => /\[\d+\]$/.exec(name)?.[0] ?? "");
    const names = this.data.pool.split(".").map((name) => name.replace(/\[\d+\]$/, ""));
    const isAlike = selectedPath && names.length === numbers.length;
    this.selectedPath = isAlike ? names.map((name, index) => name + numbers[index]).join(".") : selectedPath;
  }

  /** @param {Table} data */
  fits(data) {
    const shape = (/** @type {Table} */ it) => JSON.stringify([it.pool, it.columns, it.buttons]);
    return shape(data) === shape(this.data);
  }

  get selected() {
    return [...this.data.rows, this.data.selected].find((row) => row?.path === this.selectedPath);
  }

  /** The instance that a click in the diagram means: the selected one, or with no selection the only one. */
  get meant() {
    return this.selectedPath || this.data.count > 1 ? this.selected : this.data.rows[0];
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
    const range =
      (count > page ? `${first + 1}–${first + rows.length} of ` : "") + counted(count, "instance");
    setText(this.#range, range);
    this.#pager.hidden = count <= page;
    this.#earlier.disabled = first === 0;
    this.#later.disabled = first + page >= count;
    Object.assign(this.#slider, { max: count - 1, step: page, value: this.first });
    this.#retire(new Set(rows.map(({ path }) => path)));
    for (const row of rows) this.#fill(this.#lines.get(row.path) ?? this.#addLine(row.path), row);
    if (this.#isPointedAt) return;
    // Going back brings older instances to life again, whose lines belong further up.
    const lines = rows.map(({ path }) => this.#lines.get(path));
    const shown = [...this.#body.rows].filter((line) => !line.matches(".gone"));
    if (shown.some((line, index) => line !== lines[index])) this.#body.append(...lines.filter((it) => !!it));
  }

  /**
   * Drops the lines of all other instances, but greys those whose going would shift the pointer's line or lose the focus.
   * @param {Set<string>} paths
   */
  #retire(paths) {
    const pointed = this.#body.querySelector("tr:hover");
    const lastHeld = pointed instanceof HTMLTableRowElement ? pointed.sectionRowIndex : -1;
    for (const [path, line] of this.#lines) {
      if (paths.has(path)) continue;
      const isHeld =
        this.#isPointedAt && (this.#lines.size <= MOST_LINES || line.sectionRowIndex <= lastHeld);
      if (isHeld || line.matches(":focus-within")) {
        line.className = "gone";
      } else {
        line.remove();
        this.#lines.delete(path);
      }
    }
  }

  /** @param {string} path */
  #addLine(path) {
    const buttons = this.data.buttons.map((name) => {
      const onclick = (/** @type {MouseEvent} */ event) => {
        event.stopPropagation();
        if (!line.matches(".gone")) this.#press(`${path}.${name}`, event);
      };
      return make("td", {}, make("button", { onclick }, name));
    });
    const name = make("td", {}, make("button", { className: "name", title: "Show it in the diagram" }, path));
    /** @type {HTMLTableRowElement} */
    const line = make("tr", {}, name, ...buttons, ...this.data.columns.map(() => make("td")));
    line.onclick = () => {
      this.selectedPath = path === this.selectedPath ? "" : path;
      this.#refresh();
    };
    this.#lines.set(path, line);
    return this.#body.appendChild(line);
  }

  /**
   * @param {HTMLTableRowElement} line
   * @param {Row} row
   */
  #fill(line, { path, values, refusals }) {
    const [name, ...buttons] = line.querySelectorAll("button");
    line.className = path === this.selectedPath ? "selected" : "";
    name.ariaPressed = String(path === this.selectedPath);
    values.forEach((value, column) => setText(line.cells[1 + buttons.length + column], plain(value)));
    buttons.forEach((button, index) => {
      button.classList.toggle("refused", refusals[index] !== null);
      button.title = refusals[index] ?? "Fire it; with Shift, activate it";
    });
  }

  /**
   * The arrow keys go to the same button of the line above or below.
   * @param {KeyboardEvent} event
   */
  #walk(event) {
    const cell = event.target instanceof Element && event.target.closest("td");
    if (!cell || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    const line = cell.parentElement;
    const next = event.key === "ArrowUp" ? line?.previousElementSibling : line?.nextElementSibling;
    next?.children[cell.cellIndex].querySelector("button")?.focus();
  }
}
