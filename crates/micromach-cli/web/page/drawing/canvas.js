// Turns what the pointer does on the diagram into gestures.

/** @import { Diagram } from "../diagram.js" */
/** @import { Tool } from "./palette.js" */
/** @import { Gesture, Point } from "./protocol.js" */

import { find } from "../dom.js";
import { centreOf } from "../viewport.js";
import { Palette } from "./palette.js";
import { Prompt, Sketch, arrow, shape } from "./sketch.js";

/** A pointer that moves less has clicked. */
const SLACK = 4;
/** These are in the diagram's units. */
const GRID = 10;
const RADIUS = 24;
const NEAR = 52;
/** Clear of a short arrow and its label, which must stay easy to click. */
const HANDLE = { x: 18, y: -29 };

/**
 * @typedef {object} Listener
 * @property {(part: Element | null) => void} pick
 * @property {(gesture: Gesture) => Promise<string | undefined>} draw gives why it is refused
 * @property {(message: string) => void} complain
 */

export class Canvas {
  palette;
  #frame = find("#viewport", HTMLElement);
  #diagram;
  #listener;
  #sketch;
  /** The node that would be added, or the handle from which a flow is dragged. */
  #hover;
  /** @type {{part: Element, centre: Point}[]} */
  #nodes = [];
  /** @type {Element | undefined} */
  #handled;
  /** @type {Prompt | undefined} */
  #prompt;
  /** Ends the drag that is under way. @type {(() => void) | undefined} */
  #stop;

