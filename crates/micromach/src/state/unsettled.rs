//! Instances that actions have begun and ended, before the rows are put in order again.
//!
//! While actions run no row moves, so that an index names one instance throughout and undoing is cheap.
//! An instance that ends keeps its row, and one that begins gets a row after all others.

use super::marks::Marks;
use super::{Row, Rows, State};
use crate::error::Error;
use crate::graph::TableId;
use crate::memory::make_room;

/// A row's index plus 1, so that 0 stands for none.
pub(crate) type Link = u32;

#[derive(Debug, Default)]
pub(crate) struct Unsettled {
    pub ended: Marks,
    /// How many of the last rows are out of order. Only those of a nested table can be.
    pub appended: u32,
    /// How many of the last rows were begun by the action under way.
    pub tentative: u32,
    /// For each row of the outer table, its first and its last appended row.
    pub chains: Vec<[Link; 2]>,
    /// For each appended row, the next of the same pool.
    pub next: Vec<Link>,
}

impl State {
    /// Lets actions begin and end instances in all the reserved rows of a table.
    pub(crate) fn fit_unsettled(&mut self, table: TableId) -> Result<(), Error> {
        let (parents, rows) = (self.tables[self.tables[table].parent].stride, &mut self.tables[table]);
        rows.unsettled.ended.fit(rows.stride as u32)?;
        if rows.depth > 1 {
            make_room(&mut rows.unsettled.next, rows.stride)?;
            make_room(&mut rows.unsettled.chains, parents)?;
        }
        Ok(())
    }

    /// Whether an action has ended a row's instance.
    #[inline]
    pub(crate) fn has_ended(&self, row: Row) -> bool {
        self.tables[row.table].unsettled.ended.contains(row.index)
    }

    /// Whether the action under way has begun a row's instance.
    pub(crate) fn may_be_undone(&self, row: Row) -> bool {
        let rows = &self.tables[row.table];
        row.index >= rows.len - rows.unsettled.tentative
    }

    /// Adds a row to the pool in `parent`, whose table has room for it. Gives what [`Self::pop_row`] needs.
    pub(crate) fn push_row(&mut self, table: TableId, parent: Row) -> (Row, Link) {
        let rows = &mut self.tables[table];
        let (row, unsettled) = (Row { table, index: rows.len }, &mut rows.unsettled);
        rows.len += 1;
        unsettled.tentative += 1;
        if rows.depth == 1 {
            return (row, 0);
        }
        let parent = parent.index as usize;
        unsettled.chains.resize(unsettled.chains.len().max(parent + 1), [0; 2]);
        let (link, [first, last]) = (row.index + 1, &mut unsettled.chains[parent]);
        let before = std::mem::replace(last, link);
        match before {
            0 => *first = link,
            _ => unsettled.next[(before + unsettled.appended - link) as usize] = link,
        }
        unsettled.next.push(0);
        unsettled.appended += 1;
        (row, before)
    }

    /// Takes back the last row that was added.
    pub(crate) fn pop_row(&mut self, row: Row, before: Link) {
        let (parent, rows) = (self.parent(row), &mut self.tables[row.table]);
        (rows.len, rows.made) = (rows.len - 1, rows.made - 1);
        rows.unsettled.tentative -= 1;
        if rows.depth == 1 {
            return;
        }
        let unsettled = &mut rows.unsettled;
        unsettled.next.pop();
        unsettled.appended -= 1;
        let [first, last] = &mut unsettled.chains[parent.index as usize];
        *last = before;
        match before {
            0 => *first = 0,
            _ => unsettled.next[(before + unsettled.appended - rows.len - 1) as usize] = 0,
        }
    }
}

impl Rows {
    /// Whether instances that have ended take up so much of the reserve that it is worth closing their gaps.
    #[inline]
    pub(crate) fn is_cluttered(&self) -> bool {
        self.unsettled.ended.len() > self.capacity() / 4
    }

    /// The first row that was appended to the pool in this row of the outer table.
    #[inline]
    pub(super) fn first_appended(&self, parent: u32) -> Option<u32> {
        self.unsettled.chains.get(parent as usize)?[0].checked_sub(1)
    }

    /// The row that was appended to the same pool after this one.
    #[inline]
    pub(super) fn next_appended(&self, row: u32) -> Option<u32> {
        self.unsettled.next[(row + self.unsettled.appended - self.len) as usize].checked_sub(1)
    }
}

impl Unsettled {
    /// Forgets which rows were appended to which pool.
    pub fn clear_chains(&mut self) {
        self.chains.clear();
        self.next.clear();
    }
}
