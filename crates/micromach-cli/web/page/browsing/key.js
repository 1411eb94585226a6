// The key to the diagram's signs, which the server draws as it draws the diagram.

import { make, parseSvg } from "../dom.js";
import { makeMenu, menuButton, showMenu } from "./menu.js";

export function keyButton() {
  const colours = make(
    "p",
    { className: "quiet" },
    "Yellow: active in the last step. Green: would fire if you clicked it. Blue: activated for the next step.",
  );
  const menu = makeMenu("key", colours);
  const button = menuButton(menu, { id: "show-key", title: "What the signs mean (K)" }, "Key");
  button.onclick = async () => {
    if (menu.querySelector("svg")) return;
    const svg = parseSvg(await (await fetch("key.svg")).text());
    menu.replaceChildren(svg, colours);
    if (menu.matches(":popover-open")) showMenu(menu, button);
  };
  return button;
}
