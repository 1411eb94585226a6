//! The instances of a pool, also while actions add and remove them.

use std::ops::Range;

use super::{Row, State};
use crate::graph::TableId;

/// A place among the rows of one table that lie in one row. It borrows nothing, so actions may change the
/// state meanwhile: it passes over the instances that have ended, and those that have begun since it was made.
#[derive(Clone, Copy, Debug)]
pub struct Members {
    table: TableId,
    outer: Row,
    /// The rows that are in order.
    next: u32,
    end: u32,
    /// The next that may belong among those that are not, unless it is `len` or more.
    appended: u32,
    len: u32,
}

impl State {
    /// The rows of `table` that are or lie in `outer`, and are alive.
    #[inline]
    pub fn members(&self, outer: Row, table: TableId) -> Members {
        let (Range { start: next, end }, rows) = (self.span(outer, table), &self.tables[table]);
        let appended = match &rows.unsettled {
            unsettled if unsettled.appended == 0 || outer.table == table || outer == Row::TOP => u32::MAX,
            unsettled if outer.table != rows.parent => rows.len - unsettled.appended,
            unsettled => {
                unsettled.chains.get(outer.index as usize).map_or(0, |chain| chain[0]).wrapping_sub(1)
            }
        };
        Members { table, outer, next, end, appended, len: rows.len }
    }
}

impl Members {
    /// The next that is alive.
    #[inline(always)]
    pub fn next(&mut self, state: &State) -> Option<Row> {
        while self.next < self.end {
            let row = Row { table: self.table, index: self.next };
            self.next += 1;
            if !state.has_ended(row) {
                return Some(row);
            }
        }
        if self.appended < self.len { self.next_appended(state) } else { None }
    }

    /// Passes over the rows whose cell in this column fails a test, as far as that is quick.
    #[inline(always)]
    pub(crate) fn skip_until(&mut self, state: &State, column: usize, test: impl Fn(i64) -> bool) {
        let cells = &state.tables[self.table].column(column)[self.next as usize..self.end as usize];
        self.next += cells.iter().take_while(|&&cell| !test(cell)).count() as u32;
    }

    fn next_appended(&mut self, state: &State) -> Option<Row> {
        let rows = &state.tables[self.table];
        while self.appended < self.len {
            let row = Row { table: self.table, index: self.appended };
            self.appended = match self.outer.table == rows.parent {
                true => rows.unsettled.next[(row.index + rows.unsettled.appended - rows.len) as usize]
                    .wrapping_sub(1),
                false => row.index + 1,
            };
            if !state.has_ended(row) && state.around(row, self.outer.table) == self.outer {
                return Some(row);
            }
        }
        None
    }

    /// All that are left, if they are neighbours.
    pub(crate) fn take_all(&mut self, state: &State) -> Option<Range<u32>> {
        let is_run = self.appended >= self.len && state.tables[self.table].unsettled.ended.is_empty();
        is_run.then(|| std::mem::replace(&mut self.next, self.end)..self.end)
    }
}
