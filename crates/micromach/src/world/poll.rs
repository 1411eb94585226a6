//! The events as a game polls them, with what a full queue or a reload has left owing.

use super::World;
use crate::error::Error;
use crate::events::{Event, EventKind, Events, Predecessor};
use crate::memory::map_of;
use crate::number::Faults;
use crate::state::Row;

impl World {
    /// Takes the oldest waiting event. While a transaction is open there is none.
    ///
    /// However many have come, a game that polls until `None` and applies each has the world's instances,
    /// watched values and `end`. What did not fit in the queue comes after it, in short: the instances that
    /// ended, those that began, one change for each value, and the `end`.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        if self.state.is_kept() {
            return None;
        }
        self.report_member_changes();
        self.events.queue.pop_front().or_else(|| self.next_owed_event())
    }

    /// How many events a full queue has left out since the world was started, reset, restored or loaded: acts,
    /// faults, false assertions, and both events of an instance that began and ended between two polls.
    pub fn dropped_events(&self) -> u64 {
        self.events.dropped
    }

    /// Stops or resumes the queueing of events, for frames that are being replayed. Faults still set their flags.
    pub fn mute_events(&mut self, muted: bool) {
        self.report_member_changes();
        self.events.muted = muted;
    }

    /// Every kind of fault since they were last cleared. A full queue cannot hide these.
    #[inline]
    pub fn faults(&self) -> Faults {
        self.events.faults.get()
    }

    /// Forgets the faults so far.
    pub fn clear_faults(&mut self) {
        self.events.faults.take();
    }

    /// The next event that did not fit: instances that ended, those that began, values, and the `end`.
    /// The game may act between two calls, so each starts from the top.
    #[inline]
    fn next_owed_event(&mut self) -> Option<Event> {
        if self.events.is_behind() { self.next_of_backlog() } else { None }
    }

    #[inline(never)]
    fn next_of_backlog(&mut self) -> Option<Event> {
        let event =
            self.next_owed_instance().or_else(|| self.next_untold_change()).or_else(|| self.owed_end());
        if event.is_none() {
            self.events.close_backlog();
        }
        event
    }

    fn next_owed_instance(&mut self) -> Option<Event> {
        let (event, begun) = self.events.next_owed_instance(&self.program.compiled().graph, &self.state)?;
        if let Some(row) = begun {
            // The game may read the new instance now, so what it has been told must catch up with that at once.
            self.take_changes_of(row, Events::owe_first);
        }
        Some(event)
    }

    fn owed_end(&mut self) -> Option<Event> {
        let is_owed = self.events.take_owed_end();
        let end = self.ended().filter(|_| is_owed)?;
        Some(Event::at(EventKind::EndReached, end.handle().0, &self.state, Row::TOP))
    }

    /// Takes over the watches and the waiting events of the world that this one was carried from, and
    /// adds the events of what differs.
    pub(crate) fn take_over_from(&mut self, old: &Self) -> Result<(), Error> {
        let faults = self.events.take_over_queue(&old.events)?;
        self.watch_all(old.watches.handles())?;
        if old.events.muted && !old.events.is_behind() {
            return Ok(());
        }

        let end = |world: &Self| world.ended().map(|end| end.handle());
        let has_another_end = end(self) != end(old);
        let before =
            Predecessor { graph: &old.program.compiled().graph, state: &old.state, events: &old.events };
        self.events.owe_difference(before, &self.state, has_another_end)?;
        let old_keys = map_of(old.state.tables.iter().map(|rows| (rows.key, ())))?;
        self.inherit_told_values(old, |key| old_keys.contains_key(&key))?;

        while self.events.has_room()
            && let Some(event) = self.next_owed_event()
        {
            self.events.queue.push_back(event);
        }
        self.events.append_faults(faults);
        Ok(())
    }
}
