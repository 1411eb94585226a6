//! Tells the game what a reload did, as the difference between two worlds.

use super::backlog::Ended;
use super::{Event, EventKind, Events};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::{Graph, TableId};
use crate::memory::{collect, map_of};
use crate::state::State;

/// The parts of the world that a reload replaces.
#[derive(Clone, Copy)]
pub(crate) struct Predecessor<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) state: &'a State,
    pub(crate) events: &'a Events,
}

impl Events {
    /// Goes on from the old queue. Gives the faults of the reload itself, for [`Self::append_faults`].
    pub(crate) fn take_over_queue(&mut self, old: &Self) -> Result<Vec<Event>, Error> {
        let is_fault = |event: &Event| matches!(event.kind, EventKind::Fault(_));
        let faults = collect(self.queue.iter().copied().filter(is_fault))?;
        self.clear();
        self.queue.extend(&old.queue);
        (self.dropped, self.muted) = (old.dropped, old.muted);
        self.report(old.faults.get());
        Ok(faults)
    }

    /// Owes the game all that differs in `state`. A table that has kept its key has kept its instances.
    pub(crate) fn owe_difference(
        &mut self,
        old: Predecessor<'_>,
        state: &State,
        has_another_end: bool,
    ) -> Result<(), Error> {
        let keys = |state: &State| map_of(state.tables.entries().map(|(id, rows)| (rows.key, id)));
        let (old_tables, new_tables) = (keys(old.state)?, keys(state)?);
        self.backlog.is_open = true;
        self.inherit_ended(old, |table| new_tables.contains_key(&old.state.tables[table].key))?;
        for (table, rows) in state.tables.entries().skip(1) {
            self.backlog.tables[table].first_unheard = match old_tables.get(&rows.key) {
                Some(&was) => old.events.backlog.tables[was].first_unheard,
                None => Some(0),
            };
        }
        self.backlog.owes_end = old.events.backlog.owes_end || has_another_end;
        Ok(())
    }

    pub(crate) fn append_faults(&mut self, faults: Vec<Event>) {
        for fault in faults {
            // A fault may lie in an instance that the game has yet to hear of.
            self.queue_or_drop(fault, !self.is_behind() || fault.instance.is_none());
        }
    }

    /// Takes the ended instances that `old` owes, and those of the tables that are gone.
    fn inherit_ended(
        &mut self,
        old: Predecessor<'_>,
        is_kept: impl Fn(TableId) -> bool,
    ) -> Result<(), Error> {
        let (graph, state, owed) = (old.graph, old.state, &old.events.backlog);
        let waiting = &mut self.backlog.waiting;
        super::make_queue_room(waiting, owed.waiting.len())?;
        waiting.extend(&owed.waiting);
        // Otherwise the list would grow with every reload of a game that never polls.
        let tells_unheard = waiting.is_empty();
        for (id, table) in graph.tables.entries() {
            let Some(pool) = table.pool else { continue };
            let untold = &owed.tables[id];
            let earlier = untold.ended.iter().enumerate().map(|(place, &it)| (it, place < untold.heard));
            let gone = state.rows(id).take_while(|_| !is_kept(id)).filter_map(|row| {
                let tag = state.cell(row, TableLayout::TAG) as u64;
                Some((Ended { instance: state.instance(row)?, tag }, owed.is_heard(state, row)))
            });
            for (ended, is_heard) in earlier.chain(gone) {
                let kinds: &[_] = match (is_heard, tells_unheard) {
                    (true, _) => &[EventKind::Ended],
                    (false, true) => &[EventKind::Began, EventKind::Ended],
                    (false, false) => &[],
                };
                self.dropped += 2 * u64::from(kinds.is_empty());
                waiting.try_reserve(kinds.len()).map_err(|_| Error::OutOfMemory)?;
                let pool = graph.nodes[pool].handle;
                waiting.extend(kinds.iter().map(|&kind| ended.event(kind, pool, state.step)));
            }
        }
        Ok(())
    }
}
