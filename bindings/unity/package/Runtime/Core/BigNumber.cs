using System;
using System.Globalization;

namespace Micromach
{
    /// <summary>
    /// A number such as 0.5 or 1.5e400: what a <c>real pool</c> holds. One that is read and set again is the same to the last bit.
    /// </summary>
    public readonly struct BigNumber : IEquatable<BigNumber>, IFormattable
    {
        /// <summary>A finite mantissa, times a power of ten.</summary>
        public BigNumber(double mantissa, long exponent = 0) => Raw = new mm_big { mantissa = mantissa, exponent = exponent };

        internal BigNumber(in mm_big raw) => Raw = raw;

        /// <summary>In a number from a world it is 0, or its magnitude is at least 1 and below 10.</summary>
        public double Mantissa => Raw.mantissa;

        /// <summary>The power of ten.</summary>
        public long Exponent => Raw.exponent;

        internal mm_big Raw { get; }

        /// <summary>Whether the two have the same parts.</summary>
        public static bool operator ==(BigNumber left, BigNumber right) => left.Equals(right);

        /// <summary>Whether the two have different parts.</summary>
        public static bool operator !=(BigNumber left, BigNumber right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(BigNumber other) => Mantissa.Equals(other.Mantissa) && Exponent == other.Exponent && Raw.rest.Equals(other.Raw.rest);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is BigNumber other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Mantissa, Exponent);

        /// <inheritdoc/>
        public override string ToString() => ToString(null, CultureInfo.CurrentCulture);

        /// <summary>
        /// Formats it as a <c>double</c>, by default with up to 3 decimals. From 1e15 on, it is the mantissa with up to 3 decimals and
        /// the exponent, as in <c>1.5e400</c>.
        /// </summary>
        public string ToString(string? format, IFormatProvider? formatProvider)
        {
            const string usual = "0.###";
            if (Exponent < 15) return (Mantissa * Math.Pow(10, Exponent)).ToString(string.IsNullOrEmpty(format) ? usual : format, formatProvider);
            double shown = Math.Round(Mantissa, 3);
            int carry = Math.Abs(shown) == 10 ? 1 : 0;
            return (carry == 1 ? shown / 10 : shown).ToString(usual, formatProvider) + "e" + (Exponent + carry).ToString(formatProvider);
        }
    }
}
