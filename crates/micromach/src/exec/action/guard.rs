//! Most `auto` actions are refused in most steps by their first commands. A guard tells so without starting them.

use super::build::{Builder, Part, leaning_right};
use super::tree::{Node, Type};
use crate::graph::{Action, CommandKind, ExprId, Path, Place, TableId, When};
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
