//! Which parts of a state a group of nodes and flows reads.

use std::collections::HashSet;

use micromach::tooling::graph::{Expr, ExprId, FlowId, IdVec, NodeId, When};
use micromach::tooling::model::{ActorId, Compiled};

use crate::pack::{Flat, Owner};

/// Nodes and flows whose part of a step can be run by itself. Each list is sorted.
#[derive(Default)]
pub(crate) struct Group {
    pub(crate) holders: Vec<NodeId>,
    /// Those that can act, or that can fire a trigger when others move their flows.
    pub(crate) actors: Vec<ActorId>,
    pub(crate) flows: Vec<FlowId>,
}

impl Group {
    /// Its conditions, rates and `max`es.
    pub(crate) fn exprs(&self, model: &Compiled) -> Vec<ExprId> {
        let graph = &model.graph;
        let conditions = self.actors.iter().flat_map(|&actor| model.wiring.conditions_of(actor));
        (conditions.map(|&condition| graph.conditions[condition].test))
            .chain(self.flows.iter().map(|&flow| graph.flows[flow].rate))
            .chain(self.holders.iter().filter_map(|&node| graph.nodes[node].max))
            .collect()
    }
}

/// Whether a step can ask each actor. The model alone cannot tell, as a request outlives the reload that removes its trigger.
pub(crate) fn askable(model: &Compiled, flat: &Flat) -> IdVec<ActorId, bool> {
    let mut askable = model.wiring.actors.map(|it| it.auto || model.graph.nodes[it.node].when == When::User);
    for placed in &flat.fields {
        if let Owner::Request(actor) = placed.field.owner {
            askable[actor] = true;
        }
    }
    askable
}

/// Whose state some expressions depend on.
pub(crate) fn read_by(model: &Compiled, exprs: Vec<ExprId>) -> HashSet<Owner> {
    read_outside(model, exprs, |_| false)
}

/// The same, without the parts of them that `is_left_out` picks.
pub(crate) fn read_outside(
    model: &Compiled,
    mut pending: Vec<ExprId>,
    mut is_left_out: impl FnMut(Expr) -> bool,
) -> HashSet<Owner> {
    let (graph, wiring) = (&model.graph, &model.wiring);
    let (mut read, mut seen) = (HashSet::new(), HashSet::new());
    while let Some(expr) = pending.pop() {
        match graph.exprs[expr] {
            operator if !seen.insert(expr) || is_left_out(operator) => {}
            Expr::Value(node) | Expr::Takeable(node) => {
                read.insert(Owner::Node(node));
                pending.extend(graph.nodes[node].add);
            }
            Expr::Now => drop(read.insert(Owner::Clock)),
            Expr::Let(id) => pending.push(graph.lets[id].body),
            Expr::Active(node) => {
                read.insert(Owner::Request(wiring.actor_of[node]));
                pending.extend(wiring.conditions[node].iter().map(|&id| graph.conditions[id].test));
            }
            operator => pending.extend(operator.operands()),
        }
    }
    read
}
