//! The language's arithmetic: exact fractions, and inexact numbers where those cannot serve.

mod amount;
mod big;
mod figures;
mod precise;
mod ratio;
mod real;
mod shortfall;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;

pub use amount::Amount;
pub use big::BigNumber;
pub use figures::Figures;
use precise::Precise;
pub use ratio::Ratio;
pub(crate) use ratio::gcd;
pub use real::Real;
pub(crate) use shortfall::Shortfall;

bitflags::bitflags! {
    /// Things that went wrong without stopping the game.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Faults: u32 {
        /// A value did not fit in 64 bits, or a flow was cut short by the greatest amount.
        const OVERFLOW = 1;
        /// A division by zero or another undefined result, which gave 0.
        const UNDEFINED = 2;
        /// A gate could not hand on all that it held.
        const JAM = 4;
        /// An instance pool or a long delay had no room within the memory budget.
        const BUDGET = 8;
        /// `roll` was asked for more than 10,000 dice.
        const DICE = 16;
        /// An assertion was false.
        const ASSERTION = 32;
    }
}

/// An operator or function of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the language's operator or function of that name")]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Ln,
}

/// An operator or function of two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the language's operator or function of that name")]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Mod,
}

impl Binary {
    /// What a comparison gives for operands in this order; `None` for other operators.
    #[inline]
    pub fn compares(self, order: Ordering) -> Option<bool> {
        Some(match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            _ => return None,
        })
    }
}

/// A number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// An exact fraction.
    Exact(Ratio),
    /// An inexact number.
    Real(Real),
}

/// A number, with the faults met on the way to it. They are reported only if it is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    /// The result.
    pub number: Number,
    /// What went wrong.
    pub faults: Faults,
}

impl From<i64> for Value {
    fn from(whole: i64) -> Self {
        Ratio::whole(whole.into()).into()
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        i64::from(truth).into()
    }
}

impl From<Ratio> for Value {
    fn from(ratio: Ratio) -> Self {
        Self { number: Number::Exact(ratio), faults: Faults::empty() }
    }
}

impl From<Real> for Value {
    fn from(real: Real) -> Self {
        Self { number: Number::Real(real), faults: Faults::empty() }
    }
}

/// An infinity or a NaN is undefined.
impl From<f64> for Value {
    fn from(real: f64) -> Self {
        Self::inexact(Real::new(real))
    }
}

impl Value {
    /// Reads a literal such as `12`, `0.25` or `1e-6`, given without `_` or a sign.
    pub fn parse(literal: &str) -> Option<Self> {
        let plain: f64 = literal.parse().ok()?;
        let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let significant = digits.trim_matches('0');
        if significant.is_empty() {
            return Some(0.into());
        }
        let zeros = digits.len() - digits.trim_end_matches('0').len();
        let Ok(exponent) = exponent.parse::<i64>() else { return Some(Self::undefined()) };
        let exponent = i128::from(exponent) + zeros as i128 - fraction.len() as i128;
        if let Some(exact) = significant.parse().ok().and_then(|digits| Ratio::decimal(digits, exponent)) {
            return Some(exact.into());
        }
        // Digits past those that fit in 128 bits are far too small to show in 53.
        let (kept, dropped) = significant.split_at(significant.len().min(38));
        let wide = || Precise::decimal(kept.parse().ok()?, exponent + dropped.len() as i128)?.rounded();
        Some(Self::inexact(if plain.is_normal() { Real::new(plain) } else { wide() }))
    }

    /// Five words that tell it from every other.
    pub(crate) fn to_words(self) -> [i64; 5] {
        let (above, below) = match self.number {
            Number::Exact(ratio) => (ratio.numerator(), ratio.denominator()),
            Number::Real(real) => (i128::from(real.to_bits().0) | i128::from(real.to_bits().1) << 64, 0),
        };
        [above as i64, (above >> 64) as i64, below as i64, (below >> 64) as i64, self.faults.bits().into()]
    }

