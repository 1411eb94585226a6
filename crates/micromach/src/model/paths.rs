//! Finds what a path stands for.

use super::builder::Builder;
use super::outline::{Contents, Member, MemberId};
use super::rows::{Anchor, LocalName};
use super::sections::{DefinitionId, Type};
use crate::diagnostic::{Advice, report};
use crate::graph::{Kind, LetId, Named, NodeId, ScopeId, Span, TableId};
use crate::syntax::{MemberKind, Modifiers, Name, Op, Path, Symbol, join, join_texts};

/// The copy of a member that a path leads to.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub member: MemberId,
    pub scope: ScopeId,
}

/// One instance's copy of a family, or of a part of one such as `grid[1]`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Family {
    pub scope: ScopeId,
    pub symbol: Symbol,
}

#[derive(Clone, Copy)]
pub(super) enum Spot {
    /// Before the first name, or at a named instance.
    Scope(ScopeId),
    Member(Found),
    Family(Family),
    Named(Named),
}

/// How far a path has been followed.
#[derive(Clone, Copy)]
pub(super) struct Walk<'b> {
    pub spot: Spot,
    /// The names that are left.
    pub rest: &'b [Name],
    pub path: Path,
    pub from: Anchor,
    /// The innermost pool that it has entered, or else the table that it started in.
    pub table: TableId,
    /// Where it is written.
    pub home: ScopeId,
    usage: Usage,
    is_through_ref: bool,
}

/// What a path stands for, after any `ref`.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub named: Named,
    /// The table of the path's last name: the innermost pool that it enters, if it enters any.
    pub table: TableId,
    pub from: Anchor,
    /// What it reads of a choice's row.
    pub column: Option<Name>,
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

