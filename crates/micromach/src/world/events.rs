//! The queue that a game polls.

use std::cell::Cell;
use std::collections::VecDeque;

use super::{Row, State, World};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::handle::{Instance, Node};
use crate::number::Faults;

/// Something that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The step in or after which it happened.
    pub step: u64,
    /// The node, instance pool, assertion or `end` concerned.
    pub node: Node,
    /// The spawned instance that began or ended, or else the one in which `node` lies.
    pub instance: Option<Instance>,
    /// That instance's tag, or 0.
    pub tag: u64,
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A watched value changed.
    Changed {
        /// The value before.
        old: i64,
        /// The value now.
        new: i64,
    },
    /// A watched node was active and, if its turn has flows, moved something.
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

/// A queue of fixed capacity, which counts what does not fit.
#[derive(Debug)]
pub(crate) struct Events {
    pub(crate) queue: VecDeque<Event>,
    pub(crate) capacity: usize,
    pub(crate) dropped: u64,
    pub(crate) muted: bool,
    /// Every fault since they were last cleared. Reading a value can add to them.
    pub(crate) faults: Cell<Faults>,
}

impl Events {
    pub(crate) fn new(capacity: usize) -> Result<Self, Error> {
        let mut queue = VecDeque::new();
        queue.try_reserve_exact(capacity).map_err(|_| Error::OutOfMemory)?;
        Ok(Self { queue, capacity, dropped: 0, muted: false, faults: Cell::default() })
    }

    /// A queue that holds nothing, and only collects faults.
    pub(crate) fn none() -> Self {
        Self { queue: VecDeque::new(), capacity: 0, dropped: 0, muted: true, faults: Cell::default() }
    }

    pub(crate) fn clear(&mut self) {
        self.queue.clear();
        self.dropped = 0;
    }

    /// `other` has the same capacity.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.queue.clear();
        self.queue.extend(&other.queue);
        (self.dropped, self.muted, self.faults) = (other.dropped, other.muted, other.faults.clone());
    }

    #[inline]
    pub(crate) fn push(&mut self, kind: EventKind, node: u64, state: &State, row: Row) {
        if !self.admits_another() {
            return;
        }
        let instance = state.instance(row);
        let tag = instance.map_or(0, |_| state.cell(row, TableLayout::TAG) as u64);
        self.queue.push_back(Event { kind, step: state.step, node: Node(node), instance, tag });
    }

    /// Whether the next event is to be queued. One that does not fit is counted.
    #[inline]
    fn admits_another(&mut self) -> bool {
        let is_full = self.queue.len() == self.capacity;
        self.dropped += u64::from(is_full && !self.muted);
        !is_full && !self.muted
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

    /// Reports faults at the top level.
    pub(crate) fn top_fault(&mut self, faults: Faults, node: u64, step: u64) {
        if self.is_new_fault(faults, node, step) && self.admits_another() {
            self.queue.push_back(Event {
                kind: EventKind::Fault(faults),
                step,
                node: Node(node),
                instance: None,
                tag: 0,
            });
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

impl World {
    /// Takes the oldest waiting event.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.report_member_changes();
        self.events.queue.pop_front()
    }

    /// How many events have not fitted in the queue since the world was started, reset, restored or loaded.
    pub fn dropped_events(&self) -> u64 {
        self.events.dropped
    }

    /// Stops or resumes the queueing of events, for frames that are being replayed. Faults still set their flags.
    pub fn mute_events(&mut self, muted: bool) {
        self.report_member_changes();
        self.events.muted = muted;
    }

    /// Every kind of fault since they were last cleared. A full queue cannot hide these.
    pub fn faults(&self) -> Faults {
        self.events.faults.get()
    }

    /// Forgets the faults so far.
    pub fn clear_faults(&mut self) {
        self.events.faults.take();
    }
}
