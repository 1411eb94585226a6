import type { Amount, Whole } from "./numbers.js";

/** The handle of a spawned instance. It holds through saves and reloads, until the instance ends. */
export type Instance = bigint;

/** Values by name or path. */
export type Named<T> = Record<string, T> | ReadonlyMap<string, T>;

/** A model's text; or its files by name, with its tables and what it `use`s. Bytes are as an editor saved them. */
export type Sources = string | Named<string | Uint8Array | ArrayBuffer>;

export interface WorldOptions {
  /** What all randomness depends on. The default is 0. */
  seed?: Whole;
  /** How competition is settled: by lot, which is the default, or by the order of the text. */
  policy?: "fair" | "ordered";
  /** The most bytes that the state may take. The default is 1 GiB. */
  memoryBudget?: Whole;
  /** How many events may wait to be polled. The default is 1,024. */
  eventCapacity?: number;
}

/** Which button is meant. */
export interface Press {
  /** The instance, if the node is a member of an instance pool. */
  instance?: Instance;
  /** A whole number or an instance for each of an action's parameters. */
  args?: readonly (Whole | Instance)[];
}

export interface Firing {
  /** How many times it fired. */
  count: number;
  /** Why that is less than was asked for. */
  refusal: Refusal | undefined;
}

export interface Refusal {
  reason:
    | "ended"
    | "condition"
    | "lacking"
    | "noRoom"
    | "closed"
    | "nothingToMove"
    | "undefined"
    | "required"
    | "outOfBounds"
    | "instanceEnded"
    | "noMember"
    | "badArgument"
    | "unsure";
  /** The `end`, the condition's origin, the pool that lacks or has no room, or else the fired node. */
  path: string;
  instance: Instance | undefined;
  /** How much is lacking or does not fit; otherwise 0. */
  amount: Amount;
  /** The model's own words, if a `require` has them. */
  message: string | undefined;
  /** Such as "`gold` lacks 5". */
  text: string;
}

export interface Quote extends Firing {
  /** The price and the yield of all the firings, whether or not they can be afforded. */
  lines: QuoteLine[];
}

export interface QuoteLine {
  pool: string;
  instance: Instance | undefined;
  taken: Bounds;
  given: Bounds;
}

/** Without dice the two are equal. `most` is undefined where no bound is known. */
export interface Bounds {
  least: Amount;
  most: Amount | undefined;
}

export interface Wait {
  isFound: boolean;
  /** After how many steps it can be fired; or, if that is not found, how far the search has looked. */
  steps: number;
}

/** `running` is all since the world was started, reset or loaded, or `clearTotals`. */
export type Period = "running" | "lastStep" | "lastFiring";

export interface Total {
  /** An action, a flow's label or the node at its other end. The game's own calls have none, nor has a sum. */
  cause: string | undefined;
  earned: Amount;
  spent: Amount;
  /** What was offered, and the pool had no room for. */
  lost: Amount;
}

export type Fault = "overflow" | "undefined" | "jam" | "budget" | "dice" | "assertion";

export type WorldEvent = {
  step: Whole;
  /** The node, instance pool, assertion or `end` concerned. */
  path: string;
  /** The instance that began or ended, or else the one in which the node lies. */
  instance: Instance | undefined;
  /** That instance's tag, or 0. */
  tag: bigint;
} & (
  | {
      type: "changed";
      /** The whole part before, unless it was beyond 64 bits. */
      previous: Whole | undefined;
      /** The whole part now, likewise. `getAmount` has all of a real amount. */
      value: Whole | undefined;
    }
  | { type: "acted" | "began" | "ended" }
  | { type: "assertionFailed" | "endReached"; message: string | undefined }
  | { type: "fault"; faults: Fault[] }
);

/** What a load or reload changed. */
export interface Report {
  changes: Change[];
  /** A line for each change. */
  text: string;
}

export interface Change {
  kind:
    | "added"
    | "dropped"
    | "renamed"
    | "retuned"
    | "aboveMax"
    | "belowMin"
    | "parked"
    | "returned"
    | "converted";
  path: string;
  /** The path that a renamed node had. */
  oldPath: string | undefined;
  amount: Amount;
  /** A choice's key. */
  key: string | undefined;
  /** How many instances it concerns, if the node is a member of an instance pool. */
  instances: number | undefined;
  text: string;
}

/** State that the model has no place for. It is kept until a model has its path again. */
export interface Parked {
  path: string;
  amount: Amount;
  key: string | undefined;
}

/** Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Diagnostic extends Position {
  severity: "error" | "warning";
  /** Such as `E012`. It stays the same between releases. */
  code: string;
  message: string;
  help: string | undefined;
  /** The name under which a file that the model needs must be passed, if it was not. */
  missingSource: string | undefined;
  sourceLine: string;
  /** `sourceLine.slice(...highlight)` is at fault. */
  highlight: [number, number];
  /** All of it, as the command shows it. */
  text: string;
}

export interface NodeInfo {
  path: string;
  kind: "pool" | "source" | "drain" | "gate" | "converter" | "delay" | "choice" | "action" | "let";
  when: "passive" | "user" | "auto" | "start";
  pushes: boolean;
  takesAll: boolean;
  isInstant: boolean;
  isRandom: boolean;
  isReal: boolean;
  /** A choice's keys, in the order of its table. */
  keys: string[];
  /** An action's parameters: each a whole number between bounds, or an instance of a pool. */
  parameters: ({ name: string; min: Whole; max: Whole } | { name: string; pool: string })[];
  unit: string | undefined;
  /** The definition of an instance pool's instances. */
  definition: string | undefined;
  /** The innermost instance pool that it is a member of. */
  instancePool: string | undefined;
  position: Position;
}

/** An assertion or an `end`. */
export interface AssertionInfo {
  path: string;
  message: string;
  position: Position;
}
