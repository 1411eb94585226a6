// Follows what the model's `moved`s have renamed.

/** @import { Model } from "./protocol.js" */

/**
 * What a path of an earlier edition is called now.
 * @param {Model} model
 * @param {string} path
 */
export function renamed({ renamings }, path) {
  for (const [from, to] of renamings) {
    if (path.startsWith(from) && /^($|[.[])/.test(path.slice(from.length)))
      path = to + path.slice(from.length);
  }
  return path;
}
