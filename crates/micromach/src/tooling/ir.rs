//! The engine's program with a place for each value, from which native code is written.

use std::sync::Arc;

pub use crate::eval::Fraction;
pub use crate::exec::native::{INTERFACE, signature, version};
pub use crate::exec::{Code, Home, MIN_VECTOR_ROWS, Memo, Routine, Section};
pub use crate::ir::lower::Job;
pub use crate::ir::{
    Access, Arithmetic, Cell, End, Formula, Function, Gate, Input, InstId, Interval, Leg, Linear, Lot, Move,
    Numerators, Op, POISON, Purpose, Recount, Role, Settled, Term, TermId, Test, Type, ValueId,
};
use crate::{Policy, Program};

/// The expressions of actions.
pub mod action {
    pub use crate::ir::action::{Cell, Column, Constant, Fold, Memo, Node, Tree, Trees, Type, Within};
}

/// What the worlds of a program run under a policy.
pub fn code(program: &Program, policy: Policy) -> Arc<Code> {
    program.code(policy)
}

/// What native code names its program by: the fingerprint, with the pools that have totals.
pub fn stamp(program: &Program) -> u64 {
    program.stamp()
}
