//! Who takes turns, and over which flows.

use super::Lists;
use crate::graph::{
    CommandKind, ConditionId, Flow, FlowId, Graph, IdVec, Kind, Node, NodeId, TableId, TriggerId, When, ids,
};
use crate::hash::{Map, PathHash, chain, count};

ids! {
    /// An actor.
    ActorId,
}

/// The four phases of turns, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each is the phase of that name")]
pub enum Phase {
    PullAll,
    PullAny,
    PushAll,
    PushAny,
}

impl Phase {
    /// Whether its turns move all or nothing.
    pub fn is_all(self) -> bool {
        matches!(self, Self::PullAll | Self::PushAll)
    }
}

/// What takes a turn: a node, or the source that is the second half of a plain converter.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    /// The node.
    pub node: NodeId,
    /// The node's table.
    pub table: TableId,
    /// Whether it is the half of a converter that delivers.
    pub delivers: bool,
    /// Whether it is an action, which takes no turn.
    pub is_action: bool,
    /// Whether it is asked in every step.
    pub auto: bool,
    /// When it takes its turn.
    pub phase: Phase,
    /// What its lots depend on.
    pub key: u64,
    /// The half that delivers what this one pays for.
    pub delivery: Option<ActorId>,
}

/// The edges of a graph, listed under those who use them.
#[derive(Debug)]
pub struct Wiring {
    /// In the order of their nodes.
    pub actors: IdVec<ActorId, Actor>,
    /// Each node's actor; for a plain converter, the half that pays.
    pub actor_of: IdVec<NodeId, ActorId>,
    /// Each actor's worked flows. Those of an instant converter are its inputs, then its outputs.
    pub worked: Lists<ActorId, FlowId>,
    /// The worked flows that an actor's turn goes over.
    pub turn: Lists<ActorId, FlowId>,
    /// The actors that work each flow: at its target, and at its origin.
    pub workers: IdVec<FlowId, [Option<ActorId>; 2]>,
    /// Each node's outputs.
    pub outputs: Lists<NodeId, FlowId>,
    /// The conditions that point to each node.
    pub conditions: Lists<NodeId, ConditionId>,
    /// The triggers that start at each node.
    pub triggers: Lists<NodeId, TriggerId>,
    /// The actors that take turns, by phase.
    pub by_phase: Vec<ActorId>,
    /// The flows that take turns of their own.
    pub self_moving: Vec<FlowId>,
    /// The gates, by the length of the chain above them.
    pub gates: Vec<NodeId>,
    /// For each table, the gates further out that have an output for each of its rows.
    pub gates_over: Lists<TableId, NodeId>,
    /// The delays that hold anything back beyond the step in which it entered.
    pub slow_delays: Vec<NodeId>,
    /// The delays from which actions take, in order. If there are any, delays advance after the actions of a step.
    pub tapped_delays: Vec<NodeId>,
    /// The actions that each action may run by `do`.
    pub callees: Lists<NodeId, NodeId>,
    /// What each flow is known by across versions of a model; its draws depend on it.
    pub flow_keys: IdVec<FlowId, u64>,
}

impl Wiring {
    pub(super) fn new(graph: &Graph) -> Self {
        let (actors, actor_of) = actors(graph);
        let workers = graph.flows.map(|flow| {
            let (origin, payer) = (&graph.nodes[flow.origin], actor_of[flow.origin]);
            let at_target = (!graph.nodes[flow.target].pushes).then_some(actor_of[flow.target]);
            [at_target, actors[payer].delivery.or((origin.pushes || origin.instant).then_some(payer))]
        });
        let worked_at =
            |end: usize| workers.entries().filter_map(move |(flow, ends)| Some((ends[end]?, flow)));
        let in_turn = worked_at(0)
            .filter(|&(_, flow)| graph.target_moves(&graph.flows[flow]))
            .chain(worked_at(1).filter(|&(_, flow)| graph.origin_moves(&graph.flows[flow])));

        let mut by_phase: Vec<_> = actors.ids().filter(|&id| !actors[id].is_action).collect();
        by_phase.sort_unstable_by_key(|&actor| (actors[actor].phase, actor));
        let mut gates: Vec<_> = graph.nodes.ids().filter(|&id| graph.nodes[id].kind == Kind::Gate).collect();
        gates.sort_unstable_by_key(|&gate| (graph.nodes[gate].gate_depth, gate));
        let could_act = graph.could_ever_act();
        let nodes = graph.nodes.len();
        let fans_out = |flow: &&Flow| {
            let origin = &graph.nodes[flow.origin];
            origin.kind == Kind::Gate && !origin.random && origin.table != flow.table
        };
        let gates_over = graph.flows.iter().filter(fans_out).map(|flow| (flow.table, flow.origin));

        let (mut tapped_delays, mut callees) = (Vec::new(), Vec::new());
        for action in &graph.actions {
            for command in action.commands() {
                match &command.kind {
                    CommandKind::Flow { origin: Some(path), .. } => {
                        tapped_delays.extend(path.places().map(|it| it.node))
                    }
                    CommandKind::Do { action: path, .. } => {
                        callees.extend(path.places().map(|it| (action.node, it.node)))
                    }
                    _ => {}
                }
            }
        }
        tapped_delays.retain(|&node| graph.nodes[node].kind == Kind::Delay);
        tapped_delays.sort_unstable();
        tapped_delays.dedup();

        Self {
            tapped_delays,
            callees: Lists::new(nodes, callees),
            worked: Lists::new(actors.len(), worked_at(0).chain(worked_at(1))),
            turn: Lists::new(actors.len(), in_turn),
            outputs: Lists::new(nodes, graph.flows.entries().map(|(id, flow)| (flow.origin, id))),
            conditions: Lists::new(nodes, graph.conditions.entries().map(|(id, edge)| (edge.target, id))),
            triggers: Lists::new(nodes, graph.triggers.entries().map(|(id, edge)| (edge.origin, id))),
            self_moving: graph
                .flows
                .ids()
                .filter(|&id| graph.moves_itself(&graph.flows[id], &could_act))
                .collect(),
            slow_delays: graph.nodes.ids().filter(|&id| graph.nodes[id].by > 1).collect(),
            gates_over: Lists::new(graph.tables.len(), gates_over),
            flow_keys: flow_keys(graph),
            actors,
            actor_of,
            workers,
            by_phase,
            gates,
        }
    }

