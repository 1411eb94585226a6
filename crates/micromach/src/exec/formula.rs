//! The cold paths of expressions: exact forms, folds, draws and what is left to the evaluator.

use smallvec::SmallVec;

use super::machine::Machine;
use super::registers::Registers;
use crate::draw::{Draws, Site};
use crate::eval::{Asking, Eval, Rate, roll, with_bonus};
use crate::graph::{ExprId, FlowId, TableId};
use crate::ir::lower::Job;
use crate::ir::{
    Dice, Draw, Fold, Formula, Function, InstId, POISON, Purpose, Settled, Term, TermId, ValueId,
};
use crate::number::{Binary, Faults, Ratio, Real, Value};

/// A formula with more words of input is not worth remembering.
const MAX_KEYS: usize = 16;
/// Past this many words for all memos, further ones are small.
const MEMO_ALLOWANCE: usize = 1 << 18;
/// Whether it is filled, three results, and an exact number.
const ENTRY_WORDS: usize = 9;

/// The results of an exact form for inputs that it has had. So a price is worked out when it changes,
/// and `1.05 ^ skill` once for each skill.
#[derive(Debug)]
pub struct Memo {
    pub keys: SmallVec<[ValueId; 4]>,
    pub first_word: usize,
    /// The number of entries, less 1.
    pub mask: u64,
}

impl Memo {
    /// How many words of an entry come before its keys.
    pub const RESULT_WORDS: usize = ENTRY_WORDS;

    pub(super) fn new(ir: &Function, formula: &Formula, words: &mut usize) -> Option<Self> {
        let mut keys = SmallVec::<[_; 4]>::new();
        Term::inputs(&ir.terms, formula.exact, &mut |input| {
            keys.extend(ir.words(input).filter(|&it| ir.constant(it).is_none()))
        });
        let mut reads_now = false;
        Term::walk(&ir.terms, formula.exact, &mut |term| reads_now |= matches!(term, Term::Now));
        keys.sort_unstable();
        keys.dedup();
        let entries = match keys.iter().filter(|&&key| ir.table(key) != TableId::TOP).count() {
            _ if reads_now || keys.len() > MAX_KEYS => return None,
            0 => 1,
            _ if *words > MEMO_ALLOWANCE => 4,
            1 => 1 << 9,
            _ => 1 << 13,
        };
        let first_word = *words;
        *words += entries * (ENTRY_WORDS + keys.len());
        Some(Self { keys, first_word, mask: entries as u64 - 1 })
    }

    /// Where the entry for the present inputs starts. Small amounts of one input never share one.
    #[inline(always)]
    fn entry(&self, registers: &Registers<'_>) -> usize {
        let hash = self
            .keys
            .iter()
            .fold(0u64, |hash, &key| hash.wrapping_mul(0x9e37_79b9).wrapping_add(registers[key] as u64));
        self.first_word + (hash & self.mask) as usize * (ENTRY_WORDS + self.keys.len())
    }
}

/// As [`Term::Scaled`].
fn scaled(registers: &Registers<'_>, numerator: i64, divisor: i64, exact: ValueId) -> Value {
    match numerator {
        POISON => Value::from_words(std::array::from_fn(|word| registers[ValueId(exact.0 + word as u32)])),
        _ => Term::fraction(numerator, divisor),
    }
}

fn set_scaled(registers: &mut Registers<'_>, [numerator, exact]: [ValueId; 2], divisor: i64, number: Value) {
    registers[numerator] = Purpose::Number.settle(number, divisor).value;
    set_words(registers, exact, &number.to_words());
}

fn set_words(registers: &mut Registers<'_>, first: ValueId, words: &[i64]) {
    (first.0..).zip(words).for_each(|(id, &word)| registers[ValueId(id)] = word);
}

impl Machine<'_, '_> {
    pub(super) fn settle(
        &mut self,
        registers: &mut Registers<'_>,
        inst: InstId,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
    ) {
        let mut results = match self.fast_numerator(registers, formula) {
            Some(numerator) => self.settle_fast(numerator, formula.fast.divisor, purpose),
            None => self.settle_exactly(registers, self.routine.memos.get(&inst), out, purpose, formula),
        };
        if let (Purpose::Carry(remainder), 0..) = (purpose, results.value) {
            let parts = (results.value.into(), results.extra);
            let (rate, faults) =
                Rate::of_parts(parts, registers[remainder], Faults::from_bits_retain(results.faults as u32));
            results =
                Settled { value: rate.amount as i64, extra: rate.remainder, faults: faults.bits().into() };
            self.note(results.value);
        }
        self.give_results(registers, out, purpose, results);
    }

    #[inline(always)]
    pub(super) fn give_results(
        &mut self,
        registers: &mut Registers<'_>,
        out: Settled<ValueId>,
        purpose: Purpose,
        results: Settled<i64>,
    ) {
        registers[out.value] = results.value;
        if matches!(purpose, Purpose::Carry(_) | Purpose::Weight | Purpose::Inexact) {
            registers[out.extra] = results.extra;
        }
        self.set_faults(registers, out.faults, results.faults);
    }

