import type { Diagnostic } from "./types.js";

/** Why a call failed. Later versions may add to these. */
export type ErrorCode =
  | "compile"
  | "override"
  | "fetch"
  | "trap"
  | "notReady"
  | "freed"
  | "inexact"
  | "unknownNode"
  | "unknownInstance"
  | "unknownNumber"
  | "needsInstance"
  | "notUser"
  | "argumentCount"
  | "badArgument"
  | "notPool"
  | "notInstancePool"
  | "notChoice"
  | "noTotals"
  | "notMember"
  | "inTransaction"
  | "noTransaction"
  | "outOfBounds"
  | "realOutOfBounds"
  | "overBudget"
  | "outOfMemory"
  | "notSave"
  | "newerSave"
  | "truncatedSave"
  | "damagedSave"
  | "foreignSave"
  | "foreignSnapshot"
  | "damagedSnapshot";

/** A call that the library refused. An argument of the wrong type or range is a `TypeError` or `RangeError`. */
export class MicromachError extends Error {
  override name = "MicromachError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** A model that does not compile. Its message shows each error in its line. */
export class CompileError extends MicromachError {
  override name = "CompileError";

  constructor(
    message: string,
    readonly diagnostics: Diagnostic[],
  ) {
    super("compile", message);
  }
}

/** An override that is refused. It has diagnostics if its number breaks the model. */
export class OverrideError extends MicromachError {
  override name = "OverrideError";

  constructor(
    message: string,
    readonly path: string,
    readonly diagnostics: Diagnostic[],
  ) {
    super("override", message);
  }
}

/** WebAssembly stopped in the middle of a call. Every world is lost, and every program still works. */
export class TrapError extends MicromachError {
  override name = "TrapError";
  /** What the world that was called last saved or loaded. */
  readonly lastSave: Uint8Array<ArrayBuffer> | undefined;

  constructor(reason: string, cause: unknown, lastSave?: Uint8Array<ArrayBuffer>) {
    const advice = "Its worlds are lost: start again with World.fromSave(world.program, world.lastSave)";
    super("trap", `micromach ${reason}. ${advice}`, { cause });
    this.lastSave = lastSave;
  }
}
