// Checks what a game passes, as WebAssembly would quietly wrap, cut or convert it.

import { type Amount, BigNumber } from "./numbers.js";

export const MAX_U32 = 2 ** 32 - 1;
const MAX_U64 = 2n ** 64n - 1n;

export function wrongType(what: string, wanted: string, given: unknown): TypeError {
  return new TypeError(`${what} must be ${wanted}, not ${show(given)}`);
}

function show(given: unknown): string {
  if (typeof given === "string") return JSON.stringify(given);
  if (typeof given === "bigint") return `${given}n`;
  if (Array.isArray(given)) return "an array";
  if (typeof given === "function") return "a function";
  return typeof given === "object" && given !== null ? "an object" : String(given);
}

export function text(what: string, given: string): string {
  if (typeof given !== "string") throw wrongType(what, "a string", given);
  return given;
}

export function flag(what: string, given: boolean): boolean {
  if (typeof given !== "boolean") throw wrongType(what, "true or false", given);
  return given;
}

/** The place of a word among those allowed. */
export function oneOf(what: string, given: string, words: readonly string[]): number {
  const place = words.indexOf(given);
  if (place < 0) throw wrongType(what, `one of ${words.map(show).join(", ")}`, given);
  return place;
}

export function count(what: string, given: number, most: number = Number.MAX_SAFE_INTEGER): number {
  if (typeof given !== "number") throw wrongType(what, "a number", given);
  if (!Number.isInteger(given) || given < 0 || given > most) {
    throw new RangeError(`${what} must be a whole number from 0 to ${most}, not ${given}`);
  }
  return given;
}

/** A count for which `Infinity` stands for the most. */
export function limit(what: string, given: number, most: number = Number.MAX_SAFE_INTEGER): number {
  return given === Infinity ? most : count(what, given, most);
}

/** A seed, a tag or a size in bytes. */
export function bits(what: string, given: number | bigint): bigint {
  if (typeof given === "number") return BigInt(count(what, given));
  if (typeof given !== "bigint") throw wrongType(what, "a number or a bigint", given);
  if (given < 0n || given > MAX_U64) throw new RangeError(`${what} must be from 0 to 2^64 - 1, not ${given}`);
  return given;
}

export function instance(given: bigint): bigint {
  if (typeof given !== "bigint" || given <= 0n || given > MAX_U64) {
    throw wrongType("an instance", "a bigint from spawn(), instances() or an event", given);
  }
  return given;
}

/** The module takes 0 for no instance. */
export function optionalInstance(given: bigint | undefined): bigint {
  return given === undefined ? 0n : instance(given);
}

export function amount(what: string, given: Amount): Amount {
  if (typeof given === "number") {
    if (!Number.isFinite(given)) throw new RangeError(`${what} must be finite, not ${given}`);
  } else if (typeof given !== "bigint" && !(given instanceof BigNumber)) {
    throw wrongType(what, "a number, a bigint or a BigNumber", given);
  }
  return given;
}

export function args(given: readonly Amount[]): readonly Amount[] {
  if (!Array.isArray(given)) throw wrongType("args", "an array", given);
  for (let index = 0; index < given.length; index++) amount("an argument", given[index]);
  return given;
}

export function bytes(what: string, given: Uint8Array | ArrayBuffer): Uint8Array {
  if (given instanceof Uint8Array) return given;
  if (given instanceof ArrayBuffer) return new Uint8Array(given);
  throw wrongType(what, "a Uint8Array or an ArrayBuffer", given);
}

/** A mistyped option would otherwise be passed over. */
export function options<T extends object>(given: T, known: readonly string[]): T {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw wrongType("the options", `an object such as { ${known.join(", ")} }`, given);
  }
  for (const key in given) oneOf("an option", key, known);
  return given;
}

/** The entries of an object or a map. */
export function entries<T>(what: string, given: Record<string, T> | ReadonlyMap<string, T>): [string, T][] {
  if (given instanceof Map) return Array.from(given, ([key, value]) => [text("a key", key), value]);
  if (Object.prototype.toString.call(given) !== "[object Object]") {
    throw wrongType(what, "an object or a Map", given);
  }
  return Object.entries(given);
}
