//! Writing down what a step or firing does.

use micromach::Program;
use micromach::tooling::graph::{FlowId, NodeId, TriggerId};
use micromach::tooling::{self, Mover, Observer, Row, State};

use super::{Deed, Fired, Move, Transition};
use crate::step::Witness;
use crate::{Action, Member};

/// An observer for [`tooling::reference_step`] and [`tooling::fire`] that makes [`Transition`]s.
#[derive(Debug)]
pub struct Recorder {
    program: Program,
    moves: Vec<Move>,
    triggers: Vec<Fired>,
}

impl Recorder {
    /// A recorder of the worlds of this program.
    pub fn new(program: &Program) -> Self {
        Self { program: program.clone(), moves: Vec::new(), triggers: Vec::new() }
    }

    /// Takes what it has seen, as what followed `deed`.
    pub fn take(&mut self, deed: Deed) -> Transition {
        Transition {
            deed,
            moves: std::mem::take(&mut self.moves),
            triggers: std::mem::take(&mut self.triggers),
        }
    }

    /// The same, for an action in the state `before`.
    pub(crate) fn transition(&mut self, before: &State, action: &Action) -> Transition {
        self.take(action.deed(&self.program, before))
    }

    /// What has moved so far.
    pub(crate) fn moves(&self) -> &[Move] {
        &self.moves
    }

    fn path(&self, state: &State, node: NodeId, row: Row) -> String {
        Member { node, row }.path(&self.program, state)
    }
}

impl Observer for Recorder {
    fn moved(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: u64) {
        let model = tooling::compiled(&self.program);
        let (origin, target) = (model.graph.flows[flow].origin, model.graph.flows[flow].target);
        let mover = match mover {
            Mover::Actor(actor) => Some(model.wiring.actors[actor].node),
            Mover::Flow(_) => None,
        };
        self.moves.push(Move {
            flow,
            origin: self.path(state, origin, row),
            target: self.path(state, target, row),
            amount,
            mover,
            is_pulled: mover == Some(target),
        });
    }

    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {
        let edge = &tooling::compiled(&self.program).graph.triggers[trigger];
        let (origin, target) = (self.path(state, edge.origin, row), self.path(state, edge.target, row));
        self.triggers.push(Fired { trigger, origin, target });
    }
}

impl Witness for Recorder {
    fn restart(&mut self) {
        self.moves.clear();
        self.triggers.clear();
    }
}
