//! Most `auto` actions are refused in most steps by their first commands. A guard tells so without starting them.

use super::build::{Builder, Part, leaning_right};
use super::tree::{Node, Type};
use crate::graph::{Action, CommandKind, Expr, ExprId, Graph, Kind, NodeId, Path, Place, TableId, When};
use crate::number::{Binary, Value};

/// A whole number that is 0 only where the action would be refused with nothing to report.
pub(super) fn guard(builder: &mut Builder<'_>, action: &Action) -> Option<Node> {
    let (model, node) = (builder.model, &builder.model.graph.nodes[action.node]);
    if node.when != When::Auto || !model.wiring.conditions[action.node].is_empty() {
        return None;
    }
    builder.start();
    let mut tests = Vec::new();
    for command in action.body.iter().take(8) {
        let (test, goes_on) = match &command.kind {
            CommandKind::Require { test, .. } => (builder.truth(*test, node.table), true),
            CommandKind::Flow { origin, target, rate, is_any: false, .. } if node.table != TableId::TOP => {
                (can_carry(builder, origin.as_ref(), target.as_ref(), *rate, node.table), false)
            }
            CommandKind::Do { action: Path::Fixed(callee), arguments } => {
                let is_safe = arguments.iter().all(|&argument| cannot_fault(&model.graph, argument, &mut 32));
                (first_requirement(builder, callee.node, node.table).filter(|_| is_safe), false)
            }
            _ => break,
        };
        let Some(test) = test else { break };
        tests.push(test);
        if !goes_on {
            break;
        }
    }
    let all = tests.into_iter().reduce(|first, second| {
        builder.combine(Type::Whole, [Type::Whole; 2], [first, second], |both| {
            leaning_right(Node::And(Box::new(both)))
        })
    });
    Some(all?.tree.node)
}

/// Whether a flow's origin has its rate; or for one from a source, whether its target has room.
fn can_carry(
    builder: &mut Builder<'_>,
    origin: Option<&Path>,
    target: Option<&Path>,
    rate: ExprId,
    table: TableId,
) -> Option<Part> {
    let graph = &builder.model.graph;
    let fixed = |path: Option<&Path>| match path {
        Some(&Path::Fixed(Place { node, .. })) => Some(Some(node)),
        Some(Path::Chosen { .. }) => None,
        None => Some(None),
    };
    let (origin, target) = (fixed(origin)?, fixed(target)?);
    // A `max` that is not constant may have a fault to report.
    let max = target
        .and_then(|target| graph.nodes[target].max)
        .map(|max| graph.exprs.constant(max))
        .map_or(Some(None), |it| it.map(Some))?;
    let id = origin.or(target)?;
    let (node, is_real) =
        (&graph.nodes[id], [origin, target].into_iter().flatten().all(|it| graph.nodes[it].is_real()));
    if graph.common_table(node.table, table) != node.table || node.is_real() != is_real {
        return None;
    }
    let (amount, constant, rate) =
        (builder.amount(id, table)?, graph.exprs.whole(rate), builder.part(rate, table)?);
    let (op, limit) = match (origin, constant) {
        (None, Some(rate @ 1..)) if node.is_plain_pool() && !is_real => {
            (Binary::LessOrEqual, max?.as_whole()?.checked_sub(rate)?)
        }
        (Some(_), Some(rate @ 1..)) if !is_real => (Binary::GreaterOrEqual, node.min.checked_add(rate)?),
        (Some(_), _)
            if is_real && node.real_min?.sign().is_eq()
                || rate.tree.ty == Type::Whole && !is_real && node.min == 0 =>
        {
            // An amount below 0 still has enough for a rate of nothing.
            let nothing = if is_real { Part::constant(Value::from(0.0))? } else { Part::constant(0.into())? };
            let supply = builder.binary(Binary::Max, amount, nothing);
            return Some(builder.binary(Binary::GreaterOrEqual, supply, rate));
        }
        _ => return None,
    };
    Some(builder.binary(op, amount, Part::constant(limit.into())?))
}

/// The test of the `require` with which an action of this table starts, if that reads no parameter.
fn first_requirement(builder: &mut Builder<'_>, node: NodeId, table: TableId) -> Option<Part> {
    let model = builder.model;
    let CommandKind::Require { test, .. } = model.graph.action_of(node).body.first()?.kind else {
        return None;
    };
    let is_alone = model.wiring.conditions[node].is_empty() && model.free_locals(test).is_empty();
    builder.truth(test, Some(table).filter(|&table| is_alone && model.graph.nodes[node].table == table)?)
}

/// Whether a small expression is sure to have nothing to report.
fn cannot_fault(graph: &Graph, expr: ExprId, allowance: &mut u32) -> bool {
    let is_safe = match graph.exprs[expr] {
        Expr::Whole(_) | Expr::Binary(Binary::Add | Binary::Subtract | Binary::Min | Binary::Max, ..) => true,
        Expr::Value(node) => graph.nodes[node].add.is_none() && !graph.nodes[node].is_real(),
        Expr::Binary(Binary::Mod, _, divisor) => graph.exprs.whole(divisor).is_some_and(|it| it != 0),
        Expr::Lookup(lookup, key) => {
            let lookup = &graph.exprs.lookups[lookup];
            matches!(graph.exprs[key], Expr::Value(node) if graph.nodes[node].kind == Kind::Choice)
                && lookup.keys.first() == Some(&0)
                && lookup.values.iter().all(|value| value.faults.is_empty() && value.as_whole().is_some())
        }
        _ => false,
    };
    *allowance = allowance.saturating_sub(1);
    is_safe
        && *allowance > 0
        && graph.exprs[expr].operands().all(|operand| cannot_fault(graph, operand, allowance))
}
