// Starts the WebAssembly module, turns its failures into errors, and starts it afresh after a trap.

import instantiate, { __wbg_reset_state, heap, versions as coreVersions } from "./core.js";
import { CompileError, type ErrorCode, MicromachError, OverrideError, TrapError } from "./errors.js";
import { open, resolve } from "./files.js";
import { type Failure, notes } from "./host.js";

/** One run of the module. All that it has made is void once it has trapped. */
export interface Life {
  /** A `catch` sets this before it calls anything, as the engine's stack may have no room for a call. */
  trap?: Trap;
}

interface Trap {
  cause: unknown;
  panic: string | undefined;
}

let life: Life | undefined;
let starting: Promise<void> | undefined;

/**
 * Loads the WebAssembly module, once. `Program.fetch` does so by itself.
 * @param wasm Where `core_bg.wasm` is, or its content, if it does not lie beside this file.
 */
export function init(wasm?: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  starting ??= start(wasm ?? new URL("./core_bg.wasm", import.meta.url)).catch((error: unknown) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

async function start(wasm: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  let source: typeof wasm | Response = wasm;
  if (typeof wasm === "string" || wasm instanceof URL) {
    const response = await open(resolve(wasm));
    const canStream = response.headers.get("Content-Type") === "application/wasm";
    source = canStream ? response : await response.arrayBuffer();
  }
  await instantiate({ module_or_path: source });
  life = { trap: undefined };
}

/** The library's version, and that of its simulation, which peers in lockstep compare. */
export function versions(): { library: string; simulation: number } {
  return guarded(coreVersions);
}

/** The bytes of memory that the module has. It uses again what is freed, but never gives it back. */
export function memoryUsage(): number {
  return (guarded(heap) as WebAssembly.Memory).buffer.byteLength;
}

/** The run that calls go to, which is a new one after a trap. */
export function currentLife(): Life {
  if (life === undefined) throw new MicromachError("notReady", "micromach is not loaded: await init() first");
  if (life.trap !== undefined) {
    __wbg_reset_state();
    notes.panic = notes.failure = undefined;
    life = { trap: undefined };
  }
  return life;
}

/** Makes one call into the module, whose arguments have been checked. */
export function guarded<T>(call: () => T): T {
  const life = currentLife();
  let result;
  try {
    result = call();
  } catch (cause) {
    life.trap = { cause, panic: notes.panic };
    throw trapped(life.trap);
  }
  return checked(result);
}

/** The result of the last call, unless that failed. */
export function checked<T>(result: T): T {
  const { failure } = notes;
  if (failure === undefined) return result;
  notes.failure = undefined;
  throw errorOf(failure);
}

function errorOf({ code, message, details }: Failure): MicromachError {
  if (code === "compile") return new CompileError(message, details.diagnostics);
  if (code === "override") return new OverrideError(message, details.path, details.diagnostics);
  return new MicromachError(code as ErrorCode, message);
}

/** A call that is cut short may leave any of the module's memory half changed, so none of it is used again. */
export function trapped({ cause, panic }: Trap, lastSave?: Uint8Array<ArrayBuffer>): TrapError {
  // Rust stops at an `unreachable` after a panic, and also when it is refused memory.
  const isAbort = cause instanceof WebAssembly.RuntimeError && cause.message.includes("unreachable");
  const reason = panic ?? (isAbort ? "ran out of memory" : `was stopped by ${String(cause)}`);
  try {
    // At once, or the garbage collector could free a lost world in the broken module.
    currentLife();
  } catch {
    // The stack or the memory is still short. The next call tries again.
  }
  return new TrapError(reason, cause, lastSave);
}
