//! Which statements declare which names, as far as that is known before loops are written out.

use smallvec::SmallVec;

use crate::hash::{Map, Set};
use crate::syntax::{Instantiation, MemberKind, Name, Statement, Symbol, Tree};

/// A definition, or the top level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Owner(u32);

impl Owner {
    pub const TOP: Self = Self(0);

    /// Whose names it may see, nearest first.
    pub fn in_sight(self) -> impl Iterator<Item = Self> {
        [self, Self::TOP].into_iter()
    }
}

/// Where a statement stands.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub owner: Owner,
    /// The innermost `for` around it.
    pub in_loop: Option<usize>,
}

/// What a `for` holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Body {
    /// The index of its `Close`.
    pub end: usize,
    /// These two leave out what its own loops hold.
    pub statements: u64,
    pub nodes_and_edges: u64,
}

#[derive(Default)]
pub(super) struct Directory {
    /// For each statement.
    pub positions: Vec<Position>,
    pub bodies: Map<usize, Body>,
    entries: Map<(Owner, Symbol), SmallVec<[usize; 1]>>,
    definitions: Map<(Owner, Symbol), Owner>,
    /// The names that are declared with a subscript in brackets.
    families: Set<(Owner, Symbol)>,
}

impl Directory {
    pub fn of(tree: &Tree) -> Self {
        let (mut directory, mut here, mut outer) = (Self::default(), Position::default(), Vec::new());
        for (index, statement) in tree.statements.iter().enumerate() {
            directory.positions.push(here);
            directory.note(tree, statement, index, here);
            match statement {
                Statement::Open(name) => {
                    outer.push(here);
                    let fresh = Owner(index as u32 + 1);
                    let reopened = name
                        .map(|name| *directory.definitions.entry((here.owner, name.symbol)).or_insert(fresh));
                    here = Position { owner: reopened.unwrap_or(fresh), in_loop: None };
                }
                Statement::For(_) => {
                    outer.push(here);
                    here.in_loop = Some(index);
                }
                Statement::Close => here = outer.pop().unwrap_or(here),
                _ => {}
            }
        }
        directory
    }

    /// The statements that declare a name or a member of its family, or delete such a member, in order.
    pub fn entries(&self, owner: Owner, symbol: Symbol) -> &[usize] {
        self.entries.get(&(owner, symbol)).map_or(&[], |entries| entries)
    }

    /// Who declares the member that a name stands for.
    pub fn home(&self, seen_from: Owner, symbol: Symbol) -> Option<Owner> {
        seen_from.in_sight().find(|&owner| !self.entries(owner, symbol).is_empty())
    }

    pub fn definition(&self, seen_from: Owner, symbol: Symbol) -> Option<Owner> {
        seen_from.in_sight().find_map(|owner| self.definitions.get(&(owner, symbol)).copied())
    }

    /// `timer t` is an instance only where `timer` is a definition.
    pub fn is_timer(&self, tree: &Tree, owner: Owner, instance: &Instantiation) -> bool {
        &**tree.word(instance.definition) == "timer"
            && instance.arguments.is_empty()
            && self.definition(owner, instance.definition.symbol).is_none()
    }

    pub fn is_family(&self, owner: Owner, symbol: Symbol) -> bool {
        self.families.contains(&(owner, symbol))
    }

    fn note(&mut self, tree: &Tree, statement: &Statement, index: usize, here: Position) {
        let key = |name: Name| (here.owner, name.symbol);
        let (declared, is_node_or_edge) = match statement {
            Statement::Member(member) => {
                self.entries.entry(key(member.name)).or_default().push(index);
                (Some(member.name), matches!(member.kind, MemberKind::Node(_)))
            }
            Statement::Edge(edge) => (edge.label, true),
            Statement::Assertion(assertion) => (Some(assertion.name), false),
            _ => (None, false),
        };
        let has_brackets = |name: &Name| tree.subscripts(*name).first().is_some_and(|first| !first.is_dotted);
        self.families.extend(declared.filter(has_brackets).map(key));
        match *statement {
            Statement::Delete(name) if tree.subscripts(name).is_empty() => {
                self.entries.remove(&key(name));
                self.definitions.remove(&key(name));
            }
            Statement::Delete(name) => {
                self.entries.get_mut(&key(name)).into_iter().for_each(|it| it.push(index))
            }
            Statement::Unit(name) => drop(self.definitions.remove(&key(name))),
            _ => {}
        }
        if let Some(opening) = here.in_loop {
            let body = self.bodies.entry(opening).or_default();
            body.end = index;
            body.statements += u64::from(!matches!(statement, Statement::Close));
            body.nodes_and_edges += u64::from(is_node_or_edge);
        }
    }
}
