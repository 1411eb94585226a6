//! What can be said of a model's turns and flows before any state is known.

use micromach::tooling::graph::{Expr, ExprId, FlowId, Graph, Id, IdVec, Node, NodeId, When};
use micromach::tooling::model::{Actor, ActorId, Compiled, Phase};
use micromach::tooling::number::Binary;
use micromach::tooling::reference::Mover;

use crate::action::has_parameters;
use crate::pack::LONGEST_SHORT_DELAY;

#[derive(Debug)]
pub(crate) struct Traits {
    pub(crate) flows: IdVec<FlowId, FlowTraits>,
    pub(super) actors: IdVec<ActorId, ActorTraits>,
    /// The `user` nodes.
    pub(crate) users: Vec<NodeId>,
    /// Whether one of them has parameters.
    pub(crate) has_parameters: bool,
    /// Whether an expression reads `active`, so that an activation may matter even if it moves nothing.
    pub(crate) reads_active: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ActorTraits {
    /// Whether the order of its turn, or of the flows in it, could ever matter in a step.
    has_rivals: bool,
    /// Whether its turn has a `carry` flow, whose remainder may change even if the turn fails.
    pub(super) carries: bool,
    /// Whether a step in which its turn fails is the same as one without that turn.
    pub(super) fails_cleanly: bool,
    /// Whether its turn, if it does not fail, has the same effect whenever it is taken.
    pub(super) has_one_effect: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct FlowTraits {
    pub(crate) draws: bool,
    /// If it draws, a rate that it never exceeds, where one is known.
    pub(crate) ceiling: Option<u64>,
    /// Whether it is in the turns of both its ends.
    pub(super) moved_twice: bool,
    /// Whether a trigger or a remainder depends on what it carried.
    pub(super) is_followed: bool,
}

impl Traits {
    pub(crate) fn new(model: &Compiled) -> Self {
        let (graph, wiring) = (&model.graph, &model.wiring);
        let (draws, ceilings) = (drawing_exprs(graph), ceilings(graph));
        let flows: IdVec<FlowId, _> = (graph.flows.entries())
            .map(|(id, flow)| FlowTraits {
                draws: draws[flow.rate.index()],
                ceiling: ceilings[flow.rate.index()],
                moved_twice: graph.origin_moves(flow) && graph.target_moves(flow),
                is_followed: flow.carry
                    || wiring.workers[id]
                        .into_iter()
                        .flatten()
                        .any(|actor| wiring.triggers_anything(actor) || wiring.actors[actor].delivers),
            })
            .collect();
        let users: Vec<_> = graph.nodes.ids().filter(|&id| graph.nodes[id].when == When::User).collect();
        let rivals = find_rivals(model);
        let actor = |(id, actor): (ActorId, &Actor)| {
            let turn = || wiring.turn[id].iter().map(|&flow| &graph.flows[flow]);
            let ends = || turn().flat_map(|flow| [flow.origin, flow.target]).map(|end| &graph.nodes[end]);
            let (carries, is_all) = (turn().any(|flow| flow.carry), actor.phase.is_all());
            // A failure for want of memory must be seen, as the search has a lower budget than the game.
            let takes_memory = ends().any(|end| end.instances.is_some() || end.by > LONGEST_SHORT_DELAY);
            // An `any` node whose rates are 0 moves nothing, and fires its triggers all the same.
            let fails_cleanly = !carries && !takes_memory && (is_all || !wiring.triggers_anything(id));
            let draws = wiring.turn[id].iter().any(|&flow| flows[flow].draws);
            let has_one_effect = is_all && !draws && !ends().any(Node::is_real);
            ActorTraits { has_rivals: rivals[id], carries, fails_cleanly, has_one_effect }
        };
        Self {
            actors: wiring.actors.entries().map(actor).collect(),
            has_parameters: users.iter().any(|&node| has_parameters(graph, node)),
            users,
            reads_active: graph.exprs.all().iter().any(|expr| matches!(expr, Expr::Active(_))),
            flows,
        }
    }

    #[inline]
    pub(super) fn has_rivals(&self, mover: Mover) -> bool {
        match mover {
            Mover::Actor(actor) => self.actors[actor].has_rivals,
            Mover::Flow(_) => true,
        }
    }
}

/// Whether each expression has a random operand.
fn drawing_exprs(graph: &Graph) -> Vec<bool> {
    let mut draws: Vec<bool> = Vec::new();
    for expr in graph.exprs.all() {
        draws.push(expr.draws() || expr.operands().any(|operand| draws[operand.index()]));
    }
    draws
}

/// For each expression, a rate that it never exceeds, where one is known.
pub(crate) fn ceilings(graph: &Graph) -> Vec<Option<u64>> {
    ranges(graph).iter().map(|range| range.map(|(_, high)| (high.ceil() as u64).saturating_add(1))).collect()
}

/// The range of each expression that is made of constants and draws by `+`, `-` and `*`, while binary64 holds it well.
fn ranges(graph: &Graph) -> Vec<Option<(f64, f64)>> {
    const SAFE: f64 = 1e12;
    let mut ranges: Vec<Option<(f64, f64)>> = Vec::new();
    for (id, &expr) in graph.exprs.all().entries() {
        let of = |operand: ExprId| ranges[operand.index()];
        let range = || match expr {
            Expr::Between(low, high) => Some((of(low)?.0, of(high)?.1)),
            Expr::Chance(_) => Some((0.0, 1.0)),
            Expr::Roll(dice, sides) => Some((0.0, of(dice)?.1.max(0.0) * of(sides)?.1.max(0.0))),
            Expr::Binary(Binary::Add, a, b) => Some((of(a)?.0 + of(b)?.0, of(a)?.1 + of(b)?.1)),
            Expr::Binary(Binary::Subtract, a, b) => Some((of(a)?.0 - of(b)?.1, of(a)?.1 - of(b)?.0)),
            Expr::Binary(Binary::Multiply, a, b) => {
                let (a, b) = (of(a)?, of(b)?);
                (a.0 >= 0.0 && b.0 >= 0.0).then_some((a.0 * b.0, a.1 * b.1))
            }
            _ => graph.exprs.constant(id).map(|value| (value.as_real(), value.as_real())),
        };
        ranges.push(range().filter(|&(low, high)| -SAFE < low && high < SAFE));
    }
    ranges
}

/// An actor has rivals if it touches a node that another flow of its phase touches.
fn find_rivals(model: &Compiled) -> IdVec<ActorId, bool> {
    let (graph, wiring) = (&model.graph, &model.wiring);
    let ends = |flow: FlowId| [graph.flows[flow].origin, graph.flows[flow].target];
    let in_turns = wiring
        .actors
        .entries()
        .flat_map(|(id, actor)| wiring.turn[id].iter().map(|&flow| (actor.phase, flow)));
    let mut touches = graph.nodes.map(|_| [0u32; 4]);
    for (phase, flow) in in_turns.chain(wiring.self_moving.iter().map(|&flow| (Phase::PushAny, flow))) {
        for node in ends(flow).into_iter().filter(|&node| graph.nodes[node].holds()) {
            let has_copies = graph.flows[flow].table != graph.nodes[node].table;
            touches[node][phase as usize] += 1 + u32::from(has_copies);
        }
    }
    let is_shared = |node: NodeId, phase: Phase| touches[node][phase as usize] > 1;
    (wiring.actors.entries())
        .map(|(id, actor)| {
            wiring.turn[id].iter().flat_map(|&flow| ends(flow)).any(|it| is_shared(it, actor.phase))
        })
        .collect()
}
