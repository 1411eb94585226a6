// Pans and zooms the diagram. `x` and `y` tell where the diagram's origin is in the frame.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {{x: number, y: number, scale: number}} Camera */

import { find } from "./dom.js";

const MARGIN = 8;
/** A pointer that moves less has clicked. */
const SLACK = 4;
/** The diagram's smallest text has 12 pixels, and can be read down to 11. */
const READABLE_SCALE = 0.92;
const LARGEST_FITTED_SCALE = 1.25;
/** So many parts of a large diagram are compared, to open on the best. */
const MOST_COMPARED = 150;
/** The top left is where reading starts, so another part must have so many times its nodes. */
const START_BONUS = 1.4;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  size = { width: 0, height: 0 };
  /**
   * Is asked at each press. If it gives true, the press is its own, and neither pans nor clicks.
   * @type {(down: PointerEvent, target: Element) => boolean}
   */
  takeOver = () => false;
  #frame = find("#viewport", HTMLElement);
  #sheet = find("#diagram", HTMLElement);
  /** @type {Box} */
  #content = { x: 0, y: 0, width: 1, height: 1 };
  /** @type {Point[]} */
  #nodes = [];
  /** Until the designer moves it, this frames the diagram again whenever its pane is resized. @type {(() => void) | undefined} */
  #framing;
  #rest = 0;
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {(event: PointerEvent, target: Element) => void} onClick */
  constructor(onClick) {
    new ResizeObserver(() => this.#measure()).observe(this.#frame);
    this.#frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#frame.addEventListener("pointerdown", (event) => this.#drag(event, onClick));
    // The browser scrolls to whatever takes the focus, which would part the diagram from its amounts.
    this.#frame.addEventListener("scroll", () => this.#frame.scrollTo(0, 0));
    find("#zoom-in", HTMLElement).onclick = () => this.#zoom(1.4);
    find("#zoom-out", HTMLElement).onclick = () => this.#zoom(1 / 1.4);
    find("#zoom-fit", HTMLElement).onclick = () => this.fit();
  }

  /**
   * Calls a listener after each pan, zoom and change of size.
   * @param {() => void} listener
   */
  onMove(listener) {
    this.#listeners.push(listener);
  }

  /**
   * The point of the diagram under a pointer, in the units of places.
   * @param {{clientX: number, clientY: number}} pointer
   * @returns {Point}
   */
  toDiagram({ clientX, clientY }) {
    const frame = this.#frame.getBoundingClientRect();
    return { x: (clientX - frame.x - this.x) / this.scale, y: (clientY - frame.y - this.y) / this.scale };
  }

  /** Where the designer has moved to; nothing while the diagram frames itself. @returns {Camera | undefined} */
  get camera() {
    return this.#framing ? undefined : { x: this.x, y: this.y, scale: this.scale };
  }

  /**
   * Shows another picture, with each point of it where that point of the last one was.
   * @param {SVGSVGElement} svg
   */
  hold(svg) {
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.#content = { x, y, width, height };
    this.#nodes = [...svg.querySelectorAll(".node")].map(centreOf);
    Object.assign(svg.style, { position: "absolute", left: `${x}px`, top: `${y}px` });
    this.#sheet.replaceChildren(svg);
  }

  /** Stays where it is after an edit, unless no node is left in sight. */
  stay() {
    const isInSight = (/** @type {Point} */ node) => this.#shows(node);
    if (this.size.width && this.#nodes.length && !this.#nodes.some(isInSight)) this.open();
    else if (this.size.width) this.#framing = undefined;
  }

  /** @param {Camera} camera */
  restore({ x, y, scale }) {
    this.#move(x, y, scale);
  }

  /** Shows the whole, however small that makes it. */
  fit() {
    this.#frameBy(() => this.#centre(middleOf(this.#content), this.#fittedScale()));
  }

  /**
   * Shows the whole if it can then be read. Else it shows the part around a point, or the one with the most nodes.
   * @param {Point} [point]
   */
  open(point) {
    this.#frameBy(() => {
      const scale = this.#nodes.length ? Math.max(this.#fittedScale(), READABLE_SCALE) : 1;
      this.#centre(point ? this.#kept(point, scale) : this.#busiest(scale), scale);
    });
  }

  /**
   * Brings a part of the diagram to the middle, large enough to read.
   * @param {Element} part
   */
  reveal(part) {
    this.#centre(this.middleOf(part), Math.max(this.scale, 1));
  }

  /** @param {Element} node */
  keepInSight(node) {
    if (!this.#shows(centreOf(node))) this.#centre(centreOf(node), this.scale);
  }

  /**
   * The middle of a part, in the diagram's units.
   * @param {Element} part
   */
  middleOf(part) {
    const { x, y } = middleOf(part.getBoundingClientRect());
    return this.toDiagram({ clientX: x, clientY: y });
  }

  /** @param {Point} point */
  #shows({ x, y }) {
    const [left, top] = [this.x + x * this.scale, this.y + y * this.scale];
    return left >= 0 && top >= 0 && left <= this.size.width && top <= this.size.height;
  }

  #measure() {
    this.size = { width: this.#frame.clientWidth, height: this.#frame.clientHeight };
    if (this.#framing) this.#frameBy(this.#framing);
    else for (const listener of this.#listeners) listener();
  }

  /** @param {() => void} framing */
  #frameBy(framing) {
    this.size = { width: this.#frame.clientWidth, height: this.#frame.clientHeight };
    if (this.#fittedScale() > 0) framing();
    this.#framing = framing;
  }

  #fittedScale() {
    const [outer, inner] = [this.size, this.#content];
    const [width, height] = [outer.width - 2 * MARGIN, outer.height - 2 * MARGIN];
    return Math.min(LARGEST_FITTED_SCALE, width / inner.width, height / inner.height);
  }

  /**
   * The nearest middle for the frame that wastes none of it beyond the diagram's edge.
   * @param {Point} point
   * @param {number} scale
   */
  #kept(point, scale) {
    const middle = middleOf(this.#content);
    const along = (/** @type {"x" | "y"} */ axis, /** @type {"width" | "height"} */ length) => {
      const play = Math.max(0, this.#content[length] - this.size[length] / scale) / 2;
      return Math.min(Math.max(point[axis], middle[axis] - play), middle[axis] + play);
    };
    return { x: along("x", "width"), y: along("y", "height") };
  }

  /**
   * The middle of the part that shows the most nodes whole.
   * @param {number} scale
   */
  #busiest(scale) {
    const [across, down] = [this.size.width / scale / 2 - 40, this.size.height / scale / 2 - 40];
    const stride = Math.ceil(this.#nodes.length / MOST_COMPARED);
    const corners = this.#nodes.filter((_, index) => index % stride === 0);
    const middles = corners.flatMap(({ x, y }) => [
      { x, y },
      { x: x + across - 1, y },
      { x: x + across - 1, y: y + down - 1 },
    ]);
    let [best, most] = [this.#kept(this.#content, scale), -1];
    for (const middle of [best, ...middles.map((it) => this.#kept(it, scale))]) {
      let count = 0;
      for (const { x, y } of this.#nodes)
        if (Math.abs(x - middle.x) < across && Math.abs(y - middle.y) < down) count++;
      if (count > most) [best, most] = [middle, most < 0 ? count * START_BONUS : count];
    }
    return best;
  }

  /**
   * @param {Point} point
   * @param {number} scale
   */
  #centre({ x, y }, scale) {
    this.#move(this.size.width / 2 - x * scale, this.size.height / 2 - y * scale, scale);
  }

  /** @param {number} factor */
  #zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const scale = Math.min(Math.max(this.scale * factor, Math.min(this.scale, 0.02)), 6);
    this.#move(x + ((this.x - x) * scale) / this.scale, y + ((this.y - y) * scale) / this.scale, scale);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const frame = this.#frame.getBoundingClientRect();
    // A pinch on a touchpad comes as a wheel with Ctrl, in far smaller amounts.
    const strength = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    this.#zoom(Math.exp(-event.deltaY * strength), event.clientX - frame.x, event.clientY - frame.y);
  }

  /**
   * @param {PointerEvent} down
   * @param {(event: PointerEvent, target: Element) => void} onClick
   */
  #drag(down, onClick) {
    const { target } = down;
    if (down.button !== 0 || !(target instanceof Element) || target.closest("button, input")) return;
    if (this.takeOver(down, target)) return;
    const { x, y } = this;
    let hasMoved = false;
    this.#frame.setPointerCapture(down.pointerId);
    this.#frame.onpointermove = (event) => {
      const [right, below] = [event.clientX - down.clientX, event.clientY - down.clientY];
      hasMoved ||= Math.hypot(right, below) > SLACK;
      if (hasMoved) this.#move(x + right, y + below, this.scale);
    };
    this.#frame.onpointerup = this.#frame.onpointercancel = (event) => {
      this.#frame.onpointermove = this.#frame.onpointerup = this.#frame.onpointercancel = null;
      if (!hasMoved && event.type === "pointerup") onClick(event, target);
    };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #move(x, y, scale) {
    [this.x, this.y, this.scale, this.#framing] = [x, y, scale, undefined];
    this.#sheet.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    for (const listener of this.#listeners) listener();
    // In motion the browser shifts a bitmap; at rest it draws the diagram sharp again.
    this.#sheet.classList.add("moving");
    clearTimeout(this.#rest);
    this.#rest = window.setTimeout(() => this.#sheet.classList.remove("moving"), 200);
  }
}

/**
 * The centre of a node's sign.
 * @param {Element} node
 * @returns {Point}
 */
export function centreOf(node) {
  return { x: Number(node.getAttribute("data-x")), y: Number(node.getAttribute("data-y")) };
}

/** @param {Box} box */
function middleOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}
