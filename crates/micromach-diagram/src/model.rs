//! A compiled model as a figure.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{
    self, Assertion, ExprId, Graph, Id, IdVec, Let, Named, NodeId, ScopeId, Span,
};
use micromach::tooling::number::{self, Value};
use micromach::tooling::{model, text};
use micromach::{Kind, Program, When};

use crate::commands::{self, Arrow};
use crate::families::Families;
use crate::figure::{Edge, Figure, Line, Note, Shape, Symbol};
use crate::text::{shorten, tidy};

/// An arrow that stands for several lists so many of their labels.
const MOST_LABELS: usize = 3;

/// Symbols come in the order of the graph's nodes, and frames in that of its scopes.
pub fn figure(program: &Program) -> Figure {
    let graph = &model::compiled(program).graph;
    let (families, frames) = Families::of(graph);
    let mut sketch = Sketch {
        program,
        graph,
        families,
        figure: Figure { frames, symbols: Vec::new(), edges: Vec::new() },
        symbols: HashMap::new(),
        edges: HashMap::new(),
    };
    let symbol_of = sketch.add_nodes();
    sketch.add_edges(&symbol_of);
    sketch.add_notes();
    sketch.figure
}

/// What tells edges apart: their ends, their line, and their statement unless that is a command.
type EdgeKey = ([usize; 2], Line, Option<Span>);

/// A figure in the making, with what it has already.
struct Sketch<'a> {
    program: &'a Program,
    graph: &'a Graph,
    families: Families<'a>,
    figure: Figure,
    /// By frame, name and declaration.
    symbols: HashMap<(usize, String, Span), usize>,
    /// The index of each, and its labels so far.
    edges: HashMap<EdgeKey, (usize, Vec<String>)>,
}

impl Sketch<'_> {
    /// Gives the symbol of each node. The drain of a timer has none.
    fn add_nodes(&mut self) -> IdVec<NodeId, Option<usize>> {
        let graph = self.graph;
        let is_hidden = |node: &graph::Node| node.name.is_empty();
        let ticks = graph.flows.iter().filter(|flow| is_hidden(&graph.nodes[flow.target]));
        let timers: HashSet<_> = ticks.map(|flow| flow.origin).collect();
        let mut symbol_of = graph.nodes.map(|_| None);
        for (id, node) in graph.nodes.entries().filter(|(_, node)| !is_hidden(node)) {
            let drawn = symbol(graph, node, timers.contains(&id));
            symbol_of[id] = Some(self.add_symbol(node.scope, node.span, drawn));
        }
        for frame in &mut self.figure.frames {
            frame.pool = frame.pool.and_then(|pool| (*symbol_of)[pool]);
        }
        symbol_of
    }

    /// Adds a symbol, or counts it as one more member of its family's.
    fn add_symbol(&mut self, scope: ScopeId, span: Span, own: Symbol) -> usize {
        let (frame, name) = (self.families.frame_of[scope], self.families.name(scope, &own.name));
        let fresh = self.figure.symbols.len();
        let index = *self.symbols.entry((frame, name.clone(), span)).or_insert(fresh);
        if index == fresh {
            let path = if own.path.is_empty() { String::new() } else { self.families.path(scope, &own.name) };
            let description = own.description.replacen(&own.path, &path, 1);
            let members = vec![own.path.clone()];
            self.figure.symbols.push(Symbol { frame, name, path, description, members, ..own });
            return index;
        }
        let shared = &mut self.figure.symbols[index];
        if shared.amount != own.amount {
            shared.amount = "…".into();
        }
        if shared.caption != own.caption {
            shared.caption.clear();
        }
        shared.members.push(own.path);
        index
    }

    fn add_edges(&mut self, symbol_of: &IdVec<NodeId, Option<usize>>) {
        let (program, graph) = (self.program, self.graph);
        let written = |span| tidy(text::slice(program, span));
        for (index, flow) in graph.flows.iter().enumerate() {
            let ends = [symbol_of[flow.origin], symbol_of[flow.target]];
            self.add_edge(ends, Line::Flow, written(flow.rate_span), index.to_string(), flow.span);
        }
        let mut registers = HashMap::new();
        for (index, condition) in graph.conditions.iter().enumerate() {
            let from = match condition.origin {
                Named::Node(node) => symbol_of[node],
                Named::Let(id) => Some(*registers.entry(id).or_insert_with(|| {
                    let named = &graph.lets[id];
                    self.add_symbol(named.scope, named.span, register(program, named))
                })),
            };
            let (ends, label) = ([from, symbol_of[condition.target]], written(condition.test_span));
            self.add_edge(ends, Line::Condition, label, index.to_string(), condition.span);
        }
        for (index, trigger) in graph.triggers.iter().enumerate() {
            let ends = [symbol_of[trigger.origin], symbol_of[trigger.target]];
            self.add_edge(ends, Line::Trigger, "*".into(), index.to_string(), trigger.span);
        }
        for action in &graph.actions {
            let mut known = HashSet::new();
            for Arrow { from, to, line, label, span } in commands::arrows(program, action) {
                if known.insert((from, to, line, span)) {
                    let key = format!("{}-{}", from.index(), to.index());
                    self.add_edge([symbol_of[from], symbol_of[to]], line, label, key, span);
                }
            }
        }
    }

    /// Adds an edge, or lets the one that is drawn there already stand for it too.
    fn add_edge(&mut self, ends: [Option<usize>; 2], line: Line, label: String, key: String, span: Span) {
        let [Some(from), Some(to)] = ends else { return };
        let statement = (!matches!(line, Line::Command | Line::Effect)).then_some(span);
        let edges = &mut self.figure.edges;
        let (index, labels) = self.edges.entry(([from, to], line, statement)).or_insert_with(|| {
            edges.push(Edge {
                from,
                to,
                line,
                label: String::new(),
                keys: Vec::new(),
                written_at: start(span),
            });
            (edges.len() - 1, Vec::new())
        });
        let edge = &mut edges[*index];
        edge.keys.push(key);
        if labels.len() <= MOST_LABELS && !labels.contains(&label) {
            labels.push(if labels.len() == MOST_LABELS { "…".into() } else { label });
            // A rate that is left out is 1, which must be said beside others.
            let said = labels.iter().map(|it| if it.is_empty() && labels.len() > 1 { "1" } else { it });
            edge.label = said.collect::<Vec<_>>().join("; ");
        }
    }

    fn add_notes(&mut self) {
        let (program, graph) = (self.program, self.graph);
        let lets = graph.lets.iter().filter_map(|it| {
            let body = format!("= {}", tidy(text::slice(program, it.body_span)));
            Some(("let", it.scope, it.name.as_ref()?, body))
        });
        let assertions = graph.assertions.iter().map(|assertion| ("assert", assertion));
        let tests = assertions.chain(graph.ends.iter().map(|end| ("end", end))).map(|(keyword, it)| {
            let Assertion { scope, name, span, .. } = it;
            (keyword, *scope, name, format!(": {}", test_of(program, *span)))
        });
        let mut known = HashSet::new();
        for (keyword, scope, name, rest) in lets.chain(tests) {
            let (frame, text) =
                (self.families.frame_of[scope], format!("{} {rest}", self.families.name(scope, name)));
            if known.insert((frame, keyword, text.clone())) {
                self.figure.frames[frame].notes.push(Note {
                    keyword,
                    text,
                    path: self.families.path(scope, name),
                });
            }
        }
    }
}

