// The text pane: a choice of file, its text, its errors and warnings, and saving.

/** @import { Desk } from "./desk.js" */
/** @import { Problem, Selection, Texts } from "./protocol.js" */

import { find, make, prose, rebuilder } from "../dom.js";
import { Code } from "./code.js";
import { ask, reason } from "./desk.js";
import { Draft } from "./draft.js";
import { inverse, shifted, spliceBetween } from "./splice.js";

/** The text is checked once the keys have rested for so long. */
const REST_MILLISECONDS = 120;

/**
 * @typedef {object} Listener
 * @property {() => void} typed
 * @property {() => void} saved
 * @property {(file: number, offset: number) => void} pointed the caret, in the text as it is on disk
 */

export class Pane {
  /** @type {Draft | undefined} */
  draft;
  /** @type {Draft[]} */
  #drafts = [];
  #code = new Code((text, caret) => this.#type(text, caret));
  #chooser = make("select", { ariaLabel: "File" });
  #discard = make("button", { title: "Go back to the text on disk; Undo brings yours back" }, "Discard");
  #save = make("button", { title: "Write the file, and let the game take it (Ctrl+S)" }, "Save");
  #both = make("button", {}, "Show both");
  #message = make("span");
  #alert = make("p", { className: "alert", role: "alert" }, this.#message, this.#both);
  #problems = make("ul", { className: "problems" });
  #refusal = "";
  #timer = 0;
  #isChecking = false;
  #desk;
  #listener;

  #showFiles = rebuilder(this.#chooser, (/** @type {string[]} */ names) => names.map((it) => new Option(it)));
  #showProblems = rebuilder(this.#problems, (/** @type {Problem[]} */ problems) =>
    problems.map((problem) => this.#listed(problem)),
  );

