//! What a full queue still owes the game.
//!
//! Once an event about the state finds no room, none is queued until polling has caught up. The state
//! itself says which instances have begun and which values have changed, so only ended instances are kept.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::{Event, EventKind, Events};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::{Graph, Id, IdVec, TableId};
use crate::handle::{Instance, Node};
use crate::memory::make_room;
use crate::state::{Row, Rows, State};

#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// Whether anything may be owed.
    pub(super) is_open: bool,
    /// What goes first: instances that ended in or before a reload, whose tables may be gone, and the changes of
    /// an instance whose beginning has just been told.
    pub(super) waiting: VecDeque<Event>,
    pub(super) tables: IdVec<TableId, Untold>,
    pub(super) owes_end: bool,
}

/// What the game has yet to hear of one instance table.
#[derive(Debug, Default)]
pub(super) struct Untold {
    /// The game has heard of every instance with a lower serial begin, and of no other.
    pub(super) first_unheard: Option<u64>,
    /// First come those that the game has heard begin. They were all alive at once, so the table's
    /// reserve has room for them. Those that began unheard may have the rest of the room.
    pub(super) ended: VecDeque<Ended>,
    /// How many of `ended` the game has heard begin.
    pub(super) heard: usize,
    /// The unheard rows of a nested table, youngest first. Its own order is not that of the serials.
    unheard_rows: Vec<u32>,
    /// The table's `made` and `len` when `unheard_rows` was filled. Rows cannot move while both stay.
    listed_at: Option<(u64, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ended {
    pub(super) instance: Instance,
    pub(super) tag: u64,
}

impl Ended {
    pub(crate) fn event(self, kind: EventKind, pool: u64, step: u64) -> Event {
        Event { kind, step, node: Node(pool), instance: Some(self.instance), tag: self.tag }
    }
}

pub(crate) fn make_queue_room<T>(queue: &mut VecDeque<T>, total: usize) -> Result<(), Error> {
    queue.try_reserve_exact(total.saturating_sub(queue.len())).map_err(|_| Error::OutOfMemory)
}

impl Backlog {
    /// Grows to match the reserves.
    pub(crate) fn fit(&mut self, state: &State) -> Result<(), Error> {
        if self.tables.is_empty() {
            self.tables = state.tables.try_map(|_| Untold::default())?;
        }
        state.tables.ids().skip(1).try_for_each(|table| self.fit_table(state, table))
    }

    pub(crate) fn fit_table(&mut self, state: &State, table: TableId) -> Result<(), Error> {
        // A queue that holds nothing has no tables.
        let (Some(untold), rows) = (self.tables.get_mut(table.index()), &state.tables[table]) else {
            return Ok(());
        };
        make_queue_room(&mut untold.ended, rows.capacity() as usize)?;
        make_room(&mut untold.unheard_rows, if rows.depth > 1 { rows.capacity() as usize } else { 0 })
    }

    pub(crate) fn clear(&mut self) {
        if std::mem::take(&mut self.is_open) {
            self.waiting.clear();
            self.owes_end = false;
            for untold in self.tables.iter_mut() {
                untold.ended.clear();
                (untold.first_unheard, untold.heard, untold.listed_at) = (None, 0, None);
            }
        }
    }

    /// `other` belongs to a world with the same reserves.
    pub(crate) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        self.clear();
        (self.is_open, self.owes_end) = (other.is_open, other.owes_end);
        make_queue_room(&mut self.waiting, other.waiting.len())?;
        self.waiting.extend(&other.waiting);
        for (untold, other) in self.tables.iter_mut().zip(&other.tables) {
            make_queue_room(&mut untold.ended, other.ended.len())?;
            untold.ended.extend(&other.ended);
            (untold.first_unheard, untold.heard) = (other.first_unheard, other.heard);
        }
        Ok(())
    }

    /// Whether the game has heard of the row's instance begin, or will from the queue.
    pub(crate) fn is_heard(&self, state: &State, row: Row) -> bool {
        let first_unheard = self.tables[row.table].first_unheard;
        first_unheard.is_none_or(|first| (state.cell(row, TableLayout::SERIAL) as u64) < first)
    }
}

impl Untold {
    /// Gives whether all fitted. If not, one instance that began unheard is left out.
    pub(crate) fn keep(&mut self, ended: Ended, is_heard: bool, reserve: u32) -> bool {
        let is_full = self.ended.len() >= reserve as usize && self.ended.len() > self.heard;
        if is_full {
            self.ended.pop_back();
        }
        if is_heard || self.ended.len() < reserve as usize {
            self.ended.push_back(ended);
        } else {
            return false;
        }
        if is_heard {
            self.ended.swap(self.heard, self.ended.len() - 1);
            self.heard += 1;
        }
        !is_full
    }

    /// An instance that began unheard is told to begin, and then to end.
    fn next_ended(&mut self) -> Option<(EventKind, Ended)> {
        let ended = *self.ended.front()?;
        if self.heard == 0 {
            self.heard = 1;
            return Some((EventKind::Began, ended));
        }
        self.ended.pop_front();
        self.heard -= 1;
        Some((EventKind::Ended, ended))
    }

    /// The row of the oldest instance that is alive and unheard, which now counts as heard.
    fn next_begun(&mut self, rows: &Rows) -> Option<u32> {
        let (first, serials) = (self.first_unheard? as i64, rows.column(TableLayout::SERIAL));
        let row = if rows.depth == 1 {
            Some(serials.partition_point(|&serial| serial < first) as u32).filter(|&row| row < rows.len)
        } else {
            if self.listed_at.replace((rows.made, rows.len)) != Some((rows.made, rows.len)) {
                self.unheard_rows.clear();
                self.unheard_rows.extend((0..rows.len).filter(|&row| serials[row as usize] >= first));
                self.unheard_rows.sort_unstable_by_key(|&row| Reverse(serials[row as usize]));
            }
            self.unheard_rows.pop()
        };
        self.first_unheard = row.map(|row| serials[row as usize] as u64 + 1);
        row
    }
}

impl Events {
    /// The next owed event of an instance: first those that ended, then those that began. With one that began
    /// and is alive comes its row.
    pub(crate) fn next_owed_instance(
        &mut self,
        graph: &Graph,
        state: &State,
    ) -> Option<(Event, Option<Row>)> {
        let backlog = &mut self.backlog;
        if let Some(event) = backlog.waiting.pop_front() {
            return Some((Event { step: state.step, ..event }, None));
        }
        let pools = || graph.tables.entries().filter_map(|(id, it)| Some((id, graph.nodes[it.pool?].handle)));
        let ended = pools().find_map(|(table, pool)| {
            let (kind, ended) = backlog.tables[table].next_ended()?;
            Some((ended.event(kind, pool, state.step), None))
        });
        ended.or_else(|| {
            pools().find_map(|(table, pool)| {
                let row = Row { table, index: backlog.tables[table].next_begun(&state.tables[table])? };
                Some((Event::at(EventKind::Began, pool, state, row), Some(row)))
            })
        })
    }

    /// Adds an event to those that wait in line. They go before all that the state itself says is owed.
    pub(crate) fn owe_first(&mut self, event: Event) {
        self.backlog.waiting.push_back(event);
    }

    /// Whether an `end` was still to be told. It no longer is.
    pub(crate) fn take_owed_end(&mut self) -> bool {
        std::mem::take(&mut self.backlog.owes_end)
    }

    /// Goes back to queueing, now that nothing is owed.
    pub(crate) fn close_backlog(&mut self) {
        self.backlog.clear();
    }
}