    /// The number that gave these words.
    pub(crate) fn from_words(words: [i64; 5]) -> Self {
        let wide = |at: usize| i128::from(words[at] as u64) | i128::from(words[at + 1]) << 64;
        let number = match wide(2) {
            0 => Number::Real(Real::from_bits((words[0] as u64, words[1]))),
            denominator => Number::Exact(Ratio::in_lowest_terms(wide(0), denominator)),
        };
        Self { number, faults: Faults::from_bits_retain(words[4] as u32) }
    }

    fn inexact(result: Option<Real>) -> Self {
        result.map_or_else(Self::undefined, Self::from)
    }

    /// A whole number, which is exact if it fits.
    fn from_rounded(whole: Real) -> Self {
        whole.to_whole().map_or(whole.into(), |whole| Ratio::whole(whole).into())
    }

    /// What a division by zero gives.
    pub fn undefined() -> Self {
        Self::from(0).with(Faults::UNDEFINED)
    }

    /// The same number with more faults.
    pub fn with(self, faults: Faults) -> Self {
        Self { number: self.number, faults: self.faults | faults }
    }

    /// Every value but 0 is true.
    pub fn is_true(self) -> bool {
        self.sign().is_ne()
    }

    /// 1 or 0, with the same faults.
    pub fn truth(self) -> Self {
        Self::from(self.is_true()).with(self.faults)
    }

    /// How it compares with 0.
    pub fn sign(self) -> Ordering {
        match self.number {
            Number::Exact(ratio) => ratio.numerator().cmp(&0),
            Number::Real(real) => real.sign(),
        }
    }

    /// The number, if it is exact, whole and in range.
    pub fn as_whole(self) -> Option<i64> {
        match self.number {
            Number::Exact(ratio) if ratio.denominator() == 1 => ratio.numerator().try_into().ok(),
            _ => None,
        }
    }

    /// The whole number in range that it equals, exactly or not.
    #[inline]
    pub(crate) fn nearly_whole(self) -> Option<i64> {
        self.as_whole().or_else(|| Some(self.cut().0).filter(|&whole| self.compare(whole.into()).is_eq()))
    }

    /// The nearest inexact number.
    pub fn to_inexact(self) -> Real {
        match self.number {
            Number::Exact(ratio) => Real::from_bits((ratio.to_f64().to_bits(), 0)),
            Number::Real(real) => real,
        }
    }

    /// The nearest finite binary64.
    pub fn as_real(self) -> f64 {
        self.to_f64().0
    }

    /// The same, with every fault on the way.
    pub fn to_f64(self) -> (f64, Faults) {
        let plain = self.to_inexact().to_f64();
        let faults = if plain.is_finite() { self.faults } else { self.faults | Faults::OVERFLOW };
        (plain.clamp(f64::MIN, f64::MAX), faults)
    }

    /// The whole part, held to 128 bits.
    pub fn cut_wide(self) -> i128 {
        match self.number {
            Number::Exact(ratio) => ratio.truncate(),
            Number::Real(real) => real.snapped().to_f64() as i128,
        }
    }

    /// The whole part or the nearest in range, with every fault on the way.
    pub fn cut(self) -> (i64, Faults) {
        let (whole, faults) = narrow(self.cut_wide());
        (whole, faults | self.faults)
    }

    /// Splits the very value of a number above 0 into its whole part and the `units`ths in its fraction, rounded up.
    pub fn split(self, units: i64) -> (i128, i64) {
        match self.number {
            Number::Exact(ratio) => (ratio.truncate(), ratio.fraction_in(units)),
            Number::Real(real) => (real.to_f64() as i128, real.fraction_in(units)),
        }
    }

    /// The language's order, in which an inexact number equals those that differ from it only by rounding.
    pub fn compare(self, other: Self) -> Ordering {
        self.order(other, Real::compare)
    }

