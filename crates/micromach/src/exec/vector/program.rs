//! The instructions of a vector region. Each works on a block of rows.

use smallvec::SmallVec;

use crate::exec::circle::Circle;
use crate::exec::storage::Home;
use crate::graph::TableId;
use crate::ir::{InstId, Lot, ValueId};

/// A number in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Slot(Slot),
    Constant(i64),
    /// A register of the top level, with the index of its range among the program's inputs.
    Uniform(ValueId, u32),
}

impl Operand {
    pub const ZERO: Self = Self::Constant(0);
    pub const TRUE: Self = Self::Constant(-1);

    pub fn constant(self) -> Option<i64> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

/// A function of `x` and `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    /// The floor of the quotient, if `y` is above 0.
    Divide,
    Least,
    Greatest,
    And,
    Or,
    /// `!x & y`.
    Unless,
    AtMost,
    AtLeast,
    Differs,
}

/// A function of `x`, `y` and `z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ternary {
    /// `x && y <= z`.
    AndAtMost,
    /// `x && y >= z`.
    AndAtLeast,
    /// `x + z` where `y` holds, else `x`.
    AddIf,
    /// `x - z` where `y` holds, else `x`.
    SubtractIf,
    /// `z` where `y` holds, else `x`.
    Choose,
}

/// `factor * x + constant`, raised to 0 and divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slope {
    pub factor: i64,
    pub constant: i64,
    pub divisor: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    /// A number comes with the index of its range among the program's inputs. The table may be an outer one.
    Load(Home, TableId, Option<u32>),
    Copy(Operand),
    Binary(Binary, Slot, Operand),
    Ternary(Ternary, Slot, Slot, Operand),
    Quotient(Slot, Slope),
    Precedes(Lot, Lot),
    /// These do no work: they only ask that a rate is in range, and that the sum of two numbers fits in 64 bits.
    IsRate(Operand),
    Fits(Operand, Operand),
    Store(Home, Slot),
    /// Sets a register of the top level if any lane holds.
    Any(Slot, ValueId),
    /// The index of an [`Escape`].
    Escape(u32),
}

/// An instruction that the scalar executor runs, in the lanes where `mask` is not 0.
#[derive(Clone, Debug)]
pub(super) struct Escape {
    pub inst: InstId,
    pub mask: Operand,
    /// The lanes that it takes into registers.
    pub inputs: SmallVec<[(ValueId, Operand); 4]>,
    /// The registers that it gives back, to slots that it alone writes.
    pub outputs: SmallVec<[(ValueId, Slot, Bound); 2]>,
    /// The most by which it can change an amount is the sum of these.
    pub reach: SmallVec<[Operand; 2]>,
    /// For a sum, the numerators that it can add without the scalar executor, and where they are in doubt.
    pub terms: Option<(Slot, Operand)>,
    /// For a gate, the quick way to serve it.
    pub circle: Option<Circle>,
}

/// What is known of an escape's output before it runs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Bound {
    Truth,
    /// It is an amount, and changes by no more than the escape's reach.
    Changes,
    /// The same, but it is never below 0.
    Counts,
    /// Nothing, so it is assumed to lie in the range with this index among the program's inputs.
    Assumed(u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub kernel: Kernel,
    pub out: Slot,
    /// It is left out unless this top-level truth holds, as its result would be masked away. So a closed flow costs little.
    pub guard: Option<ValueId>,
}

#[derive(Debug)]
pub(in crate::exec) struct Program {
    /// Its place among those of all routines.
    pub(super) index: usize,
    /// Loads and formulas come first, so that a block can start again if an assumption fails.
    pub(super) code: Vec<Instruction>,
    /// How many instructions are loads, and how many it takes to check every assumption.
    pub(super) loads: usize,
    pub(super) assuming: usize,
    pub(super) escapes: Vec<Escape>,
    pub(super) uniforms: Vec<(ValueId, u32)>,
    /// The limits of long delays, for which it is right only while they are the greatest amount.
    pub(super) unlimited: Vec<ValueId>,
    pub(super) slots: usize,
    pub(super) inputs: usize,
}

impl Program {
    /// How many lanes of this many bytes a slot has: enough to pay for a dispatch, and few enough to stay in the caches.
    pub(super) fn stride(&self, lane_size: usize, rows: usize) -> usize {
        let bytes = ((1 << 18) / self.slots.max(1)).clamp(256, 2048).next_multiple_of(super::ALIGNMENT);
        (bytes / lane_size).min(rows.next_multiple_of(super::ALIGNMENT / lane_size))
    }
}

impl Kernel {
    /// Calls `change` for each slot that it reads, but for those of an escape.
    pub fn each_slot(&mut self, change: &mut impl FnMut(&mut Slot)) {
        let (slots, operands): ([Option<&mut Slot>; 2], [Option<&mut Operand>; 2]) = match self {
            Self::Binary(_, x, y) => ([Some(x), None], [Some(y), None]),
            Self::Ternary(_, x, y, z) => ([Some(x), Some(y)], [Some(z), None]),
            Self::Quotient(x, _) | Self::Store(_, x) | Self::Any(x, _) => ([Some(x), None], [None, None]),
            Self::Copy(x) | Self::IsRate(x) => ([None, None], [Some(x), None]),
            Self::Fits(x, y) => ([None, None], [Some(x), Some(y)]),
            Self::Load(..) | Self::Precedes(..) | Self::Escape(_) => return,
        };
        slots
            .into_iter()
            .flatten()
            .chain(operands.into_iter().flatten().filter_map(slot_of))
            .for_each(change);
    }
}

impl Escape {
    pub fn each_slot(&mut self, change: &mut impl FnMut(&mut Slot)) {
        let (terms, doubt) = self.terms.as_mut().map(|(terms, doubt)| (terms, doubt)).unzip();
        let operands = self.inputs.iter_mut().map(|(_, operand)| operand).chain(&mut self.reach).chain(doubt);
        let read = operands.chain([&mut self.mask]).filter_map(slot_of).chain(terms);
        read.chain(self.outputs.iter_mut().map(|(_, slot, _)| slot)).for_each(change);
    }
}

fn slot_of(operand: &mut Operand) -> Option<&mut Slot> {
    if let Operand::Slot(slot) = operand { Some(slot) } else { None }
}
