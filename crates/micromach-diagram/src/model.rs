//! A compiled model as a figure.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{self, Assertion, ExprId, Graph, IdVec, Let, Named, NodeId, ScopeId, Span};
use micromach::tooling::number::{self, Value};
use micromach::tooling::{model, text};
use micromach::{Kind, Program, When};

use crate::connections::{self, Connection};
use crate::families::{Families, Unless};
use crate::figure::{Edge, Figure, Frame, Line, Note, Shape, Symbol};
use crate::neighbours::Neighbourhood;
use crate::text::{shorten, tidy};
use crate::view::{Fold, View};

/// The whole model with its frames still open, and what can be folded in it.
///
/// Symbols come in the order of the graph's nodes, and frames in that of its scopes.
pub fn figure(program: &Program, view: &View) -> (Figure, Vec<Fold>) {
    let mut families = Families::of(&model::compiled(program).graph, view, Unless::LargeFamilies);
    let (frames, folds) = (std::mem::take(&mut families.frames), std::mem::take(&mut families.folds));
    (Sketch::draw(program, families, None, frames, connections::all(program)), folds)
}

/// The view's focus and its neighbours, in one frame, and how many of those are left out.
pub fn neighbourhood(program: &Program, view: &View) -> Option<(Figure, usize)> {
    let (graph, centre) = (&model::compiled(program).graph, view.focus.as_deref()?);
    let families = Families::of(graph, view, Unless::LargeFamilies);
    let mut connections = connections::all(program);
    let near = Neighbourhood::of(graph, view, &families, &mut connections, centre);
    let figure = Sketch::draw(program, families, Some((centre, &near)), vec![Frame::default()], connections);
    (figure.parts() > 0).then_some((figure, near.left_out))
}

/// A figure in the making, with what it has already.
struct Sketch<'a> {
    program: &'a Program,
    graph: &'a Graph,
    families: Families<'a>,
    /// The path of the centre and its neighbourhood, if nothing else is drawn.
    near: Option<(&'a str, &'a Neighbourhood)>,
    figure: Figure,
    /// By frame, name and declaration.
    symbols: HashMap<(usize, String, Span), usize>,
}

impl<'a> Sketch<'a> {
    fn draw(
        program: &'a Program,
        families: Families<'a>,
        near: Option<(&'a str, &'a Neighbourhood)>,
        frames: Vec<Frame>,
        connections: Vec<Connection>,
    ) -> Figure {
        let (graph, figure) =
            (&model::compiled(program).graph, Figure { frames, symbols: Vec::new(), edges: Vec::new() });
        let mut sketch = Self { program, graph, families, near, figure, symbols: HashMap::new() };
        let symbol_of = sketch.add_nodes();
        sketch.add_edges(&symbol_of, connections);
        sketch.add_notes();
        sketch.figure
    }

    /// Gives the symbol of each node. The drain of a timer has none.
    fn add_nodes(&mut self) -> IdVec<NodeId, Option<usize>> {
        let graph = self.graph;
        let is_hidden = |node: &graph::Node| node.name.is_empty();
        let ticks = graph.flows.iter().filter(|flow| is_hidden(&graph.nodes[flow.target]));
        let timers: HashSet<_> = ticks.map(|flow| flow.origin).collect();
        let mut symbol_of = graph.nodes.map(|_| None);
        for (id, node) in graph.nodes.entries().filter(|(_, node)| !is_hidden(node)) {
            let drawn = || symbol(graph, node, timers.contains(&id));
            symbol_of[id] = self.add_symbol(Named::Node(id), node.scope, drawn);
        }
        for frame in &mut self.figure.frames {
            frame.pool = frame.pool.and_then(|pool| (*symbol_of)[pool]);
        }
        symbol_of
    }

    /// Adds a symbol if it is in view, or counts it as one more member of its family's.
    fn add_symbol(&mut self, named: Named, scope: ScopeId, own: impl FnOnce() -> Symbol) -> Option<usize> {
        let sign = match self.near {
            Some((_, near)) => Some(near.sign(self.graph, named)?),
            None => None,
        };
        let own = own();
        let (frame, name) = match sign {
            Some(sign) => (0, if own.path.is_empty() { &own.name } else { &sign.path }.clone()),
            None => (self.families.frame_of[scope], self.families.name(scope, &own.name)),
        };
        let fresh = self.figure.symbols.len();
        let index = *self.symbols.entry((frame, name.clone(), own.written)).or_insert(fresh);
        if index == fresh {
            let (path, folded_by) = match sign {
                _ if own.path.is_empty() => (String::new(), None),
                Some(sign) => (sign.path.clone(), sign.folded_by.clone()),
                None => (self.families.path(scope, &own.name), self.families.folded_by(scope, &own.name)),
            };
            let description = own.description.replacen(&own.path, &path, 1);
            let (members, is_centre) = (vec![own.path.clone()], sign.is_some_and(|sign| sign.is_centre));
            let symbol = Symbol { frame, name, path, description, members, folded_by, is_centre, ..own };
            self.figure.symbols.push(symbol);
            return Some(index);
        }
        let shared = &mut self.figure.symbols[index];
        if shared.amount != own.amount {
            shared.amount = "…".into();
        }
        if shared.caption != own.caption {
            shared.caption.clear();
        }
        shared.members.push(own.path);
        Some(index)
    }