    fn order(self, other: Self, inexact: fn(Real, Real) -> Ordering) -> Ordering {
        match (self.number, other.number) {
            (Number::Exact(a), Number::Exact(b)) => a.compare(b),
            _ => inexact(self.to_inexact(), other.to_inexact()),
        }
    }

    /// Applies an operator.
    pub fn unary(self, op: Unary) -> Self {
        let result = match (op, self.number) {
            (Unary::Not, _) => (!self.is_true()).into(),
            (Unary::Abs, _) if self.sign().is_ge() => self,
            (Unary::Negate | Unary::Abs, _) => Self::from(0).binary(Binary::Subtract, self),
            (Unary::Floor, Number::Exact(ratio)) => ratio.floor().into(),
            (Unary::Ceil, Number::Exact(ratio)) => ratio.ceil().into(),
            (Unary::Round, Number::Exact(ratio)) => ratio.round().into(),
            (Unary::Floor, Number::Real(real)) => Self::from_rounded(real.snapped().rounded(libm::floor)),
            (Unary::Ceil, Number::Real(real)) => Self::from_rounded(real.snapped().rounded(libm::ceil)),
            (Unary::Round, Number::Real(real)) => Self::from_rounded(real.rounded(libm::round)),
            (Unary::Sqrt, _) => Self::inexact(self.to_inexact().sqrt()),
            (Unary::Ln, _) => Self::inexact(self.to_inexact().ln()),
        };
        result.with(self.faults)
    }

    /// Applies an operator, with `self` on the left.
    pub fn binary(self, op: Binary, right: Self) -> Self {
        let result = match op {
            Binary::Add => self.arithmetic(right, Ratio::add, Real::add),
            Binary::Subtract => self.arithmetic(right, Ratio::subtract, Real::subtract),
            Binary::Multiply => self.arithmetic(right, Ratio::multiply, Real::multiply),
            Binary::Divide if !right.is_true() => Self::undefined(),
            Binary::Divide => self.arithmetic(right, Ratio::divide, Real::divide),
            Binary::Mod => {
                let times = self.binary(Binary::Divide, right).unary(Unary::Floor);
                let rest = self.binary(Binary::Subtract, right.binary(Binary::Multiply, times));
                if times.faults.contains(Faults::UNDEFINED) { Self::undefined() } else { rest }
            }
            Binary::Power if !self.is_true() && right.sign().is_lt() => Self::undefined(),
            Binary::Power => self.arithmetic(right, Ratio::power, Real::power),
            Binary::Min if right.order(self, Real::order).is_lt() => right,
            Binary::Max if right.order(self, Real::order).is_gt() => right,
            Binary::Min | Binary::Max => self,
            _ => (op.compares(self.compare(right)) == Some(true)).into(),
        };
        result.with(self.faults | right.faults)
    }

    fn arithmetic(
        self,
        right: Self,
        exact: fn(Ratio, Ratio) -> Option<Ratio>,
        inexact: fn(Real, Real) -> Option<Real>,
    ) -> Self {
        if let (Number::Exact(a), Number::Exact(b)) = (self.number, right.number)
            && let Some(result) = exact(a, b)
        {
            return result.into();
        }
        Self::inexact(inexact(self.to_inexact(), right.to_inexact()))
    }
}

/// Whole numbers in full, and others as the shortest decimal of the nearest inexact number.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Number::Exact(ratio) if ratio.denominator() == 1 => ratio.numerator().fmt(out),
            _ => self.to_inexact().fmt(out),
        }
    }
}

/// The nearest amount in range.
#[inline]
pub(crate) fn narrow(wide: i128) -> (i64, Faults) {
    match i64::try_from(wide) {
        Ok(whole) => (whole, Faults::empty()),
        Err(_) => (if wide < 0 { i64::MIN } else { i64::MAX }, Faults::OVERFLOW),
    }
}
