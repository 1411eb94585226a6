//! Inexact numbers: the 53 bits of binary64, with a far wider exponent.
//!
//! A number is a binary64 times a power of 2^512. The binary64 stays so far from the ends of its range
//! that no operation on two of them overflows or underflows, so each rounds once, as binary64 does.
//! An operation gives `None` if its result is undefined or beyond the exponent's room.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::precise::Precise;

/// The bits that one unit of [`Real::scale`] stands for.
const SCALE_BITS: i32 = 512;
const SCALE_UP: f64 = power_of_two(SCALE_BITS);
const SCALE_DOWN: f64 = power_of_two(-SCALE_BITS);
const LEAST_SIGNIFICAND: f64 = power_of_two(-SCALE_BITS / 2);
const SIGNIFICAND_LIMIT: f64 = power_of_two(SCALE_BITS / 2);
/// This leaves room for about `1e1355000000000000`.
const MAX_SCALE: i64 = 1 << 43;
/// Two numbers are equal if they differ by no more than this share of the larger.
const TOLERANCE: f64 = power_of_two(-46);

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// An inexact number. Each has one form, so `==` tells whether two are the very same.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Real {
    /// It is 0, or its magnitude is at least 2^-256 and below 2^256.
    significand: f64,
    scale: i64,
}

/// It is never a NaN.
impl Eq for Real {}

impl Hash for Real {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.to_bits().hash(hasher);
    }
}

/// The nearest inexact number.
impl From<u64> for Real {
    fn from(whole: u64) -> Self {
        Self { significand: whole as f64, scale: 0 }
    }
}

impl Real {
    const ONE: Self = Self { significand: 1.0, scale: 0 };

    /// `None` for an infinity or a NaN.
    pub fn new(value: f64) -> Option<Self> {
        Self::scaled(value, 0)
    }

    /// `value` times 2 to the power of `exponent`.
    pub fn times_power_of_two(value: f64, exponent: i128) -> Option<Self> {
        let (value, own) = libm::frexp(value);
        let exponent = exponent.checked_add(own.into())?;
        let (scale, rest) = (exponent.div_euclid(SCALE_BITS.into()), exponent.rem_euclid(SCALE_BITS.into()));
        Self::scaled(
            value * power_of_two(rest as i32),
            i32::try_from(scale >> 16).ok().map(|_| scale as i64)?,
        )
    }

    fn scaled(mut significand: f64, mut scale: i64) -> Option<Self> {
        if significand == 0.0 || !significand.is_finite() {
            return (significand == 0.0).then(Self::default);
        }
        while significand.abs() >= SIGNIFICAND_LIMIT {
            (significand, scale) = (significand * SCALE_DOWN, scale + 1);
        }
        while significand.abs() < LEAST_SIGNIFICAND {
            (significand, scale) = (significand * SCALE_UP, scale - 1);
        }
        (scale.abs() <= MAX_SCALE).then_some(Self { significand, scale })
    }

    /// Two words that tell it from every other. For a number of a usual size, they are its binary64 and 0.
    pub fn to_bits(self) -> (u64, i64) {
        (self.significand.to_bits(), self.scale)
    }

    /// The number that gave these words.
    pub fn from_bits((significand, scale): (u64, i64)) -> Self {
        Self { significand: f64::from_bits(significand), scale }
    }

    /// The same two words, as cells and registers hold them.
    #[inline]
    pub(crate) fn to_words(self) -> [i64; 2] {
        [self.significand.to_bits() as i64, self.scale]
    }

    #[inline]
    pub(crate) fn from_words([significand, scale]: [i64; 2]) -> Self {
        Self::from_bits((significand as u64, scale))
    }

    /// Whether some number gives these words. Those from outside the library may be any.
    pub(crate) fn has_bits(bits: (u64, i64)) -> bool {
        (-MAX_SCALE..=MAX_SCALE).contains(&bits.1)
            && Self::scaled(f64::from_bits(bits.0), bits.1).is_some_and(|real| real.to_bits() == bits)
    }

