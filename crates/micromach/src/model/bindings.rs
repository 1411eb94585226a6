//! Binds each copy of a `ref` to a node, `let` or family, through any chain of other `ref`s.

use super::builder::{Builder, Written};
use super::outline::Contents;
use super::paths::{Family, Spot, Usage, Walk};
use crate::diagnostic::report;
use crate::graph::{Named, ScopeId, Span};
use crate::syntax::{Edge, EdgeKind, Instantiation, Name, Path};

/// One instance's copy of a `ref`.
pub(super) struct Ref {
    name: Name,
    scope: ScopeId,
    /// `None` until it is bound.
    referent: Option<Referent>,
}

#[derive(Clone, Copy, PartialEq)]
enum Referent {
    Named(Named),
    Family(Family),
    /// A path that goes on from this `ref`, by its index among the builder's unfinished walks.
    Beyond(u32, usize),
    /// Another `ref`. Once all are bound, it is one that leads nowhere.
    Ref(u32),
    /// Its binding has an error that has been reported.
    Unknown,
}

/// A binding of a `ref` that has one already.
struct Rebinding {
    target: u32,
    referent: Referent,
    span: Span,
}

impl Ref {
    pub fn new(name: Name, scope: ScopeId) -> Self {
        Self { name, scope, referent: None }
    }
}

