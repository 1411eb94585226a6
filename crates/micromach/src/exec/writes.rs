//! What a wave can change, so that a transaction need keep no more than that.

use super::routine::Routine;
use crate::compile::Compiled;
use crate::graph::{NodeId, TableId};
use crate::ir::lower::Job;
use crate::ir::{Cell, Op};
use crate::state::undo::Old;
use crate::state::{Row, State};

#[derive(Debug, Default)]
pub(super) struct Writes {
    cells: Box<[(TableId, Cell)]>,
    delays: Box<[NodeId]>,
}

impl Writes {
    /// Empty for all but a wave: the whole state is kept before a step, and the others change nothing.
    pub fn of(routine: &Routine) -> Self {
        if !matches!(routine.job, Job::Wave(_)) {
            return Self::default();
        }
        let entered = |op: &Op| if let Op::Enter { delay, .. } = *op { Some(delay) } else { None };
        Self {
            cells: routine.stored_cells().collect(),
            delays: routine.ir.insts.iter().filter_map(|inst| entered(&inst.op)).collect(),
        }
    }

    /// Keeps them in the rows on which a wave with this focus runs.
    #[inline(never)]
    pub fn keep(&self, model: &Compiled, state: &mut State, focus: Row) {
        let span = |state: &State, table| {
            state.span(state.around(focus, model.graph.common_table(table, focus.table)), table)
        };
        for &(table, cell) in &self.cells {
            state.keep(table, span(state, table), |rows, row| match cell {
                Cell::Column(column) => Old::Cell(column, rows.cell(column as usize, row)),
                Cell::Flag(flag) => Old::Flag(flag, rows.flag(flag, row)),
            });
        }
        for &delay in &self.delays {
            let table = model.graph.nodes[delay].table;
            state.keep_entry(table, span(state, table), model.layout.nodes[delay].queue);
        }
    }
}
