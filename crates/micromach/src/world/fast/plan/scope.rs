//! The steps that one plan is for, and what can happen in them.

use smallvec::SmallVec;

use crate::compile::{Actor, ActorId, Compiled, Flag, Reach};
use crate::graph::{FlowId, IdVec, Kind, TableId, When};
use crate::world::reference::Mover;

/// Which requests a plan allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Only what `auto` nodes lead to, so that a button costs nothing until it is pressed.
    Quiet,
    /// Also what `user` and `start` nodes lead to.
    Played,
}

#[derive(Debug)]
pub struct Scope<'a> {
    pub model: &'a Compiled,
    pub reach: Reach,
    cast: Cast,
    moves_itself: IdVec<FlowId, bool>,
    /// The actors whose worked flows nobody else moves.
    works_alone: IdVec<ActorId, bool>,
}

impl<'a> Scope<'a> {
    pub fn new(model: &'a Compiled, cast: Cast) -> Self {
        let (graph, wiring) = (&model.graph, &model.wiring);
        let mut moves_itself = graph.flows.map(|_| false);
        wiring.self_moving.iter().for_each(|&flow| moves_itself[flow] = true);
        let is_asked = |actor: &Actor| {
            actor.auto
                || (cast == Cast::Played && !actor.delivers && graph.nodes[actor.node].when != When::Passive)
        };
        // A gate may hold something from an earlier step.
        let carries =
            |flow: FlowId| moves_itself[flow] || graph.nodes[graph.flows[flow].origin].kind == Kind::Gate;
        let reach = Reach::new(graph, wiring, is_asked, carries);
        let mut scope = Self { model, reach, cast, moves_itself, works_alone: IdVec::default() };
        let is_alone = |actor: ActorId| {
            wiring.worked[actor].iter().all(|&flow| scope.movers(flow)[..] == [Mover::Actor(actor)])
        };
        scope.works_alone = wiring.actors.ids().map(is_alone).collect();
        scope
    }

    /// The flags that may ask an actor.
    pub fn requests(&self, id: ActorId) -> impl Iterator<Item = Flag> + use<> {
        let (layout, actor) = (&self.model.layout, &self.model.wiring.actors[id]);
        let is_played = self.cast == Cast::Played;
        let starts = is_played && !actor.delivers && self.model.graph.nodes[actor.node].when == When::Start;
        let requested = (self.reach.triggered[id] || starts).then_some(layout.requested[id]);
        requested.into_iter().chain(layout.activated[id].filter(|_| is_played))
    }

    /// Those in whose turns a flow may be.
    pub fn movers(&self, id: FlowId) -> SmallVec<[Mover; 2]> {
        let (graph, flow) = (&self.model.graph, &self.model.graph.flows[id]);
        let [at_target, at_origin] = self.model.wiring.workers[id];
        let actors =
            [at_target.filter(|_| graph.target_moves(flow)), at_origin.filter(|_| graph.origin_moves(flow))];
        let actors = actors.into_iter().flatten().filter(|&actor| self.reach.asked[actor]).map(Mover::Actor);
        actors.chain(self.moves_itself[id].then_some(Mover::Flow(id))).collect()
    }

    /// The actor that must be active for a flow's rate to matter, if there is one.
    pub fn sole_user(&self, flow: FlowId) -> Option<ActorId> {
        let [Mover::Actor(mover)] = self.movers(flow)[..] else { return None };
        let mut workers = self.model.wiring.workers[flow].into_iter().flatten();
        workers
            .all(|actor| !self.fires(actor) || (actor == mover && self.works_alone[actor]))
            .then_some(mover)
    }

    /// Whether an actor may fire triggers that ask anyone.
    pub fn fires(&self, actor: ActorId) -> bool {
        self.reach.fires[actor] && self.model.wiring.triggers_anything(actor)
    }

    /// Those that an actor may ask, each with the table of the trigger.
    pub fn triggered(&self, id: ActorId) -> impl Iterator<Item = (ActorId, TableId)> + use<'a> {
        let (graph, wiring, fires) = (&self.model.graph, &self.model.wiring, self.reach.fires[id]);
        let triggers = wiring.triggers_of(id).iter().map(|&trigger| &graph.triggers[trigger]);
        let delivery = wiring.actors[id].delivery.map(|delivery| (delivery, wiring.actors[id].table));
        delivery
            .into_iter()
            .chain(triggers.map(|trigger| (wiring.actor_of[trigger.target], trigger.table)))
            .filter(move |_| fires)
    }

    /// Whether an actor fires exactly when its turn goes through.
    pub fn fires_on_success(&self, actor: ActorId) -> bool {
        self.reach.asked[actor] && self.works_alone[actor] && self.model.wiring.actors[actor].phase.is_all()
    }
}
