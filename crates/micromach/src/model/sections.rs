//! Applies each section to those before it: what replaces, what is opened again, what is deleted.

use slotmap::{DefaultKey, SlotMap};
use smallvec::SmallVec;

use crate::diagnostic::{Report, report};
use crate::graph::{Id, IdVec};
use crate::hash::Map;
use crate::syntax::{Assertion, Edge, Member, Modifiers, Move, Name, Path, Statement, Symbol, Tree};

/// A definition, or the top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DefinitionId(u32);

impl DefinitionId {
    pub const TOP: Self = Self(0);
    /// Has no statements.
    pub const EMPTY: Self = Self(1);
}

impl Id for DefinitionId {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A name within a definition.
pub(super) type Key = (DefinitionId, Symbol);

/// A statement of the final model.
pub(super) struct Placed<'t, T> {
    pub syntax: &'t T,
    pub owner: DefinitionId,
    /// The index of the first statement that it replaces, or else its own.
    pub place: usize,
    /// Its own index.
    written: usize,
}

/// A `moved` statement or a `was`.
pub(super) struct WrittenMove<'t> {
    pub syntax: &'t Move,
    pub owner: DefinitionId,
    pub section: usize,
    /// Whether a later statement deleted or replaced what it leads to, which is no mistake of the move's.
    pub is_overtaken: bool,
}

/// What a name stands for, with the section that last declared it.
#[derive(Clone, Copy)]
pub(super) struct Declared<T> {
    pub what: T,
    pub name: Name,
    section: usize,
}

/// Units and definitions share their names, as either can follow `of`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Unit,
    Definition(DefinitionId),
}

#[derive(Default)]
pub(super) struct Types {
    by_name: Map<Key, Declared<Type>>,
    /// Every type that was ever declared, in order.
    history: Vec<(DefinitionId, Name)>,
}

impl Types {
    /// The type that a definition sees under this name: its own, or the top level's.
    pub fn seen_from(&self, owner: DefinitionId, symbol: Symbol) -> Option<Type> {
        [owner, DefinitionId::TOP].iter().find_map(|&owner| Some(self.by_name.get(&(owner, symbol))?.what))
    }

    /// Every type with its name and owner.
    pub fn all(&self) -> impl Iterator<Item = (DefinitionId, Name, Type)> {
        let current =
            |&(owner, name): &(_, Name)| Some((owner, name, self.by_name.get(&(owner, name.symbol))?.what));
        self.history.iter().filter_map(current)
    }
}

/// The final model, with each list in the order of its places.
pub(super) struct Merged<'t> {
    /// Each definition's name, unless it is deleted or has none.
    pub definitions: IdVec<DefinitionId, Option<Name>>,
    pub types: Types,
    pub members: Vec<Placed<'t, Member>>,
    pub edges: Vec<Placed<'t, Edge>>,
    pub assertions: Vec<Placed<'t, Assertion>>,
    pub marks: Vec<(DefinitionId, Name, Modifiers)>,
    pub moves: Vec<WrittenMove<'t>>,
    /// The families that loops declare, whether or not they have members.
    pub families: Vec<(DefinitionId, Name)>,
}

/// The model so far.
#[derive(Default)]
struct Draft<'t> {
    /// Each definition's owner and name.
    definitions: IdVec<DefinitionId, Option<(DefinitionId, Name)>>,
    types: Types,
    members: SlotMap<DefaultKey, Placed<'t, Member>>,
    edges: SlotMap<DefaultKey, Placed<'t, Edge>>,
    assertions: SlotMap<DefaultKey, Placed<'t, Assertion>>,
    member_names: Map<Key, Declared<DefaultKey>>,
    labels: Map<Key, Declared<DefaultKey>>,
    assertion_names: Map<Key, Declared<SmallVec<[DefaultKey; 1]>>>,
    marks: Vec<(DefinitionId, Name, Modifiers, usize)>,
    moves: Vec<(&'t Move, Position)>,
    /// Each family's members, labels and assertions, some of which may be gone.
    families: Map<Key, Vec<Symbol>>,
    announced: Vec<(Name, Position)>,
    /// The last statement that deleted or replaced each member or label.
    removals: Map<Key, usize>,
    /// The last statement that deleted each member.
    deletions: Map<Key, usize>,
}

