//! The final model as written: definitions and their members, before any is copied for an instance.

use super::sections::{DefinitionId, Key, Merged, Placed, Type, Types, WrittenMove};
use crate::diagnostic::{Report, report};
use crate::graph::{IdVec, Kind};
use crate::hash::Map;
use crate::syntax::{self, Assertion, Edge, MemberKind, Modifiers, Name, Tree};

/// An index into [`Outline::members`].
pub(super) type MemberId = usize;

pub(super) struct Outline<'t> {
    pub tree: &'t Tree,
    pub definitions: IdVec<DefinitionId, Definition>,
    /// These three are in the order of their places in the text.
    pub members: Vec<Member<'t>>,
    pub edges: Vec<Placed<'t, Edge>>,
    pub assertions: Vec<Placed<'t, Assertion>>,
    /// In the order written.
    pub moves: Vec<WrittenMove<'t>>,
    pub types: Types,
    names: Map<Key, MemberId>,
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

impl<'t> Outline<'t> {
    pub fn new(tree: &'t Tree, merged: Merged<'t>, report: &mut Report<'_>) -> Self {
        let Merged { definitions, types, members, edges, assertions, marks, moves } = merged;
        let definitions = definitions.map(|&name| Definition { name, ..Definition::default() });
        let mut outline = Self {
            tree,
            definitions,
            members: Vec::new(),
            edges,
            assertions,
            moves,
            types,
            names: Map::default(),
        };
        outline.members.reserve(members.len());
        outline.names.reserve(members.len());
        for member in members {
            outline.add_member(member.owner, member.syntax, report);
        }
        for (owner, name, mark) in marks {
            outline.mark(owner, name, mark, report);
        }
        outline
    }

    pub fn member(&self, owner: DefinitionId, name: Name) -> Option<MemberId> {
        self.names.get(&(owner, name.symbol)).copied()
    }

    pub fn member_words(&self, owner: DefinitionId) -> impl Iterator<Item = &'t str> {
        self.definitions[owner]
            .members
            .iter()
            .map(|&member| &**self.tree.word(self.members[member].syntax.name))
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

    fn add_member(&mut self, owner: DefinitionId, syntax: &'t syntax::Member, report: &mut Report<'_>) {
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
        let marks = syntax.node().map_or(Modifiers::empty(), |node| node.modifiers & Modifiers::INOUT);
        self.members.push(Member { syntax, owner, marks, contents });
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
            None if self.tree.doubted.contains(&name.symbol) => {}
            _ if kind.is_some() && instantiation.arguments.is_empty() => return Contents::Nothing,
            Some(Type::Unit) => report!(
                report,
                UnknownDefinition,
                name.span,
                format!("`{word}` is a unit, not a definition"),
                format!("write `pool {} of {word}`", self.tree.word(member.name))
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
            None if !self.tree.doubted.contains(&name.symbol) => report!(
                report,
                UnknownUnit,
                name.span,
                format!("there is no unit or definition `{word}`"),
                (report.speller.suggest(word, self.type_words(owner, |_| true)))
                    .unwrap_or_else(|| format!("declare it: `unit {word} : \"…\"`"))
            ),
            _ => {}
        }
    }

    fn mark(&mut self, owner: DefinitionId, name: Name, mark: Modifiers, report: &mut Report<'_>) {
        let word = self.tree.word(name);
        match self.member(owner, name) {
            Some(member) => self.members[member].marks |= mark,
            None if self.tree.doubted.contains(&name.symbol) => {}
            None => report!(
                report,
                UnknownParameter,
                name.span,
                format!("the parameter `{word}` names no member of this definition"),
                (report.speller.suggest(word, self.member_words(owner)))
                    .unwrap_or_else(|| format!("for something outside it, write `ref {word}`"))
            ),
        }
    }
}
