//! What the first name of a path stands for.

use super::Expander;
use super::directory::Owner;
use super::loops::Step;
use super::tasks::{Declaration, Declared};
use super::terms::Known;
use crate::hash::Map;
use crate::syntax::{Expression, MemberKind, Name, Symbol};

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// The row or number of a loop.
    Step(Step),
    /// A function's parameter, with its place among them.
    Parameter(u32, Known),
    /// A number or instance that the builder knows by this symbol, which nothing else has.
    Local(Symbol),
    /// These three are a persona's: such an instance, the word of a subscript, and a `let`.
    Instance(Symbol),
    Word(Symbol),
    Formula(Expression),
    Table(u32),
    Function(Declaration),
    /// Something else that this definition, or the top level, declares.
    Member(Owner),
    Undeclared,
    /// It is not known yet, or has an error.
    Unknown,
}

/// The names that folds, calls and commands give, each of which hides any before it.
#[derive(Default)]
pub(super) struct Bindings {
    /// Each with the one that it hides.
    all: Vec<(Symbol, Meaning, Option<usize>)>,
    latest: Map<Symbol, usize>,
}

impl Bindings {
    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn push(&mut self, symbol: Symbol, meaning: Meaning) {
        let hidden = self.latest.insert(symbol, self.all.len());
        self.all.push((symbol, meaning, hidden));
    }

    pub fn truncate(&mut self, length: usize) {
        for (symbol, _, hidden) in self.all.drain(length..).rev() {
            match hidden {
                Some(index) => self.latest.insert(symbol, index),
                None => self.latest.remove(&symbol),
            };
        }
    }
}

impl Expander<'_, '_> {
    pub(super) fn meaning(&mut self, name: Name) -> Meaning {
        if let Some(&index) =
            self.bindings.latest.get(&name.symbol).filter(|&&it| it >= self.here.first_binding)
        {
            return self.bindings.all[index].1;
        }
        let turns = &self.tasks.turns;
        let mut around = std::iter::successors(self.here.turn, |&turn| turns[turn as usize].outer);
        match around.find(|&turn| turns[turn as usize].name == name.symbol) {
            Some(turn) => Meaning::Step(turns[turn as usize].step),
            None => self.declared_meaning(name),
        }
    }

    pub(super) fn declared_meaning(&mut self, name: Name) -> Meaning {
        let has_it = |&owner: &Owner| !self.directory.entries(owner, name.symbol).is_empty();
        let Some(owner) = [self.here.owner, Owner::TOP].into_iter().find(has_it) else {
            return Meaning::Undeclared;
        };
        match self.declared(owner, name) {
            Declared::Member(declaration) => match self.member(declaration).kind {
                MemberKind::Table(..) => self
                    .table_ids
                    .get(&declaration.statement)
                    .map_or(Meaning::Member(owner), |&id| Meaning::Table(id)),
                MemberKind::Function(_) => Meaning::Function(declaration),
                _ => Meaning::Member(owner),
            },
            Declared::Family | Declared::Nothing => Meaning::Member(owner),
            Declared::Unknown => Meaning::Unknown,
        }
    }

    /// Gives a name to the rest of the block or fold, and gives what the builder knows it by.
    pub(super) fn bind_local(&mut self, name: Name) -> Name {
        let local = self.tree.words.fresh(self.written.word(name).clone());
        self.bindings.push(name.symbol, Meaning::Local(local));
        Name::new(local, name.span)
    }
}
