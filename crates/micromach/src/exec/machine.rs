//! One run of a routine: its regions in order, and the operations that tell the world of something.

use std::ops::Range;

use super::Code;
use super::registers::Registers;
use super::routine::{Routine, Section};
use super::storage::Memory;
use crate::compile::{BATCH_COST, Compiled};
use crate::draw::Moment;
use crate::error::Error;
use crate::eval::EvalMemory;
use crate::events::{EventKind, Events};
use crate::graph::{IdVec, NodeId, TableId};
use crate::hash::chain;
use crate::ir::{FunctionId, Input, InstId, Lot, Op, ValueId};
use crate::number::Faults;
use crate::refusal::{Reason, Refusal};
use crate::state::{Row, State};
use crate::turnover::Turnover;

/// With fewer rows than this, vectors cost more than they save.
pub const MIN_VECTOR_ROWS: usize = 8;

/// The parts of a world that the engine works on.
pub(crate) struct Context<'a> {
    pub model: &'a Compiled,
    pub state: &'a mut State,
    pub events: &'a mut Events,
    pub turnover: &'a mut Turnover,
    pub eval: &'a mut EvalMemory,
    /// The nodes that report when they act, if any do.
    pub watched: Option<&'a IdVec<NodeId, bool>>,
    /// Present while the run is only an experiment, which changes nothing but cells.
    pub trace: Option<&'a mut Trace>,
    /// Set if the system has refused memory.
    pub error: Option<Error>,
}

/// A hash of every decision in a run, and of every value that is not linear in the state.
///
/// If two runs have the same trace, each state on the line between theirs has it too, and its result lies on
/// the line between their results: for each decision is a linear inequality, which holds between two points if it does at both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Trace {
    pub hash: u64,
    /// How often watched nodes have acted.
    pub acts: u64,
    /// Set if the run drew, reported, or needed more than the rows in and around one instance.
    pub is_spoiled: bool,
}

#[derive(Default)]
pub(super) struct Outcome {
    /// Whether it ended before it changed anything.
    pub has_stopped: bool,
    pub refusal: Option<Refusal>,
    pub has_jammed: bool,
    pub has_reported: bool,
}

pub(super) struct Machine<'a, 'c> {
    pub routine: &'a Routine,
    pub memory: &'a mut Memory,
    pub context: &'a mut Context<'c>,
    /// The row whose values are in the registers.
    pub row: Row,
    /// It runs on the rows in and around this, and on all those of tables that have nothing to do with it.
    pub focus: Row,
    /// Whether any formula has had a fault.
    pub is_troubled: bool,
    /// Whether it stops once it knows that a firing is not refused.
    pub is_dry: bool,
    /// Whether the evaluator has run, so that what it remembers is of this state.
    pub has_evaluated: bool,
    pub outcome: Outcome,
    moment: Option<Moment>,
}

impl Lot {
    /// The lot of the row that is or encloses this one.
    #[inline(always)]
    pub(super) fn draw(self, moment: Moment, state: &State, row: Row) -> u32 {
        let identity =
            if self.table == TableId::TOP { 0 } else { state.identity(state.around(row, self.table)) };
        moment.lots(self.key).of(identity)
    }
}

impl<'a, 'c> Machine<'a, 'c> {
    #[inline(always)]
    pub fn new(
        routine: &'a Routine,
        memory: &'a mut Memory,
        context: &'a mut Context<'c>,
        is_dry: bool,
    ) -> Self {
        Self {
            routine,
            memory,
            context,
            row: Row::TOP,
            focus: Row::TOP,
            is_troubled: false,
            is_dry,
            has_evaluated: false,
            outcome: Outcome::default(),
            moment: None,
        }
    }

    #[inline(always)]
    pub fn run(&mut self, code: &Code, function: FunctionId, registers: &mut [i64], focus: Row) {
        self.focus = focus;
        match code.native.get() {
            Some(native) if self.context.trace.is_none() && native.run(function, self, registers) => {}
            _ => self.interpret(registers),
        }
    }

    #[inline(never)]
    fn interpret(&mut self, registers: &mut [i64]) {
        let (routine, mut registers) = (self.routine, Registers::of(self.routine, registers));
        routine.loads.load(registers.reborrow(), &self.context.state.tables[TableId::TOP]);
        for section in &routine.sections {
            match section.table {
                TableId::TOP => self.run_code(&mut registers, section),
                _ => self.run_rows(&mut registers, section),
            }
            if self.outcome.has_stopped {
                return;
            }
        }
        let top = &mut self.context.state.tables[TableId::TOP];
        routine.stores.store(registers.reborrow(), top);
        routine.tallies.add(registers, top);
    }

