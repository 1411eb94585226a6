// Small helpers for the page's elements.

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement}
 */
export function find(selector, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Leaves a text that is right alone, so that a click or a selection on it is not lost.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} text What the bar at the top says, or nothing to hide it. */
export function notify(text) {
  write(find("#notice"), text);
  find("#notice").hidden = text === "";
}

/**
 * Shows the dialog, in place of whatever it showed.
 * @param {{ title: string, figure?: string, message: string, isFinal?: boolean }} words A final one cannot be dismissed.
 * @param {Record<string, (() => void) | null>} choices What each button does.
 */
export function ask({ title, figure = "", message, isFinal = false }, choices) {
  const dialog = /** @type {HTMLDialogElement} */ (find("#dialog"));
  write(find("#title"), title);
  write(find("#figure"), figure);
  write(find("#message"), message);
  const buttons = Object.entries(choices).map(([textContent, action]) => {
    const onclick = () => {
      dialog.onclose = null;
      dialog.close();
      action?.();
    };
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
  });
  find("#choices").replaceChildren(...buttons);
  dialog.onclose = isFinal ? () => dialog.showModal() : null;
  if (!dialog.open) dialog.showModal();
}

/** @param {string} record */
export function download(record) {
  const href = `data:application/json,${encodeURIComponent(record)}`;
  Object.assign(document.createElement("a"), { href, download: "sparks-save.json" }).click();
}
