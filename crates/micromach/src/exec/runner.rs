//! Runs routines, and keeps the results of checks for as long as what they read stays the same.

use super::Code;
use super::machine::{Context, Machine, Outcome};
use super::routine::Routine;
use super::storage::Memory;
use super::unposted::Unposted;
use crate::error::Error;
use crate::graph::{Id, TableId};
use crate::ir::lower::Job;
use crate::ir::{Cell, FunctionId, ValueId};
use crate::memory::{make_room, zeroed};
use crate::state::Row;

#[derive(Debug)]
pub(super) struct Runner {
    registers: Vec<i64>,
    pub memory: Memory,
    /// Whether each check has its results, and each cell that checks read is as they last saw it.
    is_fresh: Vec<bool>,
    /// The checks and cells that are about to be refreshed, or made stale.
    waiting: Vec<u32>,
    pub unposted: Unposted,
}

impl Runner {
    pub fn new(code: &Code) -> Result<Self, Error> {
        let (mut registers, mut waiting) = (Vec::new(), Vec::new());
        make_room(&mut registers, code.registers.len())?;
        registers.extend(&code.registers);
        let recalls: usize = code.routines.iter().map(|it| it.recalls.len()).sum();
        make_room(&mut waiting, code.dependents.count() + recalls + 1)?;
        Ok(Self {
            registers,
            memory: Memory::new(code)?,
            is_fresh: zeroed(code.dependents.count(), 1)?,
            waiting,
            unposted: Unposted::new(code.books.pages.len())?,
        })
    }

    #[inline]
    pub fn forget(&mut self) {
        self.is_fresh.fill(false);
    }

    /// Notes that a cell has changed in some row.
    #[inline(always)]
    pub fn touch(&mut self, code: &Code, table: TableId, column: u32) {
        if let Some(&cell) = code.cells.get(&(table, Cell::Column(column))) {
            self.make_stale(code, cell);
        } else if let Some(meter) = code.meter_at(table, column) {
            self.unposted.add(meter);
        }
    }

    #[inline(always)]
    fn make_stale(&mut self, code: &Code, cell: u32) {
        if std::mem::take(&mut self.is_fresh[cell as usize]) {
            self.spread_staleness(code, cell);
        }
    }

    fn spread_staleness(&mut self, code: &Code, first: u32) {
        self.waiting.push(first);
        while let Some(stale) = self.waiting.pop() {
            let dependents = code.dependents[FunctionId(stale)].iter();
            self.waiting.extend(dependents.filter(|&&it| std::mem::take(&mut self.is_fresh[it as usize])));
        }
    }

    #[inline]
    pub fn is_fresh(&self, check: FunctionId) -> bool {
        self.is_fresh[check.index()]
    }

    pub fn result(&self, routine: &Routine) -> i64 {
        self.registers[routine.first_register + routine.ir.results[0].index()]
    }

    /// The registers of a routine, from that of a value on.
    pub fn registers_from(&self, routine: &Routine, value: ValueId) -> &[i64] {
        &self.registers[routine.first_register + value.index()..]
    }

    /// Runs a check if it is stale, after those that it reads.
    #[inline(always)]
    pub fn refresh(&mut self, code: &Code, check: FunctionId, context: &mut Context<'_>) {
        if !self.is_fresh[check.index()] {
            self.run_checks(code, check, context);
        }
    }

    #[inline(never)]
    fn run_checks(&mut self, code: &Code, first: FunctionId, context: &mut Context<'_>) {
        self.waiting.push(first.0);
        while let Some(&top) = self.waiting.last() {
            let (function, routine) = (FunctionId(top), &code.routines[FunctionId(top)]);
            if self.is_fresh[function.index()] {
                self.waiting.pop();
                continue;
            }
            let (depth, recalled) =
                (self.waiting.len(), routine.recalls.iter().map(|recall| recall.function));
            self.waiting.extend(recalled.filter(|it| !self.is_fresh[it.index()]).map(|it| it.0));
            if self.waiting.len() > depth {
                continue;
            }
            self.waiting.pop();
            routine.checked_cells.iter().for_each(|&cell| self.is_fresh[cell as usize] = true);
            for recall in &routine.recalls {
                recall.copy(&mut self.registers);
            }
            let mut machine = Machine::new(routine, &mut self.memory, context, false);
            machine.run(code, function, &mut self.registers, Row::TOP);
            let outcome = machine.outcome;
            // One that had something to report must report it again.
            self.is_fresh[function.index()] =
                !matches!(routine.job, Job::Check { is_volatile: true, .. }) && !outcome.has_reported;
        }
    }

    /// Runs a step or a wave.
    #[inline(always)]
    pub fn run(
        &mut self,
        code: &Code,
        function: FunctionId,
        focus: Row,
        is_dry: bool,
        context: &mut Context<'_>,
    ) -> Outcome {
        let routine = &code.routines[function];
        for recall in &routine.recalls {
            self.refresh(code, recall.function, context);
            recall.copy(&mut self.registers);
        }
        let mut machine = Machine::new(routine, &mut self.memory, context, is_dry);
        machine.run(code, function, &mut self.registers, focus);
        let outcome = machine.outcome;
        if !outcome.has_stopped {
            self.note_stores(code, routine);
        }
        outcome
    }

    /// Makes stale the checks that read what a step or wave has stored, and notes its meters.
    #[inline(always)]
    pub fn note_stores(&mut self, code: &Code, routine: &Routine) {
        routine.checked_cells.iter().for_each(|&cell| self.make_stale(code, cell));
        routine.meters.iter().for_each(|&meter| self.unposted.add(meter));
    }

    /// Gives a routine the results of the checks that it reads, unless one of those is stale.
    #[inline(always)]
    pub fn ready_to_run(&mut self, routine: &Routine) -> Option<(&mut [i64], &mut Memory)> {
        for recall in &routine.recalls {
            self.is_fresh[recall.function.index()].then(|| recall.copy(&mut self.registers))?;
        }
        Some(self.registers_and_memory())
    }

    #[inline(always)]
    pub fn registers_and_memory(&mut self) -> (&mut [i64], &mut Memory) {
        (&mut self.registers, &mut self.memory)
    }
}
