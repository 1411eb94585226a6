//! Expressions. Each has a fast form in whole numbers, and an exact form for when that will not do.

use super::{TermId, ValueId, Words};
use crate::eval::{CARRY_UNITS, Rate};
use crate::graph::{ExprId, IdVec, LookupId};
use crate::number::{Binary, Faults, Number, Ratio, Unary, Value};

/// What arithmetic gives if its result does not fit, or an operand is this. A formula then takes its exact form.
pub const POISON: i64 = i64::MIN;

/// `(constant + each value times its factor) / divisor`, with a divisor above 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    pub terms: [(ValueId, i64); 2],
    pub constant: i64,
    pub divisor: i64,
}

impl Linear {
    pub const ZERO: Self = Self { terms: [(ValueId::ZERO, 0); 2], constant: 0, divisor: 1 };
}

/// A part of an exact form. One that is shared is an input, so a walk over a formula is short.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    Constant(ExprId),
    Whole {
        value: ValueId,
        faults: ValueId,
    },
    Truth {
        value: ValueId,
        faults: ValueId,
    },
    /// `numerator / divisor`, unless the numerator is poison: then `exact`.
    Scaled {
        numerator: ValueId,
        divisor: i64,
        exact: ValueId,
    },
    Real(Words),
    /// The step's number, which is no value's as it may not fit.
    Now,
    Lookup(LookupId, TermId),
    Unary(Unary, TermId),
    Binary(Binary, TermId, TermId),
    If(TermId, TermId, TermId),
    /// A node's value, from its amount and its `add`.
    Bonus(ValueId, TermId),
}

#[derive(Clone, Copy, Debug)]
pub struct Formula {
    pub fast: Linear,
    /// Where this is not 0, the fast form is not to be trusted.
    pub doubt: ValueId,
    pub exact: TermId,
}

/// What a formula's value is made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Rate,
    /// A rate that is never cut to nothing.
    Price,
    /// The rate of a `carry` flow with this remainder, and its next remainder.
    Carry(ValueId),
    /// The whole part.
    Whole,
    /// Whether it is true, which its fast form tells in this way.
    Truth(Test),
    /// The two words of a random gate's weight or of a real flow's rate, which are not below 0.
    Weight,
    /// The two words of the nearest inexact number.
    Inexact,
    /// The bits of a binary64: 0 for never, 2 for always, and else a probability.
    Odds,
    /// The numerator over the fast form's divisor, or else poison and the exact number.
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    AtMostZero,
    Zero,
    NotZero,
}

/// The results of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled<T> {
    pub value: T,
    /// The second result of a purpose that has two.
    pub extra: T,
    pub faults: T,
}

impl Test {
    #[inline(always)]
    pub fn apply(self, numerator: i64) -> i64 {
        -i64::from(match self {
            Self::AtMostZero => numerator <= 0,
            Self::Zero => numerator == 0,
            Self::NotZero => numerator != 0,
        })
    }
}

impl Purpose {
    /// The results for a fast form. Those of `Carry` are for a remainder of 0.
    #[inline(always)]
    pub fn settle_fast(self, numerator: i64, divisor: i64) -> Settled<i64> {
        let whole = if divisor == 1 { numerator } else { numerator / divisor };
        let (value, extra) = match self {
            Self::Rate => (whole.max(0), 0),
            Self::Price => (whole.max((numerator > 0).into()), 0),
            Self::Carry(_) => {
                let rest = numerator.max(0) % divisor;
                (
                    whole.max(0),
                    rest * (CARRY_UNITS / divisor) + (rest * (CARRY_UNITS % divisor) + divisor - 1) / divisor,
                )
            }
            Self::Truth(test) => (test.apply(numerator), 0),
            Self::Number => (numerator, 0),
            Self::Whole | Self::Weight | Self::Inexact | Self::Odds => (whole, 0),
        };
        Settled { value, extra, faults: 0 }
    }

    /// The results for an exact value. Those of `Carry` are for a remainder of 0.
    pub fn settle(self, exact: Value, divisor: i64) -> Settled<i64> {
        let is_positive = exact.sign().is_gt();
        let rate = |(whole, units): (i128, i64)| {
            let (rate, faults) = Rate::of_parts((whole, units), 0, exact.faults);
            (rate.amount as i64, rate.remainder, faults)
        };
        let (value, extra, faults) = match self {
            Self::Carry(_) if is_positive => rate(exact.split(CARRY_UNITS)),
            Self::Price if is_positive => rate((exact.cut_wide().max(1), 0)),
            Self::Rate | Self::Price | Self::Carry(_) => rate((exact.cut_wide().max(0), 0)),
            Self::Whole => (exact.cut().0, 0, exact.cut().1),
            Self::Truth(_) => (-i64::from(exact.is_true()), 0, exact.faults),
            Self::Weight => {
                (Rate::of_weight(exact).amount as i64, Rate::of_weight(exact).remainder, exact.faults)
            }
            Self::Inexact => {
                let [significand, scale] = exact.to_inexact().to_words();
                (significand, scale, exact.faults)
            }
            Self::Odds => {
                let odds = match exact.compare(1.into()).is_ge() {
                    true => 2.0,
                    false if is_positive => exact.as_real().max(f64::MIN_POSITIVE),
                    false => 0.0,
                };
                (odds.to_bits() as i64, 0, exact.faults)
            }
            Self::Number => {
                let scaled = || exact.binary(Binary::Multiply, divisor.into()).as_whole();
                let is_plain = exact.faults.is_empty() && matches!(exact.number, Number::Exact(_));
                (is_plain.then(scaled).flatten().unwrap_or(POISON), 0, Faults::empty())
            }
        };
        Settled { value, extra, faults: faults.bits().into() }
    }
}

impl Term {
    /// The number that a numerator stands for.
    pub fn fraction(numerator: i64, divisor: i64) -> Value {
        if divisor == 1 { numerator.into() } else { Ratio::new(numerator.into(), divisor.into()).into() }
    }

    /// Calls `visit` for each value that a term reads.
    pub fn inputs(terms: &IdVec<TermId, Self>, term: TermId, visit: &mut impl FnMut(ValueId)) {
        Self::walk(terms, term, &mut |term| match term {
            Self::Whole { value: first, faults: second }
            | Self::Truth { value: first, faults: second }
            | Self::Scaled { numerator: first, exact: second, .. }
            | Self::Real([first, second]) => [first, second].into_iter().for_each(&mut *visit),
            Self::Bonus(amount, _) => visit(amount),
            _ => {}
        });
    }

    /// Calls `visit` for a term, and then for each within it.
    pub fn walk(terms: &IdVec<TermId, Self>, term: TermId, visit: &mut impl FnMut(Self)) {
        visit(terms[term]);
        match terms[term] {
            Self::Unary(_, operand) | Self::Lookup(_, operand) | Self::Bonus(_, operand) => {
                Self::walk(terms, operand, visit)
            }
            Self::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|operand| Self::walk(terms, operand, visit));
            }
            Self::If(test, then, otherwise) => {
                [test, then, otherwise].into_iter().for_each(|operand| Self::walk(terms, operand, visit));
            }
            Self::Constant(_)
            | Self::Whole { .. }
            | Self::Truth { .. }
            | Self::Scaled { .. }
            | Self::Real(_)
            | Self::Now => {}
        }
    }
}
