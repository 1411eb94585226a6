//! Runs a pass, a block of rows at a time.

use std::ops::Range;

use super::kernels::{self, Last, Supply};
use super::lane::Lane;
use super::ops::{Column, Instruction, Lanes, Limit, Op, Operand, Pass, Scalar};
use super::ranges::{self, Width};
use super::tier::kernel;
use super::{Crowd, CrowdMemory, Input, Tier};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::Id;
use crate::world::draw::Moment;
use crate::world::fast::top::Context;
use crate::world::fast::top::ops::Top;
use crate::world::marks::Marks;
use crate::world::memory::zeroed;
use crate::world::{Rows, State};

/// What passes work on.
#[derive(Debug)]
pub struct Bench {
    /// Room for the lanes of any pass, in each width.
    lanes: (Vec<i16>, Vec<i32>, Vec<i64>),
    pub marks: Vec<Marks>,
}

impl Bench {
    /// `marked` has the capacity of each set of rows.
    pub fn new<'a>(
        passes: impl Iterator<Item = &'a Pass>,
        rows: usize,
        marked: impl Iterator<Item = u32>,
    ) -> Result<Self, Error> {
        fn room<L: Lane>(lanes: usize, rows: usize) -> Result<Vec<L>, Error> {
            zeroed(lanes * rows.min(L::BLOCK) + ALIGNMENT / size_of::<L>(), 1)
        }
        let lanes = passes.flat_map(|pass| &pass.code).map(|step| step.out.0 as usize + 1).max().unwrap_or(0);
        let marks = marked.map(|rows| {
            let mut marks = Marks::default();
            marks.fit(rows).map(|()| marks)
        });
        Ok(Self {
            lanes: (room(lanes, rows)?, room(lanes, rows)?, room(lanes, rows)?),
            marks: marks.collect::<Result<_, _>>()?,
        })
    }
}

/// A vector that straddles two cache lines takes twice as long to load.
const ALIGNMENT: usize = 64;

struct Walk<'a> {
    code: &'a [Instruction],
    crowd: &'a Crowd,
    top: Top<'a>,
    rows: &'a mut Rows,
    own: &'a mut CrowdMemory,
    marks: &'a mut [Marks],
    moment: Moment,
    step: u64,
    tier: Tier,
}

impl Pass {
    pub fn run(
        &self,
        crowd: &Crowd,
        state: &mut State,
        own: &mut CrowdMemory,
        Bench { lanes, marks }: &mut Bench,
        tier: Tier,
        context: &mut Context<'_>,
    ) {
        let (top, rows) = state.tables.split_at_mut(crowd.table.index());
        let (mut top, rows) = (Top::in_rows(&mut top[0]), &mut rows[0]);
        self.begin(crowd, &mut top, own);
        let width = own.verdict.and_then(|verdict| verdict.width);
        let walk = Walk {
            code: &self.code,
            crowd,
            top: top.borrow(),
            rows,
            own,
            marks,
            moment: context.moment(),
            step: context.step,
            tier,
        };
        match width {
            Some(Width::Short) => walk.in_lanes(&mut lanes.0),
            Some(Width::Int) => walk.in_lanes(&mut lanes.1),
            _ => walk.in_lanes(&mut lanes.2),
        }
        own.edits = Some(rows.edits);
        for &(claim, _) in self.claims.iter().filter(|&&(_, is_first)| is_first) {
            for (limit, supply) in crowd.claims[claim as usize].ends.iter().zip(own.supplies[claim as usize])
            {
                top.pass_through(limit, supply.offered - supply.left);
                if limit.gives && supply.ran_short {
                    top.admit(Some(&limit.holder), u64::MAX, context);
                }
            }
        }
    }

    fn begin(&self, crowd: &Crowd, top: &mut Top<'_>, own: &mut CrowdMemory) {
        for &gathered in &self.gathers {
            match gathered {
                Scalar::Reg(reg) => top[reg] = 0,
                Scalar::Bit(bit) => top[bit] = 0,
                Scalar::Constant(_) => {}
            }
        }
        for &(claim, is_first) in &self.claims {
            for (limit, supply) in
                crowd.claims[claim as usize].ends.iter().zip(&mut own.supplies[claim as usize])
            {
                let offered = if is_first { top.supply(limit) } else { supply.offered };
                *supply = Supply { offered, left: offered, ran_short: false };
            }
        }
    }
}

impl Top<'_> {
    pub(super) fn supply(&self, limit: &Limit) -> u64 {
        if limit.gives { self.room(&limit.holder) } else { self.takeable(&limit.holder) }
    }

    pub(super) fn pass_through(&mut self, limit: &Limit, amount: u64) {
        if limit.gives { self.give_to(&limit.holder, amount) } else { self.take_from(&limit.holder, amount) }
    }
}

