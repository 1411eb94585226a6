// Numbers for places with little room.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * At most about six characters: 12345, 1.23M, 3.14, 9.2e18.
 * @param {string | number} value
 */
export function brief(value) {
  const number = Number(value);
  const size = Math.abs(number);
  if (size >= 1e15) return number.toExponential(1).replace("+", "");
  if (size >= 1e5) return COMPACT.format(number);
  return String(
    Number.isInteger(number) || size >= 1000 ? Math.trunc(number) : Number(number.toPrecision(3)),
  );
}

/**
 * A whole number with all its digits, and any other with six.
 * @param {string} value
 */
export function plain(value) {
  return /^-?\d+$/.test(value) ? value : String(Number(Number(value).toPrecision(6)));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
