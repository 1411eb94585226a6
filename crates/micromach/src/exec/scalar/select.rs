//! Chooses the scalar instructions for a region.

use smallvec::SmallVec;

use super::{Instruction, Shift, SmallSum, Transfer};
use crate::exec::routine::Section;
use crate::ir::{Arithmetic, End, Function, Input, InstId, Linear, Move, Op, Purpose, Region, ValueId};

pub(in crate::exec) fn assemble(ir: &Function, region: &Region) -> Section {
    let mut section =
        Section { table: region.table, code: Vec::with_capacity(region.insts.len()), ..Section::default() };
    // The register after the function's own takes what nothing will read.
    let sink = ValueId(ir.values.len() as u32);
    for &inst in &region.insts {
        match &ir.insts[inst].op {
            Op::Load { .. } | Op::Store { .. } | Op::Recall { .. } => {}
            Op::Acted { .. } => section.acts.push(inst),
            Op::Report { faults, .. } if is_from_formulas(ir, *faults) => section.reports.push(inst),
            Op::Move(it) if it.has_distinct_ends() && it.is_all => match constant_move(ir, it) {
                Some(shift) => section.code.push(shift),
                None => all_move(it, sink, &mut section.code),
            },
            Op::Move(it) if it.has_distinct_ends() && it.ends().next().is_some() => {
                any_move(it, sink, &mut section.code)
            }
            op => section.code.push(single(op, inst)),
        }
    }
    section
}

/// Whether faults can only come from a formula that has run, and not from a constant.
fn is_from_formulas(ir: &Function, faults: ValueId) -> bool {
    ir.constant(faults).is_none() && !ir.has_constant_faults
}

/// The numerator of a formula that has no doubt, if its factors are small.
fn small_sum(op: &Op) -> Option<SmallSum> {
    let Op::Settle { formula, .. } = op else { return None };
    let Linear { terms: [first, second], constant, .. } = formula.fast;
    let terms = [(first.0, first.1.try_into().ok()?), (second.0, second.1.try_into().ok()?)];
    (formula.doubt == ValueId::ZERO).then_some(SmallSum { terms, constant: constant.try_into().ok()? })
}

/// One instruction for an `all` move with one or two ends, if its rates and limits are constants and it has no fault to report.
fn constant_move(ir: &Function, it: &Move) -> Option<Instruction> {
    let shift = |end: &End, gives: bool, rate| {
        let (rate, limit) =
            (i32::try_from(ir.constant(rate)?).ok().filter(|&rate| rate > 0)?, ir.constant(end.limit)?);
        let (change, lowest, highest) = match gives {
            true => (rate, i64::MIN, limit.checked_sub(rate.into())?),
            false => (-rate, limit.checked_add(rate.into())?, i64::MAX),
        };
        let is_plain = !end.is_unbounded && end.raised == ValueId::ZERO;
        is_plain.then_some(Shift { amount: end.amount, change, lowest, span: highest.abs_diff(lowest) })
    };
    let ends = it.legs.iter().flat_map(|leg| leg.ends().map(|(end, gives)| shift(end, gives, leg.rate)));
    let (out, given) = (it.out, it.go);
    match ends.take(3).collect::<Option<SmallVec<[_; 3]>>>()?[..] {
        _ if it.is_dry || it.legs.iter().any(|leg| leg.ends().next().is_none()) => None,
        [end] => Some(Instruction::Shift { out, given, end }),
        [first, second] => Some(Instruction::ShiftTwo { out, given, ends: [first, second] }),
        _ => None,
    }
}

fn single(op: &Op, inst: InstId) -> Instruction {
    match (op, small_sum(op)) {
        (&Op::Settle { out, purpose: purpose @ (Purpose::Rate | Purpose::Price), formula }, Some(sum)) => {
            // This is exact for numerators below 2^31, of which a divisor as large leaves nothing.
            let divisor = formula.fast.divisor as u64;
            let inverse = if divisor < 1 << 31 { (1u64 << 63).div_ceil(divisor) } else { 0 };
            let least = (purpose == Purpose::Price).into();
            Instruction::Rate { out: out.value, faults: out.faults, sum, inverse, least, inst }
        }
        (&Op::Settle { out, purpose: Purpose::Truth(test), .. }, Some(sum))
            if out.faults == ValueId::ZERO =>
        {
            Instruction::Test { out: out.value, sum, test, inst }
        }
        _ => plain(op, inst),
    }
}

