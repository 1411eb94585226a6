//! A function with a place for each value, and code for each region.

use std::ops::Range;

use super::formula::Memo;
use super::lottery::Lottery;
use super::registers::{Tallies, Tally, TopCells, assert_operands_have_registers};
use super::scalar::{self, Batch, Batcher};
use super::storage::Home;
use super::vector::Program;
use super::writes::Writes;
use crate::compile::Compiled;
use crate::graph::{Id, IdVec, MeterId, TableId};
use crate::hash::{Map, count};
use crate::ir::lower::Job;
use crate::ir::{
    Access, Cell, Function, FunctionId, InstId, NUMBER_WORDS, Op, POISON, Region, Role, Type, ValueId,
};

#[derive(Debug)]
pub struct Routine {
    pub job: Job,
    pub ir: Function,
    pub first_register: usize,
    pub homes: IdVec<ValueId, Home>,
    /// The top level's columns and flags, each with its register.
    pub(super) loads: TopCells,
    pub(super) stores: TopCells,
    pub(super) tallies: Tallies,
    pub(super) recalls: Vec<Recall>,
    pub sections: Vec<Section>,
    pub memos: Map<InstId, Memo>,
    pub(super) lotteries: Map<InstId, Lottery>,
    /// Of the cells that checks read: those that it loads if it is a check, and else those that it stores.
    pub checked_cells: Vec<u32>,
    /// The meters for which it may leave something to post.
    pub(super) meters: Vec<MeterId>,
    /// The columns in which it counts by itself, and may run out of room.
    pub(crate) fillable_counts: Vec<usize>,
    /// What a transaction must keep before a wave runs.
    pub(super) writes: Writes,
}

/// Registers that are copied from another routine's results: a numerator, and the first of an exact number.
#[derive(Debug)]
pub(super) struct Recall {
    pub function: FunctionId,
    from: [usize; 2],
    to: [usize; 2],
}

impl Recall {
    #[inline(always)]
    pub fn copy(&self, registers: &mut [i64]) {
        registers[self.to[0]] = registers[self.from[0]];
        if registers[self.to[0]] == POISON {
            registers.copy_within(self.from[1]..self.from[1] + NUMBER_WORDS as usize, self.to[1]);
        }
    }
}

/// The code of a region.
#[derive(Debug, Default)]
pub struct Section {
    pub table: TableId,
    /// Unless this top-level truth holds, it has nothing to do.
    pub guard: Option<ValueId>,
    /// What each row brings to the registers, and takes from them.
    pub loads: Vec<(ValueId, Home)>,
    pub stores: Vec<(ValueId, Home)>,
    pub(super) code: Vec<Batch>,
    /// These are run last, and only after a fault or if the game watches.
    pub reports: Vec<InstId>,
    pub acts: Vec<InstId>,
    pub(super) vector: Option<Program>,
}

/// The memory that a world needs for some routines.
#[derive(Debug)]
pub(super) struct Needs {
    /// For each table, how many columns of words and of truths.
    pub columns: IdVec<TableId, [u32; 2]>,
    pub memo_words: usize,
    pub programs: usize,
}

impl Needs {
    pub fn new(model: &Compiled) -> Self {
        Self { columns: model.graph.tables.map(|_| [0; 2]), memo_words: 0, programs: 0 }
    }
}

impl Routine {
    pub(super) fn new(
        job: Job,
        ir: Function,
        earlier: &IdVec<FunctionId, Self>,
        registers: &mut Vec<i64>,
        needs: &mut Needs,
    ) -> Self {
        assert_operands_have_registers(&ir);
        let first_register = registers.len();
        registers.extend(ir.values.ids().map(|value| ir.constant(value).unwrap_or(0)));
        let (loads, stores, recalls, sections, memos, lotteries, checked_cells) = Default::default();
        let homes = ir
            .values
            .map(|it| if let Role::Variable(Some(cell)) = it.role { cell.into() } else { Home::Register });
        let mut routine = Self {
            job,
            ir,
            first_register,
            homes,
            loads,
            stores,
            recalls,
            sections,
            memos,
            lotteries,
            checked_cells,
            tallies: Tallies::default(),
            meters: Vec::new(),
            fillable_counts: Vec::new(),
            writes: Writes::default(),
        };
        routine.writes = Writes::of(&routine);
        routine.list_top_cells(earlier);
        routine.loads.join_neighbours();
        routine.stores.join_neighbours();
        routine.plan_extras(needs);
        let (ir, mut batcher) = (&routine.ir, Batcher::new(&routine.ir));
        routine.sections =
            ir.regions.iter().map(|region| scalar::assemble(ir, region, &mut batcher)).collect();
        if routine.sections.iter().any(|section| section.table != TableId::TOP) {
            routine.plan_rows(needs);
        }
        routine
    }

