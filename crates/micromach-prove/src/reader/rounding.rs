//! The functions of one argument, and the cutting of values to amounts.

use micromach::tooling::number::Unary;

use super::arithmetic::{Arithmetic, Term, margin};
use crate::linear::{Form, Number, Range, ceil, floor, from_f64};

/// How the rate of a flow becomes what it asks for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cut {
    Down,
    /// Down, but never from above 0 to nothing.
    Price,
    /// Down or up, as the remainder has it.
    Carry,
    /// Not at all, as the flow is real.
    Never,
}

impl Arithmetic<'_> {
    pub(super) fn unary(&mut self, op: Unary, a: &Term) -> Term {
        if let Some(value) = a.as_value() {
            return self.constant(value.unary(op));
        }
        let range = self.range(a).rounded();
        match op {
            Unary::Negate if a.is_exact => a.negated(),
            Unary::Negate => self.inexact(&range.negated()),
            Unary::Not => self.truth(self.is_true(a).map(|truth| !truth)),
            Unary::Abs => {
                let size = self.greater(a, &a.negated());
                self.case.relate(&Form::default(), &size.form);
                size
            }
            Unary::Floor => self.floor(a),
            Unary::Ceil => self.floor(&a.negated()).negated(),
            Unary::Round => self.whole_near(a, range.outward()),
            Unary::Sqrt | Unary::Ln => {
                let function = if op == Unary::Sqrt { f64::sqrt } else { f64::ln };
                let [low, high] = range.to_f64().map(|end| from_f64(function(end.max(0.0))));
                self.risky(&Range { low, high }.widened(&margin()), !range.is_positive())
            }
        }
    }

    /// A whole number in a range that is no further than 1 from a term.
    fn whole_near(&mut self, a: &Term, range: Range) -> Term {
        if a.is_exact && a.form.grain().is_one() {
            return a.clone();
        }
        let is_exact = range.size() < 1e37;
        let near = Term { form: self.case.unknown(range, true), is_exact };
        self.case.relate(&a.form.shifted(-1), &near.form);
        self.case.relate(&near.form, &a.form.shifted(1));
        near
    }

    fn floor(&mut self, a: &Term) -> Term {
        let range = self.range(a);
        if a.is_exact {
            let below = self.whole_near(a, range.map(floor));
            self.case.relate(&below.form, &a.form);
            self.case.relate(&a.form, &below.form.shifted(Number::ONE - Number::ONE / a.form.grain()));
            return below;
        }
        // An inexact number that equals a whole one counts as that.
        let snapped = Range { low: range.low.clone(), high: range.widened(&margin()).high }.map(floor);
        let below = self.whole_near(a, snapped.meet(&range.outward()));
        if !range.can_be_negative() {
            self.case.relate(&below.form, &a.form.scaled(&(Number::ONE + margin())));
        } else if !range.can_be_positive() {
            self.case.relate(&below.form, &a.form.scaled(&(Number::ONE - margin())));
        }
        below
    }

    /// The whole part.
    pub(super) fn whole_part(&mut self, a: &Term) -> Term {
        match self.range(a) {
            range if !range.can_be_negative() => self.floor(a),
            range if !range.can_be_positive() => self.floor(&a.negated()).negated(),
            range => self.whole_near(a, range.outward()),
        }
    }

    /// The whole part, or the nearest amount.
    pub(super) fn amount(&mut self, a: &Term) -> Form {
        let whole = self.whole_part(a);
        self.held_to(&whole.form, &Range::of_amounts())
    }

    /// A whole number, or the nearest within limits.
    fn held_to(&mut self, whole: &Form, limits: &Range) -> Form {
        let range = self.case.range(whole);
        let held = range.held_to(limits);
        if held == range {
            return whole.clone();
        }
        let (is_never_raised, is_never_lowered) =
            (range.meet(limits).low == range.low, range.meet(limits).high == range.high);
        let held = self.case.unknown(held, true);
        if is_never_raised {
            self.case.relate(&held, whole);
        }
        if is_never_lowered {
            self.case.relate(whole, &held);
        }
        held
    }

    /// What a flow with this rate asks for.
    pub(super) fn rate(&mut self, a: &Term, cut: Cut) -> Form {
        let range = self.range(a);
        let whole = match cut {
            Cut::Never if !range.can_be_negative() => return a.form.clone(),
            Cut::Never => return self.case.unknown(range.held_to(&Range::from(0)), false),
            Cut::Carry => self.whole_near(a, range.outward()).form,
            Cut::Down | Cut::Price => self.floor(a).form,
        };
        let is_whole = a.is_exact && a.form.grain().is_one();
        if cut != Cut::Price || is_whole || !range.can_be_positive() {
            return self.held_to(&whole, &Range::from(0));
        } else if range.is_positive() {
            return self.held_to(&whole, &Range::from(1));
        }
        let price = self.case.unknown(range.map(ceil).with_zero().meet(&Range::from(0)), true);
        self.case.relate(&whole, &price);
        price
    }

    /// `chance(p)`.
    pub(super) fn chance(&mut self, p: &Term) -> Term {
        let range = self.range(p);
        let is_sure = range.is_at_least(&Number::ONE);
        self.truth(if range.can_be_positive() { is_sure.then_some(true) } else { Some(false) })
    }

    /// `roll(dice, sides)`.
    pub(super) fn roll(&mut self, dice: &Term, sides: &Term) -> Term {
        let dice = self.range(dice).outward().held_to(&Range::new(0, 10_000));
        let sides = self.range(sides).outward().held_to(&Range::new(0, i64::MAX));
        let each = if sides.is_positive() { sides.hull(&Range::point(1)) } else { sides };
        self.whole(dice.times(&each))
    }
}
