//! Writing down what a step or firing does.

use micromach::tooling::graph::{FlowId, NodeId, TriggerId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Mover, Observer};
use micromach::{Error, Firing, Program, Target, World};

use super::{Deed, Fired, Move, Transition};
use crate::step::Witness;
use crate::{Action, Member};

/// An observer for [`reference::step`] and [`reference::fire`] that makes [`Transition`]s.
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

    /// Takes a world's next step, and tells what happened.
    ///
    /// # Errors
    /// As [`World::step`].
    pub fn step(&mut self, world: &mut World) -> Result<Transition, Error> {
        let (model, state) = (model::compiled(&self.program), reading::state(world));
        let activated = model
            .layout
            .activated
            .entries()
            .filter_map(|(actor, &flag)| Some((model.wiring.actors[actor], flag?)));
        let members = activated.flat_map(|(actor, flag)| {
            state
                .rows(actor.table)
                .filter(move |&row| state.flag(row, flag))
                .map(move |row| Member { node: actor.node, row })
        });
        let deed = Action::Step(members.collect()).deed(&self.program, state);
        reference::step(world, self)?;
        Ok(self.take(deed))
    }

    /// Fires a node once, and tells what happened unless that was refused.
    ///
    /// # Errors
    /// As [`World::fire`].
    pub fn fire(&mut self, world: &mut World, node: Target) -> Result<(Firing, Option<Transition>), Error> {
        let deed =
            Member::of(world, node).map(|it| Action::Fire(it).deed(&self.program, reading::state(world)));
        let firing = reference::fire(world, node, 1, self)?;
        Ok((firing, deed.filter(|_| firing.count > 0).map(|deed| self.take(deed))))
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
        let model = model::compiled(&self.program);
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
        let edge = &model::compiled(&self.program).graph.triggers[trigger];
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
