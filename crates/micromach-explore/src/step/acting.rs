//! Following the model's own actions through a run.

use micromach::Instance;
use micromach::tooling::graph::{NodeId, TriggerId};
use micromach::tooling::number::Value;
use micromach::tooling::reading::{Row, State};
use micromach::tooling::reference::{Change, Observer};

use super::Setting;
use super::run::Workspace;

/// Notes which actions draw and succeed, and passes all on to a witness.
pub(super) struct Acting<'a, W> {
    pub(super) witness: &'a mut W,
    pub(super) setting: &'a Setting,
    pub(super) space: &'a mut Workspace,
    /// An action that has yet to succeed for the run to count. Its row may move during the step, and its handle does not.
    pub(super) awaited: Option<(NodeId, Option<Instance>)>,
}

impl<W> Acting<'_, W> {
    fn successes(&self, state: &State, action: NodeId, row: Row) -> i64 {
        state.cell(row, self.setting.model().layout.nodes[action].successes())
    }
}

impl<W: Observer> Observer for Acting<'_, W> {
    fn action_drew(&mut self, state: &State, action: NodeId, row: Row) {
        self.space.drawn.note_draw(action, state.instance(row), self.successes(state, action, row));
    }

    fn action_succeeded(&mut self, state: &State, node: NodeId, row: Row) {
        self.space.drawn.note_success(node, state.instance(row), self.successes(state, node, row));
        self.awaited.take_if(|awaited| *awaited == (node, state.instance(row)));
        if self.setting.noted[node] {
            self.space.note_acted(node);
        }
        self.witness.action_succeeded(state, node, row);
    }

    fn action_moved(
        &mut self,
        state: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        self.witness.action_moved(state, action, origin, target, amount);
    }

    fn action_changed(&mut self, state: &State, action: NodeId, change: Change) {
        self.witness.action_changed(state, action, change);
    }

    fn action_lacked_room(&mut self, pool: NodeId) {
        self.space.has_lacked_room |= self.space.watched == Some(pool);
    }

    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {
        self.witness.triggered(state, trigger, row);
    }
}
