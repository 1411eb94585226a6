//! Runs one action of a step apart from the others, for a caller that takes the steps of one part of a model.

use super::journal::Entry;
use super::{Formulas, Runner};
use crate::eval::Asking;
use crate::graph::ActionId;
use crate::state::Row;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Refused,
    Succeeded,
    /// It began or ended an instance, if only for a while, or the system refused memory. The rows are as they were.
    Withheld,
    /// It succeeded, but a meter has counted too little, as only the world empties those.
    Overfull,
}

impl<F: Formulas> Runner<'_, F> {
    /// Runs an action that a step asks. It moves no row, and a dry run changes nothing at all.
    pub fn run_apart(mut self, id: ActionId, row: Row, is_dry: bool) -> Verdict {
        (self.asking, self.progress.is_dry) = (Asking::Step, is_dry);
        let rows = row.index..row.index + 1;
        if row == Row::TOP && self.formulas.is_still_refused(id, self.state) {
            return Verdict::Refused;
        }
        let has_succeeded = self.short_cut(|formulas, scene| formulas.first_hopeful(id, rows, scene))
            == row.index
            && self.perform(&self.model.graph.actions[id], row).and_then(|()| self.end_the_spent()).is_ok();
        let moves_rows =
            self.memory.journal.iter().any(|it| matches!(it, Entry::Began(..) | Entry::Ended(_)));
        if has_succeeded && !moves_rows && !is_dry {
            self.commit();
        } else {
            self.undo((0, 0));
        }
        if row == Row::TOP {
            self.formulas.conclude(id, !has_succeeded);
        }
        self.settle();
        match has_succeeded {
            _ if self.progress.done.has_moved_rows || self.progress.done.error.is_some() => Verdict::Withheld,
            true if self.progress.has_filled_meter => Verdict::Overfull,
            true => Verdict::Succeeded,
            false => Verdict::Refused,
        }
    }
}