    pub fn loaded_cells(&self) -> impl Iterator<Item = (TableId, Cell)> {
        self.ir.insts.iter().filter_map(|inst| {
            if let Op::Load { cell, .. } = inst.op { Some((inst.table, cell)) } else { None }
        })
    }

    pub fn stored_cells(&self) -> impl Iterator<Item = (TableId, Cell)> {
        let variables =
            self.ir.values.iter().filter_map(|it| {
                if let Role::Variable(cell) = it.role { Some((it.table, cell?)) } else { None }
            });
        variables.chain(self.ir.insts.iter().filter_map(|inst| Some((inst.table, inst.op.stored_cell()?))))
    }

    fn list_top_cells(&mut self, earlier: &IdVec<FunctionId, Self>) {
        let tallied: Map<_, _> = self.ir.insts.iter().filter_map(|inst| scalar::as_tally(&inst.op)).collect();
        for (id, value) in self.ir.values.entries() {
            let (TableId::TOP, Role::Variable(Some(cell))) = (value.table, value.role) else { continue };
            if let (Some(&[given, rate]), Cell::Column(column)) = (tallied.get(&id), cell) {
                self.tallies.push(Tally { given, rate, column });
            } else {
                self.loads.push(id, cell);
                self.stores.push(id, cell);
            }
        }
        for inst in self.ir.insts.iter().filter(|inst| inst.table == TableId::TOP) {
            match inst.op {
                Op::Load { out, cell } => self.loads.push(out, cell),
                Op::Store { cell, from } => self.stores.push(from, cell),
                Op::Recall { numerator, exact, function } => {
                    let other = &earlier[function];
                    self.recalls.push(Recall {
                        function,
                        from: [0, 1].map(|result| other.first_register + other.ir.results[result].index()),
                        to: [numerator, exact].map(|value| self.first_register + value.index()),
                    });
                }
                _ => {}
            }
        }
    }

    fn plan_extras(&mut self, needs: &mut Needs) {
        for (id, inst) in self.ir.insts.entries() {
            match &inst.op {
                Op::Settle { formula, .. } if formula.doubt != ValueId::ZERO => {
                    self.memos
                        .extend(Memo::new(&self.ir, formula, &mut needs.memo_words).map(|memo| (id, memo)));
                }
                Op::Contest(contest) => {
                    self.lotteries.extend(Lottery::new(&self.ir, contest).map(|it| (id, it)))
                }
                _ => {}
            }
        }
    }