    #[inline(never)]
    pub fn run_rows(&mut self, registers: &mut Registers<'_>, section: &Section) {
        let (state, table, focus) = (&*self.context.state, section.table, self.focus);
        if state.tables[table].len == 0 || section.guard.is_some_and(|guard| registers[guard] == 0) {
            return;
        }
        let common = self.context.model.graph.common_table(table, focus.table);
        let rows = state.span(state.around(focus, common), table);
        match &section.vector {
            _ if self.context.trace.is_some() && common != table => self.spoil(),
            Some(program) if rows.len() >= MIN_VECTOR_ROWS => {
                self.run_vectors(registers, section, program, rows)
            }
            _ => self.run_one_by_one(registers, section, rows),
        }
        self.row = Row::TOP;
    }

    pub fn run_one_by_one(&mut self, registers: &mut Registers<'_>, section: &Section, rows: Range<u32>) {
        let values = &self.routine.ir.values;
        for index in rows {
            self.row = Row { table: section.table, index };
            for &(value, home) in &section.loads {
                let row = self.context.state.around(self.row, values[value].table);
                registers[value] = self.memory.read(self.context.state, home, row);
            }
            self.run_code(registers, section);
            if self.outcome.has_stopped {
                return;
            }
            for &(value, home) in &section.stores {
                let is_outer = self.routine.ir.is_variable(value) && self.routine.homes[value] == home;
                let row = if is_outer {
                    self.context.state.around(self.row, values[value].table)
                } else {
                    self.row
                };
                self.memory.write(self.context.state, home, row, registers[value]);
            }
        }
    }

    #[inline(always)]
    fn run_code(&mut self, registers: &mut Registers<'_>, section: &Section) {
        match self.context.trace {
            None => self.run_batches::<false>(registers.reborrow(), &section.code),
            Some(_) => self.run_batches::<true>(registers.reborrow(), &section.code),
        }
        self.run_reports(registers, section);
    }

    #[inline(always)]
    pub fn run_reports(&mut self, registers: &mut Registers<'_>, section: &Section) {
        if self.is_troubled && !self.outcome.has_stopped {
            section.reports.iter().for_each(|&inst| self.execute(registers, inst));
        }
        if self.context.watched.is_some() && !self.outcome.has_stopped {
            section.acts.iter().for_each(|&inst| self.execute(registers, inst));
        }
    }

