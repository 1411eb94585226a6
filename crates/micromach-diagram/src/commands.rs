//! The arrows of an action: to and from what its commands change, and to the actions that it runs.

use micromach::Program;
use micromach::tooling::graph::{Action, CommandKind, Graph, NodeId, Path, Span};
use micromach::tooling::{model, text};

use crate::figure::Line;
use crate::text::tidy;

pub struct Arrow {
    pub from: NodeId,
    pub to: NodeId,
    pub line: Line,
    pub label: String,
    pub span: Span,
}

pub fn arrows(program: &Program, action: &Action) -> Vec<Arrow> {
    let graph = &model::compiled(program).graph;
    let mut arrows = Vec::new();
    for command in action.commands() {
        let mut add = |other: NodeId, is_inward: bool, line, label: &str| {
            let (from, to) = if is_inward { (other, action.node) } else { (action.node, other) };
            arrows.push(Arrow { from, to, line, label: label.into(), span: command.span });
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
