// Assertions that work in Node and in browsers alike.

function show(value) {
  return JSON.stringify(value, (_, it) => {
    if (typeof it === "bigint") return `${it}n`;
    if (typeof it === "number" && !Number.isFinite(it)) return `${it}`;
    return ArrayBuffer.isView(it) ? [...it] : it;
  });
}

export function equal(actual, expected) {
  if (show(actual) !== show(expected)) throw new Error(`expected ${show(expected)}, got ${show(actual)}`);
}

/** Compares only the properties that are expected. */
export function has(actual, expected) {
  equal(Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}

/** `kind` is an error's code, or else its name. */
export function throws(call, kind, words = "") {
  try {
    call();
  } catch (error) {
    if ((error.code ?? error.name) !== kind || !error.message.includes(words)) {
      throw new Error(`expected ${kind} with "${words}" from ${call}, got ${error.code} ${error}`, {
        cause: error,
      });
    }
    return error;
  }
  throw new Error(`expected ${kind} from ${call}`);
}

export function rejects(promise, kind, words) {
  const rethrow = (error) => () => {
    throw error;
  };
  return promise.then(() => () => {}, rethrow).then((call) => throws(call, kind, words));
}
