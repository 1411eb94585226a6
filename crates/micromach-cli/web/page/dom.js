// Making and changing elements. Text from a model only ever becomes text nodes.

/**
 * The element that a selector must find.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} parent
 * @returns {T}
 */
export function find(selector, type, parent = document) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[Tag]>>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, which spares the browser a layout.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * A message whose `quoted` parts are code.
 * @param {string} message
 */
export function prose(message) {
  return message.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

/**
 * Makes a function that fills `parent` anew only when its data has changed, so that focus and
 * selections last.
 * @template Data
 * @param {Element} parent
 * @param {(data: Data) => Node[]} build
 * @returns {(data: Data) => void}
 */
export function rebuilder(parent, build) {
  let shown = "";
  return (data) => {
    const key = JSON.stringify(data);
    if (key !== shown) parent.replaceChildren(...build(data));
    shown = key;
  };
}

/** @param {string} text */
export function parseSvg(text) {
  return find("svg", SVGSVGElement, new DOMParser().parseFromString(text, "image/svg+xml"));
}

/**
 * A cleared canvas's context, in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 */
export function freshContext(canvas, size) {
  const [width, height] = [
    Math.round(size.width * devicePixelRatio),
    Math.round(size.height * devicePixelRatio),
  ];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser has no canvas");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
