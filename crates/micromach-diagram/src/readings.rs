//! What formulas read. A whole diagram would drown in arrows for that, but a neighbourhood misleads without them.

use micromach::tooling::graph::{Expr, ExprId, Graph, Id, Named};

/// What the formulas of the centre read, and whose formulas read it, each as what is read and its reader.
///
/// The centre may have many members, of which one stands for all in a pair.
pub fn around(graph: &Graph, is_centre: impl Fn(Named) -> bool) -> Vec<[Named; 2]> {
    let exprs = graph.exprs.all();
    // Operands come before their expression, so one pass tells which expressions read the centre.
    let mut centre_in = exprs.map(|_| None);
    for id in exprs.ids() {
        let own = read_by(graph, exprs[id]).filter(|&named| is_centre(named));
        centre_in[id] = own.or_else(|| parts(graph, exprs[id]).find_map(|part| centre_in[part]));
    }

    let (mut pairs, mut is_seen) = (Vec::new(), vec![false; exprs.len()]);
    for (reader, formula) in formulas(graph) {
        if !is_centre(reader) {
            pairs.extend(centre_in[formula].map(|centre| [centre, reader]));
            continue;
        }
        let mut waiting = vec![formula];
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[id.index()], true) {
                pairs.extend(read_by(graph, exprs[id]).map(|read| [read, reader]));
                waiting.extend(parts(graph, exprs[id]));
            }
        }
    }
    for action in graph.actions.iter() {
        let pools = action.commands().filter_map(|command| command.pool());
        pairs.extend(pools.map(|pool| [pool.node, action.node].map(Named::Node)));
    }
    pairs.retain(|&[read, reader]| is_centre(read) != is_centre(reader));
    pairs
}

/// Each formula, with what it governs. A rate governs both ends of its flow.
fn formulas(graph: &Graph) -> impl Iterator<Item = (Named, ExprId)> {
    let options = graph.nodes.entries().flat_map(|(id, node)| {
        [Some(node.at), node.max, node.add].into_iter().flatten().map(move |option| (id, option))
    });
    let rates = graph.flows.iter().flat_map(|flow| [(flow.origin, flow.rate), (flow.target, flow.rate)]);
    let tests = graph.conditions.iter().map(|condition| (condition.target, condition.test));
    let commands = graph.actions.iter().flat_map(|action| {
        action.commands().flat_map(|command| command.exprs()).map(|formula| (action.node, formula))
    });
    let of_nodes = options.chain(rates).chain(tests).chain(commands);
    let lets = graph.lets.entries().filter(|(_, it)| it.name.is_some());
    of_nodes
        .map(|(id, formula)| (Named::Node(id), formula))
        .chain(lets.map(|(id, it)| (Named::Let(id), it.body)))
}

/// What an expression reads itself, and not by its parts.
fn read_by(graph: &Graph, expr: Expr) -> Option<Named> {
    match expr {
        Expr::Value(node) | Expr::Takeable(node) | Expr::Active(node) => Some(Named::Node(node)),
        Expr::Fold { over, .. } => graph.tables[over].pool.map(Named::Node),
        Expr::Let(id) => graph.lets[id].name.as_ref().map(|_| Named::Let(id)),
        _ => None,
    }
}

/// Nobody can walk on from a `let` without a name, so its body counts as a part of what uses it.
fn parts(graph: &Graph, expr: Expr) -> impl Iterator<Item = ExprId> {
    let body = match expr {
        Expr::Let(id) if graph.lets[id].name.is_none() => Some(graph.lets[id].body),
        _ => None,
    };
    expr.operands().chain(body)
}
