//! The queue that a game polls.

mod backlog;
mod handover;
mod undo;

use std::cell::Cell;
use std::collections::VecDeque;

use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::TableId;
use crate::handle::{Instance, Node};
use crate::number::Faults;
use crate::state::{Row, State};
use backlog::{Backlog, Ended, make_queue_room};
pub(crate) use handover::Predecessor;
pub(crate) use undo::KeptEvents;

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The step in or after which it happened; if it did not fit in the queue, that in which it is polled.
    pub step: u64,
    /// The node, instance pool, assertion or `end` concerned.
    pub node: Node,
    /// The spawned instance that began or ended, or else the one in which `node` lies.
    pub instance: Option<Instance>,
    /// That instance's tag, or 0.
    pub tag: u64,
}

impl Event {
    #[inline]
    pub(crate) fn at(kind: EventKind, node: u64, state: &State, row: Row) -> Self {
        let instance = state.instance(row);
        let tag = instance.map_or(0, |_| state.cell(row, TableLayout::TAG) as u64);
        Self { kind, step: state.step, node: Node(node), instance, tag }
    }
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A watched value changed. The two whole parts are equal if only a real pool's fraction changed, or if both are out of
    /// range; [`World::get_big`](crate::World::get_big) then gives the value.
    Changed {
        /// The value before.
        old: i64,
        /// The value now.
        new: i64,
    },
    /// A watched node was active and, if it has flows, moved something; or a watched action succeeded.
    Acted,
    /// An instance began.
    Began,
    /// An instance ended.
    Ended,
    /// An assertion is false; see [`Program::assertion`](crate::Program::assertion).
    AssertionFailed {
        /// Which of the assertions that share its name, from 0.
        nth: u32,
    },
    /// An `end` became true.
    EndReached,
    /// Something went wrong at a node or in a flow into it, and the game goes on.
    Fault(Faults),
}

/// A queue of fixed capacity, and a backlog for the news of the state that does not fit.
#[derive(Debug)]
pub(crate) struct Events {
    pub(crate) queue: VecDeque<Event>,
    pub(crate) capacity: usize,
    backlog: Backlog,
    pub(crate) dropped: u64,
    pub(crate) muted: bool,
    /// Every fault since they were last cleared. Reading a value can add to them.
    pub(crate) faults: Cell<Faults>,
}

impl Events {
    /// [`Self::fit`] must follow.
    pub(crate) fn new(capacity: usize) -> Result<Self, Error> {
        let mut events = Self { capacity, muted: false, ..Self::none() };
        make_queue_room(&mut events.queue, capacity)?;
        Ok(events)
    }

    /// A queue that holds nothing, and only collects faults.
    pub(crate) fn none() -> Self {
        let (queue, backlog, faults) = Default::default();
        Self { queue, capacity: 0, backlog, dropped: 0, muted: true, faults }
    }

    /// Grows the backlog to match the reserves.
    pub(crate) fn fit(&mut self, state: &State) -> Result<(), Error> {
        self.backlog.fit(state)
    }

    /// The same for one table.
    pub(crate) fn fit_table(&mut self, state: &State, table: TableId) -> Result<(), Error> {
        self.backlog.fit_table(state, table)
    }

    /// Makes room for a change of each watched value to follow a beginning that is told late.
    pub(crate) fn fit_watches(&mut self, count: usize) -> Result<(), Error> {
        make_queue_room(&mut self.backlog.waiting, count)
    }

    pub(crate) fn clear(&mut self) {
        self.queue.clear();
        self.backlog.clear();
        self.dropped = 0;
    }

    /// `other` has the same capacity, and its world the same program and reserves.
    pub(crate) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        self.queue.clear();
        self.queue.extend(&other.queue);
        (self.dropped, self.muted, self.faults) = (other.dropped, other.muted, other.faults.clone());
        self.backlog.copy_from(&other.backlog)
    }

    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        self.queue.len() < self.capacity
    }

    /// Whether news of the state must wait until polling has caught up.
    #[inline]
    pub(crate) fn is_behind(&self) -> bool {
        self.backlog.is_open
    }

    /// Takes any event but a change. An instance must be in its row when it is told to begin or end.
    #[inline]
    pub(crate) fn push(&mut self, kind: EventKind, node: u64, state: &State, row: Row) {
        if self.is_behind() || !(self.muted || self.has_room()) {
            self.push_late(kind, node, state, row);
        } else if !self.muted {
            self.queue.push_back(Event::at(kind, node, state, row));
        }
    }

    /// Muting hides nothing from a backlog that is open, since that is told from the state as it is.
    #[inline(never)]
    fn push_late(&mut self, kind: EventKind, node: u64, state: &State, row: Row) {
        let (event, is_heard) = (Event::at(kind, node, state, row), self.backlog.is_heard(state, row));
        let untold = &mut self.backlog.tables[row.table];
        match (kind, event.instance) {
            (EventKind::Began, Some(instance)) => _ = untold.first_unheard.get_or_insert(instance.serial()),
            (EventKind::Ended, Some(instance)) => {
                let reserve = state.tables[row.table].capacity();
                self.dropped +=
                    2 * u64::from(!untold.keep(Ended { instance, tag: event.tag }, is_heard, reserve));
            }
            (EventKind::EndReached, _) => self.backlog.owes_end = true,
            _ => return self.queue_or_drop(event, is_heard),
        }
        self.backlog.is_open = true;
    }

    /// For an event that leaves no trace in the state, and so cannot be told later.
    fn queue_or_drop(&mut self, event: Event, knows_instance: bool) {
        if self.muted {
            return;
        }
        if self.has_room() && knows_instance {
            self.queue.push_back(event);
        } else {
            self.dropped += 1;
        }
    }

    /// Calls `accept` and gives true, unless the change must wait until polling catches up.
    #[inline]
    pub(crate) fn take_change(&mut self, accept: impl FnOnce() -> Event) -> bool {
        if self.muted {
            accept();
        } else if self.has_room() {
            self.queue.push_back(accept());
        } else {
            self.backlog.is_open = true;
        }
        !self.is_behind()
    }

    #[inline]
    pub(crate) fn report(&self, faults: Faults) {
        self.faults.set(self.faults.get() | faults);
    }

    /// Reports faults, if there are any.
    #[inline]
    pub(crate) fn fault(&mut self, faults: Faults, node: u64, state: &State, row: Row) {
        if !faults.is_empty() {
            self.push_fault(faults, node, state, row);
        }
    }

    #[cold]
    fn push_fault(&mut self, faults: Faults, node: u64, state: &State, row: Row) {
        if self.is_new_fault(faults, node, state.step) {
            self.push(EventKind::Fault(faults), node, state, row);
        }
    }

    /// Sets the faults' flags. A whole crowd tends to make the same mistake, so its first member speaks for it.
    fn is_new_fault(&self, faults: Faults, node: u64, step: u64) -> bool {
        self.report(faults);
        self.queue
            .back()
            .is_none_or(|last| (last.kind, last.node.0, last.step) != (EventKind::Fault(faults), node, step))
    }
}
