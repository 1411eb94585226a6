//! A small typed program for a step, a wave or a check. Every model lowers to it.
//!
//! A value has one copy in each row of its table. An instruction runs for every row of its own table, and
//! may use the values of that table and of those around it. Results are assigned once; only variables,
//! such as the amounts that turns move, are assigned again.
//!
//! `lower` states the rules of a step, and `passes` rearranges what it gives until each instruction has
//! a place in a region: one loop over one table.

#![allow(
    missing_docs,
    reason = "only the generator of C sees it, and an operand needs no words where its operation has them"
)]

pub mod action;
mod builder;
mod formula;
mod interval;
pub(crate) mod lower;
mod numerators;
mod op;
pub mod parts;
mod passes;
mod print;
mod real;
mod turn;
mod validate;

pub use formula::{Formula, Linear, POISON, Purpose, Settled, Term, Test};
pub use interval::Interval;
pub use numerators::Numerators;
pub use op::{Access, Arithmetic, Dice, Draw, Fold, Input, Op};
pub(crate) use passes::schedule::is_scalar;
pub(crate) use print::Listing;
pub use real::{RealPool, Recount, Words, figure_words};
pub use turn::{Contest, End, Gate, Leg, Lot, Move, Order, Trial, TrialFlow};

use crate::compile::Flag;
use crate::graph::{IdVec, Span, TableId, ids};

ids! {
    /// A value of one function.
    ValueId,
    /// A part of a formula.
    TermId,
    /// An instruction.
    InstId,
    /// A function of one module.
    FunctionId,
}

impl ValueId {
    /// The constant 0, which is also false.
    pub const ZERO: Self = Self(0);
    /// The constant true. It has all bits set, so that a truth can mask a number.
    pub const TRUE: Self = Self(1);
    /// The constant 1.
    pub const ONE: Self = Self(2);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// 0, or all bits set.
    Truth,
    /// A signed number of 64 bits. In arithmetic, [`POISON`] stands for a result that did not fit.
    Whole,
    /// An unsigned number of 63 bits. With the last bit set it is out of range, and never met.
    Rate,
    /// Any number of the language, with its faults. It takes `NUMBER_WORDS` ids in a row.
    Number,
}

pub const NUMBER_WORDS: u32 = 5;

/// A place in each row of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Column(u32),
    Flag(Flag),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constant(i64),
    Result,
    /// One with a cell starts from that, and is written back to it.
    Variable(Option<Cell>),
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Type,
    pub table: TableId,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub table: TableId,
    /// The place in the model that it stands for.
    pub span: Span,
}

/// One loop over the rows of a table. An instruction without effects may stand in several regions.
#[derive(Debug)]
pub struct Region {
    pub table: TableId,
    /// Whether it must take one row at a time.
    pub is_scalar: bool,
    pub insts: Vec<InstId>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub values: IdVec<ValueId, Value>,
    pub terms: IdVec<TermId, Term>,
    /// Until they are scheduled, each runs for all its rows before the next.
    pub insts: IdVec<InstId, Inst>,
    pub regions: Vec<Region>,
    /// The top-level values that its caller reads.
    pub results: Vec<ValueId>,
    /// Whether it may have faults to report although no formula has had one as it ran.
    pub has_constant_faults: bool,
}

impl Function {
    pub fn constant(&self, value: ValueId) -> Option<i64> {
        match self.values[value].role {
            Role::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn is_variable(&self, value: ValueId) -> bool {
        matches!(self.values[value].role, Role::Variable(_))
    }

    pub fn table(&self, value: ValueId) -> TableId {
        self.values[value].table
    }

    /// The ids that a value takes.
    pub fn words(&self, value: ValueId) -> impl Iterator<Item = ValueId> + use<> {
        let count = if self.values[value].ty == Type::Number { NUMBER_WORDS } else { 1 };
        (value.0..value.0 + count).map(ValueId)
    }

    /// Calls `visit` for each value that an instruction uses, but for constants.
    pub fn accesses(&self, op: &Op, mut visit: impl FnMut(ValueId, Access)) {
        op.accesses(&self.terms, &mut |value, access| {
            if !matches!(self.values[value].role, Role::Constant(_)) {
                visit(value, access);
            }
        });
    }
}
