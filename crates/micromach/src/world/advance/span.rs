//! Bounds on a value over a stretch of steps. They hold whether it is worked out exactly or in binary64.

use crate::graph::Lookup;
use crate::number::{Binary, Unary, Value};

/// Beyond this, a value may be out of range, and must be met step by step.
pub const LIMIT: f64 = (1u64 << 61) as f64;
/// Binary64 holds every whole number below this.
const EXACT: f64 = (1u64 << 52) as f64;
/// No quotient of whole numbers below this equals a whole number that it is not.
const SMALL: f64 = (1u64 << 44) as f64;
/// Far more than one operation's rounding, and than the distance within which inexact numbers are equal.
const SLACK: f64 = 1e-13;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub low: f64,
    pub high: f64,
    /// Whether the value is a whole number, so that small sums and products of it are not rounded.
    is_whole: bool,
}

impl Span {
    pub fn whole(low: i128, high: i128) -> Self {
        Self { low: low as f64, high: high as f64, is_whole: true }.widened()
    }

    /// `None` if it has faults, or is beyond binary64.
    pub fn of(value: Value) -> Option<Self> {
        let real = value.as_real();
        let is_whole = value.as_whole().is_some() || value.sign().is_eq();
        (value.faults.is_empty() && real.abs() < f64::MAX)
            .then(|| Self { low: real, high: real, is_whole }.widened())
    }

    /// From whether something may be false, and whether it may be true.
    pub fn truth(may_be_false: bool, may_be_true: bool) -> Self {
        Self { low: f64::from(!may_be_false), high: f64::from(may_be_true), is_whole: true }
    }

    pub fn may_be_false(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }

    pub fn may_be_true(self) -> bool {
        self.low != 0.0 || self.high != 0.0
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_whole: self.is_whole && other.is_whole,
        }
    }

    pub fn cut(self) -> Self {
        self.rounded(libm::trunc)
    }

    pub fn is_in_range(self) -> bool {
        -LIMIT < self.low && self.high < LIMIT
    }

    fn rounded(self, round: fn(f64) -> f64) -> Self {
        Self { low: round(self.low), high: round(self.high), is_whole: true }
    }

    fn widened(self) -> Self {
        if self.is_whole && -EXACT < self.low && self.high < EXACT {
            return self;
        }
        let slack = |bound: f64| bound.abs() * SLACK + f64::MIN_POSITIVE;
        Self { low: self.low - slack(self.low), high: self.high + slack(self.high), ..self }
    }

    /// `None` if the result may be a fault, or is too hard to bound.
    pub fn unary(self, op: Unary) -> Option<Self> {
        let negated = Self { low: -self.high, high: -self.low, ..self };
        Some(match op {
            Unary::Negate => negated,
            Unary::Not => Self::truth(self.may_be_true(), self.may_be_false()),
            Unary::Abs => Self { low: self.low.max(negated.low).max(0.0), ..self.hull(negated) },
            Unary::Floor => self.rounded(libm::floor),
            Unary::Ceil => self.rounded(libm::ceil),
            Unary::Round => self.rounded(libm::round),
            Unary::Sqrt if self.low >= 0.0 => {
                Self { low: libm::sqrt(self.low), high: libm::sqrt(self.high), is_whole: false }.widened()
            }
            Unary::Sqrt | Unary::Ln => return None,
        })
    }

    /// Only small whole numbers over one divisor are bounded, as no rounding can disturb those.
    fn modulo(self, divisor: Self) -> Option<Self> {
        let is_small = |span: Self| span.is_whole && -SMALL < span.low && span.high < SMALL;
        if !(is_small(self) && is_small(divisor) && divisor.low == divisor.high && divisor.low > 0.0) {
            return None;
        }
        let [low, high, divisor] = [self.low, self.high, divisor.low].map(|bound| bound as i128);
        Some(match low.div_euclid(divisor) == high.div_euclid(divisor) {
            true => Self::whole(low.rem_euclid(divisor), high.rem_euclid(divisor)),
            false => Self::whole(0, divisor - 1),
        })
    }

    /// What a lookup has for these keys, if that is one value.
    pub fn looked_up(self, lookup: &Lookup) -> Option<Self> {
        let keys = Some(self.rounded(libm::floor)).filter(|keys| keys.is_in_range())?;
        let place = lookup.place(keys.low as i64).filter(|&it| lookup.place(keys.high as i64) == Some(it))?;
        Self::of(lookup.values[place])
    }

    /// As [`Self::unary`].
    pub fn binary(self, op: Binary, other: Self) -> Option<Self> {
        let is_whole = self.is_whole && other.is_whole;
        let corners = |apply: fn(f64, f64) -> f64, is_whole: bool| {
            let corners = [
                (self.low, other.low),
                (self.low, other.high),
                (self.high, other.low),
                (self.high, other.high),
            ];
            let results = corners.map(|(a, b)| apply(a, b));
            Self {
                low: results.into_iter().fold(f64::MAX, f64::min),
                high: results.into_iter().fold(f64::MIN, f64::max),
                is_whole,
            }
        };
        let result = match op {
            Binary::Add => corners(|a, b| a + b, is_whole).widened(),
            Binary::Subtract => corners(|a, b| a - b, is_whole).widened(),
            Binary::Multiply => corners(|a, b| a * b, is_whole).widened(),
            Binary::Divide if !other.may_be_false() => corners(|a, b| a / b, false).widened(),
            Binary::Mod => self.modulo(other)?,
            Binary::Divide | Binary::Power => return None,
            Binary::Min => corners(f64::min, is_whole),
            Binary::Max => corners(f64::max, is_whole),
            _ => {
                use std::cmp::Ordering::{Equal, Greater, Less};
                let may_be_equal = self.low <= other.high && other.low <= self.high;
                let orders =
                    [(Less, self.low < other.high), (Equal, may_be_equal), (Greater, self.high > other.low)];
                let may_give = |truth: bool| {
                    orders.iter().any(|&(order, may_be)| may_be && op.compares(order) == Some(truth))
                };
                Self::truth(may_give(false), may_give(true))
            }
        };
        (result.low.is_finite() && result.high.is_finite()).then_some(result)
    }
}
