//! The registers of the routine that is running, and how the top level's cells get in and out of them.

#![allow(unsafe_code, reason = "checking each register's index makes a step a third slower")]

use std::ops::{Index, IndexMut};

use super::routine::Routine;
use crate::graph::Id;
use crate::ir::{Cell, Function, ValueId};
use crate::state::Rows;

/// There is one for each of the routine's values. Only that routine's code runs while they are borrowed,
/// and [`assert_operands_have_registers`] has seen its operands, so no index is out of range.
pub(super) struct Registers<'a>(&'a mut [i64]);

pub(super) fn assert_operands_have_registers(ir: &Function) {
    for inst in &ir.insts {
        ir.accesses(&inst.op, |value, _| assert!(ir.words(value).all(|word| word.index() < ir.values.len())));
    }
}

impl<'a> Registers<'a> {
    #[inline(always)]
    pub fn of(routine: &Routine, all: &'a mut [i64]) -> Self {
        Self(&mut all[routine.first_register..][..routine.ir.values.len()])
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

/// So many cells are copied by one or two machine instructions.
const RUN: usize = 4;

/// Cells of the top level, each with its register.
#[derive(Debug, Default)]
pub(super) struct TopCells {
    /// The first of each [`RUN`] of neighbouring columns that have neighbouring registers.
    runs: Vec<(ValueId, u32)>,
    columns: Vec<(ValueId, u32)>,
    flags: Vec<(ValueId, u32)>,
    /// How many columns of cells and of flags there must be for these.
    needed: [usize; 2],
}

impl TopCells {
    pub fn push(&mut self, value: ValueId, cell: Cell) {
        let (list, needed, column) = match cell {
            Cell::Column(column) => (&mut self.columns, &mut self.needed[0], column),
            Cell::Flag(flag) => (&mut self.flags, &mut self.needed[1], flag.column),
        };
        list.push((value, column));
        *needed = (*needed).max(column as usize + 1);
    }

    pub fn join_neighbours(&mut self) {
        let columns = std::mem::take(&mut self.columns);
        for run in columns.chunk_by(|before, next| (before.0.0 + 1, before.1 + 1) == (next.0.0, next.1)) {
            let (whole, rest) = run.as_chunks::<RUN>();
            self.runs.extend(whole.iter().map(|run| run[0]));
            self.columns.extend(rest);
        }
    }

    #[inline(always)]
    pub fn load(&self, mut registers: Registers<'_>, top: &Rows) {
        let (cells, flags) = (&top.cells[..self.needed[0]], &top.flags[..self.needed[1]]);
        for &(value, column) in &self.columns {
            // SAFETY: `push` has counted the column in `needed`.
            registers[value] = unsafe { *cells.get_unchecked(column as usize) };
        }
        for &(value, column) in &self.flags {
            // SAFETY: as above.
            registers[value] = -i64::from(unsafe { *flags.get_unchecked(column as usize) });
        }
        for &(first, column) in &self.runs {
            // SAFETY: `push` has had each column of the run, and each value, which is one of this routine.
            unsafe { copy_run(cells, column, registers.0, first.0) };
        }
    }

    #[inline(always)]
    pub fn store(&self, registers: Registers<'_>, top: &mut Rows) {
        let (cells, flags) = (&mut top.cells[..self.needed[0]], &mut top.flags[..self.needed[1]]);
        for &(value, column) in &self.columns {
            // SAFETY: `push` has counted the column in `needed`.
            unsafe { *cells.get_unchecked_mut(column as usize) = registers[value] };
        }
        for &(value, column) in &self.flags {
            // SAFETY: as above.
            unsafe { *flags.get_unchecked_mut(column as usize) = registers[value] as u8 & 1 };
        }
        for &(first, column) in &self.runs {
            // SAFETY: `push` has had each column of the run, and each value, which is one of this routine.
            unsafe { copy_run(registers.0, first.0, cells, column) };
        }
    }
}

/// Adds a rate to a meter's cell, where `given` holds.
#[derive(Debug)]
pub(super) struct Tally {
    pub given: ValueId,
    pub rate: ValueId,
    pub column: u32,
}

/// The moves to meters that cannot fail. Nothing reads a meter, so they are made last, and straight in the cells.
#[derive(Debug, Default)]
pub(super) struct Tallies {
    all: Vec<Tally>,
    /// How many columns there must be for these.
    needed: usize,
}

impl Tallies {
    pub fn push(&mut self, tally: Tally) {
        self.needed = self.needed.max(tally.column as usize + 1);
        self.all.push(tally);
    }

    #[inline(always)]
    pub fn add(&self, registers: Registers<'_>, top: &mut Rows) {
        if self.all.is_empty() {
            return;
        }
        let cells = &mut top.cells[..self.needed];
        for it in &self.all {
            // SAFETY: `push` has counted the column in `needed`.
            let cell = unsafe { cells.get_unchecked_mut(it.column as usize) };
            *cell = cell.wrapping_add(registers[it.rate] & registers[it.given]);
        }
    }
}

/// # Safety
/// Both slices must have [`RUN`] numbers from their starts on.
#[inline(always)]
unsafe fn copy_run(from: &[i64], from_start: u32, to: &mut [i64], to_start: u32) {
    let run = |start: u32| start as usize..start as usize + RUN;
    // SAFETY: the caller sees to the ranges.
    unsafe { to.get_unchecked_mut(run(to_start)).copy_from_slice(from.get_unchecked(run(from_start))) }
}
