//! Builds a table's operations. Each value is made once, and what nothing uses is dropped later.

use super::lower::Form;
use super::stages::Stages;
use crate::hash::Map;
use crate::world::fast::crowd::ops::{Column, Lanes, Op, Operand, Scalar, Slope, Three, Two};
use crate::world::fast::top::ops::Bit;

#[derive(Debug, Default)]
pub struct Columns {
    /// Each operation with the first stage in which it can run. Its index is its lanes.
    pub ops: Vec<(Op, u32)>,
    /// The operations whose results the top level waits for.
    pub findings: Vec<Lanes>,
    /// The operations that change the table.
    pub changes: Vec<Lanes>,
    /// The stage of the latest finding.
    pub latest: u32,
    made: Map<Op, Lanes>,
    late_bits: Map<Bit, u32>,
}

impl Columns {
    /// Adds an operation that cannot run before a stage.
    pub fn push_from(&mut self, stage: u32, op: Op) -> Lanes {
        let late =
            if let Some(Scalar::Bit(bit)) = op.scalar() { self.late_bits.get(&bit).copied() } else { None };
        let stage = op.inputs().into_iter().map(|lanes| self.stage(lanes)).chain(late).fold(stage, u32::max);
        *self.made.entry(op).or_insert_with(|| {
            self.ops.push((op, stage));
            Lanes(self.ops.len() as u32 - 1)
        })
    }

    pub fn push(&mut self, op: Op) -> Operand {
        Operand::Lanes(self.push_from(0, op))
    }

    /// Adds a finding. It joins a pass that there already is, if it can.
    pub fn find(&mut self, stage: u32, op: Op) -> Lanes {
        let lanes = self.push_from(stage.max(self.latest), op);
        self.findings.push(lanes);
        self.latest = self.stage(lanes);
        lanes
    }

    /// Adds a change. No load may follow.
    pub fn change(&mut self, op: impl FnOnce(Lanes) -> Op, value: Operand) {
        let value = self.lanes(value);
        let lanes = self.push_from(0, op(value));
        self.changes.push(lanes);
    }

    pub fn stage(&self, lanes: Lanes) -> u32 {
        self.ops[lanes.0 as usize].1
    }

    pub fn load(&mut self, column: Column) -> Operand {
        self.push(Op::Load(column))
    }

    /// A truth that the top level works out during the step.
    pub fn late(&mut self, bit: Bit, stages: &Stages) -> Operand {
        self.late_bits.insert(bit, stages.ready(&[bit.into()]));
        Operand::Scalar(Scalar::Bit(bit))
    }

    pub fn lanes(&mut self, operand: Operand) -> Lanes {
        match operand {
            Operand::Lanes(lanes) => lanes,
            Operand::Scalar(scalar) => self.push_from(0, Op::Splat(scalar)),
        }
    }

    pub fn two(&mut self, kind: Two, x: Operand, y: Operand) -> Operand {
        let mirrored = match kind {
            Two::AtMost => Some(Two::AtLeast),
            Two::AtLeast => Some(Two::AtMost),
            Two::Subtract | Two::Unless => None,
            _ => Some(kind),
        };
        let is_simpler = |a: Operand, b: Operand| match (a, b) {
            (Operand::Scalar(_), Operand::Lanes(_)) => true,
            _ => a.known().is_some() && b.known().is_none(),
        };
        if let Some(mirrored) = mirrored.filter(|_| is_simpler(x, y)) {
            return self.two(mirrored, y, x);
        }
        match (kind, x.known(), y.known()) {
            (Two::Add | Two::Subtract | Two::Or, _, Some(0))
            | (Two::Multiply, _, Some(1))
            | (Two::And, _, Some(-1)) => x,
            (Two::And | Two::Unless, _, Some(0)) | (Two::Unless, Some(-1), _) | (Two::And, Some(0), _) => {
                Operand::ZERO
            }
            (Two::Or, _, Some(-1))
            | (Two::And, Some(-1), _)
            | (Two::Unless | Two::Add | Two::Or, Some(0), _) => y,
            (Two::AtMost, Some(x), Some(y)) | (Two::AtLeast, Some(y), Some(x)) => {
                Operand::constant(-i64::from(x <= y))
            }
            _ => {
                let x = self.lanes(x);
                self.push(Op::Two(kind, x, y))
            }
        }
    }

