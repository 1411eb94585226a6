//! What the first name of a path stands for.

use super::Expander;
use super::directory::Owner;
use super::loops::Step;
use super::tasks::{Declaration, Declared, TurnId};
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

pub(super) enum Giver {
    Binding(Meaning),
    /// A `for` statement.
    Turn(TurnId),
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
        match self.giver(name.symbol) {
            Some(Giver::Binding(meaning)) => meaning,
            Some(Giver::Turn(turn)) => Meaning::Step(self.tasks.turns[turn as usize].step),
            None => self.declared_meaning(name),
        }
    }

    /// What gives a name here, and so hides any member of that name.
    pub(super) fn giver(&self, symbol: Symbol) -> Option<Giver> {
        if let Some(&index) = self.bindings.latest.get(&symbol).filter(|&&it| it >= self.here.first_binding) {
            return Some(Giver::Binding(self.bindings.all[index].1));
        }
        let turns = &self.tasks.turns;
        let mut around = std::iter::successors(self.here.turn, |&turn| turns[turn as usize].outer);
        around.find(|&turn| turns[turn as usize].name == symbol).map(Giver::Turn)
    }

    pub(super) fn declared_meaning(&mut self, name: Name) -> Meaning {
        let Some(owner) = self.directory.home(self.here.owner, name.symbol) else {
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
        if let Some(notes) = &mut self.notes {
            notes.bind(local, name, self.here.owner);
        }
        Name::new(local, name.span)
    }
}
