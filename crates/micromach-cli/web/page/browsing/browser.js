// Getting about in a big model: ties the tools for finding, folding and walking to the diagram.

/** @import { Diagram } from "../diagram.js" */
/** @import { Model, View } from "../protocol.js" */
/** @import { Picture } from "./protocol.js" */

import { find, make } from "../dom.js";
import { Finder } from "./finder.js";
import { FoldMenu, MemberMenu } from "./folding.js";
import { keyButton } from "./key.js";
import { Outlook } from "./outlook.js";
import { Trail } from "./trail.js";

export class Browser {
  #diagram;
  #onClick;
  #outlook;
  #finder = new Finder((path, wantsNeighbours) => (wantsNeighbours ? this.#walk(path) : this.#find(path)));
  #folds = new FoldMenu((key, isFolded) => this.#fold(key, isFolded));
  #members;
  #trail = new Trail((length) => this.#goBack(length));
  #neighbours = make(
    "button",
    { id: "neighbours", title: "Show only a node's neighbours (N)" },
    "Neighbours",
  );
  /** The node that was last clicked or found. */
  #current = "";
  /** Frames the next picture, which would otherwise stay where the last one was. @type {(() => void) | undefined} */
  #onArrival = () => this.#resume();
  #isWhole = false;

  /**
   * @param {Diagram} diagram
   * @param {(path: string, event: MouseEvent) => void} onClick
   * @param {() => void} refresh
   */
  constructor(diagram, onClick, refresh) {
    this.#diagram = diagram;
    this.#onClick = onClick;
    this.#outlook = new Outlook(refresh);
    this.#members = new MemberMenu({
      press: onClick,
      unfold: (key) => this.#fold(key, false),
      walk: (path) => this.#walk(path),
    });
    const key = keyButton();
    find("#diagram-tools", HTMLElement).prepend(
      this.#finder.element,
      this.#neighbours,
      this.#folds.button,
      key,
    );
    this.#neighbours.onclick = () => (this.#isWalking ? this.#goBack(0) : this.#walkFrom(this.#current));
    addEventListener("pagehide", () => this.#noteCamera());

    /** @type {Record<string, (() => void) | undefined>} */
    const shortcuts = {
      "/": () => this.#finder.focus(false),
      k: () => key.click(),
      n: () => {
        const pointed = document.querySelector("#diagram .node:hover")?.getAttribute("data-path");
        if (pointed && !pointed.endsWith(".…")) this.#walk(pointed);
        else this.#neighbours.click();
      },
    };
    // On the window, so that a skin's keys and the drawing's come first.
    addEventListener("keydown", (event) => {
      const { target } = event;
      if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      if (
        !(target instanceof Element) ||
        target.closest("dialog, input, select, textarea, [contenteditable]")
      )
        return;
      const shortcut = shortcuts[event.key.toLowerCase()];
      if (shortcut) shortcut();
      else if (event.key === "Enter" && target.matches("#diagram .node")) this.#press(target, event.shiftKey);
      else if (event.key === "Escape" && this.#isWalking && !document.querySelector(":popover-open"))
        this.#goBack(this.#outlook.state.trail.length - 1);
      else return;
      event.preventDefault();
    });
  }

  get wanted() {
    return this.#outlook.wanted;
  }

  get #isWalking() {
    return this.#outlook.state.trail.length > 0;
  }

  /** @param {Model} model */
  load(model) {
    this.#outlook.belongTo(model.title);
    this.#finder.load(model);
    this.#members.load(model);
  }

  /**
   * @param {View} view
   * @param {Map<string, string>} selected the values of the selected instances
   */
  show(view, selected) {
    this.#members.show(view, selected);
  }

  /**
   * @param {Picture} picture
   * @param {SVGSVGElement} svg
   */
  arrive(picture, svg) {
    const wasWalking = this.#isWalking;
    if (!this.#outlook.receive(picture)) return;
    this.#isWhole = !this.#isWalking;
    // A neighbourhood lacks most assertions, which should still be found from it.
    if (this.#isWhole) this.#finder.learn(svg);
    this.#folds.show(picture.foldables);
    this.#trail.show(this.#outlook.state.trail, picture.neighboursLeftOut ?? 0);
    this.#neighbours.ariaPressed = String(this.#isWalking);
    const advice = "Find a node by its name to see its neighbours, or fold more.";
    Object.assign(find("#no-diagram", HTMLElement), {
      hidden: !picture.whyNone,
      textContent: picture.whyNone ? `${picture.whyNone.replace("the", "The")}. ${advice}` : "",
    });
    for (const node of this.#isWalking ? svg.querySelectorAll(".node") : []) {
      node.addEventListener(
        "focus",
        () => node.matches(":focus-visible") && this.#diagram.viewport.keepInSight(node),
      );
      node.setAttribute("tabindex", "0");
      node.setAttribute("role", "button");
    }
    if (this.#onArrival) this.#onArrival();
    else if (wasWalking && !this.#isWalking) this.#resume();
    else this.#diagram.viewport.stay();
    this.#onArrival = undefined;
  }

  /**
   * @param {Element} target
   * @param {MouseEvent} event
   */
  click(target, event) {
    const part = target.closest("[data-path], [data-fold]");
    const [path, fold, unfold] = ["path", "fold", "unfold"].map((it) => part?.getAttribute(`data-${it}`));
    this.#diagram.mark("found", []);
    if (fold) this.#fold(fold, true);
    if (!part || !path) return;
    if (part.matches(".closed")) return this.#fold(path, false);
    this.#current = path;
    if (this.#isWalking && part.matches(".node:not(.centre)") && !event.shiftKey) return this.#walk(path);
    if (path.includes("…") && !part.matches(".note")) this.#members.open(part, unfold);
    if (!path.includes("{…}")) this.#onClick(path, event);
  }

  /**
   * Goes to what stands for a path or an edge, even if that is folded.
   * @param {string} key
   */
  reveal(key) {
    const [part] = this.#diagram.partsOf(key);
    if (part) this.#diagram.viewport.reveal(part);
    else if (!key.includes(" ")) this.#walk(key);
    else if (this.#isWalking) this.#change({ trail: [] }, () => this.reveal(key));
  }

  /**
   * @param {Element} node
   * @param {boolean} shiftKey
   */
  #press(node, shiftKey) {
    this.click(node, new MouseEvent("click", { shiftKey }));
  }

  /**
   * Goes to a path, and takes it out of whatever it is folded in.
   * @param {string} path
   */
  #find(path) {
    const own = () => this.#diagram.partsOf(path).find((part) => part.getAttribute("data-path") === path);
    const go = () => {
      const part = own();
      if (!part) return this.#walk(path);
      this.#diagram.viewport.reveal(part);
      this.#diagram.mark("found", [path]);
    };
    this.#current = path;
    if (this.#isWalking || !this.#diagram.partsOf(path).length) this.#walk(path);
    else if (own()) go();
    else this.#change({ found: path }, go);
  }

  /** @param {string} path */
  #walkFrom(path) {
    if (this.#diagram.partsOf(path).length) this.#walk(path);
    else this.#finder.focus(true);
  }

  /** @param {string} path */
  #walk(path) {
    const { trail } = this.#outlook.state;
    this.#noteCamera();
    this.#current = path;
    this.#change({ trail: trail.at(-1) === path ? trail : [...trail, path] }, () => this.#resume());
  }

  /** @param {number} length how much of the trail is left */
  #goBack(length) {
    this.#change({ trail: this.#outlook.state.trail.slice(0, length) }, () => this.#resume());
  }

  /**
   * @param {string} key
   * @param {boolean} isFolded
   */
  #fold(key, isFolded) {
    const { folds } = this.#outlook.state;
    const [sign] = this.#diagram.partsOf(key);
    const member = sign?.getAttribute("data-members")?.split(" ")[0] ?? "";
    const changes = { folds: { ...folds, [key]: isFolded }, found: undefined };
    // Folding a definition closes its box, even if that was opened the last time.
    for (const box of key.endsWith("{…}") ? Object.keys(changes.folds) : [])
      if (box.endsWith(`${key}.…`)) delete changes.folds[box];
    const { viewport } = this.#diagram;
    // Places keep the rest of the diagram still while a part of it is folded.
    const isPlaced = document.querySelector("#diagram svg[data-placed]") !== null;
    this.#change(changes, () => {
      if (isPlaced) return viewport.stay();
      const box = document.querySelector(`#diagram [data-box="${CSS.escape(key)}"]`);
      const part = box ?? [key, `${key}.…`, member].flatMap((it) => this.#diagram.partsOf(it))[0];
      viewport.open(part && viewport.middleOf(part));
    });
  }

  /**
   * @param {Parameters<Outlook["change"]>[0]} changes
   * @param {() => void} onArrival
   */
  #change(changes, onArrival) {
    this.#onArrival = onArrival;
    this.#outlook.change(changes);
  }

  /** Shows the whole diagram as it was left, or a neighbourhood around its centre. */
  #resume() {
    const [{ viewport }, { camera }] = [this.#diagram, this.#outlook.state];
    const centre = document.querySelector("#diagram .centre");
    if (camera && !this.#isWalking) {
      viewport.restore(camera);
      viewport.stay();
    } else viewport.open(centre ? viewport.middleOf(centre) : undefined);
    if (centre instanceof SVGElement && document.activeElement === document.body)
      centre.focus({ preventScroll: true });
  }

  #noteCamera() {
    if (this.#isWhole) this.#outlook.note({ camera: this.#diagram.viewport.camera });
  }
}
