// Numbers for places with little room.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A number that JavaScript may take for infinity or 0. */
const WIDE = /^(-?[\d.]+)e(-?\d{3,})$/;

/**
 * A choice's key, or a wide number with so many digits. For any other number, nothing.
 * @param {string} value
 * @param {number} digits
 */
function unusual(value, digits) {
  const [, mantissa, exponent] = WIDE.exec(value) ?? [];
  if (!mantissa) return /^-?\d/.test(value) ? undefined : value;
  const [rounded, carry] = Number(mantissa)
    .toExponential(digits - 1)
    .split("e");
  return `${Number(rounded)}e${Number(exponent) + Number(carry)}`;
}

/**
 * At most about six characters: 12345, 1.23M, 3.14, 9.2e18.
 * @param {string | number} value
 */
export function brief(value) {
  const text = unusual(String(value), 2);
  if (text !== undefined) return text;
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
  return /^-?\d+$/.test(value) ? value : (unusual(value, 6) ?? String(Number(Number(value).toPrecision(6))));
}

/**
 * The rough total of some values, however large. It is empty if one is no number.
 * @param {string[]} values
 */
export function total(values) {
  const parts = values.map((value) => WIDE.exec(value)?.slice(1).map(Number) ?? [parseFloat(value), 0]);
  const top = parts.reduce((greatest, [, exponent]) => Math.max(greatest, exponent), 0);
  const sum = parts.reduce((sum, [mantissa, exponent]) => sum + mantissa * 10 ** (exponent - top), 0);
  return Number.isNaN(sum) ? "" : top ? `${sum.toFixed(6)}e${top}` : String(sum);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
