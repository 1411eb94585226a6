// The amounts and the glow of active nodes. They change in every step, and a canvas over the diagram
// takes them far more cheaply than the browser can paint a large SVG again.

/** @import { Viewport } from "./viewport.js" */
/** @typedef {{part: Element, x: number, y: number}} Row */

import { find, freshContext } from "./dom.js";
import { centreOf } from "./viewport.js";

/** Farther out, an amount is a speck. */
const LEAST_READABLE_SCALE = 0.25;
/** How far the largest sign reaches from its centre. */
const REACH = 160;

export class Gauges {
  #canvas = find("#gauges", HTMLCanvasElement);
  /** A closed box has rows in place of an amount. @type {{node: SVGGElement, x: number, y: number, outline: Path2D, isAbove: boolean, rows: Row[]}[]} */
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
        const { x, y } = centreOf(node);
        const rows = [...node.querySelectorAll(".row")].map((part) => {
          const amount = find(".amount", SVGTextElement, part);
          amount.remove();
          return { part, x: x + Number(amount.getAttribute("x")), y: y + Number(amount.getAttribute("y")) };
        });
        const amount = node.querySelector(".amount");
        amount?.remove();
        const outline = new Path2D(node.querySelector(".sign")?.getAttribute("d") ?? "");
        return { node, x, y, outline, isAbove: Number(amount?.getAttribute("y")) < 0, rows };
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

    for (const { node, x, y, outline } of visible.filter(({ node }) => node.classList.contains("active"))) {
      // A closed box has its text under the glow.
      context.fillStyle = `rgb(255 200 0 / ${node.classList.contains("closed") ? 18 : 42}%)`;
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
    Object.assign(context, { font: `700 12px ${this.#font}`, textAlign: "right" });
    for (const { part, x, y } of visible.flatMap(({ rows }) => rows))
      context.fillText(part.getAttribute("data-amount") ?? "", x, y, 50);
  }
}