    /// Finds what each region loads and stores. A value that a region needs and does not give is kept in a column.
    fn plan_rows(&mut self, needs: &mut Needs) {
        let ir = &self.ir;
        let mut lifetimes = ir.values.map(|_| Lifetime::default());
        let mut uses = Vec::new();
        for (region, number) in ir.regions.iter().zip(1..) {
            let (mut loaded, mut written) = (Vec::new(), Vec::new());
            for &inst in &region.insts {
                ir.accesses(&ir.insts[inst].op, |value, access| {
                    let (table, life) = (ir.table(value), &mut lifetimes[value]);
                    if table == TableId::TOP {
                        return;
                    }
                    let is_new = std::mem::replace(&mut life.seen, number) != number;
                    life.first = if life.first == 0 { number } else { life.first };
                    if table > region.table || (is_new && access != Access::Write) {
                        life.last_load = number;
                        loaded.extend((table <= region.table).then_some(value));
                    }
                    if table <= region.table
                        && access != Access::Read
                        && std::mem::replace(&mut life.written, number) != number
                    {
                        written.push(value);
                    }
                });
            }
            uses.push((loaded, written));
        }
        let mut columns = Columns { free_from: Map::default(), needs };
        let mut kept: Vec<_> = ir
            .values
            .ids()
            .filter(|&id| lifetimes[id].last_load > 0 && self.homes[id] == Home::Register)
            .collect();
        kept.sort_by_key(|&value| lifetimes[value].first);
        for value in kept {
            let (table, life) = (ir.table(value), lifetimes[value]);
            for word in ir.words(value) {
                self.homes[word] =
                    columns.take(table, ir.values[value].ty == Type::Truth, life.first..life.last_load + 1);
            }
        }
        // One lottery is over before the next begins, so they share the columns that follow all others.
        let taken = std::mem::take(&mut columns.free_from);
        for (&id, lottery) in self.lotteries.iter_mut().filter(|(_, lottery)| lottery.has_buckets) {
            let mut counts = Map::default();
            for it in ir.insts[id].op.moves() {
                let column =
                    taken.get(&(it.table, true)).map_or(0, Vec::len) as u32 + count(&mut counts, it.table);
                let needed = &mut columns.needs.columns[it.table][1];
                *needed = (*needed).max(column + 1);
                lottery.buckets.push(column);
            }
        }

        for (((region, section), (loaded, written)), number) in
            ir.regions.iter().zip(&mut self.sections).zip(uses).zip(1..)
        {
            let homed = |values: Vec<ValueId>| {
                values.into_iter().flat_map(|it| ir.words(it)).map(|word| (word, self.homes[word]))
            };
            let is_needed = |&value: &ValueId| match self.homes[value] {
                Home::Register => false,
                Home::Column(_) | Home::Flag(_) => true,
                // A row of an outer table is shared, so its next inner row must find what this one left.
                Home::Words(_) | Home::Truths(_) => {
                    lifetimes[value].last_load > number || ir.table(value) < region.table
                }
            };
            section.stores = homed(written.iter().copied().filter(is_needed).collect()).collect();
            section.loads = homed(loaded).collect();
            for &inst in region.insts.iter().filter(|_| region.table != TableId::TOP) {
                match ir.insts[inst].op {
                    Op::Load { out, cell } => section.loads.push((out, cell.into())),
                    Op::Store { cell, from } => section.stores.push((from, cell.into())),
                    _ => {}
                }
            }
            section.guard = guard(ir, region, |value| lifetimes[value].last_load > number);
            if !region.is_scalar {
                section.vector = Some(Program::new(ir, region, section, columns.needs.programs));
                columns.needs.programs += 1;
            }
        }
    }
}

/// The regions, from 1, in which a value is first used, and last loaded, used and written.
#[derive(Clone, Copy, Default)]
struct Lifetime {
    first: u32,
    last_load: u32,
    seen: u32,
    written: u32,
}

/// Hands out the columns in which values are kept between regions.
struct Columns<'a> {
    /// For each table and width, the region from which each column is free.
    free_from: Map<(TableId, bool), Vec<u32>>,
    needs: &'a mut Needs,
}

impl Columns<'_> {
    fn take(&mut self, table: TableId, is_truth: bool, regions: Range<u32>) -> Home {
        let columns = self.free_from.entry((table, is_truth)).or_default();
        // Only the latest are searched, so that a region with thousands of values is not quadratic.
        let recent = columns.len().saturating_sub(64)..columns.len();
        let column =
            recent.into_iter().find(|&column| columns[column] <= regions.start).unwrap_or(columns.len());
        columns.resize(columns.len().max(column + 1), 0);
        columns[column] = regions.end;
        let needed = &mut self.needs.columns[table][usize::from(is_truth)];
        *needed = (*needed).max(column as u32 + 1);
        if is_truth { Home::Truths(column as u32) } else { Home::Words(column as u32) }
    }
}

/// The top-level truth on which all of a region's moves and folds depend, if they are all that it does.
fn guard(ir: &Function, region: &Region, is_used_later: impl Fn(ValueId) -> bool) -> Option<ValueId> {
    let matters = |op: &&Op| {
        let mut matters = !op.is_pure();
        ir.accesses(op, |value, access| matters |= access != Access::Read && is_used_later(value));
        matters
    };
    let mut gos = region.insts.iter().map(|&inst| &ir.insts[inst].op).filter(matters).map(|op| match op {
        Op::Sum { .. } | Op::Fold(_) => Some(op.guard()),
        Op::Move(it) if ir.table(it.go) == TableId::TOP && !is_used_later(it.out) => Some(it.go),
        _ => None,
    });
    let first = gos.next()?.filter(|_| region.table != TableId::TOP)?;
    gos.all(|go| go == Some(first)).then_some(first)
}
