// Imports a file of Machinations that is dropped on the page.

/** @import { Desk } from "./desk.js" */
/** @import { Changed } from "./protocol.js" */

import { make, prose } from "../dom.js";
import { notice, slot } from "../notices.js";

/** With each byte written out for JSON, a larger file might not fit in a request. */
const MOST_BYTES = 10 << 20;

export class Drop {
  #desk;
  #onImport;
  #show = slot(
    "import",
    (/** @type {{name: string} & Pick<Changed, "refusal" | "notes"> | null} */ outcome) => {
      if (!outcome) return null;
      const { name, refusal, notes = [] } = outcome;
      if (refusal) return notice("error", `${name} is not imported`, [prose(refusal)]);
      const lines = notes.map(({ line, message }) => prose(`Line ${line}: ${message}`));
      return notice(lines.length ? "warning" : "good", `Imported ${name}`, lines);
    },
  );

  /**
   * @param {Desk} desk
   * @param {() => void} onImport
   */
  constructor(desk, onImport) {
    this.#desk = desk;
    this.#onImport = onImport;
    const take = (/** @type {DragEvent} */ event) => {
      const file = event.dataTransfer?.files[0];
      // Any other file is a trace, which the document hears of.
      if (!file || !/\.xml$/i.test(file.name)) return;
      event.preventDefault();
      event.stopPropagation();
      void this.#import(file);
    };
    addEventListener("drop", take, { capture: true });
  }

  /** The notes are of the text as it was imported. */
  forget() {
    this.#show(null);
  }

  /** @param {File} file */
  async #import(file) {
    const { name } = file;
    if (file.size > MOST_BYTES) {
      return this.#show({
        name,
        refusal: `the page takes ${MOST_BYTES >> 20} MiB: use \`micromach import\``,
      });
    }
    const { version, files } = this.#desk.texts;
    const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (it) => String.fromCharCode(it)).join(
      "",
    );
    const send = (/** @type {boolean} */ mayReplace) =>
      this.#desk.inTurn(() => this.#desk.change(version, { do: "import", name, bytes, mayReplace }));
    let changed = await send(false);
    if (changed.needsConsent) {
      if (!(await consents(name, files[0].name))) return;
      changed = await send(true);
    }
    if (!changed.refusal) this.#onImport();
    this.#show({ name, refusal: changed.refusal, notes: changed.notes });
  }
}

/**
 * @param {string} dropped
 * @param {string} model
 * @returns {Promise<boolean>}
 */
function consents(dropped, model) {
  const question = `Replace all of \`${model}\` with \`${dropped}\`? Undo brings it back while \`play\` runs.`;
  const buttons = [
    make("button", { value: "" }, "Keep my model"),
    make("button", { value: "replace" }, "Replace"),
  ];
  const form = make("form", { method: "dialog", className: "group" }, ...buttons);
  const dialog = make("dialog", { id: "replace" }, make("p", {}, ...prose(question)), form);
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "replace");
    };
  });
}
