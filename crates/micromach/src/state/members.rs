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
    /// The next of those that must be found one by one, unless it is `len` or more.
    scattered: u32,
    len: u32,
}

impl State {
    /// The rows of `table` that are or lie in `outer`, and are alive, in the `ordered` order.
    #[inline]
    pub fn members(&self, outer: Row, table: TableId) -> Members {
        let (span, rows) = (self.span(outer, table), &self.tables[table]);
        let (Range { start: next, end }, scattered) = match outer.table {
            _ if rows.unsettled.appended == 0 || outer.table == table => (span, None),
            parent if parent == rows.parent => (span, rows.first_appended(outer.index)),
            _ => (0..0, self.row_after(outer, table, None)),
        };
        Members { table, outer, next, end, scattered: scattered.unwrap_or(u32::MAX), len: rows.len }
    }

    /// The first or the next row of `table` that is or lies in `outer`, going pool by pool. It may have ended.
    fn row_after(&self, outer: Row, table: TableId, last: Option<u32>) -> Option<u32> {
        if table == outer.table {
            return last.is_none().then_some(outer.index);
        }
        let rows = &self.tables[table];
        let parent_of = |index| self.parent(Row { table, index }).index;
        let (sorted, mut parent) = (rows.len - rows.unsettled.appended, last.map(parent_of));
        let mut next = last.and_then(|last| match last + 1 {
            next if next > sorted => rows.next_appended(last),
            next if next < sorted && parent_of(next) == parent_of(last) => Some(next),
            _ => rows.first_appended(parent_of(last)),
        });
        while next.is_none() {
            let index = self.row_after(outer, rows.parent, parent)?;
            next = self.span(Row { table: rows.parent, index }, table).next().or(rows.first_appended(index));
            parent = Some(index);
        }
        next
    }
}

impl Members {
    /// The next that is alive.
    #[inline(always)]
    pub fn next(&mut self, state: &State) -> Option<Row> {
        while self.next < self.end {
            let row = Row { table: self.table, index: self.next };
            if !state.has_ended(row) {
                self.next += 1;
                return Some(row);
            }
            self.next = state.tables[self.table].unsettled.ended.first_absent(self.next..self.end);
        }
        if self.scattered < self.len { self.next_scattered(state) } else { None }
    }

    /// Passes over the rows whose cell in this column fails a test, as far as that is quick.
    #[inline(always)]
    pub(crate) fn skip_until(&mut self, state: &State, column: usize, test: impl Fn(i64) -> bool) {
        let cells = &state.tables[self.table].column(column)[self.next as usize..self.end as usize];
        self.next += cells.iter().take_while(|&&cell| !test(cell)).count() as u32;
    }

    fn next_scattered(&mut self, state: &State) -> Option<Row> {
        while self.scattered < self.len {
            let row = Row { table: self.table, index: self.scattered };
            self.scattered = state.row_after(self.outer, self.table, Some(row.index)).unwrap_or(u32::MAX);
            if !state.has_ended(row) {
                return Some(row);
            }
        }
        None
    }

    /// All that are left, if they are neighbours.
    pub(crate) fn take_all(&mut self, state: &State) -> Option<Range<u32>> {
        let is_run = self.scattered >= self.len && state.tables[self.table].unsettled.ended.is_empty();
        is_run.then(|| std::mem::replace(&mut self.next, self.end)..self.end)
    }
}
