// Talks to `micromach play`, one request at a time, so that answers come in order.

/** @import { Command, View, Wants } from "./protocol.js" */

const POLL_MILLISECONDS = 200;

export class Connection {
  /** @type {Promise<unknown>} */
  #last = Promise.resolve();
  #sent = 0;
  #waiting = 0;
  #revision = -1;
  #isLost = false;
  #page;

  /**
   * @param {{wants: () => Wants, show: (view: View) => void, complain: (message: string) => void,
   *   lose: () => void}} page
   */
  constructor(page) {
    this.#page = page;
  }

  /**
   * Gives the answer once it is shown, or nothing if there was none.
   * @param {Command} command
   */
  send(command) {
    const number = ++this.#sent;
    this.#waiting++;
    // Dragging through the history asks for far more moments than can be shown.
    const isOvertaken = () => command.do === "goTo" && this.#lastJump > number;
    if (command.do === "goTo") this.#lastJump = number;
    const answer = this.#last.then(() => (isOvertaken() ? undefined : this.#ask(command)));
    this.#last = answer.catch(reportError).finally(() => this.#waiting--);
    return answer;
  }

  #lastJump = 0;

  /** @param {Command} command */
  async #ask(command) {
    const body = JSON.stringify({ command, wants: this.#page.wants() });
    const response = await this.#fetch("command", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    if (!response) return undefined;
    if (!response.ok) {
      this.#page.complain(await response.text());
      return undefined;
    }
    /** @type {View} */
    const view = await response.json();
    this.#revision = view.revision;
    this.#page.show(view);
    return view;
  }

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  async #fetch(path, options) {
    try {
      return await fetch(path, options);
    } catch {
      this.#isLost = true;
      this.#page.lose();
      return undefined;
    }
  }

  /** Looks again whenever something has changed without this page: a saved file, a search, another tab. */
  async follow() {
    for (;;) {
      const response = this.#waiting ? undefined : await this.#fetch("revision");
      // What answers after a silence may be another model, or another version of the page.
      if (response && this.#isLost) location.reload();
      if (response && Number(await response.text()) > this.#revision) await this.send({ do: "look" });
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }
}
