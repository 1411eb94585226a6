//! The scalar executor. The usual operations have instructions without branches, so that a
//! processor can predict a whole step whatever the economy does.

mod select;

pub(super) use select::assemble;

use super::machine::Machine;
use super::moves::{MOST, gap};
use super::registers::Registers;
use crate::graph::NodeId;
use crate::ir::{Arithmetic, InstId, Linear, Lot, Op, POISON, Test, ValueId};

/// `out = op(left, right)`.
type Operands = [ValueId; 3];

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    And(Operands),
    Or(Operands),
    Unless(Operands),
    AtMost(Operands),
    Least(Operands),
    Binary(Arithmetic, Operands),
    Select {
        out: ValueId,
        test: ValueId,
        then: ValueId,
        otherwise: ValueId,
    },
    Linear {
        out: ValueId,
        sum: Linear,
    },
    /// A rate, which is at least `least` if its numerator is above 0. It leaves large numbers to `inst`.
    Rate {
        out: ValueId,
        faults: ValueId,
        sum: SmallSum,
        inverse: u64,
        least: i8,
        inst: InstId,
    },
    Test {
        out: ValueId,
        sum: SmallSum,
        test: Test,
        inst: InstId,
    },
    /// The step's number times `inverse`, rotated, is at most `most` just if the interval divides it.
    Due {
        out: ValueId,
        inverse: u64,
        twos: u32,
        most: u64,
    },
    Precedes {
        out: ValueId,
        first: Lot,
        second: Lot,
    },
    /// An `all` move with constant rates and limits. `out` is whether `given` holds and it can be made.
    Shift {
        out: ValueId,
        given: ValueId,
        end: Shift,
    },
    ShiftTwo {
        out: ValueId,
        given: ValueId,
        ends: [Shift; 2],
    },
    /// `out` is whether `given` holds and all of the rate can be taken, in which case it is.
    TakeAll(Transfer),
    GiveAll(Transfer),
    /// `out` is what is taken where `given` holds: as much of the rate as can be.
    TakeAny(Transfer),
    GiveAny(Transfer),
    /// Takes a rate that is known to be there, where `given` holds.
    Take {
        given: ValueId,
        rate: ValueId,
        amount: ValueId,
    },
    Give {
        given: ValueId,
        rate: ValueId,
        amount: ValueId,
        raised: ValueId,
    },
    /// Has the gate of `inst` hand on what it holds, if anything.
    Serve {
        held: ValueId,
        inst: InstId,
    },
    /// Executes `inst` as the IR has it, unless `guard` is 0.
    General {
        guard: ValueId,
        inst: InstId,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    out: ValueId,
    given: ValueId,
    rate: ValueId,
    amount: ValueId,
    limit: ValueId,
    /// Where the new amount goes: to `amount`, or nowhere if this is only a check.
    into: ValueId,
    raised: ValueId,
    /// The node at which a lack of room is a fault.
    unbounded: Option<NodeId>,
}

/// A constant change of an amount, which it can take if it lies at most `span` above `lowest`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    amount: ValueId,
    change: i32,
    lowest: i64,
    span: u64,
}

impl Shift {
    #[inline(always)]
    fn fits(&self, amount: i64) -> bool {
        amount.wrapping_sub(self.lowest) as u64 <= self.span
    }
}

/// A numerator whose factors have 32 bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct SmallSum {
    terms: [(ValueId, i32); 2],
    constant: i32,
}

impl SmallSum {
    /// `None` unless the values have 30 bits and a sign, with which nothing can overflow.
    #[inline(always)]
    fn numerator(&self, registers: &Registers<'_>) -> Option<i64> {
        const HALF: i64 = 1 << 30;
        let [(first, first_factor), (second, second_factor)] = self.terms;
        let (first, second) = (registers[first], registers[second]);
        let is_small = ((first.wrapping_add(HALF) | second.wrapping_add(HALF)) as u64) < 2 * HALF as u64;
        is_small.then(|| {
            first * i64::from(first_factor) + second * i64::from(second_factor) + i64::from(self.constant)
        })
    }
}

