//! How simple the firing of each `user` node is.

use super::{ActorId, Wiring};
use crate::graph::{ActionId, CommandKind, FlowId, Graph, Id, IdVec, Kind, Path, When};

/// What a firing can come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    /// As `Lone`, and all that happens is that each flow of its turn carries its rate.
    Exchange,
    /// One action or one turn, which sets off nothing else and leaves nothing to dice or lots.
    Lone,
    /// Anything that needs no dice, as the model has none. Lots may still bear on it.
    Diceless,
    /// Anything.
    Open,
}

pub(super) fn buttons(graph: &Graph, wiring: &Wiring) -> IdVec<ActorId, Button> {
    let mut draws = Vec::new();
    for &expr in graph.exprs.all() {
        draws.push(expr.draws() || expr.operands().any(|operand| draws[operand.index()]));
    }
    let has_dice = draws.contains(&true) || graph.nodes.iter().any(|node| node.random);
    let other = if has_dice { Button::Open } else { Button::Diceless };
    let mut judge = Judge { graph, wiring, draws, is_lone: graph.actions.map(|_| None) };
    wiring.actors.map(|actor| match &graph.nodes[actor.node] {
        node if node.when != When::User => other,
        node => match node.action {
            Some(action) if judge.is_lone(action) => Button::Lone,
            Some(_) => other,
            None => judge.turn(wiring.actor_of[actor.node]).unwrap_or(other),
        },
    })
}

struct Judge<'a> {
    graph: &'a Graph,
    wiring: &'a Wiring,
    /// Whether each expression has a random operand.
    draws: Vec<bool>,
    is_lone: IdVec<ActionId, Option<bool>>,
}

impl Judge<'_> {
    fn is_lone(&mut self, id: ActionId) -> bool {
        let (graph, action) = (self.graph, &self.graph.actions[id]);
        self.is_lone[id].unwrap_or_else(|| {
            let is_lone = self.wiring.triggers[action.node].is_empty()
                && action.commands().all(|command| {
                    let is_call = matches!(command.kind, CommandKind::Do { .. });
                    let callees = command.paths().filter(|_| is_call).flat_map(Path::places);
                    !command.exprs().any(|expr| self.draws[expr.index()])
                        && callees.filter_map(|it| graph.nodes[it.node].action).all(|it| self.is_lone(it))
                });
            *self.is_lone[id].insert(is_lone)
        })
    }

    /// `None` unless it is lone.
    fn turn(&self, id: ActorId) -> Option<Button> {
        let (graph, wiring, actor) = (self.graph, self.wiring, self.wiring.actors[id]);
        let leads_on = |flow: FlowId| {
            self.draws[graph.flows[flow].rate.index()]
                || graph.nodes[graph.flows[flow].target].kind == Kind::Gate
                || wiring.workers[flow]
                    .into_iter()
                    .flatten()
                    .any(|it| it != id && wiring.triggers_anything(it))
        };
        let may_end_instance = |flow: FlowId| {
            let origin = graph.flows[flow].origin;
            graph.tables[graph.nodes[origin].table].self_pool == Some(origin)
        };
        if !wiring.triggers_of(id).is_empty()
            || actor.delivery != wiring.delivery_at_once(id)
            || (!actor.phase.is_all() && wiring.turn[id].len() > 1)
            || wiring.turn_in_wave(id).any(leads_on)
        {
            None
        } else if actor.phase.is_all() && !wiring.turn_in_wave(id).any(may_end_instance) {
            Some(Button::Exchange)
        } else {
            Some(Button::Lone)
        }
    }
}
