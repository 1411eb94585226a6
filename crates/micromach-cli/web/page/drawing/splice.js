// The difference between two texts, as one stretch that is replaced.

/** @typedef {{start: number, removed: string, inserted: string}} Splice */

/**
 * @param {string} before
 * @param {string} after
 * @param {number} caret where the change ends in `after`, which decides among equal characters
 * @returns {Splice}
 */
export function spliceBetween(before, after, caret = 0) {
  const shorter = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  const mostTail = Math.min(shorter, after.length - caret);
  while (tail < mostTail && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  while (start < shorter - tail && before[start] === after[start]) start++;
  return {
    start,
    removed: before.slice(start, before.length - tail),
    inserted: after.slice(start, after.length - tail),
  };
}

/**
 * @param {string} text
 * @param {Splice} splice
 */
export function spliced(text, { start, removed, inserted }) {
  return text.slice(0, start) + inserted + text.slice(start + removed.length);
}

/**
 * @param {Splice} splice
 * @returns {Splice}
 */
export function inverse({ start, removed, inserted }) {
  return { start, removed: inserted, inserted: removed };
}

/**
 * Where an offset lies afterwards.
 * @param {number} offset
 * @param {Splice} splice
 */
export function shifted(offset, { start, removed, inserted }) {
  if (offset >= start + removed.length) return offset + inserted.length - removed.length;
  return Math.min(offset, start + inserted.length);
}
