//! A function of the IR as C.
//!
//! Amounts change in their cells. Other values are C variables, and go to the interpreter's registers `r` only where the
//! library or another part of the function needs them. A long function is cut into parts, as the time to compile one
//! grows faster than its length.

mod formula;
mod instruction;
mod moves;
mod plan;
mod ranges;
mod rows;
mod terms;

use std::collections::BTreeSet;
use std::fmt::Display;

use micromach::tooling::graph::TableId;
use micromach::tooling::ir::{Access, Cell, Function, Routine, ValueId};
use micromach::tooling::model::Compiled;

use super::body::{Body, put};
use super::file::File;
use super::number::{WHOLE, Whole};
use plan::{Plan, Statement, Task};
pub use ranges::Ranges;

/// Defines a routine's function, and gives its name.
pub fn function(model: &Compiled, ranges: &Ranges, routine: &Routine, file: &mut File) -> String {
    let (plan, ir) = (Plan::new(routine), &routine.ir);
    let mut start = Body::default();
    ranges.check(&mut start, plan.loaded_columns().iter().copied());
    let write = |part: &[Statement], body: Body, file: &mut File| {
        let (held, table) = (BTreeSet::new(), TableId::TOP);
        let mut writer =
            Writer { model, ranges, routine, ir, plan: &plan, file, body, held, table, has_moment: false };
        part.iter().for_each(|statement| writer.statement(statement));
        define(writer.body, file)
    };
    if let [only] = plan.parts()[..] {
        return write(only, start, file);
    }
    for part in plan.parts() {
        put!(start, "if ({}(h) == STOPPED) return STOPPED;", write(part, Body::default(), file));
    }
    define(start, file)
}

fn define(mut body: Body, file: &mut File) -> String {
    body.line("return FINISHED;");
    let first_lines =
        ["SPARE int64_t *r = h->registers, *cells = h->cells;", "SPARE uint8_t *flags = h->flags;"];
    file.define("APART int32_t", "function", format!("(StepHost *h) {}", body.finish(&first_lines)))
}

/// Writes one part of a function.
struct Writer<'a> {
    model: &'a Compiled,
    ranges: &'a Ranges,
    routine: &'a Routine,
    ir: &'a Function,
    plan: &'a Plan,
    file: &'a mut File,
    body: Body,
    /// The values of the top level that are in their variables. All others are in their registers.
    held: BTreeSet<ValueId>,
    /// The table whose loop it is in.
    table: TableId,
    has_moment: bool,
}

