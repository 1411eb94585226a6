//! What a step has done so far. The state itself stands still until the step is committed, so
//! expressions can read it at any time, and a refused firing has nothing to undo.

use super::order::Turn;
use crate::compile::{ActorId, Compiled};
use crate::error::Error;
use crate::eval::Rate;
use crate::graph::{FlowId, Graph, Id, IdVec, NodeId, TableId};
use crate::memory::{make_room, zeroed};
use crate::number::{Faults, Figures, Real};
use crate::state::{Row, State};

/// A pool, gate or delay that the step has looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Account {
    /// The node.
    pub node: NodeId,
    /// Its row.
    pub row: Row,
    /// Its amount now. A real pool counts only what gates have given it here.
    pub now: i64,
    /// What has left in this step. At a real pool it is 1 after the gates if anything has.
    pub left: u64,
    /// Its `max`, once its room has mattered. At a real pool it is the room that the turns have left to the gates.
    pub max: Option<i64>,
    /// Present for a real pool.
    pub real: Option<RealAccount>,
    /// What went wrong at it.
    pub faults: Faults,
    /// A gate's new place in its circle.
    pub place: Option<[i64; 3]>,
    /// What one round of the gate being served would bring it.
    pub(super) round: u64,
}

impl Account {
    /// Whether it is a `self` from which the step has taken the last.
    pub(crate) fn ends_instance(&self, graph: &Graph) -> bool {
        let node = &graph.nodes[self.node];
        let is_spent = || match self.real.zip(node.real_min) {
            Some((real, min)) => real.amount.compare(min).is_le(),
            None => self.now <= node.min,
        };
        graph.tables[self.row.table].self_pool == Some(self.node) && self.left > 0 && is_spent()
    }
}

/// What only a real pool's account has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RealAccount {
    /// Its running figures.
    pub figures: Figures,
    /// Its old amount, and after the gates its new one.
    pub amount: Real,
    pub(super) has_arrived: bool,
}

/// A flow whose rate the step has needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Passage {
    /// The flow.
    pub flow: FlowId,
    /// Its row.
    pub row: Row,
    /// Whether it is open: its interval is due, and its expression is defined. A closed flow has the rate 0.
    pub open: bool,
    /// Whether it is a real flow.
    pub is_real: bool,
    /// Whether a real pool is at either end.
    pub has_real_end: bool,
    /// Its rate or weight. That of a real flow is `Rate::weight`.
    pub rate: Rate,
    /// What it has carried; for a real flow the first word of that, which is 0 only for 0.
    pub carried: u64,
    /// The second word of what a real flow has carried.
    pub carried_scale: i64,
    /// Whether it was in a turn.
    pub in_turn: bool,
    /// What went wrong in its expression.
    pub faults: Faults,
}

impl Passage {
    /// Whether it is open and has carried at least its rate.
    pub fn is_met(&self) -> bool {
        self.open
            && match self.is_real {
                true => self.carried_real().compare(self.rate.weight()).is_ge(),
                false => self.rate.amount != Rate::UNMET && self.carried >= self.rate.amount,
            }
    }

    /// What it has carried, as an inexact number.
    pub fn carried_real(&self) -> Real {
        Rate { amount: self.carried, remainder: self.carried_scale }.to_real(self.is_real)
    }
}

/// An actor that was asked, or one of whose worked flows carried something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    /// The actor.
    pub actor: ActorId,
    /// Its row.
    pub row: Row,
    /// Whether it is active.
    pub active: bool,
    /// Whether its turn went through: all of it, or for `any` some of it.
    pub succeeded: bool,
    /// Whether its turn moved something.
    pub moved: bool,
    /// Whether one of its worked flows carried something.
    pub stirred: bool,
    /// Whether it fires its triggers.
    pub fires: bool,
    /// What went wrong in its conditions.
    pub faults: Faults,
}

