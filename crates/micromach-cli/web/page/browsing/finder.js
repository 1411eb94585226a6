// Finds a node, `let` or assertion by a part of its path.

/** @import { Model } from "../protocol.js" */

import { make } from "../dom.js";
import { makeMenu, showMenu } from "./menu.js";

const MOST_LISTED = 12;

export class Finder {
  element = make("input", {
    id: "find",
    type: "search",
    placeholder: "Find",
    title: "Find by name (/)",
    autocomplete: "off",
    spellcheck: false,
    role: "combobox",
    ariaLabel: "Find in the diagram",
    ariaExpanded: "false",
  });
  #list = make("ul", { id: "found-list", role: "listbox" });
  #footer = make("p", { className: "quiet" });
  #menu = makeMenu("found", this.#list, this.#footer);
  /** @type {string[]} */
  #ofModel = [];
  /** Those that only the picture has: assertions, `end`s and folded signs. @type {string[]} */
  #ofPicture = [];
  /** @type {string[]} */
  #listed = [];
  #chosen = 0;
  #wantsNeighbours = false;
  #go;

  /** @param {(path: string, wantsNeighbours: boolean) => void} go */
  constructor(go) {
    this.#go = go;
    this.#menu.popover = "manual";
    this.element.setAttribute("aria-controls", this.#list.id);
    this.element.oninput = this.element.onfocus = () => this.#search();
    this.element.onkeydown = (event) => this.#key(event);
    this.element.onblur = () => {
      if (this.#menu.matches(":popover-open")) this.#menu.hidePopover();
      [this.#wantsNeighbours, this.element.ariaExpanded] = [false, "false"];
    };
    // The field keeps the focus while the list is clicked.
    this.#menu.onmousedown = (event) => event.preventDefault();
  }

  /** @param {Model} model */
  load(model) {
    const paths = [...model.nodes, ...model.quantities].map(({ path }) => path);
    // The drain of a timer has no name.
    this.#ofModel = paths.filter((path) => path && !path.endsWith("."));
  }

  /** @param {SVGSVGElement} svg */
  learn(svg) {
    const parts = [...svg.querySelectorAll(".note, .node[data-members]")];
    this.#ofPicture = parts.flatMap((part) => {
      const [path, members] = ["path", "members"].map((name) => part.getAttribute(`data-${name}`) ?? "");
      return [part.matches(".closed") ? "" : path, ...members.split(" ")].filter(Boolean);
    });
  }

  /** @param {boolean} wantsNeighbours whether Enter shows the neighbours */
  focus(wantsNeighbours) {
    this.#wantsNeighbours = wantsNeighbours;
    this.element.focus();
    this.element.select();
  }

  #search() {
    const found = matches(new Set([...this.#ofModel, ...this.#ofPicture]), this.element.value);
    this.#listed = found.slice(0, MOST_LISTED);
    this.#list.replaceChildren(
      ...this.#listed.map((path, index) => {
        const near = make("button", { tabIndex: -1 }, "Neighbours");
        const onclick = (/** @type {MouseEvent} */ event) =>
          this.#choose(path, event.shiftKey || event.target === near);
        return make("li", { id: `found-${index}`, role: "option", onclick }, make("code", {}, path), near);
      }),
    );
    const more = found.length > MOST_LISTED ? `${found.length - MOST_LISTED} more. ` : "";
    const keys = this.#wantsNeighbours
      ? "Enter shows its neighbours."
      : "Enter goes there; Shift-Enter shows its neighbours.";
    this.#footer.textContent = found.length ? more + keys : "Nothing has that name.";
    this.#highlight(0);
    this.element.ariaExpanded = "true";
    showMenu(this.#menu, this.element);
  }

  /** @param {number} index */
  #highlight(index) {
    this.#chosen = (index + this.#listed.length) % this.#listed.length;
    [...this.#list.children].forEach((item, nth) => (item.ariaSelected = String(nth === this.#chosen)));
    this.element.setAttribute("aria-activedescendant", this.#listed.length ? `found-${this.#chosen}` : "");
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.key === "ArrowDown") this.#highlight(this.#chosen + 1);
    else if (event.key === "ArrowUp") this.#highlight(this.#chosen - 1);
    else if (event.key === "Enter" && this.#listed.length)
      this.#choose(this.#listed[this.#chosen], event.shiftKey);
    else if (event.key === "Escape") this.element.blur();
    else return;
    event.preventDefault();
  }

  /**
   * @param {string} path
   * @param {boolean} wantsNeighbours
   */
  #choose(path, wantsNeighbours) {
    this.#go(path, wantsNeighbours || this.#wantsNeighbours);
    this.element.blur();
  }
}

/**
 * The paths that have every word of a query, in any case. A whole path comes first, then a whole name, then the
 * start of one, and of equals the one that lies least deep.
 * @param {Iterable<string>} paths
 * @param {string} query
 */
function matches(paths, query) {
  const whole = query.trim().toLowerCase();
  const [words, ranked] = [whole.split(/\s+/), /** @type {[rank: number, path: string][]} */ ([])];
  for (const path of paths) {
    const lower = path.toLowerCase();
    if (!words.every((word) => lower.includes(word))) continue;
    const names = lower.split(/[.[\]]/).filter((name) => name && name !== "…");
    const tests = [
      lower === whole,
      names.at(-1) === whole,
      names.some((name) => name.startsWith(words[0])),
      true,
    ];
    ranked.push([tests.indexOf(true) * 1000 + names.length, path]);
  }
  return ranked.sort(([first], [second]) => first - second).map(([, path]) => path);
}
