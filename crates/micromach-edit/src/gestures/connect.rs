//! Adding an edge.

use micromach::Kind;
use micromach::tooling::graph::ScopeId;
use micromach::tooling::syntax::{Node, NodeKind};

use super::add::{edges_start, last_section};
use super::{At, Drawing, Refusal, layout, refuse, tree, typed};
use crate::Edit;

/// An edge to add, with its label as it was typed.
#[derive(Clone, Copy, Debug)]
pub enum Line<'a> {
    /// A flow with this rate.
    Flow(&'a str),
    /// A condition with this test.
    Condition(&'a str),
    /// A trigger.
    Trigger,
}

/// A node or a `let` at which an edge ends.
struct End<'a> {
    path: &'a str,
    scope: ScopeId,
    kind: Option<Kind>,
    declaration: Node<'a>,
}

impl Drawing {
    /// Joins two nodes, given by their paths. An edge within one instance is written in its definition, and a
    /// flow at an action becomes one of its commands.
    ///
    /// # Errors
    /// If the label is none, or the language has no such edge.
    pub fn connect(&self, from: &str, line: Line<'_>, to: &str) -> Result<Self, Refusal> {
        let (origin, target) = (self.end(from)?, self.end(to)?);
        let arrow = match line {
            Line::Flow(rate) => {
                format!("-{}->", Some(typed::rate(rate)?).filter(|&it| it != "1").unwrap_or(""))
            }
            Line::Condition(test) => format!(".{}.>", typed::test(test)?),
            Line::Trigger => ".*.>".into(),
        };
        let is_action = |end: &End<'_>| matches!(line, Line::Flow(_)) && end.kind == Some(Kind::Action);
        let edit = match (is_action(&origin), is_action(&target)) {
            (true, true) => return refuse("nothing flows between two actions: join them by a trigger"),
            (true, false) => self.command(&origin, &target, |pool| format!("source {arrow} {pool}"))?,
            (false, true) => self.command(&target, &origin, |pool| format!("{pool} {arrow} drain"))?,
            (false, false) => self.edge(&origin, &arrow, &target)?,
        };
        self.with_statement(edit)
    }

    fn end<'a>(&'a self, path: &'a str) -> Result<End<'a>, Refusal> {
        let graph = self.graph();
        let nodes = graph.nodes.iter().map(|it| (it.scope, &*it.name, Some(it.kind), it.span));
        let lets = graph.lets.iter().filter_map(|it| Some((it.scope, it.name.as_deref()?, None, it.span)));
        let mut all = nodes.chain(lets).filter(|(_, name, ..)| !name.is_empty() && path.ends_with(name));
        match all.find(|&(scope, name, ..)| graph.path(scope, name) == path) {
            Some((scope, _, kind, span)) => {
                Ok(End { path, scope, kind, declaration: self.statement(span.into())? })
            }
            None if path.contains('…') => {
                refuse(format!("`{path}` stands for many nodes: write their edges in a `for`"))
            }
            None => refuse(format!("`{path}` is no node")),
        }
    }

    fn command(
        &self,
        action: &End<'_>,
        other: &End<'_>,
        command: impl Fn(&str) -> String,
    ) -> Result<Edit, Refusal> {
        if !matches!(other.kind, Some(Kind::Pool | Kind::Delay)) {
            return refuse("an action takes from a pool or a delay, and gives to one");
        }
        if tree::is_in_loop(action.declaration) {
            return refuse(format!(
                "`{}` is written once for a whole loop: add the flow in the text",
                action.path
            ));
        }
        if !self.graph().enclosing(other.scope).any(|it| it == action.scope) && action.scope != ScopeId::TOP {
            return refuse(format!("`{}` can reach `{}` only through a `ref`", action.path, other.path));
        }
        let Some(block) = action.declaration.child(NodeKind::Block) else {
            return refuse("it has no commands");
        };
        let command = command(self.path_within(action.scope, other));
        Ok(match block.children().last() {
            Some(last) => layout::after(last, &command, false),
            None => layout::first_in(block, &command),
        })
    }

    fn edge(&self, origin: &End<'_>, arrow: &str, target: &End<'_>) -> Result<Edit, Refusal> {
        let graph = self.graph();
        let is_shared = |scope: &ScopeId| graph.enclosing(target.scope).any(|it| it == *scope);
        let scope = graph.enclosing(origin.scope).find(is_shared).unwrap_or(ScopeId::TOP);
        let text = format!("{} {arrow} {}", self.path_within(scope, origin), self.path_within(scope, target));
        // That scope declares each end, or an instance around it.
        let declaration = |end: &End<'_>| {
            let instance = graph.enclosing(end.scope).take_while(|&it| it != scope).last();
            let at = instance.map_or(At::of(end.declaration), |it| graph.scopes[it].span.into());
            self.statement(at).map(tree::outside_loops)
        };
        let (first, second) = (declaration(origin)?, declaration(target)?);
        if first.file() == second.file() {
            return Ok(beside(
                if first.range().start < second.range().start { second } else { first },
                &text,
            ));
        }
        // A file that is used may serve other models, which lack the other end.
        let path = self.path_of(scope);
        let body = self.body_of(&path)?;
        let near = [first, second].into_iter().find(|it| last_section(body).contains(it));
        Ok(match near.or_else(|| body.children().last()) {
            Some(near) if near.kind() == NodeKind::Modify => layout::after(near, &text, false),
            Some(near) => beside(near, &text),
            None => layout::first_in(body, &text),
        })
    }

    fn path_within<'a>(&self, scope: ScopeId, end: &End<'a>) -> &'a str {
        end.path[self.path_of(scope).len()..].trim_start_matches('.')
    }
}

/// Writes an edge among the other edges if the nodes all come first, and else at the end of the paragraph
/// that has this declaration. It stays in that one's section, as an earlier `delete` must not meet it.
fn beside(declaration: Node<'_>, edge: &str) -> Edit {
    let siblings: Vec<_> = declaration.parent().into_iter().flat_map(Node::children).collect();
    let mut sections = siblings.split(|it| it.kind() == NodeKind::Modify);
    let section = sections.find(|it| it.contains(&declaration)).unwrap_or(std::slice::from_ref(&declaration));
    let last_edge = section.iter().rfind(|it| it.kind() == NodeKind::Edge);
    if let Some(&last) = last_edge.filter(|_| edges_start(section).is_some()) {
        return layout::after(last, edge, false);
    }
    let onwards = section.windows(2).skip_while(|pair| pair[0] != declaration);
    let last = onwards.take_while(|pair| !layout::are_apart(pair[0], pair[1])).last();
    layout::after(last.map_or(declaration, |pair| pair[1]), edge, last_edge.is_none())
}
