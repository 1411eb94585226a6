//! The final model as written: definitions and their members, before any is copied for an instance.

use super::sections::{DefinitionId, Key, Merged, Placed, Type, Types, WrittenMove};
use super::tables::Tables;
use crate::diagnostic::{Advice, Report, report};
use crate::graph::{IdVec, Kind};
use crate::hash::{Map, Set};
use crate::syntax::{self, Assertion, Edge, MemberKind, Modifiers, Name, Symbol, Tree, join};

/// An index into [`Outline::members`].
pub(super) type MemberId = usize;

pub(super) struct Outline<'t> {
    pub tree: &'t Tree,
    pub tables: &'t Tables,
    pub definitions: IdVec<DefinitionId, Definition>,
    /// These three are in the order of their places in the text.
    pub members: Vec<Member<'t>>,
    pub edges: Vec<Placed<'t, Edge>>,
    pub assertions: Vec<Placed<'t, Assertion>>,
    /// In the order written.
    pub moves: Vec<WrittenMove<'t>>,
    pub types: Types,
    /// The families' names without subscripts, in the order of the text.
    pub family_names: Vec<(DefinitionId, Name)>,
    names: Map<Key, MemberId>,
    /// The members of each family, and of each part of one such as `grid[1]`.
    families: Map<Key, Vec<MemberId>>,
}

#[derive(Default)]
pub(super) struct Definition {
    /// `None` for the top level, and for a definition that is gone.
    pub name: Option<Name>,
    pub members: Vec<MemberId>,
    pub refs: Vec<MemberId>,
    /// Its instances and instance pools.
    pub containers: Vec<MemberId>,
}

pub(super) struct Member<'t> {
    pub syntax: &'t syntax::Member,
    pub owner: DefinitionId,
    /// As [`Placed::place`].
    pub place: usize,
    /// Whether it is marked `in`, `out` or both.
    pub marks: Modifiers,
    pub contents: Contents,
}

#[derive(Clone, Copy)]
pub(super) enum Contents {
    Nothing,
    /// Scopes are numbered depth first, so its scope lies a fixed `offset` after its owner's.
    Instance {
        definition: DefinitionId,
        offset: u32,
    },
    /// Its definition has an error that has been reported.
    Unknown,
}

impl Member<'_> {
    pub fn is_timer(&self) -> bool {
        self.syntax.node().is_some_and(|node| node.is_timer)
    }
}

impl<'t> Outline<'t> {
    pub fn new(tree: &'t Tree, tables: &'t Tables, merged: Merged<'t>, report: &mut Report<'_>) -> Self {
        let Merged { definitions, types, members, edges, assertions, marks, moves, families } = merged;
        let definitions = definitions.map(|&name| Definition { name, ..Definition::default() });
        let mut outline = Self {
            tree,
            tables,
            definitions,
            members: Vec::new(),
            edges,
            assertions,
            moves,
            types,
            family_names: Vec::new(),
            names: Map::default(),
            families: Map::default(),
        };
        outline.members.reserve(members.len());
        outline.names.reserve(members.len());
        for member in members {
            outline.add_member(&member, report);
        }
        outline.check_families(report);
        for (owner, name) in families {
            if outline.member(owner, name).is_none() && outline.family(owner, name.symbol).is_none() {
                outline.families.insert((owner, name.symbol), Vec::new());
                outline.family_names.push((owner, name));
            }
        }
        for (owner, name, mark) in marks {
            outline.mark(owner, name, mark, report);
        }
        outline
    }

    pub fn member(&self, owner: DefinitionId, name: Name) -> Option<MemberId> {
        self.names.get(&(owner, name.symbol)).copied()
    }

    pub fn family(&self, owner: DefinitionId, symbol: Symbol) -> Option<&[MemberId]> {
        self.families.get(&(owner, symbol)).map(Vec::as_slice)
    }