/// Where a statement stands. A section is known by the index of the statement that starts it.
#[derive(Clone, Copy)]
struct Position {
    owner: DefinitionId,
    section: usize,
    index: usize,
}

impl Position {
    fn place<T>(self, syntax: &T, place: usize) -> Placed<'_, T> {
        Placed { syntax, owner: self.owner, place, written: self.index }
    }

    fn declare<T>(self, name: Name, what: T) -> Declared<T> {
        Declared { what, name, section: self.section }
    }

    /// Reports a name that this section has already declared.
    fn repeats<T>(self, name: Name, earlier: &Declared<T>, tree: &Tree, report: &mut Report<'_>) -> bool {
        if earlier.section == self.section && earlier.name.span == name.span {
            let message = format!("`{}` is declared in more than one turn of its loop", tree.word(name));
            report!(
                report,
                DeclaredTwice,
                name.span,
                message,
                "give it a subscript that differs in each turn; a row gives its key, from the table's first column"
            );
        } else if earlier.section == self.section {
            let (texts, first) = (report.texts, earlier.name.span);
            let file = if first.source == name.span.source { "" } else { texts.name(first.source) };
            report!(
                report,
                DeclaredTwice,
                name.span,
                format!(
                    "`{}` is already declared on line {}{}{file}",
                    tree.word(name),
                    texts.position(first).0,
                    if file.is_empty() { "" } else { " of " }
                ),
                "rename one of them, or write `modify` between them to replace the first"
            );
        }
        earlier.section == self.section
    }
}

pub(super) fn merge<'t>(tree: &'t Tree, report: &mut Report<'_>) -> Merged<'t> {
    let mut draft = Draft { definitions: [None, None].into_iter().collect(), ..Draft::default() };
    let (mut here, mut outer) =
        (Position { owner: DefinitionId::TOP, section: usize::MAX, index: 0 }, Vec::new());
    for (index, statement) in tree.statements.iter().enumerate() {
        here.index = index;
        match statement {
            Statement::Member(member) => draft.add_member(here, member, tree, report),
            Statement::Edge(edge) => draft.add_edge(here, edge, tree, report),
            Statement::Assertion(assertion) => draft.add_assertion(here, assertion, tree),
            Statement::Unit(name) => draft.add_type(here, *name, Type::Unit, tree, report),
            Statement::Mark(name, mark) => draft.marks.push((here.owner, *name, *mark, index)),
            Statement::Delete(name) => draft.delete(here, *name, tree, report),
            Statement::Move(moved) => draft.moves.push((moved, here)),
            Statement::Family(name) => {
                draft.families.entry((here.owner, name.symbol)).or_default();
                draft.announced.push((*name, here));
            }
            Statement::For(_) => unreachable!("loops have been written out"),
            Statement::Modify => here.section = index,
            Statement::Open(name) => {
                outer.push(here);
                (here.owner, here.section) = (draft.open(here, *name, tree, report), index);
            }
            Statement::Close => here = outer.pop().unwrap_or(here),
        }
    }
    draft.finish(tree)
}

impl<'t> Draft<'t> {
    fn add_member(&mut self, here: Position, member: &'t Member, tree: &Tree, report: &mut Report<'_>) {
        let key = (here.owner, member.name.symbol);
        let place = match self.member_names.get(&key) {
            Some(earlier) if here.repeats(member.name, earlier, tree, report) => return,
            Some(earlier) => {
                self.removals.insert(key, here.index);
                self.members.remove(earlier.what).map(|replaced| replaced.place)
            }
            None => None,
        };
        let slot = self.members.insert(here.place(member, place.unwrap_or(here.index)));
        self.member_names.insert(key, here.declare(member.name, slot));
        self.join_families(here, member.name, tree);
    }

    fn join_families(&mut self, here: Position, name: Name, tree: &Tree) {
        for family in tree.words.families(name.symbol) {
            self.families.entry((here.owner, family)).or_default().push(name.symbol);
        }
    }

