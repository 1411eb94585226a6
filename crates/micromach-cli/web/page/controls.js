// The toolbar and the keyboard.

/** @import { Command, Send } from "./protocol.js" */
/** @import { Actions } from "./actions.js" */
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

/** @param {{send: Send, runner: Runner, actions: Actions, skin: Skin}} parts */
export function connectControls({ send, runner, actions, skin }) {
  const seed = find("#seed", HTMLInputElement);
  const sendPaused = (/** @type {Command} */ command) => {
    runner.pause();
    void send(command);
  };
  const restart = () => {
    seed.blur();
    sendPaused({ do: "restart", seed: seed.value });
  };
  find("#step", HTMLElement).onclick = () => sendPaused({ do: "forward", count: 1 });
  find("#back", HTMLElement).onclick = () => sendPaused({ do: "back" });
  find("#run", HTMLElement).onclick = () => runner.toggle();
  find("#resume", HTMLElement).onclick = () => sendPaused({ do: "resume" });
  find("#restart", HTMLElement).onclick = restart;
  find("#help", HTMLElement).onclick = () => find("#keys", HTMLDialogElement).showModal();
  seed.onkeydown = (event) => void (event.key === "Enter" && restart());

  const shortcuts = new Map([
    ["Home", () => sendPaused({ do: "goTo", moment: 0 })],
    ["End", () => sendPaused({ do: "goTo", moment: 2 ** 32 - 1 })],
    ["+", () => runner.changeSpeed(1)],
    ["=", () => runner.changeSpeed(1)],
    ["-", () => runner.changeSpeed(-1)],
    ["d", () => toggleFold("diagram-pane")],
  ]);
  for (const [key, id] of BUTTONS) shortcuts.set(key, () => find(`#${id}`, HTMLElement).click());

  document.addEventListener("keydown", (event) => {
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
  document.addEventListener("click", ({ detail, target }) => {
    if (
      detail &&
      target instanceof HTMLElement &&
      target.matches("button, summary, [type=checkbox], [type=range]")
    )
      target.blur();
  });
  const speed = find("#speed", HTMLElement);
  speed.onchange = () => speed.blur();
}

/** @param {KeyboardEvent} event */
function isForItsTarget({ target, key }) {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, select, textarea, [contenteditable], input:not([type=checkbox], [type=range])"))
    return true;
  return key === " " && target.matches("button, summary, [type=checkbox]");
}
