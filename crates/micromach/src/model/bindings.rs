//! Binds each copy of a `ref` to a node or `let`, through any chain of other `ref`s.

use super::builder::Builder;
use super::cycles::dependencies_first;
use super::outline::Contents;
use super::paths::Usage;
use crate::diagnostic::report;
use crate::graph::{Named, ScopeId, Span};
use crate::syntax::{Argument, Edge, EdgeKind, Instantiation, MemberKind, Name, Path};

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

impl Builder<'_, '_> {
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
    pub(super) fn follow_ref(&mut self, index: u32, usage: Span) -> Option<Named> {
        let loose = match self.settled(Referent::Ref(index)) {
            Referent::Named(named) => return Some(named),
            Referent::Unknown => return None,
            Referent::Ref(loose) => loose as usize,
        };
        let Ref { name, scope, referent } = self.refs[loose];
        let is_excused = self.layout.is_trial || self.tree.doubted.contains(&name.symbol);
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
            let referent = match argument {
                Argument::Path(path) => self.referent(scope, path, inner),
                Argument::Formula(body) => {
                    Referent::Named(Named::Let(self.declare_let(scope, Some(body), body.span)))
                }
            };
            self.refs[self.layout.copy(member, inner) as usize].referent = Some(referent);
        }
        if let Some(&extra) = instantiation.arguments.get(refs.len()) {
            let span = match extra {
                Argument::Path(path) => self.tree.span(path),
                Argument::Formula(body) => body.span,
            };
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
        let target =
            found.filter(|found| matches!(self.outline.members[found.member].syntax.kind, MemberKind::Ref));
        let Some(target) = target else {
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
            if matches!(self.outline.members[origin.member].syntax.kind, MemberKind::Ref) {
                let index = self.layout.copy(origin.member, origin.scope);
                self.refs[index as usize].referent.get_or_insert(Referent::Unknown);
            }
            return None;
        };
        let referent = self.referent(scope, edge.origin, target.scope);
        let target = self.layout.copy(target.member, target.scope);
        let first = *self.refs[target as usize].referent.get_or_insert(referent);
        (first != referent).then_some(Rebinding { target, referent, span: edge.span })
    }

    /// What the origin of a binding to a `ref` of `target` stands for.
    fn referent(&mut self, scope: ScopeId, origin: Path, target: ScopeId) -> Referent {
        let Some(found) = self.find(scope, origin, Usage::Other) else { return Referent::Unknown };
        let (table, span) = (self.graph.scopes[found.scope].table, self.tree.span(origin));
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
        match self.outline.members[found.member].syntax.kind {
            MemberKind::Ref => Referent::Ref(self.layout.copy(found.member, found.scope)),
            _ => self.node_or_let(found, span).map_or(Referent::Unknown, Referent::Named),
        }
    }

    /// One step along a chain of `ref`s, which is the whole way once the chains are shortened.
    fn settled(&self, referent: Referent) -> Referent {
        let Referent::Ref(index) = referent else { return referent };
        self.refs[index as usize].referent.unwrap_or(referent)
    }

    fn shorten_chains(&mut self) {
        let links = self.refs.iter().zip(0..).filter_map(|(copy, index)| match copy.referent {
            Some(Referent::Ref(next)) => Some((index, next)),
            _ => None,
        });
        for index in dependencies_first(self.refs.len(), &links.collect::<Vec<_>>()) {
            let Ref { name, scope, referent } = self.refs[index as usize];
            let referent = referent.map(|referent| self.settled(referent));
            self.refs[index as usize].referent = referent;
            if let Some(Referent::Named(named)) = referent {
                self.publish(scope, name, named);
            }
        }
    }

    fn check_rebinding(&mut self, rebinding: &Rebinding) {
        let (first, second) =
            (self.settled(Referent::Ref(rebinding.target)), self.settled(rebinding.referent));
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
