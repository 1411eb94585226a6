//! The shapes that plans leave to the reference step.

use super::Unsupported;
use super::moves::{End, Planned};
use crate::compile::Compiled;
use crate::graph::{Expr, TableId};
use crate::hash::{Map, Set};
use crate::number::{Binary, Unary};
use crate::world::reference::Mover;

pub fn check(model: &Compiled, moves: &[Planned], by_lot: bool) -> Result<(), Unsupported> {
    let (graph, wiring) = (&model.graph, &model.wiring);
    let is_nested = graph.tables.iter().any(|table| table.depth > 1);
    let has_gates_in_rows = wiring.gates.iter().any(|&gate| {
        graph.nodes[gate].table != TableId::TOP
            || wiring.outputs[gate].iter().any(|&flow| graph.flows[flow].table != TableId::TOP)
    });
    let is_supported =
        !is_nested && !has_gates_in_rows && moves.iter().all(|planned| has_simple_ends(model, planned));
    if is_supported && !claims_interleave(model, moves, by_lot) { Ok(()) } else { Err(Unsupported) }
}

/// Whether some formula can have a fault although the amounts that it reads are small.
pub fn can_fault(model: &Compiled) -> bool {
    let exprs = &model.graph.exprs;
    exprs.all().entries().any(|(id, expr)| match *expr {
        Expr::Binary(Binary::Divide, _, divisor) => {
            exprs.constant(divisor).is_none_or(|divisor| !divisor.is_true())
        }
        Expr::Binary(Binary::Power, ..) | Expr::Unary(Unary::Sqrt | Unary::Ln, _) | Expr::Roll(..) => true,
        _ => exprs.constant(id).is_some_and(|value| !value.faults.is_empty()),
    })
}

/// Whether what a move's rows do at the top level can be judged end by end.
fn has_simple_ends(model: &Compiled, planned: &Planned) -> bool {
    if planned.crowds(model).is_empty() {
        return true;
    }
    let is_totalled = planned.is_made_at_top(model);
    let ends = planned.limits(model).filter(|end| model.graph.nodes[end.node].table == TableId::TOP);
    let mut uses = ends.flat_map(|end: End| end.resources(model).map(move |resource| (resource, end.gives)));
    let mut seen = Map::default();
    uses.all(|(resource, gives)| {
        seen.insert(resource, gives).is_none_or(|before| is_totalled && before == gives)
    })
}

/// Whether two moves that go row by row together want the same thing. Copies of one declaration do
/// so under `ordered`, as do the flows of one instance's turn.
fn claims_interleave(model: &Compiled, moves: &[Planned], by_lot: bool) -> bool {
    let mut seen = Set::default();
    moves.iter().filter(|_| !by_lot).any(|planned| {
        planned.claims(model).any(|end| {
            let flow = &model.graph.flows[end.flow];
            let edge = (planned.table == TableId::TOP).then_some((planned.standing.mover, flow.place));
            let is_flow = matches!(planned.standing.mover, Mover::Flow(_));
            end.resources(model).any(|resource| {
                !seen.insert((planned.phase, is_flow, planned.place, edge, flow.table, resource))
            })
        })
    })
}
