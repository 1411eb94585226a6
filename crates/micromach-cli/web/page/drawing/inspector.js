// The card beside a selected node or edge, in which its name, modifiers, options and label are changed.

/** @import { Selection } from "./protocol.js" */

import { find, make, prose } from "../dom.js";

/** Each field's label, what it is when it is left empty, and what it means. */
const FIELDS = new Map([
  ["at", ["at", "0", "What it starts with"]],
  ["min", ["min", "0", "The least that flows leave in it"]],
  ["max", ["max", "none", "The most that it holds"]],
  ["add", ["add", "0", "A bonus that counts in its value, and cannot be spent"]],
  ["of", ["of", "", "A definition, to make each unit an instance; a unit; or a choice's table"]],
  ["by", ["by", "1", "How many steps it holds what it gets"]],
  ["every", ["every", "1", "It is asked only in every so many steps"]],
  ["rate", ["rate", "1", "Such as 3, 2 * level, 1..6, all, or 5|10 for 5 in every tenth step"]],
  ["test", ["while", "", "Such as > 0 or == 3"]],
  ["formula", ["=", "", "A formula, such as ceil(15 * 1.15 ^ owned)"]],
]);
const FIELD_ORDER = ["at", "max", "min", "add", "of"];

const MEANINGS = new Map([
  ["passive", "Acts when it is triggered"],
  ["user", "Acts when the player says so"],
  ["auto", "Acts in every step"],
  ["start", "Acts in the first step"],
  ["pull", "Works the flows that reach it"],
  ["push", "Works the flows that leave it"],
  ["any", "Moves as much as it can"],
  ["all", "Moves all that its flows ask for, or nothing"],
  ["instant", "Pays and delivers at once"],
  ["random", "Picks an output by luck"],
  ["real", "Holds fractions"],
]);

/**
 * Each gives whether the change was made.
 * @typedef {object} Listener
 * @property {(word: string, isOn: boolean) => Promise<boolean>} modify
 * @property {(field: string, text: string) => Promise<boolean>} set with the field `name`, it renames
 * @property {() => void} remove
 */

export class Inspector {
  element = make("div", { id: "inspector", className: "card", role: "group", hidden: true });
  #complaint = make("p", { className: "complaint", role: "alert" });
  /** @type {Map<string, Field>} */
  #fields = new Map();
  /** @type {Map<string, HTMLButtonElement>} */
  #words = new Map();
  /** What the card's controls are for, so that it is built anew only for other ones. */
  #form = "";
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    find("#diagram-pane", HTMLElement).append(this.element);
  }

  /**
   * @param {Selection | null} selection
   * @param {boolean} isSame whether it is the statement that is shown, so that what is typed should stay
   */
  show(selection, isSame) {
    this.element.hidden = !selection;
    if (!selection) return void (this.#form = "");
    const fields = [...(selection.name ? [{ name: "name", text: selection.name }] : []), ...selection.fields];
    const form = JSON.stringify([selection.kind, fields.map((it) => it.name)]);
    if (form !== this.#form || !isSame) this.#build(selection, fields);
    this.#form = form;
    for (const { name, text } of fields) this.#fields.get(name)?.show(text);
    const chosen = selection.modifiers.map((it) => it.chosen);
    for (const [word, button] of this.#words) button.ariaPressed = String(chosen.includes(word));
  }

  /** @param {string} message */
  complain(message) {
    this.#complaint.replaceChildren(...prose(message));
  }

  /** Starts typing in the first field. */
  focus() {
    const field = this.#fields.get("rate") ?? this.#fields.get("test") ?? [...this.#fields.values()][0];
    field?.input.focus();
    field?.input.select();
  }

  /**
   * @param {Selection} selection
   * @param {{name: string}[]} fields
   */
  #build({ kind, modifiers, reach }, fields) {
    this.#fields.clear();
    this.#words.clear();
    this.complain("");
    const names = fields.map((it) => it.name);
    const lead = names.filter((it) => it === "name" || (!names.includes("name") && names.length === 1));
    const rest = names.filter((it) => !lead.includes(it));
    rest.sort((a, b) => FIELD_ORDER.indexOf(a) - FIELD_ORDER.indexOf(b));
    const remove = make("button", { title: "Delete it (Delete)", onclick: this.#listener.remove }, "Delete");
    const rows = [
      [make("b", {}, kind), ...lead.map((it) => this.#field(it).input), remove],
      modifiers.map(({ words }) =>
        make("span", { className: "words" }, ...words.flatMap((it) => this.#word(it, words))),
      ),
      rest.map((it) => this.#field(it)).map(({ label, input }) => make("label", {}, label, input)),
      reach ? [make("span", { className: "quiet" }, ...prose(reach))] : [],
    ];
    const filled = rows.filter((row) => row.length).map((row) => make("div", {}, ...row));
    this.element.ariaLabel = `The selected ${kind}`;
    this.element.replaceChildren(...filled, this.#complaint);
  }

  /**
   * @param {string} word
   * @param {string[]} group
   */
  #word(word, group) {
    if (!word) return [];
    const button = make("button", { title: MEANINGS.get(word) ?? "" }, word);
    button.onclick = () => void this.#listener.modify(word, group[0] !== "" || button.ariaPressed !== "true");
    this.#words.set(word, button);
    return [button];
  }

  /** @param {string} name */
  #field(name) {
    const field = new Field(
      name,
      (typed) => this.#listener.set(name, typed),
      () => this.complain(""),
    );
    this.#fields.set(name, field);
    return field;
  }
}

/** Sends what is typed on Enter, or when it is left. What is refused stays, to be mended. */
class Field {
  #written = "";
  /** What it last showed or sent, which need not be sent again. */
  #known = "";
  #waiting = 0;

  /**
   * @param {string} name
   * @param {(typed: string) => Promise<boolean>} onSend
   * @param {() => void} onCancel
   */
  constructor(name, onSend, onCancel) {
    const [label, placeholder, title] = FIELDS.get(name) ?? [name, "", ""];
    const input = make("input", {
      name,
      placeholder,
      title,
      ariaLabel: name,
      spellcheck: false,
      autocomplete: "off",
    });
    this.label = label;
    this.input = input;
    const send = async () => {
      if (input.value === this.#known) return true;
      this.#known = input.value;
      this.#waiting++;
      const isTaken = await onSend(input.value);
      this.#waiting--;
      if (isTaken) this.show(this.#written);
      else this.#known = this.#written;
      return isTaken;
    };
    // Going to another window leaves nothing half typed in the model.
    input.onblur = () => void (document.activeElement !== input && input.isConnected && send());
    input.onkeydown = async ({ key, isComposing }) => {
      if (key === "Escape") {
        input.value = this.#known = this.#written;
        onCancel();
      }
      if (key === "Escape" || (key === "Enter" && !isComposing && (await send()))) input.blur();
    };
  }

  /** @param {string} written */
  show(written) {
    this.#written = written.replace(/\s*\n\s*/g, " ");
    const isAtRest = !this.#waiting && this.input.value === this.#known;
    if (isAtRest && this.#known !== this.#written) this.input.value = this.#known = this.#written;
  }
}
