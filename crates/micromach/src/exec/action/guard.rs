//! Most `auto` actions are refused in most steps by their first commands. A guard tells so without starting them.
//! Likewise most `if`s that a loop over a table has written out are false, and a switch finds the one that is not.

use std::sync::Arc;

use super::build::{Builder, Part, leaning_right};
use super::tree::{Node, Switch, Tree, Type};
use crate::graph::{Action, Command, CommandKind, ExprId, Graph, Id, Path, Place, TableId, When};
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

/// The switch of each `if` that belongs to a run, by the index of its test.
pub(super) fn switches(graph: &Graph, roots: &[Option<Box<Tree>>]) -> Vec<Option<Box<Switch>>> {
    let mut uses = vec![0u32; roots.len()];
    let commands = || graph.actions.iter().flat_map(Action::commands);
    commands().flat_map(Command::exprs).for_each(|expr| uses[expr.index()] += 1);
    let case = |command: &Command| match command.kind {
        CommandKind::If { test, ref otherwise, .. } if otherwise.is_empty() && uses[test.index()] == 1 => {
            let Node::Within(it) = roots[test.index()].as_ref()?.node else { return None };
            (it.bounds.span == 0).then_some((test, it))
        }
        _ => None,
    };
    let subject = |command: &Command| case(command).map(|(_, it)| (it.local, it.cell));
    let mut switches: Vec<_> = roots.iter().map(|_| None).collect();
    for block in
        graph.actions.iter().map(|action| &action.body[..]).chain(commands().flat_map(Command::blocks))
    {
        for run in block.chunk_by(|first, next| subject(first) == subject(next)).filter(|run| run.len() > 1) {
            let constants: Arc<[_]> = run.iter().filter_map(case).map(|(_, it)| it.bounds.lowest).collect();
            let counts_up = constants.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
            for (place, (test, within)) in run.iter().filter_map(case).enumerate() {
                switches[test.index()] =
                    Some(Box::new(Switch { test: within, constants: constants.clone(), counts_up, place }));
            }
        }
    }
    switches
}
