// Finds room in the diagram where a resting token covers no text.

/** @import { Box, Point } from "./viewport.js" */

const CELL = 64;
/** How far from its edge a token may rest, if there is no room on it. */
const STRAYS = [6, 10, 16, 24, 34, 48];
const DIRECTIONS = [
  { x: 0, y: 1 },
  { x: 0, y: -1 },
  { x: 1, y: 0 },
  { x: -1, y: 0 },
];

/** Boxes, kept by where they are. */
export class Boxes {
  /** @type {Map<string, Box[]>} */
  #cells = new Map();

  /**
   * The texts and signs of a diagram that is on the page, as large as this browser's fonts make them.
   * @param {SVGSVGElement} svg
   */
  static ofText(svg) {
    const boxes = new Boxes();
    for (const part of svg.querySelectorAll("text, .sign")) {
      if (!(part instanceof SVGGraphicsElement)) continue;
      const [{ x, y, width, height }, group] = [part.getBBox(), part.closest("g[transform]")];
      const { e, f } = group instanceof SVGGElement ? group.transform.baseVal[0].matrix : { e: 0, f: 0 };
      boxes.add({ x: x + e, y: y + f, width, height });
    }
    return boxes;
  }

  /** @param {Box} box */
  add(box) {
    for (const key of cells(box)) {
      const cell = this.#cells.get(key);
      if (cell) cell.push(box);
      else this.#cells.set(key, [box]);
    }
  }

  /** @param {Box} box */
  overlap(box) {
    const overlaps = (/** @type {Box} */ other) =>
      box.x < other.x + other.width &&
      other.x < box.x + box.width &&
      box.y < other.y + other.height &&
      other.y < box.y + box.height;
    return cells(box).some((key) => this.#cells.get(key)?.some(overlaps));
  }
}

/**
 * The free room that is nearest to the middle of a route, and on it if there is any there.
 * @param {Point[]} points
 * @param {{width: number, height: number}} size
 * @param {Boxes[]} taken
 * @returns {{index: number, offset: Point, box: Box} | undefined}
 */
export function clearing(points, { width, height }, taken) {
  const middle = Math.floor(points.length / 2);
  const strays = STRAYS.flatMap((far) => DIRECTIONS.map(({ x, y }) => ({ x: x * far, y: y * far })));
  for (const offset of [{ x: 0, y: 0 }, ...strays]) {
    for (let nth = 0; nth < points.length - 2; nth++) {
      const index = middle + (nth % 2 ? -1 : 1) * Math.ceil(nth / 2);
      const { x, y } = points[index];
      const box = { x: x + offset.x - width / 2, y: y + offset.y - height / 2, width, height };
      if (!taken.some((boxes) => boxes.overlap(box))) return { index, offset, box };
    }
  }
  return undefined;
}

/** @param {Box} box */
function cells({ x, y, width, height }) {
  const keys = [];
  for (let column = Math.floor(x / CELL); column * CELL <= x + width; column++)
    for (let row = Math.floor(y / CELL); row * CELL <= y + height; row++) keys.push(`${column} ${row}`);
  return keys;
}
