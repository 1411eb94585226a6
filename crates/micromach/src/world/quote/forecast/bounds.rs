//! Arithmetic on numbers and truths that are known only within bounds.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, Not, Sub};

use crate::number::{Binary, Faults, Ratio, Real, Unary, Value};

/// A bound with this scale stands for none. It lies at the end of the exponent's room.
const ENDLESS_SCALE: i64 = 1 << 43;
/// Arithmetic on such a bound leaves one whose scale is still above this.
const VAST_SCALE: i64 = 1 << 40;

/// Whether something holds: however the dice fall, in some cases perhaps, or in none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Truth {
    #[default]
    No,
    Maybe,
    Yes,
}

impl Truth {
    pub fn is_possible(self) -> bool {
        self != Self::No
    }

    /// One that is not known to be true.
    pub fn perhaps(is_possible: bool) -> Self {
        if is_possible { Self::Maybe } else { Self::No }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl BitAnd for Truth {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.min(other)
    }
}

impl BitOr for Truth {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.max(other)
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Maybe { self } else { (self == Self::No).into() }
    }
}

/// The least and the greatest that a number can be. Neither has faults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub low: Value,
    pub high: Value,
}

/// Above every number, or below.
pub(super) fn endless(is_above: bool) -> Value {
    Real::from_bits((if is_above { 1f64 } else { -1f64 }.to_bits(), ENDLESS_SCALE)).into()
}

pub(super) fn is_endless(value: Value) -> bool {
    value.to_inexact().to_bits().1 > VAST_SCALE
}

/// A result that is too great for the exponent's room becomes endless.
#[inline]
fn saturating(left: Value, op: Binary, right: Value) -> Value {
    match (left.as_whole().map(i128::from), op, right.as_whole().map(i128::from)) {
        (Some(left), Binary::Add, Some(right)) => Ratio::whole(left + right).into(),
        (Some(left), Binary::Subtract, Some(right)) => Ratio::whole(left - right).into(),
        (Some(left), Binary::Multiply, Some(right)) => Ratio::whole(left * right).into(),
        _ => saturating_slowly(left, op, right),
    }
}

fn saturating_slowly(left: Value, op: Binary, right: Value) -> Value {
    let result = left.binary(op, right);
    match result.faults.is_empty() {
        true => result,
        false if !is_endless(left) && !is_endless(right) => 0.into(),
        false => endless(left.sign().is_gt() == (op != Binary::Multiply || right.sign().is_gt())),
    }
}

impl From<Value> for Bounds {
    fn from(value: Value) -> Self {
        let value = Value { faults: Faults::empty(), ..value };
        Self { low: value, high: value }
    }
}

impl From<i64> for Bounds {
    fn from(whole: i64) -> Self {
        Value::from(whole).into()
    }
}

impl From<Truth> for Bounds {
    fn from(truth: Truth) -> Self {
        Self { low: (truth == Truth::Yes).into(), high: truth.is_possible().into() }
    }
}

impl Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.pairwise(other, |left, right| saturating(left, Binary::Add, right))
    }
}

impl Sub for Bounds {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let reversed = Self { low: other.high, high: other.low };
        self.pairwise(reversed, |left, right| saturating(left, Binary::Subtract, right))
    }
}

impl Bounds {
    pub fn any() -> Self {
        Self { low: endless(false), high: endless(true) }
    }

    /// The number, if there is only one.
    pub fn only(self) -> Option<Value> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_zero(self) -> bool {
        !self.low.is_true() && !self.high.is_true()
    }

    pub fn truth(self) -> Truth {
        match (self.low.sign(), self.high.sign()) {
            (low, high) if low == high => low.is_ne().into(),
            _ => Truth::Maybe,
        }
    }

    /// Applies what never gives less for more.
    pub fn map(self, rising: impl Fn(Value) -> Value) -> Self {
        self.pairwise(self, |value, _| rising(value))
    }

    /// The same with two operands.
    pub fn pairwise(self, other: Self, rising: impl Fn(Value, Value) -> Value) -> Self {
        let low = Self::from(rising(self.low, other.low));
        match self.only().and(other.only()) {
            Some(_) => low,
            None => Self { high: Self::from(rising(self.high, other.high)).high, ..low },
        }
    }

