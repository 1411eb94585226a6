//! What a program says of itself: for inspectors, and for messages.

use std::fmt;

use crate::error::{Error, write_handle};
use crate::graph::{self, Assertion, Command, Family, Graph, Kind, Named, ScopeId, Span, TableId, When};
use crate::handle::Node;
use crate::program::Program;
use crate::refusal::{Reason, Refusal, with_origin};

/// A place in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position<'a> {
    /// The source's name.
    pub file: &'a str,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A node or a named `let`.
#[derive(Clone, Copy, Debug)]
pub struct NodeInfo<'a> {
    program: &'a Program,
    named: Named,
}

/// A parameter of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its name.
    pub name: &'a str,
    /// What its [`Argument`](crate::Argument) may be.
    pub domain: Domain,
}

/// What an argument may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// A whole number between two bounds.
    Whole {
        /// The least.
        min: i64,
        /// The greatest.
        max: i64,
    },
    /// An instance of this pool.
    Instance(Node),
}

/// An assertion or an `end`.
#[derive(Clone, Copy, Debug)]
pub struct AssertionInfo<'a> {
    program: &'a Program,
    assertion: &'a Assertion,
}

impl Program {
    /// The handle of a node or `let` such as `gold` or `towers.xp`, if the model has it.
    pub fn find(&self, path: &str) -> Option<Node> {
        let node = Node::from_path(path);
        self.node(node).map(|_| node)
    }

