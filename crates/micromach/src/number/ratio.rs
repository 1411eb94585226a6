//! Fractions of two signed 128-bit numbers. An operation gives `None` only if the lowest terms of
//! its result do not fit.

use std::cmp::Ordering;

use ethnum::{I256, U256};

/// A fraction in lowest terms, with a denominator above 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: i128,
    denominator: i128,
}

impl Ratio {
    /// A whole number.
    pub const fn whole(numerator: i128) -> Self {
        Self { numerator, denominator: 1 }
    }

    /// The fraction `numerator / denominator`, for a denominator above 0.
    pub fn new(numerator: i128, denominator: i128) -> Self {
        let common = gcd(numerator.unsigned_abs(), denominator.unsigned_abs()) as i128;
        Self { numerator: numerator / common, denominator: denominator / common }
    }

    pub(super) fn in_lowest_terms(numerator: i128, denominator: i128) -> Self {
        Self { numerator, denominator }
    }

    /// The numerator, which has the sign.
    pub fn numerator(self) -> i128 {
        self.numerator
    }

    /// The denominator.
    pub fn denominator(self) -> i128 {
        self.denominator
    }

    /// `digits` times a power of ten.
    pub(super) fn decimal(digits: i128, exponent: i128) -> Option<Self> {
        if let Ok(places @ 0..=18) = u32::try_from(exponent.saturating_neg()) {
            return Some(Self::new(digits, 10_i128.pow(places)));
        }
        // The fives and twos go one after the other, as either may cancel where their product would not fit.
        let power = |base| Self::whole(base).power(Self::whole(exponent));
        Self::whole(digits).multiply(power(5)?)?.multiply(power(2)?)
    }

    /// Reduces a fraction of wide terms.
    fn reduce(numerator: I256, denominator: I256) -> Option<Self> {
        let sign = denominator.signum();
        let (numerator, denominator) = (numerator * sign, denominator * sign);
        if let (Ok(numerator), Ok(denominator)) = (numerator.try_into(), denominator.try_into()) {
            return Some(Self::new(numerator, denominator));
        }
        let (mut common, mut rest) = (denominator, numerator.abs());
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        Some(Self {
            numerator: (numerator / common).try_into().ok()?,
            denominator: (denominator / common).try_into().ok()?,
        })
    }

    fn both_whole(self, other: Self) -> bool {
        self.denominator == 1 && other.denominator == 1
    }

    /// Both numerators over the product of the denominators.
    fn crossed(self, other: Self) -> (I256, I256) {
        (product(self.numerator, other.denominator), product(other.numerator, self.denominator))
    }

    pub(super) fn add(self, other: Self) -> Option<Self> {
        if self.both_whole(other) {
            return self.numerator.checked_add(other.numerator).map(Self::whole);
        }
        let (left, right) = self.crossed(other);
        Self::reduce(left + right, product(self.denominator, other.denominator))
    }

    pub(super) fn subtract(self, other: Self) -> Option<Self> {
        if self.both_whole(other) {
            return self.numerator.checked_sub(other.numerator).map(Self::whole);
        }
        let (left, right) = self.crossed(other);
        Self::reduce(left - right, product(self.denominator, other.denominator))
    }

    pub(super) fn multiply(self, other: Self) -> Option<Self> {
        if self.both_whole(other) {
            return self.numerator.checked_mul(other.numerator).map(Self::whole);
        }
        Self::reduce(product(self.numerator, other.numerator), product(self.denominator, other.denominator))
    }

    /// `other` is not 0.
    pub(super) fn divide(self, other: Self) -> Option<Self> {
        let (left, right) = self.crossed(other);
        Self::reduce(left, right)
    }

    /// Also `None` for a fractional exponent. The base is not 0 if the exponent is negative.
    pub(super) fn power(self, exponent: Self) -> Option<Self> {
        if exponent.denominator != 1 {
            return None;
        }
        let base = if exponent.numerator < 0 { Self::whole(1).divide(self)? } else { self };
        // Past 127 only 0, 1 and -1 still fit, and for those only the exponent's parity matters.
        let size = exponent.numerator.unsigned_abs();
        let times = size.min(128 + size % 2) as u32;
        Some(Self {
            numerator: base.numerator.checked_pow(times)?,
            denominator: base.denominator.checked_pow(times)?,
        })
    }

    pub(super) fn compare(self, other: Self) -> Ordering {
        if self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        let (left, right) = self.crossed(other);
        left.cmp(&right)
    }

    pub(super) fn truncate(self) -> i128 {
        if self.denominator == 1 { self.numerator } else { self.numerator / self.denominator }
    }

    pub(super) fn floor(self) -> Self {
        Self::whole(self.numerator.div_euclid(self.denominator))
    }

    pub(super) fn ceil(self) -> Self {
        Self::whole(self.floor().numerator + i128::from(self.denominator != 1))
    }

    pub(super) fn round(self) -> Self {
        let rest = (self.numerator % self.denominator).abs();
        let away = rest >= self.denominator - rest;
        Self::whole(self.truncate() + if away { self.numerator.signum() } else { 0 })
    }

    /// The `units`ths in its fraction, rounded up. It is not negative.
    pub(super) fn fraction_in(self, units: i64) -> i64 {
        let scaled = product(self.numerator % self.denominator, units.into());
        ((scaled + (self.denominator - 1)) / self.denominator).as_i64()
    }

    /// Rounds once, where dividing two rounded terms would round three times.
    pub(super) fn to_f64(self) -> f64 {
        let (size, denominator) = (self.numerator.unsigned_abs(), self.denominator.unsigned_abs());
        if denominator == 1 || size.max(denominator) < 1 << f64::MANTISSA_DIGITS {
            return self.numerator as f64 / self.denominator as f64;
        }
        // Scale the quotient to about 64 bits, and let its last bit say whether anything was cut.
        let shift = 64 + size.leading_zeros() as i32 - denominator.leading_zeros() as i32;
        let (above, below) = (U256::from(size) << shift.max(0), U256::from(denominator) << (-shift).max(0));
        let quotient = (above / below).as_u128() | u128::from(above % below != 0);
        libm::scalbn(quotient as f64, -shift) * self.numerator.signum() as f64
    }
}

fn product(a: i128, b: i128) -> I256 {
    I256::from(a).wrapping_mul(I256::from(b))
}

/// The greatest common divisor, by Stein's method.
pub(crate) fn gcd(mut a: u128, mut b: u128) -> u128 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    while b != 0 && a != 1 {
        b >>= b.trailing_zeros();
        (a, b) = (a.min(b), a.abs_diff(b));
    }
    a << twos
}
