// Verify and Open trace: what the search found, and playing a trace on the diagram.

/** @import { Command, Send, Verification, View } from "./protocol.js" */
/** @import { Diagram } from "./diagram.js" */
/** @import { Runner } from "./runner.js" */

import { find, make, prose } from "./dom.js";
import { notice, slot } from "./notices.js";
import { counted } from "./numbers.js";

const PROGRESS_MILLISECONDS = 300;
/** The command takes no larger request. */
const MOST_TRACE_BYTES = 48 << 20;

export class Verdict {
  #button = find("#verify", HTMLButtonElement);
  #showVerification = slot("verdict", (/** @type {View["verification"]} */ it) => this.#build(it));
  #showTraceError = slot("trace-error", (/** @type {string | null} */ error) =>
    error ? notice("error", "The trace cannot be played", [prose(error)]) : null,
  );
  #progressTimer = 0;
  /** Whether this page asked, and so plays the counter-example once there is one. */
  #isWaiting = false;
  #send;
  #runner;
  #diagram;

  /**
   * @param {Send} send
   * @param {Runner} runner
   * @param {Diagram} diagram
   */
  constructor(send, runner, diagram) {
    this.#send = send;
    this.#runner = runner;
    this.#diagram = diagram;
    this.#button.onclick = () => {
      this.#isWaiting = true;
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
  show({ verification, model }) {
    if (model) this.#showTraceError(null);
    this.#showVerification(verification);
    this.#button.disabled = verification?.isDone === false;
    clearTimeout(this.#progressTimer);
    if (verification?.isDone === false) {
      this.#progressTimer = window.setTimeout(() => this.#send({ do: "look" }), PROGRESS_MILLISECONDS);
    } else if (verification && this.#isWaiting) {
      this.#isWaiting = false;
      if (verification.violation) void this.#play({ do: "openCounterExample" });
    }
  }

  /** @param {File | undefined} file */
  async #open(file) {
    if (!file) return;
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
    this.#runner.pause();
    const view = await this.#send(command);
    this.#showTraceError(view?.refusal ?? null);
    if (view && !view.refusal) this.#runner.playThrough(view.history);
  }

  /** @param {View["verification"]} verification */
  #build(verification) {
    const findings = verification?.isDone ? verification.findings : [];
    this.#diagram.mark(
      "marked",
      findings.flatMap(({ parts }) => parts),
    );
    if (!verification) return null;
    const states = counted(verification.states, "state");
    if (!verification.isDone) return notice("warning", "Verifying…", [[states]]);

    const { violation, undecided, hasAssertions } = verification;
    const lines = [...verification.proofs, ...verification.coverage];
    const rest = [...lines.map((line) => prose(line)), ...this.#findings(verification)];
    if (violation) {
      const again = make(
        "button",
        { onclick: () => this.#play({ do: "openCounterExample" }) },
        "Play it again",
      );
      const cause = [make("code", {}, violation.path), `: ${violation.message}`];
      return notice("error", `An assertion can fail after ${length(violation)}`, [cause, [again], ...rest]);
    }
    if (undecided) {
      const advice = "`micromach verify` searches further, and takes that flag.";
      return notice("warning", "No violation so far", [prose(undecided), prose(advice), ...rest]);
    }
    return notice("good", hasAssertions ? "Every assertion holds" : "The model has no assertions", [
      [verification.isComplete ? `Searched all ${states}.` : "Proved from the model's structure."],
      ...rest,
    ]);
  }

  /** @param {Verification} verification */
  #findings({ findings, findingCount, isComplete }) {
    if (!findingCount) return [];
    const lines = findings.map(({ text, place, parts }) =>
      make("button", { title: place, onclick: () => this.#diagram.reveal(parts[0]) }, ...prose(text)),
    );
    const rest = findingCount > lines.length ? `and ${findingCount - lines.length} more` : "";
    const heading = `${counted(findingCount, "finding")}${isComplete ? "" : ", as far as the search went"}:`;
    return [[heading, make("div", { className: "choices findings" }, ...lines, rest)]];
  }
}

/**
 * "3 steps", or "3 steps and 1 firing".
 * @param {{ steps: number, firings: number }} play
 * @returns {string}
 */
function length({ steps, firings }) {
  if (!firings) return counted(steps, "step");
  return `${steps ? `${counted(steps, "step")} and ` : ""}${counted(firings, "firing")}`;
}

/**
 * A shell on Windows saves a command's output as UTF-16.
 * @param {Uint8Array} bytes
 */
function decoded(bytes) {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, "\n");
}
