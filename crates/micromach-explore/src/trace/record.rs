//! Writing down what a step or firing does.

use micromach::tooling::graph::{FlowId, NodeId, TriggerId};
use micromach::tooling::model;
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::{self, Change, Mover, Observer};
use micromach::{Argument, Error, Firing, Program, Target, World};

use super::{Deed, Effect, Feat, Fired, Move, Transition};
use crate::action::instance_path;
use crate::step::Witness;
use crate::{Action, Amount, Given, Held, Member};

/// An observer for [`reference::step`] and [`reference::fire`] that makes [`Transition`]s.
#[derive(Debug)]
pub struct Recorder {
    program: Program,
    seen: Transition,
    /// The feats whose action has not yet been told with its row.
    nameless: Vec<usize>,
}

impl Recorder {
    /// A recorder of the worlds of this program.
    pub fn new(program: &Program) -> Self {
        Self { program: program.clone(), seen: Transition::default(), nameless: Vec::new() }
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
    pub fn fire(
        &mut self,
        world: &mut World,
        node: Target,
        arguments: &[Argument],
    ) -> Result<(Firing, Option<Transition>), Error> {
        let state = reading::state(world);
        let given = arguments.iter().map(|&argument| Given::of(state, argument)).collect::<Option<_>>();
        let deed = Member::of(world, node)
            .zip(given)
            .map(|(it, given)| Action::Fire(it, given).deed(&self.program, state));
        let firing = reference::fire(world, node, arguments, 1, self)?;
        Ok((firing, deed.filter(|_| firing.count > 0).map(|deed| self.take(deed))))
    }

    /// Takes what it has seen, as what followed `deed`.
    pub fn take(&mut self, deed: Deed) -> Transition {
        Transition { deed, ..std::mem::take(&mut self.seen) }
    }

    /// The same, for an action in the state `before`.
    pub(crate) fn transition(&mut self, before: &State, action: &Action) -> Transition {
        self.take(action.deed(&self.program, before))
    }

    /// What has happened so far.
    pub(crate) fn seen(&self) -> &Transition {
        &self.seen
    }

    fn path(&self, state: &State, node: NodeId, row: Row) -> String {
        Member { node, row }.path(&self.program, state)
    }

    fn add_feat(&mut self, node: NodeId, effect: Effect) {
        self.nameless.push(self.seen.feats.len());
        self.seen.feats.push(Feat { node, action: String::new(), effect, after: self.seen.moves.len() });
    }

    fn add_move(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: Amount) {
        let model = model::compiled(&self.program);
        let (origin, target) = (model.graph.flows[flow].origin, model.graph.flows[flow].target);
        if model.graph.nodes[target].name.is_empty() {
            return self.seen.ticks.push(self.path(state, origin, row));
        }
        let mover = match mover {
            Mover::Actor(actor) => Some(model.wiring.actors[actor].node),
            Mover::Flow(_) => None,
        };
        self.seen.moves.push(Move {
            flow,
            origin: self.path(state, origin, row),
            target: self.path(state, target, row),
            amount,
            mover,
            is_pulled: mover == Some(target),
        });
    }
}

impl Observer for Recorder {
    fn moved(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: u64) {
        self.add_move(state, mover, flow, row, Amount::Whole(amount.into()));
    }

    fn moved_real(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: Real) {
        self.add_move(state, mover, flow, row, Amount::Real(amount));
    }

    fn action_moved(
        &mut self,
        state: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        let [origin, target] = [origin, target].map(|end| end.map(|(node, row)| self.path(state, node, row)));
        self.add_feat(action, Effect::Moved(origin, target, amount.into()));
    }

    fn action_changed(&mut self, state: &State, action: NodeId, change: Change) {
        let graph = &model::compiled(&self.program).graph;
        let effect = match change {
            Change::Set(node, row, value) => {
                Effect::Set(self.path(state, node, row), Held::new(graph, node, value))
            }
            Change::Reset(node, _) if !graph.nodes[node].holds() => return,
            Change::Reset(node, row) => Effect::Reset(self.path(state, node, row)),
            Change::New(row) => Effect::Began(instance_path(graph, state, row)),
            Change::Remove(row) => Effect::Removed(instance_path(graph, state, row)),
        };
        self.add_feat(action, effect);
    }

    /// No action comes back to itself, so the feats of this one are the last that have no name.
    fn action_succeeded(&mut self, state: &State, node: NodeId, row: Row) {
        self.add_feat(node, Effect::Succeeded);
        let (path, feats) = (self.path(state, node, row), &mut self.seen.feats);
        while let Some(index) = self.nameless.pop_if(|&mut index| feats[index].node == node) {
            feats[index].action.clone_from(&path);
        }
    }

    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {
        let edge = &model::compiled(&self.program).graph.triggers[trigger];
        let (origin, target) = (self.path(state, edge.origin, row), self.path(state, edge.target, row));
        self.seen.triggers.push(Fired { trigger, origin, target });
    }
}

impl Witness for Recorder {
    fn restart(&mut self) {
        self.seen = Transition::default();
        self.nameless.clear();
    }
}
