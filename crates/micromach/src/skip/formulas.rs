//! Formulas on courses. A fast form follows a line, and an exact form is bounded over as many laps as its result stays.

use super::course::{Course, Drift, Noise};
use super::exprs::Bounder;
use super::pace;
use super::span::Span;
use super::unit::{Loud, Unit};
use crate::eval::{Asking, CARRY_UNITS, Eval, Rate, with_bonus};
use crate::graph::ExprId;
use crate::ir::{Fold, Formula, NUMBER_WORDS, Op, POISON, Purpose, Settled, Term, TermId, Test, ValueId};
use crate::number::{Binary, Faults, Real, Value};
use crate::state::Row;

/// The two variables or results that are read as in [`Term::Scaled`].
type Scaled = [ValueId; 2];

impl Unit<'_, '_> {
    pub(super) fn settle(
        &mut self,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
        row: Row,
    ) -> Result<(), Loud> {
        let results = match self.fast_numerator(formula, row) {
            Some(numerator) => self.settle_fast(numerator, formula.fast.divisor, purpose),
            None => match self.settle_exactly(out, purpose, formula, row) {
                Some(results) => results,
                None => return Ok(()),
            },
        };
        let results = match purpose {
            Purpose::Carry(remainder) => self.with_remainder(results, out.value, remainder, row)?,
            _ => results,
        };
        self.set(out.value, row, results.value);
        self.set(out.faults, row, results.faults);
        if matches!(purpose, Purpose::Carry(_) | Purpose::Weight | Purpose::Inexact) {
            self.set(out.extra, row, results.extra);
        }
        Ok(())
    }

    #[inline]
    fn fast_numerator(&mut self, formula: &Formula, row: Row) -> Option<Course> {
        // The exact form is right whether or not there is doubt.
        let doubt = self.peek(formula.doubt, row);
        (doubt.now == 0 && doubt.is_fixed()).then(|| self.get(formula.doubt, row))?;
        self.numerator(&formula.fast, row)
    }

    fn settle_fast(&mut self, numerator: Course, divisor: i64, purpose: Purpose) -> Settled<Course> {
        let (results, line) = (purpose.settle_fast(numerator.now, divisor), numerator.line());
        let mut settled =
            Settled { value: results.value.into(), extra: results.extra.into(), faults: 0.into() };
        match purpose {
            _ if numerator.is_fixed() => return settled,
            Purpose::Carry(_) if numerator.now > 0 || numerator.pulse().is_some() => {
                self.pin(numerator);
                return settled;
            }
            Purpose::Number => return Settled { value: numerator, ..settled },
            _ => {}
        }
        let settle = |[it]: [i64; 1]| Some(purpose.settle_fast(it, divisor).value);
        if let Some(value) = Course::for_both_outcomes([numerator], settle) {
            return Settled { value, ..settled };
        }
        let (whole, divisor) = (i128::from(results.value), i128::from(divisor));
        let (low, high) = match purpose {
            Purpose::Whole if divisor == 1 => {
                settled.value = numerator;
                (i64::MIN.into(), i64::MAX.into())
            }
            Purpose::Rate | Purpose::Price
                if divisor == 1 && (numerator.now > 0 || line.laps_from_zero() > 1) && numerator.now >= 0 =>
            {
                settled.value = numerator;
                (0, i64::MAX.into())
            }
            Purpose::Truth(test) => match numerator.now {
                1.. => (1, i128::MAX / 2),
                0 if test != Test::AtMostZero => (0, 0),
                _ => (i128::MIN / 2, -i128::from(test != Test::AtMostZero)),
            },
            Purpose::Carry(_) | Purpose::Price if numerator.now <= 0 => (i128::MIN / 2, 0),
            Purpose::Price if whole == 1 => (1, 2 * divisor - 1),
            Purpose::Rate if whole == 0 => (i128::MIN / 2, divisor - 1),
            _ => (
                whole * divisor - (divisor - 1) * i128::from(whole <= 0),
                whole * divisor + (divisor - 1) * i128::from(whole >= 0),
            ),
        };
        let [least, most] = line.bounds(2);
        if numerator.pulse().is_some() && (least < low || most > high) {
            self.pin(numerator);
            settled.value = results.value.into();
        } else {
            self.horizon.keep_between(line, low, high);
        }
        settled
    }

