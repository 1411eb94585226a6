using System;
using System.Globalization;

namespace Micromach
{
    /// <summary>An amount of a pool of either kind. A whole pool's is exact in <see cref="Whole"/>, and a real pool's in <see cref="Big"/>.</summary>
    public readonly struct Amount : IEquatable<Amount>, IFormattable
    {
        internal Amount(in mm_amount raw) => (Whole, Big) = (raw.whole, new BigNumber(raw.big));

        /// <summary>The whole part, or the nearest in range.</summary>
        public long Whole { get; }

        /// <summary>The amount with its fraction, however large. It has the precision of a <c>double</c>.</summary>
        public BigNumber Big { get; }

        /// <summary>Whether it is 0, with no fraction.</summary>
        public bool IsZero => Big.Mantissa == 0;

        /// <summary>Whether the two are the same amount.</summary>
        public static bool operator ==(Amount left, Amount right) => left.Equals(right);

        /// <summary>Whether the two differ.</summary>
        public static bool operator !=(Amount left, Amount right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Amount other) => Whole == other.Whole && Big == other.Big;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Amount other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => HashCode.Combine(Whole, Big);

        /// <inheritdoc/>
        public override string ToString() => ToString(null, CultureInfo.CurrentCulture);

        /// <summary>Formats it with up to 15 digits and its fraction, or with every digit within 64 bits, or else as in <c>1.5e400</c>.</summary>
        public string ToString(string? format, IFormatProvider? formatProvider) =>
            Big.Exponent >= 15 && Whole is > long.MinValue and < long.MaxValue
                ? Whole.ToString(format, formatProvider)
                : Big.ToString(string.IsNullOrEmpty(format) ? "0.###############" : format, formatProvider);
    }

    /// <summary>The bounds of an amount that dice may decide. Without dice the two are equal.</summary>
    public readonly struct AmountRange
    {
        internal AmountRange(in mm_range raw) =>
            (Least, Most) = (new Amount(raw.least), double.IsInfinity(raw.most.big.mantissa) ? (Amount?)null : new Amount(raw.most));

        /// <summary>It is no less than this.</summary>
        public Amount Least { get; }

        /// <summary>It is no more than this. Null if no bound is known.</summary>
        public Amount? Most { get; }

        /// <summary>Whether it is 0, however the dice fall.</summary>
        public bool IsZero => Least.IsZero && Most is { IsZero: true };

        /// <summary>Such as <c>5</c>, <c>5 to 11</c> or <c>5 or more</c>.</summary>
        public override string ToString() => Most == null ? $"{Least} or more" : Most == Least ? $"{Least}" : $"{Least} to {Most}";
    }
}
