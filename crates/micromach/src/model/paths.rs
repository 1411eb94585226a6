//! Finds what a path stands for.

use super::builder::Builder;
use super::outline::{Contents, MemberId};
use super::sections::{DefinitionId, Type};
use crate::diagnostic::report;
use crate::graph::{LetId, Named, NodeId, ScopeId, Span, TableId};
use crate::syntax::{Expression, MemberKind, Modifiers, Name, Op, Path};

/// The copy of a member that a path leads to.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub member: MemberId,
    pub scope: ScopeId,
}

/// What a path stands for, after any `ref`.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub named: Named,
    /// The table of the path's last name: the innermost pool that it enters, if it enters any.
    pub table: TableId,
    pub span: Span,
}

/// What a path is for, which decides the mark that a member needs to be used from outside.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    FlowOrigin,
    FlowTarget,
    Other,
    /// A tool may look at anything.
    Probe,
}

impl Builder<'_, '_> {
    pub(super) fn find(&mut self, mut scope: ScopeId, path: Path, usage: Usage) -> Option<Found> {
        let (&last, instances) = self.tree.segments(path).split_last()?;
        for &name in instances {
            let member = self.member(scope, name, path)?;
            match self.outline.members[member].contents {
                Contents::Instance { offset, .. } => scope = ScopeId(scope.0 + offset),
                Contents::Unknown => return None,
                Contents::Nothing => {
                    self.report_no_members(member, name);
                    return None;
                }
            }
        }
        let member = self.member(scope, last, path)?;
        if !instances.is_empty() {
            self.check_mark(member, path, usage);
        }
        Some(Found { member, scope })
    }

    pub(super) fn reach(&mut self, scope: ScopeId, path: Path, usage: Usage) -> Option<Reached> {
        let (found, span) = (self.find(scope, path, usage)?, self.tree.span(path));
        let named = match self.outline.members[found.member].syntax.kind {
            MemberKind::Ref => self.follow_ref(self.layout.copy(found.member, found.scope), span)?,
            _ => self.node_or_let(found, span)?,
        };
        Some(Reached { named, table: self.graph.scopes[found.scope].table, span })
    }

    /// For a member that is not a `ref`.
    pub(super) fn node_or_let(&mut self, found: Found, span: Span) -> Option<Named> {
        let (member, copy) =
            (&self.outline.members[found.member], self.layout.copy(found.member, found.scope));
        match (&member.syntax.kind, member.contents) {
            (MemberKind::Node(_), _) => return Some(Named::Node(NodeId(copy))),
            (MemberKind::Let(_), _) => return Some(Named::Let(LetId(copy))),
            (_, Contents::Instance { definition, .. }) => {
                let (path, example) = (self.written(span), self.outline.member_words(definition).next());
                let help =
                    example.map(|example| format!("name one of its members, such as `{path}.{example}`"));
                report!(self.report, NotANode, span, format!("`{path}` is an instance, not a node"), help);
            }
            _ => {}
        }
        None
    }

    /// Looks up every path in an expression, which reports those that lead nowhere.
    pub(super) fn visit_paths(
        &mut self,
        scope: ScopeId,
        expression: Expression,
        mut visit: impl FnMut(Named, Span),
    ) {
        for &(op, span) in self.tree.ops(expression) {
            if let Op::Read(path) | Op::Active(path) = op
                && let Some(reached) = self.reach(scope, path, Usage::Other)
            {
                visit(reached.named, span);
            }
        }
    }

    /// Whether `outer` is `inner` or encloses it.
    pub(super) fn encloses(&self, outer: TableId, inner: TableId) -> bool {
        outer == TableId::TOP || self.graph.common_table(outer, inner) == outer
    }

    /// The path of a table's instance pool.
    pub(super) fn pool_path(&self, table: TableId) -> String {
        self.graph.tables[table].pool.map(|pool| self.graph.node_path(pool)).unwrap_or_default()
    }

    fn member(&mut self, scope: ScopeId, name: Name, path: Path) -> Option<MemberId> {
        let owner = self.layout.scopes[scope].definition;
        let member = self.outline.member(owner, name);
        if member.is_none() && !self.tree.doubted.contains(&name.symbol) {
            let (word, is_first) = (self.tree.word(name), self.tree.segments(path)[0].span == name.span);
            report!(
                self.report,
                UnknownName,
                name.span,
                match self.outline.definitions[owner].name {
                    Some(definition) => format!("there is no `{word}` in `{}`", self.tree.word(definition)),
                    None => format!("there is no node or `let` called `{word}`"),
                },
                self.help_with_name(owner, name, is_first)
            );
        }
        member
    }

    fn help_with_name(&mut self, owner: DefinitionId, name: Name, is_first: bool) -> Option<String> {
        let word = self.tree.word(name);
        if is_first && self.outline.member(DefinitionId::TOP, name).is_some() {
            return Some(format!(
                "a definition sees only its own names: give it a `ref {word}`, and bind that"
            ));
        }
        let nearest =
            self.report.speller.suggest(word, self.outline.member_words(owner).chain(["true", "false"]));
        nearest.or_else(|| match self.outline.types.seen_from(owner, name.symbol).filter(|_| is_first)? {
            Type::Unit => Some(format!("`{word}` is a unit; declare a pool of it: `pool name of {word}`")),
            Type::Definition(_) => {
                Some(format!("`{word}` is a definition; declare an instance: `{word} name`"))
            }
        })
    }

    fn report_no_members(&mut self, member: MemberId, name: Name) {
        let (word, member) = (self.tree.word(name), self.outline.members[member].syntax);
        if self.tree.doubted.contains(&name.symbol) {
            return;
        }
        report!(
            self.report,
            NoMembers,
            name.span,
            format!("`{word}` is not an instance, so it has no members"),
            match (&member.kind, member.instantiation()) {
                (MemberKind::Ref, _) =>
                    "a `ref` stands for one node or `let`: bind the member itself, or a `let`".into(),
                (_, Some(of)) => format!("there is no definition `{}`", self.tree.word(of.definition)),
                _ => format!("if a condition starts at `{word}`, put a space before the dot"),
            }
        );
    }

    fn check_mark(&mut self, member: MemberId, path: Path, usage: Usage) {
        let member = &self.outline.members[member];
        let (needed, mark) = match usage {
            Usage::FlowOrigin => (Modifiers::OUT, "out"),
            Usage::FlowTarget => (Modifiers::IN, "in"),
            Usage::Other => (Modifiers::INOUT, "out"),
            Usage::Probe => return,
        };
        if matches!(member.syntax.kind, MemberKind::Node(_) | MemberKind::Let(_))
            && !member.marks.intersects(needed)
        {
            let (span, word) = (self.tree.span(path), self.tree.word(member.syntax.name));
            let mark = if member.marks.is_empty() { mark } else { "inout" };
            report!(
                self.report,
                NotMarked,
                span,
                format!("`{}` is not marked for this use from outside its definition", self.written(span)),
                format!("add `{mark} {word}` to the definition's parameters")
            );
        }
    }
}