impl Walk<'_> {
    fn in_lanes<L: Lane>(mut self, memory: &mut [L]) {
        let skipped = memory.as_ptr().addr().wrapping_neg() % ALIGNMENT / size_of::<L>();
        let (memory, len) = (&mut memory[skipped..], self.rows.len as usize);
        for start in (0..len).step_by(L::BLOCK) {
            for &Instruction { ref op, out, guard } in self.code {
                if guard.is_none_or(|guard| self.top[guard] != 0) {
                    self.apply(
                        op,
                        Block::split(memory, out, len.min(L::BLOCK), start..len.min(start + L::BLOCK)),
                    );
                }
            }
        }
    }

    fn apply<L: Lane>(&mut self, op: &Op, (out, block): (&mut [L], Block<'_, L>)) {
        let (rows, tier) = (block.rows.clone(), self.tier);
        match *op {
            Op::Splat(scalar) => {
                let value = L::narrow(self.top.scalar(scalar));
                kernel!(tier, out => out.fill(value));
            }
            Op::Two(kind, x, y) => {
                let (x, y) = (block.lanes(x), block.last(y, &self.top));
                kernel!(tier, out => kernels::two(kind, out, x, y));
            }
            Op::Three(kind, x, y, z) => {
                let (x, y, z) = (block.lanes(x), block.lanes(y), block.last(z, &self.top));
                kernel!(tier, out => kernels::three(kind, out, x, y, z));
            }
            Op::Quotient(x, slope) => {
                let x = block.lanes(x);
                kernel!(tier, out => kernels::quotient(out, x, slope));
            }
            Op::Load(column) => self.load(column, rows, out),
            Op::Store(column, x) => self.store(column, rows, block.lanes(x)),
            Op::Precedes(first, second) => {
                let [(first, first_mask), (second, second_mask)] = [first, second]
                    .map(|lot| (self.moment.lots(lot.key), if lot.per_row { u32::MAX } else { 0 }));
                let serials = &self.rows.column(TableLayout::SERIAL)[rows];
                kernel!(tier, out => kernels::by_identity(
                    out,
                    serials,
                    #[inline(always)]
                    |row| L::truth(first.of_folded(row & first_mask) <= second.of_folded(row & second_mask)),
                ));
            }
            Op::Claim(index, amounts) => {
                let claim = &self.crowd.claims[index as usize];
                let (amounts, ends) = (amounts.map(|lanes| block.lanes(lanes)), claim.ends.len());
                let supplies = &mut self.own.supplies[index as usize][..ends];
                kernels::serve(tier, out, claim.all, &amounts[..ends], supplies);
            }
            Op::Any(x, bit) => {
                let x = block.lanes(x);
                self.top[bit] |= u8::from(kernel!(tier, kernels::any(x)));
            }
            Op::Total(x, reg) => self.top[reg] += kernels::total(tier, block.lanes(x)) as i64,
            Op::Mark(x, set) => {
                let (marks, x) = (&mut self.marks[set as usize], block.lanes(x));
                kernel!(tier, marks => mark(marks, rows.start, x));
            }
        }
    }

    fn load<L: Lane>(&self, column: Column, rows: Range<usize>, out: &mut [L]) {
        let (own, tier) = (&*self.own, self.tier);
        let cells = match column {
            Column::Flags(column) => {
                let flags = &self.rows.flag_column(column)[rows];
                return kernel!(tier, out => kernels::map(out, flags, |byte| L::narrow(byte.into())));
            }
            Column::Tickets(column) => {
                let tickets = &own.tickets[column * own.capacity..][rows];
                return kernel!(tier, out => kernels::map(out, tickets, |ticket| L::narrow(ticket.into())));
            }
            Column::Results(column) => &own.results[column * own.capacity..][rows],
            _ => &self.rows.column(column.cells(self.step))[rows],
        };
        kernel!(tier, out => kernels::map(out, cells, L::load));
    }

    fn store<L: Lane>(&mut self, column: Column, rows: Range<usize>, x: &[L]) {
        let (own, tier) = (&mut *self.own, self.tier);
        match column {
            Column::Flags(column) => {
                let flags = &mut self.rows.flag_column_mut(column)[rows];
                kernel!(tier, flags => kernels::map(flags, x, |x| x.wide() as u8));
            }
            Column::Tickets(column) => {
                let tickets = &mut own.tickets[column * own.capacity..][rows];
                kernel!(tier, tickets => kernels::map(tickets, x, |x| x.wide() as i32));
            }
            _ => {
                if let Some(&input) = self.crowd.input_indices.get(&Input::Column(column)) {
                    let (range, stored) =
                        (ranges::Range::of_lanes(tier, x), &mut own.stored_ranges[input as usize]);
                    *stored = if rows.start == 0 { range } else { range.hull(*stored) };
                }
                let cells = &mut self.rows.column_mut(column.cells(self.step))[rows];
                kernel!(tier, cells => kernels::map(cells, x, L::wide));
            }
        }
    }
}

#[inline(always)]
fn mark<L: Lane>(marks: &mut Marks, first_row: usize, truths: &[L]) {
    const RUN: usize = 32;
    for (run, truths) in truths.chunks(RUN).enumerate().filter(|(_, truths)| kernels::any(truths)) {
        for (offset, _) in truths.iter().enumerate().filter(|&(_, &truth)| truth != L::default()) {
            marks.insert((first_row + run * RUN + offset) as u32);
        }
    }
}

/// The lanes that an operation may read: all but those of its result.
struct Block<'a, L> {
    before: &'a [L],
    after: &'a [L],
    stride: usize,
    rows: Range<usize>,
}

impl<'a, L: Lane> Block<'a, L> {
    fn split(memory: &'a mut [L], out: Lanes, stride: usize, rows: Range<usize>) -> (&'a mut [L], Self) {
        let (before, rest) = memory.split_at_mut(out.0 as usize * stride);
        let (out, after) = rest.split_at_mut(stride);
        (&mut out[..rows.len()], Self { before, after, stride, rows })
    }

    fn last(&self, operand: Operand, top: &Top<'_>) -> Last<'a, L> {
        match operand {
            Operand::Lanes(lanes) => Last::Each(self.lanes(lanes)),
            Operand::Scalar(scalar) => Last::Same(L::narrow(top.scalar(scalar))),
        }
    }

    fn lanes(&self, lanes: Lanes) -> &'a [L] {
        let start = lanes.0 as usize * self.stride;
        let from = match start.checked_sub(self.before.len() + self.stride) {
            Some(start) => &self.after[start..],
            None => &self.before[start..],
        };
        &from[..self.rows.len()]
    }
}
