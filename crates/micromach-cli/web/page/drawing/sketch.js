// What is drawn over the diagram before it is written: a node on its way, a line, and the question for its text.

/** @import { Viewport } from "../viewport.js" */
/** @import { Point } from "./protocol.js" */

import { find, make, prose } from "../dom.js";

const GAP = 8;

export class Sketch {
  #layer = shape("g", {});

  /** @param {Viewport} viewport */
  constructor(viewport) {
    const svg = shape("svg", { id: "sketch", class: "diagram" });
    svg.append(this.#layer);
    find("#zoom", HTMLElement).before(svg);
    viewport.onMove(() => {
      this.#layer.setAttribute(
        "transform",
        `translate(${viewport.x} ${viewport.y}) scale(${viewport.scale})`,
      );
    });
  }

  /** A new group, which its user fills and removes. */
  group(className = "") {
    return this.#layer.appendChild(shape("g", { class: className }));
  }
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
export function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * A straight arrow between two centres, which stops so far short of each.
 * @param {Point} from
 * @param {Point} to
 * @param {[number, number]} gaps
 */
export function arrow(from, to, [before, after]) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length <= before + after) return [];
  const [x, y] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const at = (/** @type {number} */ along, aside = 0) =>
    `${from.x + x * along - y * aside} ${from.y + y * along + x * aside}`;
  const tip = length - after;
  return [
    shape("path", { class: "wire", d: `M${at(before)}L${at(tip - 4)}` }),
    shape("path", { d: `M${at(tip)}L${at(tip - 9, 4)}L${at(tip - 9, -4)}Z` }),
  ];
}

/**
 * Puts a card below a part of the diagram, or above it if there is no room.
 * @param {HTMLElement} card
 * @param {{left: number, right: number, top: number, bottom: number}} part in the window
 */
export function placeCard(card, part) {
  const [pane, frame] = ["#diagram-pane", "#viewport"].map((it) =>
    find(it, HTMLElement).getBoundingClientRect(),
  );
  const { offsetWidth: width, offsetHeight: height } = card;
  const within = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) =>
    Math.max(Math.min(value, high - GAP), low + GAP);
  const top = part.bottom + height + 2 * GAP > frame.bottom ? part.top - GAP - height : part.bottom + GAP;
  card.style.left = `${within((part.left + part.right - width) / 2, frame.left, frame.right - width) - pane.left}px`;
  card.style.top = `${within(top, frame.top, frame.bottom - height) - pane.top}px`;
}

/** Asks for a new node's name or a new edge's label. It is there at once, so that no key goes astray. */
export class Prompt {
  #input;
  #complaint = make("p", { className: "complaint", role: "alert" });
  #card;
  #drawing;
  #write;
  /** What was last sent. @type {string | undefined} */
  #sent;
  #isWaiting = false;

  /**
   * @param {{label: string, placeholder: string, value: string}} field
   * @param {Element} drawing what it is about, which goes when it does
   * @param {(typed: string) => Promise<string | undefined>} write gives why it is refused
   */
  constructor({ label, placeholder, value }, drawing, write) {
    this.#drawing = drawing;
    this.#write = write;
    const input = make("input", {
      placeholder,
      value,
      ariaLabel: label,
      spellcheck: false,
      autocomplete: "off",
    });
    const row = make(
      "div",
      {},
      make("label", {}, label, input),
      make("span", { className: "quiet" }, "Enter"),
    );
    this.#input = input;
    this.#card = make("div", { className: "card prompt" }, row, this.#complaint);
    find("#diagram-pane", HTMLElement).append(this.#card);
    this.follow();
    input.onkeydown = ({ key, isComposing }) => {
      if (key === "Escape") this.#close();
      if (key === "Enter" && !isComposing) void this.#send();
    };
    input.onblur = () => void (document.activeElement !== input && this.leave());
    input.focus();
    input.select();
  }

  /** Stays beside its drawing. */
  follow() {
    const { left, right, top, bottom } = this.#drawing.getBoundingClientRect();
    const [middle, isEdge] = [(top + bottom) / 2, this.#drawing.matches(".edge")];
    if (this.#card.isConnected)
      placeCard(this.#card, { left, right, top: isEdge ? middle : top, bottom: isEdge ? middle : bottom });
  }

  /** Takes what is typed, or gives up if that has been refused. */
  leave() {
    if (this.#isWaiting || !this.#card.isConnected) return;
    if (this.#input.value === this.#sent) this.#close();
    else void this.#send();
  }

  async #send() {
    if (this.#isWaiting) return;
    this.#sent = this.#input.value;
    this.#isWaiting = this.#input.readOnly = true;
    const refusal = await this.#write(this.#sent);
    this.#isWaiting = this.#input.readOnly = false;
    if (!refusal || document.activeElement !== this.#input) return this.#close();
    this.#complaint.replaceChildren(...prose(refusal));
    this.follow();
  }

  #close() {
    this.#input.onblur = null;
    this.#card.remove();
    this.#drawing.remove();
  }
}