    /// A `let` that has a place is drawn there, even before a condition starts from it.
    fn add_placed_lets(&mut self) -> HashMap<graph::LetId, Option<usize>> {
        let (program, graph) = (self.program, self.graph);
        if self.near.is_some() || graph.lets.is_empty() {
            return HashMap::new();
        }
        let places = crate::places::read(program);
        let is_placed =
            |it: &Let| it.name.as_ref().is_some_and(|name| places.contains_key(&graph.path(it.scope, name)));
        let placed = graph.lets.entries().filter(|(_, it)| is_placed(it));
        placed
            .map(|(id, it)| (id, self.add_symbol(Named::Let(id), it.scope, || register(program, it))))
            .collect()
    }

    /// One edge stands for all with the same ends and line that one statement makes, or that commands make.
    fn add_edges(&mut self, symbol_of: &IdVec<NodeId, Option<usize>>, connections: Vec<Connection>) {
        let (program, graph) = (self.program, self.graph);
        let (mut registers, mut known) = (self.add_placed_lets(), HashMap::<_, usize>::new());
        for Connection { from, to, line, label, key, span, label_span } in connections {
            let ends = [from, to].map(|end| match end {
                Named::Node(node) => symbol_of[node],
                Named::Let(id) => *registers.entry(id).or_insert_with(|| {
                    self.add_symbol(end, graph.lets[id].scope, || register(program, &graph.lets[id]))
                }),
            });
            let [Some(from), Some(to)] = ends else { continue };
            let edge =
                Edge { written: span, label_written: label_span, ..Edge::new(from, to, line, label, key) };
            let statement = (!matches!(line, Line::Command | Line::Effect)).then_some(span);
            match known.entry((from, to, line, statement)) {
                Entry::Occupied(first) => self.figure.edges[*first.get()].absorb(edge),
                Entry::Vacant(slot) => {
                    slot.insert(self.figure.edges.len());
                    self.figure.edges.push(edge);
                }
            }
        }
    }

    fn add_notes(&mut self) {
        let (program, graph) = (self.program, self.graph);
        let lets = graph.lets.iter().filter_map(|it| {
            let body = format!("= {}", tidy(text::slice(program, it.body_span)));
            Some(("let", it.scope, it.name.as_ref()?, body, it.span))
        });
        let assertions = graph.assertions.iter().map(|assertion| ("assert", assertion));
        let tests = assertions.chain(graph.ends.iter().map(|end| ("end", end))).map(|(keyword, it)| {
            let Assertion { scope, name, span, .. } = it;
            (keyword, *scope, name, format!(": {}", test_of(program, *span)), *span)
        });
        let mut known = HashMap::new();
        for (keyword, scope, name, rest, written) in lets.chain(tests) {
            let (own_path, path) = (graph.path(scope, name), self.families.path(scope, name));
            let (frame, text) = match self.near {
                None => {
                    (self.families.frame_of[scope], format!("{} {rest}", self.families.name(scope, name)))
                }
                Some((centre, _)) if centre == path || centre == own_path => (0, format!("{centre} {rest}")),
                Some(_) => continue,
            };
            let notes = &mut self.figure.frames[frame].notes;
            let index = *known.entry((frame, keyword, text.clone())).or_insert_with(|| {
                notes.push(Note { keyword, text, path, members: Vec::new(), written });
                notes.len() - 1
            });
            notes[index].members.push(own_path);
        }
    }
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
        takes_arguments: node.action.is_some_and(|id| !graph.actions[id].parameters.is_empty()),
        written: node.span,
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
        written: named.span,
        ..Symbol::default()
    }
}

/// The expression of `assert name : expression "message"`.
fn test_of(program: &Program, statement: Span) -> String {
    let after_name = text::slice(program, statement).split_once(':').map_or("", |(_, rest)| rest);
    tidy(after_name.rsplitn(3, ['"', '“', '”']).last().unwrap_or_default())
}
