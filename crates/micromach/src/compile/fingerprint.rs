//! A hash of what a model does. Comments, spacing, messages, units and file names have no part in it.

use crate::graph::{CommandKind, Domain, Expr, ExprId, Graph, IdVec, NodeId, Path, Place};
use crate::hash::{PathHash, chain};
use crate::number::{Number, Value};

pub(crate) fn fingerprint(graph: &Graph) -> u64 {
    let exprs = expression_hashes(graph);
    let handle = |node: NodeId| graph.nodes[node].handle;
    let optional = |expr: Option<ExprId>| expr.map_or(0, |expr| exprs[expr]);
    let mut hash = 0;
    let mut add = |words: &[u64]| hash = chain(hash, digest(words));

    for table in &graph.tables {
        add(&[table.pool.map_or(0, handle), text(Some(&graph.scopes[table.scope].definition))]);
    }
    // Copies of one declaration take their turns by instance, so it matters which share a place.
    let mut places = Places::default();
    for node in &graph.nodes {
        let modifiers = [node.pushes, node.all, node.instant, node.random, places.is_new(node.place)];
        let modifiers = modifiers.into_iter().fold(0, |bits, on| bits << 1 | u64::from(on));
        let traits = node.kind as u64 | (node.when as u64) << 8 | modifiers << 16 | u64::from(node.by) << 32;
        add(&[node.handle, traits, exprs[node.at], node.min as u64, optional(node.max), optional(node.add)]);
        node.real_min.inspect(|&min| add(&[7, constant(min.into())]));
        node.keys.iter().flat_map(|keys| keys.iter()).for_each(|key| add(&[8, text(Some(key))]));
    }
    let mut places = Places::default();
    for flow in &graph.flows {
        let (scope, label) = (graph.scopes[flow.scope].handle, text(flow.label.as_deref()));
        let traits = u64::from(flow.carry) << 1 | u64::from(places.is_new(flow.place));
        add(&[
            handle(flow.origin),
            handle(flow.target),
            scope,
            label,
            exprs[flow.rate],
            flow.interval,
            traits,
        ]);
    }
    for condition in &graph.conditions {
        add(&[1, handle(condition.target), condition.table.0.into(), exprs[condition.test]]);
    }
    for trigger in &graph.triggers {
        add(&[2, handle(trigger.origin), handle(trigger.target), trigger.table.0.into()]);
    }
    graph.lets.iter().for_each(|named| add(&[3, named.handle, exprs[named.body]]));
    graph.assertions.iter().for_each(|assertion| add(&[4, assertion.handle, exprs[assertion.test]]));
    graph.ends.iter().for_each(|end| add(&[5, end.handle, exprs[end.test]]));
    let place = |it: Place| chain(handle(it.node), it.within.0.into());
    for action in &graph.actions {
        add(&[9, handle(action.node), action.every, action.body.len() as u64]);
        for parameter in &action.parameters {
            match parameter.domain {
                Domain::Whole(low, high) => add(&[10, parameter.local.0.into(), low as u64, high as u64]),
                Domain::Instance(pool) => add(&[10, parameter.local.0.into(), place(pool)]),
            }
        }
        for command in action.commands() {
            let members = command.paths().flat_map(|path| match path {
                Path::Fixed(it) => vec![place(*it)],
                Path::Chosen { members, .. } => members.iter().map(|it| it.map_or(0, place)).collect(),
            });
            let parts =
                command.exprs().map(|expr| exprs[expr]).chain(members).chain(command.pool().map(place));
            let sizes = command.blocks().map(|block| block.len() as u64);
            add(&shape(&command.kind).into_iter().chain(sizes).chain(parts).collect::<Vec<_>>());
        }
    }
    for moved in &graph.moves {
        let [from, to] = [&moved.from, &moved.to].map(|names| text(Some(&names.join("."))));
        add(&[6, graph.scopes[moved.scope].handle, from, to]);
    }
    hash
}

