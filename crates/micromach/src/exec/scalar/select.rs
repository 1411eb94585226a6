//! Chooses the scalar instructions for a region.

use smallvec::SmallVec;

use super::batches::Batcher;
use super::instruction::{
    Add, Binary, Due, FixedMove, Floor, General, Instruction, Lookup, Precedes, Rate, Select, SmallSum, Test,
    Transfer,
};
use crate::exec::circle::Circle;
use crate::exec::routine::Section;
use crate::ir::{
    self, Arithmetic, End, Function, Input, InstId, Interval, Linear, Move, Op, Purpose, Region, ValueId,
};

pub(in crate::exec) fn assemble(ir: &Function, region: &Region, batcher: &mut Batcher) -> Section {
    let (mut section, mut code) = (Section { table: region.table, ..Section::default() }, Vec::new());
    for &inst in &region.insts {
        let op = &ir.insts[inst].op;
        match op {
            Op::Load { .. } | Op::Store { .. } | Op::Recall { .. } => {}
            Op::Move(_) if as_tally(op).is_some() => {}
            Op::Acted { .. } => section.acts.push(inst),
            Op::Report { faults, .. } if is_from_formulas(ir, *faults) => section.reports.push(inst),
            Op::Move(it) if is_plain(it) && it.is_all => match constant_move(ir, it, inst) {
                Some(shift) => code.push(shift),
                None => all_move(it, &mut code),
            },
            Op::Move(it) if is_plain(it) => any_move(it, &mut code),
            _ => code.push(
                single(ir, op, inst).unwrap_or(Instruction::General(General { guard: op.guard(), inst })),
            ),
        }
        if !code.is_empty() {
            batcher.add(ir, op, code.drain(..));
        }
    }
    Section { code: batcher.finish(), ..section }
}

/// If it is a move to a meter that has room: the meter's variable, with the move's condition and rate.
pub(in crate::exec) fn as_tally(op: &Op) -> Option<(ValueId, [ValueId; 2])> {
    let Op::Move(it) = op else { return None };
    let leg = it.legs.first()?;
    leg.target.filter(|end| end.has_room && is_plain(it)).map(|end| (end.amount, [it.go, leg.rate]))
}

/// Whether faults can only come from a formula that has run, and not from a constant.
fn is_from_formulas(ir: &Function, faults: ValueId) -> bool {
    ir.constant(faults).is_none() && !ir.has_constant_faults
}

/// Whether a move is no more than its ends, each of which can be checked by itself.
fn is_plain(it: &Move) -> bool {
    !it.legs.is_empty()
        && it.legs.iter().all(|leg| leg.ends().next().is_some())
        && it.has_distinct_ends()
        && !it.has_figures()
}