    pub fn and(&mut self, truth: Operand, value: Operand) -> Operand {
        self.two(Two::And, truth, value)
    }

    pub fn or(&mut self, a: Operand, b: Operand) -> Operand {
        self.two(Two::Or, a, b)
    }

    pub fn not(&mut self, truth: Operand) -> Operand {
        self.two(Two::Unless, truth, Operand::YES)
    }

    /// `given && low <= high`.
    pub fn at_most(&mut self, given: Operand, low: Operand, high: Operand) -> Operand {
        match (given, low, high) {
            (Operand::Lanes(given), Operand::Lanes(low), _) => {
                self.push(Op::Three(Three::AndAtMost, given, low, high))
            }
            (Operand::Lanes(given), _, Operand::Lanes(high)) => {
                self.push(Op::Three(Three::AndAtLeast, given, high, low))
            }
            _ => {
                let holds = self.two(Two::AtMost, low, high);
                self.and(given, holds)
            }
        }
    }

    /// Adds or subtracts where a truth holds.
    pub fn shift_if(&mut self, adds: bool, value: Operand, truth: Operand, change: Operand) -> Operand {
        let (plain, fused) = if adds { (Two::Add, Three::AddIf) } else { (Two::Subtract, Three::SubtractIf) };
        if let (Operand::Lanes(value), Operand::Lanes(truth)) = (value, truth)
            && change != Operand::ZERO
        {
            return self.push(Op::Three(fused, value, truth, change));
        }
        let change = self.and(truth, change);
        self.two(plain, value, change)
    }

    /// What stands above the line.
    pub fn numerator(&mut self, form: &Form<Operand>) -> Operand {
        let terms = |subtracted| form.terms.iter().copied().filter(move |term| (term.1 == -1) == subtracted);
        let sum = terms(false).chain(terms(true)).fold(Operand::ZERO, |sum, (value, factor)| match factor {
            -1 if sum != Operand::ZERO => self.two(Two::Subtract, sum, value),
            _ => {
                let term = self.two(Two::Multiply, value, Operand::constant(factor));
                self.two(Two::Add, sum, term)
            }
        });
        self.two(Two::Add, sum, Operand::constant(form.constant))
    }

    /// The form raised to 0, and cut.
    pub fn quotient(&mut self, form: &Form<Operand>) -> Operand {
        let (value, factor) = match form.terms[..] {
            [] => return Operand::constant(form.constant.max(0) / form.below),
            [term] => term,
            _ => (self.numerator(&Form { constant: 0, ..form.clone() }), 1),
        };
        if (factor, form.constant, form.below) == (1, 0, 1) {
            return self.two(Two::Greatest, value, Operand::ZERO);
        }
        let value = self.lanes(value);
        self.push(Op::Quotient(value, Slope { factor, constant: form.constant, divisor: form.below }))
    }

    /// How far `high` lies above `low`.
    pub fn gap(&mut self, high: Operand, low: Operand) -> Operand {
        let form = |value: Operand| value.known().map_or_else(|| Form::of(value), Form::constant);
        let difference =
            form(high).minus(form(low)).unwrap_or_else(|| Form::of(self.two(Two::Subtract, high, low)));
        self.quotient(&difference)
    }

    /// `given`, and `wanted` is at most the gap from `low` to `high`.
    pub fn spans(&mut self, given: Operand, wanted: Operand, high: Operand, low: Operand) -> Operand {
        match (wanted.known(), high.known(), low.known()) {
            (Some(0), ..) => given,
            (Some(wanted), Some(high), _) if high.checked_sub(wanted).is_some() => {
                self.at_most(given, low, Operand::constant(high - wanted))
            }
            (Some(wanted), _, Some(low)) if low.checked_add(wanted).is_some() => {
                self.at_most(given, Operand::constant(low + wanted), high)
            }
            _ => {
                let gap = self.gap(high, low);
                self.at_most(given, wanted, gap)
            }
        }
    }
}
