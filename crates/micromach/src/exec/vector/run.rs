//! Runs a vector program, a block of rows at a time.

use std::ops::Range;

use super::kernels::{self, Amounts};
use super::lane::Lane;
use super::program::{Instruction, Kernel, Operand, Program, Slot};
use super::ranges::{self, Width};
use super::tier::kernel;
use super::{ALIGNMENT, Assumptions};
use crate::compile::TableLayout;
use crate::exec::machine::Machine;
use crate::exec::registers::Registers;
use crate::exec::routine::Section;
use crate::exec::storage::Home;
use crate::graph::TableId;
use crate::ir::Lot;
use crate::state::Row;

/// Ranges only grow, so after this many runs in wide lanes they are found anew.
const RUNS_BEFORE_NARROWING: u32 = 256;

/// The slots of one block.
pub(super) struct Block<'a, L> {
    pub lanes: &'a mut [L],
    pub stride: usize,
    pub table: TableId,
    pub rows: Range<usize>,
}

/// The slots that a kernel may read: all but that of its result.
struct Inputs<'a, L> {
    before: &'a [L],
    after: &'a [L],
    stride: usize,
    len: usize,
}

impl<L: Lane> Block<'_, L> {
    #[inline(always)]
    pub fn slot(&self, slot: Slot) -> &[L] {
        &self.lanes[slot.0 as usize * self.stride..][..self.rows.len()]
    }

    #[inline(always)]
    fn split(&mut self, out: Slot) -> (&mut [L], Inputs<'_, L>) {
        let (before, rest) = self.lanes.split_at_mut(out.0 as usize * self.stride);
        let (out, after) = rest.split_at_mut(self.stride);
        (&mut out[..self.rows.len()], Inputs { before, after, stride: self.stride, len: self.rows.len() })
    }

    /// The lanes of one slot to change, and an operand that is not that slot.
    pub fn with_operand(
        &mut self,
        out: Slot,
        operand: Operand,
        registers: &Registers<'_>,
    ) -> (&mut [L], Amounts<'_, L>) {
        let (lanes, inputs) = self.split(out);
        (lanes, inputs.operand(operand, registers))
    }
}

impl<'a, L: Lane> Inputs<'a, L> {
    #[inline(always)]
    fn slot(&self, slot: Slot) -> &'a [L] {
        let start = slot.0 as usize * self.stride;
        let from = start
            .checked_sub(self.before.len() + self.stride)
            .map_or_else(|| &self.before[start..], |it| &self.after[it..]);
        &from[..self.len]
    }

    #[inline(always)]
    fn operand(&self, operand: Operand, registers: &Registers<'_>) -> Amounts<'a, L> {
        match operand {
            Operand::Slot(slot) => Amounts::Each(self.slot(slot)),
            Operand::Constant(value) => Amounts::Same(L::narrow(value)),
            Operand::Uniform(value, _) => Amounts::Same(L::narrow(registers[value])),
        }
    }
}