    /// A value as seen from the current row or one inside it.
    #[inline(always)]
    pub fn get(&self, registers: &Registers<'_>, value: ValueId, row: Row) -> i64 {
        match self.row_apart(value, row) {
            None => registers[value],
            Some(row) => self.memory.read(self.context.state, self.routine.homes[value], row),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, registers: &mut Registers<'_>, value: ValueId, row: Row, to: i64) {
        match self.row_apart(value, row) {
            None => registers[value] = to,
            Some(row) => self.memory.write(self.context.state, self.routine.homes[value], row, to),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, registers: &mut Registers<'_>, value: ValueId, row: Row, change: u64) {
        if value != ValueId::ZERO {
            self.set(registers, value, row, self.get(registers, value, row).wrapping_add_unsigned(change));
        }
    }

    /// The row of a value that lies deeper than the registers reach.
    #[inline(always)]
    fn row_apart(&self, value: ValueId, row: Row) -> Option<Row> {
        if row.table == self.row.table {
            return None;
        }
        let table = self.routine.ir.table(value);
        (table > self.row.table).then(|| self.context.state.around(row, table))
    }

    #[inline(always)]
    pub fn note(&mut self, decision: i64) {
        if let Some(trace) = &mut self.context.trace {
            trace.hash = chain(trace.hash, decision as u64);
        }
    }

    /// The lesser of two, which is linear only while it stays the same one.
    #[inline(always)]
    pub fn least(&mut self, first: u64, second: u64) -> u64 {
        self.note((first <= second).into());
        first.min(second)
    }

    #[inline]
    pub fn spoil(&mut self) {
        if let Some(trace) = &mut self.context.trace {
            trace.is_spoiled = true;
        }
    }

    /// What the draws of this step or wave depend on.
    #[inline(always)]
    pub fn moment(&mut self) -> Moment {
        self.spoil();
        let state = &*self.context.state;
        *self.moment.get_or_insert_with(|| Moment::new(state.seed, state.step, state.waves))
    }

    #[inline(always)]
    pub fn lot(&mut self, lot: Lot, row: Row) -> u32 {
        lot.draw(self.moment(), self.context.state, row)
    }

    #[cold]
    pub fn fault(&mut self, faults: Faults, node: NodeId, row: Row) {
        let node = &self.context.model.graph.nodes[node];
        self.report(faults, node.handle, self.context.state.around(row, node.table));
    }

    fn report(&mut self, faults: Faults, handle: u64, row: Row) {
        self.outcome.has_reported = true;
        self.spoil();
        self.context.events.fault(faults, handle, self.context.state, row);
    }

    /// Runs an instruction that has no scalar instructions of its own, in the current row.
    #[inline(never)]
    pub fn execute(&mut self, registers: &mut Registers<'_>, id: InstId) {
        let (model, row) = (self.context.model, self.row);
        match self.routine.ir.insts[id].op {
            Op::Input { out, input } => {
                let left = self.context.state.budget_left(model);
                registers[out] =
                    if input == Input::BudgetLeft { left as i64 } else { -i64::from(left >= BATCH_COST) };
            }
            Op::Settle { out, purpose, ref formula } => self.settle(registers, id, out, purpose, formula),
            Op::Draw(ref draw) => self.draw(registers, draw),
            Op::EvaluateRate { out, flow } => self.evaluate_rate(registers, out, flow),
            Op::Evaluate { numerator, exact, expr } => self.evaluate_part(registers, numerator, exact, expr),
            Op::StartFigures(ref pool) => self.start_figures(registers, pool),
            Op::Recount(ref recount) => self.recount(registers, recount),
            Op::Fold(ref fold) => self.fold(registers, fold),
            Op::Every { holds, faults, truth, from_faults } => {
                registers[faults] |= registers[from_faults] & registers[holds];
                registers[holds] &= registers[truth];
            }
            Op::Sum { numerator, exact, ref formula, .. } => self.sum(registers, numerator, exact, formula),
            Op::Move(ref it) => self.make(registers, it, row),
            Op::Contest(ref contest) => self.hold(registers, id, contest),
            Op::Serve(ref gate) => self.serve(registers, gate),
            Op::ServeCopies(ref gates) => self.serve_copies(registers, gates),
            Op::Enter { delay, amount, .. } => match self.context.trace {
                None => {
                    let entered = self.context.state.enter_delay(model, delay, row, registers[amount]);
                    self.context.error = self.context.error.or(entered.err());
                }
                Some(_) => {
                    *self.context.state.cell_mut(row, model.layout.nodes[delay].unripe()) += registers[amount]
                }
            },
            Op::Resize { left, arrived, .. } if registers[left] | registers[arrived] == 0 => {}
            Op::End { .. } | Op::Resize { .. } if self.context.trace.is_some() => self.spoil(),
            Op::End { .. } => _ = self.context.turnover.end(row),
            Op::Resize { table, left, arrived, ref firsts } => {
                self.context.turnover.end_oldest(self.context.state, table, row, registers[left] as u64);
                let firsts = firsts.iter().map(|&first| registers[first]);
                self.context.turnover.begin_with(table, row, registers[arrived] as u64, firsts);
            }
            Op::Report { faults, given, handle, table } => {
                if let faults @ 1.. = registers[faults] & registers[given] {
                    self.report(
                        Faults::from_bits_retain(faults as u32),
                        handle,
                        self.context.state.around(row, table),
                    );
                }
            }
            Op::Acted { node, given, ref amounts } => {
                let is_watched = self.context.watched.is_some_and(|watched| watched[node]);
                let has_acted =
                    is_watched && amounts.iter().any(|&amount| registers[amount] & registers[given] != 0);
                if let Some(trace) = &mut self.context.trace {
                    (trace.hash, trace.acts) =
                        (chain(trace.hash, has_acted.into()), trace.acts + u64::from(has_acted));
                } else if has_acted {
                    self.context.events.push(
                        EventKind::Acted,
                        model.graph.nodes[node].handle,
                        self.context.state,
                        row,
                    );
                }
            }
            Op::Fail { assertion, .. } => {
                self.outcome.has_reported = true;
                self.spoil();
                let (kind, events) = (
                    EventKind::AssertionFailed { nth: model.namesakes[assertion] },
                    &mut self.context.events,
                );
                events.report(Faults::ASSERTION);
                events.push(kind, model.graph.assertions[assertion].handle, self.context.state, row);
            }
            Op::Refuse { condition, .. } => {
                let condition = &model.graph.conditions[condition];
                let refusal =
                    Refusal::at(Reason::Condition, condition.origin, &model.graph, self.context.state, row);
                (self.outcome.refusal, self.outcome.has_stopped) =
                    (Some(Refusal { edge: Some(condition.span), ..refusal }), true);
            }
            Op::Try(ref trial) => {
                self.outcome.refusal = self.try_turn(registers, trial);
                self.outcome.has_stopped = self.is_dry || self.outcome.refusal.is_some();
            }
            ref op => unreachable!("{op:?} has scalar instructions"),
        }
    }
}
