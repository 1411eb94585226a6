//! Runs the top level's operations, a batch at a time.

mod contest;
mod formula;
mod gate;
mod moves;
pub mod ops;
mod registers;
mod sharing;

pub use contest::Rank;
pub use formula::run_prelude;
use ops::{Affine, All, Any, Arithmetic, Batch, Fire, Fixed, Give, MADE, Quota, Quotient, Reg, Ripen, Top};

use crate::compile::Compiled;
use crate::graph::NodeId;
use crate::number::Faults;
use crate::world::draw::Moment;
use crate::world::eval::CARRY_UNITS;
use crate::world::events::Events;

/// What operations need besides the top level's registers.
pub struct Context<'a> {
    pub model: &'a Compiled,
    pub events: &'a mut Events,
    pub seed: u64,
    pub step: u64,
    /// Room to put the moves of one contest in order.
    pub ranks: &'a mut Vec<(Rank, u32)>,
    /// Set when a formula has outgrown 64 bits or gone wrong, which only the reference can report.
    pub gave_up: bool,
}

impl Context<'_> {
    #[inline]
    pub fn moment(&self) -> Moment {
        Moment::new(self.seed, self.step, 0)
    }

    #[cold]
    pub fn fault(&mut self, faults: Faults, node: NodeId) {
        self.events.top_fault(faults, self.model.graph.nodes[node].handle, self.step);
    }
}

/// How far `high` lies above `low`.
#[inline(always)]
pub fn gap(high: i64, low: i64) -> u64 {
    high.max(low).wrapping_sub(low) as u64
}