impl Machine<'_, '_> {
    pub(in crate::exec) fn run_vectors(
        &mut self,
        registers: &mut Registers<'_>,
        section: &Section,
        program: &Program,
        rows: Range<u32>,
    ) {
        if program.unlimited.iter().any(|&limit| registers[limit] != i64::MAX) {
            return self.run_one_by_one(registers, section, rows);
        }
        let mut memory = std::mem::take(&mut self.memory.vectors);
        let (assumed, capacity) =
            (&mut memory.assumptions[program.index], self.memory.scratch[section.table].capacity);
        assumed.runs += u32::from(assumed.width != Some(Width::Short));
        if assumed.runs > RUNS_BEFORE_NARROWING || assumed.width == Some(Width::TooWide) {
            assumed.inputs.fill(ranges::Range::default());
            (assumed.width, assumed.runs) = (None, 0);
        }
        let (mut rows, table) = (rows.start as usize..rows.end as usize, section.table);
        while !rows.is_empty() {
            for &(value, input) in &program.uniforms {
                assumed.admit(input, registers[value]);
            }
            let width = *assumed
                .width
                .get_or_insert_with(|| ranges::judge(program, &assumed.inputs, &mut memory.ranges));
            let lanes = &mut memory.lanes;
            rows.start += match width {
                Width::Short => self.run_block(
                    registers,
                    program,
                    assumed,
                    block(&mut lanes.0, program, capacity, table, &rows),
                ),
                Width::Int => self.run_block(
                    registers,
                    program,
                    assumed,
                    block(&mut lanes.1, program, capacity, table, &rows),
                ),
                Width::Long => self.run_block(
                    registers,
                    program,
                    assumed,
                    block(&mut lanes.2, program, capacity, table, &rows),
                ),
                Width::TooWide => {
                    // Only the rows near a huge number need to go one by one.
                    let len = rows.len().min(program.stride(size_of::<i16>(), capacity));
                    self.run_one_by_one(registers, section, rows.start as u32..(rows.start + len) as u32);
                    assumed.inputs.fill(ranges::Range::default());
                    assumed.width = None;
                    len
                }
            };
        }
        self.memory.vectors = memory;
    }

