//! What a forecast has changed. All else is read from the state, which stands still.

use super::Forecast;
use super::bounds::{Bounds, Truth};
use crate::compile::ActorId;
use crate::graph::{NodeId, TableId};
use crate::memory::{push, room_for_one};
use crate::state::Row;

/// Something that a row has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Amount(NodeId),
    /// What a delay holds back.
    Unripe(NodeId),
    /// How much of the memory budget the firings may have used.
    Cost,
    /// The rest are truths. Whether the next wave asks an actor.
    Woken(ActorId),
    /// Whether the instance has begun and not ended. One around it may have.
    Alive,
    /// Whether the running action has lowered its `self`.
    Lowered,
    /// Whether the firing or the `try` under way is refused.
    Refused,
    /// Whether any row of a table may have ended, and whether it may have rows that the forecast does not follow.
    Thinned(TableId),
    Crowded(TableId),
}

/// On each way that the dice can fall, `now` is what the slot began with, less `taken` and with `given`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub now: Bounds,
    pub taken: Bounds,
    pub given: Bounds,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub slot: Slot,
    pub row: Row,
    pub cell: Cell,
    /// Whether anything but a flow that stops at the `min` has lowered it, in any branch.
    pub may_sink: bool,
    /// The last branch that has set it aside.
    branch: u64,
}

/// A point from which there are several ways to go on.
pub(super) struct Fork {
    trail: usize,
    outcomes: usize,
    branches: usize,
}

impl Cell {
    fn either(self, other: Self) -> Self {
        Self {
            now: self.now.either(other.now),
            taken: self.taken.either(other.taken),
            given: self.given.either(other.given),
        }
    }
}