fn plain(op: &Op, inst: InstId) -> Instruction {
    match *op {
        Op::Copy { out, from } => Instruction::Or([out, from, from]),
        Op::Any { into, from } => Instruction::Or([into, into, from]),
        Op::Binary { out, op, left, right } => match op {
            Arithmetic::And => Instruction::And([out, left, right]),
            Arithmetic::Or => Instruction::Or([out, left, right]),
            Arithmetic::Unless => Instruction::Unless([out, left, right]),
            Arithmetic::AtMost => Instruction::AtMost([out, left, right]),
            Arithmetic::Least => Instruction::Least([out, left, right]),
            _ => Instruction::Binary(op, [out, left, right]),
        },
        Op::Select { out, test, then, otherwise } => Instruction::Select { out, test, then, otherwise },
        Op::Linear { out, sum } => Instruction::Linear { out, sum },
        Op::Input { out, input: Input::Due(interval) } => {
            let (twos, odd) = (interval.trailing_zeros(), interval >> interval.trailing_zeros());
            // Each of Newton's steps doubles the correct bits of the inverse modulo 2^64.
            let inverse = (0..5)
                .fold(odd, |inverse, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse))));
            Instruction::Due { out, inverse, twos, most: u64::MAX / interval }
        }
        Op::Precedes { out, first, second } => Instruction::Precedes { out, first, second },
        Op::Serve(ref gate) => Instruction::Serve { held: gate.held, inst },
        _ => Instruction::General { guard: op.guard(), inst },
    }
}

/// A check of one end, which changes nothing.
fn check(it: &Move, end: &End, given: ValueId, rate: ValueId, sink: ValueId) -> Transfer {
    let unbounded = (end.is_unbounded && !it.is_dry).then_some(end.node);
    Transfer {
        out: it.out,
        given,
        rate,
        amount: end.amount,
        limit: end.limit,
        into: sink,
        raised: sink,
        unbounded,
    }
}

impl Transfer {
    /// The same check, followed by the change unless the move is dry.
    fn applied(self, it: &Move, end: &End) -> Self {
        let raised = if end.raised == ValueId::ZERO { self.raised } else { end.raised };
        if it.is_dry { self } else { Self { into: end.amount, raised, ..self } }
    }
}

/// Every end is checked, and the last check also makes its change. Those that may report a fault come last.
fn all_move(it: &Move, sink: ValueId, code: &mut Vec<Instruction>) {
    let mut given = it.go;
    for leg in it.legs.iter().filter(|leg| leg.ends().next().is_none()) {
        code.extend([
            Instruction::Binary(Arithmetic::IsMetBy, [sink, leg.rate, leg.rate]),
            Instruction::And([it.out, given, sink]),
        ]);
        given = it.out;
    }
    let mut ends: SmallVec<[_; 4]> =
        it.legs.iter().flat_map(|leg| leg.ends().map(|(end, gives)| (end, gives, leg.rate))).collect();
    ends.sort_by_key(|(end, ..)| end.is_unbounded);
    for (index, &(end, gives, rate)) in ends.iter().enumerate() {
        let transfer = check(it, end, std::mem::replace(&mut given, it.out), rate, sink);
        let transfer = if index + 1 == ends.len() { transfer.applied(it, end) } else { transfer };
        code.push(if gives { Instruction::GiveAll(transfer) } else { Instruction::TakeAll(transfer) });
    }
    code.extend((given != it.out).then_some(Instruction::Or([it.out, given, given])));
    for &(end, gives, rate) in ends.iter().rev().skip(1).filter(|_| !it.is_dry) {
        let (amount, raised) = (end.amount, if end.raised == ValueId::ZERO { sink } else { end.raised });
        code.push(if gives {
            Instruction::Give { given, rate, amount, raised }
        } else {
            Instruction::Take { given, rate, amount }
        });
    }
}

fn any_move(it: &Move, sink: ValueId, code: &mut Vec<Instruction>) {
    let (leg, always) = (&it.legs[0], ValueId::TRUE);
    match (&leg.origin, &leg.target) {
        (Some(origin), None) => {
            code.push(Instruction::TakeAny(check(it, origin, it.go, leg.rate, sink).applied(it, origin)))
        }
        (None, Some(target)) => {
            code.push(Instruction::GiveAny(check(it, target, it.go, leg.rate, sink).applied(it, target)))
        }
        (Some(origin), Some(target)) => {
            code.push(Instruction::TakeAny(check(it, origin, it.go, leg.rate, sink)));
            code.push(Instruction::GiveAny(check(it, target, always, it.out, sink).applied(it, target)));
            code.extend((!it.is_dry).then_some(Instruction::Take {
                given: always,
                rate: it.out,
                amount: origin.amount,
            }));
        }
        (None, None) => unreachable!("a flow without ends is a general move"),
    }
}
