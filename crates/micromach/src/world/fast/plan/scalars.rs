//! The top level's registers, and the operations that fill them at the start of a step.

use smallvec::SmallVec;

use super::lower::{Algebra, Form, Lowering};
use super::reads::Reads;
use super::schedule::Use;
use super::scope::Scope;
use super::stages::Stages;
use crate::compile::{ActorId, Compiled};
use crate::graph::{ExprId, FlowId, IdVec, NodeId, TableId};
use crate::hash::Map;
use crate::number::Binary;
use crate::world::fast::top::ops::{
    Affine, Arithmetic, AtMost, Bit, Carry, Formula, Logic, Memo, Op, Open, Purpose, Quotient, Reg,
};

/// The most amounts that a formula may read and still be worth remembering.
const MEMO_INPUTS: usize = 4;

pub struct Scalars<'a> {
    model: &'a Compiled,
    /// The first value of each register after the state's.
    pub regs: Vec<i64>,
    /// Likewise for bits.
    pub bits: Vec<u8>,
    /// It has a single stage.
    pub prelude: Stages,
    pub yes: Bit,
    pub no: Bit,
    pub zero: Reg,
    constants: Map<i64, Reg>,
    intervals: Map<u64, Bit>,
    copies: Map<Reg, Reg>,
    active: IdVec<ActorId, Option<Bit>>,
    rates: IdVec<FlowId, Option<(Reg, Option<Reg>)>>,
}

impl<'a> Scalars<'a> {
    /// `zero` and `no` are the first register and bit that are free.
    pub fn new(model: &'a Compiled, zero: Reg, no: Bit) -> Self {
        Self {
            model,
            regs: vec![0],
            bits: vec![0, 1],
            prelude: Stages::default(),
            yes: Bit(no.0 + 1),
            no,
            zero,
            constants: [(0, zero)].into_iter().collect(),
            intervals: Map::default(),
            copies: Map::default(),
            active: model.wiring.actors.map(|_| None),
            rates: model.graph.flows.map(|_| None),
        }
    }

    pub fn reg(&mut self) -> Reg {
        self.regs.push(0);
        Reg(self.zero.0 + self.regs.len() as u32 - 1)
    }

    pub fn bit(&mut self) -> Bit {
        self.bits.push(0);
        Bit(self.no.0 + self.bits.len() as u32 - 1)
    }

    pub fn constant(&mut self, value: i64) -> Reg {
        *self.constants.entry(value).or_insert_with(|| {
            self.regs.push(value);
            Reg(self.zero.0 + self.regs.len() as u32 - 1)
        })
    }

    /// The value of a register that never changes.
    pub fn known(&self, reg: Reg) -> Option<i64> {
        let value = *self.regs.get(reg.0.checked_sub(self.zero.0)? as usize)?;
        (self.constants.get(&value) == Some(&reg)).then_some(value)
    }

    pub fn push(&mut self, op: impl Op, reads: &[Use], out: impl Into<Use>) {
        self.prelude.push(op, reads, &[out.into()]);
    }

    /// What a cell held when the step started.
    pub fn copy(&mut self, cell: Reg) -> Reg {
        self.copies.get(&cell).copied().unwrap_or_else(|| {
            let copy = self.reg();
            self.push((cell, copy), &[], copy);
            self.copies.insert(cell, copy);
            copy
        })
    }

    /// `(either || or) && given`.
    pub fn logic(&mut self, either: Bit, or: Bit, given: Bit) -> Bit {
        self.simple_logic(either, or, given).unwrap_or_else(|| {
            let out = self.bit();
            self.push(Logic { either, or, given, out }, &[either.into(), or.into(), given.into()], out);
            out
        })
    }

    /// The same, if it needs no operation.
    fn simple_logic(&self, either: Bit, or: Bit, given: Bit) -> Option<Bit> {
        let only = if either == self.no { Some(or) } else { (or == self.no).then_some(either) };
        match only {
            _ if given == self.no || only == Some(self.no) => Some(self.no),
            _ if either == self.yes || or == self.yes => Some(given),
            only => only.filter(|_| given == self.yes),
        }
    }

    pub fn both(&mut self, a: Bit, b: Bit) -> Bit {
        self.logic(a, self.no, b)
    }

    pub fn open(&mut self, flow: FlowId) -> Bit {
        let interval = self.model.graph.flows[flow].interval;
        if interval == 1 {
            return self.yes;
        }
        self.intervals.get(&interval).copied().unwrap_or_else(|| {
            let (twos, out) = (interval.trailing_zeros(), self.bit());
            let odd = interval >> twos;
            // Each of Newton's steps doubles the correct bits of the inverse modulo 2^64.
            let inverse = (0..5)
                .fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
            self.push(Open { inverse, twos, most: u64::MAX / interval, out }, &[], out);
            self.intervals.insert(interval, out);
            out
        })
    }

