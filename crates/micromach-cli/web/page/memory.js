// What the browser keeps from one visit to the next. A browser that refuses storage just forgets.

/**
 * @param {string} key
 * @returns {unknown}
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`micromach ${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`micromach ${key}`, JSON.stringify(value));
  } catch {
    // The page works without it.
  }
}
