//! The registers of the routine that is running, and how the top level's cells get in and out of them.

#![allow(unsafe_code, reason = "checking each register's index makes a step a third slower")]

use std::ops::{Index, IndexMut};

use super::routine::Routine;
use crate::graph::Id;
use crate::ir::{Cell, ValueId};
use crate::state::Rows;

/// There is one for each of the routine's values. Only that routine's code runs while they are borrowed,
/// and the builder numbers a function's values itself, so no index is out of range.
pub(super) struct Registers<'a>(&'a mut [i64]);

impl<'a> Registers<'a> {
    #[inline(always)]
    pub fn of(routine: &Routine, all: &'a mut [i64]) -> Self {
        Self(&mut all[routine.first_register..][..routine.register_count()])
    }

    /// The same registers, in a local that the compiler can keep in the processor's own.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Registers<'_> {
        Registers(self.0)
    }
}

impl Index<ValueId> for Registers<'_> {
    type Output = i64;

    #[inline(always)]
    fn index(&self, id: ValueId) -> &i64 {
        // SAFETY: see the type. A debug build, and so every test, checks the index all the same.
        unsafe { self.0.get_unchecked(id.index()) }
    }
}

impl IndexMut<ValueId> for Registers<'_> {
    #[inline(always)]
    fn index_mut(&mut self, id: ValueId) -> &mut i64 {
        // SAFETY: as above.
        unsafe { self.0.get_unchecked_mut(id.index()) }
    }
}

/// Cells of the top level, each with its register.
#[derive(Debug, Default)]
pub(super) struct TopCells {
    /// Neighbouring columns that have neighbouring registers: the first of each, and their number.
    runs: Vec<(usize, usize, usize)>,
    columns: Vec<(ValueId, u32)>,
    flags: Vec<(ValueId, u32)>,
}

impl TopCells {
    /// Fewer cells than this are quicker to copy one by one.
    const MIN_RUN: usize = 4;

    pub fn push(&mut self, value: ValueId, cell: Cell) {
        match cell {
            Cell::Column(column) => self.columns.push((value, column)),
            Cell::Flag(flag) => self.flags.push((value, flag.column)),
        }
    }

    pub fn join_neighbours(&mut self) {
        let columns = std::mem::take(&mut self.columns);
        for run in columns.chunk_by(|before, next| (before.0.0 + 1, before.1 + 1) == (next.0.0, next.1)) {
            match run.len() {
                Self::MIN_RUN.. => self.runs.push((run[0].0.index(), run[0].1 as usize, run.len())),
                _ => self.columns.extend(run),
            }
        }
    }

    #[inline(always)]
    pub fn load(&self, mut registers: Registers<'_>, top: &Rows) {
        let (cells, flags) = (&top.cells[..], &top.flags[..]);
        for &(first, column, len) in &self.runs {
            registers.0[first..][..len].copy_from_slice(&cells[column..][..len]);
        }
        for &(value, column) in &self.columns {
            registers[value] = cells[column as usize];
        }
        for &(value, column) in &self.flags {
            registers[value] = -i64::from(flags[column as usize]);
        }
    }

    #[inline(always)]
    pub fn store(&self, registers: Registers<'_>, top: &mut Rows) {
        let (cells, flags) = (&mut top.cells[..], &mut top.flags[..]);
        for &(first, column, len) in &self.runs {
            cells[column..][..len].copy_from_slice(&registers.0[first..][..len]);
        }
        for &(value, column) in &self.columns {
            cells[column as usize] = registers[value];
        }
        for &(value, column) in &self.flags {
            flags[column as usize] = registers[value] as u8 & 1;
        }
    }
}
