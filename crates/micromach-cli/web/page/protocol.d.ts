// What the page and `micromach play` say to each other. The other side is `request.rs` and `view.rs`.

import type { Picture, WantedPicture } from "./browsing/protocol.js";

export type Command =
  | { do: "look" | "back" | "run" | "pause" | "tick" | "branch" }
  | { do: "verify" | "openCounterExample" | "playCounterExample" }
  | { do: "speed"; speed: number }
  | { do: "resume"; index?: number }
  | { do: "openTrace"; name: string; text: string }
  | { do: "forward"; count: number }
  | { do: "goTo"; moment: number }
  | { do: "choose"; index: number; revision: number }
  | { do: "restart"; seed: string }
  | { do: "fire" | "toggle" | "move"; path: string }
  | { do: "set"; path: string; amount: string };

export type Send = (command: Command) => Promise<View | undefined>;

export interface Wants {
  edition?: number;
  alternatives: boolean;
  chart: string[];
  calls: string[];
  rows: Record<string, number>;
  selected: Record<string, string>;
  picture: WantedPicture;
}

/** What stays the same until a file is saved. */
export interface Model {
  edition: number;
  title: string;
  skin: string | null;
  nodes: ModelNode[];
  quantities: Quantity[];
  warnings: Diagnostic[];
  renamings: [from: string, to: string][];
}

export interface ModelNode {
  path: string;
  isUser: boolean;
  isOpponents: boolean;
  /** The path of the innermost instance pool around it. */
  within: string | null;
  parameters: Parameter[];
}

/** A whole number from `min` to `max`, or an instance of `pool`. */
export interface Parameter {
  name: string;
  min?: string;
  max?: string;
  pool?: string;
}

export interface Quantity {
  path: string;
  kind: "pool" | "transit" | "choice" | "let";
  within: string | null;
}

export interface View {
  /** Names the model's files as they are now. */
  version: string;
  revision: number;
  /** Only if the page does not have it yet. */
  model: Model | null;
  picture: Picture | null;
  history: { first: number; last: number; cursor: number };
  step: number;
  seed: string;
  /** Whether Step would follow the history. */
  isReplaying: boolean;
  /** `wait` is the milliseconds until a step is due. `reached` is the real speed, if that is too low. */
  pace: { speed: number; run: { speed: number; wait: number; reached: number | null } | null };
  story: Story | null;
  earlierPlays: { steps: number; successor: string; beganAsTrace: boolean }[];
  deed: string;
  activity: Activity | null;
  /** One for each of the model's quantities. */
  values: string[];
  activated: string[];
  /** The same without the numbers of instances. */
  activatedNodes: string[];
  refusals: Record<string, string>;
  ended: { path: string; message: string } | null;
  violations: { path: string; name: string; count: number; message: string }[];
  /** Null if there are too many to list. */
  alternatives: { moves: string[]; flows: number[]; isUsual: boolean }[] | null;
  tables: Table[];
  chart: {
    series: { path: string; points: [moment: number, value: number][] }[];
    ticks: [moment: number, step: number][];
  };
  skin: { top: SkinReadings; instances: Record<string, SkinReadings[]> } | null;
  verification: Verification | { isDone: false; states: number } | null;
  report: { hasNewRules: boolean; removedLines: string[]; addedLines: string[]; state: string[] } | null;
  /** The `at`s that wait for a restart. */
  newStarts: string[];
  failure: { message: string; diagnostics: Diagnostic[] } | null;
  refusal: string | null;
}

export interface Story {
  name: string;
  passages: Passage[];
}

/** Equal steps, or equal firings, in a row. */
export interface Passage {
  moments: [first: number, last: number];
  steps: [first: number, last: number] | null;
  sentences: string[];
  rates: string[];
}

export interface Activity {
  active: number[];
  flows: [index: number, amount: number][];
  commands: [from: number, to: number, amount: number][];
  triggers: number[];
  faults: string[];
  story: string[];
}

/** By the text of the skin's attributes. */
export interface SkinReadings {
  name: string;
  values: Record<string, string | null>;
  buttons: Record<string, { path: string; refusal: string | null }>;
}

export interface Verification {
  isDone: true;
  states: number;
  isComplete: boolean;
  coverage: string[];
  hasAssertions: boolean;
  proofs: string[];
  undecided: string | null;
  violation: { cause: string; steps: number; firings: number } | null;
  findings: { text: string; parts: string[] }[];
  findingCount: number;
}

export interface Table {
  pool: string;
  count: number;
  first: number;
  page: number;
  columns: string[];
  buttons: string[];
  rows: Row[];
  selected: Row | null;
}

export interface Row {
  path: string;
  values: string[];
  refusals: (string | null)[];
}

export interface Diagnostic {
  severity: string;
  file: string;
  line: number;
  column: number;
  message: string;
  help: string | null;
  excerpt: [before: string, highlight: string, after: string];
}
