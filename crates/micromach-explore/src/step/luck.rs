//! Where the graph has more plays than a game: a refused action draws the same again in a game, and anew in the graph.

use micromach::Instance;
use micromach::tooling::graph::NodeId;

/// What a transition needs of the draws of actions, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Luck {
    /// No action draws, so a game has it whatever was refused before.
    #[default]
    None,
    /// Each action that draws succeeds. A game has it unless one was refused after a draw before.
    Fresh,
    /// An action is refused or undone after a draw, which a game will then repeat.
    Refused,
}

/// Follows the draws of actions through the runs from one state.
#[derive(Debug, Default)]
pub(super) struct Drawn {
    /// That of the run at hand.
    pub(super) luck: Luck,
    /// The first action that any run has refused after a draw.
    pub(super) refused: Option<NodeId>,
    /// The actions that have drawn and not yet succeeded, each with how often it had succeeded before.
    open: Vec<(NodeId, Option<Instance>, i64)>,
}

impl Drawn {
    pub(super) fn note_draw(&mut self, action: NodeId, instance: Option<Instance>, successes: i64) {
        self.luck = self.luck.max(Luck::Fresh);
        if self.open.contains(&(action, instance, successes)) {
            self.refuse(action);
        } else {
            self.open.push((action, instance, successes));
        }
    }

    /// An action has now succeeded so often, for good.
    pub(super) fn note_success(&mut self, action: NodeId, instance: Option<Instance>, successes: i64) {
        self.open.retain(|open| (open.0, open.1) != (action, instance) || open.2 >= successes);
    }

    /// The actions of a step or wave are over.
    #[inline]
    pub(super) fn settle(&mut self) {
        if let Some(&(action, ..)) = self.open.first() {
            self.refuse(action);
            self.open.clear();
        }
    }

    fn refuse(&mut self, action: NodeId) {
        self.luck = Luck::Refused;
        self.refused.get_or_insert(action);
    }
}
