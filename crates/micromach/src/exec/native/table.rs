//! Tells native code where the rows of each instance pool are.

use std::ptr::{null, null_mut};

use crate::error::Error;
use crate::exec::storage::Scratch;
use crate::memory::filled;
use crate::state::Rows;

#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Table {
    cells: *mut i64,
    flags: *mut u8,
    stride: i64,
    len: i64,
    words: *mut i64,
    truths: *mut i8,
    scratch_stride: i64,
    last_old: i64,
    ended_count: i64,
    appended: i64,
    chain_count: i64,
    ended: *const u64,
    chains: *const [u32; 2],
    links: *const u32,
    hint: i64,
}

/// They are filled in anew whenever native code is entered or answered, so none of its pointers is stale.
#[derive(Debug)]
pub(in crate::exec) struct Tables(Vec<Table>);

// SAFETY: the pointers are followed only while the world that they point into is borrowed.
unsafe impl Send for Tables {}

impl Table {
    const EMPTY: Self = Self {
        cells: null_mut(),
        flags: null_mut(),
        stride: 0,
        len: 0,
        words: null_mut(),
        truths: null_mut(),
        scratch_stride: 0,
        last_old: 0,
        ended_count: 0,
        appended: 0,
        chain_count: 0,
        ended: null(),
        chains: null(),
        links: null(),
        hint: 0,
    };

    #[inline(always)]
    fn show(&mut self, rows: &mut Rows) {
        (self.cells, self.flags) = (rows.cells.as_mut_ptr(), rows.flags.as_mut_ptr());
        (self.stride, self.len) = (rows.stride as i64, rows.len.into());
    }
}

impl Tables {
    pub fn new(count: usize) -> Result<Self, Error> {
        filled(Table::EMPTY, count).map(Self)
    }

    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "zipping divides by the size of each item")]
    pub(super) fn for_step(&mut self, tables: &mut [Rows], scratch: &mut [Scratch]) -> *mut Table {
        for index in 1..self.0.len() {
            let (table, rows, scratch) = (&mut self.0[index], &mut tables[index], &mut scratch[index]);
            table.show(rows);
            (table.words, table.truths) = (scratch.words.as_mut_ptr(), scratch.truths.as_mut_ptr());
            table.scratch_stride = scratch.capacity as i64;
        }
        self.0.as_mut_ptr()
    }

    /// `made` has how many rows had been made in each table when the step began.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "zipping divides by the size of each item")]
    pub(super) fn for_actions(&mut self, tables: &mut [Rows], made: &[u64]) -> *mut Table {
        for index in 1..self.0.len() {
            let (table, rows, made) = (&mut self.0[index], &mut tables[index], made[index]);
            table.show(rows);
            let unsettled = &rows.unsettled;
            (table.ended_count, table.appended) = (unsettled.ended.len().into(), unsettled.appended.into());
            table.last_old = made as i64;
            if table.ended_count | table.appended != 0 {
                (table.ended, table.links) = (unsettled.ended.words().as_ptr(), unsettled.next.as_ptr());
                (table.chains, table.chain_count) =
                    (unsettled.chains.as_ptr(), unsettled.chains.len() as i64);
            }
        }
        self.0.as_mut_ptr()
    }
}
