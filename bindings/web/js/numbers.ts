/** A whole number: a `number` up to 2^53 - 1, and a `bigint` beyond. */
export type Whole = number | bigint;

/**
 * An amount, exactly as the model has it. It is a `number` wherever that loses nothing, a `bigint` for a whole
 * amount past 2^53, and a `BigNumber` for a real one beyond the range of a `number`.
 */
export type Amount = number | bigint | BigNumber;

/** A real amount such as 1.5e400. It has no arithmetic, which is the model's job. */
export class BigNumber {
  /** At least 1 and below 10, or the negative of that. */
  readonly mantissa: number;
  /** The power of ten. */
  readonly exponent: number;
  /** What the mantissa has rounded away, so that an amount that is read and set again keeps its last bit. */
  readonly rest: number;

  constructor(mantissa: number, exponent: number, rest: number = 0) {
    if (!(Number.isFinite(mantissa) && Math.abs(mantissa) >= 1 && Math.abs(mantissa) < 10)) {
      throw new RangeError(`a mantissa must be at least 1 and below 10, not ${String(mantissa)}`);
    }
    if (!Number.isSafeInteger(exponent) || !Number.isFinite(rest)) {
      throw new RangeError("an exponent must be a whole number, and a rest a finite one");
    }
    this.mantissa = mantissa;
    this.exponent = exponent;
    this.rest = rest;
    Object.freeze(this);
  }

  toString(): string {
    return `${this.mantissa}e${this.exponent}`;
  }

  /** Arithmetic would quietly give infinity or 0, so it throws. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw new TypeError(`${this.toString()} is a BigNumber: use its mantissa and exponent, or String()`);
  }
}

/** Any amount as a mantissa and a power of ten, for showing it. The mantissa may be rounded. */
export function scientific(amount: Amount): { mantissa: number; exponent: number } {
  if (amount instanceof BigNumber) return { mantissa: amount.mantissa, exponent: amount.exponent };
  const [mantissa, exponent] = Number(amount).toExponential().split("e").map(Number);
  if (!Number.isFinite(mantissa)) throw new RangeError(`${amount} is not an amount`);
  return { mantissa, exponent };
}
