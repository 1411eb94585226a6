//! Every change that an action makes, to be undone or made to stand.

use super::{Formulas, Outcome, Runner};
use crate::compile::Flag;
use crate::error::Error;
use crate::events::EventKind;
use crate::graph::{NodeId, TriggerId};
use crate::number::{Binary, Real, Value};
use crate::reference::Change;
use crate::state::Row;
use crate::state::undo::Old;
use crate::state::unsettled::Link;
use crate::turnover::pool_of;

#[derive(Clone, Copy, Debug)]
pub(super) enum Entry {
    /// These two have what was there before.
    Cell(Row, u32, i64),
    Flag(Row, Flag, bool),
    Began(Row, Link),
    Ended(Row),
    /// The row's `self` was lowered.
    Lowered(Row),
    /// A delay's batches change only once the action stands; its amounts do at once.
    Entered(NodeId, Row, i64),
    Emptied(NodeId, Row),
    Succeeded(NodeId, Row),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Told {
    Moved(Option<(NodeId, Row)>, Option<(NodeId, Row)>, Value),
    Changed(Change),
    Adjusted((NodeId, Row), Value),
    Succeeded(Row),
    Triggered(TriggerId, Row),
}

/// How long the journal is, and the list for the observer.
pub(crate) type Mark = (usize, usize);

impl<F: Formulas> Runner<'_, F> {
    /// Call it before the change that it notes.
    #[inline(always)]
    pub(super) fn note(&mut self, entry: Entry) -> Outcome {
        if self.memory.journal.len() == self.memory.journal.capacity() {
            self.lengthen_journal()?;
        }
        self.memory.journal.push(entry);
        Ok(())
    }

    /// Keeps something that the running action has done for the observer, if there is one.
    #[inline(always)]
    pub(super) fn tell(&mut self, told: Told) {
        if self.observer.is_some()
            && (self.memory.told.len() < self.memory.told.capacity() || self.lengthen_told().is_ok())
        {
            self.memory.told.push((self.progress.action.0, told));
        }
    }

    #[cold]
    fn lengthen_told(&mut self) -> Outcome {
        let reserved = self.memory.told.try_reserve(1).map_err(|_| Error::OutOfMemory);
        self.unless_out_of_memory(reserved)
    }

    /// Tells how far an amount is from what it was.
    #[inline(always)]
    pub(super) fn tell_change(&mut self, place @ (node, row): (NodeId, Row), old: Value) {
        if self.observer.is_some() {
            let new = self.state.number_in(self.model, node, row);
            self.tell(Told::Adjusted(place, new.binary(Binary::Subtract, old)));
        }
    }

    #[inline(always)]
    pub(super) fn tell_of_no_room(&mut self, pool: NodeId) {
        self.progress.has_filled_meter |= self.model.graph.nodes[pool].is_meter();
        self.observer.iter_mut().for_each(|observer| observer.action_lacked_room(pool));
    }

