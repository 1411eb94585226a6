// A small panel that floats by what has opened it, and goes at Escape or a click elsewhere.

import { make } from "../dom.js";

/**
 * @param {string} id
 * @param {Node[]} children
 */
export function makeMenu(id, ...children) {
  const menu = make("div", { id, className: "menu", popover: "auto" }, ...children);
  document.body.append(menu);
  return menu;
}

/**
 * Shows a menu below an element, or as near to there as the window lets it be.
 * @param {HTMLElement} menu
 * @param {Element} anchor
 */
export function showMenu(menu, anchor) {
  const { left, bottom } = anchor.getBoundingClientRect();
  if (!menu.matches(":popover-open")) menu.showPopover();
  const fitted = (/** @type {number} */ at, /** @type {number} */ most) =>
    `${Math.max(4, Math.min(at, most - 4))}px`;
  menu.style.left = fitted(left, innerWidth - menu.offsetWidth);
  menu.style.top = fitted(bottom + 4, innerHeight - menu.offsetHeight);
}

/**
 * A button that opens and closes a menu. Tab goes from it into the menu.
 * @param {HTMLElement} menu
 * @param {Partial<HTMLButtonElement>} properties
 * @param {string} text
 */
export function menuButton(menu, properties, text) {
  const button = make("button", { ...properties, popoverTargetElement: menu }, text);
  // The menu has a size only once the browser has opened it, which is before the next frame.
  menu.addEventListener("beforetoggle", () =>
    requestAnimationFrame(() => menu.matches(":popover-open") && showMenu(menu, button)),
  );
  return button;
}
