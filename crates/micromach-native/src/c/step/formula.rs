//! Formulas: the fast form, what the library has remembered, and the exact form where small numbers will do.

use micromach::tooling::ir::{Formula, InstId, Linear, Memo, Purpose, Settled, Test, ValueId};

use super::Writer;
use crate::c::body::put;
use crate::c::number::{Number, Whole, memo_hash};

impl Writer<'_> {
    /// It gives up at poison, and where it does not fit.
    pub(super) fn numerator(&mut self, sum: &Linear) -> Whole {
        let mut total = Whole::Known(0);
        for &(value, factor) in sum.terms.iter().filter(|term| term.0 != ValueId::ZERO) {
            let operand = self.get(value);
            // Poison times any other factor overflows.
            if matches!(factor, 0 | 1) && !self.plan.is_loaded[value] {
                self.body.give_up_if(format!("{operand} == POISON"));
            }
            let term = self.body.multiply(&operand, &Whole::Known(factor));
            total = self.body.add(&total, &term);
        }
        self.body.add(&total, &Whole::Known(sum.constant))
    }

    fn fast_numerator(&mut self, formula: &Formula) -> Option<Whole> {
        match self.get(formula.doubt) {
            Whole::Known(0) => {}
            Whole::Known(_) => return None,
            doubt => self.body.give_up_if(format!("{doubt} != 0")),
        }
        Some(self.numerator(&formula.fast))
    }

    pub(super) fn settle_fast(
        &mut self,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
    ) -> Option<()> {
        let (above, below) = (self.fast_numerator(formula)?, Whole::Known(formula.fast.divisor));
        let value = match purpose {
            Purpose::Truth(Test::AtMostZero) => format!("at_most({above}, 0)"),
            Purpose::Truth(Test::Zero) => format!("~differs({above}, 0)"),
            Purpose::Truth(Test::NotZero) => format!("differs({above}, 0)"),
            Purpose::Number => {
                self.body.give_up_if(format!("{above} == POISON"));
                above.to_string()
            }
            Purpose::Carry(remainder) => {
                return self.carry(
                    out,
                    &format!("rate_of({above}, {below})"),
                    &format!("units_of({above}, {below})"),
                    remainder,
                );
            }
            _ => cut(purpose, &above, &below)?,
        };
        self.give(out, value)
    }

    fn give(&mut self, out: Settled<ValueId>, value: String) -> Option<()> {
        self.set(out.value, value);
        self.set(out.faults, 0);
        Some(())
    }

    /// Adds a remainder to a rate and its fraction.
    fn carry(&mut self, out: Settled<ValueId>, rate: &str, units: &str, remainder: ValueId) -> Option<()> {
        let remainder = self.get(remainder);
        let units = self.body.keep("uint64_t", format!("(uint64_t)plus({units}, {remainder})"));
        let rate =
            self.body.add(&Whole::Named(rate.into()), &Whole::Named(format!("{units} >= CARRY_UNITS")));
        self.set(out.extra, format!("(int64_t)({units} >= CARRY_UNITS ? {units} - CARRY_UNITS : {units})"));
        self.give(out, rate.to_string())
    }

    /// The library fills an entry whenever it works out the formula. One that has faults is left to it, to report them.
    pub(super) fn settle_from_memo(
        &mut self,
        inst: InstId,
        out: Settled<ValueId>,
        purpose: Purpose,
    ) -> Option<()> {
        let memo = self.routine.memos.get(&inst)?;
        let keys: Vec<_> = memo.keys.iter().map(|&key| self.get(key)).collect();
        let offset = match memo.mask {
            0 => String::new(),
            mask => format!(" + ({} & {mask}) * {}", memo_hash(&keys), Memo::RESULT_WORDS + keys.len()),
        };
        let entry = self.body.keep("const int64_t *", format!("h->memos + {}{offset}", memo.first_word));
        let misses =
            keys.iter().zip(Memo::RESULT_WORDS..).map(|(key, word)| format!(" || {entry}[{word}] != {key}"));
        put!(
            self.body,
            "if ({entry}[0] == 0 || {entry}[3] != 0{}) goto {};",
            misses.collect::<String>(),
            self.body.rare
        );
        match purpose {
            Purpose::Carry(remainder) => {
                return self.carry(out, &format!("{entry}[1]"), &format!("{entry}[2]"), remainder);
            }
            Purpose::Weight | Purpose::Inexact => self.set(out.extra, format!("{entry}[2]")),
            Purpose::Number => {
                self.ir
                    .words(out.extra)
                    .zip(4..)
                    .for_each(|(to, word)| self.set(to, format!("{entry}[{word}]")));
            }
            _ => {}
        }
        self.give(out, format!("{entry}[1]"))
    }

    /// Only for a formula that has no fast form, as the others seldom come here.
    pub(super) fn settle_exactly(
        &mut self,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
    ) -> Option<()> {
        self.ir.constant(formula.doubt).filter(|&doubt| doubt != 0)?;
        let value = match (purpose, self.term(formula.exact, false)?) {
            (Purpose::Truth(_), number) => format!("-(int64_t)({})", number.truth()),
            (Purpose::Weight | Purpose::Inexact, number) => {
                let bits = format!("bits_of({})", self.body.inexact(number));
                self.set(out.extra, 0);
                if purpose == Purpose::Weight { format!("greatest({bits}, 0)") } else { bits }
            }
            (_, Number::Exact(above, below)) => cut(purpose, &above, &below)?,
            (_, Number::Real(_)) => return None,
        };
        self.give(out, value)
    }

    pub(super) fn sum(&mut self, numerator: ValueId, formula: &Formula) -> Option<()> {
        let (term, so_far) = (self.fast_numerator(formula)?, self.get(numerator));
        let total = self.body.add(&so_far, &term);
        self.body.give_up_if(format!("{so_far} == POISON || {total} == POISON"));
        self.set(numerator, total);
        Some(())
    }
}

/// The result of a fraction for a purpose that cuts it.
fn cut(purpose: Purpose, above: &Whole, below: &Whole) -> Option<String> {
    Some(match purpose {
        Purpose::Rate => format!("rate_of({above}, {below})"),
        Purpose::Price => format!("greatest(rate_of({above}, {below}), {above} > 0)"),
        Purpose::Whole => format!("{above} / {below}"),
        _ => return None,
    })
}
