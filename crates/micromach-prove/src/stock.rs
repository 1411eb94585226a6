//! The amounts that proofs speak of, and how a model's parts bear on them.

use micromach::World;
use micromach::tooling::graph::{FlowId, Graph, Id, IdVec, Kind, NodeId, TableId, When};
use micromach::tooling::model::{self, ActorId, Compiled};
use micromach::tooling::reading;

use crate::linear::{Number, Range, from_value};

/// What a node holds, or the requests that wait for an actor. In an instance pool it is the total of all copies.
///
/// A request counts as a stock so that a payment and the delivery that it triggers balance each other.
pub(crate) type Stock = usize;

/// What follows from the model's text alone.
pub(crate) struct Survey<'a> {
    pub(crate) model: &'a Compiled,
    pub(crate) graph: &'a Graph,
    /// For each table, its nodes that hold an amount.
    pub(crate) members: IdVec<TableId, Vec<NodeId>>,
    pub(crate) inputs: IdVec<NodeId, Vec<FlowId>>,
    pub(crate) could_act: IdVec<NodeId, bool>,
    /// For each actor, those that trigger it or pay it to deliver.
    pub(crate) askers: Vec<Vec<ActorId>>,
    /// For each flow, the actors whose triggers fire only if it carries so much, whoever moves it.
    pub(crate) witnessed: IdVec<FlowId, Vec<(ActorId, Number)>>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(model: &'a Compiled) -> Self {
        let graph = &model.graph;
        let (mut members, mut inputs) = (graph.tables.map(|_| Vec::new()), graph.nodes.map(|_| Vec::new()));
        graph.nodes.entries().filter(|(_, it)| it.holds()).for_each(|(id, it)| members[it.table].push(id));
        graph.flows.entries().for_each(|(id, flow)| inputs[flow.target].push(id));
        let (could_act, witnessed) = (graph.could_ever_act(), graph.flows.map(|_| Vec::new()));
        let (wiring, mut askers) = (&model.wiring, vec![Vec::new(); model.wiring.actors.len()]);
        let deliveries = wiring.actors.entries().filter_map(|(id, actor)| Some((id, actor.delivery?)));
        let triggers =
            graph.triggers.iter().map(|it| (wiring.actor_of[it.origin], wiring.actor_of[it.target]));
        deliveries.chain(triggers).for_each(|(asker, asked)| askers[asked.index()].push(asker));
        let mut survey = Self { model, graph, members, inputs, could_act, askers, witnessed };
        for actor in model.wiring.actors.ids() {
            if let Some((flow, rate)) = survey.fires_by_others(actor).then(|| survey.witness(actor)).flatten()
            {
                survey.witnessed[flow].push((actor, rate));
            }
        }
        survey
    }

    pub(crate) fn stocks(&self) -> usize {
        self.graph.nodes.len() + self.model.wiring.actors.len()
    }

    pub(crate) fn requests(&self, actor: ActorId) -> Stock {
        self.graph.nodes.len() + actor.index()
    }

    /// The node whose amount a stock is, unless it is one of requests.
    pub(crate) fn holder(&self, stock: Stock) -> Option<NodeId> {
        (stock < self.graph.nodes.len()).then(|| NodeId::new(stock))
    }

    /// The node that holds a stock, or that its requests wait for.
    pub(crate) fn node(&self, stock: Stock) -> NodeId {
        let asked = || self.model.wiring.actors[ActorId::new(stock - self.graph.nodes.len())].node;
        self.holder(stock).unwrap_or_else(asked)
    }

    pub(crate) fn table(&self, stock: Stock) -> TableId {
        self.graph.nodes[self.node(stock)].table
    }

    pub(crate) fn is_real(&self, stock: Stock) -> bool {
        self.holder(stock).is_some_and(|node| self.graph.nodes[node].is_real())
    }

    /// The pools whose instances are, or enclose, the rows of a table.
    pub(crate) fn pools_around(&self, table: TableId) -> impl Iterator<Item = NodeId> {
        let tables = &self.graph.tables;
        std::iter::successors(tables[table].pool, |&pool| tables[self.graph.nodes[pool].table].pool)
    }

    /// A stock as an expression would read it.
    pub(crate) fn name(&self, stock: Stock) -> String {
        let path = self.graph.node_path(self.node(stock));
        match self.holder(stock) {
            None => format!("pending({path})"),
            Some(_) if self.table(stock) == TableId::TOP => path,
            Some(_) => format!("sum({path})"),
        }
    }

    /// The least amount that flows leave in a node.
    pub(crate) fn min(&self, node: NodeId) -> Range {
        let node = &self.graph.nodes[node];
        node.real_min.map_or(Range::point(node.min), |min| crate::reader::range_of_value(min.into()))
    }

    /// How many turns can move a flow in one step.
    pub(crate) fn movers_of(&self, id: FlowId) -> usize {
        let (graph, flow) = (self.graph, &self.graph.flows[id]);
        let origin = graph.nodes[flow.origin].kind;
        usize::from(graph.target_moves(flow) && self.could_act[flow.target])
            + usize::from(
                graph.origin_moves(flow) && (self.could_act[flow.origin] || origin == Kind::Converter),
            )
            + usize::from(origin == Kind::Gate || graph.moves_itself(flow, &self.could_act))
    }

    /// Whether an actor has triggers that can fire without a whole turn of its own.
    pub(crate) fn fires_by_others(&self, id: ActorId) -> bool {
        let (wiring, actor) = (&self.model.wiring, &self.model.wiring.actors[id]);
        let own = usize::from(self.could_act[actor.node]);
        wiring.triggers_anything(id)
            && (wiring.turn[id].len() < wiring.worked[id].len()
                || wiring.worked[id].iter().any(|&flow| self.movers_of(flow) > own))
    }

    /// A flow that must carry some constant amount for an actor to fire its triggers.
    pub(crate) fn witness(&self, actor: ActorId) -> Option<(FlowId, Number)> {
        let (graph, wiring) = (self.graph, &self.model.wiring);
        wiring.worked[actor].iter().find_map(|&id| {
            let flow = &graph.flows[id];
            let is_from_gate = graph.nodes[flow.origin].kind == Kind::Gate;
            let rate = if is_from_gate { 1 } else { graph.exprs.whole(flow.rate)? };
            (rate > 0 && flow.table == wiring.actors[actor].table && !graph.is_real(flow))
                .then(|| (id, rate.into()))
        })
    }

    /// What each copy of each stock has in the first state.
    pub(crate) fn first_ranges(&self, start: &World) -> Vec<Range> {
        let mut ranges = vec![Range::point(0); self.stocks()];
        for (id, node) in self.graph.nodes.entries() {
            if node.holds() {
                let copies = copies(start, id).map(crate::reader::range_of_value);
                let unborn = self.graph.exprs.constant(node.at).map(crate::reader::range_of_value);
                ranges[id.index()] = copies.reduce(|a, b| a.hull(&b)).or(unborn).unwrap_or(Range::point(0));
            }
            if node.when == When::Start && node.table == TableId::TOP {
                ranges[self.requests(self.model.wiring.actor_of[id])] = Range::new(0, 1);
            }
        }
        ranges
    }

    /// Each stock in the first state, or `None` if that is beyond binary64.
    pub(crate) fn first_totals(&self, start: &World) -> Vec<Option<Number>> {
        let mut totals = vec![Some(Number::ZERO); self.stocks()];
        for (id, node) in self.graph.nodes.entries() {
            if node.holds() {
                totals[id.index()] = total(start, id);
            }
            if node.when == When::Start && node.table == TableId::TOP {
                totals[self.requests(self.model.wiring.actor_of[id])] = Some(Number::ONE);
            }
        }
        totals
    }
}

/// The amount of each copy of a node that holds one.
pub(crate) fn copies(world: &World, node: NodeId) -> impl Iterator<Item = micromach::tooling::number::Value> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    state.rows(model.graph.nodes[node].table).map(move |row| state.number_in(model, node, row))
}

pub(crate) fn total(world: &World, node: NodeId) -> Option<Number> {
    copies(world, node).try_fold(Number::ZERO, |sum, amount| Some(sum + from_value(amount)?))
}
