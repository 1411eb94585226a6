// Keeps the game's record in the browser, twice over, and never writes over what another tab has written.

const KEY = "micromach-clicker";
const COPY = `${KEY}-copy`;
const OWNER = `${KEY}-owner`;

export class Store {
  /** All are of one length, so that one fits in the place of another when the storage is full. */
  #id = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");
  /** @type {string | null} The owner as this tab last knew it. */
  #owner = null;

  /**
   * Makes this the one tab that plays.
   * @returns {string[]} The record, and its copy if that differs.
   */
  claim() {
    put(OWNER, this.#id);
    this.#owner = get(OWNER);
    return [...new Set([get(KEY), get(COPY)])].filter((record) => record !== null);
  }

  /** @returns {boolean} Whether another tab has claimed the game since. */
  isTaken() {
    return ![null, this.#owner].includes(get(OWNER));
  }

  /**
   * @param {string} record
   * @returns {boolean} Whether it is kept.
   */
  write(record) {
    if (this.isTaken() || !put(KEY, record)) return false;
    put(COPY, record);
    return true;
  }

  /**
   * Keeps records that are about to be written over, under keys of their own.
   * @param {string[]} records
   * @returns {boolean} Whether they are kept.
   */
  setAside(records) {
    return records.every((record, index) => put(`${KEY}-aside-${Date.now()}-${index}`, record));
  }
}

// A browser throws where storage is forbidden or full.

/**
 * @param {string} key
 * @returns {string | null}
 */
function get(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string} value
 * @returns {boolean}
 */
function put(key, value) {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