    #[inline(always)]
    pub(super) fn set_faults(&mut self, registers: &mut Registers<'_>, out: ValueId, faults: i64) {
        if out != ValueId::ZERO {
            registers[out] = faults;
            self.is_troubled |= faults != 0;
        }
    }

    #[inline(always)]
    fn fast_numerator(&self, registers: &Registers<'_>, formula: &Formula) -> Option<i64> {
        if registers[formula.doubt] == 0 { formula.fast.numerator(registers) } else { None }
    }

    #[inline(always)]
    fn settle_fast(&mut self, numerator: i64, divisor: i64, purpose: Purpose) -> Settled<i64> {
        let Settled { value, extra, .. } = purpose.settle_fast(numerator, divisor);
        if self.context.trace.is_some() {
            let is_linear = purpose == Purpose::Number || divisor == 1;
            [numerator.signum(), if is_linear { 0 } else { value }, extra]
                .into_iter()
                .for_each(|it| self.note(it));
        }
        Settled { value, extra, faults: 0 }
    }

    /// It gives an exact number, if that is a result, straight to its registers.
    #[inline(always)]
    pub(super) fn settle_exactly(
        &mut self,
        registers: &mut Registers<'_>,
        memo: Option<&Memo>,
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: &Formula,
    ) -> Settled<i64> {
        if self.context.trace.is_some() {
            self.note_inputs(registers, formula.exact);
        }
        let (fresh, words): ([i64; ENTRY_WORDS], &[i64]);
        match memo {
            None => {
                fresh = self.work_out(registers, purpose, formula);
                words = &fresh;
            }
            Some(memo) => {
                let (start, keys) = (memo.entry(registers), memo.keys.iter().map(|&key| registers[key]));
                let entry = &self.memory.memos[start..][..ENTRY_WORDS + memo.keys.len()];
                if entry[0] == 0 || !keys.clone().zip(&entry[ENTRY_WORDS..]).all(|(key, &known)| key == known)
                {
                    let fresh = self.work_out(registers, purpose, formula).into_iter().chain(keys);
                    self.memory.memos[start..].iter_mut().zip(fresh).for_each(|(word, fresh)| *word = fresh);
                }
                words = &self.memory.memos[start..][..ENTRY_WORDS];
            }
        }
        if purpose == Purpose::Number {
            set_words(registers, out.extra, &words[4..]);
        }
        Settled { value: words[1], extra: words[2], faults: words[3] }
    }

    #[inline(never)]
    fn work_out(&self, registers: &Registers<'_>, purpose: Purpose, formula: &Formula) -> [i64; ENTRY_WORDS] {
        let exact = self.evaluate(registers, formula.exact);
        let (Settled { value, extra, faults }, [a, b, c, d, e]) =
            (purpose.settle(exact, formula.fast.divisor), exact.to_words());
        [1, value, extra, faults, a, b, c, d, e]
    }

    /// An exact form is taken for linear only while its inputs stay the same.
    #[cold]
    fn note_inputs(&mut self, registers: &Registers<'_>, term: TermId) {
        let ir = &self.routine.ir;
        Term::inputs(&ir.terms, term, &mut |input| {
            ir.words(input).for_each(|word| self.note(registers[word]))
        });
    }

    fn evaluate(&self, registers: &Registers<'_>, term: TermId) -> Value {
        let (of, with) = (
            |term| self.evaluate(registers, term),
            |faults| Faults::from_bits_retain(registers[faults] as u32),
        );
        match self.routine.ir.terms[term] {
            Term::Constant(expr) => {
                self.context.model.graph.exprs.constant(expr).expect("it was lowered as a constant")
            }
            Term::Whole { value, faults } => Value::from(registers[value]).with(with(faults)),
            Term::Truth { value, faults } => Value::from(registers[value] != 0).with(with(faults)),
            Term::Scaled { numerator, divisor, exact } => {
                scaled(registers, registers[numerator], divisor, exact)
            }
            Term::Real(words) => Real::from_words(words.map(|word| registers[word])).into(),
            Term::Now => Ratio::whole(self.context.state.step.into()).into(),
            Term::Lookup(lookup, key) => self.context.model.graph.exprs.lookups[lookup].get(of(key)),
            Term::Unary(op, operand) => of(operand).unary(op),
            Term::Binary(op, left, right) => of(left).binary(op, of(right)),
            Term::If(test, then, otherwise) => {
                let test = of(test);
                of(if test.is_true() { then } else { otherwise }).with(test.faults)
            }
            Term::Bonus(amount, bonus) => with_bonus(registers[amount].into(), of(bonus)),
        }
    }