    /// Whether a top-level actor is active.
    pub fn active(&mut self, scope: &Scope<'_>, actor: ActorId) -> Bit {
        if let Some(active) = self.active[actor] {
            return active;
        }
        let model = self.model;
        let auto = if model.wiring.actors[actor].auto { self.yes } else { self.no };
        let mut active =
            scope.requests(actor).fold(auto, |asked, flag| self.logic(asked, Bit(flag.column), self.yes));
        for &id in model.wiring.conditions_of(actor).iter().filter(|_| scope.reach.asked[actor]) {
            active = self.truth(model.graph.conditions[id].test, model.graph.conditions[id].table, active);
        }
        // The step writes the next requests over these.
        if active.0 < self.no.0 {
            let flag = std::mem::replace(&mut active, self.bit());
            self.push((flag, active), &[], active);
        }
        self.active[actor] = Some(active);
        active
    }

    /// `given`, and the expression is true in every row of the table.
    pub fn truth(&mut self, expr: ExprId, table: TableId, given: Bit) -> Bit {
        let model = self.model;
        let can_lower = table == TableId::TOP && self.can_lower(expr);
        can_lower.then(|| Lowering::new(model, self).test(expr, true, given)).flatten().unwrap_or_else(|| {
            let out = self.bit();
            self.formula(expr, Purpose::Truth { table, out }, given);
            out
        })
    }

    /// The whole part of an expression.
    pub fn whole(&mut self, expr: ExprId) -> Reg {
        let model = self.model;
        match self.can_lower(expr).then(|| Lowering::new(model, self).whole(expr)).flatten() {
            Some(reg) => self.lasting(reg),
            None => {
                let out = self.reg();
                self.formula(expr, Purpose::Whole { out }, self.yes);
                out
            }
        }
    }

    /// A flow's rate, and the next remainder of a `carry` flow. They may be stale when they do not matter.
    pub fn rate(&mut self, scope: &Scope<'_>, id: FlowId) -> (Reg, Option<Reg>) {
        if let Some(rate) = self.rates[id] {
            return rate;
        }
        let (model, flow) = (self.model, &self.model.graph.flows[id]);
        let carry = model.layout.remainders[id].map(|column| (Reg(column as u32), self.reg()));
        let can_lower = !model.graph.nodes[flow.origin].random && self.can_lower(flow.rate);
        let lowered = can_lower.then(|| match carry {
            None => Lowering::new(model, self).rate(flow.rate, model.graph.is_price(flow)),
            Some((remainder, next)) => self.carried_rate(flow.rate, remainder, next),
        });
        let next = carry.map(|(_, next)| next);
        let rate = lowered.flatten().unwrap_or_else(|| {
            let user = scope.sole_user(id).filter(|&actor| model.wiring.actors[actor].table == TableId::TOP);
            let (active, open) = (user.map_or(self.yes, |actor| self.active(scope, actor)), self.open(id));
            let (out, needed) = (self.reg(), self.both(active, open));
            self.formula(flow.rate, Purpose::Rate { flow: id, next, out }, needed);
            out
        });
        self.rates[id] = Some((rate, next));
        (rate, next)
    }

    fn carried_rate(&mut self, expr: ExprId, remainder: Reg, next: Reg) -> Option<Reg> {
        let (whole, units) = Lowering::new(self.model, self).mixed(expr)?;
        let rate = self.reg();
        let op = Carry { whole, units, remainder, rate, next };
        self.prelude.push(op, &[whole.into(), units.into()], &[rate.into()]);
        Some(rate)
    }

    /// The same value, in a register that turns leave alone.
    fn lasting(&mut self, reg: Reg) -> Reg {
        if reg.0 < self.zero.0 { self.copy(reg) } else { reg }
    }

    fn formula(&mut self, expr: ExprId, purpose: Purpose, given: Bit) {
        let (out, can_recall): (Use, _) = match purpose {
            Purpose::Rate { out, next, .. } => (out.into(), next.is_none()),
            Purpose::Whole { out } => (out.into(), true),
            Purpose::Truth { out, .. } => (out.into(), false),
        };
        let memo = can_recall.then(|| self.memo(expr)).flatten();
        self.push(Formula { expr, purpose, given, memo }, &[given.into()], out);
    }

    fn memo(&mut self, expr: ExprId) -> Option<Memo> {
        let reads = Reads::of(self.model, expr)?;
        if reads.more || reads.draws || !reads.sums.is_empty() || reads.amounts.len() > MEMO_INPUTS {
            return None;
        }
        let cells = reads.amounts.iter().map(|&node| Reg(self.model.layout.nodes[node].amount as u32));
        let cells: SmallVec<[Reg; MEMO_INPUTS]> = cells.collect();
        Some(Memo { inputs: cells.into_iter().map(|cell| (cell, self.reg())).collect(), valid: self.bit() })
    }

