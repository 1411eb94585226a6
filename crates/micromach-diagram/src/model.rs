//! A compiled model as a figure.

use std::collections::HashMap;

use micromach::tooling::graph::{self, Assertion, ExprId, Graph, Id, Let, LetId, Named, Span};
use micromach::tooling::{model, text};
use micromach::{Kind, Program, When};

use crate::figure::{Edge, Figure, Frame, Line, Note, Shape, Symbol};
use crate::text::{shorten, tidy};

/// Symbols have the indices of the graph's nodes, and frames those of its scopes.
pub fn figure(program: &Program) -> Figure {
    let graph = &model::compiled(program).graph;
    let written = |span| tidy(text::slice(program, span));
    let symbols = graph.nodes.iter().map(|node| symbol(graph, node)).collect();
    let mut figure = Figure { frames: frames(graph), symbols, edges: Vec::new() };

    for (index, flow) in graph.flows.iter().enumerate() {
        let (from, to) = (flow.origin.index(), flow.target.index());
        figure.edges.push(Edge {
            from,
            to,
            line: Line::Flow,
            label: written(flow.rate_span),
            index,
            written_at: start(flow.span),
        });
    }
    let mut registers: HashMap<LetId, usize> = HashMap::new();
    for (index, condition) in graph.conditions.iter().enumerate() {
        let from = match condition.origin {
            Named::Node(node) => node.index(),
            Named::Let(id) => *registers.entry(id).or_insert_with(|| {
                figure.symbols.push(register(program, &graph.lets[id]));
                figure.symbols.len() - 1
            }),
        };
        let (to, label) = (condition.target.index(), written(condition.test_span));
        figure.edges.push(Edge {
            from,
            to,
            line: Line::Condition,
            label,
            index,
            written_at: start(condition.span),
        });
    }
    for (index, trigger) in graph.triggers.iter().enumerate() {
        let (from, to) = (trigger.origin.index(), trigger.target.index());
        figure.edges.push(Edge {
            from,
            to,
            line: Line::Trigger,
            label: "*".into(),
            index,
            written_at: start(trigger.span),
        });
    }
    add_notes(program, &mut figure.frames);
    figure
}

fn start(span: Span) -> (u32, u32) {
    (span.source, span.start)
}

fn frames(graph: &Graph) -> Vec<Frame> {
    let frames = graph.scopes.entries().map(|(id, scope)| {
        let table = &graph.tables[scope.table];
        Frame {
            parent: scope.parent.index(),
            depth: graph.enclosing(id).count(),
            name: scope.name.to_string(),
            definition: scope.definition.to_string(),
            pool: table.pool.filter(|_| table.scope == id).map(Id::index),
            notes: Vec::new(),
        }
    });
    frames.collect()
}

fn symbol(graph: &Graph, node: &graph::Node) -> Symbol {
    let (shape, kind) = match node.kind {
        Kind::Pool => (Shape::Pool, "pool"),
        Kind::Source => (Shape::Source, "source"),
        Kind::Drain => (Shape::Drain, "drain"),
        Kind::Gate => (Shape::Gate, "gate"),
        Kind::Converter => (Shape::Converter, "converter"),
        Kind::Delay => (Shape::Delay, "delay"),
        Kind::Choice => (Shape::Choice, "choice"),
        Kind::Action => (Shape::Action, "action"),
    };
    // What a kind always does is not marked.
    let pushes = node.pushes && node.kind != Kind::Source;
    let all = node.all && !matches!(node.kind, Kind::Source | Kind::Converter);
    let modifiers = [
        (node.when == When::User, "user ", ""),
        (node.when == When::Auto, "auto ", "*"),
        (node.when == When::Start, "start ", "s"),
        (pushes, "push ", "p"),
        (all, "all ", "&"),
        (node.instant, "instant ", ""),
        (node.random, "random ", ""),
    ];
    let modifiers = modifiers.iter().filter(|(applies, ..)| *applies);
    let (words, marks): (String, String) = modifiers.map(|&(_, word, mark)| (word, mark)).unzip();
    let path = graph.path(node.scope, &node.name);
    let unit = node.unit.as_ref().map_or(String::new(), |unit| format!(" ({})", tidy(unit)));
    Symbol {
        frame: node.scope.index(),
        shape,
        name: node.name.to_string(),
        description: format!("{words}{kind} {path}{unit}"),
        path,
        amount: if node.kind == Kind::Pool { constant(graph, node.at) } else { String::new() },
        caption: caption(graph, node),
        marks,
        double: node.when == When::User,
        heavy: node.instances.is_some(),
        random: node.random,
        written_at: start(node.span),
    }
}

fn constant(graph: &Graph, expr: ExprId) -> String {
    graph.exprs.whole(expr).map_or("…".into(), |whole| whole.to_string())
}

fn caption(graph: &Graph, node: &graph::Node) -> String {
    let parts = [
        (node.min != 0).then(|| format!("min {}", node.min)),
        node.max.map(|max| format!("max {}", constant(graph, max))),
        node.add.map(|add| format!("add {}", constant(graph, add))),
        (node.kind == Kind::Delay).then(|| format!("by {}", node.by)),
        node.instant.then(|| "instant".into()),
        (node.kind == Kind::Source && !node.all).then(|| "any".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn register(program: &Program, named: &Let) -> Symbol {
    let graph = &model::compiled(program).graph;
    let name = tidy(text::slice(program, named.span));
    let path = named.name.as_ref().map_or(String::new(), |name| graph.path(named.scope, name));
    Symbol {
        frame: named.scope.index(),
        shape: Shape::Register,
        description: format!("let {}", shorten(&name, 200)),
        name,
        path,
        amount: graph.exprs.whole(named.body).map_or("ƒ".into(), |whole| whole.to_string()),
        written_at: start(named.span),
        ..Symbol::default()
    }
}

fn add_notes(program: &Program, frames: &mut [Frame]) {
    let graph = &model::compiled(program).graph;
    for named in &graph.lets {
        let Some(name) = &named.name else { continue };
        let text = format!("{name} = {}", tidy(text::slice(program, named.body_span)));
        frames[named.scope.index()].notes.push(Note {
            keyword: "let",
            text,
            path: graph.path(named.scope, name),
        });
    }
    let assertions = graph.assertions.iter().map(|assertion| ("assert", assertion));
    for (keyword, assertion) in assertions.chain(graph.ends.iter().map(|end| ("end", end))) {
        let Assertion { scope, name, span, .. } = assertion;
        let text = format!("{name} : {}", test_of(program, *span));
        frames[scope.index()].notes.push(Note { keyword, text, path: graph.path(*scope, name) });
    }
}

/// The expression of `assert name : expression "message"`.
fn test_of(program: &Program, statement: Span) -> String {
    let after_name = text::slice(program, statement).split_once(':').map_or("", |(_, rest)| rest);
    tidy(after_name.split(['"', '“', '”']).next().unwrap_or_default())
}