fn single(ir: &Function, op: &Op, inst: InstId) -> Option<Instruction> {
    let select = |out, test, then, otherwise| Instruction::Select(Select { out, test, then, otherwise });
    Some(match *op {
        Op::Copy { out, from } => select(out, ValueId::TRUE, from, from),
        Op::Any { into, from } => select(into, from, from, into),
        Op::Binary { out, op: Arithmetic::And, left, right } => select(out, left, right, ValueId::ZERO),
        Op::Binary { out, op: Arithmetic::Or, left, right } => select(out, left, left, right),
        Op::Binary { out, op: Arithmetic::Unless, left, right } => select(out, right, ValueId::ZERO, left),
        Op::Select { out, test, then, otherwise } => select(out, test, then, otherwise),
        Op::Binary { out, op, left, right } => {
            let (value, fits) = match (op, ir.constant(left), ir.constant(right)) {
                (Arithmetic::AtMost, Some(lowest), None) => (right, Interval::between(lowest, i64::MAX)),
                (Arithmetic::AtMost, None, Some(highest)) => (left, Interval::between(i64::MIN, highest)),
                _ => return Some(Instruction::Binary(Binary { out, op, left, right })),
            };
            Instruction::Fixed(fixed_move(out, ValueId::TRUE, [(value, 0, fits)], None))
        }
        Op::Linear { out, sum } => Instruction::Floor(Floor { out, sum }),
        Op::Settle { out, purpose, formula } if formula.doubt == ValueId::ZERO => match purpose {
            Purpose::Rate | Purpose::Price if formula.fast.terms[1].0 == ValueId::ZERO => {
                Instruction::Rate(rate(out, purpose, &formula.fast, inst)?)
            }
            Purpose::Rate | Purpose::Price => {
                Instruction::RateOfTwo(rate(out, purpose, &formula.fast, inst)?)
            }
            Purpose::Truth(test) => {
                let holds = match test {
                    ir::Test::AtMostZero => Interval::between(i64::MIN, 0),
                    ir::Test::Zero => Interval::between(0, 0),
                    ir::Test::NotZero => Interval::between(1, -1),
                };
                Instruction::Test(Test {
                    out: out.value,
                    faults: out.faults,
                    sum: small_sum(&formula.fast, 1, 62)?,
                    holds,
                    inst,
                })
            }
            _ => return None,
        },
        Op::Lookup { out, key, ref numerators } => {
            Instruction::Lookup(Lookup { out, key, numerators: numerators.clone() })
        }
        Op::Input { out, input: Input::Now } => Instruction::Now(out),
        Op::Input { out, input: Input::Due(interval) } => {
            let (twos, odd) = (interval.trailing_zeros(), interval >> interval.trailing_zeros());
            // Each of Newton's steps doubles the correct bits of the inverse modulo 2^64.
            let inverse = (0..5)
                .fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
            Instruction::Due(Due { out, inverse, twos, most: u64::MAX / interval })
        }
        Op::Precedes { out, first, second } => Instruction::Precedes(Precedes { out, first, second }),
        Op::Serve(ref gate) => Instruction::Circle(Circle::new(gate, inst)?),
        _ => return None,
    })
}

/// A numerator times `scale`, for the values that keep the numerator within so many bits.
fn small_sum<const TERMS: usize>(sum: &Linear, scale: i64, bits: u32) -> Option<SmallSum<TERMS>> {
    let weight = sum.terms.iter().fold(0u64, |weight, term| weight.saturating_add(term.1.unsigned_abs()));
    let most = (((1u64 << bits) - 1).checked_sub(sum.constant.unsigned_abs())? / weight.max(1)) as i64;
    (most > 0).then(|| SmallSum {
        values: std::array::from_fn(|term| sum.terms[term].0),
        factors: std::array::from_fn(|term| sum.terms[term].1 * scale),
        constant: sum.constant * scale,
        small: Interval::between(-most, most),
    })
}

fn rate<const TERMS: usize>(
    out: ir::Settled<ValueId>,
    purpose: Purpose,
    sum: &Linear,
    inst: InstId,
) -> Option<Rate<TERMS>> {
    let divisor = sum.divisor as u64;
    // The rounded-up inverse has 32 bits, and is exact for numerators of 31 (Granlund and Montgomery).
    let (shift, bits) = match divisor.is_power_of_two() {
        true => (divisor.ilog2(), 62),
        false => (Some(32 + divisor.ilog2()).filter(|&shift| shift < 63)?, 31),
    };
    let sum = small_sum(sum, (1u64 << shift).div_ceil(divisor) as i64, bits)?;
    let is_price = purpose == Purpose::Price;
    Some(Rate { out: out.value, faults: out.faults, sum, shift: shift as u8, is_price, inst })
}

fn fixed_move<const ENDS: usize>(
    out: ValueId,
    given: ValueId,
    ends: [(ValueId, i64, Interval); ENDS],
    unbounded: Option<InstId>,
) -> FixedMove<ENDS> {
    let (amounts, changes, fits) = (ends.map(|end| end.0), ends.map(|end| end.1), ends.map(|end| end.2));
    FixedMove { out, given, amounts, changes, fits, unbounded }
}