    /// Once a term is not a plain fraction, the rest are added exactly and in their order.
    pub(super) fn sum(
        &mut self,
        registers: &mut Registers<'_>,
        numerator: ValueId,
        exact: ValueId,
        formula: &Formula,
    ) {
        let (so_far, divisor) = (registers[numerator], formula.fast.divisor);
        let term = self.fast_numerator(registers, formula).filter(|_| so_far != POISON);
        registers[numerator] = term.and_then(|term| so_far.checked_add(term)).unwrap_or(POISON);
        if registers[numerator] == POISON {
            self.spoil();
            let so_far = scaled(registers, so_far, divisor, exact);
            let total = so_far.binary(Binary::Add, self.evaluate(registers, formula.exact));
            set_scaled(registers, [numerator, exact], divisor, total);
        }
    }

    pub(super) fn fold(&mut self, registers: &mut Registers<'_>, it: &Fold) {
        self.spoil();
        let (so_far, counts, faults) =
            (registers[it.numerator], registers[it.counts] != 0, registers[it.faults]);
        let is_first = counts && std::mem::take(&mut registers[it.is_first]) != 0;
        let divisor = if it.op == Binary::Multiply { 1 } else { it.formula.fast.divisor };
        let is_plain = faults == 0 && so_far != POISON && divisor == it.formula.fast.divisor;
        let fast =
            self.fast_numerator(registers, &it.formula).filter(|_| is_plain).and_then(|term| match it.op {
                _ if is_first => Some(term),
                Binary::Min => Some(so_far.min(term)),
                Binary::Max => Some(so_far.max(term)),
                _ => so_far.checked_mul(term).filter(|&product| product != POISON),
            });
        match fast {
            _ if !counts && faults == 0 => {}
            Some(result) => registers[it.numerator] = result,
            None => {
                let so_far = scaled(registers, so_far, divisor, it.exact)
                    .with(Faults::from_bits_retain(faults as u32));
                let result = match counts.then(|| self.evaluate(registers, it.formula.exact)) {
                    Some(term) if is_first => term.with(so_far.faults),
                    Some(term) => so_far.binary(it.op, term),
                    None => so_far,
                };
                set_scaled(registers, [it.numerator, it.exact], divisor, result);
            }
        }
    }

    /// The evaluator runs before anything has changed, so what it remembers holds for the whole function.
    fn evaluator(&mut self) -> Eval<'_> {
        self.spoil();
        let asking = match self.routine.job {
            Job::Step(_) => Asking::Step,
            Job::Wave(_) | Job::Trial => Asking::Wave,
            Job::Check { .. } => Asking::BetweenSteps,
        };
        if !std::mem::replace(&mut self.has_evaluated, true) {
            self.context.eval.forget();
        }
        Eval::resume(self.context.model, self.context.state, asking, self.context.eval)
    }

    pub(super) fn evaluate_rate(
        &mut self,
        registers: &mut Registers<'_>,
        out: Settled<ValueId>,
        flow: FlowId,
    ) {
        let (row, moment) = (self.row, self.moment());
        let site = Site {
            key: self.context.model.wiring.flow_keys[flow],
            instance: self.context.state.identity(row),
        };
        let (rate, faults) = self.evaluator().flow_rate(flow, row, || moment.stream(site));
        (registers[out.value], registers[out.extra]) = (rate.amount as i64, rate.remainder);
        self.set_faults(registers, out.faults, faults.bits().into());
    }

    pub(super) fn evaluate_part(
        &mut self,
        registers: &mut Registers<'_>,
        numerator: ValueId,
        exact: ValueId,
        expr: ExprId,
    ) {
        let row = self.row;
        let value = self.evaluator().value(expr, row);
        set_scaled(registers, [numerator, exact], 1, value);
    }

    #[inline(always)]
    pub(super) fn draw(&mut self, registers: &mut Registers<'_>, draw: &Draw) {
        let ([first, second], out) = (draw.operands.map(|operand| registers[operand]), draw.out);
        let instance = self.context.state.identity(self.row);
        let mut stream = self.moment().stream(Site { key: draw.key, instance });
        stream.drawn = registers[draw.before] as u64;
        self.set_faults(registers, out.faults, 0);
        registers[out.value] = match draw.dice {
            _ if registers[draw.given] == 0 => 0,
            Dice::Chance => chance(f64::from_bits(first as u64), &mut stream),
            Dice::Between => first.wrapping_add_unsigned(stream.up_to(second.abs_diff(first))),
            Dice::Roll => {
                let sum = roll(first.into(), second.into(), &mut stream);
                self.set_faults(registers, out.faults, sum.faults.bits().into());
                if out.extra != ValueId::ZERO {
                    set_words(registers, out.extra, &sum.to_words());
                }
                sum.as_whole().unwrap_or(POISON)
            }
        };
        registers[draw.after] = stream.drawn as i64;
    }
}

/// Odds of never and always draw nothing.
#[inline(always)]
pub(super) fn chance(odds: f64, draws: &mut impl Draws) -> i64 {
    (odds > 1.0 || (odds > 0.0 && draws.chance(odds))).into()
}