    fn add_edge(&mut self, here: Position, edge: &'t Edge, tree: &Tree, report: &mut Report<'_>) {
        let earlier =
            edge.label.and_then(|label| Some((label, self.labels.get(&(here.owner, label.symbol))?)));
        let place = match earlier {
            Some((_, earlier)) if self.is_cut(&self.edges[earlier.what], tree) => None,
            Some((label, earlier)) if here.repeats(label, earlier, tree, report) => None,
            Some((_, earlier)) => self.edges.remove(earlier.what).map(|replaced| replaced.place),
            None => None,
        };
        let slot = self.edges.insert(here.place(edge, place.unwrap_or(here.index)));
        if let Some(label) = edge.label {
            self.labels.insert((here.owner, label.symbol), here.declare(label, slot));
            self.join_families(here, label, tree);
        }
    }

    fn add_assertion(&mut self, here: Position, assertion: &'t Assertion, tree: &Tree) {
        self.join_families(here, assertion.name, tree);
        let fresh = || here.declare(assertion.name, SmallVec::new());
        let namesakes = self.assertion_names.entry((here.owner, assertion.name.symbol)).or_insert_with(fresh);
        let mut place = here.index;
        if namesakes.section != here.section {
            let replaced = std::mem::replace(namesakes, fresh()).what;
            place = replaced
                .iter()
                .filter_map(|&slot| self.assertions.remove(slot))
                .fold(place, |a, b| a.min(b.place));
        }
        namesakes.what.push(self.assertions.insert(here.place(assertion, place)));
    }

    fn add_type(&mut self, here: Position, name: Name, what: Type, tree: &Tree, report: &mut Report<'_>) {
        let key = (here.owner, name.symbol);
        match self.types.by_name.get(&key) {
            Some(earlier) if here.repeats(name, earlier, tree, report) => return,
            Some(_) => {}
            None => self.types.history.push((here.owner, name)),
        }
        self.types.by_name.insert(key, here.declare(name, what));
    }

    fn open(
        &mut self,
        here: Position,
        name: Option<Name>,
        tree: &Tree,
        report: &mut Report<'_>,
    ) -> DefinitionId {
        let Some(name) = name else { return self.definitions.push(None) };
        let definition = match self.types.by_name.get(&(here.owner, name.symbol)) {
            Some(&Declared { what: Type::Definition(definition), .. }) => definition,
            _ => self.definitions.push(Some((here.owner, name))),
        };
        self.add_type(here, name, Type::Definition(definition), tree, report);
        definition
    }

    /// Removes all that has this very name, and tells whether there was any.
    fn remove(&mut self, here: Position, symbol: Symbol) -> bool {
        let key = (here.owner, symbol);
        let member = self.member_names.remove(&key).and_then(|member| self.members.remove(member.what));
        if member.is_some() {
            self.deletions.insert(key, here.index);
        }
        let edge = self.labels.remove(&key).and_then(|edge| self.edges.remove(edge.what));
        if member.is_some() || edge.is_some() {
            self.removals.insert(key, here.index);
        }
        let assertions = self.assertion_names.remove(&key);
        for &slot in assertions.iter().flat_map(|namesakes| &namesakes.what) {
            self.assertions.remove(slot);
        }
        let was_type = self.types.by_name.remove(&key).is_some();
        member.is_some() || edge.is_some() || assertions.is_some() || was_type
    }

    fn delete(&mut self, here: Position, name: Name, tree: &Tree, report: &mut Report<'_>) {
        let key = (here.owner, name.symbol);
        let family = self.families.remove(&key);
        for &member in family.iter().flatten() {
            self.remove(here, member);
        }
        if family.is_some() {
            self.removals.insert(key, here.index);
        }
        if !self.remove(here, name.symbol) && family.is_none() {
            let members = self.members.values().filter(|member| member.owner == here.owner);
            let edges = self.edges.values().filter(|edge| edge.owner == here.owner);
            let names =
                members.map(|member| member.syntax.name).chain(edges.filter_map(|edge| edge.syntax.label));
            let word = tree.word(name);
            let message = format!("there is no `{word}` to delete");
            let words = names.map(|name| &**tree.word(name));
            report!(report, NothingToDelete, name.span, message, report.speller.suggest(word, words));
        }
    }

