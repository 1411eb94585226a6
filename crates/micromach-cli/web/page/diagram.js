// The live diagram: amounts, and the classes that colour its parts.

/** @import { Model, View } from "./protocol.js" */

import { find, parseSvg } from "./dom.js";
import { Gauges } from "./gauges.js";
import { brief, total } from "./numbers.js";
import { Tokens } from "./tokens.js";
import { Viewport } from "./viewport.js";

export class Diagram {
  viewport;
  #tokens;
  #gauges;
  /** By path, or as `flow 3` and `trigger 0`. @type {Map<string, Element[]>} */
  #parts = new Map();
  /** Who has each class now. @type {Map<string, Set<Element>>} */
  #classes = new Map();
  #shownActivity = "";

  /** @param {(path: string, event: MouseEvent) => void} onClick */
  constructor(onClick) {
    this.viewport = new Viewport(
      (event, target) => {
        const path = target.closest("[data-path]")?.getAttribute("data-path");
        if (path) onClick(path, event);
      },
      () => {
        this.#gauges.draw();
        this.#tokens.draw();
      },
    );
    this.#gauges = new Gauges(this.viewport);
    this.#tokens = new Tokens(this.viewport);
  }

  /** @param {Model} model */
  load(model) {
    const svg = parseSvg(model.diagram ?? '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>');
    Object.assign(find("#no-diagram", HTMLElement), {
      hidden: !model.whyNoDiagram,
      textContent: model.whyNoDiagram,
    });
    this.#tokens.learn(svg);
    this.#parts.clear();
    for (const part of svg.querySelectorAll("[data-path], [data-flows], [data-triggers]")) {
      const edges = ["flow", "trigger"].flatMap(
        (kind) =>
          part
            .getAttribute(`data-${kind}s`)
            ?.split(" ")
            .map((index) => `${kind} ${index}`) ?? [],
      );
      const paths = (part.getAttribute("data-members") ?? part.getAttribute("data-path") ?? "").split(" ");
      for (const key of edges.length ? edges : paths) {
        this.#parts.set(key, [...(this.#parts.get(key) ?? []), part]);
      }
    }
    this.viewport.hold(svg);
    this.#gauges.learn(svg);
    // A wide diagram is larger below a skin than beside it.
    find("#stage", HTMLElement).classList.toggle(
      "stacked",
      svg.width.baseVal.value > 2.4 * svg.height.baseVal.value,
    );
  }

  /**
   * @param {Model} model
   * @param {View} view
   * @param {{values: Map<string, string>, refused: string[]}} members what the instance tables know
   * @param {number} milliseconds until the next step
   */
  show(model, view, members, milliseconds) {
    this.#showAmounts(model, view, members.values);
    this.mark("active", view.activity?.active.map((index) => model.nodes[index].path) ?? []);
    this.mark("activated", view.activatedNodes);
    // The sign of a family is not refused just because one member is.
    const isOwnSign = (/** @type {string} */ path) =>
      !this.#parts.get(path)?.[0].hasAttribute("data-members");
    const refused = Object.keys(view.refusals).map((call) => call.split("(")[0]);
    this.mark("refused", [...refused, ...members.refused].filter(isOwnSign));
    this.mark(
      "failing",
      view.violations.map(({ path }) => path),
    );
    this.mark("reached", view.ended ? [view.ended.path] : []);

    this.#gauges.draw();

    const activity = JSON.stringify([model.edition, view.history.cursor, view.activity]);
    if (activity !== this.#shownActivity) this.#tokens.show(view.activity, milliseconds);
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
      for (const part of this.#parts.get(path) ?? []) {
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
    const [before, now] = [
      this.#classes.get(name),
      new Set(keys.flatMap((key) => this.#parts.get(key) ?? [])),
    ];
    for (const part of before ?? []) if (!now.has(part)) part.classList.remove(name);
    for (const part of now) if (!before?.has(part)) part.classList.add(name);
    this.#classes.set(name, now);
  }

  /** @param {string} key */
  reveal(key) {
    const part = this.#parts.get(key)?.[0];
    if (part) this.viewport.reveal(part);
  }
}
