// @ts-check
// `node lockstep.mjs MODULE STEPS [BATON]` does with the wasm32 build what `lockstep STEPS [BATON]` does.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { argv, stdout } from "node:process";

/**
 * @typedef {object} Exports
 * @property {(byte: number) => void} put_byte
 * @property {() => number} take_byte
 * @property {(steps: number) => number} play
 */

const [module, steps, baton] = argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const wasm = /** @type {Exports} */ (instance.exports);

if (baton && existsSync(baton)) {
  for (const byte of readFileSync(baton)) wasm.put_byte(byte);
}
const succeeded = wasm.play(Number(steps));

/** @type {number[]} */
const bytes = [];
for (let byte = wasm.take_byte(); byte >= 0; byte = wasm.take_byte()) bytes.push(byte);
const output = new Uint8Array(bytes);
if (!succeeded) throw new Error(new TextDecoder().decode(output));

const end = output.indexOf(0);
stdout.write(output.subarray(0, end));
if (baton) writeFileSync(baton, output.subarray(end + 1));