    /// The name that a path starts with, joined with its subscripts, and the rest of the path.
    pub fn split_path<'n>(&self, owner: DefinitionId, names: &'n [Name]) -> (Name, &'n [Name]) {
        let (mut name, mut rest) = (names[0], &names[1..]);
        while self.member(owner, name).is_none()
            && let Some(joined) =
                rest.first().and_then(|next| self.tree.words.joined(name.symbol, next.symbol))
        {
            (name, rest) = (Name::new(joined, syntax::join(name.span, rest[0].span)), &rest[1..]);
        }
        (name, rest)
    }

    /// Reports a name that is declared both with and without a further subscript.
    fn check_families(&self, report: &mut Report<'_>) {
        let labels = self.edges.iter().filter_map(|edge| Some((edge.owner, edge.syntax.label?)));
        let families =
            |(owner, label): (_, Name)| self.tree.words.families(label.symbol).map(move |it| (owner, it));
        let of_labels: Set<_> = labels.clone().flat_map(families).collect();
        let members = self.members.iter().map(|member| (member.owner, member.syntax.name));
        let members = members.filter(|&(owner, name)| self.family(owner, name.symbol).is_some());
        for (_, name) in
            members.chain(labels.filter(|&(owner, label)| of_labels.contains(&(owner, label.symbol))))
        {
            let message =
                format!("`{}` is a family, so it cannot also be declared by itself", self.tree.word(name));
            report!(report, FamilyClash, name.span, message, "rename one of them");
        }
    }

    pub fn member_words(&self, owner: DefinitionId) -> impl Iterator<Item = &'t str> {
        self.definitions[owner].members.iter().map(|&member| {
            &**self.tree.words.text(self.tree.words.root(self.members[member].syntax.name.symbol))
        })
    }

    /// The members of a definition that hold an instance, each with its definition.
    pub fn instances(
        &self,
        owner: DefinitionId,
    ) -> impl DoubleEndedIterator<Item = (MemberId, DefinitionId)> {
        self.definitions[owner].containers.iter().filter_map(|&member| match self.members[member].contents {
            Contents::Instance { definition, .. } => Some((member, definition)),
            _ => None,
        })
    }

    fn add_member(&mut self, placed: &Placed<'t, syntax::Member>, report: &mut Report<'_>) {
        let &Placed { syntax, owner, place, .. } = placed;
        let (id, contents) = (self.members.len(), self.contents(owner, syntax, report));
        let definition = &mut self.definitions[owner];
        definition.members.push(id);
        match (&syntax.kind, contents) {
            (MemberKind::Ref, _) => definition.refs.push(id),
            (_, Contents::Instance { .. }) => definition.containers.push(id),
            (MemberKind::Node(node), Contents::Nothing) => {
                for &unit in node.options.units.iter().flat_map(|units| &units.names) {
                    self.check_unit(owner, unit, report);
                }
            }
            _ => {}
        }
        let marks = match &syntax.kind {
            MemberKind::Node(node) => node.modifiers & Modifiers::INOUT,
            MemberKind::Let(_, marks) => *marks,
            _ => Modifiers::empty(),
        };
        for family in self.tree.words.families(syntax.name.symbol) {
            let members = self.families.entry((owner, family)).or_default();
            if members.is_empty() && self.tree.words.root(family) == family {
                self.family_names.push((owner, Name::new(family, syntax.name.span)));
            }
            members.push(id);
        }
        self.members.push(Member { syntax, owner, place, marks, contents });
        self.names.insert((owner, syntax.name.symbol), id);
    }

    fn contents(&self, owner: DefinitionId, member: &syntax::Member, report: &mut Report<'_>) -> Contents {
        let Some(instantiation) = member.instantiation() else { return Contents::Nothing };
        let (name, kind) = (instantiation.definition, member.node().map(|node| node.kind));
        let word = self.tree.word(name);
        match self.types.seen_from(owner, name.symbol) {
            Some(Type::Definition(definition)) if kind.is_none_or(|kind| kind == Kind::Pool) => {
                return Contents::Instance { definition, offset: 0 };
            }
            Some(Type::Definition(_)) => {
                report!(
                    report,
                    MisplacedOption,
                    name.span,
                    format!("only a pool can hold instances of `{word}`")
                );
            }
            None if self.tree.doubts(name.symbol) => {}
            _ if kind.is_some() && instantiation.arguments.is_empty() => return Contents::Nothing,
            Some(Type::Unit) => report!(
                report,
                UnknownDefinition,
                name.span,
                format!("`{word}` is a unit, not a definition"),
                {
                    let (span, written) =
                        (join(name.span, member.name.span), report.texts.slice(member.name.span));
                    let is_plain =
                        instantiation.arguments.is_empty() && written == &**self.tree.word(member.name);
                    Advice::write(span, &format!("pool {} of {word}", self.tree.word(member.name)))
                        .exact_if(is_plain && kind.is_none())
                }
            ),
            None => {
                let kinds = ["pool", "source", "drain", "gate", "converter", "delay"];
                let known = self.type_words(owner, |what| what != Type::Unit).chain(kinds);
                let message = format!("there is no definition `{word}`");
                report!(report, UnknownDefinition, name.span, message, report.speller.suggest(word, known));
            }
        }
        Contents::Unknown
    }

    fn type_words(&self, owner: DefinitionId, wanted: fn(Type) -> bool) -> impl Iterator<Item = &'t str> {
        let seen = move |home| home == owner || home == DefinitionId::TOP;
        let types = self.types.all().filter(move |&(home, _, what)| seen(home) && wanted(what));
        types.map(|(_, name, _)| &**self.tree.word(name))
    }

    fn check_unit(&self, owner: DefinitionId, name: Name, report: &mut Report<'_>) {
        let word = self.tree.word(name);
        match self.types.seen_from(owner, name.symbol) {
            Some(Type::Definition(_)) => report!(
                report,
                MisplacedOption,
                name.span,
                format!("`{word}` is a definition, not a unit"),
                format!("a pool of instances has only the one name after `of`: `pool name of {word}`")
            ),
            None if !self.tree.doubts(name.symbol) => report!(
                report,
                UnknownUnit,
                name.span,
                format!("there is no unit or definition `{word}`"),
                (report.speller.suggest(word, self.type_words(owner, |_| true)))
                    .unwrap_or_else(|| format!("declare it: `unit {word} : \"…\"`").into())
            ),
            _ => {}
        }
    }

    fn mark(&mut self, owner: DefinitionId, name: Name, mark: Modifiers, report: &mut Report<'_>) {
        let word = self.tree.word(name);
        if let Some(family) = self.families.get(&(owner, name.symbol)) {
            return family.iter().for_each(|&member| self.members[member].marks |= mark);
        }
        match self.member(owner, name) {
            Some(member) => self.members[member].marks |= mark,
            None if self.tree.doubts(name.symbol) => {}
            None => report!(
                report,
                UnknownParameter,
                name.span,
                format!("the parameter `{word}` names no member of this definition"),
                (report.speller.suggest(word, self.member_words(owner)))
                    .unwrap_or_else(|| format!("for something outside it, write `ref {word}`").into())
            ),
        }
    }
}