    /// Adds a `carry` flow's remainder to a rate whose second result is its fraction.
    fn with_remainder(
        &mut self,
        rate: Settled<Course>,
        out: ValueId,
        remainder: ValueId,
        row: Row,
    ) -> Result<Settled<Course>, Loud> {
        let (whole, units, position) = (rate.value.now, rate.extra.now, self.peek(remainder, row).now);
        if whole < 0 {
            return Ok(rate);
        }
        let (sum, faults) =
            Rate::of_parts((whole.into(), units), position, Faults::from_bits_retain(rate.faults.now as u32));
        let mut results = Settled {
            value: (sum.amount as i64).into(),
            extra: sum.remainder.into(),
            faults: i64::from(faults.bits()).into(),
        };
        if whole == i64::MAX {
            self.horizon.close();
        } else {
            let cell =
                self.code.parts.fetcher(self.code.parts.step, remainder).map(|inst| &self.ir.insts[inst].op);
            let Some(&Op::Load { cell, .. }) = cell else { unreachable!("a remainder is loaded") };
            let track = self.memory.tracks.find(&self.code.parts.numbers, row, cell);
            let wheel = self.wheel(out, row, CARRY_UNITS as u64, track)?;
            if units > 0 {
                let passes = self.memory.sources.try_turn(wheel, position as u64, units as u64);
                (results.value, results.extra.drift) =
                    (self.scaled(passes, 1, whole), Drift::Remainder(wheel));
            }
        }
        Ok(results)
    }

    /// Uses the inputs of an exact form. It gives the last tick in which one changed, unless one drifts.
    fn use_inputs(&mut self, term: TermId, row: Row) -> Option<u64> {
        let (ir, mut newest) = (self.ir, Some(0));
        Term::walk(&ir.terms, term, &mut |term| {
            let (first, second, words) = match term {
                Term::Whole { value, faults } | Term::Truth { value, faults } => (value, faults, 1),
                Term::Scaled { numerator, exact, .. } => {
                    (numerator, exact, if self.peek(numerator, row).now == POISON { NUMBER_WORDS } else { 0 })
                }
                Term::Real([first, second]) => (first, second, 1),
                Term::Bonus(amount, _) => (amount, amount, 0),
                Term::Now => return newest = None,
                _ => return,
            };
            for value in (second.0..second.0 + words)
                .map(ValueId)
                .chain([first])
                .filter(|&it| ir.constant(it).is_none())
            {
                let (course, changed) =
                    (self.get(value, row), self.memory.slots[self.place(value, row)].changed);
                if course.pulse().is_some() {
                    self.pin(course);
                }
                newest = newest
                    .filter(|_| course.is_fixed() || course.pulse().is_some())
                    .map(|it| it.max(changed));
            }
        });
        newest
    }

    /// `None` if it has set the results itself.
    fn settle_exactly(
        &mut self,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
        row: Row,
    ) -> Option<Settled<Course>> {
        let (newest, place, divisor) =
            (self.use_inputs(formula.exact, row), self.place(out.value, row), formula.fast.divisor);
        // A result is remembered only if nothing else writes its slots.
        let remembers = formula.doubt == ValueId::TRUE && !matches!(purpose, Purpose::Carry(_));
        if remembers {
            let worked_out =
                std::mem::replace(&mut self.memory.slots[place].note, newest.map_or(0, |_| self.memory.tick));
            if newest.is_some_and(|newest| worked_out > 0 && newest <= worked_out) {
                let words = [out.value, out.faults].into_iter().chain(self.ir.words(out.extra));
                words.for_each(|word| self.set(word, row, self.peek(word, row)));
                return None;
            }
        }
        let span = |unit: &Self, laps| unit.span(formula.exact, row, laps);
        if purpose == Purpose::Number {
            self.set_number([out.value, out.extra], divisor, row, None, span);
            return None;
        }
        self.cost += pace::FORMULA;
        let results =
            purpose.settle(span(self, 1).and_then(Span::point).expect("one lap has one value"), divisor);
        let mut settled = Settled {
            value: results.value.into(),
            extra: results.extra.into(),
            faults: results.faults.into(),
        };
        let is_steady = |span: Span| match purpose {
            Purpose::Truth(_) => span.truth().is_some(),
            _ => span.is_steady(|end| purpose.settle(end, divisor)),
        };
        let cut = |span: Span| Span::from(Value::from(0)).with_bonus(span)?.range();
        if newest.is_none() && purpose == Purpose::Whole && !self.is_tight && self.horizon.is_open() {
            self.search(|unit, laps| span(unit, laps).is_some_and(|it| is_steady(it) || cut(it).is_some()));
            if let Some(range) = span(self, self.horizon.laps()).filter(|&it| !is_steady(it)).and_then(cut) {
                let first = range.ends.map(|end| end.to_f64() - results.value as f64);
                (settled.value, self.blurred) = (
                    Course { now: results.value, drift: Drift::Line(0, Noise { first, each: [0.0; 2] }) },
                    Some(self.horizon.laps()),
                );
            }
        } else if newest.is_none() {
            self.search(|unit, laps| span(unit, laps).is_some_and(is_steady));
        }
        Some(settled)
    }