    /// What a handle stands for. That of a `ref` leads to what it is bound to.
    pub fn node(&self, node: Node) -> Option<NodeInfo<'_>> {
        Some(NodeInfo { program: self, named: self.compiled().graph.named(node.0)? })
    }

    /// Every node in the order of the text, then every named `let`.
    pub fn nodes(&self) -> impl Iterator<Item = NodeInfo<'_>> {
        let graph = &self.compiled().graph;
        let lets = graph.lets.ids().filter(|&id| graph.lets[id].name.is_some());
        graph
            .nodes
            .ids()
            // The drain of a timer has no name.
            .filter(|&id| !graph.nodes[id].name.is_empty())
            .map(Named::Node)
            .chain(lets.map(Named::Let))
            .map(|named| NodeInfo { program: self, named })
    }

    /// The paths of a family's members in the order of the text, such as `stock.iron` or `cell[3]`.
    /// `None` if the model has no such family. Showing them does not allocate.
    pub fn members(&self, family: Node) -> Option<impl ExactSizeIterator<Item = impl fmt::Display>> {
        let (graph, family) = (&self.compiled().graph, self.family(family)?);
        Some(family.members.iter().map(move |name| graph.show_path(family.scope, name)))
    }

    fn family(&self, node: Node) -> Option<&Family> {
        self.compiled().graph.families.iter().find(|family| family.handle == node.0)
    }

    /// The assertion of an [`EventKind::AssertionFailed`](crate::EventKind::AssertionFailed).
    pub fn assertion(&self, node: Node, nth: u32) -> Option<AssertionInfo<'_>> {
        self.assertions().filter(|assertion| assertion.handle() == node).nth(nth as usize)
    }

    /// Every assertion, in the order of the text.
    pub fn assertions(&self) -> impl Iterator<Item = AssertionInfo<'_>> {
        self.compiled().graph.assertions.iter().map(|assertion| AssertionInfo::new(self, assertion))
    }

    /// Every `end`, in the order of the text.
    pub fn ends(&self) -> impl Iterator<Item = AssertionInfo<'_>> {
        self.compiled().graph.ends.iter().map(|end| AssertionInfo::new(self, end))
    }

    /// The path of a node, `let`, assertion or `end`, or of a label that is a cause of totals. Showing it does not allocate.
    pub fn path(&self, node: Node) -> Option<impl fmt::Display> {
        let graph = &self.compiled().graph;
        let assertion = || graph.assertions.iter().chain(&graph.ends).find(|it| it.handle == node.0);
        let label = || {
            let flow = &graph.flows[*graph.meters.labels.get(&node.0)?];
            Some((flow.scope, flow.label.as_deref()?))
        };
        let (scope, name) = match self.node(node) {
            Some(info) => info.name(),
            None => label().or_else(|| assertion().map(|assertion| (assertion.scope, &*assertion.name)))?,
        };
        Some(graph.show_path(scope, name))
    }

    /// An error in words, with the paths of the nodes concerned. Showing it does not allocate.
    pub fn explain(&self, error: Error) -> impl fmt::Display {
        let graph = &self.compiled().graph;
        fmt::from_fn(move |out| {
            if let Error::UnknownNode(node) = error
                && let Some(Family { scope, name, .. }) = self.family(node)
            {
                let path = graph.show_path(*scope, name);
                return write!(out, "`{path}` is a family: name one of its members");
            }
            error.write(out, &|node, out| self.write_name(node, out))
        })
    }

    /// A refusal in words, such as "`gold` lacks 5". Showing it does not allocate.
    pub fn explain_refusal(&self, refusal: Refusal) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.refusal_message(refusal) {
            Some(message) => out.write_str(message),
            None => {
                let node = fmt::from_fn(|out| self.write_name(refusal.node, out));
                match self.false_condition(refusal) {
                    Some(test) => write!(out, "the condition `{test}` is false"),
                    None => refusal.write(out, &node, self.quote(refusal)),
                }
            }
        })
    }

    /// The test of the condition that refused, unless the refusal came from another program.
    fn false_condition(&self, refusal: Refusal) -> Option<impl fmt::Display> {
        let span = refusal.edge.filter(|_| refusal.reason == Reason::Condition)?;
        let test = self.compiled().graph.conditions.iter().find(|it| it.span == span)?.test_span;
        let before = self.texts().slice(span).get(..test.start.checked_sub(span.start)? as usize)?;
        let origin = before.rsplit(':').next()?.trim().strip_suffix('.')?.trim_end();
        Some(with_origin(self.texts().slice(test), origin))
    }

    /// The text of the edge or command that refused, unless the refusal came from another program.
    fn quote(&self, refusal: Refusal) -> Option<&str> {
        let (graph, span) = (&self.compiled().graph, refusal.quoted()?);
        // A shop explains each of its buttons in every frame, so a command is sought in its own action alone.
        let action = self.node(refusal.node).and_then(|node| node.declared()?.action);
        let mut edges = graph.conditions.iter().map(|it| it.span).chain(graph.flows.iter().map(|it| it.span));
        let is_ours =
            action.is_some_and(|id| has_command(&graph.actions[id].body, span)) || edges.any(|it| it == span);
        is_ours.then(|| self.texts().slice(span))
    }

    /// The words of the `require` that refused an action of this program, if it has any.
    pub fn refusal_message(&self, refusal: Refusal) -> Option<&str> {
        let (text, span) = self.compiled().graph.messages.get(refusal.message? as usize)?;
        (refusal.edge == Some(*span)).then_some(text)
    }

    fn write_name(&self, node: Node, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path(node) {
            Some(path) => write!(out, "`{path}`"),
            None => write_handle(node, out),
        }
    }

    pub(crate) fn position(&self, span: Span) -> Position<'_> {
        let (line, column) = self.texts().position(span);
        Position { file: self.texts().name(span.source), line, column }
    }
}