/// All of a command but its paths, expressions and blocks.
fn shape(command: &CommandKind) -> [u64; 2] {
    match *command {
        CommandKind::Require { .. } => [0, 0],
        CommandKind::Flow { ref origin, is_any, label, .. } => [
            1 | u64::from(origin.is_some()) << 8 | u64::from(is_any) << 9,
            label.map_or(u64::MAX, |it| it.0.into()),
        ],
        CommandKind::Let { local, .. } => [2, local.0.into()],
        CommandKind::If { .. } => [3, 0],
        CommandKind::Try { .. } => [4, 0],
        CommandKind::Set { .. } => [5, 0],
        CommandKind::Reset { .. } => [6, 0],
        CommandKind::New { local, .. } => [7, local.0.into()],
        CommandKind::Remove { local } => [8, local.0.into()],
        CommandKind::For { local, .. } => [9, local.0.into()],
        CommandKind::Pick { local, .. } => [10, local.0.into()],
        CommandKind::Do { .. } => [11, 0],
    }
}

#[derive(Default)]
struct Places(Option<u32>);

impl Places {
    fn is_new(&mut self, place: u32) -> bool {
        self.0.replace(place) != Some(place)
    }
}

fn digest(words: &[u64]) -> u64 {
    words.iter().copied().fold(words.len() as u64, chain)
}

fn text(text: Option<&str>) -> u64 {
    text.map_or(0, |text| PathHash::EMPTY.then(text).handle())
}

/// Each expression's hash, which does not depend on where in the arena it lies.
fn expression_hashes(graph: &Graph) -> IdVec<ExprId, u64> {
    let lookups = graph.exprs.lookups.map(|lookup| {
        let entries = lookup.keys.iter().zip(&lookup.values);
        entries.fold(0, |hash, (&key, &value)| chain(chain(hash, key as u64), constant(value)))
    });
    let mut hashes = IdVec::default();
    for (id, &expr) in graph.exprs.all().entries() {
        let own = match expr {
            Expr::Whole(whole) => [0, whole as u64],
            Expr::Constant(_) => [1, graph.exprs.constant(id).map_or(0, constant)],
            Expr::Value(node) => [2, graph.nodes[node].handle],
            // An argument has no handle, but its body is among the `let`s, in this order.
            Expr::Let(named) => [3, named.0.into()],
            Expr::Takeable(node) => [4, graph.nodes[node].handle],
            Expr::Active(node) => [5, graph.nodes[node].handle],
            Expr::Unary(operator, _) => [6, operator as u64],
            Expr::Binary(operator, ..) => [7, operator as u64],
            Expr::And(..) => [8, 0],
            Expr::Or(..) => [9, 0],
            Expr::If(..) => [10, 0],
            Expr::Fold { op, within, over, .. } => {
                [11 | (op as u64) << 8, u64::from(within.0) << 32 | u64::from(over.0)]
            }
            Expr::Now => [15, 0],
            Expr::Lookup(lookup, _) => [16, lookups[lookup]],
            Expr::Local(local) => [17, local.0.into()],
            Expr::Bind(local, ..) => [18, local.0.into()],
            Expr::Row(table) => [19, table.0.into()],
            Expr::Inside(local, _) => [20, local.0.into()],
            Expr::Between(..) => [12, 0],
            Expr::Chance(_) => [13, 0],
            Expr::Roll(..) => [14, 0],
        };
        let hash = expr.operands().fold(digest(&own), |hash, operand| chain(hash, hashes[operand]));
        hashes.push(hash);
    }
    hashes
}

fn constant(value: Value) -> u64 {
    let faults = value.faults.bits().into();
    match value.number {
        Number::Real(real) => digest(&[faults, real.to_bits().0, real.to_bits().1 as u64]),
        Number::Exact(ratio) => {
            let (above, below) = (ratio.numerator(), ratio.denominator());
            digest(&[faults, above as u64, (above >> 64) as u64, below as u64, (below >> 64) as u64])
        }
    }
}