    /// The nearest binary64, which may be infinite.
    pub fn to_f64(self) -> f64 {
        match self.scale {
            0 => self.significand,
            scale => libm::scalbn(self.significand, scale.clamp(-4, 4) as i32 * SCALE_BITS),
        }
    }

    /// The same, if that keeps all 53 bits.
    pub fn to_plain(self) -> Option<f64> {
        Some(self.to_f64()).filter(|plain| plain.is_normal() || self.significand == 0.0)
    }

    /// Its magnitude as a whole number of 53 bits, and the power of two to multiply that by.
    pub fn to_parts(self) -> (u64, i64) {
        let (fraction, exponent) = libm::frexp(self.significand.abs());
        ((fraction * power_of_two(53)) as u64, i64::from(exponent) - 53 + self.scale * i64::from(SCALE_BITS))
    }

    /// How it compares with 0.
    pub fn sign(self) -> Ordering {
        self.significand.total_cmp(&0.0)
    }

    /// The strict order.
    pub fn order(self, other: Self) -> Ordering {
        let (left, right, _) = self.aligned(other);
        left.partial_cmp(&right).unwrap_or(Ordering::Equal)
    }

    /// The language's order, in which numbers that differ only by rounding are equal.
    pub(crate) fn compare(self, other: Self) -> Ordering {
        let (left, right, _) = self.aligned(other);
        let are_equal = (left - right).abs() <= TOLERANCE * left.abs().max(right.abs());
        if are_equal { Ordering::Equal } else { left.total_cmp(&right) }
    }

    /// Both significands at one scale, and that scale. A number that is too small to count beside the other is 0.
    fn aligned(self, other: Self) -> (f64, f64, i64) {
        let scale = match (self.significand == 0.0, other.significand == 0.0) {
            (true, _) => other.scale,
            (_, true) => self.scale,
            _ => self.scale.max(other.scale),
        };
        let at_scale = |number: Self| match scale - number.scale {
            0 => number.significand,
            1 => number.significand * SCALE_DOWN,
            _ => 0.0,
        };
        (at_scale(self), at_scale(other), scale)
    }

    pub(crate) fn add(self, other: Self) -> Option<Self> {
        let (left, right, scale) = self.aligned(other);
        Self::scaled(left + right, scale)
    }

    pub(crate) fn subtract(self, other: Self) -> Option<Self> {
        let (left, right, scale) = self.aligned(other);
        Self::scaled(left - right, scale)
    }

