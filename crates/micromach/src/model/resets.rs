//! `reset`, and the nodes that a declared instance or a family stands for in it.

use super::actions::Body;
use super::builder::Builder;
use super::chosen::Targets;
use super::commands::path_of;
use super::lower::Site;
use super::outline::Contents;
use super::paths::{Found, Spot, Usage, Walk};
use crate::diagnostic::report;
use crate::graph::{Command, CommandKind, Expr, Named, NodeId, Path, Place, ScopeId, Span};
use crate::number::Binary;
use crate::syntax::{Expression, MemberKind};

impl<'b> Builder<'b, '_> {
    /// Adds the command to `block` itself, as it may come to several.
    pub(super) fn reset(
        &mut self,
        paths: &[Expression],
        span: Span,
        body: &mut Body,
        block: &mut Vec<Command>,
    ) -> Option<CommandKind> {
        let (mut nodes, mut afterwards) = (Vec::new(), Vec::new());
        for &path in paths {
            let walks = self.command_walks(path, Usage::Other, &body.site);
            let Some(Targets { index, ends }) =
                walks.and_then(|walks| walks.try_map(|walk| self.places_to_reset(walk, &body.site)))
            else {
                continue;
            };
            let Some(index) = index else {
                nodes.extend(ends.into_iter().flatten().flatten().map(Path::Fixed));
                continue;
            };
            if ends.iter().flatten().all(|places| places.len() == 1) {
                let ends = ends.iter().map(|places| places.as_ref().map(|places| places[0])).collect();
                nodes.extend(path_of(&Targets { index: Some(index), ends }));
                continue;
            }
            // A path leads to one node, so an instance that a choice picks is reset in an `if` of its own.
            let local = self.add_local("index", None);
            let chosen = self.graph.exprs.push(Expr::Local(local));
            let test = self.lookup_of(ends.iter().map(|places| places.is_some().into()).collect(), chosen);
            let opening =
                [CommandKind::Let { local, value: index }, CommandKind::Require { test, message: None }];
            block.extend(opening.map(|kind| Command { kind, span }));
            body.deepest = body.deepest.max(body.depth + 1);
            for (places, place) in ends.into_iter().zip(0..) {
                let place = self.graph.exprs.push(Expr::Whole(place));
                let test = self.graph.exprs.push(Expr::Binary(Binary::Equal, chosen, place));
                let kind =
                    CommandKind::Reset { nodes: places.into_iter().flatten().map(Path::Fixed).collect() };
                afterwards.push(CommandKind::If {
                    test,
                    then: vec![Command { kind, span }],
                    otherwise: Vec::new(),
                });
            }
        }
        block.extend(
            [CommandKind::Reset { nodes }].into_iter().chain(afterwards).map(|kind| Command { kind, span }),
        );
        None
    }

    fn places_to_reset(&mut self, walk: Walk<'b>, site: &Site) -> Option<Vec<Place>> {
        let (span, mut nodes) = (self.tree.span(walk.path), Vec::new());
        match walk.spot {
            Spot::Named(_) => {
                return self.arrive(walk).and_then(|reached| self.place(reached, site)).map(|it| vec![it]);
            }
            Spot::Member(found)
                if matches!(self.outline.members[found.member].syntax.kind, MemberKind::Instance(_)) =>
            {
                self.collect_nodes(found, &mut nodes);
            }
            Spot::Member(_) => return self.arrive(walk).map(|_| Vec::new()),
            Spot::Family(family) => {
                let definition = self.layout.scopes[family.scope].definition;
                for &member in self.outline.family(definition, family.symbol)? {
                    match self.outline.members[member].syntax.kind {
                        MemberKind::Ref => {
                            match self.follow_ref(self.layout.copy(member, family.scope), span)? {
                                Spot::Named(Named::Node(node)) => nodes.push(node),
                                _ => continue,
                            }
                        }
                        _ => self.collect_nodes(Found { member, scope: family.scope }, &mut nodes),
                    }
                }
            }
            Spot::Scope(_) => {
                let message =
                    format!("`{}` is an instance of a pool, which cannot be reset", self.written(span));
                report!(
                    self.report,
                    WrongKind,
                    span,
                    message,
                    "reset its members, or `remove` it and begin a `new` one"
                );
                return None;
            }
        }
        let within = self.row_of(walk.from, walk.table, span, site)?;
        self.affords(nodes.len(), span)
            .then(|| nodes.into_iter().map(|node| Place { node, within }).collect())
    }

    /// A node, or all that a declared instance declares outside its instance pools.
    fn collect_nodes(&mut self, found: Found, nodes: &mut Vec<NodeId>) {
        let (outline, mut waiting) = (self.outline, vec![found]);
        while let Some(Found { member, scope }) = waiting.pop().filter(|_| self.overflow.is_none()) {
            match (&outline.members[member].syntax.kind, outline.members[member].contents) {
                (MemberKind::Node(_), _) => nodes.push(NodeId(self.layout.copy(member, scope))),
                (_, Contents::Instance { definition, offset }) => {
                    let members = outline.definitions[definition].members.iter().rev();
                    waiting.extend(members.map(|&member| Found { member, scope: ScopeId(scope.0 + offset) }));
                }
                _ => self.members_written += 1,
            }
        }
    }
}