impl Top<'_> {
    /// A number that is never negative.
    #[inline(always)]
    pub fn rate(&self, reg: Reg) -> u64 {
        self[reg] as u64
    }

    #[inline(always)]
    fn add(&mut self, reg: Reg, amount: u64) {
        self[reg] = self[reg].wrapping_add_unsigned(amount);
    }

    #[inline(always)]
    fn subtract(&mut self, reg: Reg, amount: u64) {
        self[reg] = self[reg].wrapping_sub_unsigned(amount);
    }

    /// Runs batches up to the first that needs the evaluator, and gives the rest.
    #[inline(never)]
    pub fn run<'b>(self, mut batches: &'b [Batch], context: &mut Context<'_>) -> &'b [Batch] {
        let mut top = self;
        while let [batch, rest @ ..] = batches {
            macro_rules! each {
                ($list:ident, $op:pat => $body:expr) => {
                    for $op in $list {
                        $body;
                    }
                };
            }
            match batch {
                Batch::Formula(_) => break,
                Batch::Threshold(_) if context.gave_up => break,
                Batch::Threshold(_) => {}
                Batch::Affine(ops) => each!(ops, op => top[op.out] = top.affine(op, context)),
                Batch::Quotient1(ops) => each!(ops, op => top.quotient(op, context)),
                Batch::Quotient2(ops) => each!(ops, op => top.quotient(op, context)),
                Batch::Arithmetic(ops) => each!(ops, &(op, out) => top[out] = top.arithmetic(op, context)),
                Batch::AtMost(ops) => {
                    each!(ops, op => top[op.out] = top[op.given] & u8::from(top[op.low] <= top[op.high]))
                }
                Batch::Logic(ops) => {
                    each!(ops, op => top[op.out] = (top[op.either] | top[op.or]) & top[op.given])
                }
                Batch::Open(ops) => each!(ops, op => {
                    top[op.out] = u8::from(context.step.wrapping_mul(op.inverse).rotate_right(op.twos) <= op.most)
                }),
                Batch::Carry(ops) => each!(ops, op => {
                    let units = top[op.units].wrapping_add(top[op.remainder]);
                    let spills = units >= CARRY_UNITS;
                    top[op.next] = if spills { units - CARRY_UNITS } else { units };
                    top[op.rate] = top[op.whole].wrapping_add(spills.into());
                    context.gave_up |= top[op.rate] < 0
                }),
                Batch::CopyReg(ops) => each!(ops, &(from, to) => top[to] = top[from]),
                Batch::CopyBit(ops) => each!(ops, &(from, to) => top[to] = top[from]),
                Batch::Fixed1(ops) => each!(ops, op => top.fixed(op, context)),
                Batch::Fixed2(ops) => each!(ops, op => top.fixed(op, context)),
                Batch::Fixed3(ops) => each!(ops, op => top.fixed(op, context)),
                Batch::Fixed4(ops) => each!(ops, op => top.fixed(op, context)),
                Batch::All10(ops) => each!(ops, op => top.all(op, context)),
                Batch::All20(ops) => each!(ops, op => top.all(op, context)),
                Batch::All30(ops) => each!(ops, op => top.all(op, context)),
                Batch::All01(ops) => each!(ops, op => top.all(op, context)),
                Batch::All02(ops) => each!(ops, op => top.all(op, context)),
                Batch::All11(ops) => each!(ops, op => top.all(op, context)),
                Batch::All21(ops) => each!(ops, op => top.all(op, context)),
                Batch::Any10(ops) => each!(ops, op => top.any(op, context)),
                Batch::Any01(ops) => each!(ops, op => top.any(op, context)),
                Batch::Any11(ops) => each!(ops, op => top.any(op, context)),
                Batch::Move(ops) => each!(ops, op => {
                    match top[op.go] {
                        MADE => top[op.ok] = op.all.into(),
                        go => top.borrow().make(op, go == 1, context),
                    }
                }),
                Batch::Contest(ops) => each!(ops, op => top.contest(op, context)),
                Batch::Gate(ops) => each!(ops, op => top.gate(op, context)),
                Batch::Fire(ops) => each!(ops, op => top[op.out] = top.fires(op).into()),
                Batch::Remainder(ops) => each!(ops, op => {
                    if top.is_met(op.quota) {
                        top[op.cell] = top[op.next];
                    }
                }),
                Batch::Ripen(ops) => each!(ops, op => top.ripen(op, context.step)),
            }
            batches = rest;
        }
        batches
    }

    #[inline(always)]
    fn affine<const N: usize>(&self, op: &Affine<N>, context: &mut Context<'_>) -> i64 {
        let sum = op
            .terms
            .iter()
            .try_fold(op.constant, |sum, &(reg, factor)| sum.checked_add(self[reg].checked_mul(factor)?));
        sum.unwrap_or_else(|| overflow(context))
    }

    #[inline(always)]
    fn quotient<const N: usize>(&mut self, op: &Quotient<N>, context: &mut Context<'_>) {
        let sum = self.affine(&op.sum, context);
        self[op.sum.out] = match sum {
            0..0x8000_0000 => ((u128::from(sum as u64 * 2) * u128::from(op.inverse)) >> 64) as i64,
            _ => sum.max(0) / op.divisor,
        };
    }

    #[inline(always)]
    fn arithmetic(&self, op: Arithmetic, context: &mut Context<'_>) -> i64 {
        match op {
            Arithmetic::Product(a, b) => self[a].checked_mul(self[b]).unwrap_or_else(|| overflow(context)),
            Arithmetic::Least(a, b) => self[a].min(self[b]),
            Arithmetic::Greatest(a, b) => self[a].max(self[b]),
            Arithmetic::Pick(truth, a) => self[a] * i64::from(self[truth]),
            Arithmetic::Total(a, b) => self[a].saturating_add(self[b]),
        }
    }

    #[inline(always)]
    fn fixed<const N: usize>(&mut self, op: &Fixed<N>, context: &mut Context<'_>) {
        if self[op.go] != 1 {
            return self[op.ok] = self[op.go] / MADE;
        }
        for shift in &op.shifts {
            if self[shift.now].wrapping_sub(shift.least) as u64 > shift.span {
                shift.unbounded.inspect(|&node| context.fault(Faults::OVERFLOW, node));
                return self[op.ok] = 0;
            }
        }
        op.shifts.iter().for_each(|shift| self.add(shift.now, shift.change as u64));
        self[op.ok] = 1;
    }

    #[inline(always)]
    fn all<const T: usize, const G: usize>(&mut self, op: &All<T, G>, context: &mut Context<'_>) {
        if self[op.go] != 1 {
            return self[op.ok] = self[op.go] / MADE;
        }
        let can = op.takes.iter().all(|take| self.rate(take.rate) <= gap(self[take.now], self[take.floor]))
            && op
                .gives
                .iter()
                .all(|give| self.rate(give.rate) <= self.room_for(give, self.rate(give.rate), context));
        if can {
            op.takes.iter().for_each(|take| self.subtract(take.now, self.rate(take.rate)));
            op.gives.iter().for_each(|give| self.give(give, self.rate(give.rate)));
        }
        self[op.ok] = can.into();
    }

    #[inline(always)]
    fn any<const T: usize, const G: usize>(&mut self, op: &Any<T, G>, context: &mut Context<'_>) {
        match self[op.go] {
            0 => self[op.moved] = 0,
            1 => {
                let mut amount = match op.takes.first() {
                    Some(take) => self.rate(take.rate).min(gap(self[take.now], self[take.floor])),
                    None => op.gives.first().map_or(0, |give| self.rate(give.rate)),
                };
                op.gives.iter().for_each(|give| amount = amount.min(self.room_for(give, amount, context)));
                op.takes.iter().for_each(|take| self.subtract(take.now, amount));
                op.gives.iter().for_each(|give| self.give(give, amount));
                self[op.moved] = amount as i64;
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn room_for(&self, give: &Give, wanted: u64, context: &mut Context<'_>) -> u64 {
        let room = gap(self[give.max], self[give.now]);
        if room < wanted
            && let Some(node) = give.unbounded
        {
            context.fault(Faults::OVERFLOW, node);
        }
        room
    }

    #[inline(always)]
    fn ripen(&mut self, op: &Ripen, step: u64) {
        let entered = match u32::try_from(step) {
            Ok(step) => {
                let place = (u128::from(op.inverse.wrapping_mul(step.into())) * u128::from(op.by - 1)) >> 64;
                op.columns.ring() + place as usize
            }
            Err(_) => op.columns.entered(step, op.by),
        };
        let unripe = Reg(op.columns.unripe() as u32);
        let arrived = self[unripe] - self[op.before];
        self[unripe] -= std::mem::replace(&mut self.regs[entered], arrived);
    }

    #[inline(always)]
    fn give(&mut self, give: &Give, amount: u64) {
        self.add(give.now, amount);
        self.add(give.floor, amount);
    }

    #[inline(always)]
    fn is_met(&self, quota: Quota) -> bool {
        self[quota.open] == 1 && self.rate(quota.carried) >= self.rate(quota.rate)
    }

    #[inline(always)]
    fn fires(&self, op: &Fire) -> bool {
        let is_met = op.quotas.iter().all(|&quota| self.is_met(quota))
            && op.crowds.iter().all(|&(unmet, _)| self[unmet] == 0);
        is_met
            && (self[op.active] == 1
                || op.quotas.iter().any(|quota| self[quota.carried] > 0)
                || op.crowds.iter().any(|&(_, carried)| self[carried] == 1))
    }
}

#[cold]
fn overflow(context: &mut Context<'_>) -> i64 {
    context.gave_up = true;
    0
}