/// One instruction for an `all` move with few ends, if its rates and limits are constants.
fn constant_move(ir: &Function, it: &Move, inst: InstId) -> Option<Instruction> {
    let mut ends = SmallVec::<[_; 4]>::new();
    for leg in &it.legs {
        let rate = ir.constant(leg.rate).filter(|&rate| rate > 0)?;
        let change = if it.is_dry { 0 } else { rate };
        for (end, gives) in leg.ends() {
            let limit = ir.constant(end.limit)?;
            ends.push(match gives {
                true => (end.amount, change, Interval::between(i64::MIN, limit.checked_sub(rate)?)),
                false => (end.amount, -change, Interval::between(limit.checked_add(rate)?, i64::MAX)),
            });
            ends.extend((end.raised != ValueId::ZERO).then_some((end.raised, change, Interval::ALL)));
        }
    }
    let unbounded = (!it.is_dry && it.ends().any(|(end, _)| end.is_unbounded)).then_some(inst);
    match ends[..] {
        [a] => Some(Instruction::Fixed(fixed_move(it.out, it.go, [a], unbounded))),
        [a, b] => Some(Instruction::FixedTwo(fixed_move(it.out, it.go, [a, b], unbounded))),
        [a, b, c] => Some(Instruction::FixedThree(fixed_move(it.out, it.go, [a, b, c], unbounded))),
        _ => None,
    }
}

/// The check of one end of a move, which also makes the change there if it `is_last`.
fn transfer(it: &Move, (end, gives): (&End, bool), given: ValueId, rate: ValueId, is_last: bool) -> Transfer {
    let (high, low, sign) = if gives { (end.limit, end.amount, 1) } else { (end.amount, end.limit, -1) };
    let sign = if is_last && !it.is_dry { sign } else { 0 };
    let unbounded = (end.is_unbounded && !it.is_dry).then_some(end.node);
    Transfer { out: it.out, given, rate, high, low, amount: end.amount, sign, unbounded }
}

/// The changes at one end that its check has not made.
fn changes(
    (end, gives): (&End, bool),
    given: ValueId,
    rate: ValueId,
    is_last: bool,
    code: &mut Vec<Instruction>,
) {
    let amounts = [(!is_last).then_some(end.amount), (end.raised != ValueId::ZERO).then_some(end.raised)];
    let sign = if gives { 1 } else { -1 };
    code.extend(
        amounts.into_iter().flatten().map(|amount| Instruction::Add(Add { given, rate, amount, sign })),
    );
}

/// Every end is checked before any changes. Those that may report a fault come last.
fn all_move(it: &Move, code: &mut Vec<Instruction>) {
    let mut ends: SmallVec<[_; 4]> =
        it.legs.iter().flat_map(|leg| leg.ends().map(|end| (end, leg.rate))).collect();
    ends.sort_by_key(|((end, _), _)| end.is_unbounded);
    for (index, &(end, rate)) in ends.iter().enumerate() {
        let given = if index == 0 { it.go } else { it.out };
        code.push(Instruction::All(transfer(it, end, given, rate, index + 1 == ends.len())));
    }
    for (index, &(end, rate)) in ends.iter().enumerate().filter(|_| !it.is_dry) {
        changes(end, it.out, rate, index + 1 == ends.len(), code);
    }
}

/// The origin cuts the rate, and the target cuts what is left.
fn any_move(it: &Move, code: &mut Vec<Instruction>) {
    let (leg, count) = (&it.legs[0], it.ends().count());
    for (index, end) in leg.ends().enumerate() {
        let (given, rate) = if index == 0 { (it.go, leg.rate) } else { (ValueId::TRUE, it.out) };
        code.push(Instruction::Any(transfer(it, end, given, rate, index + 1 == count)));
    }
    for (index, end) in leg.ends().enumerate().filter(|_| !it.is_dry) {
        changes(end, ValueId::TRUE, it.out, index + 1 == count, code);
    }
}
