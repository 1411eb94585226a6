// Amounts and times in words.

import { scientific } from "../dist/index.js";

const NAMES =
  "million billion trillion quadrillion quintillion sextillion septillion octillion nonillion decillion".split(
    " ",
  );

/**
 * Such as "0.13", "12,340", "5.67 billion" or "1.20e400".
 * @param {import("../dist/index.js").Amount} amount
 * @param {number} [factor] What to multiply it by first, as from a step to a second.
 * @returns {string}
 */
export function formatAmount(amount, factor = 1) {
  const parts = scientific(amount);
  // Rounding comes first, as it may carry into the next name.
  const { mantissa, exponent: carry } = scientific(Number((parts.mantissa * factor).toPrecision(3)));
  const exponent = parts.exponent + carry;
  if (exponent < 6) {
    const plain = parts.mantissa * factor * 10 ** parts.exponent;
    return plain.toLocaleString("en", { maximumFractionDigits: exponent < 1 ? 2 : exponent < 2 ? 1 : 0 });
  }
  const name = NAMES[Math.floor(exponent / 3) - 2];
  if (name === undefined) return `${mantissa.toFixed(2)}e${exponent}`;
  return `${(mantissa * 10 ** (exponent % 3)).toPrecision(3)} ${name}`;
}

/**
 * Such as "45 s" or "2 h 5 min".
 * @param {number} seconds
 * @returns {string}
 */
export function formatTime(seconds) {
  const whole = Math.round(seconds);
  const counts = [whole / 86_400, (whole / 3600) % 24, (whole / 60) % 60, whole % 60].map(Math.floor);
  const first = counts.findIndex((count) => count > 0);
  const words = ["d", "h", "min", "s"].map((unit, place) =>
    counts[place] > 0 ? `${counts[place]} ${unit}` : "",
  );
  return first < 0
    ? "0 s"
    : words
        .slice(first, first + 2)
        .join(" ")
        .trim();
}
