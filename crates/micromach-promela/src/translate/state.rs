//! The variables that last from step to step, and the bounds of amounts.

use std::collections::BTreeMap;

use micromach::tooling::graph::{Expr, ExprId, Graph, IdVec, Kind, NodeId, When};
use micromach::tooling::model::{ActorId, Compiled};
use micromach_explore::Clock;

use super::{Obstacle, Refusal};
use crate::promela::{Int, Life, Variables};

pub struct State {
    pub nodes: IdVec<NodeId, Holding>,
    /// Whether each actor is asked, without the game's activations.
    pub asked: IdVec<ActorId, Int>,
    /// For each interval, the step's number modulo it.
    pub clocks: BTreeMap<u64, Int>,
    /// The step's number as far as expressions can tell, or 0 if none reads it.
    pub now: Int,
    /// What follows its greatest value; `None` if it has no end but the cap.
    pub now_returns_to: Option<i64>,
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
        // To the bounds, an action is a source of all that it names.
        for action in &graph.actions {
            let places = action.commands().flat_map(|command| command.paths()).flat_map(|path| path.places());
            places.for_each(|place| origins[place.node].push(action.node));
        }
        let nodes = graph.nodes.ids().map(|id| holding(model, &origins, id, cap, variables));
        let nodes = nodes.collect::<Result<_, _>>()?;

        let could_act = graph.could_ever_act();
        let is_triggered = |node| graph.triggers.iter().any(|trigger| trigger.target == node);
        let asked = model.wiring.actors.map(|actor| {
            let (path, when) = (graph.node_path(actor.node), graph.nodes[actor.node].when);
            if actor.delivers {
                variables.declare(&format!("paid_{path}"), 0..=1, Life::State { first: 0 })
            } else if actor.auto && !is_always_asked(graph, actor.node) {
                let range = 0..=is_triggered(actor.node).into();
                variables.declare(&format!("asked_{path}"), range, Life::State { first: 0 })
            } else if !actor.auto && could_act[actor.node] && (when != When::User || is_triggered(actor.node))
            {
                let first = (when == When::Start).into();
                variables.declare(&format!("asked_{path}"), 0..=1, Life::State { first })
            } else {
                i64::from(actor.auto).into()
            }
        });

        let mut clocks = BTreeMap::new();
        let of_actions = graph.actions.iter().map(|action| (action.every, graph.nodes[action.node].span));
        for (every, span) in graph.flows.iter().map(|flow| (flow.interval, flow.span)).chain(of_actions) {
            let interval = i32::try_from(every).map_err(|_| Obstacle::Overflow.at(span))?;
            let (name, range) = (format!("clock_{interval}"), 0..=i64::from(interval) - 1);
            clocks.entry(every).or_insert_with(|| variables.declare(&name, range, Life::State { first: 0 }));
        }
        let (last, now_returns_to) = match Clock::of(graph) {
            _ if !graph.exprs.all().contains(&Expr::Now) => (0, Some(0)),
            Some(clock) if clock.last() <= cap as u64 => (clock.last() as i64, Some(clock.lead as i64)),
            _ => (cap, None),
        };
        let now = variables.declare("step_number", 0..=last, Life::State { first: 0 });
        Ok(Self { nodes, asked, clocks, now, now_returns_to, cap })
    }

    /// A node's `max`, unless it is out of reach.
    pub fn max_within_cap(&self, graph: &Graph, node: NodeId) -> Option<ExprId> {
        graph.nodes[node].max.filter(|&max| graph.exprs.whole(max).is_none_or(|max| max <= self.cap))
    }
}

/// Whether a node is `auto`, and skips no steps.
pub fn is_always_asked(graph: &Graph, node: NodeId) -> bool {
    let node = &graph.nodes[node];
    node.when == When::Auto && node.action.is_none_or(|action| graph.actions[action].every == 1)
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
        Kind::Choice => "choice",
        _ => return Ok(Holding { amount: 0.into(), kept: 0.into(), is_capped: false }),
    };
    if [first, node.min].iter().any(|amount| !(-cap..=cap).contains(amount)) {
        return Err(Obstacle::Amount.at(node.span));
    }
    let max = node.max.and_then(|max| graph.exprs.whole(max)).unwrap_or(i64::MAX).max(first);
    let most = max.min(first.saturating_add(supply(graph, origins, id)));
    let is_in_action = origins[id].iter().any(|&origin| graph.nodes[origin].kind == Kind::Action);
    let least =
        if is_in_action || !model.wiring.outputs[id].is_empty() { first.min(node.min) } else { first };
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