    /// Gives how many rows it has done, which is none if an assumption failed.
    fn run_block<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        program: &Program,
        assumed: &mut Assumptions,
        mut block: Block<'_, L>,
    ) -> usize {
        for (place, &Instruction { ref kernel, out, guard }) in program.code.iter().enumerate() {
            // It checks all loads, or all other assumptions, before it starts again, and does not for each.
            if assumed.width.is_none() && (place == program.loads || place >= program.assuming) {
                return 0;
            } else if guard.is_some_and(|guard| registers[guard] == 0) {
                continue;
            }
            let (tier, table, rows) = (self.memory.tier, block.table, block.rows.clone());
            let (out, inputs) = block.split(out);
            match *kernel {
                Kernel::Load(home, from, input) => {
                    self.load(out, home, (from, table), rows, input.map(|it| (it, &mut *assumed)))
                }
                Kernel::Copy(x) => match inputs.operand(x, registers) {
                    Amounts::Each(x) => out.copy_from_slice(x),
                    Amounts::Same(x) => kernel!(tier, out => out.fill(x)),
                },
                Kernel::Binary(kind, x, y) => {
                    let (x, y) = (inputs.slot(x), inputs.operand(y, registers));
                    kernel!(tier, out => kernels::binary(kind, out, x, y));
                }
                Kernel::Ternary(kind, x, y, z) => {
                    let (x, y, z) = (inputs.slot(x), inputs.slot(y), inputs.operand(z, registers));
                    kernel!(tier, out => kernels::ternary(kind, out, x, y, z));
                }
                Kernel::Quotient(x, slope) => {
                    let x = inputs.slot(x);
                    kernel!(tier, out => kernels::quotient(out, x, slope));
                }
                Kernel::Precedes(first, second) => self.precedes(out, [first, second], table, rows),
                Kernel::IsRate(_) | Kernel::Fits(..) => {}
                Kernel::Store(home, x) => self.store(inputs.slot(x), home, table, rows),
                Kernel::Any(x, into) => {
                    let x = inputs.slot(x);
                    registers[into] |= -i64::from(kernel!(tier, kernels::any(x)));
                }
                Kernel::Escape(escape) => {
                    self.escape(registers, &program.escapes[escape as usize], assumed, &mut block)
                }
            }
        }
        if assumed.width.is_some() { block.rows.len() } else { 0 }
    }

    /// Loads a value of the table `from`, which is the block's own or lies around it.
    fn load<L: Lane>(
        &self,
        out: &mut [L],
        home: Home,
        (from, table): (TableId, TableId),
        rows: Range<usize>,
        mut input: Option<(u32, &mut Assumptions)>,
    ) {
        let (tier, state, scratch) = (self.memory.tier, &*self.context.state, &self.memory.scratch[table]);
        let cells = match home {
            _ if from != table => {
                for (out, index) in out.iter_mut().zip(rows) {
                    let value =
                        self.memory.read(state, home, state.around(Row { table, index: index as u32 }, from));
                    input.iter_mut().for_each(|(input, assumed)| assumed.admit(*input, value));
                    *out = L::narrow(value);
                }
                return;
            }
            Home::Flag(flag) => {
                let (flags, mask) = (&state.tables[table].flag_column(flag.column as usize)[rows], flag.mask);
                return kernel!(tier, out => kernels::map(out, flags, |byte| L::truth(byte & mask != 0)));
            }
            Home::Truths(column) => {
                let truths = &scratch.truths[scratch.start(column)..][rows];
                return kernel!(tier, out => kernels::map(out, truths, |truth| L::narrow(truth.into())));
            }
            Home::Column(column) => &state.tables[table].column(column as usize)[rows],
            Home::Words(column) => &scratch.words[scratch.start(column)..][rows],
            Home::Register => unreachable!("a register is not loaded"),
        };
        let Some((input, assumed)) = input else { return };
        let ranges::Range(least, most) = assumed.inputs[input as usize];
        if kernel!(tier, out => kernels::load(out, cells, least as i64)) > (most - least) as u64 {
            cells.iter().for_each(|&cell| assumed.admit(input, cell));
        }
    }

    fn store<L: Lane>(&mut self, x: &[L], home: Home, table: TableId, rows: Range<usize>) {
        let (tier, own, scratch) =
            (self.memory.tier, &mut self.context.state.tables[table], &mut self.memory.scratch[table]);
        let cells = match home {
            Home::Flag(flag) => {
                let (flags, mask) = (&mut own.flag_column_mut(flag.column as usize)[rows], flag.mask);
                return kernel!(tier, flags => flags.iter_mut().zip(x).for_each(|(byte, x)| *byte = (*byte & !mask) | (x.wide() as u8 & mask)));
            }
            Home::Truths(column) => {
                let truths = &mut scratch.truths[column as usize * scratch.capacity..][rows];
                return kernel!(tier, truths => kernels::map(truths, x, |x| x.wide() as i8));
            }
            Home::Column(column) => &mut own.column_mut(column as usize)[rows],
            Home::Words(column) => &mut scratch.words[column as usize * scratch.capacity..][rows],
            Home::Register => unreachable!("a register is not stored"),
        };
        kernel!(tier, cells => kernels::map(cells, x, L::wide));
    }

    fn precedes<L: Lane>(&mut self, out: &mut [L], lots: [Lot; 2], table: TableId, rows: Range<usize>) {
        if self.context.state.tables[table].depth > 1 {
            for (out, index) in out.iter_mut().zip(rows) {
                let [first, second] = lots.map(|lot| self.lot(lot, Row { table, index: index as u32 }));
                *out = L::truth(first <= second);
            }
            return;
        }
        // A lot of the top level is the same for all rows.
        let [(first, first_mask), (second, second_mask)] =
            lots.map(|lot| (self.moment().lots(lot.key), if lot.table == table { u32::MAX } else { 0 }));
        let serials = &self.context.state.tables[table].column(TableLayout::SERIAL)[rows];
        kernel!(self.memory.tier, out => kernels::by_identity(
            out,
            serials,
            #[inline(always)]
            |row| L::truth(first.of_folded(row & first_mask) <= second.of_folded(row & second_mask)),
        ));
    }
}

/// The first block of some rows.
fn block<'a, L: Lane>(
    lanes: &'a mut [L],
    program: &Program,
    capacity: usize,
    table: TableId,
    rows: &Range<usize>,
) -> Block<'a, L> {
    let (skipped, stride) = (
        lanes.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<L>(),
        program.stride(size_of::<L>(), capacity),
    );
    Block { lanes: &mut lanes[skipped..], stride, table, rows: rows.start..rows.end.min(rows.start + stride) }
}

impl Assumptions {
    /// Widens an input's range if it must, and then has the width chosen anew.
    #[inline]
    pub fn admit(&mut self, input: u32, value: i64) {
        if self.inputs[input as usize].admit(value) {
            self.width = None;
        }
    }
}
