// The designer's own picture. It arrives without scripts, and a shadow root keeps its styles to itself.

/** @import { Model, SkinReadings, View } from "./protocol.js" */
/** @typedef {(path: string, fires: boolean) => void} Press */

import { find, make, parseSvg, setText } from "./dom.js";
import { plain } from "./numbers.js";
import { foldAtFirst, offer } from "./panes.js";

const STYLE = `
  :host > svg { width: 100%; height: 100%; user-select: none; }
  [data-fire], [data-activate] { cursor: pointer; }
  :where([data-fire].refused) { opacity: 0.45; }
  [role="button"]:focus:not(:focus-visible) { outline: none; }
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
  /** @type {Layer | undefined} */
  #top;
  /** @type {Crowd[]} */
  #crowds = [];
  /** @type {string | null} */
  #source = null;
  #isPointedAt = false;
  /** @type {View | undefined} */
  #view;
  #press;

  /** @param {Press} press */
  constructor(press) {
    this.#press = press;
    this.#host.onpointerenter = this.#host.onpointerleave = ({ type }) => {
      this.#isPointedAt = type === "pointerenter";
      if (this.#view) this.show(this.#view);
    };
  }

  /** @param {Model} model */
  load(model) {
    offer("skin-pane", model.skin !== null);
    if (!model.skin || model.skin === this.#source) return;
    this.#source = model.skin;
    // Three abreast would leave none of them room.
    foldAtFirst("text");
    const svg = parseSvg(model.skin);
    this.#root.replaceChildren(make("style", {}, STYLE), svg);
    scaleToFit(svg);
    this.#crowds = [...svg.querySelectorAll("[data-each]")].map((pattern) => new Crowd(pattern, this.#press));
    this.#top = new Layer(svg, this.#press);
  }

  /** @param {View} view */
  show(view) {
    const { skin, activated } = (this.#view = view);
    if (!skin) return;
    this.#top?.show(skin.top, activated);
    for (const crowd of this.#crowds) crowd.show(skin.instances[crowd.pool], activated, this.#isPointedAt);
  }

  /**
   * Presses the first visible button with this `data-key`, and gives whether the skin uses the key.
   * @param {string} key
   */
  pressKey(key) {
    const wanted = key === " " ? "space" : key.toLowerCase();
    const keyed = [...this.#root.querySelectorAll("[data-key]")];
    const buttons = keyed.filter((it) => it.getAttribute("data-key")?.toLowerCase() === wanted);
    buttons.find((it) => !it.closest(".unseen"))?.dispatchEvent(new MouseEvent("click"));
    return buttons.length > 0;
  }
}

/** The elements that follow the top level, or one instance. */
class Layer {
  /** @type {{element: SVGElement, effect: string, expression: string}[]} */
  #bindings = [];
  /** @type {{element: SVGElement, node: string}[]} */
  #buttons = [];
  /** @type {SkinReadings | undefined} */
  #readings;

  /**
   * @param {Element} root
   * @param {Press} press
   */
  constructor(root, press) {
    this.root = root;
    for (const element of [root, ...root.querySelectorAll("*")]) {
      if (element instanceof SVGElement) this.#bind(element, press);
    }
  }

  /**
   * @param {SVGElement} element
   * @param {Press} press
   */
  #bind(element, press) {
    for (const effect of Object.keys(EFFECTS)) {
      const expression = element.dataset[effect];
      if (expression !== undefined) this.#bindings.push({ element, effect, expression });
    }
    const { x, y, fire, activate } = element.dataset;
    // Both offsets are set on each element, as they would otherwise be inherited.
    if (x ?? y) element.style.cssText += "; --x: 0px; --y: 0px; translate: var(--x) var(--y)";
    const node = fire ?? activate;
    if (node === undefined) return;
    this.#buttons.push({ element, node });
    const pressed = (/** @type {Event} */ event) => {
      event.stopPropagation();
      if (this.#readings) press(this.#readings.buttons[node].path, fire !== undefined);
    };
    element.role = "button";
    element.tabIndex = 0;
    element.onclick = pressed;
    element.onkeydown = (event) => void (event.key === "Enter" && pressed(event));
  }

  /**
   * @param {SkinReadings} readings
   * @param {string[]} activated
   */
  show(readings, activated) {
    for (const { element, effect, expression } of this.#bindings) {
      const value = readings.values[expression];
      if (value !== this.#readings?.values[expression]) EFFECTS[effect](element, value);
    }
    for (const { element, node } of this.#buttons) {
      element.classList.toggle("refused", readings.buttons[node].refusal !== null);
      element.classList.toggle("activated", activated.includes(readings.buttons[node].path));
    }
    this.#readings = readings;
  }
}

/** A `data-each`: its element is drawn once for each instance, and a copy lasts as long as its instance. */
class Crowd {
  #holder = group();
  /** @type {Map<string, Layer>} */
  #copies = new Map();
  /** Where each copy lies in the line that `data-gap` makes. @type {Map<string, number>} */
  #ranks = new Map();
  #pattern;
  #press;

  /**
   * @param {Element} pattern
   * @param {Press} press
   */
  constructor(pattern, press) {
    this.pool = pattern.getAttribute("data-each") ?? "";
    this.#pattern = pattern;
    this.#press = press;
    pattern.replaceWith(this.#holder);
  }

  /**
   * @param {SkinReadings[]} instances
   * @param {string[]} activated
   * @param {boolean} isPointedAt
   */
  show(instances, activated, isPointedAt) {
    const gap = this.#pattern.getAttribute("data-gap") ?? "";
    const [right = 0, down = 0] = gap.match(/[^\s,]+/g)?.map(Number) ?? [];
    const before = this.#copies;
    this.#copies = new Map(instances.map(({ name }) => [name, before.get(name) ?? this.#copy()]));
    for (const [name, { root }] of before) if (!this.#copies.has(name)) root.remove();
    // Buttons do not close ranks under the pointer, where the next click would hit another instance.
    const staysPut = isPointedAt && this.#holder.querySelector("[role=button]");
    this.#ranks = new Map([...this.#ranks].filter(([name]) => staysPut && this.#copies.has(name)));
    const taken = new Set(this.#ranks.values());
    let free = 0;
    [...this.#copies].forEach(([name, copy], index) => {
      while (taken.has(free)) free++;
      const rank = this.#ranks.get(name) ?? free++;
      this.#ranks.set(name, rank);
      copy.root.setAttribute("transform", `translate(${rank * right} ${rank * down})`);
      copy.show(instances[index], activated);
    });
  }

  #copy() {
    const root = this.#holder.appendChild(group());
    root.append(this.#pattern.cloneNode(true));
    return new Layer(root, this.#press);
  }
}

function group() {
  return document.createElementNS("http://www.w3.org/2000/svg", "g");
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
