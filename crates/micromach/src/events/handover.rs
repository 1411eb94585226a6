//! Tells the game what a reload did, as the difference between two worlds.

use std::collections::HashMap;

use super::backlog::Ended;
use super::{Event, EventKind};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::TableId;
use crate::world::World;

impl World {
    /// Takes over the watches and the waiting events of the world that this one was carried from, and
    /// adds the events of what differs. A table that has kept its key has kept its instances.
    pub(crate) fn take_over_from(&mut self, old: &Self) -> Result<(), Error> {
        let is_fault = |event: &Event| matches!(event.kind, EventKind::Fault(_));
        let faults: Vec<_> = self.events.queue.iter().copied().filter(is_fault).collect();
        self.events.clear();
        self.events.queue.extend(&old.events.queue);
        (self.events.dropped, self.events.muted) = (old.events.dropped, old.events.muted);
        self.events.report(old.faults());
        self.watch_all(old.watches.handles())?;
        if old.events.muted && !old.events.backlog.is_open {
            return Ok(());
        }

        let keys = |world: &Self| world.state.tables.entries().map(|(id, rows)| (rows.key, id)).collect();
        let (old_tables, new_tables): (HashMap<_, _>, HashMap<_, _>) = (keys(old), keys(self));
        self.events.backlog.is_open = true;
        self.inherit_ended(old, |table| new_tables.contains_key(&old.state.tables[table].key))?;
        for (table, rows) in self.state.tables.entries().skip(1) {
            self.events.backlog.tables[table].first_unheard = match old_tables.get(&rows.key) {
                Some(&was) => old.events.backlog.tables[was].first_unheard,
                None => Some(0),
            };
        }
        self.inherit_told_values(old, |key| old_tables.contains_key(&key))?;
        let end = |world: &Self| world.ended().map(|end| end.handle());
        self.events.backlog.owes_end = old.events.backlog.owes_end || end(self) != end(old);

        while self.events.has_room()
            && let Some(event) = self.next_owed_event()
        {
            self.events.queue.push_back(event);
        }
        for fault in faults {
            // A fault may lie in an instance that the game has yet to hear of.
            self.events.queue_or_drop(fault, !self.events.backlog.is_open || fault.instance.is_none());
        }
        Ok(())
    }

    /// Takes the ended instances that `old` owes, and those of the tables that are gone.
    fn inherit_ended(&mut self, old: &Self, is_kept: impl Fn(TableId) -> bool) -> Result<(), Error> {
        let (graph, state, owed) = (&old.program.compiled().graph, &old.state, &old.events.backlog);
        let waiting = &mut self.events.backlog.waiting;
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
                self.events.dropped += 2 * u64::from(kinds.is_empty());
                waiting.try_reserve(kinds.len()).map_err(|_| Error::OutOfMemory)?;
                let pool = graph.nodes[pool].handle;
                waiting.extend(kinds.iter().map(|&kind| ended.event(kind, pool, state.step)));
            }
        }
        Ok(())
    }
}