  /**
   * @param {Diagram} diagram
   * @param {Listener} listener
   */
  constructor(diagram, listener) {
    this.#diagram = diagram;
    this.#listener = listener;
    this.#sketch = new Sketch(diagram.viewport);
    this.#hover = this.#sketch.group();
    this.palette = new Palette(
      () => {
        this.#prompt?.leave();
        this.#hover.replaceChildren();
        listener.pick(null);
      },
      (down) => this.#track(down, { end: (up) => this.#add(up) }),
    );
    diagram.viewport.takeOver = (down, target) => this.#press(down, target);
    diagram.viewport.onMove(() => this.#prompt?.follow());
    diagram.onPicture((svg) => {
      this.#nodes = [...svg.querySelectorAll(".node")].map((part) => ({ part, centre: centreOf(part) }));
      if (this.#handled) this.#hover.replaceChildren();
    });
    this.#frame.addEventListener("pointermove", (event) => this.#point(event));
    this.#frame.addEventListener("pointerleave", () => this.#hover.replaceChildren());
  }

  /** Gives up a drag, and tells whether there was one. */
  cancel() {
    const stop = this.#stop;
    stop?.();
    return stop !== undefined;
  }

  /**
   * @param {PointerEvent} down
   * @param {Element} target
   */
  #press(down, target) {
    this.#prompt?.leave();
    if (target.closest("[data-fold]")) return false;
    const { tool } = this.palette;
    const part = target.closest("[data-written], .node");
    const click = (/** @type {PointerEvent} */ up) => this.#click(part, up);
    if (tool && this.#handled && target.closest(".handle")) this.#connect(down, this.#handled, "flow");
    else if (tool?.group === "edge" && part?.hasAttribute("data-path")) this.#connect(down, part, tool.name);
    else if (tool && part?.matches(".node")) this.#move(down, part);
    else {
      // A drag from anywhere else pans, and in play a click does what it always does.
      this.#track(down, { click: tool?.group === "node" && !part ? (up) => this.#add(up) : click });
      return Boolean(tool && part);
    }
    return true;
  }

  /**
   * A closed box has no card, and opens as it does in play.
   * @param {Element | null} part
   * @param {PointerEvent} up
   */
  #click(part, up) {
    this.#listener.pick(part);
    if (this.palette.tool && part?.matches(".closed")) this.#diagram.click(part, up);
  }

  /**
   * Follows a press until it is let go.
   * @param {PointerEvent} down
   * @param {{move?: (event: PointerEvent) => void, end?: (event: PointerEvent) => void,
   *   click?: (event: PointerEvent) => void, cancel?: () => void}} drag
   */
  #track(down, drag) {
    const listening = new AbortController();
    let hasMoved = false;
    const finish = () => {
      listening.abort();
      this.#stop = undefined;
      this.#frame.classList.remove("dragging");
    };
    const on = (
      /** @type {"pointermove" | "pointerup" | "pointercancel"} */ type,
      /** @type {(event: PointerEvent) => void} */ hear,
    ) =>
      addEventListener(type, (event) => event.pointerId === down.pointerId && hear(event), {
        signal: listening.signal,
      });
    this.cancel();
    this.#stop = () => {
      finish();
      drag.cancel?.();
    };
    on("pointercancel", () => this.cancel());
    on("pointermove", (event) => {
      hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLACK;
      if (!hasMoved || !drag.move) return;
      this.#frame.classList.add("dragging");
      this.#hover.replaceChildren();
      drag.move(event);
    });
    on("pointerup", (event) => {
      finish();
      if (hasMoved) return drag.end?.(event);
      drag.cancel?.();
      drag.click?.(event);
    });
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const { tool } = this.palette;
    if (!tool || this.#frame.matches(".dragging")) return;
    const point = this.#diagram.viewport.toDiagram(event);
    const near = tool.group === "pointer" ? this.#nodeNear(point, NEAR) : undefined;
    if (near?.part === this.#handled && near && this.#hover.firstChild) return;
    this.#handled = near?.part;
    this.#hover.replaceChildren();
    if (tool.group === "node") this.#hover.append(ghost(tool, this.#snapped(point)));
    if (near && !near.part.matches(".closed")) this.#hover.append(handle(near.centre));
  }

  /** @param {PointerEvent} up */
  #add(up) {
    const { tool } = this.palette;
    const under = document.elementFromPoint(up.clientX, up.clientY);
    if (tool?.group !== "node" || !under || !this.#frame.contains(under) || !this.#canPlace()) return;
    const [point, within] = [this.#snapped(this.#diagram.viewport.toDiagram(up)), boxAround(under)];
    const drawing = this.#sketch.group();
    drawing.append(ghost(tool, point));
    this.#hover.replaceChildren();
    this.palette.show("select");
    const field = {
      label: within ? `${tool.name} in ${within}` : tool.name,
      placeholder: "its name",
      value: "",
    };
    this.#prompt = new Prompt(field, drawing, (typed) =>
      this.#listener.draw({ do: "add", kind: tool.name, name: asName(typed), within, ...point }),
    );
  }

  /**
   * @param {PointerEvent} down
   * @param {Element} node
   */
  #move(down, node) {
    const { viewport } = this.#diagram;
    const [path, start, grip] = [pathOf(node), centreOf(node), viewport.toDiagram(down)];
    const placeAt = (/** @type {PointerEvent} */ event) => {
      const { x, y } = viewport.toDiagram(event);
      return this.#snapped({ x: start.x + x - grip.x, y: start.y + y - grip.y }, node);
    };
    const copy = shape("g", { class: node.getAttribute("class") ?? "" });
    copy.append(...[...node.children].map((it) => it.cloneNode(true)));
    const edges = [...document.querySelectorAll("#diagram [data-from]")].flatMap((edge) => {
      const ends = ["from", "to"].map((end) => edge.getAttribute(`data-${end}`) ?? "");
      return ends.includes(path) ? [{ edge, ends }] : [];
    });
    const [drawing, lifted] = [this.#sketch.group(), [node, ...edges.map((it) => it.edge)]];
    const cancel = () => {
      drawing.remove();
      for (const part of lifted) part.classList.remove("lifted");
    };
    this.#track(down, {
      cancel,
      click: (up) => this.#click(node, up),
      move: (event) => {
        const place = placeAt(event);
        copy.setAttribute("transform", `translate(${place.x} ${place.y})`);
        const lines = edges.map(({ edge, ends }) => {
          const [from, to] = ends.map((end) =>
            end === path ? place : centreOf(this.#diagram.partsOf(end)[0] ?? node),
          );
          const line = shape("g", { class: `edge ${edge.classList[1]}` });
          line.append(...arrow(from, to, [RADIUS, RADIUS]));
          return line;
        });
        drawing.replaceChildren(...lines, copy);
        for (const part of lifted) part.classList.add("lifted");
      },
      end: (event) => {
        const { x, y } = placeAt(event);
        if (!this.#canPlace()) return cancel();
        void this.#listener.draw({ do: "move", places: [[path, x, y]] }).finally(cancel);
      },
    });
  }

  /**
   * @param {PointerEvent} down
   * @param {Element} origin
   * @param {string} kind
   */
  #connect(down, origin, kind) {
    const { viewport } = this.#diagram;
    const start = origin.matches(".node") ? centreOf(origin) : viewport.middleOf(origin);
    const drawing = this.#sketch.group(`edge ${kind}`);
    const aim = (/** @type {PointerEvent} */ event) => {
      const point = viewport.toDiagram(event);
      const under = document.elementFromPoint(event.clientX, event.clientY)?.closest("#diagram .node");
      const part = under ?? this.#nodeNear(point, RADIUS + GRID)?.part;
      const target = part && pathOf(part) !== pathOf(origin) ? part : undefined;
      const end = target ? centreOf(target) : point;
      drawing.replaceChildren(...arrow(start, end, [RADIUS, target ? RADIUS : 0]));
      if (target) drawing.append(shape("circle", { class: "target", cx: end.x, cy: end.y, r: RADIUS + 5 }));
      return target;
    };
    this.#track(down, {
      cancel: () => drawing.remove(),
      click: (up) => this.#click(origin, up),
      move: aim,
      end: (event) => {
        const target = aim(event);
        if (!target) return drawing.remove();
        const [from, to] = [pathOf(origin), pathOf(target)];
        const write = (/** @type {string} */ label) =>
          this.#listener.draw({ do: "connect", kind, from, to, label });
        const field =
          kind === "flow"
            ? { label: "rate", placeholder: "1", value: "" }
            : { label: `while ${from}`, placeholder: "", value: "> 0" };
        if (kind === "trigger") void write("").finally(() => drawing.remove());
        else this.#prompt = new Prompt(field, drawing, write);
      },
    });
  }

  #canPlace() {
    const { heedsPlaces } = this.#diagram;
    if (!heedsPlaces)
      this.#listener.complain("Neighbours have no places: go back to the whole diagram first.");
    return heedsPlaces;
  }

  /**
   * @param {Point} point
   * @param {number} reach
   */
  #nodeNear(point, reach) {
    let nearest;
    for (const node of this.#nodes) {
      const distance = Math.hypot(node.centre.x - point.x, node.centre.y - point.y);
      if (distance < reach) [nearest, reach] = [node, distance];
    }
    return nearest;
  }

  /**
   * In line with another node if it nearly is, and else on the grid.
   * @param {Point} point
   * @param {Element} [moved]
   * @returns {Point}
   */
  #snapped(point, moved) {
    const along = (/** @type {"x" | "y"} */ axis) => {
      const other = this.#nodes.find(
        (it) => it.part !== moved && Math.abs(it.centre[axis] - point[axis]) < GRID,
      );
      return other ? Math.round(other.centre[axis]) : Math.round(point[axis] / GRID) * GRID;
    };
    return { x: along("x"), y: along("y") };
  }
}

