//! What joins a model's nodes: its edges, and the arrows of its actions to and from what they change or run.

use std::collections::HashSet;

use micromach::Program;
use micromach::tooling::graph::{Action, CommandKind, Graph, Id, Named, NodeId, Path, Span};
use micromach::tooling::{model, text};

use crate::figure::Line;
use crate::text::tidy;

pub struct Connection {
    pub from: Named,
    pub to: Named,
    pub line: Line,
    pub label: String,
    /// Its index among those of its kind; for an action's arrow, those of its two nodes.
    pub key: String,
    pub span: Span,
    pub label_span: Option<Span>,
}

impl Connection {
    /// From what a formula reads to what that formula governs.
    pub fn reading([from, to]: [Named; 2]) -> Self {
        let (label, key) = ("read by".into(), String::new());
        Self { from, to, line: Line::Reading, label, key, span: Span::default(), label_span: None }
    }
}

pub fn all(program: &Program) -> Vec<Connection> {
    let graph = &model::compiled(program).graph;
    let edge = |index: usize, from, to, line, span, label_span: Option<Span>| {
        let label = label_span.map_or("*".into(), |span| tidy(text::slice(program, span)));
        Connection { from, to: Named::Node(to), line, label, key: index.to_string(), span, label_span }
    };
    let flows = graph.flows.iter().enumerate().map(|(index, it)| {
        edge(index, Named::Node(it.origin), it.target, Line::Flow, it.span, Some(it.rate_span))
    });
    let conditions =
        graph.conditions.iter().enumerate().map(|(index, it)| {
            edge(index, it.origin, it.target, Line::Condition, it.span, Some(it.test_span))
        });
    let triggers = graph
        .triggers
        .iter()
        .enumerate()
        .map(|(index, it)| edge(index, Named::Node(it.origin), it.target, Line::Trigger, it.span, None));
    let arrows = graph.actions.iter().flat_map(|action| arrows(program, action));
    flows.chain(conditions).chain(triggers).chain(arrows).collect()
}

fn arrows(program: &Program, action: &Action) -> Vec<Connection> {
    let graph = &model::compiled(program).graph;
    let (mut arrows, mut known) = (Vec::new(), HashSet::new());
    for command in action.commands() {
        let mut add = |other: NodeId, is_inward: bool, line, label: &str| {
            let (from, to) = if is_inward { (other, action.node) } else { (action.node, other) };
            if known.insert((from, to, line, command.span)) {
                let (from, key) = (Named::Node(from), format!("{}-{}", from.index(), to.index()));
                let (label, span) = (label.into(), command.span);
                arrows.push(Connection {
                    from,
                    to: Named::Node(to),
                    line,
                    label,
                    key,
                    span,
                    label_span: None,
                });
            }
        };
        match &command.kind {
            CommandKind::Flow { origin, target, .. } => {
                let rate = rate(text::slice(program, command.span));
                nodes(origin).for_each(|origin| add(origin, true, Line::Command, &rate));
                nodes(target).for_each(|target| add(target, false, Line::Command, &rate));
            }
            CommandKind::New { pool, .. } => add(pool.node, false, Line::Command, "new"),
            CommandKind::Remove { local } => {
                let pool = graph.locals[*local].table.and_then(|table| graph.tables[table].pool);
                pool.into_iter().for_each(|pool| add(pool, true, Line::Command, "remove"));
            }
            CommandKind::Set { target, .. } => {
                nodes([target]).for_each(|it| add(it, false, Line::Effect, "set"))
            }
            CommandKind::Do { action, .. } => {
                nodes([action]).for_each(|it| add(it, false, Line::Effect, "do"))
            }
            CommandKind::Reset { nodes: paths } => {
                holders(graph, paths).for_each(|it| add(it, false, Line::Effect, "reset"));
            }
            _ => {}
        }
    }
    arrows
}

fn nodes<'a>(paths: impl IntoIterator<Item = &'a Path>) -> impl Iterator<Item = NodeId> {
    paths.into_iter().flat_map(Path::places).map(|place| place.node)
}

/// An instance is reset with all its nodes, but only those with an amount show it.
fn holders(graph: &Graph, paths: &[Path]) -> impl Iterator<Item = NodeId> {
    nodes(paths).filter(|&node| graph.nodes[node].holds())
}

/// What is written between a flow's `-` and its `->`. A subscript before it may have a minus of its own.
fn rate(flow: &str) -> String {
    let mut depth = 0;
    let start = flow.find(|it| {
        depth += i32::from(it == '[') - i32::from(it == ']');
        it == '-' && depth == 0
    });
    tidy(start.zip(flow.rfind("->")).and_then(|(start, end)| flow.get(start + 1..end)).unwrap_or_default())
}
