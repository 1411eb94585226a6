//! What a state held when a transaction began, kept as it changes.
//!
//! Whoever is about to change a cell calls a `keep` method first. Single cells go into a log. A table whose rows move,
//! or that a step may change anywhere, is copied once and logged no further. So to undo is to put back the copies, and
//! then the log from its end: no row had moved when an entry was made. Rows that have begun since need no keeping.

use std::ops::Range;

use super::batches::Newest;
use super::{Row, Rows, State};
use crate::compile::{Compiled, Flag};
use crate::error::Error;
use crate::graph::{IdVec, TableId};
use crate::memory::{make_room, zeroed};

/// The log takes at least so many entries before tables are copied in its place.
const SHORTEST_LOG: usize = 256;

/// What one place in a row held.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Old {
    Cell(u32, i64),
    Flag(Flag, bool),
    History(u32, u8),
    /// Of a delay, by its place among its table's.
    Batch(u32, Newest),
}

#[derive(Debug)]
pub(crate) struct Undo {
    log: Vec<(Row, Old)>,
    /// With so many entries, copying the tables costs no more than the logging has.
    longest_log: usize,
    tables: IdVec<TableId, Kept>,
    step: u64,
    waves: u64,
}

#[derive(Debug)]
struct Kept {
    /// Its `len` and `made` are always those of the beginning, and the rest once it has been copied.
    rows: Rows,
    is_copied: bool,
    /// Whether each delay's batches have been copied, and those that have.
    is_delay_copied: Vec<bool>,
    copied_delays: Vec<usize>,
}

impl Undo {
    pub fn new(model: &Compiled) -> Result<Self, Error> {
        let tables = IdVec::try_of(model.graph.tables.ids().map(|table| {
            let is_delay_copied = zeroed(model.layout.tables[table].delays.len(), 1)?;
            let mut copied_delays = Vec::new();
            make_room(&mut copied_delays, is_delay_copied.len())?;
            Ok(Kept { rows: Rows::new(model, table)?, is_copied: false, is_delay_copied, copied_delays })
        }))?;
        Ok(Self { log: Vec::new(), longest_log: 0, tables, step: 0, waves: 0 })
    }

    /// Grows to match the reserves, while it keeps nothing. One action may note so many `changes`.
    #[inline]
    pub fn fit(&mut self, state: &State, changes: usize) -> Result<(), Error> {
        let mut cells = 0;
        for (kept, rows) in self.tables.iter_mut().zip(&state.tables) {
            kept.rows.make_room_for(rows)?;
            cells += rows.cells.len();
        }
        self.longest_log = SHORTEST_LOG + cells / 8;
        make_room(&mut self.log, self.longest_log + changes)
    }

    /// Starts to keep a state, which it fits.
    #[inline]
    pub fn start(&mut self, state: &State) {
        self.log.clear();
        (self.step, self.waves) = (state.step, state.waves);
        for (kept, rows) in self.tables.iter_mut().zip(&state.tables) {
            (kept.rows.len, kept.rows.made, kept.is_copied) = (rows.len, rows.made, false);
            kept.copied_delays.drain(..).for_each(|delay| kept.is_delay_copied[delay] = false);
        }
    }

    /// Puts a state back, and names each cell that it changes to `touch`. If it gives true, it has changed more.
    pub fn apply(&self, model: &Compiled, state: &mut State, mut touch: impl FnMut(TableId, usize)) -> bool {
        let mut has_changed_more = false;
        (state.step, state.waves) = (self.step, self.waves);
        for ((table, kept), rows) in self.tables.entries().zip(state.tables.iter_mut()) {
            has_changed_more |= kept.is_copied || rows.made != kept.rows.made;
            if !kept.is_copied && rows.len > kept.rows.len {
                rows.release_batches(kept.rows.len..rows.len);
            }
            (rows.len, rows.made) = (kept.rows.len, kept.rows.made);
            if kept.is_copied {
                rows.copy_cells_of(&kept.rows);
                // The copy may have been made within a wave. Between calls no action is due.
                for (_, flags) in &model.agenda.by_table[table] {
                    (0..rows.len).for_each(|row| rows.set_flag(flags.due, row, false));
                }
            }
            kept.copied_delays.iter().for_each(|&delay| rows.copy_delay_of(&kept.rows, delay));
        }
        for &(row, old) in self.log.iter().rev() {
            match old {
                Old::Cell(column, value) => {
                    *state.cell_mut(row, column as usize) = value;
                    touch(row.table, column as usize);
                }
                Old::Flag(flag, is_on) => state.set_flag(row, flag, is_on),
                Old::History(column, bits) => {
                    state.tables[row.table].history_column_mut(column as usize)[row.index as usize] = bits
                }
                Old::Batch(delay, newest) => {
                    state.tables[row.table].cut_back_delay(delay as usize, row.index, newest)
                }
            }
        }
        has_changed_more
    }

    /// Follows a table from which a watch has taken its pair of columns.
    pub fn drop_seen(&mut self, table: TableId, watch: usize) {
        self.tables[table].rows.drop_seen(watch);
    }

