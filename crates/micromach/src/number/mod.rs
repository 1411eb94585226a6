//! The language's arithmetic: exact fractions, and binary64 where those cannot serve.

mod ratio;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;

pub use ratio::Ratio;
pub(crate) use ratio::gcd;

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
        /// An instance pool had no room within the memory budget.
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
    /// A finite binary64.
    Real(f64),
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

impl From<f64> for Value {
    fn from(real: f64) -> Self {
        if real.is_nan() {
            return Self::undefined();
        }
        let faults = if real.is_finite() { Faults::empty() } else { Faults::OVERFLOW };
        Self { number: Number::Real(real.clamp(f64::MIN, f64::MAX)), faults }
    }
}

impl Value {
    /// Reads a literal such as `12`, `0.25` or `1e-6`, given without `_`.
    pub fn parse(literal: &str) -> Option<Self> {
        let real: f64 = literal.parse().ok()?;
        Some(Ratio::parse(literal).map_or_else(|| real.into(), Self::from))
    }

    fn undefined() -> Self {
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
            Number::Real(real) => real.partial_cmp(&0.0).unwrap_or(Ordering::Equal),
        }
    }

    /// The number, if it is exact, whole and in range.
    pub fn as_whole(self) -> Option<i64> {
        match self.number {
            Number::Exact(ratio) if ratio.denominator() == 1 => ratio.numerator().try_into().ok(),
            _ => None,
        }
    }

    /// The nearest binary64.
    pub fn as_real(self) -> f64 {
        match self.number {
            Number::Exact(ratio) => ratio.to_real(),
            Number::Real(real) => real,
        }
    }

    /// The whole part, held to 128 bits.
    pub fn cut_wide(self) -> i128 {
        match self.number {
            Number::Exact(ratio) => ratio.truncate(),
            Number::Real(real) => real as i128,
        }
    }

    /// The whole part or the nearest in range, with every fault on the way.
    pub fn cut(self) -> (i64, Faults) {
        let (whole, faults) = narrow(self.cut_wide());
        (whole, faults | self.faults)
    }

    /// Splits a number above 0 into its whole part and the `units`ths in its fraction, cut.
    pub fn split(self, units: i64) -> (i128, i64) {
        let fraction = match self.number {
            Number::Exact(ratio) => ratio.fraction_in(units),
            Number::Real(real) => (((real - libm::trunc(real)) * units as f64) as i64).min(units - 1),
        };
        (self.cut_wide(), fraction)
    }

    /// Orders two numbers: exactly if both are exact.
    pub fn compare(self, other: Self) -> Ordering {
        match (self.number, other.number) {
            (Number::Exact(a), Number::Exact(b)) => a.compare(b),
            _ => self.as_real().partial_cmp(&other.as_real()).unwrap_or(Ordering::Equal),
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
            (Unary::Floor, Number::Real(real)) => libm::floor(real).into(),
            (Unary::Ceil, Number::Real(real)) => libm::ceil(real).into(),
            (Unary::Round, Number::Real(real)) => libm::round(real).into(),
            (Unary::Sqrt, _) => libm::sqrt(self.as_real()).into(),
            (Unary::Ln, _) if self.sign().is_le() => Self::undefined(),
            (Unary::Ln, _) => libm::log(self.as_real()).into(),
        };
        result.with(self.faults)
    }

    /// Applies an operator, with `self` on the left.
    pub fn binary(self, op: Binary, right: Self) -> Self {
        let result = match op {
            Binary::Add => self.arithmetic(right, Ratio::add, |a, b| a + b),
            Binary::Subtract => self.arithmetic(right, Ratio::subtract, |a, b| a - b),
            Binary::Multiply => self.arithmetic(right, Ratio::multiply, |a, b| a * b),
            Binary::Divide if !right.is_true() => Self::undefined(),
            Binary::Divide => self.arithmetic(right, Ratio::divide, |a, b| a / b),
            Binary::Power if !self.is_true() && right.sign().is_lt() => Self::undefined(),
            Binary::Power => self.arithmetic(right, Ratio::power, libm::pow),
            Binary::Min if right.compare(self).is_lt() => right,
            Binary::Max if right.compare(self).is_gt() => right,
            Binary::Min | Binary::Max => self,
            _ => (op.compares(self.compare(right)) == Some(true)).into(),
        };
        result.with(self.faults | right.faults)
    }

    fn arithmetic(
        self,
        right: Self,
        exact: fn(Ratio, Ratio) -> Option<Ratio>,
        real: fn(f64, f64) -> f64,
    ) -> Self {
        if let (Number::Exact(a), Number::Exact(b)) = (self.number, right.number)
            && let Some(result) = exact(a, b)
        {
            return result.into();
        }
        real(self.as_real(), right.as_real()).into()
    }
}

/// Whole numbers in full, and others as the shortest decimal of the nearest binary64.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            Number::Exact(ratio) if ratio.denominator() == 1 => ratio.numerator().fmt(out),
            // Adding 0 turns -0 into 0.
            _ => (self.as_real() + 0.0).fmt(out),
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