    /// Keeps to the most laps for which something `holds`.
    fn search(&mut self, holds: impl Fn(&Self, u64) -> bool) {
        let (mut horizon, mut cost) = (std::mem::take(&mut self.horizon), 0);
        horizon.search(|laps| {
            cost += pace::FORMULA;
            holds(self, laps)
        });
        (self.horizon, self.cost) = (horizon, self.cost + cost);
    }

    /// Gives a number its results. One that changes gets bounds, unless the unit is tight.
    fn set_number(
        &mut self,
        [numerator, exact]: Scaled,
        divisor: i64,
        row: Row,
        now: Option<Value>,
        span: impl Fn(&Self, u64) -> Option<Span>,
    ) {
        self.cost += pace::FORMULA;
        let (mut bounds, is_tight) = (span(self, self.horizon.laps()), self.is_tight);
        let will_do = |span: Option<Span>| span.is_some_and(|it| it.point().is_some() || !is_tight);
        if !will_do(bounds) {
            self.search(|unit, laps| will_do(span(unit, laps)));
            bounds = span(self, self.horizon.laps());
        }
        let value = now
            .or(bounds.and_then(Span::point))
            .or_else(|| span(self, 1)?.point())
            .expect("one lap has one value");
        let (whole, drift) = match bounds {
            Some(Span::Range(range)) => (POISON, Drift::Between(range.ends)),
            _ => (Purpose::Number.settle(value, divisor).value, Drift::None),
        };
        if let Drift::Between(_) = drift {
            self.blurred = Some(self.horizon.laps());
        }
        self.set(numerator, row, whole.into());
        for (word, now) in self.ir.words(exact).zip(value.to_words()) {
            self.set(word, row, Course { now, drift: if word == exact { drift } else { Drift::None } });
        }
    }

    /// Pulses have been pinned.
    fn whole_span(&self, value: ValueId, row: Row, laps: u64) -> Option<Span> {
        let course = self.peek(value, row);
        Span::of_whole(course, if course.pulse().is_some() { 1 } else { laps })
    }

    fn scaled_span(&self, [numerator, exact]: Scaled, divisor: i64, row: Row, laps: u64) -> Option<Span> {
        if self.peek(numerator, row).now != POISON {
            let span = self.whole_span(numerator, row, laps)?;
            return if divisor == 1 {
                Some(span)
            } else {
                span.binary(Binary::Divide, Value::from(divisor).into())
            };
        }
        let words = std::array::from_fn(|word| self.peek(ValueId(exact.0 + word as u32), row).now);
        Span::of_number(Value::from_words(words), self.peek(exact, row).drift, laps)
    }

