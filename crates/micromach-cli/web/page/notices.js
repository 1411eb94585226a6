// What the designer should know: errors, the reload's report, ends, false assertions and refusals.

/** @import { Diagnostic, Model, View } from "./protocol.js" */

import { find, make, prose, rebuilder } from "./dom.js";
import { counted } from "./numbers.js";
import { makeTabs, showPanel } from "./tabs.js";

const TOAST_MILLISECONDS = 6000;

export class Notices {
  #toast = find("#toast", HTMLElement);
  #toastTimer = 0;
  /** The version of the files under which the move in the toast was refused. @type {string | null} */
  #refusedUnder = null;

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
      notice("error", "Not reloaded: the old rules play on", [
        ...(failure.message ? [prose(failure.message)] : []),
        ...failure.diagnostics.map(diagnostic),
      ]),
  );
  // This can be clicked, so it lies above all that comes and goes in play.
  #showWarnings = slot("warnings", (/** @type {Diagnostic[]} */ warnings) => {
    const details = make(
      "details",
      {},
      make("summary", {}, counted(warnings.length, "warning")),
      list(warnings.map(diagnostic)),
    );
    return warnings.length > 0 && make("section", { className: "notice warning" }, details);
  });
  // Nothing in a model tells whether an `end` is a win.
  #showEnd = slot(
    "ended",
    (/** @type {View["ended"]} */ end) => end && notice("news", `The end: ${end.path}`, [[end.message]]),
  );
  #showViolations = slot("violations", (/** @type {View["violations"]} */ violations) => {
    const lines = violations.map(({ name, count, message }) => [
      make("code", {}, name),
      `${count > 1 ? ` and ${counted(count - 1, "other")}` : ""}${message && `: ${message}`}`,
    ]);
    return lines.length > 0 && notice("error", "Violated", lines);
  });
  #showFaults = slot(
    "faults",
    (/** @type {string[]} */ faults) => faults.length > 0 && notice("warning", "Faults", faults.map(prose)),
  );
  #showStarts = slot(
    "starts",
    (/** @type {string[]} */ starts) =>
      starts.length > 0 && notice("warning", "Restart for these to apply", starts.map(prose)),
  );
  #showReport = slot("report", (/** @type {View["report"]} */ it) => it && report(it));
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

  constructor() {
    const all = find("#notices", HTMLElement);
    makeTabs(find("#messages [role=tablist]", HTMLElement), [all, find("#inquiry", HTMLElement)]);
    find("#status", HTMLElement).onclick = () => {
      showPanel(all);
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
    this.#showStarts(view.newStarts);
    this.#showEnd(view.ended);
    this.#showViolations(view.violations);
    this.#showFaults(view.activity?.faults ?? []);
    this.#showStory((!view.story && view.activity?.story) || []);
    if (view.refusal) {
      this.toast(view.refusal);
      this.#refusedUnder = view.version;
    } else if (this.#refusedUnder !== null && this.#refusedUnder !== view.version) {
      // It would cover what the status line says of the save.
      this.dropRefusal();
    }
  }

  dropRefusal() {
    this.#toast.hidden = true;
  }

  lose() {
    this.#showLost(true);
  }

  /** @param {string} message */
  toast(message) {
    this.#toast.replaceChildren(...prose(message));
    this.#toast.hidden = false;
    this.#refusedUnder = null;
    clearTimeout(this.#toastTimer);
    this.#toastTimer = window.setTimeout(() => (this.#toast.hidden = true), TOAST_MILLISECONDS);
  }
}

function gravest() {
  const places = [".notice.error", ":not(#warnings) > .notice", ".notice"];
  return places.map((selector) => document.querySelector(`#notices ${selector}`)).find(Boolean);
}

/** The status line, which is always in sight, has the gravest notice in short. */
function showStatus() {
  const [status, notice] = [find("#status", HTMLElement), gravest()];
  const heading = notice?.querySelector("h2, summary")?.textContent ?? "";
  const line = notice?.querySelector("li:has(ins)") ?? notice?.querySelector("li");
  // A diagnostic's excerpt and help are left to the pane.
  const parts = [...(line?.childNodes ?? [])];
  const end = parts.findIndex((it) => it instanceof HTMLPreElement);
  const first = parts
    .slice(0, end < 0 ? undefined : end)
    .map((it) => it.textContent)
    .join("");
  status.className = notice?.classList[1] ?? "";
  status.replaceChildren(make("b", {}, heading), first && ` · ${first}`);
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
 * @param {"plain" | "news" | "good" | "warning" | "error"} tone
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
    make("p", { className: "quiet" }, `${file}:${line}:${column}: ${severity}: `),
    ...prose(message),
    make("pre", {}, before.trimStart(), make("mark", {}, highlight), after),
    ...(help ? [make("p", {}, ...prose(`help: ${help}`))] : []),
  ];
}

/** @param {NonNullable<View["report"]>} report */
function report({ hasNewRules, removedLines, addedLines, state }) {
  if (!hasNewRules) return notice("plain", "Reloaded", [["The rules are as they were."]]);
  return notice("news", "Reloaded", [
    ...removedLines.map((line) => [make("del", {}, `− ${line}`)]),
    ...addedLines.map((line) => [make("ins", {}, `+ ${line}`)]),
    ...(removedLines.length + addedLines.length ? [] : [["Lines have changed places."]]),
    ...state.map(prose),
  ]);
}