    /// The triggers that an actor fires. A converter's belong to the half that pays.
    #[inline]
    pub fn triggers_of(&self, actor: ActorId) -> &[TriggerId] {
        if self.actors[actor].delivers { &[] } else { &self.triggers[self.actors[actor].node] }
    }

    /// The conditions on an actor. A converter's belong to the half that pays.
    #[inline]
    pub fn conditions_of(&self, actor: ActorId) -> &[ConditionId] {
        if self.actors[actor].delivers { &[] } else { &self.conditions[self.actors[actor].node] }
    }

    /// Whether it matters that an actor fires.
    #[inline]
    pub fn triggers_anything(&self, actor: ActorId) -> bool {
        self.actors[actor].delivery.is_some() || !self.triggers_of(actor).is_empty()
    }

    /// The delivery that a converter makes in its own turn of a wave: one that pulls all its inputs itself.
    pub fn delivery_at_once(&self, actor: ActorId) -> Option<ActorId> {
        self.actors[actor].delivery.filter(|_| self.turn[actor].len() == self.worked[actor].len())
    }

    /// The flows of an actor's turn in a wave, with those of that delivery.
    #[inline]
    pub(crate) fn turn_in_wave(&self, actor: ActorId) -> impl Iterator<Item = FlowId> {
        let delivered = self.delivery_at_once(actor).map_or(&[][..], |delivery| &self.turn[delivery]);
        self.turn[actor].iter().chain(delivered).copied()
    }
}

fn actors(graph: &Graph) -> (IdVec<ActorId, Actor>, IdVec<NodeId, ActorId>) {
    let (mut actors, mut actor_of) = (IdVec::default(), IdVec::default());
    for (id, node) in graph.nodes.entries() {
        let actor = Actor {
            node: id,
            table: node.table,
            delivers: false,
            is_action: node.kind == Kind::Action,
            auto: node.when == When::Auto,
            phase: phase(node),
            key: node.handle,
            delivery: None,
        };
        let payer = actors.push(actor);
        actor_of.push(payer);
        if node.kind == Kind::Converter && !node.instant {
            let key = chain(node.handle, 1);
            let delivery =
                actors.push(Actor { delivers: true, auto: false, phase: Phase::PushAll, key, ..actor });
            actors[payer].delivery = Some(delivery);
        }
    }
    (actors, actor_of)
}

fn phase(node: &Node) -> Phase {
    match (node.pushes, node.all) {
        (false, true) => Phase::PullAll,
        (false, false) => Phase::PullAny,
        (true, true) => Phase::PushAll,
        (true, false) => Phase::PushAny,
    }
}

/// A flow is known by its instance and its label, or else by its ends and its rank among that
/// instance's flows with those ends.
fn flow_keys(graph: &Graph) -> IdVec<FlowId, u64> {
    let mut ranks = Map::default();
    graph.flows.map(|flow: &Flow| {
        let scope = graph.scopes[flow.scope].handle;
        let ends = chain(chain(scope, graph.nodes[flow.origin].handle), graph.nodes[flow.target].handle);
        let rank = count(&mut ranks, ends);
        match &flow.label {
            Some(label) => chain(scope, PathHash::EMPTY.then(label).handle()),
            None => chain(ends, rank.into()),
        }
    })
}