    /// The sum of two amounts. One beyond the exponent's room stops at its edge, so that a pool loses nothing.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        self.add(other).unwrap_or_else(|| self.at_the_edge(other))
    }

    /// The difference of two amounts, likewise.
    #[inline]
    pub fn minus(self, other: Self) -> Self {
        self.plus(Self { significand: 0.0 - other.significand, ..other })
    }

    /// The nearest number to a sum that is too large or too small.
    #[cold]
    fn at_the_edge(self, other: Self) -> Self {
        match self.aligned(other) {
            (left, right, 1..) => {
                Self { significand: SIGNIFICAND_LIMIT.next_down().copysign(left + right), scale: MAX_SCALE }
            }
            _ => Self::default(),
        }
    }

    /// The lesser of two, by the strict order.
    pub fn least(self, other: Self) -> Self {
        if other.order(self).is_lt() { other } else { self }
    }

    pub(crate) fn at_least_zero(self) -> Self {
        if self.sign().is_gt() { self } else { Self::default() }
    }

    pub(crate) fn multiply(self, other: Self) -> Option<Self> {
        Self::scaled(self.significand * other.significand, self.scale + other.scale)
    }

    pub(crate) fn divide(self, other: Self) -> Option<Self> {
        Self::scaled(self.significand / other.significand, self.scale - other.scale)
    }

    pub(crate) fn sqrt(self) -> Option<Self> {
        let odd = if self.scale % 2 == 0 { 1.0 } else { SCALE_UP };
        Self::scaled(libm::sqrt(self.significand * odd), self.scale.div_euclid(2))
    }

    pub(super) fn ln(self) -> Option<Self> {
        let wide = || {
            let bits = (self.scale * i64::from(SCALE_BITS)) as f64;
            libm::log(self.significand) + bits * std::f64::consts::LN_2
        };
        Self::new(self.to_plain().map_or_else(wide, libm::log))
    }

    pub(super) fn power(self, exponent: Self) -> Option<Self> {
        // An exponent too small for binary64 is still no whole number, and one too large is even.
        let times = match exponent.to_f64() {
            0.0 if exponent.sign().is_ne() => f64::MIN_POSITIVE.copysign(exponent.significand),
            times => times.clamp(f64::MIN, f64::MAX),
        };
        if let Some(base) = self.to_plain() {
            let plain = libm::pow(base, times);
            if plain.is_normal() || plain.is_nan() || base == 0.0 {
                return Self::new(plain);
            }
        }
        let (whole, fraction) = (libm::trunc(times), times - libm::trunc(times));
        let sign = libm::pow(self.significand.signum(), times);
        let power = Precise::of(self).power(whole as i128)?.times(Precise::of(self.root(fraction)?))?;
        power.rounded()?.multiply(Self::new(sign)?)
    }

    /// Its magnitude to a power between -1 and 1.
    fn root(self, fraction: f64) -> Option<Self> {
        if fraction == 0.0 {
            return Some(Self::ONE);
        }
        let (digits, exponent) = self.to_parts();
        // The product of the exponents is kept as two numbers, as one would lose the result's last bits.
        let twos = (exponent + 52) as f64;
        let (high, low) = (twos * fraction, libm::fma(twos, fraction, -(twos * fraction)));
        let whole = libm::round(high);
        let rest = libm::pow(digits as f64 * power_of_two(-52), fraction) * libm::exp2(high - whole + low);
        Self::times_power_of_two(rest, whole as i128)
    }

    /// Rounds it by one of libm's functions.
    pub(super) fn rounded(self, round: fn(f64) -> f64) -> Self {
        let plain = match self.scale {
            1.. => return self,
            0 => self.significand,
            _ => LEAST_SIGNIFICAND.copysign(self.significand),
        };
        Self { significand: round(plain) + 0.0, scale: 0 }
    }

    /// Its nearest whole number if it equals that, and otherwise itself.
    pub(super) fn snapped(self) -> Self {
        Some(self.rounded(libm::round)).filter(|whole| self.compare(*whole).is_eq()).unwrap_or(self)
    }

    /// The whole part of its very value, if that fits.
    pub(super) fn to_whole(self) -> Option<i128> {
        let plain = self.to_f64();
        (-power_of_two(127)..power_of_two(127)).contains(&plain).then_some(plain as i128)
    }

    /// The `units`ths in the fraction of its very value, rounded up. It is not negative.
    pub(super) fn fraction_in(self, units: i64) -> i64 {
        let (digits, exponent) = self.to_parts();
        let below = 1u128 << (-exponent).clamp(0, 127);
        (u128::from(digits) % below * units as u128).div_ceil(below) as i64
    }
}

/// The shortest decimal that reads back the same. Beyond binary64 it has an exponent, as in `1.5e400`.
impl fmt::Display for Real {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(plain) = self.to_plain() {
            return plain.fmt(out);
        }
        let (mut digits, exponent) =
            Precise::shortest_decimal(Self { significand: self.significand.abs(), ..*self });
        // It makes no string, as calls that never allocate put such numbers in their messages.
        let exponent = exponent + i128::from(digits.ilog10());
        while digits.is_multiple_of(10) {
            digits /= 10;
        }
        let (sign, places) = (if self.significand < 0.0 { "-" } else { "" }, digits.ilog10());
        let (first, rest) = (digits / 10u128.pow(places), digits % 10u128.pow(places));
        match places as usize {
            0 => write!(out, "{sign}{first}e{exponent}"),
            width => write!(out, "{sign}{first}.{rest:0width$}e{exponent}"),
        }
    }
}