    #[inline]
    fn needs(&self, row: Row) -> bool {
        let kept = &self.tables[row.table];
        !kept.is_copied && row.index < kept.rows.len
    }
}

impl Kept {
    #[inline(never)]
    fn copy(&mut self, rows: &Rows) {
        if !std::mem::replace(&mut self.is_copied, true) {
            self.rows.copy_cells_of(rows);
            (0..self.is_delay_copied.len()).for_each(|delay| self.copy_delay(rows, delay));
        }
    }

    #[inline(never)]
    fn copy_delay(&mut self, rows: &Rows, delay: usize) {
        if !std::mem::replace(&mut self.is_delay_copied[delay], true) {
            self.copied_delays.push(delay);
            self.rows.copy_delay_of(rows, delay);
        }
    }
}

/// Each does nothing unless a transaction is open.
impl State {
    #[inline(always)]
    pub(crate) fn is_kept(&self) -> bool {
        self.undo.is_some()
    }

    #[inline(always)]
    pub(crate) fn keep_cell(&mut self, row: Row, column: usize) {
        self.keep(row.table, row.index..row.index + 1, |rows, index| {
            Old::Cell(column as u32, rows.cell(column, index))
        });
    }

    #[inline(always)]
    pub(crate) fn keep_flag(&mut self, row: Row, flag: Flag) {
        self.keep(row.table, row.index..row.index + 1, |rows, index| Old::Flag(flag, rows.flag(flag, index)));
    }

    #[inline(always)]
    pub(crate) fn keep_history(&mut self, row: Row, column: usize) {
        self.keep(row.table, row.index..row.index + 1, |rows, index| {
            Old::History(column as u32, rows.history_column(column)[index as usize])
        });
    }

    /// Keeps one place in each of some rows.
    #[inline(always)]
    pub(crate) fn keep(&mut self, table: TableId, span: Range<u32>, old: impl Fn(&Rows, u32) -> Old) {
        let Some(undo) = self.undo.as_deref_mut() else { return };
        let (kept, rows) = (&mut undo.tables[table], &self.tables[table]);
        let span = span.start..span.end.min(if kept.is_copied { 0 } else { kept.rows.len });
        if undo.log.len() + span.len() <= undo.longest_log {
            undo.log.extend(span.map(|index| (Row { table, index }, old(rows, index))));
        } else if !span.is_empty() {
            kept.copy(rows);
        }
    }

    /// Keeps what places held before changes that have been made already, the earliest first.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`], if there are more than it was fitted for. The caller then takes them back.
    pub(crate) fn keep_changed(
        &mut self,
        changes: impl Iterator<Item = (Row, Old)>,
        most: usize,
    ) -> Result<(), Error> {
        let Some(undo) = &mut self.undo else { return Ok(()) };
        let start = undo.log.len();
        for change in changes {
            if undo.needs(change.0) {
                make_room(&mut undo.log, start + most)?;
                undo.log.push(change);
            }
        }
        if undo.log.len() > undo.longest_log {
            self.keep_all();
        }
        Ok(())
    }

    /// Keeps a delay before something enters it in some rows. `delay` is its place among its table's.
    #[inline(always)]
    pub(crate) fn keep_entry(&mut self, table: TableId, span: Range<u32>, delay: usize) {
        let Some(undo) = &self.undo else { return };
        let (kept, batches) = (&undo.tables[table], &self.tables[table].delays[delay]);
        // A delay is copied before it can outgrow the room for its copy.
        if kept.is_delay_copied[delay] || batches.len() + span.len() > kept.rows.delays[delay].capacity() {
            self.keep_delay(table, delay);
        } else {
            self.keep(table, span, |rows, row| Old::Batch(delay as u32, rows.newest_batch(delay, row)));
        }
    }

    /// Gives the open transaction room for as many batches as a rehearsal within it may leave slots for.
    #[inline]
    pub(crate) fn fit_kept_delays(&mut self) -> Result<(), Error> {
        let kept = self.undo.iter_mut().flat_map(|undo| undo.tables.iter_mut());
        kept.zip(&self.tables).try_for_each(|(kept, rows)| kept.rows.make_room_for_batches_of(rows))
    }

    /// Keeps all the batches of a delay.
    #[inline(always)]
    pub(crate) fn keep_delay(&mut self, table: TableId, delay: usize) {
        if let Some(undo) = &mut self.undo {
            undo.tables[table].copy_delay(&self.tables[table], delay);
        }
    }

    #[inline(always)]
    pub(crate) fn keep_table(&mut self, table: TableId) {
        if let Some(undo) = &mut self.undo {
            undo.tables[table].copy(&self.tables[table]);
        }
    }

    #[inline(always)]
    pub(crate) fn keep_all(&mut self) {
        if let Some(undo) = &mut self.undo {
            undo.tables.iter_mut().zip(&self.tables).for_each(|(kept, rows)| kept.copy(rows));
        }
    }
}
