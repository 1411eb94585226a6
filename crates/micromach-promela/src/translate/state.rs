//! The variables that last from step to step, and the bounds of amounts.

use std::collections::BTreeMap;

use micromach::tooling::graph::{Graph, IdVec, Kind, NodeId, When};
use micromach::tooling::model::{ActorId, Compiled};

use super::{Obstacle, Refusal};
use crate::promela::{Int, Life, Variables};

pub struct State {
    pub nodes: IdVec<NodeId, Holding>,
    /// Whether each actor is asked, without the game's activations.
    pub asked: IdVec<ActorId, Int>,
    /// For each interval, the step's number modulo it.
    pub clocks: BTreeMap<u64, Int>,
    pub cap: i64,
}

/// Both are 0 for a node that holds nothing.
pub struct Holding {
    pub amount: Int,
    /// What cannot be taken: a pool's `min`, or what a delay still holds back.
    pub kept: Int,
    /// Whether only the cap bounds it.
    pub is_capped: bool,
}

impl Holding {
    pub fn takeable(&self) -> Int {
        (&self.amount - &self.kept).max(0)
    }
}

impl State {
    pub fn new(model: &Compiled, cap: i64, variables: &mut Variables) -> Result<Self, Refusal> {
        let graph = &model.graph;
        let mut origins = graph.nodes.map(|_| Vec::new());
        graph.flows.iter().for_each(|flow| origins[flow.target].push(flow.origin));
        let nodes = graph.nodes.ids().map(|id| holding(model, &origins, id, cap, variables));
        let nodes = nodes.collect::<Result<_, _>>()?;

        let could_act = graph.could_ever_act();
        let is_triggered = |node| graph.triggers.iter().any(|trigger| trigger.target == node);
        let asked = model.wiring.actors.map(|actor| {
            let (path, when) = (graph.node_path(actor.node), graph.nodes[actor.node].when);
            if actor.delivers {
                variables.declare(&format!("paid_{path}"), 0..=1, Life::State { first: 0 })
            } else if !actor.auto && could_act[actor.node] && (when != When::User || is_triggered(actor.node))
            {
                let first = (when == When::Start).into();
                variables.declare(&format!("asked_{path}"), 0..=1, Life::State { first })
            } else {
                i64::from(actor.auto).into()
            }
        });

        let mut clocks = BTreeMap::new();
        for flow in &graph.flows {
            let interval = i32::try_from(flow.interval).map_err(|_| Obstacle::Overflow.at(flow.span))?;
            let (name, range) = (format!("clock_{interval}"), 0..=i64::from(interval) - 1);
            clocks
                .entry(flow.interval)
                .or_insert_with(|| variables.declare(&name, range, Life::State { first: 0 }));
        }
        Ok(Self { nodes, asked, clocks, cap })
    }
}

fn holding(
    model: &Compiled,
    origins: &IdVec<NodeId, Vec<NodeId>>,
    id: NodeId,
    cap: i64,
    variables: &mut Variables,
) -> Result<Holding, Refusal> {
    let (graph, node) = (&model.graph, &model.graph.nodes[id]);
    let (path, first) = (graph.node_path(id), first_amount(graph, id));
    let role = match node.kind {
        Kind::Pool => "pool",
        Kind::Gate => "gate",
        Kind::Delay => "delay",
        _ => return Ok(Holding { amount: 0.into(), kept: 0.into(), is_capped: false }),
    };
    if [first, node.min].iter().any(|amount| !(-cap..=cap).contains(amount)) {
        return Err(Obstacle::Amount.at(node.span));
    }
    let max = node.max.and_then(|max| graph.exprs.whole(max)).unwrap_or(i64::MAX).max(first);
    let most = max.min(first.saturating_add(supply(graph, origins, id)));
    let least = if model.wiring.outputs[id].is_empty() { first } else { first.min(node.min) };
    let amount = variables.declare(&format!("{role}_{path}"), least..=most.min(cap), Life::State { first });
    let kept = match node.by {
        1 => node.min.into(),
        _ => variables.declare(&format!("unripe_{path}"), amount.range(), Life::State { first: 0 }),
    };
    Ok(Holding { amount, kept, is_capped: most > cap })
}

fn first_amount(graph: &Graph, node: NodeId) -> i64 {
    graph.exprs.whole(graph.nodes[node].at).expect("only a spawned instance computes its `at`")
}

/// All that could ever reach a node from elsewhere.
fn supply(graph: &Graph, origins: &IdVec<NodeId, Vec<NodeId>>, node: NodeId) -> i64 {
    let (mut seen, mut pending, mut total) = (graph.nodes.map(|_| false), origins[node].clone(), 0i64);
    seen[node] = true;
    while let Some(origin) = pending.pop() {
        if !graph.nodes[origin].holds() {
            return i64::MAX;
        }
        if !std::mem::replace(&mut seen[origin], true) {
            total = total
                .saturating_add(first_amount(graph, origin).saturating_sub(graph.nodes[origin].min).max(0));
            pending.extend(&origins[origin]);
        }
    }
    total
}
