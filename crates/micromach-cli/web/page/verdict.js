// Verify and Open trace: what the search found, and opening a trace as the history.

/** @import { Command, Send, Verification, View } from "./protocol.js" */
/** @import { Diagram } from "./diagram.js" */

import { find, make, prose, rebuilder } from "./dom.js";
import { notice } from "./notices.js";
import { counted } from "./numbers.js";
import { showPanel } from "./tabs.js";

const PROGRESS_MILLISECONDS = 300;
/** The command takes no larger request. */
const MOST_TRACE_BYTES = 48 << 20;

export class Verdict {
  #button = find("#verify", HTMLButtonElement);
  #panel = find("#inquiry", HTMLElement);
  #showAnswer = rebuilder(
    find("#verdict", HTMLElement),
    (/** @type {View["verification"] | "stale"} */ it) => (it ? [this.#answer(it)] : []),
  );
  #showGrounds = rebuilder(find("#grounds", HTMLElement), (/** @type {Verification | null} */ it) =>
    it ? [this.#grounds(it)] : [],
  );
  #showTraceError = rebuilder(find("#trace-error", HTMLElement), (/** @type {string | null} */ error) =>
    error ? [notice("error", "The trace cannot be played", [prose(error)])] : [],
  );
  #progressTimer = 0;
  /** Whether this page asked, and so opens the counter-example once there is one. */
  #isWaiting = false;
  #send;
  #diagram;

  /**
   * @param {Send} send
   * @param {Diagram} diagram
   */
  constructor(send, diagram) {
    this.#send = send;
    this.#diagram = diagram;
    this.#button.onclick = () => {
      this.#isWaiting = true;
      showPanel(this.#panel);
      void send({ do: "verify" });
    };
    const chooser = find("#trace-file", HTMLInputElement);
    find("#open-trace", HTMLElement).onclick = () => chooser.click();
    chooser.onchange = async () => {
      await this.#open(chooser.files?.[0]);
      chooser.value = "";
    };
    document.ondragover = (event) => event.preventDefault();
    document.ondrop = (event) => {
      event.preventDefault();
      void this.#open(event.dataTransfer?.files[0]);
    };
  }

  /** @param {View} view */
  show({ verification, model, failure }) {
    if (model) this.#showTraceError(null);
    const done = verification?.isDone && !failure ? verification : null;
    this.#showAnswer(verification && failure ? "stale" : verification);
    this.#showGrounds(done);
    this.#diagram.mark("marked", done?.findings.flatMap(({ parts }) => parts) ?? []);
    this.#button.disabled = verification?.isDone === false || failure !== null;
    clearTimeout(this.#progressTimer);
    if (verification?.isDone === false) {
      this.#progressTimer = window.setTimeout(() => this.#send({ do: "look" }), PROGRESS_MILLISECONDS);
    } else if (verification && this.#isWaiting) {
      this.#isWaiting = false;
      if (done?.violation) void this.#play({ do: "openCounterExample" });
    }
  }

  dropRefusal() {
    this.#showTraceError(null);
  }

  /** @param {File | undefined} file */
  async #open(file) {
    if (!file) return;
    showPanel(this.#panel);
    if (file.size > MOST_TRACE_BYTES) {
      this.#showTraceError(`\`${file.name}\` is too large: the limit is ${MOST_TRACE_BYTES >> 20} MiB`);
    } else {
      await this.#play({
        do: "openTrace",
        name: file.name,
        text: decoded(new Uint8Array(await file.arrayBuffer())),
      });
    }
  }

  /** @param {Command} command */
  async #play(command) {
    const view = await this.#send(command);
    this.#showTraceError(view?.refusal ?? null);
  }

  /** @param {NonNullable<View["verification"]> | "stale"} verification */
  #answer(verification) {
    if (verification === "stale") return notice("plain", "No verdict", [["The files have errors."]]);
    const states = counted(verification.states, "state");
    if (!verification.isDone) return notice("warning", "Verifying…", [[states]]);

    const { violation, undecided, hasAssertions } = verification;
    if (violation) {
      const again = make(
        "button",
        { onclick: () => this.#play({ do: "playCounterExample" }) },
        "Play it again",
      );
      return notice("error", `An assertion ${failing(violation)}`, [prose(violation.cause), [again]]);
    }
    if (undecided) {
      const advice = "`micromach verify` searches further, and takes that flag.";
      return notice("warning", "No violation so far", [prose(undecided), prose(advice)]);
    }
    const basis = [
      verification.isComplete ? `Searched all ${states}.` : "Proved from the model's structure.",
    ];
    return hasAssertions
      ? notice("good", "Every assertion holds", [basis])
      : notice("plain", "The model has no assertions", [basis]);
  }

  /** @param {Verification} verification */
  #grounds(verification) {
    const lines = [...verification.proofs, ...verification.coverage].map((line) => prose(line));
    return notice("plain", "What was checked", [...lines, ...this.#findings(verification)]);
  }

  /** @param {Verification} verification */
  #findings({ findings, findingCount, isComplete }) {
    if (!findingCount) return [];
    const lines = findings.map(({ text, parts }) =>
      make("button", { onclick: () => this.#diagram.reveal(parts[0]) }, ...prose(text)),
    );
    const rest = findingCount > lines.length ? `and ${findingCount - lines.length} more` : "";
    const heading = `${counted(findingCount, "finding")}${isComplete ? "" : ", as far as the search went"}:`;
    return [[heading, make("div", { className: "choices findings" }, ...lines, rest)]];
  }
}

/**
 * Such as "can fail after 3 steps and 1 firing".
 * @param {{ steps: number, firings: number }} play
 * @returns {string}
 */
function failing({ steps, firings }) {
  const parts = [steps && counted(steps, "step"), firings && counted(firings, "firing")].filter(Boolean);
  return parts.length ? `can fail after ${parts.join(" and ")}` : "fails from the start";
}

/**
 * A shell on Windows saves a command's output as UTF-16.
 * @param {Uint8Array} bytes
 */
function decoded(bytes) {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}
