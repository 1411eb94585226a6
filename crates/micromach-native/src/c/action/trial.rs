//! Most `auto` actions are refused in most steps. A trial tells so without starting one.
//!
//! It is the action's own code with its changes left out, which stops where it would read one of those, or would need
//! the library. So it has no calls, and the compiler can keep what many trials share in registers.

use std::collections::HashSet;

use micromach::tooling::graph::{ActionId, Command, CommandKind, TableId};

use super::lull::Lull;
use super::{Survey, Writer};
use crate::c::body::put;
use crate::c::file::{File, comment};

/// A trial goes over at most so many commands, with those of the actions that it calls.
const MAX_COMMANDS: usize = 256;
/// The trial of a called action is shared, and not inlined, if its further copies would have more lines than this.
const MAX_COPIED_LINES: usize = 5000;

pub struct Trial {
    /// The columns that the action may have changed by now.
    pub changed: HashSet<(TableId, u32)>,
    /// Present if it also narrows the ranges of a lull, which it then takes as an argument.
    pub lull: Option<Lull>,
    allowance: usize,
}

/// Defines a function that gives 0 only where the action would be refused with nothing to report.
pub fn define(survey: &Survey<'_>, file: &mut File, id: ActionId, lull: &mut Option<Lull>) -> String {
    let mut trial = Some(Trial { changed: HashSet::new(), lull: lull.take(), allowance: MAX_COMMANDS });
    let name = go_on(survey, file, id, &mut trial);
    *lull = trial.and_then(|trial| trial.lull);
    name
}

fn go_on(survey: &Survey<'_>, file: &mut File, id: ActionId, trial: &mut Option<Trial>) -> String {
    let action = &survey.model.graph.actions[id];
    let mut writer = Writer { trial: trial.take(), ..Writer::new(survey, file, action) };
    let hopeful = writer.body.rare;
    writer.body.line(&comment(&survey.model.graph.node_path(action.node)));
    writer.conditions();
    writer.block(&action.body);
    writer.body.place(hopeful);
    writer.body.line("return 1;");
    let lull = if writer.lull().is_some() { "SPARE int64_t *lull, " } else { "" };
    let parameters = format!("SPARE ActionHost *h, {lull}{}", writer.parameters());
    *trial = writer.trial;
    let definition = format!("({parameters}) {}", writer.body.finish(&[]));
    let copied_lines = definition.lines().count() * survey.callers[action.node].saturating_sub(1);
    file.define(
        if copied_lines > MAX_COPIED_LINES { "APART int" } else { "INLINE int" },
        "may_succeed",
        definition,
    )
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

    /// Notes that a cell is read, which is one of these columns. A trial stops there if it has left out a change to it.
    pub(super) fn note_read(&mut self, table: TableId, columns: &[u32]) {
        let Some(trial) = &self.trial else { return };
        if columns.iter().any(|&column| trial.changed.contains(&(table, column))) {
            return self.stop_trial();
        }
        columns.iter().for_each(|&column| self.fix(table, column));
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
        let name = go_on(self.survey, self.file, callee, &mut self.trial);
        let lull = if self.lull().is_some() { "lull, " } else { "" };
        put!(self.body, "return {name}(h, {lull}{arguments});");
    }
}
