// The tools: selecting, a sign for each kind of node, and one for each kind of edge.

import { find, make, parseSvg } from "../dom.js";

/** @typedef {{name: string, group: "pointer" | "node" | "edge", hint: string, icon: string}} Tool */

const TIP = "M13 5l4 5-4 5";

/** @type {[Tool["group"], string, string, string][]} */
const ROWS = [
  ["pointer", "select", "click to change something, and drag to move it (Escape)", "M5 3l11 8-5 1-2 5Z"],
  ["node", "pool", "holds an amount", "M3 10a7 7 0 1 0 14 0a7 7 0 1 0-14 0"],
  ["node", "source", "makes things", "M10 3l7 13H3Z"],
  ["node", "drain", "destroys things", "M10 17l7-13H3Z"],
  ["node", "converter", "trades what flows in for what flows out", "M4 3l13 7-13 7ZM9 3v14"],
  ["node", "gate", "shares out what it gets", "M10 2l8 8-8 8-8-8Z"],
  ["node", "delay", "holds things for some steps", "M6 4h8L6 16h8Z"],
  ["node", "timer", "counts down", "M4 11a6 6 0 1 0 12 0a6 6 0 1 0-12 0M10 11V8M8 2h4"],
  ["node", "action", "makes several changes, all or none", "M11 2l-6 9h5l-1 7 6-9h-5Z"],
  ["node", "choice", "holds one row of a table", "M2 10l4-7h8l4 7-4 7H6Z"],
  ["node", "let", "names a formula", "M3.5 3.5h13v13h-13ZM7 8.5h6M7 11.5h6"],
  ["edge", "flow", "drag from one node to another to move things", `M2 10h15${TIP}`],
  [
    "edge",
    "condition",
    "drag from a value to the node that acts only while it passes a test",
    `M2 10h3m2.5 0h3m2.5 0h4${TIP}`,
  ],
  [
    "edge",
    "trigger",
    "drag from a node to the one that acts after it",
    `M2 10h1.5m2 0h1.5m2 0h1.5m2 0h1.5${TIP}`,
  ],
];

/** @type {Tool[]} */
export const TOOLS = ROWS.map(([group, name, hint, icon]) => ({ group, name, hint, icon }));

/** @param {string} path */
export function icon(path) {
  return parseSvg(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><path d="${path}"/></svg>`);
}

export class Palette {
  /** There is none while the diagram is played. @type {Tool | undefined} */
  tool;
  #element = make("div", {
    id: "palette",
    role: "toolbar",
    ariaLabel: "Palette",
    ariaOrientation: "vertical",
  });
  #play = make("button", { title: "A click fires a user node, or charts a value (E)" }, "Play");
  #draw = make("button", { title: "Add, join, change and delete nodes (E)" }, "Draw");
  /** @type {Map<Tool, HTMLButtonElement>} */
  #buttons = new Map();
  #onChoose;

  /**
   * @param {() => void} onChoose
   * @param {(event: PointerEvent) => void} onPress on a node's sign, which may be dragged to the diagram
   */
  constructor(onChoose, onPress) {
    this.#onChoose = onChoose;
    for (const tool of TOOLS) {
      const name = tool.name[0].toUpperCase() + tool.name.slice(1);
      const button = make(
        "button",
        { className: tool.group, title: `${name}: ${tool.hint}` },
        icon(tool.icon),
        name,
      );
      button.dataset.tool = tool.name;
      // A click that a key has made has no `detail`.
      button.onclick = ({ detail }) => void (detail || this.choose(tool.name));
      button.onpointerdown = (event) => {
        if (event.button !== 0) return;
        this.choose(tool.name);
        if (tool.group === "node") onPress(event);
      };
      this.#buttons.set(tool, this.#element.appendChild(button));
    }
    this.#play.onclick = () => this.choose("");
    this.#draw.onclick = () => this.choose("select");
    find("#drawing-tools", HTMLElement).append(make("span", { className: "words" }, this.#play, this.#draw));
    find("#viewport", HTMLElement).before(this.#element);
    this.show("");
  }

  /** @param {string} name */
  choose(name) {
    this.show(name);
    this.#onChoose();
  }

  /**
   * Changes the tool, and tells nobody.
   * @param {string} name
   */
  show(name) {
    this.tool = TOOLS.find((it) => it.name === name);
    for (const [tool, button] of this.#buttons) button.ariaPressed = String(tool === this.tool);
    [this.#play.ariaPressed, this.#draw.ariaPressed] = [String(!this.tool), String(Boolean(this.tool))];
    this.#element.hidden = !this.tool;
    find("#viewport", HTMLElement).dataset.tool = this.tool?.group ?? "";
  }
}