impl<'b> Builder<'b, '_> {
    /// Follows a path as far as its first `ref`, choice or chosen subscript.
    pub(super) fn find(&mut self, home: ScopeId, path: Path, usage: Usage) -> Option<Walk<'b>> {
        let (names, table) = (self.tree.segments(path), self.graph.scopes[home].table);
        let (spot, from) = (Spot::Scope(home), Anchor::OWN);
        let walk = Walk { spot, rest: names, path, from, table, home, usage, is_through_ref: false };
        self.descend(match self.locals.get(&names[0].symbol) {
            None => walk,
            Some(&LocalName::Instance(from, table)) => Walk {
                spot: Spot::Scope(self.graph.tables[table].scope),
                rest: &names[1..],
                from,
                table,
                ..walk
            },
            Some(LocalName::Number { .. }) => {
                let message =
                    format!("`{}` names a number here, and no node or instance", self.tree.word(names[0]));
                report!(
                    self.report,
                    NotANode,
                    names[0].span,
                    message,
                    "a parameter or `let` hides a node of its name"
                );
                return None;
            }
            Some(LocalName::Unknown) => return None,
        })
    }

    /// Follows a path to its end, or to a choice or a chosen subscript.
    pub(super) fn walk(&mut self, scope: ScopeId, path: Path, usage: Usage) -> Option<Walk<'b>> {
        let walk = self.find(scope, path, usage)?;
        self.walk_on(walk)
    }

    pub(super) fn reach(&mut self, scope: ScopeId, path: Path, usage: Usage) -> Option<Reached> {
        let walk = self.walk(scope, path, usage)?;
        self.arrive(walk)
    }

    /// The `ref` at which a walk stands.
    pub(super) fn ref_at(&self, walk: Walk<'b>) -> Option<u32> {
        let Spot::Member(Found { member, scope }) = walk.spot else { return None };
        matches!(self.outline.members[member].syntax.kind, MemberKind::Ref)
            .then(|| self.layout.copy(member, scope))
    }

    /// Goes on from a `ref` to what it is bound to.
    pub(super) fn pass_ref(&mut self, walk: Walk<'b>, referent: Spot) -> Option<Walk<'b>> {
        self.descend(Walk { spot: referent, is_through_ref: true, ..walk })
    }

    fn walk_on(&mut self, mut walk: Walk<'b>) -> Option<Walk<'b>> {
        while let Some(index) = self.ref_at(walk) {
            let referent = self.follow_ref(index, self.tree.span(walk.path))?;
            walk = self.pass_ref(walk, referent)?;
        }
        Some(walk)
    }

    /// Goes on from a chosen subscript as if it were `part`. Gives `Some(None)` if the family has no such member.
    pub(super) fn choose(&mut self, walk: Walk<'b>, part: Option<Symbol>) -> Option<Option<Walk<'b>>> {
        let Spot::Family(Family { scope, symbol }) = walk.spot else {
            let span = self.span_so_far(walk);
            report!(
                self.report,
                NoMembers,
                span,
                format!("`{}` is no family, so it takes no subscript", self.written(span))
            );
            return None;
        };
        let Some(spot) = part.and_then(|part| self.spot(scope, self.tree.words.joined(symbol, part)?)) else {
            return Some(None);
        };
        let walk = self.descend(Walk { spot, rest: &walk.rest[1..], ..walk })?;
        self.walk_on(walk).map(Some)
    }

    fn spot(&self, scope: ScopeId, symbol: Symbol) -> Option<Spot> {
        let owner = self.layout.scopes[scope].definition;
        match self.outline.member(owner, Name::new(symbol, Span::default())) {
            Some(member) => Some(Spot::Member(Found { member, scope })),
            None => self.outline.family(owner, symbol).map(|_| Spot::Family(Family { scope, symbol })),
        }
    }

    fn descend(&mut self, mut walk: Walk<'b>) -> Option<Walk<'b>> {
        while let [name, rest @ ..] = walk.rest
            && name.symbol != Symbol::CHOSEN
        {
            let (scope, symbol) = match walk.spot {
                Spot::Scope(scope) => (scope, Some(name.symbol)),
                Spot::Family(Family { scope, symbol }) => {
                    (scope, self.tree.words.joined(symbol, name.symbol))
                }
                _ if self.ref_at(walk).is_some() || self.is_choice(walk.spot) => break,
                _ => (self.scope_within(walk)?, Some(name.symbol)),
            };
            let Some(spot) = symbol.and_then(|symbol| self.spot(scope, symbol)) else {
                self.report_unknown(walk, scope);
                return None;
            };
            let table = if walk.is_through_ref { walk.table } else { self.graph.scopes[scope].table };
            walk = Walk { spot, rest, table, ..walk };
        }
        if let Spot::Member(found) = walk.spot {
            if found.scope != walk.home && !walk.is_through_ref {
                self.check_mark(found.member, walk.path, walk.usage);
            }
            let copy = self.layout.copy(found.member, found.scope);
            match self.outline.members[found.member].syntax.kind {
                MemberKind::Node(_) => walk.spot = Spot::Named(Named::Node(NodeId(copy))),
                MemberKind::Let(..) | MemberKind::Constant(_) => {
                    walk.spot = Spot::Named(Named::Let(LetId(copy)))
                }
                _ => {}
            }
        }
        Some(walk)
    }

    fn is_choice(&self, spot: Spot) -> bool {
        match spot {
            Spot::Member(found) => {
                self.outline.members[found.member].syntax.node().is_some_and(|it| it.kind == Kind::Choice)
            }
            Spot::Named(Named::Node(node)) => self.graph.nodes[node].kind == Kind::Choice,
            _ => false,
        }
    }

    /// The scope of the instance or instance pool at which a walk stands. A path through a `ref` enters no pool.
    fn scope_within(&mut self, walk: Walk<'b>) -> Option<ScopeId> {
        let found = if let Spot::Member(found) = walk.spot { Some(found) } else { None };
        let member = found.map(|found| &self.outline.members[found.member]);
        match member
            .filter(|member| !walk.is_through_ref || member.syntax.node().is_none())
            .map(|it| it.contents)
        {
            Some(Contents::Instance { offset, .. }) => return Some(ScopeId(found?.scope.0 + offset)),
            Some(Contents::Unknown) => {}
            _ => self.report_no_members(
                walk,
                member.and_then(|member| member.syntax.instantiation()).map(|of| of.definition),
            ),
        }
        None
    }

    /// The node or `let` at which a walk has ended.
    pub(super) fn arrive(&mut self, walk: Walk<'b>) -> Option<Reached> {
        let (span, Walk { table, from, .. }) = (self.tree.span(walk.path), walk);
        let path = self.written(span);
        let (what, example) = match (walk.spot, walk.rest) {
            (Spot::Named(named), []) => return Some(Reached { named, table, from, column: None, span }),
            (Spot::Named(named), &[column]) => {
                return Some(Reached { named, table, from, column: Some(column), span });
            }
            (Spot::Named(_), [.., last]) => {
                let help = "to look a word up, write `table[word].column`";
                report!(self.report, NoMembers, last.span, "a cell has no members", help);
                return None;
            }
            (Spot::Family(Family { scope, symbol }), _) => {
                let first = self.outline.family(self.layout.scopes[scope].definition, symbol)?.first();
                let name = first.map(|&member| self.tree.word(self.outline.members[member].syntax.name));
                (
                    "a family",
                    name.map(|name| format!("{path}{}", &name[self.tree.words.text(symbol).len()..])),
                )
            }
            (Spot::Scope(scope), _) => {
                ("an instance", self.example(path, self.layout.scopes[scope].definition))
            }
            (Spot::Member(found), _) => match &self.outline.members[found.member] {
                &Member { contents: Contents::Instance { definition, .. }, .. } => {
                    ("an instance", self.example(path, definition))
                }
                Member { contents: Contents::Unknown, .. } => return None,
                member => (
                    if let MemberKind::Table(..) = member.syntax.kind { "a table" } else { "a function" },
                    None,
                ),
            },
        };
        let help = example.map(|example| format!("name one of its members, such as `{example}`"));
        report!(self.report, NotANode, span, format!("`{path}` is {what}, not a node"), help);
        None
    }

    fn example(&self, path: &str, definition: DefinitionId) -> Option<String> {
        self.outline.member_words(definition).next().map(|member| format!("{path}.{member}"))
    }

    /// Looks up every path among some operations, which reports those that lead nowhere.
    pub(super) fn visit_paths(
        &mut self,
        scope: ScopeId,
        ops: &[(Op, Span)],
        mut visit: impl FnMut(Named, Span),
    ) {
        for &(op, span) in ops {
            match op {
                Op::Read(path) | Op::Active(path) if self.local_name(path).is_none() => {
                    if let Some(Walk { spot: Spot::Named(named), .. }) = self.walk(scope, path, Usage::Other)
                    {
                        visit(named, span);
                    }
                }
                Op::Each { name, pool } => {
                    let table =
                        self.reach(scope, pool, Usage::Other).and_then(|reached| self.instances_at(reached));
                    self.locals.insert(
                        name,
                        table.map_or(LocalName::Unknown, |it| LocalName::Instance(Anchor::OWN, it)),
                    );
                }
                Op::Flaw(Some(flaw)) => self.report.add(&self.tree.flaws[flaw as usize]),
                _ => {}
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

    /// The part of its path that a walk has followed.
    fn span_so_far(&self, walk: Walk<'b>) -> Span {
        let names = self.tree.segments(walk.path);
        join(names[0].span, names[(names.len() - walk.rest.len()).saturating_sub(1)].span)
    }

    /// Reports that `scope` lacks the next name of a walk.
    fn report_unknown(&mut self, walk: Walk<'b>, scope: ScopeId) {
        let (owner, name) = (self.layout.scopes[scope].definition, walk.rest[0]);
        let (word, is_first) = (self.tree.word(name), walk.rest.len() == self.tree.segments(walk.path).len());
        match walk.spot {
            Spot::Family(Family { symbol, .. }) if self.tree.doubts(symbol) => {}
            Spot::Family(Family { symbol, .. }) => {
                let family = self.tree.words.text(symbol);
                let wanted = join_texts(family, word);
                report!(
                    self.report,
                    UnknownName,
                    name.span,
                    format!("the family `{family}` has no member `{wanted}`"),
                    {
                        let members = self.outline.family(owner, symbol).unwrap_or_default().iter();
                        let words = members.map(|&member| {
                            &self.tree.word(self.outline.members[member].syntax.name)[family.len()..]
                        });
                        let nearest = self
                            .report
                            .speller
                            .nearest(word, &mut words.filter_map(|word| word.strip_prefix('.')));
                        nearest.map(|nearest| {
                            Advice::did_you_mean(&format!("{family}.{nearest}"), word, nearest)
                        })
                    }
                );
            }
            _ if self.tree.doubts(name.symbol) => {}
            _ if word.starts_with('[') => report!(
                self.report,
                BadSubscript,
                name.span,
                format!("`{}` is no family, so it takes no subscript", self.written(self.span_so_far(walk))),
                "a model cannot name a single instance of a pool; an action can, with a parameter, `for` or `pick`"
            ),
            _ => report!(
                self.report,
                UnknownName,
                name.span,
                match self.outline.definitions[owner].name {
                    Some(definition) => format!("there is no `{word}` in `{}`", self.tree.word(definition)),
                    None => format!("there is no node or `let` called `{word}`"),
                },
                self.help_with_name(owner, name, is_first)
            ),
        }
    }

    fn help_with_name(&mut self, owner: DefinitionId, name: Name, is_first: bool) -> Option<Advice> {
        let word = self.tree.word(name);
        if is_first
            && (self.outline.member(DefinitionId::TOP, name).is_some()
                || self.outline.family(DefinitionId::TOP, name.symbol).is_some())
        {
            return Some(format!(
                "a definition sees only its own names and top-level constants: give it a `ref {word}`, and bind that"
            ).into());
        }
        let nearest =
            self.report.speller.suggest(word, self.outline.member_words(owner).chain(["true", "false"]));
        nearest.or_else(|| match self.outline.types.seen_from(owner, name.symbol).filter(|_| is_first)? {
            Type::Unit => {
                Some(format!("`{word}` is a unit; declare a pool of it: `pool name of {word}`").into())
            }
            Type::Definition(_) => {
                Some(format!("`{word}` is a definition; declare an instance: `{word} name`").into())
            }
        })
    }

    /// `of` is the name after the `of` of the node at which the walk stands.
    fn report_no_members(&mut self, walk: Walk<'b>, of: Option<Name>) {
        let names = self.tree.segments(walk.path);
        let name = names[names.len() - walk.rest.len() - 1];
        if self.tree.doubts(name.symbol) {
            return;
        }
        let word = self.written(self.span_so_far(walk));
        report!(
            self.report,
            NoMembers,
            name.span,
            format!("`{word}` is not an instance or a family, so it has no members"),
            match of {
                _ if walk.is_through_ref =>
                    "a `ref` stands for one node, `let` or family: bind the member itself, or a `let`".into(),
                Some(of) => format!("there is no definition `{}`", self.tree.word(of)),
                None if self.written(walk.rest[0].span).starts_with('[') =>
                    "a family is declared with its subscripts".into(),
                None => format!("if a condition starts at `{word}`, put a space before the dot"),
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
        if matches!(member.syntax.kind, MemberKind::Node(_) | MemberKind::Let(..))
            && !member.marks.intersects(needed)
        {
            let (span, name) = (self.tree.span(path), member.syntax.name);
            let mark = if member.marks.is_empty() { mark } else { "inout" };
            report!(
                self.report,
                NotMarked,
                span,
                format!("`{}` is not marked for this use from outside its definition", self.written(span)),
                format!(
                    "add `{mark} {}` to the definition's parameters",
                    self.tree.words.text(self.tree.words.root(name.symbol))
                )
            );
        }
    }
}
