// Resources that travel along their edges. They have a canvas of their own, so the diagram stays still.

/** @import { Activity } from "./protocol.js" */
/** @import { Point, Viewport } from "./viewport.js" */
/** @typedef {{points: Point[], label: string, rest?: {index: number, offset: Point} | null}} Traveller */
/** @typedef {{curves: string, points?: Point[]}} Route */

import { Boxes, clearing } from "./clearings.js";
import { find, freshContext } from "./dom.js";
import { brief } from "./numbers.js";

/** A route is kept as so many points, evenly spaced. */
const SAMPLES = 48;
/** For one trip along an edge. */
const LONGEST_TRIP_MILLISECONDS = 1000;
const SHORTEST_TRIP_MILLISECONDS = 400;
/** Half the height of a token that bears an amount, in the diagram's units. */
const RADIUS = 8;
/** Farther out no text can be read, and tokens are dots. */
const LEAST_LABELLED_SCALE = 0.45;

export class Tokens {
  #canvas = find("#tokens", HTMLCanvasElement);
  /** The edges of a large family share a route. Its points are worked out when first needed. @type {Map<string, Route>} */
  #routes = new Map();
  /** @type {Traveller[]} */
  #travellers = [];
  /** @type {SVGSVGElement | undefined} */
  #svg;
  /** Measured when a token first comes to rest. @type {Boxes | undefined} */
  #text;
  #resting = new Boxes();
  #trip = LONGEST_TRIP_MILLISECONDS;
  #start = 0;
  /** When the tokens come to rest, half a trip after they last set out. */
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
    [this.#svg, this.#text, this.#travellers] = [svg, undefined, []];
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
    this.#resting = new Boxes();
    const now = performance.now();
    // Steps that come faster than the eye can follow share one trip.
    if (milliseconds >= SHORTEST_TRIP_MILLISECONDS || now > this.#end) this.#start = now;
    this.#trip = Math.min(Math.max(milliseconds, SHORTEST_TRIP_MILLISECONDS), LONGEST_TRIP_MILLISECONDS);
    this.#end = this.#start + (Math.floor((now - this.#start) / this.#trip) + 1.5) * this.#trip;
    this.draw();
  }

  /** Leaves the tokens at rest, for a picture that is new of a step that is not. */
  settle() {
    const now = performance.now();
    [this.#start, this.#end] = [now - this.#trip / 2, now];
  }

  draw() {
    cancelAnimationFrame(this.#nextFrame);
    this.#nextFrame = requestAnimationFrame(() => {
      const now = this.#stillness.matches ? this.#end : Math.min(performance.now(), this.#end);
      this.#paint(((now - this.#start) / this.#trip) % 1, this.#end - now <= this.#trip / 2);
      if (now < this.#end && this.#travellers.length) this.draw();
    });
  }

  /**
   * @param {number} share of the trip
   * @param {boolean} isLast whether it is the half trip that ends at rest
   */
  #paint(share, isLast) {
    const { x, y, scale, size } = this.#viewport;
    const context = freshContext(this.#canvas, size);
    if (!size.width) return;
    const hasLabels = scale > LEAST_LABELLED_SCALE;
    const isInSight = (/** @type {Point} */ place) =>
      Math.abs(x + place.x * scale - size.width / 2) < size.width / 2 + 100 * scale &&
      Math.abs(y + place.y * scale - size.height / 2) < size.height / 2 + 100 * scale;
    context.transform(scale, 0, 0, scale, x, y);
    Object.assign(context, {
      font: "700 12px Inter, sans-serif",
      textAlign: "center",
      textBaseline: "middle",
    });
    for (const traveller of this.#travellers.filter(({ points }) => points.some(isInSight))) {
      const { points, label } = traveller;
      const height = !hasLabels ? 4 / scale : label ? 2 * RADIUS : RADIUS;
      const width = hasLabels && label ? Math.max(height, context.measureText(label).width + 8) : height;
      let [progress, offset] = [share * (SAMPLES - 1), { x: 0, y: 0 }];
      if (isLast && hasLabels) {
        const rest = this.#restOf(traveller, { width: width + 6, height: height + 6 });
        if (!rest) continue;
        const done = Math.min(2 * share, 1);
        [progress, offset] = [done * rest.index, between(offset, rest.offset, done)];
      }
      const place = between(points[Math.floor(progress)], points[Math.ceil(progress)], progress % 1);
      const [left, top] = [place.x + offset.x - width / 2, place.y + offset.y - height / 2];
      context.fillStyle = label ? "#2456c9" : "#e0781f";
      if (!hasLabels) {
        context.fillRect(left, top, width, height);
        continue;
      }
      context.beginPath();
      context.roundRect(left, top, width, height, height / 2);
      context.fill();
      context.fillStyle = "#fff";
      context.fillText(label, left + width / 2, top + height / 2 + 0.5);
    }
  }

  /**
   * Where a token covers neither a text nor another token, if there is such a place.
   * @param {Traveller} traveller
   * @param {{width: number, height: number}} size
   */
  #restOf(traveller, size) {
    if (traveller.rest === undefined && this.#svg) {
      const rest = clearing(traveller.points, size, [
        (this.#text ??= Boxes.ofText(this.#svg)),
        this.#resting,
      ]);
      if (rest) this.#resting.add(rest.box);
      traveller.rest = rest ?? null;
    }
    return traveller.rest;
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
