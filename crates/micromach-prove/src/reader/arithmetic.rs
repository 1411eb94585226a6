//! The language's operators, on values that are known only in part.

use std::cmp::Ordering::{Equal, Greater, Less};

use micromach::tooling::number::{self, Binary, Value};

use crate::linear::{
    Case, Form, Number, Range, fraction, from_f64, from_value, to_f64, to_value, with_grain_of,
};

/// A fraction whose terms stay below this is exact in the runtime.
const EXACT_SIZE: f64 = 1e37;

/// The value of an expression.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) form: Form,
    /// Whether the runtime is sure to hold it as a fraction. All its symbols are then whole.
    pub(super) is_exact: bool,
}

impl Term {
    pub(super) fn exact(form: Form) -> Self {
        Self { form, is_exact: true }
    }

    /// As the runtime has it, if it is an exact constant.
    pub(super) fn as_value(&self) -> Option<Value> {
        self.form.as_number().filter(|_| self.is_exact).and_then(to_value)
    }

    pub(super) fn negated(&self) -> Self {
        Self { form: self.form.negated(), is_exact: self.is_exact }
    }
}

/// A share that is far more than any rounding or tolerance of the runtime, and that the solver still notices.
pub(super) fn margin() -> Number {
    fraction(1, 1_000_000)
}

pub(crate) fn range_of_value(value: Value) -> Range {
    let Some(number) = from_value(value) else {
        let is_huge = value.as_real().abs() > 1.0;
        let size = if is_huge { Range::from(i128::MAX) } else { Range::new(0, fraction(1, i128::MAX)) };
        return if value.sign().is_lt() { size.negated() } else { size };
    };
    Range::point(number)
}

/// Works out terms in a case.
pub(super) struct Arithmetic<'a> {
    pub(super) case: &'a mut Case,
    /// Whether an undefined result stops the move, so that its 0 need not be counted.
    pub(super) is_strict: bool,
}