    /// For one lap it is the very value.
    fn span(&self, term: TermId, row: Row, laps: u64) -> Option<Span> {
        let (of, exprs) = (|term| self.span(term, row, laps), &self.model.graph.exprs);
        let with = |span: Span, faults| {
            span.after(Value::from(0).with(Faults::from_bits_retain(self.peek(faults, row).now as u32)))
        };
        match self.ir.terms[term] {
            Term::Constant(expr) => exprs.constant(expr).map(Span::from),
            Term::Whole { value, faults } => with(self.whole_span(value, row, laps)?, faults),
            Term::Truth { value, faults } => with(self.whole_span(value, row, laps)?.truth()?.into(), faults),
            Term::Scaled { numerator, divisor, exact } => {
                self.scaled_span([numerator, exact], divisor, row, laps)
            }
            Term::Real(words) => {
                let [first, scale] = words.map(|word| self.peek(word, row));
                let drift = if first.pulse().is_some() { Drift::None } else { first.drift };
                Span::of_number(Real::from_words([first.now, scale.now]).into(), drift, laps)
            }
            Term::Now => self.bounder(laps).now(),
            Term::Lookup(lookup, key) => of(key)?.looked_up(&exprs.lookups[lookup]),
            Term::Unary(op, operand) => of(operand)?.unary(op),
            Term::Binary(op, left, right) => of(left)?.binary(op, of(right)?),
            Term::If(test, then, otherwise) => {
                let test = of(test)?.truth()?;
                of(if test.is_true() { then } else { otherwise })?.after(test)
            }
            Term::Bonus(amount, bonus) => match (self.whole_span(amount, row, laps)?, of(bonus)?) {
                (Span::Point(amount), Span::Point(bonus)) => Some(with_bonus(amount, bonus).into()),
                (amount, bonus) => amount.with_bonus(bonus),
            },
        }
    }

    pub(super) fn bounder(&self, laps: u64) -> Bounder<'_> {
        Bounder::new(self.model, self.context.state, self, &self.context.eval.locals, self.period, laps)
    }

    /// Uses a number that is gathered row by row.
    fn use_scaled(&mut self, [numerator, exact]: Scaled, row: Row) {
        let so_far = self.get(numerator, row);
        if so_far.pulse().is_some() {
            self.pin(so_far);
        } else if so_far.now == POISON {
            self.get(exact, row);
        }
    }

    pub(super) fn sum(&mut self, total: Scaled, formula: &Formula, row: Row) {
        let (so_far, divisor) = (self.get(total[0], row), formula.fast.divisor);
        let term = self.fast_numerator(formula, row).filter(|_| so_far.now != POISON);
        if let Some(sum) =
            term.and_then(|term| Course::sum([(so_far, 1), (term, 1)], 0)).filter(|it| it.now != POISON)
        {
            return self.set(total[0], row, sum);
        }
        self.use_scaled(total, row);
        self.use_inputs(formula.exact, row);
        self.set_number(total, divisor, row, None, |unit, laps| {
            unit.scaled_span(total, divisor, row, laps)?
                .binary(Binary::Add, unit.span(formula.exact, row, laps)?)
        });
    }

    pub(super) fn fold(&mut self, it: &Fold, row: Row) {
        let (total, counts) = ([it.numerator, it.exact], self.pinned(it.counts, row) != 0);
        let filter = Value::from(0).with(Faults::from_bits_retain(self.pinned(it.faults, row) as u32));
        let (is_first, divisor) = (
            self.pinned(it.is_first, row),
            if it.op == Binary::Multiply { 1 } else { it.formula.fast.divisor },
        );
        self.use_scaled(total, row);
        if counts {
            self.use_inputs(it.formula.exact, row);
        }
        self.set_number(total, divisor, row, None, |unit, laps| {
            let so_far = unit.scaled_span(total, divisor, row, laps)?.after(filter)?;
            match counts.then(|| unit.span(it.formula.exact, row, laps)) {
                Some(term) if is_first != 0 => term?.after(so_far.point()?),
                Some(term) => so_far.binary(it.op, term?),
                None => Some(so_far),
            }
        });
        self.set(it.is_first, row, if counts { 0 } else { is_first }.into());
    }

    pub(super) fn evaluate(&mut self, out: Scaled, expr: ExprId, row: Row) {
        self.reads_reals = true;
        // No activation waits, so a step asks the same as a check.
        let value = Eval::new(self.model, self.context.state, Asking::BetweenSteps, self.context.eval)
            .value(expr, row);
        self.cost +=
            pace::FORMULA * self.context.state.tables.iter().map(|rows| u64::from(rows.len)).sum::<u64>();
        self.set_number(out, 1, row, Some(value), |unit, laps| {
            if laps == 1 { Some(value.into()) } else { unit.bounder(laps).span(expr, row) }
        });
    }
}
