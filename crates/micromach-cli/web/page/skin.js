// The designer's own picture. It arrives without scripts, and a shadow root keeps its styles to itself.

/** @import { Model, View } from "./protocol.js" */

import { find, make, parseSvg, setText } from "./dom.js";
import { plain } from "./numbers.js";

const STYLE = `
  :host > svg { width: 100%; height: 100%; user-select: none; }
  [data-fire], [data-activate] { cursor: pointer; }
  :where([data-fire].refused) { opacity: 0.45; }
  .unseen { display: none !important; }`;

/**
 * What each attribute does with the value of its expression, which is null if its instance is gone.
 * @type {Record<string, (element: SVGElement, value: string | null) => void>}
 */
const EFFECTS = {
  // Drawing programs put a text's position and style on a `tspan` inside it.
  value: (element, value) =>
    setText(element.querySelector("tspan:not(:has(tspan))") ?? element, value === null ? "" : plain(value)),
  visible: (element, value) => element.classList.toggle("unseen", !Number(value)),
  x: (element, value) => element.style.setProperty("--x", `${Number(value)}px`),
  y: (element, value) => element.style.setProperty("--y", `${Number(value)}px`),
  rotate: (element, value) => element.style.setProperty("rotate", `${Number(value)}deg`),
  width: (element, value) => element.setAttribute("width", String(Math.max(Number(value), 0))),
  height: (element, value) => element.setAttribute("height", String(Math.max(Number(value), 0))),
  opacity: (element, value) => element.style.setProperty("opacity", String(Number(value))),
};

export class Skin {
  #host = find("#skin", HTMLElement);
  #root = this.#host.attachShadow({ mode: "open" });
  /** @type {{element: SVGElement, effect: string, expression: string}[]} */
  #bindings = [];
  /** @type {{element: SVGElement, path: string, fires: boolean}[]} */
  #buttons = [];
  #press;

  /** @param {(path: string, fires: boolean) => void} press */
  constructor(press) {
    this.#press = press;
  }

  /** @param {Model} model */
  load(model) {
    this.#host.hidden = !model.skin;
    if (!model.skin) return;
    const svg = parseSvg(model.skin);
    const style = make("style", {}, STYLE);
    this.#root.replaceChildren(style, svg);
    scaleToFit(svg);
    [this.#bindings, this.#buttons] = [[], []];
    for (const element of this.#root.querySelectorAll("*"))
      if (element instanceof SVGElement) this.#bind(element);
  }

  /** @param {SVGElement} element */
  #bind(element) {
    for (const effect of Object.keys(EFFECTS)) {
      const expression = element.dataset[effect];
      if (expression !== undefined) this.#bindings.push({ element, effect, expression });
    }
    const { x, y, fire, activate } = element.dataset;
    // The offsets are set on each element, as they would otherwise be inherited.
    if (x ?? y) element.style.cssText += "; --x: 0px; --y: 0px; translate: var(--x) var(--y)";
    const path = fire ?? activate;
    if (path === undefined) return;
    const fires = fire !== undefined;
    this.#buttons.push({ element, path, fires });
    element.role = "button";
    element.tabIndex = 0;
    const press = (/** @type {Event} */ event) => {
      event.stopPropagation();
      this.#press(path, fires);
    };
    element.onclick = press;
    element.onkeydown = (event) => void (event.key === "Enter" && press(event));
  }

  /** @param {View} view */
  show({ skin, activated }) {
    if (!skin) return;
    for (const { element, effect, expression } of this.#bindings)
      EFFECTS[effect](element, skin.values[expression]);
    for (const { element, path } of this.#buttons) {
      element.classList.toggle("refused", skin.refusals[path] !== null);
      element.classList.toggle("activated", activated.includes(path));
    }
  }

  /**
   * Presses the first visible button with this `data-key`, and gives whether the skin uses the key.
   * @param {string} key
   */
  pressKey(key) {
    const wanted = key === " " ? "space" : key.toLowerCase();
    const buttons = this.#buttons.filter(({ element }) => element.dataset.key?.toLowerCase() === wanted);
    const button = buttons.find(({ element }) => !element.closest(".unseen"));
    if (button) this.#press(button.path, button.fires);
    return buttons.length > 0;
  }
}

/**
 * A picture scales only if it has a `viewBox`.
 * @param {SVGSVGElement} svg
 */
function scaleToFit(svg) {
  if (svg.hasAttribute("viewBox")) return;
  const hasSize = ["width", "height"].every((name) => /^[^%]+$/.test(svg.getAttribute(name) ?? ""));
  if (hasSize) svg.setAttribute("viewBox", `0 0 ${svg.width.baseVal.value} ${svg.height.baseVal.value}`);
}
