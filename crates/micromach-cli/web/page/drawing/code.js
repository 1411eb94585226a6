// A field for code. The browser's own text area takes the typing, and its letters are clear. Beneath
// it, the lines that are in view are drawn in colour, so a long text costs little more than a short one.

/** @import { Checked, Range } from "./protocol.js" */

import { make } from "../dom.js";
import { shifted, spliceBetween } from "./splice.js";

/** As in `drawing.css`. */
const LINE_PIXELS = 18;
/** The rest of a longer line has no colours. */
const MOST_COLOURED = 2000;

/** @typedef {{range: Range, style: string}} Mark */

export class Code {
  area = make("textarea", {
    wrap: "off",
    spellcheck: false,
    autocapitalize: "off",
    ariaLabel: "The model's text",
  });
  #lines = make("pre", { className: "lines", ariaHidden: "true" });
  #numbers = make("pre", { className: "numbers", ariaHidden: "true" });
  element = make("div", { className: "code" }, this.#numbers, make("div", {}, this.#lines, this.area));
  #text = "";
  #starts = [0];
  /** @type {number[]} */
  #spans = [];
  /** @type {string[]} */
  #styles = [];
  /** @type {Mark[]} */
  #problems = [];
  /** @type {Mark[]} */
  #chosen = [];

  /** @param {(text: string, caret: number) => void} onType */
  constructor(onType) {
    const { area } = this;
    const typed = () => {
      this.#follow(area.value, area.selectionEnd);
      onType(this.#text, area.selectionEnd);
    };
    area.addEventListener("input", typed);
    area.addEventListener("scroll", () => this.#draw());
    area.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
      const before = this.#text.slice(this.#starts[this.#lineOf(area.selectionStart)], area.selectionStart);
      const indent = /^[ \t]+/.exec(before);
      // Unlike `setRangeText`, this scrolls to the caret.
      if (indent && document.execCommand("insertText", false, `\n${indent[0]}`)) event.preventDefault();
    });
    new ResizeObserver(() => this.#draw()).observe(area);
  }

  /**
   * Shows a text. The caret and the colours stay with what has not changed.
   * @param {string} text
   */
  show(text) {
    if (text === this.#text) return;
    const { selectionStart, selectionEnd, scrollTop, scrollLeft } = this.area;
    this.area.value = text;
    const splice = this.#follow(text, 0);
    this.area.setSelectionRange(shifted(selectionStart, splice), shifted(selectionEnd, splice));
    this.area.scrollTo(scrollLeft, scrollTop);
  }

  /** @param {Checked} checked */
  colour({ spans, styles, problems }) {
    [this.#spans, this.#styles] = [spans, styles];
    this.#problems = problems.flatMap(({ range, severity }) => (range ? [{ range, style: severity }] : []));
    this.#draw();
  }

  /** @param {Range | undefined} range */
  choose(range) {
    this.#chosen = range ? [{ range, style: "chosen" }] : [];
    this.#draw();
  }

  /** @param {number} offset */
  reveal(offset) {
    const [top, { scrollTop, clientHeight }] = [this.#lineOf(offset) * LINE_PIXELS, this.area];
    if (top < scrollTop || top + 2 * LINE_PIXELS > scrollTop + clientHeight)
      this.area.scrollTo(0, top - clientHeight / 3);
  }

  /** @param {number} offset */
  putCaret(offset) {
    this.area.setSelectionRange(offset, offset);
    this.reveal(offset);
  }

  /**
   * @param {number} line from 1
   * @param {number} column from 1, in characters
   */
  offsetOf(line, column) {
    const start = this.#starts[line - 1] ?? this.#text.length;
    return start + [...this.#text.slice(start, start + 2 * column)].slice(0, column - 1).join("").length;
  }

  /**
   * @param {string} text
   * @param {number} caret
   */
  #follow(text, caret) {
    const splice = spliceBetween(this.#text, text, caret);
    [this.#text, this.#starts] = [text, [0]];
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1))
      this.#starts.push(end + 1);
    this.#spans = this.#spans.map((it, index) => (index % 3 === 2 ? it : shifted(it, splice)));
    for (const mark of [...this.#problems, ...this.#chosen])
      mark.range = [shifted(mark.range[0], splice), shifted(mark.range[1], splice)];
    this.#draw();
    return splice;
  }

  /** @param {number} offset */
  #lineOf(offset) {
    return countWhile(this.#starts.length, (line) => this.#starts[line] <= offset) - 1;
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.area;
    const first = Math.max(0, Math.floor(scrollTop / LINE_PIXELS) - 1);
    const last = Math.min(this.#starts.length, first + Math.ceil(clientHeight / LINE_PIXELS) + 3);
    const [lines, numbers] = [new DocumentFragment(), new DocumentFragment()];
    for (let line = first; line < last; line++) {
      const [start, end] = [this.#starts[line], (this.#starts[line + 1] ?? this.#text.length + 1) - 1];
      const isHere = (/** @type {Mark} */ { range }) =>
        range[0] <= end && Math.max(range[0], range[1] - 1) >= start;
      const problems = this.#problems.filter(isHere);
      lines.append(...this.#pieces(start, end, [...problems, ...this.#chosen.filter(isHere)]), "\n");
      numbers.append(make("span", { className: problems.map((it) => it.style).join(" ") }, `${line + 1}\n`));
    }
    this.#lines.replaceChildren(lines);
    this.#numbers.replaceChildren(numbers);
    this.#numbers.style.width = `${Math.max(2, String(this.#starts.length).length)}ch`;
    this.#lines.style.translate = `${-scrollLeft}px ${first * LINE_PIXELS - scrollTop}px`;
    this.#numbers.style.translate = `0 ${first * LINE_PIXELS - scrollTop}px`;
  }

  /**
   * A line, cut wherever its style changes.
   * @param {number} start
   * @param {number} end
   * @param {Mark[]} marks
   */
  #pieces(start, end, marks) {
    const spans = this.#spans;
    // Something that is missing is marked at the character where it should be.
    const all = marks.map(({ range: [from, to], style }) => ({ from, to: Math.max(to, from + 1), style }));
    let index = 3 * countWhile(spans.length / 3, (span) => spans[3 * span + 1] <= start);
    for (; spans[index] < Math.min(end, start + MOST_COLOURED); index += 3)
      all.push({ from: spans[index], to: spans[index + 1], style: this.#styles[spans[index + 2]] });
    const inner = all.flatMap(({ from, to }) => [from, to]).filter((cut) => start < cut && cut < end);
    const cuts = [...new Set([start, ...inner.sort((a, b) => a - b), end])];
    return cuts.map((cut, place) => {
      const isLineEnd = cut === end;
      const over = all.filter(({ from, to }) => (isLineEnd ? from === cut : from <= cut && cut < to));
      const text = isLineEnd ? " " : this.#text.slice(cut, cuts[place + 1]);
      return over.length ? make("span", { className: over.map((it) => it.style).join(" ") }, text) : text;
    });
  }
}

/**
 * How many of the first indices pass a test that no later one passes.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
function countWhile(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