impl<'b> Builder<'b, '_> {
    pub(super) fn bind_refs(&mut self) {
        let (outline, layout, mut rebindings) = (self.outline, self.layout, Vec::new());
        for member in &outline.members {
            let Some(instantiation) = member.syntax.instantiation() else { continue };
            for &scope in &layout.copies[member.owner] {
                self.bind_arguments(scope, instantiation, member.contents);
            }
        }
        for edge in outline.edges.iter().filter(|edge| matches!(edge.syntax.kind, EdgeKind::Binding)) {
            for &scope in &layout.copies[edge.owner] {
                rebindings.extend(self.bind_edge(scope, edge.syntax));
            }
        }
        self.shorten_chains();
        for rebinding in rebindings {
            self.check_rebinding(&rebinding);
        }
    }

    /// What a `ref` stands for where it is used.
    pub(super) fn follow_ref(&mut self, index: u32, usage: Span) -> Option<Spot> {
        let loose = match self.settled(Referent::Ref(index)) {
            Referent::Named(named) => return Some(Spot::Named(named)),
            Referent::Family(family) => return Some(Spot::Family(family)),
            Referent::Unknown => return None,
            Referent::Ref(loose) | Referent::Beyond(loose, _) => loose as usize,
        };
        let Ref { name, scope, referent } = self.refs[loose];
        let is_excused = self.layout.is_trial || self.tree.doubts(name.symbol);
        if !is_excused && referent != Some(Referent::Unknown) {
            let path = || self.graph.path(scope, self.tree.word(name));
            report!(
                self.report,
                UnboundRef,
                usage,
                format!("the `ref` `{}` is used but not bound", self.tree.word(name)),
                match referent {
                    None => format!("bind a node or `let` to it: `outer .=.> {}`", path()),
                    Some(_) => format!("`{}` is bound only to `ref`s, in a circle", path()),
                }
            );
        }
        self.refs[loose].referent = Some(Referent::Unknown);
        None
    }

    fn bind_arguments(&mut self, scope: ScopeId, instantiation: &Instantiation, contents: Contents) {
        let Contents::Instance { definition, offset } = contents else { return };
        let (refs, inner) = (&self.outline.definitions[definition].refs, ScopeId(scope.0 + offset));
        for (&argument, &member) in instantiation.arguments.iter().zip(refs) {
            let body = argument.expression;
            let referent = match self.tree.last_path(body).filter(|_| argument.is_path) {
                Some(path) => self.referent(scope, path, inner),
                None => Referent::Named(Named::Let(self.declare_let(
                    scope,
                    Some(Written::Expression(body)),
                    body.span,
                ))),
            };
            self.refs[self.layout.copy(member, inner) as usize].referent = Some(referent);
        }
        if let Some(&extra) = instantiation.arguments.get(refs.len()) {
            let span = extra.expression.span;
            let (word, count) = (self.tree.word(instantiation.definition), refs.len());
            report!(
                self.report,
                TooManyArguments,
                span,
                format!(
                    "too many arguments: `{word}` has {count} `ref`{}",
                    if count == 1 { "" } else { "s" }
                ),
                "arguments bind a definition's `ref`s, in the order in which it declares them"
            );
        }
    }

    fn bind_edge(&mut self, scope: ScopeId, edge: &Edge) -> Option<Rebinding> {
        let found = self.find(scope, edge.target, Usage::Probe);
        let bound = |walk: Walk<'b>| match walk.spot {
            Spot::Member(found) if walk.rest.is_empty() => Some((self.ref_at(walk)?, found.scope)),
            _ => None,
        };
        let Some((target, target_scope)) = found.and_then(bound) else {
            let span = self.tree.span(edge.target);
            if found.is_some() {
                let message = format!("`{}` is bound, but is not a `ref`", self.written(span));
                report!(
                    self.report,
                    NotARef,
                    span,
                    message,
                    "a binding ends at the `ref`: `outer .=.> instance.ref`"
                );
            }
            // The `ref` that was meant is likely this one, or the only one left unbound: say no more.
            let origin = self.find(scope, edge.origin, Usage::Probe)?;
            let index = self.ref_at(origin)?;
            self.refs[index as usize].referent.get_or_insert(Referent::Unknown);
            return None;
        };
        let referent = self.referent(scope, edge.origin, target_scope);
        let first = *self.refs[target as usize].referent.get_or_insert(referent);
        (first != referent).then_some(Rebinding { target, referent, span: edge.span })
    }

    /// What the origin of a binding to a `ref` of `target` stands for.
    fn referent(&mut self, scope: ScopeId, origin: Path, target: ScopeId) -> Referent {
        let Some(walk) = self.find(scope, origin, Usage::Other) else { return Referent::Unknown };
        let (table, span) = (walk.table, self.tree.span(origin));
        if !self.encloses(table, self.graph.scopes[target].table) {
            let (path, pool) = (self.written(span), self.graph.tables[table].scope);
            report!(
                self.report,
                BindingLeavesInstance,
                span,
                format!(
                    "`{path}` can be bound only within the same instance of `{}`",
                    self.graph.scopes[pool].name
                ),
                format!("to read all instances, bind a `let` that is `sum({path})`")
            );
            return Referent::Unknown;
        }
        self.referent_at(walk)
    }

    fn referent_at(&mut self, walk: Walk<'b>) -> Referent {
        match (self.ref_at(walk), walk.spot) {
            (Some(index), _) if walk.rest.is_empty() => Referent::Ref(index),
            (Some(index), _) => {
                self.unfinished.push(walk);
                Referent::Beyond(index, self.unfinished.len() - 1)
            }
            (_, Spot::Family(family)) => Referent::Family(family),
            _ => {
                match self.arrive(walk) {
                    // A cell in a choice's row is a formula, though it is written as a path.
                    Some(reached) if reached.column.is_some() => Referent::Named(Named::Let(
                        self.declare_let(walk.home, Some(Written::Path(walk.path)), reached.span),
                    )),
                    reached => reached.map_or(Referent::Unknown, |reached| Referent::Named(reached.named)),
                }
            }
        }
    }

    /// Takes an unfinished walk past its `ref`, which is as settled as it will be.
    fn pass(&mut self, index: u32, walk: usize) -> Referent {
        let walk = self.unfinished[walk];
        let referent = self.follow_ref(index, self.tree.span(walk.path));
        referent
            .and_then(|referent| self.pass_ref(walk, referent))
            .map_or(Referent::Unknown, |walk| self.referent_at(walk))
    }

    /// One step along a chain of `ref`s, which is the whole way once the chains are shortened.
    fn settled(&self, referent: Referent) -> Referent {
        let Referent::Ref(index) = referent else { return referent };
        self.refs[index as usize]
            .referent
            .filter(|it| !matches!(it, Referent::Beyond(..)))
            .unwrap_or(referent)
    }

    fn shorten_chains(&mut self) {
        let (mut is_seen, mut trail) = (vec![false; self.refs.len()], Vec::new());
        let mut see =
            |index: u32| (!std::mem::replace(&mut is_seen[index as usize], true)).then_some(index as usize);
        for root in 0..self.refs.len() as u32 {
            trail.extend(see(root));
            while let Some(&index) = trail.last() {
                let Ref { name, scope, referent } = self.refs[index];
                if let Some(Referent::Ref(next) | Referent::Beyond(next, _)) = referent
                    && let Some(next) = see(next)
                {
                    trail.push(next);
                } else if let Some(Referent::Beyond(next, walk)) = referent {
                    self.refs[index].referent = Some(self.pass(next, walk));
                } else {
                    self.refs[index].referent = referent.map(|referent| self.settled(referent));
                    if let Some(Referent::Named(named)) = self.refs[index].referent {
                        self.publish(scope, name, named);
                    }
                    trail.pop();
                }
            }
        }
    }

    fn check_rebinding(&mut self, rebinding: &Rebinding) {
        let mut second = rebinding.referent;
        while let Referent::Beyond(index, walk) = second {
            second = self.pass(index, walk);
        }
        let (first, second) = (self.settled(Referent::Ref(rebinding.target)), self.settled(second));
        if first != second && first != Referent::Unknown && second != Referent::Unknown {
            let Ref { name, scope, .. } = self.refs[rebinding.target as usize];
            report!(
                self.report,
                BoundTwice,
                rebinding.span,
                format!(
                    "`{}` is already bound to something else",
                    self.graph.path(scope, self.tree.word(name))
                ),
                "keep one binding; a later section can replace a binding that has a label"
            );
        }
    }
}
