//! The instances of a pool, also while actions add and remove them.

use std::ops::Range;

use super::{Row, State};
use crate::graph::TableId;

/// A place among the rows of one table that lie in one row. It borrows nothing, so the state may change meanwhile.
#[derive(Clone, Copy, Debug)]
pub struct Members {
    table: TableId,
    next: u32,
    end: u32,
}

impl State {
    /// The rows of `table` that are or lie in `row`, and are alive.
    #[inline]
    pub fn members(&self, row: Row, table: TableId) -> Members {
        let Range { start, end } = self.span(row, table);
        Members { table, next: start, end }
    }
}

impl Members {
    /// The next that is alive.
    #[inline]
    pub fn next(&mut self, _: &State) -> Option<Row> {
        self.next += 1;
        (self.next <= self.end).then_some(Row { table: self.table, index: self.next - 1 })
    }

    /// All that are left, if they are neighbours.
    pub(crate) fn take_all(&mut self, _: &State) -> Option<Range<u32>> {
        Some(std::mem::replace(&mut self.next, self.end)..self.end)
    }
}
