// The one selected statement, as the diagram, its card and the text pane show it.

/** @import { Diagram } from "../diagram.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Pane } from "./pane.js" */
/** @import { At, Changed, Gesture, Selection } from "./protocol.js" */

import { asName } from "./canvas.js";
import { ask } from "./desk.js";
import { Inspector } from "./inspector.js";
import { placeCard } from "./sketch.js";

/**
 * A selection counts bytes of one version of the text. Its own changes carry it to the next.
 * @typedef {{selection: Selection, version: string, hasCard: boolean, path: string | null}} Held
 */

export class Selector {
  /** The version that the picture shows, or nothing while the text has errors. */
  pictureVersion = "";
  /** @type {Held | null} */
  #held = null;
  /** @type {Element[]} */
  #parts = [];
  /** @type {Element | null} */
  #clicked = null;
  /** A second press of the key may be waiting for it. @type {Held | null} */
  #deleted = null;
  #pointings = 0;
  #inspector;
  #diagram;
  #desk;
  #pane;
  #write;

  /**
   * @param {{diagram: Diagram, desk: Desk, pane: Pane}} page
   * @param {(version: string, gesture: Gesture) => Promise<Changed>} write the caller has the turn
   */
  constructor({ diagram, desk, pane }, write) {
    this.#diagram = diagram;
    this.#desk = desk;
    this.#pane = pane;
    this.#write = write;
    this.#inspector = new Inspector({
      modify: (word, isOn) => this.#change((at) => ({ do: "modify", at, word, isOn })),
      set: (field, text) =>
        this.#change((at) =>
          field === "name" ? { do: "rename", at, name: asName(text) } : { do: "set", at, field, text },
        ),
      remove: () => this.remove(),
    });
    diagram.viewport.onMove(() => this.#placeCard());
  }

  get hasCard() {
    return this.#held?.hasCard === true;
  }

  /** Whether a flow or a condition is selected. */
  get hasLabel() {
    return this.#held?.selection.fields.some(({ name }) => name === "rate" || name === "test") === true;
  }

  /**
   * Selects what a part of the diagram stands for. A second time, it starts typing.
   * @param {Element | null} clicked
   * @param {boolean} hasCard
   */
  pick(clicked, hasCard) {
    const isAgain = hasCard && clicked !== null && clicked === this.#clicked;
    if (isAgain && this.hasCard && this.#parts.includes(clicked)) return this.focus();
    this.#clicked = hasCard ? clicked : null;
    this.#inTurn(async () => {
      const part = clicked && (clicked.isConnected ? clicked : successor(clicked));
      const [[file, offset], version] = [part ? written(part) : [], this.pictureVersion];
      const selection =
        offset >= 0 ? await ask({ ask: "inspect", version, file, offset, countsBytes: true }) : null;
      this.hold(
        selection && { selection, version, hasCard, path: part?.getAttribute("data-path") ?? null },
        true,
      );
      if (isAgain) this.focus();
      if (part?.hasAttribute("data-merged"))
        this.#inspector.complain("This arrow stands for several statements. This is the first.");
    });
  }

  /**
   * Selects the statement at the caret.
   * @param {number} file
   * @param {number} offset
   */
  point(file, offset) {
    const { version } = this.#desk.texts;
    const number = ++this.#pointings;
    this.#clicked = null;
    this.#inTurn(async () => {
      if (number !== this.#pointings) return;
      const selection = await ask({ ask: "inspect", version, file, offset, countsBytes: false });
      const isNew = String(selection?.at) !== String(this.#held?.selection.at);
      this.hold(selection && { selection, version, hasCard: false, path: null }, false);
      if (isNew && this.#parts.length) this.#bringIntoSight(this.#parts[0]);
    });
  }

  /**
   * @param {Held | null} held
   * @param {boolean} scrollsText
   */
  hold(held, scrollsText) {
    const isSame = held === this.#held;
    this.#held = held;
    this.#inspector.show(held?.hasCard ? held.selection : null, isSame);
    this.#pane.choose(held?.selection ?? null, scrollsText);
    this.mark();
  }

  /** Lets go of what another change has outdated, unless it is being typed in. */
  dropStale() {
    const isTyping = document.activeElement?.matches("#inspector input");
    if (this.#held?.version !== this.#desk.texts.version && !isTyping) this.hold(null, false);
  }

  /** Marks the parts of the picture that the selection has. */
  mark() {
    for (const part of this.#parts) part.classList.remove("chosen");
    const held = this.#held?.version === this.pictureVersion ? this.#held.selection : undefined;
    const isWithin = (/** @type {Element} */ part) => {
      const [file, offset] = written(part);
      return file === held?.at[0] && held.at[1] <= offset && offset < held.end;
    };
    this.#parts = held ? [...document.querySelectorAll("#diagram [data-written]")].filter(isWithin) : [];
    // Nodes come last in the picture, and first here.
    this.#parts.reverse();
    for (const part of this.#parts) part.classList.add("chosen");
    this.#placeCard();
  }

  focus() {
    this.#inspector.focus();
  }

  remove() {
    void this.#change((at) => ({ do: "delete", at }));
  }

  /** @param {(at: At) => Gesture} gesture */
  #change(gesture) {
    const held = this.#held;
    return this.#desk.inTurn(async () => {
      if (!held || held === this.#deleted) return false;
      const { refusal, isStale, selection, texts } = await this.#write(
        held.version,
        gesture(held.selection.at),
      );
      if (selection) Object.assign(held, { selection, version: texts.version });
      else if (!refusal) this.#deleted = held;
      if (held !== this.#held) return !refusal;
      if (!refusal) this.hold(selection ? held : null, true);
      this.#inspector.complain(isStale ? `${refusal}: select it again` : (refusal ?? ""));
      this.#placeCard();
      return !refusal;
    });
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    // The page says by itself when the connection is lost.
    this.#desk.inTurn(work).catch(() => {});
  }

  #placeCard() {
    const part =
      this.#parts.find((it) => it.getAttribute("data-path") === this.#held?.path) ?? this.#parts[0];
    if (!part || !this.hasCard) return;
    const box = (part.querySelector(".label") ?? part).getBoundingClientRect();
    placeCard(this.#inspector.element, box);
  }

  /** @param {Element} part */
  #bringIntoSight(part) {
    const { viewport } = this.#diagram;
    const { x, y } = viewport.middleOf(part);
    const [left, top] = [viewport.x + x * viewport.scale, viewport.y + y * viewport.scale];
    const { width, height } = viewport.size;
    if (width && (left < 0 || top < 0 || left > width || top > height)) viewport.reveal(part);
  }
}

/** @param {Element} part */
function written(part) {
  return part.getAttribute("data-written")?.split(" ").map(Number) ?? [];
}

/**
 * What stands for a part in the picture that has replaced its own.
 * @param {Element} part
 */
function successor(part) {
  const key = (/** @type {Element} */ it) =>
    ["path", "from", "to"].map((name) => it.getAttribute(`data-${name}`)).join() +
    (it.matches(".edge") ? it.classList[1] : it.classList[0]);
  const alike = [...document.querySelectorAll("#diagram [data-written]")].filter(
    (it) => key(it) === key(part),
  );
  return alike.length === 1 ? alike[0] : null;
}
