// What the page asks of `/edit`, and the answers. `src/commands/play/drawing` is the other side.
// A `Range` counts as JavaScript's strings do, and an `At` counts bytes, as the diagram does.

export type Range = [start: number, end: number];
export type Point = { x: number; y: number };

/** Where a statement is written: the index of its file, and a byte within it. */
export type At = [file: number, offset: number];

/** The model's files at one time. Every edit names the version that it was made on. */
export interface Texts {
  version: string;
  files: Text[];
  /** What Undo and Redo would do. */
  undo: string | null;
  redo: string | null;
}

export interface Text {
  index: number;
  /** The same in every run of `play` on this file. */
  id: string;
  name: string;
  text: string;
  whyReadOnly: string | null;
}

export interface Checked {
  /** The start, the end and the index among `styles` of each coloured token. */
  spans: number[];
  styles: string[];
  problems: Problem[];
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  file: string;
  line: number;
  column: number;
  message: string;
  help: string | null;
  /** If it is in the text that was checked. */
  range: Range | null;
}

/** A statement, and what can be changed of it. */
export interface Selection {
  at: At;
  /** The byte at which it ends. */
  end: number;
  range: Range;
  kind: string;
  name: string | null;
  /** Words that exclude each other. The first is the default, and is empty if it has no word. */
  modifiers: { words: string[]; chosen: string }[];
  /** Options, and such parts as a flow's rate. */
  fields: { name: string; text: string }[];
  /** What else a change to it holds for. */
  reach: string | null;
}

export type Places = [path: string, x: number, y: number][];

/** With `others`, the nodes that have no place get the one at which they are shown. */
export type Gesture = { others?: Places } & (
  | { do: "add"; kind: string; name: string; within: string; x: number; y: number }
  | { do: "connect"; kind: string; from: string; to: string; label: string }
  | { do: "move"; places: Places }
  | { do: "modify"; at: At; word: string; isOn: boolean }
  | { do: "set"; at: At; field: string; text: string }
  | { do: "rename"; at: At; name: string }
  | { do: "delete"; at: At }
);

export type Change =
  | { do: "draw"; gesture: Gesture }
  | { do: "save"; file: number; text: string }
  | { do: "import"; name: string; bytes: string; mayReplace: boolean }
  | { do: "undo" | "redo" };

export interface Changed {
  texts: Texts;
  /** Why nothing was written. */
  refusal?: string;
  /** The files are no longer the version that was named. */
  isStale?: boolean;
  /** An import would replace a model. */
  needsConsent?: boolean;
  selection?: Selection | null;
  notes?: { line: number; message: string }[];
}

export interface Answers {
  open: Texts;
  check: Checked | null;
  inspect: Selection | null;
  merge: { text: string; isClean: boolean };
  change: Changed;
}

export type Question =
  | { ask: "open" }
  | { ask: "check"; version: string; file: number; text: string }
  | { ask: "inspect"; version: string; file: number; offset: number; countsBytes: boolean }
  | { ask: "merge"; base: string; typed: string; saved: string }
  | { ask: "change"; version: string; change: Change };
