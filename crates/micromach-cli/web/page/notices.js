// What the designer should know: errors, the reload's report, ends, false assertions and refusals.

/** @import { Diagnostic, Model, View } from "./protocol.js" */

import { find, make, prose, rebuilder } from "./dom.js";
import { counted } from "./numbers.js";
import { unfold } from "./panes.js";

const TOAST_MILLISECONDS = 4000;

export class Notices {
  #toast = find("#toast", HTMLElement);
  #toastTimer = 0;

  #showLost = slot(
    "lost",
    (/** @type {boolean} */ isLost) =>
      isLost &&
      notice("error", "Not connected", [prose("Start `micromach play` again, and this page follows.")]),
  );
  #showFailure = slot(
    "failure",
    (/** @type {View["failure"]} */ failure) =>
      failure &&
      notice("error", "Not reloaded: the last good version plays on", [
        ...(failure.message ? [prose(failure.message)] : []),
        ...failure.diagnostics.map(diagnostic),
      ]),
  );
  #showReport = slot(
    "report",
    (/** @type {View["report"]} */ report) =>
      report && notice("good", "Reloaded", report.length ? report.map(prose) : [["All state was kept."]]),
  );
  #showEnd = slot(
    "ended",
    (/** @type {View["ended"]} */ end) => end && notice("good", `The end: ${end.path}`, [[end.message]]),
  );
  #showViolations = slot("violations", (/** @type {View["violations"]} */ violations) => {
    const lines = violations.map(({ name, count, message }) => [
      make("code", {}, name),
      `${count > 1 ? ` and ${counted(count - 1, "other")}` : ""}: ${message}`,
    ]);
    return lines.length > 0 && notice("error", "Violated", lines);
  });
  #showFaults = slot(
    "faults",
    (/** @type {string[]} */ faults) => faults.length > 0 && notice("warning", "Faults", faults.map(prose)),
  );
  #showStory = slot(
    "story",
    (/** @type {string[]} */ story) =>
      story.length > 0 &&
      notice(
        "plain",
        "What just happened",
        story.map((line) => [line]),
      ),
  );
  #showWarnings = slot("warnings", (/** @type {Diagnostic[]} */ warnings) => {
    const details = make(
      "details",
      {},
      make("summary", {}, counted(warnings.length, "warning")),
      list(warnings.map(diagnostic)),
    );
    return warnings.length > 0 && make("section", { className: "notice warning" }, details);
  });

  constructor() {
    const all = find("#notices", HTMLElement);
    find("#status", HTMLElement).onclick = () => {
      unfold(all);
      gravest()?.scrollIntoView({ block: "nearest" });
    };
    new MutationObserver(showStatus).observe(all, { childList: true, subtree: true });
  }

  /** @param {Model} model */
  load(model) {
    this.#showWarnings(model.warnings);
  }

  /** @param {View} view */
  show(view) {
    this.#showFailure(view.failure);
    this.#showReport(view.report);
    this.#showEnd(view.ended);
    this.#showViolations(view.violations);
    this.#showFaults(view.activity?.faults ?? []);
    this.#showStory(view.activity?.story ?? []);
    if (view.refusal) this.toast(view.refusal);
  }

  lose() {
    this.#showLost(true);
  }

  /** @param {string} message */
  toast(message) {
    this.#toast.replaceChildren(...prose(message));
    this.#toast.hidden = false;
    clearTimeout(this.#toastTimer);
    this.#toastTimer = window.setTimeout(() => (this.#toast.hidden = true), TOAST_MILLISECONDS);
  }
}

function gravest() {
  return document.querySelector("#notices .notice.error") ?? document.querySelector("#notices .notice");
}

/** The status line, which is always in sight, has the gravest notice in short. */
function showStatus() {
  const [status, notice] = [find("#status", HTMLElement), gravest()];
  const heading = notice?.querySelector("h2, summary")?.textContent ?? "";
  const first = [...(notice?.querySelector("li")?.childNodes ?? [])].map((it) => it.textContent).join(" ");
  status.className = notice?.classList[1] ?? "";
  status.replaceChildren(make("b", {}, heading), ` ${first}`);
}

/**
 * A place among the notices, which is empty while `build` gives nothing.
 * @template Data
 * @param {string} id
 * @param {(data: Data) => HTMLElement | null | false} build
 */
export function slot(id, build) {
  const place = find("#notices", HTMLElement).appendChild(make("div", { id }));
  return rebuilder(place, (/** @type {Data} */ data) => [build(data)].filter((it) => it instanceof Node));
}

/**
 * @param {"plain" | "good" | "warning" | "error"} tone
 * @param {string} heading
 * @param {(Node | string)[][]} lines
 */
export function notice(tone, heading, lines) {
  return make("section", { className: `notice ${tone}` }, make("h2", {}, heading), list(lines));
}

/** @param {(Node | string)[][]} lines */
function list(lines) {
  return make("ul", {}, ...lines.map((line) => make("li", {}, ...line)));
}

/** @param {Diagnostic} diagnostic */
function diagnostic({ severity, file, line, column, message, help, excerpt: [before, highlight, after] }) {
  return [
    make("p", { className: "quiet" }, `${file}:${line}:${column}: ${severity}`),
    ...prose(message),
    make("pre", {}, before.trimStart(), make("mark", {}, highlight), after),
    ...prose(help ?? ""),
  ];
}
