// What the WebAssembly module calls. Nothing here throws, as that would cut the module's call short.

import type { Diagnostic } from "./types.js";

export interface Failure {
  code: string;
  message: string;
  details: { path: string; diagnostics: Diagnostic[] };
}

/** What the call under way has left to tell. */
export const notes: { failure?: Failure; panic?: string } = { failure: undefined, panic: undefined };

export function fail(code: string, message: string, details: Failure["details"]): void {
  notes.failure = { code, message, details };
}

export function panicked(message: string): void {
  notes.panic = message;
}
