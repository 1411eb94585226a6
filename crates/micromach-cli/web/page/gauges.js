// The amounts and the glow of active nodes. They change in every step, and a canvas over the diagram
// takes them far more cheaply than the browser can paint a large SVG again.

/** @import { Viewport } from "./viewport.js" */

import { find, freshContext } from "./dom.js";

/** Farther out, an amount is a speck. */
const LEAST_READABLE_SCALE = 0.25;
/** How far a node's sign and amount reach from its centre. */
const REACH = 40;

export class Gauges {
  #canvas = find("#gauges", HTMLCanvasElement);
  /** @type {{node: SVGGElement, x: number, y: number, outline: Path2D, isAbove: boolean}[]} */
  #signs = [];
  #font = "";
  #viewport;

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.#viewport = viewport;
  }

  /**
   * Takes the amounts out of a diagram that is on the page.
   * @param {SVGSVGElement} svg
   */
  learn(svg) {
    this.#font = getComputedStyle(svg).fontFamily;
    this.#signs = [...svg.querySelectorAll("g")]
      .filter((it) => it.matches(".node"))
      .map((node) => {
        const { e: x, f: y } = node.transform.baseVal[0].matrix;
        const amount = node.querySelector(".amount");
        amount?.remove();
        const outline = new Path2D(node.querySelector(".sign")?.getAttribute("d") ?? "");
        return { node, x, y, outline, isAbove: Number(amount?.getAttribute("y")) < 0 };
      });
  }

  /** Shows each node's `data-amount`, and whether it has the class `active`. */
  draw() {
    const { x: left, y: top, scale, size } = this.#viewport;
    const context = freshContext(this.#canvas, size);
    const isWithin = (/** @type {number} */ at, /** @type {number} */ length) =>
      at > -REACH * scale && at < length + REACH * scale;
    const visible = this.#signs.filter(
      ({ x, y }) => isWithin(left + x * scale, size.width) && isWithin(top + y * scale, size.height),
    );
    context.transform(scale, 0, 0, scale, left, top);

    context.fillStyle = "rgb(255 200 0 / 42%)";
    for (const { x, y, outline } of visible.filter(({ node }) => node.classList.contains("active"))) {
      context.translate(x, y);
      context.fill(outline);
      context.translate(-x, -y);
    }
    if (scale < LEAST_READABLE_SCALE) return;
    Object.assign(context, { fillStyle: "#1f2937", font: `700 14px ${this.#font}`, textAlign: "center" });
    for (const { node, x, y, isAbove } of visible) {
      if (node.dataset.amount)
        context.fillText(node.dataset.amount, x, y + (isAbove ? -25 : 5), isAbove ? 76 : 36);
    }
  }
}
