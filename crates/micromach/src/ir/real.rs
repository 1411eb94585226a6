//! The operands of the operations on real pools.

use super::{Access, Leg, ValueId};
use crate::graph::NodeId;

/// The two words of an inexact number. The first is 0 only if the number is.
pub type Words = [ValueId; 2];

/// The variables of a real pool's running figures, which follow the first.
pub fn figure_words(first: ValueId) -> [ValueId; 4] {
    [0, 1, 2, 3].map(|word| ValueId(first.0 + word))
}

/// A real pool in one step or wave.
#[derive(Clone, Copy, Debug)]
pub struct RealPool {
    pub node: NodeId,
    /// The variables of its amount, which stays as it is until the gates have handed on.
    pub amount: Words,
    /// They mean nothing if it has no `max`.
    pub max: Words,
    /// The first of its figures, or `ZERO` if no flow needs them.
    pub figures: ValueId,
}

/// Works out a real pool's new amount from what its flows carried.
#[derive(Clone, Debug)]
pub struct Recount {
    pub pool: RealPool,
    /// The rate of each is all that the flow carried. They have no ends.
    pub outputs: Vec<Leg>,
    pub inputs: Vec<Leg>,
    /// How much of its room the gates have filled.
    pub from_gates: ValueId,
    /// Whether something has left, and it is now at its `min` or below. `ZERO` if that does not matter.
    pub is_spent: ValueId,
}

impl RealPool {
    pub(super) fn accesses(&self, amount: Access, figures: Access, visit: &mut impl FnMut(ValueId, Access)) {
        self.max.into_iter().for_each(|word| visit(word, Access::Read));
        self.amount.into_iter().for_each(|word| visit(word, amount));
        if self.figures != ValueId::ZERO {
            figure_words(self.figures).into_iter().for_each(|word| visit(word, figures));
        }
    }
}

impl Recount {
    pub(super) fn accesses(&self, visit: &mut impl FnMut(ValueId, Access)) {
        self.outputs.iter().chain(&self.inputs).for_each(|leg| leg.accesses(Access::Read, visit));
        visit(self.from_gates, Access::Read);
        self.pool.accesses(Access::Update, Access::Read, visit);
        visit(self.is_spent, Access::Write);
    }
}