  /**
   * @param {Desk} desk
   * @param {Listener} listener
   */
  constructor(desk, listener) {
    this.#desk = desk;
    this.#listener = listener;
    const bar = make("div", { className: "bar" }, this.#chooser, this.#discard, this.#save);
    const editor = make("div", { id: "editor" }, bar, this.#code.element, this.#alert, this.#problems);
    find("#text-pane", HTMLElement).append(editor);
    this.#chooser.onchange = () => this.#open(this.#drafts[this.#chooser.selectedIndex]);
    this.#save.onclick = () => this.save();
    this.#discard.onclick = () => this.#settle((draft) => draft.file.text);
    this.#both.onclick = () => this.#settle((draft) => draft.both || draft.text);
    for (const type of ["click", "keyup"]) this.#code.area.addEventListener(type, () => this.#point());
    addEventListener("beforeunload", (event) => {
      if (this.#drafts.some((it) => it.isChanged)) event.preventDefault();
    });
    addEventListener("storage", ({ key }) => {
      const draft = this.#drafts.find((it) => it.key === key);
      draft?.recall();
      if (draft) this.#show();
    });
  }

  /** @param {Texts} texts */
  async load({ files }) {
    const known = new Map(this.#drafts.map((it) => [it.file.id, it]));
    this.#drafts = files.map((file) => Object.assign(known.get(file.id) ?? new Draft(file), { file }));
    if (!this.draft || !this.#drafts.includes(this.draft)) this.draft = this.#drafts[0];
    for (const draft of this.#drafts) await this.#catchUp(draft);
    this.#show();
  }

  /**
   * Marks a statement.
   * @param {Selection | null} selection
   * @param {boolean} goesThere
   */
  choose(selection, goesThere) {
    const draft = this.#drafts.find((it) => it.file.index === selection?.at[0]);
    if (draft && goesThere && draft !== this.draft) this.#open(draft);
    if (!selection || !draft || draft !== this.draft) return this.#code.choose(undefined);
    const typing = spliceBetween(draft.file.text, draft.text);
    const [start, end] = selection.range.map((offset) => shifted(offset, typing));
    this.#code.choose([start, end]);
    if (goesThere) this.#code.reveal(start);
  }

  /**
   * @param {string} name of a file
   * @param {number} line
   * @param {number} column
   */
  goTo(name, line, column) {
    const draft = this.#drafts.find((it) => it.file.name === name);
    if (!draft) return;
    this.#open(draft);
    this.#code.area.focus();
    this.#code.putCaret(this.#code.offsetOf(line, column));
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    const caret = this.draft?.travel(way);
    this.#show();
    if (caret !== undefined) this.#code.putCaret(caret);
  }

  save() {
    const { draft } = this;
    if (draft) void this.#desk.inTurn(() => this.#write(draft)).finally(() => this.#show());
  }

  /** @param {Draft} draft */
  async #write(draft) {
    await this.#catchUp(draft);
    if (!draft.isChanged || draft.isBehind || !this.#drafts.includes(draft)) return;
    const [{ version }, { text, file }] = [this.#desk.texts, draft];
    draft.sent = text;
    const changed = await this.#desk.change(version, { do: "save", file: file.index, text });
    draft.sent = undefined;
    // The disk had news, which the text has now taken in if it could.
    if (changed.isStale && changed.texts.version !== version) return this.save();
    this.#refusal = changed.refusal ?? "";
    if (!changed.refusal) this.#listener.saved();
  }

  /** @param {Draft} draft */
  async #catchUp(draft) {
    // The field must follow at once, or the next key would bring the old text back.
    const show = () => void (draft === this.draft && this.#code.show(draft.text));
    show();
    await draft.catchUp(show).catch((error) => (this.#refusal = reason(error)));
  }

  /** @param {(draft: Draft) => string} textOf */
  #settle(textOf) {
    const { draft } = this;
    if (!draft) return;
    void this.#desk.inTurn(async () => {
      await this.#catchUp(draft);
      const text = textOf(draft);
      draft.settle(text);
      this.#refusal = "";
      this.#show();
      this.#listener.typed();
      const mark = text.search(/^<{7}/m);
      if (mark >= 0) this.#code.putCaret(mark);
    });
  }

  /**
   * @param {string} text
   * @param {number} caret
   */
  #type(text, caret) {
    this.draft?.type(text, caret);
    this.#refusal = "";
    this.#show();
    this.#listener.typed();
  }

  /** @param {Draft} draft */
  #open(draft) {
    if (draft === this.draft) return;
    [this.draft, this.#refusal] = [draft, ""];
    this.#code.colour({ spans: [], styles: [], problems: [] });
    this.#code.choose(undefined);
    this.#show();
    this.#code.putCaret(0);
  }

  #point() {
    const { draft } = this;
    if (!draft) return;
    const typing = spliceBetween(draft.file.text, draft.text);
    this.#listener.pointed(draft.file.index, shifted(this.#code.area.selectionStart, inverse(typing)));
  }

  #show() {
    const { draft } = this;
    if (!draft) return;
    this.#code.show(draft.text);
    this.#code.area.readOnly = draft.file.whyReadOnly !== null && !draft.isChanged;
    this.#showFiles(this.#drafts.map((it) => it.file.name + (it.isChanged ? " (not saved)" : "")));
    this.#chooser.selectedIndex = this.#drafts.indexOf(draft);
    this.#discard.disabled = !draft.isChanged;
    this.#save.disabled = !draft.isChanged || draft.both !== "";
    this.#save.classList.toggle("primary", !this.#save.disabled);
    const conflict = draft.both && "The file has changed where you have typed. Both texts are safe.";
    const message = conflict || this.#refusal || draft.file.whyReadOnly || "";
    this.#message.replaceChildren(...prose(message));
    [this.#alert.hidden, this.#both.hidden] = [!message, !conflict];
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => void this.#check(), REST_MILLISECONDS);
  }

  /** One check is under way at a time, and what it finds is shown only on the text that it read. */
  async #check() {
    const { draft } = this;
    if (!draft || this.#isChecking) return;
    const [{ version }, { text }] = [this.#desk.texts, draft];
    this.#isChecking = true;
    // The page says by itself when the connection is lost.
    const checked = await ask({ ask: "check", version, file: draft.file.index, text }).catch(() => null);
    this.#isChecking = false;
    if (draft !== this.draft || text !== draft.text || version !== this.#desk.texts.version)
      return this.#show();
    if (!checked) return;
    this.#code.colour(checked);
    this.#showProblems(checked.problems);
  }

  /** @param {Problem} problem */
  #listed({ severity, code, file, line, column, message, help, range }) {
    const place = make("b", {}, range ? `${line}:${column}` : `${file}:${line}:${column}`);
    const advice = make("span", { className: "quiet" }, ...prose(help ? ` (${help})` : ""));
    const onclick = () => this.goTo(file, line, column);
    const title = `${severity} ${code}`;
    return make(
      "li",
      { className: severity },
      make("button", { onclick, title }, place, " ", ...prose(message), advice),
    );
  }
}