impl Forecast<'_> {
    /// What a slot has before the firings.
    pub(super) fn first(&self, slot: Slot, row: Row) -> Bounds {
        let (model, is_newborn) = (self.model, self.is_newborn(row));
        match slot {
            Slot::Amount(node) if is_newborn => self.first_amount(node),
            Slot::Amount(node) => self.state.number_in(model, node, row).into(),
            Slot::Unripe(node) if !is_newborn => {
                self.state.cell(row, model.layout.nodes[node].unripe()).into()
            }
            Slot::Alive => Truth::from(!is_newborn).into(),
            _ => 0.into(),
        }
    }

    pub(super) fn get(&self, slot: Slot, row: Row) -> Bounds {
        let index = self.memory.places.get(&(slot, row));
        index.map_or_else(|| self.first(slot, row), |&index| self.memory.entries[index].cell.now)
    }

    pub(super) fn holds(&self, slot: Slot, row: Row) -> Truth {
        self.get(slot, row).truth()
    }

    pub(super) fn set_truth(&mut self, slot: Slot, row: Row, truth: Truth) {
        if truth != self.holds(slot, row) {
            self.change(slot, row, |cell| cell.now = truth.into());
        }
    }

    /// Makes a truth hold in these cases too.
    pub(super) fn raise(&mut self, slot: Slot, row: Row, truth: Truth) {
        self.set_truth(slot, row, truth | self.holds(slot, row));
    }

    pub(super) fn add(&mut self, slot: Slot, row: Row, amount: Bounds) {
        self.change(slot, row, |cell| (cell.now, cell.given) = (cell.now + amount, cell.given + amount));
    }

    /// Gives a slot a new number, and counts the difference.
    pub(super) fn overwrite(&mut self, slot: Slot, row: Row, new: Bounds) {
        self.change(slot, row, |cell| {
            cell.taken = cell.taken + (cell.now - new).at_least_zero();
            cell.given = cell.given + (new - cell.now).at_least_zero();
            cell.now = new;
        });
        self.let_sink(slot, row);
    }

    /// Notes that a slot which has just changed may lie below its `min`.
    pub(super) fn let_sink(&mut self, slot: Slot, row: Row) {
        if let Some(&index) = self.memory.places.get(&(slot, row)) {
            self.memory.entries[index].may_sink = true;
        }
    }

    pub(super) fn change(&mut self, slot: Slot, row: Row, edit: impl FnOnce(&mut Cell)) {
        let index = self.memory.places.get(&(slot, row)).copied().or_else(|| self.open(slot, row));
        index.into_iter().zip([edit]).for_each(|(index, edit)| self.change_at(index, edit));
    }

    fn open(&mut self, slot: Slot, row: Row) -> Option<usize> {
        let cell = Cell { now: self.first(slot, row), taken: 0.into(), given: 0.into() };
        let (index, memory) = (self.memory.entries.len(), &mut *self.memory);
        let entered = room_for_one(&mut memory.places).and_then(|places| {
            push(&mut memory.entries, Entry { slot, row, cell, may_sink: false, branch: 0 })?;
            Ok(places.insert((slot, row), index))
        });
        self.unless_out_of_memory(entered).map(|_| index)
    }

    pub(super) fn change_at(&mut self, index: usize, edit: impl FnOnce(&mut Cell)) {
        if self.forks > 0 {
            let kept = push(&mut self.memory.trail, (index, self.memory.entries[index].cell));
            self.unless_out_of_memory(kept);
        }
        edit(&mut self.memory.entries[index].cell);
    }

    /// [`Self::join`] must follow.
    pub(super) fn fork(&mut self) -> Fork {
        self.forks += 1;
        Fork { trail: self.memory.trail.len(), outcomes: self.memory.outcomes.len(), branches: 0 }
    }

    /// Undoes what has been done since the fork.
    pub(super) fn rewind(&mut self, fork: &Fork) {
        let memory = &mut *self.memory;
        for (index, old) in memory.trail.drain(fork.trail..).rev() {
            memory.entries[index].cell = old;
        }
    }

    /// The same, but that is one of the ways to go on.
    pub(super) fn set_aside(&mut self, fork: &mut Fork) {
        (fork.branches, self.branches) = (fork.branches + 1, self.branches + 1);
        for place in fork.trail..self.memory.trail.len() {
            let index = self.memory.trail[place].0;
            let entry = &mut self.memory.entries[index];
            if std::mem::replace(&mut entry.branch, self.branches) != self.branches {
                let kept = push(&mut self.memory.outcomes, (index, entry.cell));
                self.unless_out_of_memory(kept);
            }
        }
        self.rewind(fork);
    }

    /// Goes on with bounds that hold each way that was set aside. If there is none, it goes on as it is.
    pub(super) fn join(&mut self, fork: Fork) {
        self.forks -= 1;
        if self.forks == 0 {
            self.memory.trail.clear();
        }
        let mut outcomes = std::mem::take(&mut self.memory.outcomes);
        outcomes[fork.outcomes..].sort_unstable_by_key(|&(index, _)| index);
        for run in outcomes[fork.outcomes..].chunk_by(|first, second| first.0 == second.0) {
            self.change_at(run[0].0, |cell| {
                let start = if run.len() < fork.branches { *cell } else { run[0].1 };
                *cell = run.iter().fold(start, |all, outcome| all.either(outcome.1));
            });
        }
        outcomes.truncate(fork.outcomes);
        self.memory.outcomes = outcomes;
    }

    /// Goes on in one way where a truth holds, and in another where it does not.
    pub(super) fn branch(&mut self, truth: Truth, mut go_on: impl FnMut(&mut Self, bool)) {
        if truth != Truth::Maybe {
            return go_on(self, truth == Truth::Yes);
        }
        let mut fork = self.fork();
        for holds in [true, false] {
            go_on(self, holds);
            self.set_aside(&mut fork);
        }
        self.join(fork);
    }

    /// Does something in the cases in which a truth holds.
    pub(super) fn when(&mut self, truth: Truth, mut act: impl FnMut(&mut Self)) {
        self.branch(truth, |forecast, holds| {
            if holds {
                act(forecast);
            }
        });
    }
}
