//! Most `auto` actions are refused in most steps. A trial tells so without starting one.
//!
//! It is the action's own code with its changes left out, which stops where it would read one of those, or would need
//! the library. So it has no calls and no stores, and the compiler can keep what many trials share in registers.

use std::collections::HashSet;

use micromach::tooling::graph::{Action, ActionId, Command, CommandKind, TableId};

use super::{Survey, Writer};
use crate::c::body::put;
use crate::c::file::{File, comment};

/// A trial goes over at most so many commands, with those of the actions that it calls.
const MAX_COMMANDS: usize = 256;

#[derive(Clone)]
pub struct Trial {
    /// The columns that the action may have changed by now.
    pub changed: HashSet<(TableId, u32)>,
    allowance: usize,
}

/// Defines a function that gives 0 only where the action would be refused with nothing to report.
pub fn define(survey: &Survey<'_>, file: &mut File, action: &Action) -> String {
    define_within(survey, file, action, &mut { MAX_COMMANDS })
}

fn define_within(survey: &Survey<'_>, file: &mut File, action: &Action, allowance: &mut usize) -> String {
    let mut writer = Writer::new(survey, file, action);
    writer.trial = Some(Trial { changed: HashSet::new(), allowance: *allowance });
    let hopeful = writer.body.rare;
    writer.body.line(&comment(&survey.model.graph.node_path(action.node)));
    writer.conditions();
    writer.block(&action.body);
    writer.body.place(hopeful);
    writer.body.line("return 1;");
    *allowance = writer.trial.as_ref().map_or(0, |trial| trial.allowance);
    let definition = format!("(SPARE ActionHost *h, {}) {}", writer.parameters(), writer.body.finish(&[]));
    file.define("INLINE int", "may_succeed", definition)
}

impl Writer<'_> {
    /// Whether a trial can go on with a command. If not, it stops.
    pub(super) fn can_try(&mut self, command: &Command) -> bool {
        let Some(trial) = &mut self.trial else { return true };
        let can = trial.allowance > 0
            && match command.kind {
                CommandKind::For { .. } | CommandKind::Pick { .. } | CommandKind::Try { .. } => false,
                CommandKind::Do { .. } => trial.changed.is_empty(),
                _ => true,
            };
        trial.allowance = trial.allowance.saturating_sub(1);
        can
    }

    pub(super) fn stop_trial(&mut self) {
        put!(self.body, "goto {};", self.body.rare);
    }

    /// Stops a trial that is about to read what it has not changed, and should have.
    pub(super) fn stop_if_changed(&mut self, table: TableId, mut columns: impl Iterator<Item = u32>) {
        if self
            .trial
            .as_ref()
            .is_some_and(|trial| columns.any(|column| trial.changed.contains(&(table, column))))
        {
            self.stop_trial();
        }
    }

    /// Writes blocks of which at most one runs, so that none sees the changes of another.
    pub(super) fn alternatives(&mut self, count: usize, mut write: impl FnMut(&mut Self, usize)) {
        let changed = |it: &Self| it.trial.as_ref().map(|trial| trial.changed.clone()).unwrap_or_default();
        let (before, mut after) = (changed(self), HashSet::new());
        for nth in 0..count {
            self.trial.iter_mut().for_each(|trial| trial.changed.clone_from(&before));
            write(self, nth);
            after.extend(changed(self));
        }
        self.trial.iter_mut().for_each(|trial| trial.changed.clone_from(&after));
    }

    /// A trial ends with that of the action that it calls, as it does not know what that changes.
    pub(super) fn try_call(&mut self, callee: ActionId, arguments: &str) {
        let Some(trial) = &mut self.trial else { return };
        let name =
            define_within(self.survey, self.file, &self.model.graph.actions[callee], &mut trial.allowance);
        put!(self.body, "return {name}(h, {arguments});");
    }
}