/// The entries of one kind. Finding one takes constant time, and so does clearing each.
#[derive(Debug)]
pub struct Book<I, T> {
    /// In the order in which they were made.
    pub entries: Vec<T>,
    first_slot: IdVec<I, usize>,
    /// For each id and row, its entry's index plus 1.
    slots: Vec<u32>,
    used_slots: Vec<usize>,
}

impl<I, T> Default for Book<I, T> {
    fn default() -> Self {
        Self { entries: Vec::new(), first_slot: IdVec::default(), slots: Vec::new(), used_slots: Vec::new() }
    }
}

impl<I: Id, T> Book<I, T> {
    /// Makes room for this many rows of each id, and gives the total.
    fn fit(&mut self, rows: impl Iterator<Item = usize>) -> Result<usize, Error> {
        let mut total = 0usize;
        let first_slot = rows.map(|count| {
            let first = total;
            total = total.saturating_add(count);
            first
        });
        let first_slot = IdVec::try_of(first_slot.map(Ok))?;
        u32::try_from(total).map_err(|_| Error::OutOfMemory)?;
        make_room(&mut self.entries, total)?;
        make_room(&mut self.used_slots, total)?;
        (self.slots, self.first_slot) = (zeroed(total, 1)?, first_slot);
        Ok(total)
    }

    /// The index of an entry.
    #[inline]
    pub fn find(&self, id: I, row: Row) -> Option<usize> {
        (self.slots[self.first_slot[id] + row.index as usize] as usize).checked_sub(1)
    }

    #[inline]
    pub(super) fn add(&mut self, id: I, row: Row, entry: T) -> usize {
        let slot = self.first_slot[id] + row.index as usize;
        self.entries.push(entry);
        self.used_slots.push(slot);
        self.slots[slot] = self.entries.len() as u32;
        self.entries.len() - 1
    }

    /// Forgets all but the first `len` entries.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
        for slot in self.used_slots.drain(len..) {
            self.slots[slot] = 0;
        }
    }
}

/// The scratch space of the reference step.
#[derive(Debug, Default)]
pub struct Ledger {
    /// Amounts.
    pub accounts: Book<NodeId, Account>,
    /// Flows.
    pub passages: Book<FlowId, Passage>,
    /// Actors.
    pub parts: Book<ActorId, Part>,
    /// What is left of the memory budget, once that has mattered.
    pub budget_left: Option<u64>,
    pub(super) turns: Vec<Turn>,
    /// The flows of the turn or gate at hand, each with its lot, as indices of passages.
    pub(super) batch: Vec<(u32, usize)>,
    /// The figures that the `all` turn at hand has changed, as they were before.
    pub(super) saved_figures: Vec<(NodeId, Row, Figures)>,
    /// The actors that the next wave asks.
    pub(crate) woken: Vec<(ActorId, Row)>,
}

impl Ledger {
    /// Makes room for every row that is reserved.
    pub(crate) fn fit(&mut self, model: &Compiled, state: &State) -> Result<(), Error> {
        let rows = |table: TableId| state.tables[table].capacity() as usize;
        self.accounts
            .fit(model.graph.nodes.iter().map(|node| if node.holds() { rows(node.table) } else { 0 }))?;
        let flows = self.passages.fit(model.graph.flows.iter().map(|flow| rows(flow.table)))?;
        let actors = self.parts.fit(model.wiring.actors.iter().map(|actor| rows(actor.table)))?;
        make_room(&mut self.turns, actors + flows)?;
        // A flow from an instant converter to itself is an error, so no turn has a flow twice.
        make_room(&mut self.batch, flows)?;
        let real_ends = model.graph.flows.iter().flat_map(|flow| {
            let ends = [flow.origin, flow.target].into_iter();
            ends.filter(|&end| model.graph.nodes[end].is_real()).map(|_| rows(flow.table))
        });
        make_room(&mut self.saved_figures, real_ends.sum())?;
        make_room(&mut self.woken, actors)
    }

    pub(crate) fn clear(&mut self) {
        self.accounts.truncate(0);
        self.passages.truncate(0);
        self.parts.truncate(0);
        self.turns.clear();
        self.budget_left = None;
    }
}
