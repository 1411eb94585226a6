// The live diagram: amounts, and the classes that colour its parts.

/** @import { Model, View } from "./protocol.js" */
/** @import { Picture } from "./browsing/protocol.js" */

import { Browser } from "./browsing/browser.js";
import { find, parseSvg } from "./dom.js";
import { Gauges } from "./gauges.js";
import { brief, total } from "./numbers.js";
import { Tokens } from "./tokens.js";
import { Viewport } from "./viewport.js";

const BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1" viewBox="0 0 1 1"/>';

export class Diagram {
  viewport;
  /** Whether the picture heeds places. One of a node's neighbours does not. */
  heedsPlaces = true;
  #browser;
  #tokens;
  #gauges;
  /** By path, or as `flow 3` and `trigger 0`. @type {Map<string, Element[]>} */
  #parts = new Map();
  /** Who has each class now, and by which keys. @type {Map<string, {keys: string[], parts: Set<Element>}>} */
  #classes = new Map();
  #shownActivity = "";
  /** @type {((svg: SVGSVGElement) => void)[]} */
  #listeners = [];

  /**
   * @param {(path: string, event: MouseEvent) => void} onClick
   * @param {() => void} refresh asks for the view again
   */
  constructor(onClick, refresh) {
    this.viewport = new Viewport((event, target) => this.#browser.click(target, event));
    this.#gauges = new Gauges(this.viewport);
    this.#tokens = new Tokens(this.viewport);
    this.#browser = new Browser(this, onClick, refresh);
    this.viewport.onMove(() => {
      this.#gauges.draw();
      this.#tokens.draw();
    });
  }

  /** Which picture the next answer should bring. */
  get wanted() {
    return this.#browser.wanted;
  }

  /**
   * Calls a listener whenever a new picture is on the page: after an edit, a fold or a walk.
   * @param {(svg: SVGSVGElement) => void} listener
   */
  onPicture(listener) {
    this.#listeners.push(listener);
  }

  /**
   * What stands for a path, or for a key such as `flow 3`. Nodes come before notes.
   * @param {string} key
   */
  partsOf(key) {
    return this.#parts.get(key) ?? [];
  }

  /** @param {Model} model */
  load(model) {
    this.#browser.load(model);
  }

  /** @param {Picture} picture */
  #hang(picture) {
    const svg = parseSvg(picture.svg ?? BLANK);
    this.heedsPlaces = picture.neighboursLeftOut === null;
    this.#tokens.learn(svg);
    this.#parts.clear();
    for (const part of [...svg.querySelectorAll("[data-path], [data-flows], [data-triggers]")].reverse()) {
      const words = (/** @type {string} */ name) => part.getAttribute(`data-${name}`)?.split(" ") ?? [];
      const edges = ["flow", "trigger"].flatMap((kind) => words(`${kind}s`).map((it) => `${kind} ${it}`));
      for (const key of [...edges, ...words("path"), ...words("members")]) {
        const known = this.#parts.get(key);
        if (known) known.push(part);
        else this.#parts.set(key, [part]);
      }
    }
    this.viewport.hold(svg);
    this.#gauges.learn(svg);
    for (const [name, { keys }] of this.#classes) this.mark(name, keys);
    // A wide diagram is larger below a skin than beside it. The panes stay as they are while it is browsed or drawn.
    if (!this.#shownActivity) {
      const isWide = svg.width.baseVal.value > 2.4 * svg.height.baseVal.value;
      find("#stage", HTMLElement).classList.toggle("stacked", isWide);
    }
    this.#browser.arrive(picture, svg);
    for (const listener of this.#listeners) listener(svg);
  }

  /**
   * @param {Model} model
   * @param {View} view
   * @param {{values: Map<string, string>, refused: string[]}} members what the instance tables know
   * @param {number} milliseconds until the next step
   */
  show(model, view, members, milliseconds) {
    if (view.picture) this.#hang(view.picture);
    this.#showAmounts(model, view, members.values);
    this.#browser.show(view, members.values);
    this.mark("active", view.activity?.active.map((index) => model.nodes[index].path) ?? []);
    this.mark("activated", view.activatedNodes);
    // The sign of a family is not refused just because one member is.
    const isOwnSign = (/** @type {string} */ path) => !this.partsOf(path)[0]?.hasAttribute("data-members");
    const refused = Object.keys(view.refusals).map((call) => call.split("(")[0]);
    this.mark("refused", [...refused, ...members.refused].filter(isOwnSign));
    this.mark(
      "failing",
      view.violations.map(({ path }) => path),
    );
    this.mark("reached", view.ended ? [view.ended.path] : []);

    this.#gauges.draw();

    const activity = JSON.stringify([model.edition, view.history.cursor, view.activity]);
    const isNew = activity !== this.#shownActivity;
    if (isNew || view.picture) this.#tokens.show(view.activity, milliseconds);
    if (!isNew && view.picture) this.#tokens.settle();
    this.#shownActivity = activity;
  }

  /**
   * @param {Model} model
   * @param {View} view
   * @param {Map<string, string>} selected the values of the selected instances
   */
  #showAmounts(model, view, selected) {
    /** @type {Map<Element, {values: string[], isTotal: boolean, hidesZero: boolean}>} */
    const signs = new Map();
    model.quantities.forEach(({ path, kind, within }, index) => {
      for (const part of this.partsOf(path)) {
        // The pools of a closed box count different things, so they have no total.
        if (part.classList.contains("closed")) continue;
        const sign = signs.get(part) ?? { values: [], isTotal: false, hidesZero: kind === "transit" };
        sign.values.push(selected.get(path) ?? view.values[index]);
        sign.isTotal ||= sign.values.length > 1 || (within !== null && !selected.has(path));
        signs.set(part, sign);
      }
    });
    for (const [part, { values, isTotal, hidesZero }] of signs) {
      const value = values.length > 1 ? total(values) : values[0];
      const isEmpty = value === "" || (hidesZero && value === "0");
      part.setAttribute("data-amount", isEmpty ? "" : (isTotal ? "Σ" : "") + brief(value));
    }
  }

  /**
   * Gives a class to these parts, and takes it from all others.
   * @param {string} name
   * @param {string[]} keys
   */
  mark(name, keys) {
    const [before, parts] = [
      this.#classes.get(name)?.parts,
      new Set(keys.flatMap((key) => this.partsOf(key))),
    ];
    for (const part of before ?? []) if (!parts.has(part)) part.classList.remove(name);
    for (const part of parts) if (!before?.has(part)) part.classList.add(name);
    this.#classes.set(name, { keys, parts });
  }

  /**
   * Does what a click on a part does in play.
   * @param {Element} part
   * @param {MouseEvent} event
   */
  click(part, event) {
    this.#browser.click(part, event);
  }

  /** @param {string} key */
  reveal(key) {
    this.#browser.reveal(key);
  }
}
