//! Takes back the events of calls that are undone.

use super::Events;
use super::backlog::{Backlog, make_queue_room};
use crate::error::Error;
use crate::number::Faults;
use crate::state::State;

/// The events as a transaction found them. None is polled while it is open, so the queue only grows.
#[derive(Debug, Default)]
pub(crate) struct KeptEvents {
    queued: usize,
    backlog: Backlog,
    dropped: u64,
    faults: Faults,
}

/// What [`Events::silence`] has set aside.
pub(crate) struct Silence {
    was_muted: bool,
    was_behind: bool,
    faults: Faults,
}

impl KeptEvents {
    /// Grows to match the reserves.
    pub fn fit(&mut self, events: &Events, state: &State) -> Result<(), Error> {
        make_queue_room(&mut self.backlog.waiting, events.backlog.waiting.capacity())?;
        self.backlog.fit(state)
    }

    pub fn keep(&mut self, events: &Events) -> Result<(), Error> {
        (self.queued, self.dropped, self.faults) = (events.queue.len(), events.dropped, events.faults.get());
        self.backlog.clear();
        if events.is_behind() { self.backlog.copy_from(&events.backlog) } else { Ok(()) }
    }

    pub fn put_back(&self, events: &mut Events) {
        events.queue.truncate(self.queued);
        events.dropped = self.dropped;
        events.faults.set(self.faults);
        events.backlog.clear();
        if self.backlog.is_open {
            events.backlog.copy_from(&self.backlog).expect("it has held them before");
        }
    }
}

impl Events {
    /// Takes no event until [`Self::end_silence`], not even into a backlog.
    #[inline]
    pub(crate) fn silence(&mut self) -> Silence {
        Silence {
            was_muted: std::mem::replace(&mut self.muted, true),
            was_behind: std::mem::take(&mut self.backlog.is_open),
            faults: self.faults.get(),
        }
    }

    #[inline]
    pub(crate) fn end_silence(&mut self, silence: Silence) {
        (self.muted, self.backlog.is_open) = (silence.was_muted, silence.was_behind);
        self.faults.set(silence.faults);
    }
}
