// The page's frame. A `.split` shares its room among its `.pane`s in proportion to their `data-share`, whatever
// they hold, so that nothing moves while the game runs. A pane with a `data-name` can be folded away.

import { find, make } from "./dom.js";
import { recall, remember } from "./memory.js";

const LEAST_PIXELS = 80;
const KEY_PIXELS = 24;

const panes = [...document.querySelectorAll(".pane")].filter((it) => it instanceof HTMLElement);
/** @type {Map<HTMLElement, HTMLButtonElement>} */
const switches = new Map();

for (const pane of panes) {
  const share = Number(recall(`share of ${pane.id}`));
  pane.style.flexGrow = String(share >= 1 ? share : pane.dataset.share);
  pane.classList.toggle("folded", recall(`fold of ${pane.id}`) === true);
  if (pane.previousElementSibling) pane.append(sash(pane));
  const { name } = pane.dataset;
  if (!name) continue;
  pane.ariaLabel = name;
  const button = make("button", { title: "Fold or unfold it", onclick: () => toggleFold(pane.id) }, name);
  switches.set(pane, find("#switches", HTMLElement).appendChild(button));
}
arrange();

/**
 * Folds or unfolds a pane, and remembers that.
 * @param {string} id
 */
export function toggleFold(id) {
  remember(`fold of ${id}`, find(`#${id}`, HTMLElement).classList.toggle("folded"));
  arrange();
}

/**
 * Unfolds the pane that an element lies in.
 * @param {Element} element
 */
export function unfold(element) {
  const pane = element.closest(".pane.folded");
  if (pane) toggleFold(pane.id);
}

/**
 * Folds a pane, unless the designer has ever folded or unfolded it.
 * @param {string} id
 */
export function foldAtFirst(id) {
  if (recall(`fold of ${id}`) === null) find(`#${id}`, HTMLElement).classList.add("folded");
  arrange();
}

/**
 * Says whether the model has anything for a pane to show.
 * @param {string} id
 * @param {boolean} isNeeded
 */
export function offer(id, isNeeded) {
  find(`#${id}`, HTMLElement).hidden = !isNeeded;
  arrange();
}

/** @param {Element} pane */
function isOpen(pane) {
  return pane.matches(".pane:not([hidden], .folded)");
}

function arrange() {
  // The inner splits come first, as one that is empty may empty the one around it.
  for (const pane of panes.toReversed()) {
    if (pane.matches(".split")) pane.hidden = ![...pane.children].some(isOpen);
  }
  for (const [pane, button] of switches) {
    Object.assign(button, { hidden: pane.hidden, ariaPressed: String(isOpen(pane)) });
  }
}

/**
 * The edge between a pane and the open one before it.
 * @param {HTMLElement} pane
 */
function sash(pane) {
  const edge = make("div", { className: "sash", role: "separator", tabIndex: 0 });
  edge.ariaLabel = `Edge of ${pane.dataset.name ?? pane.ariaLabel}`;
  edge.onfocus = () => grip(pane, edge);
  edge.onpointerdown = (down) => {
    if (down.button !== 0) return;
    down.preventDefault();
    const { isRow, shift } = grip(pane, edge);
    edge.setPointerCapture(down.pointerId);
    edge.onpointermove = ({ x, y }) => shift(isRow ? x - down.x : y - down.y);
    edge.onpointerup = edge.onpointercancel = () => (edge.onpointermove = null);
  };
  edge.onkeydown = (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    grip(pane, edge).shift(/Left|Up/.test(event.key) ? -KEY_PIXELS : KEY_PIXELS);
  };
  return edge;
}

/**
 * Takes hold of an edge, which `shift` then moves by so many pixels from where it is now.
 * @param {HTMLElement} pane
 * @param {HTMLElement} edge
 */
function grip(pane, edge) {
  const split = pane.parentElement ?? pane;
  const open = panes.filter((it) => it.parentElement === split && isOpen(it));
  const pair = [open[open.indexOf(pane) - 1], pane];
  const isRow = getComputedStyle(split).flexDirection === "row";
  const [before, after] = pair.map((it) => (isRow ? it.offsetWidth : it.offsetHeight));
  const shares = pair.reduce((sum, it) => sum + Number(it.style.flexGrow), 0);
  const tell = (/** @type {number} */ part) => (edge.ariaValueNow = String(Math.round(100 * part)));
  edge.ariaOrientation = isRow ? "vertical" : "horizontal";
  tell(before / (before + after));

  const shift = (/** @type {number} */ pixels) => {
    const [least, most] = [Math.min(LEAST_PIXELS - before, 0), Math.max(after - LEAST_PIXELS, 0)];
    const part = (before + Math.min(Math.max(pixels, least), most)) / (before + after);
    [part, 1 - part].forEach((own, index) => {
      pair[index].style.flexGrow = String(shares * own);
      remember(`share of ${pair[index].id}`, shares * own);
    });
    tell(part);
  };
  return { isRow, shift };
}
