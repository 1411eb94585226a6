// Resources that travel along their edges. They have a canvas of their own, so the diagram stays still.

/** @import { Activity } from "./protocol.js" */
/** @import { Viewport } from "./viewport.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {{curves: string, points?: Point[]}} Route */

import { find, freshContext } from "./dom.js";
import { brief } from "./numbers.js";

/** A route is kept as so many points, evenly spaced. */
const SAMPLES = 48;
/** For one trip along an edge. */
const LONGEST_TRIP_MILLISECONDS = 1000;
const SHORTEST_TRIP_MILLISECONDS = 400;

export class Tokens {
  #canvas = find("#tokens", HTMLCanvasElement);
  /** The edges of a large family share a route. Its points are worked out when first needed. @type {Map<string, Route>} */
  #routes = new Map();
  /** @type {{points: Point[], label: string}[]} */
  #travellers = [];
  #trip = LONGEST_TRIP_MILLISECONDS;
  #start = 0;
  /** When the tokens come to rest, halfway along their edges. */
  #end = 0;
  #nextFrame = 0;
  #stillness = matchMedia("(prefers-reduced-motion: reduce)");
  #viewport;

  /** @param {Viewport} viewport */
  constructor(viewport) {
    this.#viewport = viewport;
  }

  /**
   * Takes the routes out of a diagram.
   * @param {SVGSVGElement} svg
   */
  learn(svg) {
    this.#routes.clear();
    for (const route of svg.querySelectorAll("[data-route]")) {
      const [kind, index, curves] = ["kind", "index", "route"].map((name) =>
        route.getAttribute(`data-${name}`),
      );
      const shared = { curves: curves ?? "" };
      for (const key of index?.split(" ") ?? []) this.#routes.set(`${kind} ${key}`, shared);
      route.remove();
    }
  }

  /**
   * @param {Activity | null} activity
   * @param {number} milliseconds until the next step
   */
  show(activity, milliseconds) {
    /** @type {Map<Route, number>} */
    const amounts = new Map();
    const carry = (/** @type {string} */ key, /** @type {number} */ amount) => {
      const route = this.#routes.get(key);
      if (route) amounts.set(route, (amounts.get(route) ?? 0) + amount);
    };
    for (const index of activity?.triggers ?? []) carry(`trigger ${index}`, 0);
    for (const [index, amount] of activity?.flows ?? []) carry(`flow ${index}`, amount);
    for (const [from, to, amount] of activity?.commands ?? []) carry(`command ${from}-${to}`, amount);
    const travellers = [...amounts].map(([route, amount]) => ({
      points: (route.points ??= evenlySpaced(flattened(route.curves.trim().split(" ").map(Number)))),
      label: amount >= Number.MAX_VALUE ? ">1e308" : amount ? brief(amount) : "",
    }));
    this.#travellers = travellers.filter(({ points }) => points.length);
    const now = performance.now();
    // Steps that come faster than the eye can follow share one trip.
    if (milliseconds >= SHORTEST_TRIP_MILLISECONDS || now > this.#end) this.#start = now;
    this.#trip = Math.min(Math.max(milliseconds, SHORTEST_TRIP_MILLISECONDS), LONGEST_TRIP_MILLISECONDS);
    this.#end = this.#start + (Math.floor((now - this.#start) / this.#trip) + 1.5) * this.#trip;
    this.draw();
  }

  draw() {
    cancelAnimationFrame(this.#nextFrame);
    this.#nextFrame = requestAnimationFrame(() => {
      const now = this.#stillness.matches ? this.#end : Math.min(performance.now(), this.#end);
      this.#paint(((now - this.#start) / this.#trip) % 1);
      if (now < this.#end && this.#travellers.length) this.draw();
    });
  }

  /** @param {number} share of the trip */
  #paint(share) {
    const { x, y, scale, size } = this.#viewport;
    const context = freshContext(this.#canvas, size);
    const progress = share * (SAMPLES - 1);
    const hasLabels = scale > 0.45;
    const radius = Math.max(8 * scale, 7);
    Object.assign(context, {
      font: `700 ${radius * 1.3}px Inter, sans-serif`,
      textAlign: "center",
      textBaseline: "middle",
    });
    for (const { points, label } of this.#travellers) {
      const place = between(points[Math.floor(progress)], points[Math.ceil(progress)], progress % 1);
      const [left, top] = [x + place.x * scale, y + place.y * scale];
      if (left < -50 || top < -50 || left > size.width + 50 || top > size.height + 50) continue;
      context.fillStyle = label ? "#2456c9" : "#e0781f";
      if (!hasLabels) {
        context.fillRect(Math.round(left) - 2, Math.round(top) - 2, 4, 4);
        continue;
      }
      const tall = label ? radius : radius / 2;
      const wide = tall + Math.max(label.length - 1, 0) * radius * 0.4;
      context.beginPath();
      context.roundRect(left - wide, top - tall, 2 * wide, 2 * tall, tall);
      context.fill();
      context.fillStyle = "#fff";
      context.fillText(label, left, top + 0.5);
    }
  }
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} share
 */
function between(from, to, share) {
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/**
 * Points along cubic curves, which have eight numbers each.
 * @param {number[]} numbers
 */
function flattened(numbers) {
  const points = [];
  for (let start = 0; start + 8 <= numbers.length; start += 8) {
    const [a, b, c, d] = [0, 2, 4, 6].map((at) => ({ x: numbers[start + at], y: numbers[start + at + 1] }));
    for (let t = 0; t <= 1; t += 1 / 8) {
      const middle = between(b, c, t);
      points.push(between(between(between(a, b, t), middle, t), between(middle, between(c, d, t), t), t));
    }
  }
  return points;
}

/** @param {Point[]} points */
function evenlySpaced(points) {
  if (points.length < 2) return [];
  let length = 0;
  const distances = points.map((point, index) => {
    const before = points[Math.max(index - 1, 0)];
    return (length += Math.hypot(point.x - before.x, point.y - before.y));
  });
  let next = 1;
  return Array.from({ length: SAMPLES }, (_, sample) => {
    const distance = (length * sample) / (SAMPLES - 1);
    while (next < points.length - 1 && distances[next] < distance) next++;
    return between(
      points[next - 1],
      points[next],
      (distance - distances[next - 1]) / (distances[next] - distances[next - 1] || 1),
    );
  });
}
