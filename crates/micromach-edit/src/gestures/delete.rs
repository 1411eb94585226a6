//! Deleting a statement, and what cannot stay without it.

use std::collections::HashSet;

use micromach::tooling::graph::{Named, Span};
use micromach::tooling::names::Role;
use micromach::tooling::syntax::{Node, NodeKind};

use super::{At, Drawing, Refusal, layout, refuse, sources, tree};
use crate::names::Index;
use crate::places;

/// A refusal lists so many lines.
const MOST_LISTED: usize = 5;

impl Drawing {
    /// Deletes a statement. A node takes its edges, its place and the `moved` that leads to it along.
    ///
    /// # Errors
    /// If something else still names it, or it stands for more than it shows.
    pub fn delete(&self, at: At) -> Result<Self, Refusal> {
        let statement = self.statement(at)?;
        if tree::is_in_loop(statement) {
            return refuse("it is written once for a whole loop: change the loop or its table in the text");
        }
        let (scope, mut doomed) = (tree::definitions(statement), vec![statement]);
        let name = tree::name_of(statement).filter(|_| statement.kind() != NodeKind::Command);
        if let Some(name) = name.filter(|_| statement.kind() != NodeKind::Assertion) {
            let family = name.split(['.', '[']).next().unwrap_or(name);
            let is_rival = |it: &Node<'_>| {
                *it != statement
                    && it.kind() != NodeKind::Delete
                    && (tree::name_of(*it) == Some(name) || tree::is_in_loop(*it))
            };
            if let Some(other) = tree::declarations(&self.syntax, &scope, family).into_iter().find(is_rival) {
                let line = tree::line_of(other);
                return refuse(format!(
                    "`{name}` is declared at {line} too: write `delete {name}` in the text"
                ));
            }
            doomed.extend(self.edges_of(statement, name));
            doomed.extend(self.moves_to(&scope, name));
            if name == family {
                self.check_unnamed(statement, &doomed)?;
            }
        }
        let gone: HashSet<_> =
            doomed.iter().flat_map(|it| it.descendants()).filter(is_statement).map(key).collect();
        let rest = self
            .edited(&layout::removal(&doomed), None)
            .map_err(|error| Refusal(format!("it is not deleted, as then {}", Refusal::from(error))))?;
        let rest = rest.expecting(self.count() - gone.len())?;
        let paths = self.paths_of(statement);
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();
        Ok(rest.edited(&places::remove(rest.syntax.file(0), &paths), None)?)
    }

    /// Compiling is not enough, as a name that is left behind may come to mean something further out.
    fn check_unnamed(&self, statement: Node<'_>, doomed: &[Node<'_>]) -> Result<(), Refusal> {
        let Some(name) = statement.child(NodeKind::Name) else { return Ok(()) };
        let (index, doomed) =
            (Index::new(&sources(&self.files)), HashSet::<_>::from_iter(doomed.iter().copied().map(key)));
        let own = index.at(name.file().index(), name.range().start).first();
        let uses =
            own.into_iter().flat_map(|it| index.references(it.entity)).filter(|it| it.role == Role::Use);
        let is_kept =
            |it: &Node<'_>| !it.ancestors().filter(is_statement).any(|it| doomed.contains(&key(it)));
        let mut kept: Vec<_> = uses.filter_map(|it| index.statement(it.span)).filter(is_kept).collect();
        kept.dedup();
        if kept.is_empty() {
            return Ok(());
        }
        let quoted = |it: &Node<'_>| {
            let line = it.text().lines().next().unwrap_or_default();
            format!("\n{} `{}`", tree::line_of(*it), line.replace('`', "'"))
        };
        let more = (kept.len() > MOST_LISTED).then(|| format!("\nand {} more", kept.len() - MOST_LISTED));
        let lines: String = kept.iter().take(MOST_LISTED).map(quoted).chain(more).collect();
        refuse(format!("`{}` is not deleted, as it is still named here:{lines}", name.text()))
    }

    /// The paths of all nodes, `let`s and instances.
    pub fn paths(&self) -> HashSet<String> {
        self.paths_where(|_| true).into_iter().collect()
    }

    pub(super) fn paths_of(&self, statement: Node<'_>) -> Vec<String> {
        self.paths_where(|span| has(statement, span))
    }

    fn paths_where(&self, is_wanted: impl Fn(Span) -> bool) -> Vec<String> {
        let graph = self.graph();
        let nodes = graph.nodes.iter().map(|it| (it.scope, &*it.name, it.span));
        let lets = graph.lets.iter().filter_map(|it| Some((it.scope, it.name.as_deref()?, it.span)));
        let instances = graph.scopes.iter().map(|it| (it.parent, &*it.name, it.span));
        let own =
            nodes.chain(lets).chain(instances).filter(|&(_, name, span)| !name.is_empty() && is_wanted(span));
        own.map(|(scope, name, _)| graph.path(scope, name)).collect()
    }

    /// The edges that end at what a statement declares, and the commands that only take from it or give to it.
    fn edges_of<'a>(&'a self, declaration: Node<'a>, name: &str) -> Vec<Node<'a>> {
        let (graph, scope) = (self.graph(), tree::definitions(declaration));
        let is_own = |end: &Named| match *end {
            Named::Node(id) => has(declaration, graph.nodes[id].span),
            Named::Let(id) => has(declaration, graph.lets[id].span),
        };
        let flows = graph.flows.iter().map(|it| ([it.origin, it.target].map(Named::Node), it.span));
        let conditions = graph.conditions.iter().map(|it| ([it.origin, Named::Node(it.target)], it.span));
        let triggers = graph.triggers.iter().map(|it| ([it.origin, it.target].map(Named::Node), it.span));
        let touching = flows.chain(conditions).chain(triggers).filter(|(ends, _)| ends.iter().any(is_own));
        let touching: HashSet<_> =
            touching.map(|(_, span)| (span.source as usize, span.start as usize)).collect();

        let is_doomed = |edge: &Node<'_>| {
            let ends = [NodeKind::Origin, NodeKind::Target].map(|end| edge.child(end).map_or("", Node::text));
            match edge.kind() {
                NodeKind::Edge if tree::definitions(*edge) == scope => {
                    ends.iter().any(|it| is_within(it, name))
                }
                // From outside it is a member. An edge that reaches it through a `ref` serves other instances too.
                NodeKind::Edge => {
                    let is_member = |end: &&str| end.strip_suffix(name).is_some_and(|it| it.ends_with('.'));
                    touching.contains(&key(*edge)) && ends.iter().any(is_member)
                }
                _ => {
                    (ends == ["source", name] || ends == [name, "drain"]) && tree::definitions(*edge) == scope
                }
            }
        };
        tree::statements(&self.syntax).filter(is_doomed).collect()
    }

    /// The `moved` statements that end at a name, however many steps before.
    fn moves_to(&self, scope: &[&str], name: &str) -> Vec<Node<'_>> {
        let is_here = |it: &Node<'_>| it.kind() == NodeKind::Moved && tree::definitions(*it) == scope;
        let moves = tree::statements(&self.syntax).filter(is_here);
        let mut moves: Vec<_> = moves
            .filter_map(|it| Some((it.children().next()?.text(), it.children().last()?.text(), it)))
            .collect();
        // Where the name is moved on, it was another node's.
        let mut names = if moves.iter().any(|&(from, ..)| from == name) { Vec::new() } else { vec![name] };
        let mut found = Vec::new();
        while let Some(name) = names.pop() {
            for (from, _, statement) in moves.extract_if(.., |&mut (_, to, _)| is_within(to, name)) {
                names.push(from);
                found.push(statement);
            }
        }
        found
    }
}

fn is_statement(node: &Node<'_>) -> bool {
    node.kind().is_statement()
}

fn key(node: Node<'_>) -> (usize, usize) {
    (node.file().index(), node.range().start)
}

fn has(statement: Node<'_>, span: Span) -> bool {
    span.source as usize == statement.file().index() && statement.range().contains(&(span.start as usize))
}

fn is_within(path: &str, name: &str) -> bool {
    places::starts(path).any(|start| start == name)
}
