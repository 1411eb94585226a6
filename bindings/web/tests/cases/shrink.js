import { equal } from "./assert.js";

const MEMORY_SECTION = 5;
const GLOBAL_SECTION = 6;
// These are in LEB128.
const PAGES_OF_16_MIB = [0x80, 0x02];
const BYTES_4_MIB = [0x80, 0x80, 0x80, 0x02];
const BYTES_64_KIB = [0x80, 0x80, 0x84, 0x00];

/** The same module, with at most 16 MiB of memory and 64 KiB of stack. */
export function shrink(wasm) {
  // There is one memory, which now has a maximum, and the minimum as before.
  const capped = edit(wasm, MEMORY_SECTION, (old) => [1, 1, ...old.subarray(2), ...PAGES_OF_16_MIB]);
  // The first global is the top of the stack. That is also its size only if no data lies below it.
  return edit(capped, GLOBAL_SECTION, (old) => {
    equal(old.subarray(4, 8), BYTES_4_MIB);
    return [...old.subarray(0, 4), ...BYTES_64_KIB, ...old.subarray(8)];
  });
}

/** Replaces a section by one of under 128 bytes. */
function edit(wasm, id, change) {
  for (let at = 8; ;) {
    const start = at++;
    let size = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) size |= ((byte = wasm[at++]) & 0x7f) << shift;
    if (wasm[start] === id) {
      const section = change(wasm.subarray(at, at + size));
      const head = [...wasm.subarray(0, start + 1), section.length, ...section];
      const edited = new Uint8Array(head.length + wasm.length - at - size);
      edited.set(head);
      edited.set(wasm.subarray(at + size), head.length);
      return edited;
    }
    at += size;
  }
}
