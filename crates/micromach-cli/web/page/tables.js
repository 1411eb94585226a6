// A table for each instance pool, one in sight at a time. The diagram shows the row that is selected.

/** @import { Model, ModelNode, View } from "./protocol.js" */
/** @import { Press } from "./table.js" */

import { find } from "./dom.js";
import { offer } from "./panes.js";
import { renamed } from "./renaming.js";
import { PoolTable } from "./table.js";
import { makeTabs, showPanel } from "./tabs.js";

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

  /** For each pool, the path of the instance that is selected, even if that is not alive at this moment. */
  get selection() {
    const chosen = this.#tables.filter(({ selectedPath }) => selectedPath);
    return Object.fromEntries(chosen.map(({ data, selectedPath }) => [data.pool, selectedPath]));
  }

  /**
   * A table that is as it was stays untouched. Any other keeps its page and its selection.
   * @param {Model} model
   * @param {View} view
   */
  load(model, view) {
    const before = this.#tables;
    // The player's own come first.
    const all = view.tables.toSorted((a, b) => Number(!a.buttons.length) - Number(!b.buttons.length));
    this.#tables = all.map((data) => {
      const namesake = before.find((it) => it.data.pool === data.pool);
      const old = namesake ?? before.find((it) => renamed(model, it.data.pool) === data.pool);
      return old?.fits(data) ? old : new PoolTable(data, old, this.#press, this.#refresh);
    });
    if (this.#tables.length === before.length && this.#tables.every((it, index) => it === before[index]))
      return;
    const sections = this.#tables.map(({ section }) => section);
    find("#tables", HTMLElement).replaceChildren(...sections);
    makeTabs(find("#instances [role=tablist]", HTMLElement), sections);
    offer("instances", sections.length > 0);
    if (Object.keys(this.selection).length) this.#refresh();
  }

  /** @param {View} view */
  show(view) {
    for (const data of view.tables) this.#tables.find((it) => it.data.pool === data.pool)?.show(data);
  }

  /** The values of the selected instances, and the members' `user` nodes that a click would not fire. */
  get members() {
    /** @type {Map<string, string>} */
    const values = new Map();
    const refused = [];
    for (const { data, selected, meant } of this.#tables) {
      selected?.values.forEach((value, index) => values.set(`${data.pool}.${data.columns[index]}`, value));
      const idle = data.buttons.filter((_, index) => meant?.refusals[index] !== null);
      refused.push(...idle.map((name) => `${data.pool}.${name}`));
    }
    return { values, refused };
  }

  /**
   * A `user` node's path with the instance that a click on it means, or why it means none.
   * @param {ModelNode} node
   * @returns {{path: string} | {refusal: string}}
   */
  numbered({ path, within }) {
    const table = this.#tables.find(({ data }) => data.pool === within);
    if (!table) return { path };
    if (table.meant) return { path: table.meant.path + path.slice(table.data.pool.length) };
    if (!table.data.count) return { refusal: `\`${within}\` has no instances` };
    showPanel(table.section);
    const gone = table.selectedPath && `\`${table.selectedPath}\` is gone: `;
    return { refusal: `${gone}select one of \`${within}\` in its table` };
  }
}
