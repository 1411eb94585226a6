//! Where values are when they are not in registers, and the rest of an engine's memory.

use super::Code;
use super::contest::Entry;
use super::gate::Output;
use super::lottery::{BUCKETS, Lottery};
use super::native::Tables;
use super::reals::SavedFigures;
use super::vector::{self, Tier};
use crate::compile::Flag;
use crate::error::Error;
use crate::graph::{IdVec, TableId};
use crate::ir::lower::Job;
use crate::ir::{Cell, Op};
use crate::memory::{make_room, zeroed};
use crate::state::{Row, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Register,
    Column(u32),
    Flag(Flag),
    /// A scratch column.
    Words(u32),
    Truths(u32),
}

impl From<Cell> for Home {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Column(column) => Self::Column(column),
            Cell::Flag(flag) => Self::Flag(flag),
        }
    }
}

/// One table's columns for the values that pass from one region to another.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub capacity: usize,
    pub words: Vec<i64>,
    pub truths: Vec<i8>,
}

impl Scratch {
    #[inline]
    pub fn start(&self, column: u32) -> usize {
        column as usize * self.capacity
    }
}

#[derive(Debug)]
pub(super) struct Memory {
    pub tier: Tier,
    pub scratch: IdVec<TableId, Scratch>,
    pub memos: Vec<i64>,
    /// The moves of the contest at hand.
    pub entries: Vec<Entry>,
    /// What each leg of a lottery wants in all, and then in each bucket.
    pub demands: Vec<u64>,
    /// The outputs of the gate at hand.
    pub outputs: Vec<Output>,
    /// What the move at hand has changed at real pools.
    pub saved_figures: Vec<SavedFigures>,
    pub vectors: vector::Memory,
    pub tables: Tables,
}

impl Memory {
    pub fn new(code: &Code) -> Result<Self, Error> {
        let lotteries = code.routines.iter().flat_map(|routine| routine.lotteries.values());
        let demands =
            lotteries.map(|it: &Lottery| it.legs * if it.has_buckets { 1 + BUCKETS } else { 1 }).max();
        Ok(Self {
            tier: Tier::best(),
            scratch: code.needs.columns.try_map(|_| Scratch::default())?,
            memos: zeroed(code.needs.memo_words, 1)?,
            entries: Vec::new(),
            demands: zeroed(demands.unwrap_or(0), 1)?,
            outputs: Vec::new(),
            saved_figures: Vec::new(),
            vectors: vector::Memory::default(),
            tables: Tables::new(code.needs.columns.len())?,
        })
    }

    pub fn fit(&mut self, code: &Code, state: &State) -> Result<(), Error> {
        let capacity = |table: TableId| state.tables[table].capacity() as usize;
        // The lanes come first: a block's size follows the scratch columns, even if the rest is refused.
        let sections = code.routines.iter().flat_map(|routine| &routine.sections);
        self.vectors
            .fit(sections.filter_map(|section| Some((section.vector.as_ref()?, capacity(section.table)))))?;
        for (table, &[words, truths]) in code.needs.columns.entries().skip(1) {
            if self.scratch[table].capacity < capacity(table) {
                let (words, truths) =
                    (zeroed(words as usize, capacity(table))?, zeroed(truths as usize, capacity(table))?);
                self.scratch[table] = Scratch { capacity: capacity(table), words, truths };
            }
        }
        for routine in &code.routines {
            for (id, inst) in routine.ir.insts.entries() {
                let copies = |table: TableId| if table == inst.table { 1 } else { capacity(table) };
                let tried = if let Op::Try(trial) = &inst.op { Some(&trial.legs[..]) } else { None };
                for legs in inst.op.moves().iter().map(|it| &it.legs[..]).chain(tried) {
                    let ends = legs.iter().filter(|leg| leg.has_figures()).map(|leg| 2 * copies(leg.table));
                    make_room(&mut self.saved_figures, ends.sum())?;
                }
                match &inst.op {
                    Op::Serve(_) | Op::ServeCopies(_) => {
                        let gates = inst.op.gates().iter();
                        make_room(
                            &mut self.entries,
                            gates.clone().map(|it| copies(routine.ir.table(it.held))).sum(),
                        )?;
                        for gate in gates {
                            make_room(
                                &mut self.outputs,
                                gate.outputs.iter().map(|it| copies(it.table)).sum(),
                            )?;
                        }
                    }
                    Op::Contest(contest) => {
                        let all = contest.moves.iter().map(|it| copies(it.table)).sum();
                        // A firing in an instance lists its moves without a lottery, which may leave many rows.
                        let mut tables =
                            contest.moves.iter().map(|it| it.table).filter(|&it| it != TableId::TOP);
                        let is_one_crowd = tables.next().is_none_or(|first| {
                            state.tables[first].depth == 1 && tables.all(|it| it == first)
                        });
                        let lottery = routine
                            .lotteries
                            .get(&id)
                            .filter(|_| is_one_crowd || matches!(routine.job, Job::Step(_)));
                        let at_once = lottery.map_or(all, |it| it.most_entries(all, contest));
                        make_room(&mut self.entries, at_once)?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn read(&self, state: &State, home: Home, row: Row) -> i64 {
        let (scratch, index) = (|| &self.scratch[row.table], row.index as usize);
        match home {
            Home::Column(column) => state.cell(row, column as usize),
            Home::Flag(flag) => -i64::from(state.flag(row, flag)),
            Home::Words(column) => scratch().words[scratch().start(column) + index],
            Home::Truths(column) => scratch().truths[scratch().start(column) + index].into(),
            Home::Register => unreachable!("a value that is used outside its region has a home"),
        }
    }

    #[inline(always)]
    pub fn write(&mut self, state: &mut State, home: Home, row: Row, value: i64) {
        let (scratch, index) = (&mut self.scratch[row.table], row.index as usize);
        match home {
            Home::Column(column) => *state.cell_mut(row, column as usize) = value,
            Home::Flag(flag) => state.set_flag(row, flag, value != 0),
            Home::Words(column) => scratch.words[column as usize * scratch.capacity + index] = value,
            Home::Truths(column) => scratch.truths[column as usize * scratch.capacity + index] = value as i8,
            Home::Register => unreachable!("a value that is used outside its region has a home"),
        }
    }
}