    /// Tried first, as a lowering that gives up halfway would leave operations behind.
    fn can_lower(&self, expr: ExprId) -> bool {
        Lowering::new(self.model, &mut Trial(0)).test(expr, true, ()).is_some()
    }

    /// Adds up all but the last two terms.
    fn two_terms(&mut self, form: &Form<Reg>) -> Affine<2> {
        let mut terms = form.terms.clone();
        while let [.., _, a, b] = terms[..] {
            let out = self.reg();
            self.prelude.push(
                Affine { terms: [a, b], constant: 0, out },
                &[a.0.into(), b.0.into()],
                &[out.into()],
            );
            terms.truncate(terms.len() - 2);
            terms.push((out, 1));
        }
        let term = |index: usize| terms.get(index).copied().unwrap_or((self.zero, 0));
        Affine { terms: [term(0), term(1)], constant: form.constant, out: self.reg() }
    }

    pub fn arithmetic(&mut self, op: Arithmetic, reads: [Use; 2]) -> Reg {
        let out = self.reg();
        self.prelude.push((op, out), &reads, &[out.into()]);
        out
    }
}

impl Algebra for Scalars<'_> {
    type Whole = Reg;
    type Truth = Bit;

    fn cell(&mut self, _: NodeId, column: usize) -> Reg {
        Reg(column as u32)
    }

    fn sum(&mut self, _: ExprId) -> Option<Reg> {
        None
    }

    fn numerator(&mut self, form: &Form<Reg>) -> Reg {
        match (&form.terms[..], form.constant) {
            ([], constant) => self.constant(constant),
            (&[(reg, 1)], 0) => reg,
            _ => {
                let op = self.two_terms(form);
                self.prelude.push(op, &op.terms.map(|term| term.0.into()), &[op.out.into()]);
                op.out
            }
        }
    }

    fn quotient(&mut self, form: &Form<Reg>) -> Reg {
        if form.terms.is_empty() {
            return self.constant(form.constant.max(0) / form.below);
        }
        let (sum, divisor) = (self.two_terms(form), form.below);
        // A divisor of 2^31 or more gives 0 for every number that is multiplied.
        let inverse = if divisor < 1 << 31 { (1u64 << 63).div_ceil(divisor as u64) } else { 0 };
        let (reads, out) = (sum.terms.map(|term| term.0.into()), sum.out);
        if form.terms.len() == 1 {
            let sum = Affine { terms: [sum.terms[0]], constant: sum.constant, out };
            self.prelude.push(Quotient { sum, divisor, inverse }, &reads, &[out.into()]);
        } else {
            self.prelude.push(Quotient { sum, divisor, inverse }, &reads, &[out.into()]);
        }
        out
    }

    fn combine(&mut self, op: Binary, a: Reg, b: Reg) -> Reg {
        let op = match op {
            Binary::Min => Arithmetic::Least(a, b),
            Binary::Max => Arithmetic::Greatest(a, b),
            _ => Arithmetic::Product(a, b),
        };
        self.arithmetic(op, [a.into(), b.into()])
    }

    fn pick(&mut self, truth: Bit, value: Reg) -> Reg {
        self.arithmetic(Arithmetic::Pick(truth, value), [truth.into(), value.into()])
    }

    fn always(&mut self) -> Bit {
        self.yes
    }

    fn at_most(&mut self, given: Bit, low: Reg, high: Reg) -> Bit {
        let out = self.bit();
        self.prelude.push(
            AtMost { given, low, high, out },
            &[given.into(), low.into(), high.into()],
            &[out.into()],
        );
        out
    }

    fn either(&mut self, either: Bit, or: Bit) -> Bit {
        let out = self.bit();
        self.prelude.push(
            Logic { either, or, given: self.yes, out },
            &[either.into(), or.into()],
            &[out.into()],
        );
        out
    }
}

/// An algebra that only counts its values.
struct Trial(u32);

impl Trial {
    fn fresh(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }
}

impl Algebra for Trial {
    type Whole = u32;
    type Truth = ();

    fn cell(&mut self, _: NodeId, _: usize) -> u32 {
        self.fresh()
    }

    fn sum(&mut self, _: ExprId) -> Option<u32> {
        None
    }

    fn numerator(&mut self, _: &Form<u32>) -> u32 {
        self.fresh()
    }

    fn quotient(&mut self, _: &Form<u32>) -> u32 {
        self.fresh()
    }

    fn combine(&mut self, _: Binary, _: u32, _: u32) -> u32 {
        self.fresh()
    }

    fn pick(&mut self, (): (), _: u32) -> u32 {
        self.fresh()
    }

    fn always(&mut self) {}

    fn at_most(&mut self, (): (), _: u32, _: u32) {}

    fn either(&mut self, (): (), (): ()) {}
}
