//! Chooses the kernels for a region.

use smallvec::SmallVec;

use super::builder::Builder;
use super::program::{Binary, Bound, Escape, Kernel, Operand, Program};
use crate::eval::CARRY_UNITS;
use crate::exec::circle::Circle;
use crate::exec::routine::Section;
use crate::exec::storage::Home;
use crate::graph::TableId;
use crate::hash::{Map, Set};
use crate::ir::{
    Access, Arithmetic, End, Formula, Function, InstId, Linear, Move, NUMBER_WORDS, Op, Purpose, Region,
    Settled, Test, Type, ValueId,
};

struct Selector<'a> {
    ir: &'a Function,
    code: Builder,
    /// What each value of a row is at this point.
    operands: Map<ValueId, Operand>,
}

impl Program {
    pub(in crate::exec) fn new(ir: &Function, region: &Region, section: &Section, index: usize) -> Self {
        let mut selector = Selector { ir, code: Builder::default(), operands: Map::default() };
        // An exact number is read only beside poison, which no lane holds.
        let is_exact = |value: ValueId| {
            (0..NUMBER_WORDS).any(|back| {
                value.0.checked_sub(back).is_some_and(|it| ir.values[ValueId(it)].ty == Type::Number)
            })
        };
        let mut loads = Map::default();
        for &(value, home) in section.loads.iter().filter(|(value, _)| !is_exact(*value)) {
            let (code, table) = (&mut selector.code, ir.table(value));
            let load = *loads.entry((home, table)).or_insert_with(|| {
                let input = matches!(home, Home::Column(_) | Home::Words(_)).then(|| code.input());
                code.push(Kernel::Load(home, table, input))
            });
            selector.operands.insert(value, load);
        }
        in_order(ir, region).into_iter().for_each(|inst| selector.select(inst));
        for &(value, home) in section.stores.iter().filter(|(value, _)| !is_exact(*value)) {
            let operand = selector.get(value);
            if loads.get(&(home, region.table)) != Some(&operand) {
                let slot = selector.code.slot(operand);
                selector.code.push_anew(Kernel::Store(home, slot));
            }
        }
        selector.code.finish(ir, index)
    }
}

/// Whether the range of an instruction's results must be assumed.
fn is_assumed(op: &Op) -> bool {
    matches!(op, Op::Draw(_) | Op::Lookup { .. })
        || matches!(op, Op::Settle { formula, .. } if formula.doubt != ValueId::ZERO)
}

/// Those whose results are assumed come before any effect. They depend on nothing that the region changes.
fn in_order(ir: &Function, region: &Region) -> Vec<InstId> {
    let (mut needed, mut early, mut late) = (Set::default(), Vec::new(), Vec::new());
    for &inst in region.insts.iter().rev() {
        let op = &ir.insts[inst].op;
        let mut is_early = is_assumed(op);
        ir.accesses(op, |value, access| is_early |= access == Access::Write && needed.contains(&value));
        if is_early {
            ir.accesses(op, |value, _| _ = needed.insert(value));
        }
        if is_early { &mut early } else { &mut late }.push(inst);
    }
    early.into_iter().rev().chain(late.into_iter().rev()).collect()
}

