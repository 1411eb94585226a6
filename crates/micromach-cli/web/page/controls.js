// The toolbar and the keyboard.

/** @import { Send } from "./protocol.js" */
/** @import { Actions } from "./actions.js" */
/** @import { Editor } from "./drawing/editor.js" */
/** @import { Runner } from "./runner.js" */
/** @import { Skin } from "./skin.js" */

import { find } from "./dom.js";
import { toggleFold } from "./panes.js";

/** Keys that stand for a button. */
const BUTTONS = new Map([
  ["ArrowRight", "step"],
  ["s", "step"],
  ["ArrowLeft", "back"],
  ["b", "back"],
  [" ", "run"],
  ["r", "restart"],
  ["f", "zoom-fit"],
  ["v", "verify"],
  ["o", "open-trace"],
  ["?", "help"],
]);

/** @param {{send: Send, runner: Runner, actions: Actions, skin: Skin, editor: Editor}} parts */
export function connectControls({ send, runner, actions, skin, editor }) {
  const seed = find("#seed", HTMLInputElement);
  const restart = () => {
    seed.blur();
    void send({ do: "restart", seed: seed.value });
  };
  find("#step", HTMLElement).onclick = () => send({ do: "forward", count: 1 });
  find("#back", HTMLElement).onclick = () => send({ do: "back" });
  find("#restart", HTMLElement).onclick = restart;
  find("#help", HTMLElement).onclick = () => find("#keys", HTMLDialogElement).showModal();
  seed.onkeydown = (event) => void (event.key === "Enter" && restart());

  const shortcuts = new Map([
    ["Home", () => send({ do: "goTo", moment: 0 })],
    ["End", () => send({ do: "goTo", moment: 2 ** 32 - 1 })],
    ["+", () => runner.changeSpeed(1)],
    ["=", () => runner.changeSpeed(1)],
    ["-", () => runner.changeSpeed(-1)],
    ["e", () => editor.toggle()],
    ["d", () => toggleFold("diagram-pane")],
  ]);
  for (const [key, id] of BUTTONS) shortcuts.set(key, () => find(`#${id}`, HTMLElement).click());

  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Escape" && target instanceof HTMLInputElement && target.matches(".terse")) {
      target.value = target.defaultValue;
      target.dispatchEvent(new Event("input"));
      target.blur();
    }
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isForItsTarget(event))
      return;
    // By its place, since Shift changes what a digit's key types.
    const row = actions.rows[Number(/^Digit([1-9])$/.exec(event.code)?.[1]) - 1];
    const shortcut = shortcuts.get(event.key.length === 1 ? event.key.toLowerCase() : event.key);
    if (!skin.pressKey(event.key)) {
      if (shortcut) shortcut();
      else if (row) (event.shiftKey ? row.activate : row.fire).click();
      else return;
    }
    event.preventDefault();
  });
  // A control that was worked by the mouse lets go, so that the next Space runs the game.
  document.addEventListener(
    "click",
    ({ detail, target }) => {
      const control =
        target instanceof Element && target.closest("button, summary, [type=checkbox], [type=range]");
      if (detail && control instanceof HTMLElement) control.blur();
    },
    { capture: true },
  );
}

/** @param {KeyboardEvent} event */
function isForItsTarget({ target, key }) {
  if (!(target instanceof Element)) return false;
  // A number or a path has no spaces, so Space still runs and pauses.
  if (key === " " && target.matches(".terse")) return false;
  if (target.closest("dialog, select, textarea, [contenteditable], input:not([type=checkbox], [type=range])"))
    return true;
  return key === " " && target.matches("button, summary, [type=checkbox]");
}