    #[cold]
    pub(super) fn lengthen_journal(&mut self) -> Outcome {
        let reserved = self.memory.journal.try_reserve(1).map_err(|_| Error::OutOfMemory);
        self.unless_out_of_memory(reserved)
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, row: Row, column: usize, value: i64) -> Outcome {
        self.note(Entry::Cell(row, column as u32, self.state.cell(row, column)))?;
        *self.state.cell_mut(row, column) = value;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn add(&mut self, row: Row, column: usize, change: i64) -> Outcome {
        self.write(row, column, self.state.cell(row, column).wrapping_add(change))
    }

    pub(super) fn write_real(&mut self, node: NodeId, row: Row, amount: Real) -> Outcome {
        let (columns, (significand, scale)) = (self.model.layout.nodes[node], amount.to_bits());
        self.write(row, columns.amount, significand as i64)?;
        self.write(row, columns.scale(), scale)
    }

    #[inline(always)]
    pub(super) fn write_flag(&mut self, row: Row, flag: Flag, on: bool) -> Outcome {
        if self.state.flag(row, flag) != on {
            self.note(Entry::Flag(row, flag, !on))?;
            self.state.set_flag(row, flag, on);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        (self.memory.journal.len(), self.memory.told.len())
    }

    #[inline]
    pub(crate) fn undo(&mut self, (entries, told): Mark) {
        self.memory.told.truncate(told);
        while self.memory.journal.len() > entries {
            match self.memory.journal.pop() {
                Some(Entry::Cell(row, column, old)) => *self.state.cell_mut(row, column as usize) = old,
                Some(Entry::Flag(row, flag, old)) => self.state.set_flag(row, flag, old),
                Some(Entry::Began(row, before)) => self.state.pop_row(row, before),
                Some(Entry::Ended(row)) => self.state.tables[row.table].unsettled.ended.remove(row.index),
                _ => {}
            }
        }
    }

    /// Ends each instance whose `self` has been lowered to its `min`.
    #[inline]
    pub(super) fn end_the_spent(&mut self) -> Outcome {
        for index in 0..self.memory.journal.len() {
            if let Entry::Lowered(row) = self.memory.journal[index]
                && let Some(pool) = self.model.graph.tables[row.table].self_pool
                && !self.state.has_ended(row)
            {
                let node = &self.model.graph.nodes[pool];
                let min = node.real_min.map_or(node.min.into(), Value::from);
                if self.state.number_in(self.model, pool, row).compare(min).is_le() {
                    self.end(row)?;
                    self.tell(Told::Adjusted(
                        (pool_of(self.model, row.table), self.state.parent(row)),
                        (-1).into(),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Hands what the journal would undo to the game's transaction, if one is open.
    #[inline(always)]
    pub(super) fn keep_journal(&mut self) -> Outcome {
        if self.state.is_kept() && !self.progress.is_dry { self.keep_entries() } else { Ok(()) }
    }

    #[inline(never)]
    fn keep_entries(&mut self) -> Outcome {
        let journal = &self.memory.journal;
        let changes = journal.iter().filter_map(|&entry| match entry {
            Entry::Cell(row, column, old) => Some((row, Old::Cell(column, old))),
            Entry::Flag(row, flag, old) => Some((row, Old::Flag(flag, old))),
            _ => None,
        });
        let kept = self.state.keep_changed(changes, journal.len());
        self.unless_out_of_memory(kept)
    }

    /// Makes all that is in the journal stand.
    pub(super) fn commit(&mut self) {
        let (model, state) = (self.model, &mut *self.state);
        let handle_of_pool = |row: Row| model.graph.nodes[pool_of(model, row.table)].handle;
        for &entry in &self.memory.journal {
            match entry {
                Entry::Cell(row, column, old) => self.formulas.changed(row, column, old),
                Entry::Flag(..) => self.progress.done.has_asked = true,
                Entry::Began(row, _) => {
                    state.tables[row.table].unsettled.tentative -= 1;
                    self.events.push(EventKind::Began, handle_of_pool(row), state, row);
                }
                Entry::Ended(_) | Entry::Lowered(_) => {}
                Entry::Entered(delay, row, amount) => {
                    state.keep_entry(row.table, row.index..row.index + 1, model.layout.nodes[delay].queue);
                    let entered = state.enter_delay(model, delay, row, amount);
                    *state.cell_mut(row, model.layout.nodes[delay].unripe()) -= amount;
                    self.progress.done.error = self.progress.done.error.or(entered.err());
                }
                Entry::Emptied(delay, row) => {
                    state.keep_delay(row.table, model.layout.nodes[delay].queue);
                    state.tables[row.table].empty_delay(model.layout.nodes[delay].queue, row.index)
                }
                Entry::Succeeded(action, row) => {
                    if self.watched.is_some_and(|watched| watched[action]) {
                        self.events.push(EventKind::Acted, model.graph.nodes[action].handle, state, row);
                    }
                }
            }
        }
        // The game hears of nothing that an instance does after it has ended.
        for &entry in self.memory.journal.iter().take_while(|_| self.progress.has_endings) {
            if let Entry::Ended(row) = entry {
                self.events.push(EventKind::Ended, handle_of_pool(row), state, row);
                state.note_holdings(model, row.table, row.index..row.index + 1, false);
            }
        }
        self.memory.journal.clear();
        self.report_to_observer();
    }

    #[inline(always)]
    pub(super) fn report_to_observer(&mut self) {
        if let Some(observer) = &mut self.observer {
            let state = &*self.state;
            for (action, told) in self.memory.told.drain(..) {
                match told {
                    Told::Moved(origin, target, amount) => {
                        observer.action_moved(state, action, origin, target, amount)
                    }
                    Told::Changed(change) => observer.action_changed(state, action, change),
                    Told::Adjusted(place, change) => observer.action_adjusted(state, place, change),
                    Told::Triggered(trigger, row) => observer.triggered(state, trigger, row),
                    Told::Succeeded(row) => observer.action_succeeded(state, action, row),
                }
            }
        }
    }
}
