// Puts drawing and typing together, with one Undo for both.

/** @import { Diagram } from "../diagram.js" */
/** @import { View } from "../protocol.js" */
/** @import { Change, Gesture, Places, Texts } from "./protocol.js" */

import { find, make } from "../dom.js";
import { centreOf } from "../viewport.js";
import { Canvas } from "./canvas.js";
import { Desk } from "./desk.js";
import { Drop } from "./drop.js";
import { icon } from "./palette.js";
import { Pane } from "./pane.js";
import { Selector } from "./selector.js";

const WELCOME = [
  "Draw an economy",
  "Choose Pool on the left, and click here to place it. Then add a Source, and drag a Flow from it to the pool. Run plays it.",
  "You can also type in the text pane, or drop a Machinations XML file on this page.",
];
const BROKEN = ["The text has errors", "Mend them in the text pane and save, and the diagram appears here."];
const OUTDATED = "This is the last good version. Mend the errors, or undo, before you draw on.";

export class Editor {
  #desk = new Desk((texts) => this.#load(texts));
  #welcome = make("div", { id: "welcome", hidden: true });
  #buttons = {
    undo: make("button", { ariaLabel: "Undo" }, icon("M7 4L3 8l4 4M3 8h9a4 4 0 0 1 0 8H8")),
    redo: make("button", { ariaLabel: "Redo" }, icon("M13 4l4 4-4 4M17 8H8a4 4 0 0 0 0 8h4")),
  };
  /** How many gestures were made since the last typing, and so are undone before it. */
  #sinceTyping = 0;
  #isChanging = false;
  #isEmpty = false;
  #diagram;
  #page;
  #pane;
  #selector;
  #canvas;
  #drop;

  /**
   * @param {Diagram} diagram
   * @param {{look: () => Promise<unknown>, complain: (message: string) => void,
   *   dropRefusal: () => void}} page
   */
  constructor(diagram, page) {
    this.#diagram = diagram;
    this.#page = page;
    const desk = this.#desk;
    this.#pane = new Pane(desk, {
      typed: () => {
        this.#sinceTyping = 0;
        this.#showButtons();
      },
      saved: () => void page.look(),
      pointed: (file, offset) => this.#selector.point(file, offset),
    });
    this.#selector = new Selector({ diagram, desk, pane: this.#pane }, (...edit) => this.#write(...edit));
    this.#canvas = new Canvas(diagram, {
      pick: (part) => this.#pick(part),
      draw: (gesture) => desk.inTurn(() => this.#draw(gesture)),
      complain: page.complain,
    });
    this.#drop = new Drop(desk, () => void page.look().then(() => diagram.viewport.open()));
    this.#buttons.undo.onclick = () => this.#travel("undo");
    this.#buttons.redo.onclick = () => this.#travel("redo");
    find("#drawing-tools", HTMLElement).append(this.#buttons.undo, this.#buttons.redo);
    find("#viewport", HTMLElement).append(this.#welcome);
    addEventListener("keydown", (event) => this.#key(event), { capture: true });
  }

  /**
   * The diagram has shown this view already.
   * @param {View} view
   */
  show({ version, failure, model, picture }) {
    this.#desk.follow(version);
    const pictureVersion = failure ? "" : version;
    if (!picture && pictureVersion === this.#selector.pictureVersion) return;
    this.#selector.pictureVersion = pictureVersion;
    this.#selector.mark();
    const wasEmpty = this.#isEmpty;
    if (model) this.#isEmpty = !model.nodes.length && !model.quantities.length;
    if (this.#isEmpty && !wasEmpty && !failure) this.#canvas.palette.show("select");
    const [heading, ...lines] = failure ? BROKEN : WELCOME;
    this.#welcome.replaceChildren(make("h2", {}, heading), ...lines.map((it) => make("p", {}, it)));
    this.#welcome.hidden = !this.#isEmpty;
  }

  /** @param {Texts} texts */
  async #load(texts) {
    await this.#pane.load(texts);
    this.#drop.forget();
    if (!this.#isChanging) this.#selector.dropStale();
    this.#showButtons();
  }

  /** @param {Element | null} part */
  #pick(part) {
    const isDrawing = Boolean(this.#canvas.palette.tool);
    if (part && isDrawing && !this.#selector.pictureVersion) this.#page.complain(OUTDATED);
    this.#selector.pick(part, isDrawing);
  }

  /**
   * A gesture that names nodes by their paths. What it makes is then selected.
   * @param {Gesture} gesture
   */
  async #draw(gesture) {
    if (!this.#selector.pictureVersion) {
      this.#page.complain(OUTDATED);
      return OUTDATED;
    }
    const { refusal, selection, texts } = await this.#write(this.#desk.texts.version, gesture);
    const hasCard = gesture.do === "add" && this.#canvas.palette.tool?.name === "select";
    if (!refusal)
      this.#selector.hold(
        selection ? { selection, version: texts.version, hasCard, path: null } : null,
        true,
      );
    return refusal;
  }

  /**
   * @param {string} version
   * @param {Gesture} gesture
   */
  async #write(version, gesture) {
    // A diagram that has no places keeps laying itself out, until a node is put somewhere.
    const isPlaced = document.querySelector("#diagram svg[data-placed]") !== null;
    const pins = ["add", "move", ...(isPlaced ? ["connect", "delete"] : [])].includes(gesture.do);
    const others = pins && this.#diagram.heedsPlaces ? shownPlaces() : [];
    this.#isChanging = true;
    const changed = await this.#change(version, { do: "draw", gesture: { ...gesture, others } });
    this.#isChanging = false;
    if (changed.refusal && !document.activeElement?.matches(".card input"))
      this.#page.complain(changed.refusal);
    if (!changed.refusal && changed.texts.version !== version) this.#sinceTyping++;
    return changed;
  }

  /**
   * @param {string} version
   * @param {Change} change
   */
  async #change(version, change) {
    this.#page.dropRefusal();
    const changed = await this.#desk.change(version, change);
    await this.#page.look();
    return changed;
  }

  /** @param {"undo" | "redo"} way */
  #travel(way) {
    if (this.#isOfTyping(way)) {
      this.#pane.travel(way);
      return this.#showButtons();
    }
    void this.#desk.inTurn(async () => {
      const { refusal } = await this.#change(this.#desk.texts.version, { do: way });
      if (refusal) this.#page.complain(refusal);
      else this.#sinceTyping = Math.max(0, this.#sinceTyping + (way === "undo" ? -1 : 1));
      this.#showButtons();
    });
  }

  /** @param {"undo" | "redo"} way */
  #isOfTyping(way) {
    const { draft } = this.#pane;
    if (way === "redo") return Boolean(draft?.future.length);
    return Boolean(draft?.past.length) && !(this.#sinceTyping && this.#desk.texts.undo);
  }

  #showButtons() {
    for (const way of /** @type {const} */ (["undo", "redo"])) {
      const what = this.#isOfTyping(way) ? "typing" : this.#desk.texts[way];
      const [button, keys] = [this.#buttons[way], way === "undo" ? "Ctrl+Z" : "Ctrl+Shift+Z"];
      button.disabled = !what;
      button.title = `${button.ariaLabel}${what ? `: ${what.replaceAll("`", "")}` : ""} (${keys})`;
    }
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { target } = event;
    if (!(target instanceof Element) || target.closest("dialog") || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) {
      if (key === "s") this.#pane.save();
      else if ((key === "z" || key === "y") && !target.matches("input"))
        this.#travel(key === "y" || event.shiftKey ? "redo" : "undo");
      else return;
      event.preventDefault();
    } else if (key === "escape" && target instanceof HTMLTextAreaElement) target.blur();
    else if (this.#canvas.palette.tool && !target.closest("input, select, textarea"))
      this.#drawingKey(event, target);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Element} target
   */
  #drawingKey(event, target) {
    const [{ key }, { palette }, selector] = [event, this.#canvas, this.#selector];
    if (key === "Escape" && !document.querySelector(":popover-open")) {
      if (this.#canvas.cancel()) return event.preventDefault();
      if (palette.tool?.name === "select" && !selector.hasCard) return;
      palette.choose("select");
    } else if (!selector.hasCard) return;
    else if (key === "Delete" || key === "Backspace") selector.remove();
    else if (key === "F2" || (key === "Enter" && !target.matches("button"))) selector.focus();
    else {
      // The key goes on into the label's field, and not to the player's buttons.
      if (selector.hasLabel && /^[\d<>=!]$/.test(key)) {
        selector.focus();
        event.stopPropagation();
      }
      return;
    }
    event.preventDefault();
  }

  /** Goes from playing to drawing, or back. */
  toggle() {
    this.#canvas.palette.choose(this.#canvas.palette.tool ? "" : "select");
  }
}

/** @returns {Places} */
function shownPlaces() {
  return [...document.querySelectorAll("#diagram .node")].map((node) => {
    const { x, y } = centreOf(node);
    return [node.getAttribute("data-path") ?? "", Math.round(x), Math.round(y)];
  });
}