impl Linear {
    /// `None` if it does not fit, or meets poison.
    #[inline(always)]
    pub(super) fn numerator(&self, registers: &Registers<'_>) -> Option<i64> {
        let [(first, first_factor), (second, second_factor)] =
            self.terms.map(|(value, factor)| (registers[value], factor));
        let sum = first.checked_mul(first_factor)?.checked_add(second.checked_mul(second_factor)?)?;
        sum.checked_add(self.constant).filter(|&sum| first != POISON && second != POISON && sum != POISON)
    }
}

impl Test {
    #[inline(always)]
    pub(super) fn apply(self, numerator: i64) -> i64 {
        -i64::from(match self {
            Self::AtMostZero => numerator <= 0,
            Self::Zero => numerator == 0,
            Self::NotZero => numerator != 0,
        })
    }
}

impl Machine<'_, '_> {
    #[inline(never)]
    pub(super) fn run_instructions<const IS_TRACED: bool>(
        &mut self,
        registers: &mut Registers<'_>,
        code: &[Instruction],
    ) {
        let mut r = registers.reborrow();
        macro_rules! note {
            ($($decision:expr),*) => {
                if IS_TRACED {
                    $(self.note(i64::from($decision));)*
                }
            };
        }
        for instruction in code {
            match *instruction {
                Instruction::And([out, left, right]) => r[out] = r[left] & r[right],
                Instruction::Or([out, left, right]) => r[out] = r[left] | r[right],
                Instruction::Unless([out, left, right]) => r[out] = r[left] & !r[right],
                Instruction::AtMost([out, left, right]) => {
                    r[out] = Arithmetic::AtMost.apply(r[left], r[right]);
                    note!(r[out]);
                }
                Instruction::Least([out, left, right]) => {
                    note!(r[left] <= r[right]);
                    r[out] = r[left].min(r[right]);
                }
                Instruction::Binary(op, [out, left, right]) => {
                    let (left, right) = (r[left], r[right]);
                    r[out] = op.apply(left, right);
                    match op {
                        Arithmetic::Minus => {}
                        Arithmetic::Product | Arithmetic::Divide => note!(left, right),
                        _ => note!(left.cmp(&right) as i8, left < 0, right < 0, r[out] < 0, r[out] == POISON),
                    }
                }
                Instruction::Select { out, test, then, otherwise } => {
                    r[out] = (r[then] & r[test]) | (r[otherwise] & !r[test])
                }
                Instruction::Linear { out, ref sum } => {
                    let floor = |numerator: i64| {
                        if sum.divisor == 1 { numerator } else { numerator.div_euclid(sum.divisor) }
                    };
                    r[out] = sum.numerator(&r).map_or(POISON, floor);
                    note!(if sum.divisor == 1 { (r[out] == POISON).into() } else { r[out] });
                }
                Instruction::Rate { out, faults, ref sum, inverse, least, inst } => match sum.numerator(&r) {
                    Some(numerator @ 0..0x8000_0000) if !IS_TRACED => {
                        let quotient =
                            ((u128::from(2 * numerator as u64) * u128::from(inverse)) >> 64) as i64;
                        (r[out], r[faults]) = (quotient.max(numerator.min(least.into())), 0);
                    }
                    Some(..0) if !IS_TRACED => (r[out], r[faults]) = (0, 0),
                    _ => self.execute(&mut r.reborrow(), inst),
                },
                Instruction::Test { out, ref sum, test, inst } => match sum.numerator(&r) {
                    Some(numerator) if !IS_TRACED => r[out] = test.apply(numerator),
                    _ => self.execute(&mut r.reborrow(), inst),
                },
                Instruction::Due { out, inverse, twos, most } => {
                    r[out] =
                        -i64::from(self.context.state.step.wrapping_mul(inverse).rotate_right(twos) <= most);
                }
                Instruction::Precedes { out, first, second } => {
                    r[out] = -i64::from(self.lot(first, self.row) <= self.lot(second, self.row));
                }
                Instruction::Shift { out, given, ref end } => {
                    let amount = r[end.amount];
                    note!(end.fits(amount));
                    let goes = r[given] & -i64::from(end.fits(amount));
                    (r[out], r[end.amount]) = (goes, amount + (i64::from(end.change) & goes));
                }
                Instruction::ShiftTwo { out, given, ends: [ref first, ref second] } => {
                    let amounts = (r[first.amount], r[second.amount]);
                    note!(first.fits(amounts.0), second.fits(amounts.1));
                    let goes = r[given] & -i64::from(first.fits(amounts.0) & second.fits(amounts.1));
                    r[first.amount] = amounts.0 + (i64::from(first.change) & goes);
                    (r[out], r[second.amount]) = (goes, amounts.1 + (i64::from(second.change) & goes));
                }
                Instruction::TakeAll(ref it) => {
                    let (amount, rate) = (r[it.amount], r[it.rate]);
                    let fits = (rate >= 0) & (rate as u64 <= gap(amount, r[it.limit]));
                    note!(fits, rate == 0, rate < 0);
                    let goes = r[it.given] & -i64::from(fits);
                    (r[it.out], r[it.into]) = (goes, amount.wrapping_sub(rate & goes));
                }
                Instruction::GiveAll(ref it) => {
                    let (amount, rate, given) = (r[it.amount], r[it.rate], r[it.given]);
                    let fits = (rate >= 0) & (rate as u64 <= gap(r[it.limit], amount));
                    note!(fits, rate == 0, rate < 0);
                    if let Some(node) = it.unbounded
                        && !fits
                        && given != 0
                        && rate >= 0
                    {
                        self.fault_if_full(node, r[it.limit], self.row);
                    }
                    let goes = given & -i64::from(fits);
                    (r[it.out], r[it.into]) = (goes, amount.wrapping_add(rate & goes));
                    r[it.raised] = r[it.raised].wrapping_add(rate & goes);
                }
                Instruction::TakeAny(ref it) => {
                    let (amount, wanted) = (r[it.amount], ((r[it.rate] & r[it.given]) as u64).min(MOST));
                    let supply = gap(amount, r[it.limit]);
                    note!(wanted <= supply, supply == 0, wanted == MOST);
                    let taken = wanted.min(supply) as i64;
                    (r[it.out], r[it.into]) = (taken, amount - taken);
                }
                Instruction::GiveAny(ref it) => {
                    let (amount, wanted) = (r[it.amount], ((r[it.rate] & r[it.given]) as u64).min(MOST));
                    let room = gap(r[it.limit], amount);
                    note!(wanted <= room, room == 0, wanted == MOST);
                    if let Some(node) = it.unbounded
                        && room < wanted
                    {
                        self.fault_if_full(node, r[it.limit], self.row);
                    }
                    let given = wanted.min(room) as i64;
                    (r[it.out], r[it.into]) = (given, amount + given);
                    r[it.raised] = r[it.raised].wrapping_add(given);
                }
                Instruction::Take { given, rate, amount } => r[amount] -= r[rate] & r[given],
                Instruction::Give { given, rate, amount, raised } => {
                    let arrived = r[rate] & r[given];
                    r[amount] += arrived;
                    r[raised] = r[raised].wrapping_add(arrived);
                }
                Instruction::Serve { held, inst } => {
                    note!(r[held] == 0);
                    if r[held] != 0
                        && let Op::Serve(gate) = &self.routine.ir.insts[inst].op
                    {
                        self.serve(&mut r.reborrow(), gate);
                    }
                }
                Instruction::General { guard, inst } => {
                    note!(r[guard] == 0);
                    if r[guard] != 0 {
                        self.execute(&mut r.reborrow(), inst);
                        if self.outcome.has_stopped {
                            return;
                        }
                    }
                }
            }
        }
    }
}