    /// The narrowest that hold both.
    pub fn either(self, other: Self) -> Self {
        Self { low: self.low.binary(Binary::Min, other.low), high: self.high.binary(Binary::Max, other.high) }
    }

    /// Itself where a truth holds, and another where it does not.
    pub fn when_or(self, truth: Truth, otherwise: Self) -> Self {
        match truth {
            Truth::No => otherwise,
            Truth::Maybe => self.either(otherwise),
            Truth::Yes => self,
        }
    }

    pub fn when(self, truth: Truth) -> Self {
        self.when_or(truth, 0.into())
    }

    pub fn min(self, other: Self) -> Self {
        self.pairwise(other, |left, right| left.binary(Binary::Min, right))
    }

    pub fn max(self, other: Self) -> Self {
        self.pairwise(other, |left, right| left.binary(Binary::Max, right))
    }

    pub fn at_least_zero(self) -> Self {
        if self.low.sign().is_ge() { self } else { self.max(0.into()) }
    }

    /// The whole part, or the nearest in range.
    pub fn cut(self) -> Self {
        self.map(|value| value.cut().0.into())
    }

    pub fn inexact(self) -> Self {
        self.map(|value| value.to_inexact().into())
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, |left, right| saturating(left, Binary::Multiply, right))
    }

    /// As much of this rate as a supply or a room allows. One that equals the rate is enough for it.
    pub fn within(self, limit: Self) -> Self {
        self.pairwise(limit, |rate, limit| if limit.compare(rate).is_ge() { rate } else { limit })
    }

    pub fn is_at_most(self, other: Self) -> Truth {
        self.compare(Binary::LessOrEqual, other)
    }

    pub fn compare(self, op: Binary, other: Self) -> Truth {
        let possible = self.low.compare(other.high)..=self.high.compare(other.low);
        if possible.start() == possible.end() {
            return (op.compares(*possible.start()) == Some(true)).into();
        }
        let may_be = |answer: bool| {
            let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
            orders.filter(|order| possible.contains(order)).any(|order| op.compares(order) == Some(answer))
        };
        if may_be(true) && may_be(false) { Truth::Maybe } else { may_be(true).into() }
    }

    /// For an operator that is greatest and least where each operand is.
    fn corners(self, other: Self, apply: impl Fn(Value, Value) -> Value) -> Self {
        let results =
            [self.low, self.high].map(|left| [other.low, other.high].map(|right| apply(left, right)));
        match results.as_flattened() {
            results if results.iter().any(|result| !result.faults.is_empty()) => Self::any(),
            results => results.iter().fold(results[0].into(), |all: Self, &result| all.either(result.into())),
        }
    }

    /// Applies an operator of the language, where there is more than one operand to try.
    pub fn unary(self, op: Unary) -> Self {
        match op {
            Unary::Not => (!self.truth()).into(),
            Unary::Negate => Self::from(0) - self,
            Unary::Abs => self.max(Self::from(0) - self).at_least_zero(),
            Unary::Sqrt if self.low.sign().is_lt() => Self::any(),
            Unary::Ln if self.low.sign().is_le() => Self::any(),
            _ => self.map(|value| value.unary(op)),
        }
    }

    /// The same. The result is endless if it may be undefined.
    pub fn binary(self, op: Binary, other: Self) -> Self {
        let exactly = |left: Value, right| left.binary(op, right);
        match op {
            Binary::Add => self + other,
            Binary::Subtract => self - other,
            Binary::Multiply => self.times(other),
            Binary::Min | Binary::Max => self.pairwise(other, exactly),
            Binary::Divide if other.truth() == Truth::Yes => self.corners(other, exactly),
            Binary::Power if self.low.sign().is_ge() => self.corners(other, exactly),
            Binary::Mod if other.truth() == Truth::Yes => other.either(0.into()),
            Binary::Divide | Binary::Power | Binary::Mod => Self::any(),
            _ => self.compare(op, other).into(),
        }
    }
}
