// The model's files as `micromach play` has them, and the one way in which the page changes them.

/** @import { Answers, Change, Changed, Question, Texts } from "./protocol.js" */

/**
 * @template {Question} Asked
 * @param {Asked} question
 * @returns {Promise<Answers[Asked["ask"]]>}
 */
export async function ask(question) {
  const headers = { "content-type": "application/json" };
  const response = await fetch("edit", { method: "POST", headers, body: JSON.stringify(question) }).catch(
    () => {
      throw new Error("`micromach play` does not answer");
    },
  );
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** @param {unknown} error */
export function reason(error) {
  return error instanceof Error ? error.message : String(error);
}

export class Desk {
  /** @type {Texts} */
  texts = { version: "", files: [], undo: null, redo: null };
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #heard = "";
  #onTexts;

  /** @param {(texts: Texts) => Promise<void>} onTexts */
  constructor(onTexts) {
    this.#onTexts = onTexts;
  }

  /**
   * Fetches the files if they are not this version.
   * @param {string} version
   */
  follow(version) {
    if (version === this.#heard) return;
    this.#heard = version;
    const open = async () => {
      if (version !== this.texts.version) await this.#take(await ask({ ask: "open" }));
    };
    this.inTurn(open).catch(() => (this.#heard = ""));
  }

  /**
   * Does some work once all that was asked before is done.
   * @template Result
   * @param {() => Promise<Result>} work
   */
  inTurn(work) {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  /**
   * Asks for a change. The caller has the turn.
   * @param {string} version
   * @param {Change} change
   * @returns {Promise<Changed>}
   */
  async change(version, change) {
    try {
      const changed = await ask({ ask: "change", version, change });
      await this.#take(changed.texts);
      return changed;
    } catch (error) {
      return { texts: this.texts, refusal: `Nothing is written: ${reason(error)}` };
    }
  }

  /** @param {Texts} texts */
  async #take(texts) {
    this.texts = texts;
    await this.#onTexts(texts);
  }
}
