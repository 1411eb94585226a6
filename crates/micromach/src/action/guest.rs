//! Lets native code have the general rules do a part of an action that it is running.

use smallvec::SmallVec;

use super::journal::Entry;
use super::{Formulas, Outcome, Runner};
use crate::compile::Compiled;
use crate::graph::{Action, ActionId, Command, TableId};
use crate::state::Row;

/// The way to each command: its action, and its place in each block around it. Commands are numbered in the
/// order of [`Action::commands`], action by action.
#[derive(Debug, Default)]
pub(crate) struct Routes(Vec<(ActionId, Route)>);

/// Which of the blocks of the command before, and the place in that.
type Route = SmallVec<[(u8, u32); 3]>;

impl Routes {
    pub fn new(model: &Compiled) -> Self {
        let mut routes = Self::default();
        for (id, action) in model.graph.actions.entries() {
            routes.add(id, [&action.body, &[]], &mut Route::new());
        }
        routes
    }

    fn add(&mut self, action: ActionId, blocks: [&[Command]; 2], route: &mut Route) {
        for (which, block) in (0..).zip(blocks) {
            for (place, command) in (0..).zip(block) {
                route.push((which, place));
                self.0.push((action, route.clone()));
                self.add(action, command.blocks(), route);
                route.pop();
            }
        }
    }

    #[inline]
    pub fn find<'a>(&self, model: &'a Compiled, number: u32) -> (&'a Action, &'a Command) {
        let (action, route) = &self.0[number as usize];
        let action = &model.graph.actions[*action];
        let enter = |command: &'a Command, &(which, place): &(u8, u32)| {
            &command.blocks()[usize::from(which)][place as usize]
        };
        (action, route[1..].iter().fold(&action.body[route[0].1 as usize], enter))
    }
}

impl<F: Formulas> Runner<'_, F> {
    /// Does what `part` does without reporting. `None` if it has met a fault or lacked memory: then the whole
    /// action must be undone and run by the general rules, so that the game hears of each fault once.
    #[inline(always)]
    pub(crate) fn silently<T>(&mut self, part: impl FnOnce(&mut Self) -> Outcome<T>) -> Option<Outcome<T>> {
        let progress = &mut self.progress;
        let before = (std::mem::replace(&mut progress.is_dry, true), progress.done.error.take());
        let had_faults = std::mem::take(&mut progress.has_faults);
        let outcome = part(self);
        let progress = &mut self.progress;
        let is_plain =
            !std::mem::replace(&mut progress.has_faults, had_faults) && progress.done.error.is_none();
        (progress.is_dry, progress.done.error) = before;
        is_plain.then_some(outcome)
    }

    /// Notes cells that have been written, each by its address and with what it held. `None` if memory is lacking.
    #[inline(always)]
    pub(crate) fn note_changes(
        &mut self,
        changes: impl ExactSizeIterator<Item = (usize, i64)>,
    ) -> Option<()> {
        self.memory.journal.try_reserve(changes.len()).ok()?;
        // Changes that follow one another are most often of one table.
        let (mut table, tables) = (TableId::TOP, &self.state.tables);
        let offset = |table: TableId, address: usize| {
            let cells = &tables[table].cells;
            Some(address.wrapping_sub(cells.as_ptr().addr()) / size_of::<i64>())
                .filter(|&it| it < cells.len())
        };
        self.memory.journal.extend(changes.map(|(address, old)| {
            let found = offset(table, address).or_else(|| {
                table = tables.ids().find(|&it| offset(it, address).is_some())?;
                offset(table, address)
            });
            let (offset, stride) = (found.expect("it is a cell of the state"), tables[table].stride);
            Entry::Cell(Row { table, index: (offset % stride) as u32 }, (offset / stride) as u32, old)
        }));
        Some(())
    }

    pub(crate) fn note_self_lowered(&mut self, row: Row) -> Outcome {
        self.note(Entry::Lowered(row))
    }

    #[inline(never)]
    pub(crate) fn run_declaration(&mut self, place: usize) {
        self.run_copies(&self.model.agenda.declarations[place]);
    }
}
