// Several panels in one place, of which one shows.

import { make } from "./dom.js";
import { unfold } from "./panes.js";

/**
 * Fills a list with a tab for each panel, and shows the first panel that is not hidden. A panel's label names it.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} panels
 */
export function makeTabs(list, panels) {
  const choose = (/** @type {HTMLElement | undefined} */ chosen) =>
    panels.forEach((panel, index) => {
      panel.hidden = panel !== chosen;
      tabs[index].ariaSelected = String(panel === chosen);
    });
  const tabs = panels.map((panel) => {
    panel.role = "tabpanel";
    panel.onselect = (event) => void (event.target === panel && choose(panel));
    return make("button", { role: "tab", onclick: () => choose(panel) }, panel.ariaLabel ?? "");
  });
  list.replaceChildren(...tabs);
  choose(panels.find((panel) => !panel.hidden) ?? panels[0]);
}

/**
 * Brings a panel into sight.
 * @param {HTMLElement} panel
 */
export function showPanel(panel) {
  unfold(panel);
  panel.dispatchEvent(new Event("select"));
}