impl Writer<'_> {
    fn statement(&mut self, statement: &Statement) {
        if statement.is_native {
            for &(value, access) in &statement.uses {
                match self.held.insert(value) && access != Access::Write {
                    true if self.cell(value).is_some() => self.assume(value),
                    true => self.reload(value),
                    false => {}
                }
            }
        }
        match statement.task {
            Task::Load(value, cell) => {
                self.set(value, top_cell(cell, true));
                self.assume(value);
            }
            Task::Store(value, cell) => {
                let bit = if matches!(cell, Cell::Flag(_)) { " & 1" } else { "" };
                put!(self.body, "{} = {}{bit};", top_cell(cell, false), self.get(value));
            }
            Task::Instruction(inst) if statement.is_native => self.instruction(inst),
            Task::Instruction(inst) => {
                let guard = self.in_place(self.ir.insts[inst].op.guard());
                self.hand_over(
                    &statement.uses,
                    &format!("{guard} != 0 && h->ask(h, ASK_INSTRUCTION, {}, 0)", inst.0),
                );
            }
            Task::Region(place) if statement.is_native => self.region(place, &statement.uses),
            Task::Region(place) => {
                self.hand_over(&statement.uses, &format!("h->ask(h, ASK_REGION, {place}, 0)"));
            }
            Task::Reports(place) => self.reports(place),
        }
        statement.kept.iter().for_each(|&value| self.spill(value));
    }

    /// A value's constant or variable. Some have only their registers.
    fn get(&mut self, value: ValueId) -> Whole {
        match (self.ir.constant(value), self.cell(value)) {
            (Some(constant), _) => Whole::Known(constant),
            (_, Some(column)) => Whole::Named(format!("cells[{column}]")),
            _ if self.plan.stays_in_register[value] => Whole::Named(format!("r[{}]", value.0)),
            _ => Whole::Named(self.body.declare(WHOLE, format!("v{}", value.0))),
        }
    }

    /// The column that stands in place of a variable.
    fn cell(&self, value: ValueId) -> Option<u32> {
        if let Some(Cell::Column(column)) = plan::cell_of(self.ir, value) { Some(column) } else { None }
    }

    /// A value wherever it is now.
    fn in_place(&mut self, value: ValueId) -> Whole {
        match self.is_in_variable(value) || self.ir.constant(value).is_some() {
            true => self.get(value),
            false => Whole::Named(format!("r[{}]", value.0)),
        }
    }

    /// A constant stands for a result that nothing needs.
    fn set(&mut self, value: ValueId, to: impl Display) {
        if let Whole::Named(name) = self.get(value)
            && name != to.to_string()
        {
            put!(self.body, "{name} = {to};");
        }
    }

    /// The values of deeper tables are in their columns, where the library finds them.
    fn is_in_variable(&self, value: ValueId) -> bool {
        match self.ir.table(value) {
            _ if self.plan.stays_in_register[value] => false,
            TableId::TOP => self.held.contains(&value) || self.cell(value).is_some(),
            table => table <= self.table,
        }
    }

    fn spill(&mut self, value: ValueId) {
        if self.is_in_variable(value) {
            put!(self.body, "r[{}] = {};", value.0, self.get(value));
        }
    }

    fn reload(&mut self, value: ValueId) {
        if self.is_in_variable(value) {
            self.set(value, format!("r[{}]", value.0));
            self.assume(value);
        }
    }

    fn assume(&mut self, value: ValueId) {
        if let Some(column) = self.plan.columns[value] {
            let variable = self.get(value);
            self.ranges.assume(&mut self.body, variable, column);
        }
    }

    /// Makes a request with values that then stay in their registers, unless they have cells.
    fn hand_over(&mut self, uses: &[(ValueId, Access)], request: &str) {
        uses.iter().for_each(|it| self.spill(it.0));
        put!(self.body, "if ({request}) return STOPPED;");
        for &(value, _) in uses.iter().filter(|it| it.1 != Access::Read) {
            self.held.remove(&value);
            self.reload(value);
        }
    }

    /// Has the library do something with values that stay in their variables.
    fn ask(&mut self, request: &str, subject: impl Display, uses: &[(ValueId, Access)]) {
        uses.iter().filter(|it| it.1 != Access::Write).for_each(|it| self.spill(it.0));
        put!(self.body, "if (h->ask(h, {request}, {subject}, {})) return STOPPED;", rows::row(self.table));
        uses.iter().filter(|it| it.1 != Access::Read).for_each(|it| self.reload(it.0));
    }

    fn reports(&mut self, place: usize) {
        let section = &self.routine.sections[place];
        if !section.reports.is_empty() || !section.acts.is_empty() {
            self.body.line("if (RARELY(h->has_reports)) {");
            self.ask("ASK_REPORTS", place, &plan::uses(self.ir, section.reports.iter().chain(&section.acts)));
            self.body.line("}");
        }
    }
}

/// The top level has a byte for each flag. As a value, that is a truth.
fn top_cell(cell: Cell, is_value: bool) -> String {
    match cell {
        Cell::Column(column) => format!("cells[{column}]"),
        Cell::Flag(flag) if is_value => format!("-(int64_t)flags[{}]", flag.column),
        Cell::Flag(flag) => format!("flags[{}]", flag.column),
    }
}