impl Arithmetic<'_> {
    pub(super) fn range(&self, term: &Term) -> Range {
        self.case.range(&term.form)
    }

    pub(super) fn constant(&mut self, value: Value) -> Term {
        let is_exact = matches!(value.number, number::Number::Exact(_));
        Term { form: self.case.unknown(range_of_value(value), false), is_exact }
    }

    pub(super) fn inexact(&mut self, range: &Range) -> Term {
        Term { form: self.case.unknown(range.rounded(), false), is_exact: false }
    }

    pub(super) fn whole(&mut self, range: Range) -> Term {
        Term::exact(self.case.unknown(range, true))
    }

    /// Some value in a range. With a `grain`, it is exact, and whole when multiplied by that.
    pub(super) fn within(&mut self, range: &Range, grain: Option<Number>) -> Term {
        match grain.filter(|grain| range.size().max(1.0) * to_f64(grain) < EXACT_SIZE) {
            Some(grain) => Term::exact(self.whole(range.scaled(&grain)).form.scaled(&(Number::ONE / grain))),
            None => self.inexact(range),
        }
    }

    /// A result that may be undefined, as it also is where it outgrows every exponent.
    pub(super) fn risky(&mut self, range: &Range, may_be_undefined: bool) -> Term {
        let may_be_zero = !self.is_strict && (may_be_undefined || range.rounded().size().is_infinite());
        self.inexact(&if may_be_zero { range.with_zero() } else { range.clone() })
    }

    /// One of two.
    pub(super) fn either(&mut self, a: &Term, b: &Term) -> Term {
        self.within(&self.range(a).hull(&self.range(b)), common_grain([a, b]))
    }

    pub(super) fn sum(&mut self, terms: &[Term]) -> Term {
        let size: f64 = terms.iter().map(|term| self.range(term).size()).sum();
        if common_grain(terms).is_some_and(|grain| size.max(1.0) * to_f64(&grain) < EXACT_SIZE) {
            let mut sum = Form::default();
            terms.iter().for_each(|term| sum.add(&term.form));
            return Term::exact(sum);
        }
        let ranges = terms.iter().map(|term| self.range(term).rounded());
        let range = ranges.fold(Range::point(0), |sum, term| sum.plus(&term).rounded());
        self.risky(&range, false)
    }

    pub(super) fn product(&mut self, a: &Term, b: &Term) -> Term {
        let (first, second) = (self.range(a), self.range(b));
        let grain = (a.is_exact && b.is_exact).then(|| a.form.grain() * b.form.grain());
        let grain = grain.filter(|it| first.times(&second).size().max(1.0) * to_f64(it) < EXACT_SIZE);
        let product = match (&grain, first.as_point(), second.as_point()) {
            (Some(_), Some(factor), _) => return Term::exact(b.form.scaled(factor)),
            (Some(_), _, Some(factor)) => return Term::exact(a.form.scaled(factor)),
            (Some(_), ..) => self.within(&first.times(&second), grain),
            (None, ..) => self.risky(&first.rounded().times(&second.rounded()), false),
        };
        let error = if product.is_exact { Number::ZERO } else { margin() };
        // A result that may be undefined, or too small for the exponent, does not follow its factors.
        let is_sure = self.is_strict || product.is_exact;
        for (count, each) in [(a, &second), (b, &first)].into_iter().filter(|_| is_sure) {
            bound_multiple(self.case, &product.form, &count.form, &each.widened(&error));
        }
        product
    }

    fn quotient(&mut self, a: &Term, b: &Term) -> Term {
        let divisor = self.range(b);
        if let Some(number) =
            divisor.as_point().filter(|number| b.is_exact && a.is_exact && !number.is_zero())
        {
            return self.product(a, &Term::exact(Form::number(Number::ONE / number)));
        }
        // An exact divisor that is not 0 is at least one grain away from it.
        let gap = if b.is_exact { Number::ONE / b.form.grain() } else { Number::ZERO };
        let side = |divisor: &Range| {
            let Range { low, high } = divisor.meet(&Range::from(gap.clone())).rounded();
            let invert = |end: Option<Number>| end.filter(|it| !it.is_zero()).map(|it| Number::ONE / it);
            divisor
                .can_be_positive()
                .then(|| Range { low: invert(high).or(Some(Number::ZERO)), high: invert(low) })
        };
        let sides = [side(&divisor), side(&divisor.negated()).map(|it| it.negated())];
        let inverse = sides.into_iter().flatten().reduce(|a, b| a.hull(&b)).unwrap_or(Range::point(0));
        let quotient = self.risky(&self.range(a).rounded().times(&inverse), divisor.has_zero());
        if self.is_strict {
            bound_multiple(self.case, &quotient.form, &a.form, &inverse.widened(&margin()));
        }
        quotient
    }

    fn power(&mut self, a: &Term, b: &Term) -> Term {
        let (base, exponent) = (self.range(a).rounded(), self.range(b).rounded());
        if base.can_be_negative() || (base.has_zero() && exponent.can_be_negative()) {
            return self.inexact(&Range::ALL);
        }
        let corners = base.to_f64().map(|base| exponent.to_f64().map(|exponent| base.powf(exponent)));
        let corners = corners.as_flattened().iter().copied();
        let (low, high) = (corners.clone().fold(f64::MAX, f64::min), corners.fold(0.0, f64::max));
        let low = if low.is_normal() { from_f64(low) } else { Some(Number::ZERO) };
        let mut range = Range { low, high: from_f64(high.max(f64::MIN_POSITIVE)) }.widened(&margin());
        if base.is_at_least(&Number::ONE) && !exponent.can_be_negative() {
            range = range.meet(&Range::from(1));
        }
        self.risky(&range, false)
    }

    pub(super) fn greater(&mut self, a: &Term, b: &Term) -> Term {
        let (first, second, grain) = (self.range(a), self.range(b), common_grain([a, b]));
        match grain {
            Some(_) if first.is_over(&second) => return a.clone(),
            Some(_) if second.is_over(&first) => return b.clone(),
            _ => {}
        }
        let greater = self.within(&first.greatest(&second), grain);
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|_| greater.is_exact) {
            self.case.relate(&own.form, &greater.form);
            if let Some(lead) = self.case.range(&other.form.minus(&own.form)).with_zero().high {
                self.case.relate(&greater.form, &own.form.shifted(lead));
            }
        }
        greater
    }

    pub(super) fn lesser(&mut self, a: &Term, b: &Term) -> Term {
        self.greater(&a.negated(), &b.negated()).negated()
    }

    fn remainder(&mut self, a: &Term, b: &Term) -> Term {
        let (dividend, divisor) = (self.range(a), self.range(b));
        let size =
            |grain: &Number| dividend.size().max(1.0) * divisor.size().max(1.0) * to_f64(grain).powi(2);
        match common_grain([a, b]).filter(|grain| size(grain) < EXACT_SIZE && divisor.is_positive()) {
            Some(grain) => {
                let last = divisor.plus(&Range::point(Number::NEG_ONE / &grain));
                self.within(&last.with_zero(), Some(grain))
            }
            None => self.inexact(&Range::ALL),
        }
    }

    /// Whether a comparison is sure to be true, or false.
    pub(super) fn decide(&self, op: Binary, a: &Term, b: &Term) -> Option<bool> {
        let gap = self.case.range(&a.form.minus(&b.form));
        let near = |term: &Term| self.range(term).widened(&margin());
        let may_be_equal =
            if a.is_exact && b.is_exact { gap.has_zero() } else { !near(a).meet(&near(b)).is_empty() };
        let orders = [(gap.can_be_negative(), Less), (may_be_equal, Equal), (gap.can_be_positive(), Greater)];
        let mut results = orders.into_iter().filter(|it| it.0).filter_map(|(_, order)| op.compares(order));
        let first = results.next()?;
        results.all(|result| result == first).then_some(first)
    }

    pub(super) fn truth(&mut self, known: Option<bool>) -> Term {
        self.whole(known.map_or(Range::new(0, 1), |truth| Range::point(u8::from(truth))))
    }

    pub(super) fn is_true(&self, term: &Term) -> Option<bool> {
        let range = self.range(term);
        if range.has_zero() { range.as_point().map(|_| false) } else { Some(true) }
    }

    pub(super) fn binary(&mut self, op: Binary, a: Term, b: Term) -> Term {
        if let Some((a, b)) = a.as_value().zip(b.as_value()) {
            return self.constant(a.binary(op, b));
        }
        match op {
            Binary::Add => self.sum(&[a, b]),
            Binary::Subtract => self.sum(&[a, b.negated()]),
            Binary::Multiply => self.product(&a, &b),
            Binary::Divide => self.quotient(&a, &b),
            Binary::Power => self.power(&a, &b),
            Binary::Min => self.lesser(&a, &b),
            Binary::Max => self.greater(&a, &b),
            Binary::Mod => self.remainder(&a, &b),
            _ => self.truth(self.decide(op, &a, &b)),
        }
    }
}

/// The least whole number by which all become whole, if they are exact.
pub(super) fn common_grain<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Option<Number> {
    terms.into_iter().try_fold(Number::ONE, |grain, term| {
        let grain = with_grain_of(grain, &(Number::ONE / term.form.grain()));
        (term.is_exact && to_f64(&grain) < EXACT_SIZE).then_some(grain)
    })
}

/// Adds the facts that follow if `multiple` is `count` times something in a range.
pub(super) fn bound_multiple(case: &mut Case, multiple: &Form, count: &Form, each: &Range) {
    if case.range(count).can_be_negative() {
        return;
    }
    each.low.iter().for_each(|low| case.relate(&count.scaled(low), multiple));
    each.high.iter().for_each(|high| case.relate(multiple, &count.scaled(high)));
}
