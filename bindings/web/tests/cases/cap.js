const MEMORY_SECTION = 5;
/** 256 pages, or 16 MiB, in LEB128. */
const MOST_PAGES = [0x80, 0x02];

/** The same module, with a maximum for its memory. */
export function capMemory(wasm) {
  for (let at = 8; ;) {
    const start = at++;
    let size = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) size |= ((byte = wasm[at++]) & 0x7f) << shift;
    if (wasm[start] === MEMORY_SECTION) {
      // One memory, which has a maximum, and the minimum as before.
      const section = [1, 1, ...wasm.subarray(at + 2, at + size), ...MOST_PAGES];
      return new Uint8Array([
        ...wasm.subarray(0, start + 1),
        section.length,
        ...section,
        ...wasm.subarray(at + size),
      ]);
    }
    at += size;
  }
}
