// The chosen values over time, and the timeline below them.

/** @import { Model, View } from "./protocol.js" */

import { find, freshContext, make, rebuilder } from "./dom.js";
import { recall, remember } from "./memory.js";
import { brief } from "./numbers.js";
import { renamed } from "./renaming.js";

const COLOURS = ["#2456c9", "#d9640a", "#12894b", "#c0271d", "#7c3fc4", "#0b8a99", "#b83a8c", "#6b7280"];
const INSET = { left: 52, right: 8, top: 8, bottom: 18 };
const CHARTED_AT_FIRST = 4;

export class Chart {
  /** The colour of each charted path. @type {Map<string, string>} */
  colours = new Map();
  /** What the designer has chosen, with any paths that the model lacks for now. @type {Set<string> | null} */
  #chosen = null;
  #key = "";
  #canvas = find("#chart", HTMLCanvasElement);
  #timeline = find("#timeline", HTMLInputElement);
  #size = { width: 0, height: 0 };
  /** @type {View | undefined} */
  #view;
  #showLegend = rebuilder(find("#legend", HTMLElement), (/** @type {[string, string][]} */ entries) =>
    entries.map(([path, colour]) => {
      const entry = make("span", {}, `● ${path}`);
      entry.style.color = colour;
      return entry;
    }),
  );

  /** @param {(moment: number) => void} goTo */
  constructor(goTo) {
    new ResizeObserver(() => {
      this.#size = { width: this.#canvas.clientWidth, height: this.#canvas.clientHeight };
      this.#draw();
    }).observe(this.#canvas);
    this.#timeline.oninput = () => goTo(this.#timeline.valueAsNumber);
    this.#canvas.onpointerdown = this.#canvas.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.#view) return;
      this.#canvas.setPointerCapture(event.pointerId);
      const { first, last } = this.#view.history;
      const share = (event.offsetX - INSET.left) / (this.#size.width - INSET.left - INSET.right);
      goTo(first + Math.max(Math.round(share * (last - first)), 0));
    };
  }

  /**
   * Charts what was chosen, or else the model's first pools. Gives whether those are other paths than before.
   * @param {Model} model
   */
  load(model) {
    const paths = new Set(model.quantities.map(({ path }) => path));
    const present = (/** @type {string} */ path) => [path, renamed(model, path)].find((it) => paths.has(it));
    if (!this.#key) {
      this.#key = `chart of ${model.title}`;
      const kept = recall(this.#key);
      // Another model may have had the same name.
      if (Array.isArray(kept) && (!kept.length || kept.map(String).some(present)))
        this.#chosen = new Set(kept.map(String));
    }
    this.#chosen &&= new Set([...this.#chosen].map((path) => present(path) ?? path));
    const before = this.colours;
    this.colours = new Map(
      [...before].flatMap(([path, colour]) => [present(path) ?? []].flat().map((it) => [it, colour])),
    );
    const pools = model.quantities.filter(({ kind, within }) => kind === "pool" && !within);
    for (const path of this.#chosen ?? pools.map(({ path }) => path)) {
      if (paths.has(path) && (this.#chosen || this.colours.size < CHARTED_AT_FIRST)) this.#add(path);
    }
    return [...this.colours.keys()].some((path) => !before.has(path));
  }

  /** @param {string} path */
  toggle(path) {
    this.#chosen ??= new Set(this.colours.keys());
    if (this.colours.delete(path)) {
      this.#chosen.delete(path);
    } else {
      this.#chosen.add(path);
      this.#add(path);
    }
    remember(this.#key, [...this.#chosen]);
  }

  /** @param {string} path */
  #add(path) {
    const used = new Set(this.colours.values());
    const colour = COLOURS.find((it) => !used.has(it)) ?? COLOURS[this.colours.size % COLOURS.length];
    if (!this.colours.has(path)) this.colours.set(path, colour);
  }

  /** @param {View} view */
  show(view) {
    this.#view = view;
    const { first, last, cursor } = view.history;
    Object.assign(this.#timeline, { min: first, max: last });
    if (!this.#timeline.matches(":active")) this.#timeline.valueAsNumber = cursor;
    this.#showLegend([...this.colours]);
    this.#draw();
  }

  #draw() {
    if (!this.#view) return;
    const { chart, history } = this.#view;
    const context = freshContext(this.#canvas, this.#size);
    const [right, bottom] = [this.#size.width - INSET.right, this.#size.height - INSET.bottom];
    const levels = roundLevels(chart.series.flatMap(({ points }) => points.map(([, value]) => value)));
    const [low, high] = [levels[0], levels[levels.length - 1]];
    const x = (/** @type {number} */ moment) =>
      INSET.left + ((right - INSET.left) * (moment - history.first)) / (history.last - history.first || 1);
    const y = (/** @type {number} */ value) => bottom - ((bottom - INSET.top) * (value - low)) / (high - low);

    Object.assign(context, { font: "11px Inter, sans-serif", textAlign: "right", textBaseline: "middle" });
    for (const level of levels) {
      context.fillStyle = "#e7eaf0";
      context.fillRect(INSET.left, Math.round(y(level)), right - INSET.left, 1);
      context.fillStyle = "#667085";
      context.fillText(brief(level), INSET.left - 8, y(level));
    }
    context.textAlign = "center";
    for (const [moment, step] of chart.ticks) context.fillText(String(step), x(moment), bottom + 11);

    Object.assign(context, { lineWidth: 1.8, lineJoin: "round", lineCap: "round" });
    for (const { path, points } of chart.series) {
      context.strokeStyle = this.colours.get(path) ?? "transparent";
      context.beginPath();
      // The first point comes twice, so that it shows as a dot when it is alone.
      for (const [moment, value] of [...points.slice(0, 1), ...points]) context.lineTo(x(moment), y(value));
      context.stroke();
    }
    context.fillStyle = "#1f2937";
    context.fillRect(Math.round(x(history.cursor)), INSET.top, 1, bottom - INSET.top);
  }
}

/**
 * A few round numbers, evenly spaced, that enclose 0 and the values.
 * @param {number[]} values
 */
function roundLevels(values) {
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0) || (low ? 0 : 1);
  const least = values.every(Number.isInteger) ? Math.max(high / 4 - low / 4, 1) : high / 4 - low / 4;
  const power = 10 ** Math.floor(Math.log10(least));
  const gap = power * ([1, 2, 5].find((digit) => digit * power >= least) ?? 10);
  const first = Math.floor(low / gap);
  return Array.from({ length: Math.ceil(high / gap) - first + 1 }, (_, index) => (first + index) * gap);
}