/**
 * Words with spaces between them become one name.
 * @param {string} typed
 */
export function asName(typed) {
  return typed.trim().replace(/\s+/g, "_");
}

/** @param {Element} part */
function pathOf(part) {
  return part.getAttribute("data-path") ?? "";
}

/**
 * The path of the instance whose box this is. Its button for folding follows the box, and has the path.
 * @param {Element} part
 */
function boxAround(part) {
  let next = part.matches(".box") ? part.nextElementSibling : null;
  while (next && !next.hasAttribute("data-fold")) next = next.nextElementSibling;
  return next?.getAttribute("data-fold")?.replace(/\.…$/, "") ?? "";
}

/**
 * @param {Tool} tool
 * @param {Point} point
 */
function ghost({ icon }, { x, y }) {
  return shape("path", {
    class: "ghost",
    d: icon,
    transform: `translate(${x} ${y}) scale(3) translate(-10 -10)`,
  });
}

/** @param {Point} centre */
function handle({ x, y }) {
  const group = shape("g", { class: "handle", transform: `translate(${x + HANDLE.x} ${y + HANDLE.y})` });
  const title = Object.assign(shape("title", {}), { textContent: "Drag to another node to make a flow" });
  group.append(title, shape("circle", { r: 9 }), shape("path", { d: "M-5 0H5M1-4L5 0L1 4" }));
  return group;
}
