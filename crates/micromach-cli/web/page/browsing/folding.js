// The list of what can be folded, and that of the members of a folded sign.

/** @import { Model, View } from "../protocol.js" */
/** @import { Foldable } from "./protocol.js" */

import { make, setText } from "../dom.js";
import { brief } from "../numbers.js";
import { makeMenu, menuButton, showMenu } from "./menu.js";

/** Of each kind. The rest are reached by Find. */
const MOST_LISTED = 200;
const HEADINGS = { definition: "Definitions", family: "Families", box: "Boxes" };

export class FoldMenu {
  #menu = makeMenu("folds");
  button = menuButton(
    this.#menu,
    { id: "fold", title: "Fold a family, definition or box into one sign" },
    "Fold",
  );
  #fold;

  /** @param {(key: string, isFolded: boolean) => void} fold */
  constructor(fold) {
    this.#fold = fold;
  }

  /** @param {Foldable[]} foldables */
  show(foldables) {
    const focused = this.#menu.querySelector("input:focus")?.getAttribute("name");
    const item = (/** @type {Foldable} */ { key, kind, size, isFolded }) => {
      const box = make("input", { type: "checkbox", name: key, checked: isFolded });
      box.onchange = () => this.#fold(key, box.checked);
      const name = make("code", {}, key.replace(/(\{…\}|\.…)$/, ""));
      const count = make("span", { className: "quiet" }, kind === "box" ? "" : `×${size}`);
      return make("li", {}, make("label", {}, box, name, count));
    };
    const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
      const all = foldables.filter((it) => it.kind === kind);
      const list = make("ul", {}, ...all.slice(0, MOST_LISTED).map(item));
      return all.length ? [make("h2", {}, heading), list, ...rest(all.length)] : [];
    });
    const nothing = make("p", { className: "quiet" }, "This view has no family or instance to fold.");
    this.#menu.replaceChildren(...(sections.length ? sections : [nothing]));
    [...this.#menu.querySelectorAll("input")].find(({ name }) => name === focused)?.focus();
  }
}

export class MemberMenu {
  #menu = makeMenu("members");
  /** Where each path stands among the model's quantities. @type {Map<string, number>} */
  #indices = new Map();
  /** @type {{path: string, button: HTMLElement, value: HTMLElement}[]} */
  #rows = [];
  /** @type {Parameters<MemberMenu["show"]> | undefined} */
  #shown;
  #deeds;

  /**
   * @param {{press: (path: string, event: MouseEvent) => void, unfold: (key: string) => void,
   *   walk: (path: string) => void}} deeds
   */
  constructor(deeds) {
    this.#deeds = deeds;
  }

  /** @param {Model} model */
  load(model) {
    this.#indices = new Map(model.quantities.map(({ path }, index) => [path, index]));
    this.#close();
  }

  /**
   * Lists the members of a sign. A click on one is a click on that node.
   * @param {Element} sign
   * @param {string | null | undefined} key that of the fold which has gathered them
   */
  open(sign, key) {
    const [path, members] = [
      sign.getAttribute("data-path") ?? "",
      sign.getAttribute("data-members")?.split(" ") ?? [],
    ];
    this.#rows = members.slice(0, MOST_LISTED).map((member) => {
      const value = make("span");
      const button = make(
        "button",
        { onclick: (event) => this.#deeds.press(member, event) },
        make("code", {}, member),
        value,
      );
      return { path: member, button, value };
    });
    const button = (/** @type {string} */ text, /** @type {() => void} */ deed) =>
      make("button", { onclick: () => (this.#close(), deed()) }, text);
    const deeds = sign.matches(".centre") ? [] : [button("Neighbours", () => this.#deeds.walk(path))];
    if (key && !sign.matches(".centre")) deeds.unshift(button("Unfold", () => this.#deeds.unfold(key)));
    this.#menu.replaceChildren(
      make("h2", {}, make("code", {}, path), ...deeds),
      make("ul", {}, ...this.#rows.map((row) => make("li", {}, row.button))),
      ...rest(members.length),
    );
    // The release that has led here must be over, or it would count as a click elsewhere.
    setTimeout(() => {
      showMenu(this.#menu, sign);
      if (this.#shown) this.show(...this.#shown);
    });
  }

  /**
   * @param {View} view
   * @param {Map<string, string>} selected the values of the selected instances
   */
  show(view, selected) {
    this.#shown = [view, selected];
    for (const { path, button, value } of this.#menu.matches(":popover-open") ? this.#rows : []) {
      const amount = selected.get(path) ?? view.values[this.#indices.get(path) ?? -1];
      const refusal = Object.hasOwn(view.refusals, path) ? view.refusals[path] : "";
      setText(value, amount ? brief(amount) : "");
      button.classList.toggle("quiet", refusal !== "");
      button.title = refusal;
    }
  }

  #close() {
    if (this.#menu.matches(":popover-open")) this.#menu.hidePopover();
  }
}

/** @param {number} count */
function rest(count) {
  return count > MOST_LISTED
    ? [make("p", { className: "quiet" }, `and ${count - MOST_LISTED} more, which Find reaches`)]
    : [];
}