    fn is_deleted_since(&self, key: Key, index: usize) -> bool {
        self.deletions.get(&key).is_some_and(|&deletion| deletion > index)
    }

    /// Whether an end of the edge, or an instance on the way to it, was deleted after it was written.
    fn is_cut(&self, edge: &Placed<'t, Edge>, tree: &Tree) -> bool {
        let is_cut = |path| {
            self.keys_along(edge.owner, path, tree).any(|key| self.is_deleted_since(key, edge.written))
        };
        !self.deletions.is_empty() && (is_cut(edge.syntax.origin) || is_cut(edge.syntax.target))
    }

    /// The names of a path, each with the definition in which it is looked up, as far as they lead.
    fn keys_along(&self, owner: DefinitionId, path: Path, tree: &Tree) -> impl Iterator<Item = Key> {
        let (mut owner, mut family) = (owner, None);
        tree.segments(path).iter().map_while(move |name| {
            let key =
                (owner, family.map_or(Some(name.symbol), |family| tree.words.joined(family, name.symbol))?);
            (owner, family) =
                self.definition_of(key).map_or((owner, Some(key.1)), |definition| (definition, None));
            Some(key)
        })
    }

    fn written_move(&self, syntax: &'t Move, here: Position, tree: &Tree) -> WrittenMove<'t> {
        let is_removed = |key| self.removals.get(&key).is_some_and(|&removal| removal > here.index);
        let is_overtaken = self.keys_along(here.owner, syntax.to, tree).any(is_removed);
        WrittenMove { syntax, owner: here.owner, section: here.section, is_overtaken }
    }

    fn definition_of(&self, key: Key) -> Option<DefinitionId> {
        let member = self.members[self.member_names.get(&key)?.what].syntax;
        match self.types.seen_from(key.0, member.instantiation()?.definition.symbol)? {
            Type::Definition(definition) => Some(definition),
            Type::Unit => None,
        }
    }

    fn finish(mut self, tree: &Tree) -> Merged<'t> {
        let mut definitions = IdVec::<DefinitionId, Option<Name>>::default();
        for (id, definition) in self.definitions.entries() {
            let kept = definition.filter(|&(owner, name)| {
                (owner == DefinitionId::TOP || definitions[owner].is_some())
                    && self.types.seen_from(owner, name.symbol) == Some(Type::Definition(id))
            });
            definitions.push(kept.map(|(_, name)| name));
        }
        let is_kept = |owner| owner == DefinitionId::TOP || definitions[owner].is_some();
        let marks = self.marks.iter().filter(|&&(owner, name, _, index)| {
            is_kept(owner) && !self.is_deleted_since((owner, name.symbol), index)
        });
        let marks = marks.map(|&(owner, name, mark, _)| (owner, name, mark)).collect();
        let families = self.announced.iter().filter(|(name, here)| {
            is_kept(here.owner)
                && self.removals.get(&(here.owner, name.symbol)).is_none_or(|&removal| removal < here.index)
        });
        let families = families.map(|&(name, here)| (here.owner, name)).collect();
        let moves = self.moves.iter().filter(|(_, here)| is_kept(here.owner));
        let moves = moves.map(|&(syntax, here)| self.written_move(syntax, here, tree)).collect();
        let edges =
            in_order(std::mem::take(&mut self.edges), |edge| is_kept(edge.owner) && !self.is_cut(edge, tree));
        let members = in_order(self.members, |member| is_kept(member.owner));
        let assertions = in_order(self.assertions, |assertion| is_kept(assertion.owner));
        Merged { definitions, types: self.types, members, edges, assertions, marks, moves, families }
    }
}

fn in_order<'t, T>(
    statements: SlotMap<DefaultKey, Placed<'t, T>>,
    is_kept: impl Fn(&Placed<'t, T>) -> bool,
) -> Vec<Placed<'t, T>> {
    let mut kept: Vec<_> = statements.into_iter().map(|(_, statement)| statement).filter(is_kept).collect();
    kept.sort_unstable_by_key(|statement| statement.place);
    kept
}