fn start(span: Span) -> (u32, u32) {
    (span.source, span.start)
}

fn symbol(graph: &Graph, node: &graph::Node, is_timer: bool) -> Symbol {
    let (shape, kind) = match node.kind {
        Kind::Pool if is_timer => (Shape::Pool, "timer"),
        Kind::Pool if node.is_real() => (Shape::Pool, "real pool"),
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
    let pushes = node.pushes && !matches!(node.kind, Kind::Source | Kind::Action);
    let all = node.all && !matches!(node.kind, Kind::Source | Kind::Converter | Kind::Action);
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
        shape,
        name: node.name.to_string(),
        description: format!("{words}{kind} {path}{unit}"),
        path,
        amount: if node.kind == Kind::Pool { constant(graph, node.at) } else { String::new() },
        caption: caption(graph, node, is_timer),
        marks,
        double: node.when == When::User,
        heavy: node.instances.is_some(),
        random: node.random,
        written_at: start(node.span),
        ..Symbol::default()
    }
}

fn constant(graph: &Graph, expr: ExprId) -> String {
    graph.exprs.constant(expr).map_or("…".into(), shown)
}

fn shown(value: Value) -> String {
    let inexact = || match number::big(value.to_inexact()) {
        short if short.to_string().len() <= 6 => short.to_string(),
        long => match long.parts() {
            (_, exponent @ -2..=3) => format!("{:.*}", (3 - exponent) as usize, long.to_f64()),
            (mantissa, exponent) => format!("{}e{exponent}", (mantissa * 100.0).trunc() / 100.0),
        },
    };
    value.as_whole().map_or_else(inexact, |whole| whole.to_string())
}

fn caption(graph: &Graph, node: &graph::Node, is_timer: bool) -> String {
    if let Some(keys) = &node.keys {
        let first = graph.exprs.whole(node.at).and_then(|place| keys.get(place as usize));
        return first.map(|key| format!("at {}", shorten(key, 20))).unwrap_or_default();
    }
    let action = node.action.map(|id| &graph.actions[id]);
    let parameters = action.iter().flat_map(|it| &it.parameters).map(|it| &*graph.locals[it.local].name);
    let parameters = parameters.collect::<Vec<_>>().join(", ");
    let parts = [
        is_timer.then(|| "timer".into()),
        node.is_real().then(|| "real".into()),
        (!parameters.is_empty()).then(|| format!("({})", shorten(&parameters, 28))),
        action.filter(|it| it.every > 1).map(|it| format!("every {}", it.every)),
        node.real_min.filter(|min| min.sign().is_ne()).map(|min| format!("min {}", shown(min.into()))),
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
    let name = named.name.as_deref().map_or_else(|| tidy(text::slice(program, named.span)), Into::into);
    let path = named.name.as_ref().map_or(String::new(), |name| graph.path(named.scope, name));
    Symbol {
        shape: Shape::Register,
        description: format!("let {}", shorten(&name, 200)),
        name,
        path,
        amount: graph.exprs.whole(named.body).map_or("ƒ".into(), |whole| whole.to_string()),
        written_at: start(named.span),
        ..Symbol::default()
    }
}

/// The expression of `assert name : expression "message"`.
fn test_of(program: &Program, statement: Span) -> String {
    let after_name = text::slice(program, statement).split_once(':').map_or("", |(_, rest)| rest);
    tidy(after_name.rsplitn(3, ['"', '“', '”']).last().unwrap_or_default())
}
