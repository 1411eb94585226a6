//! What the engine knows, for a caller that takes the steps of one part of a model by itself.

use super::action::Quickly;
use super::{Code, Context, Engine};
use crate::action::Formulas;
use crate::graph::{ActionId, TableId};
use crate::ir::lower::Job;
use crate::ir::{Cell, Function, FunctionId, Interval, NUMBER_WORDS};
use crate::state::State;

impl Code {
    #[inline(always)]
    pub fn function(&self, id: FunctionId) -> (&Job, &Function) {
        (&self.routines[id].job, &self.routines[id].ir)
    }

    pub fn finds_ends(&self, id: FunctionId) -> bool {
        self.ends == Some(id)
    }

    /// The checks that load a cell.
    pub fn readers_of_cell(&self, table: TableId, cell: Cell) -> impl Iterator<Item = FunctionId> {
        self.cells.get(&(table, cell)).into_iter().flat_map(|&cell| self.readers_of(FunctionId(cell)))
    }

    /// The checks that recall a function's results.
    pub fn readers_of(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        self.dependents[id].iter().copied().map(FunctionId)
    }
}

impl Engine {
    /// The results of a function that [`crate::ir::Op::Recall`] names.
    pub fn recall(
        &mut self,
        id: FunctionId,
        context: &mut Context<'_>,
    ) -> (i64, [i64; NUMBER_WORDS as usize]) {
        self.runner.refresh(&self.code, id, context);
        let routine = &self.code.routines[id];
        let exact = self.runner.registers_from(routine, routine.ir.results[1]);
        (self.runner.result(routine), std::array::from_fn(|word| exact[word]))
    }

    /// The short cuts for actions without native code, which would not tell why one is refused.
    #[inline(always)]
    pub fn interpreted_formulas(&mut self) -> impl Formulas {
        Quickly { native: None, ..self.quickly() }
    }

    /// If an action of the top level is known to be refused, the ranges of the columns within which that holds.
    #[inline(always)]
    pub fn refusal(&self, action: ActionId, state: &State) -> Option<&[(u32, Interval)]> {
        self.memos.refusal(action, &state.tables[TableId::TOP].cells)
    }
}