impl<'a> NodeInfo<'a> {
    fn graph(&self) -> &'a Graph {
        &self.program.compiled().graph
    }

    fn declared(&self) -> Option<&'a graph::Node> {
        let Named::Node(id) = self.named else { return None };
        Some(&self.graph().nodes[id])
    }

    fn name(&self) -> (ScopeId, &'a str) {
        let graph = self.graph();
        match self.named {
            Named::Node(id) => (graph.nodes[id].scope, &graph.nodes[id].name),
            Named::Let(id) => (graph.lets[id].scope, graph.lets[id].name.as_deref().unwrap_or("(argument)")),
        }
    }

    /// Its handle.
    pub fn handle(&self) -> Node {
        Node(match self.named {
            Named::Node(id) => self.graph().nodes[id].handle,
            Named::Let(id) => self.graph().lets[id].handle,
        })
    }

    /// Its dotted path.
    pub fn path(&self) -> String {
        let (scope, name) = self.name();
        self.graph().path(scope, name)
    }

    /// Its kind; `None` for a `let`.
    pub fn kind(&self) -> Option<Kind> {
        self.declared().map(|node| node.kind)
    }

    /// When it asks to act.
    pub fn when(&self) -> When {
        match self.named {
            Named::Node(id) if self.graph().meters.replaced.binary_search(&id).is_ok() => When::Auto,
            _ => self.declared().map_or(When::Passive, |node| node.when),
        }
    }

    /// Whether it acts by `push`.
    pub fn pushes(&self) -> bool {
        self.declared().is_some_and(|node| node.pushes)
    }

    /// Whether it takes `all`.
    pub fn takes_all(&self) -> bool {
        self.declared().is_some_and(|node| node.all)
    }

    /// Whether it is an `instant converter`.
    pub fn is_instant(&self) -> bool {
        self.declared().is_some_and(|node| node.instant)
    }

    /// Whether it is a `random gate`.
    pub fn is_random(&self) -> bool {
        self.declared().is_some_and(|node| node.random)
    }

    /// Whether it is a `real pool`.
    pub fn is_real(&self) -> bool {
        self.declared().is_some_and(graph::Node::is_real)
    }

    /// A choice's keys, in the order of its table. Other nodes have none.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        self.declared().and_then(|node| node.keys.as_deref()).unwrap_or_default().iter().map(|key| &**key)
    }

    /// An action's parameters, in order. Other nodes have none.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter<'a>> + use<'a> {
        let graph = self.graph();
        let action = self.declared().and_then(|node| node.action);
        action.map_or(&[][..], |id| &graph.actions[id].parameters).iter().map(|parameter| Parameter {
            name: &graph.locals[parameter.local].name,
            domain: match parameter.domain {
                graph::Domain::Whole(min, max) => Domain::Whole { min, max },
                graph::Domain::Instance(pool) => Domain::Instance(Node(graph.nodes[pool.node].handle)),
            },
        })
    }

    /// Its units, as written.
    pub fn unit(&self) -> Option<&'a str> {
        self.declared()?.unit.as_deref()
    }

    /// The definition of an instance pool's instances.
    pub fn definition(&self) -> Option<&'a str> {
        let graph = self.graph();
        Some(&graph.scopes[graph.tables[self.declared()?.instances?].scope].definition)
    }

    /// The innermost instance pool that it is a member of; `None` outside spawned instances.
    pub fn instance_pool(&self) -> Option<Node> {
        let (graph, table): (_, TableId) = (self.graph(), self.graph().table_of(self.named));
        Some(Node(graph.nodes[graph.tables[table].pool?].handle))
    }

    /// Where it is declared.
    pub fn position(&self) -> Position<'a> {
        self.program.position(match self.named {
            Named::Node(id) => self.graph().nodes[id].span,
            Named::Let(id) => self.graph().lets[id].span,
        })
    }
}

impl<'a> AssertionInfo<'a> {
    pub(crate) fn new(program: &'a Program, assertion: &'a Assertion) -> Self {
        Self { program, assertion }
    }

    /// The handle that its events carry.
    pub fn handle(&self) -> Node {
        Node(self.assertion.handle)
    }

    /// Its dotted path, such as `b2.fed`.
    pub fn path(&self) -> String {
        self.program.compiled().graph.path(self.assertion.scope, &self.assertion.name)
    }

    /// Its string.
    pub fn message(&self) -> &'a str {
        &self.assertion.message
    }

    /// Where it is written.
    pub fn position(&self) -> Position<'a> {
        self.program.position(self.assertion.span)
    }
}

fn has_command(block: &[Command], span: Span) -> bool {
    block.iter().any(|it| it.span == span || it.blocks().into_iter().any(|inner| has_command(inner, span)))
}