impl Selector<'_> {
    fn get(&mut self, value: ValueId) -> Operand {
        match self.ir.constant(value) {
            Some(constant) => Operand::Constant(constant),
            None if self.ir.table(value) == TableId::TOP => self.code.uniform(value),
            None => self.operands[&value],
        }
    }

    fn set(&mut self, value: ValueId, operand: Operand) {
        if value != ValueId::ZERO {
            self.operands.insert(value, operand);
        }
    }

    fn terms(&mut self, sum: &Linear, sign: i64) -> [(Operand, i64); 2] {
        sum.terms.map(|(value, factor)| (self.get(value), sign * factor))
    }

    fn select(&mut self, inst: InstId) {
        let op = &self.ir.insts[inst].op;
        let (out, result) = match *op {
            Op::Load { .. } | Op::Store { .. } => return,
            Op::Copy { out, from } => (out, self.get(from)),
            Op::Binary { out, op, left, right } => (out, self.binary(op, left, right)),
            Op::Select { out, test, then, otherwise } => {
                let [test, then, otherwise] = [test, then, otherwise].map(|value| self.get(value));
                (out, self.code.choose(test, then, otherwise))
            }
            Op::Linear { out, sum } => (out, self.floor(&sum, sum.divisor - 1)),
            Op::Precedes { out, first, second } => (out, self.code.push(Kernel::Precedes(first, second))),
            Op::Settle { out, purpose, ref formula } => return self.settle(inst, out, purpose, formula),
            Op::Any { into, from } => {
                let from = self.get(from);
                let from = self.code.slot(from);
                self.code.push_anew(Kernel::Any(from, into));
                return;
            }
            Op::Move(ref it) if it.has_distinct_ends() => (it.out, self.make(it)),
            _ => return self.escape(inst),
        };
        self.set(out, result);
    }

    fn binary(&mut self, op: Arithmetic, left: ValueId, right: ValueId) -> Operand {
        let (left, right, code) = (self.get(left), self.get(right), &mut self.code);
        let (kind, left, right) = match op {
            Arithmetic::And => (Binary::And, left, right),
            Arithmetic::Or => (Binary::Or, left, right),
            Arithmetic::Unless => (Binary::Unless, right, left),
            Arithmetic::AtMost => (Binary::AtMost, left, right),
            Arithmetic::Differs => (Binary::Differs, left, right),
            Arithmetic::IsMetBy => (Binary::AtMost, code.rate(left), code.rate(right)),
            Arithmetic::Minus => (Binary::Subtract, left, right),
            Arithmetic::Plus => (Binary::Add, code.rate(left), code.rate(right)),
            Arithmetic::Least => (Binary::Least, left, right),
            Arithmetic::Greatest => (Binary::Greatest, left, right),
            Arithmetic::Product => (Binary::Multiply, left, right),
            Arithmetic::Divide => (Binary::Divide, left, right),
        };
        code.binary(kind, left, right)
    }

    /// A quotient is never negative, so one that may be is the difference of two. `nudge` rounds the negative one.
    fn floor(&mut self, sum: &Linear, nudge: i64) -> Operand {
        let (terms, negated) = (self.terms(sum, 1), self.terms(sum, -1));
        if sum.divisor == 1 {
            return self.code.numerator(&terms, sum.constant);
        }
        let above = self.code.quotient(&terms, sum.constant, sum.divisor);
        let below = match nudge.checked_sub(sum.constant) {
            Some(constant) => self.code.quotient(&negated, constant, sum.divisor),
            None => self.code.leave_to_scalar(),
        };
        self.code.binary(Binary::Subtract, above, below)
    }

    fn settle(&mut self, inst: InstId, out: Settled<ValueId>, purpose: Purpose, formula: &Formula) {
        let (value, extra) = match formula.doubt {
            ValueId::TRUE => (Operand::ZERO, Operand::ZERO),
            _ => self.settle_fast(purpose, &formula.fast),
        };
        // Only its range shows that it has no overflow to report, so it stays even if nothing reads it.
        if out.faults != ValueId::ZERO && matches!(value, Operand::Slot(_)) {
            self.code.push(Kernel::Fits(value, Operand::ZERO));
        }
        [(out.value, value), (out.extra, extra), (out.faults, Operand::ZERO)]
            .into_iter()
            .for_each(|(id, it)| self.set(id, it));
        self.escape(inst);
    }

    fn settle_fast(&mut self, purpose: Purpose, sum: &Linear) -> (Operand, Operand) {
        let (terms, Linear { constant, divisor, .. }) = (self.terms(sum, 1), *sum);
        let (numerator, rate) =
            (self.code.numerator(&terms, constant), self.code.quotient(&terms, constant, divisor));
        let value = match purpose {
            Purpose::Price if divisor > 1 => {
                let least = self.code.binary(Binary::Least, numerator, Operand::Constant(1));
                self.code.binary(Binary::Greatest, rate, least)
            }
            Purpose::Rate | Purpose::Price => rate,
            Purpose::Carry(remainder) => return self.carry(numerator, rate, divisor, remainder),
            Purpose::Truth(Test::AtMostZero) => self.code.binary(Binary::AtMost, numerator, Operand::ZERO),
            Purpose::Truth(test) => {
                let differs = self.code.binary(Binary::Differs, numerator, Operand::ZERO);
                if test == Test::NotZero {
                    differs
                } else {
                    self.code.binary(Binary::Unless, differs, Operand::TRUE)
                }
            }
            Purpose::Number => numerator,
            Purpose::Whole | Purpose::Weight | Purpose::Inexact | Purpose::Odds => self.floor(sum, 0),
        };
        (value, Operand::ZERO)
    }

    /// The rate of a `carry` flow, and its next remainder.
    fn carry(
        &mut self,
        numerator: Operand,
        whole: Operand,
        divisor: i64,
        remainder: ValueId,
    ) -> (Operand, Operand) {
        let (remainder, code, unit) = (self.get(remainder), &mut self.code, Operand::Constant(CARRY_UNITS));
        let rest = code.quotient(&[(numerator, 1), (whole, -divisor)], 0, 1);
        // It is below the divisor already, but the ranges do not show that.
        let rest = code.binary(Binary::Least, rest, Operand::Constant(divisor - 1));
        let odd = code.quotient(&[(rest, CARRY_UNITS % divisor)], divisor - 1, divisor);
        let units = code.numerator(&[(rest, CARRY_UNITS / divisor), (odd, 1), (remainder, 1)], 0);
        let spills = code.binary(Binary::AtLeast, units, unit);
        (code.binary(Binary::Subtract, whole, spills), code.shift_if(false, units, spills, unit))
    }

    /// A move whose ends all lie in its own row.
    fn make(&mut self, it: &Move) -> Operand {
        let mut outcome = self.get(it.go);
        for leg in &it.legs {
            let rate = self.get(leg.rate);
            let (rate, mut most) = (self.code.rate(rate), rate);
            for (end, gives) in leg.ends() {
                match self.limits(end, gives, rate) {
                    Some((high, low)) if it.is_all => outcome = self.code.spans(outcome, rate, high, low),
                    Some((high, low)) => {
                        let gap = self.code.gap(high, low);
                        most = self.code.binary(Binary::Least, most, gap);
                    }
                    None => {}
                }
            }
            outcome = if it.is_all { outcome } else { self.code.and(outcome, most) };
        }
        for leg in it.legs.iter().filter(|_| !it.is_dry) {
            let (truth, amount) =
                if it.is_all { (outcome, self.get(leg.rate)) } else { (Operand::TRUE, outcome) };
            for (end, gives) in leg.ends() {
                for variable in [end.amount, end.raised].into_iter().filter(|&it| it != ValueId::ZERO) {
                    let before = self.get(variable);
                    let after = self.code.shift_if(gives, before, truth, amount);
                    self.set(variable, after);
                }
            }
        }
        outcome
    }

    /// What lies above and below the gap at an end. A target without a `max` has none, as the ranges show that it has room.
    fn limits(&mut self, end: &End, gives: bool, rate: Operand) -> Option<(Operand, Operand)> {
        let amount = self.get(end.amount);
        if end.is_unbounded || (gives && self.ir.constant(end.limit) == Some(i64::MAX)) {
            self.code.unlimited.extend(self.ir.constant(end.limit).is_none().then_some(end.limit));
            self.code.push(Kernel::Fits(amount, rate));
            return None;
        }
        let limit = self.get(end.limit);
        Some(if gives { (limit, amount) } else { (amount, limit) })
    }

    /// The lanes in which an instruction has work.
    fn mask(&mut self, op: &Op) -> Operand {
        let any = |selector: &mut Self, values: &mut dyn Iterator<Item = ValueId>| {
            values.fold(Operand::ZERO, |any, value| {
                let value = selector.get(value);
                let is_some = selector.code.binary(Binary::Differs, value, Operand::ZERO);
                selector.code.binary(Binary::Or, any, is_some)
            })
        };
        match *op {
            Op::Settle { formula, .. } => self.get(formula.doubt),
            Op::Draw(draw) => self.get(draw.given),
            Op::Report { faults, given, .. } => {
                let (faults, given) = (self.get(faults), self.get(given));
                self.code.and(given, faults)
            }
            Op::Resize { left, arrived, .. } => any(self, &mut [left, arrived].into_iter()),
            // The lanes of a claim's tickets are looked at only if they cannot all be served.
            Op::Contest(ref contest) if contest.moves.iter().all(|it| it.ticket().is_some()) => Operand::TRUE,
            Op::Move(_) | Op::Contest(_) => any(self, &mut op.moves().iter().map(|it| it.go)),
            _ => self.get(op.guard()),
        }
    }

    fn escape(&mut self, inst: InstId) {
        let (ir, op) = (self.ir, &self.ir.insts[inst].op);
        let mask = self.mask(op);
        let (mut inputs, mut written) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 4]>::new());
        ir.accesses(op, |value, access| {
            if ir.table(value) != TableId::TOP && ir.values[value].ty != Type::Number {
                inputs.extend((access != Access::Write).then_some(value));
                written.extend((access != Access::Read).then_some(value));
            }
        });
        for list in [&mut inputs, &mut written] {
            list.sort_unstable();
            list.dedup();
        }
        if let Op::Draw(draw) = op {
            let before = self.get(draw.before);
            self.set(draw.after, before);
        }
        // Where the mask is 0, a result is 0 unless it has been given another default.
        written.iter().for_each(|&value| _ = self.operands.entry(value).or_insert(Operand::ZERO));
        if mask == Operand::ZERO {
            return;
        }
        let mut escape = Escape {
            inst,
            mask,
            inputs: SmallVec::new(),
            outputs: SmallVec::new(),
            reach: SmallVec::new(),
            terms: None,
            circle: op.gates().first().and_then(|gate| Circle::new(gate, inst)),
        };
        match op {
            Op::Sum { formula, .. } => {
                let terms = self.terms(&formula.fast, 1);
                let terms = self.code.numerator(&terms, formula.fast.constant);
                escape.terms = Some((self.code.slot(terms), self.get(formula.doubt)));
            }
            Op::Serve(gate) => {
                escape.reach.extend([self.get(gate.held), Operand::Constant(gate.outputs.len() as i64)])
            }
            _ => escape.reach.extend(op.moves().iter().flat_map(|it| &it.legs).map(|leg| self.get(leg.rate))),
        }
        for value in written {
            let bound = match ir.values[value].ty {
                _ if is_assumed(op) => Bound::Assumed(self.code.input()),
                Type::Truth => Bound::Truth,
                Type::Rate => Bound::Counts,
                _ => Bound::Changes,
            };
            let before = self.get(value);
            let slot = self.code.push_anew(Kernel::Copy(before));
            self.set(value, Operand::Slot(slot));
            escape.outputs.push((value, slot, bound));
        }
        // What it both reads and writes, it reads from its own output.
        escape.inputs = inputs.into_iter().map(|value| (value, self.get(value))).collect();
        self.code.escapes.push(escape);
        self.code.push_anew(Kernel::Escape(self.code.escapes.len() as u32 - 1));
    }
}
