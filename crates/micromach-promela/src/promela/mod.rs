//! As much of Promela as the translation needs. Nothing here knows of pools and flows.

mod int;
mod print;
mod storage;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub use int::Int;

/// One process that checks its state and takes a step, again and again.
#[derive(Debug)]
pub struct Process {
    pub variables: Variables,
    /// What runs on each state.
    pub checks: Block,
    /// Whether it ends after the checks.
    pub stops: Int,
    pub step: Block,
}

/// How long a variable's value matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// Between steps too.
    State { first: i64 },
    /// Within one step, which sets it before reading it. One that outlives a choice starts as 0.
    Step,
    /// Never across a choice.
    Moment,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variable {
    name: String,
    range: RangeInclusive<i64>,
    life: Life,
    /// The length of an array.
    length: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Variables {
    all: Vec<Rc<Variable>>,
    names: HashSet<String>,
}

impl Variables {
    /// A new variable, with a legal name that is as near to `name` as can be.
    pub fn declare(&mut self, name: &str, range: RangeInclusive<i64>, life: Life) -> Int {
        Int::variable(self.add(name, range, life, None))
    }

    /// A new array in the state, of zeros at first. It gives the element at an index.
    pub fn array(&mut self, name: &str, most: i64, length: u32) -> impl Fn(Int) -> Int + use<> {
        let array = self.add(name, 0..=most, Life::State { first: 0 }, Some(length));
        move |index| Int::element(array.clone(), index)
    }

    fn add(
        &mut self,
        name: &str,
        range: RangeInclusive<i64>,
        life: Life,
        length: Option<u32>,
    ) -> Rc<Variable> {
        let stem: String =
            name.chars().take(60).map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
        let mut name = stem.clone();
        for number in self.all.len().. {
            if self.names.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        let variable = Rc::new(Variable { name, range, life, length });
        self.all.push(variable.clone());
        variable
    }
}

#[derive(Clone, Debug)]
enum Statement {
    Comment(String),
    Set(Int, Int),
    Assert(Int),
    /// A line of the trace, with the value of its `%d`.
    Trace(String, Option<Int>),
    If(Int, Block),
    While(Int, Block),
    /// Any one of the blocks whose guards are true.
    Choose(Vec<(Int, Block)>),
    /// Any number of times, as long as the guard is true.
    Repeat(Int, Block),
    /// Has SPIN store the state within a step, so that paths that have met go on as one.
    Merge,
}

impl Statement {
    fn ints(&self) -> Vec<&Int> {
        match self {
            Self::Comment(_) | Self::Merge => Vec::new(),
            Self::Set(place, value) => vec![place, value],
            Self::Trace(_, value) => value.iter().collect(),
            Self::Assert(test) | Self::If(test, _) | Self::While(test, _) | Self::Repeat(test, _) => {
                vec![test]
            }
            Self::Choose(options) => options.iter().map(|(guard, _)| guard).collect(),
        }
    }

    fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If(_, body) | Self::While(_, body) | Self::Repeat(_, body) => vec![body],
            Self::Choose(options) => options.iter().map(|(_, body)| body).collect(),
            _ => Vec::new(),
        }
    }

    fn has_choice(&self) -> bool {
        matches!(self, Self::Choose(_) | Self::Repeat(..) | Self::Merge)
            || self.blocks().iter().any(|block| block.0.iter().any(Self::has_choice))
    }
}

/// Statements in order. What constants decide is settled as they are added.
#[derive(Clone, Debug, Default)]
pub struct Block(Vec<Statement>);

impl Block {
    pub fn of(write: impl FnOnce(&mut Self)) -> Self {
        let mut block = Self::default();
        write(&mut block);
        block
    }

    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// Appends a block under a comment, unless it is empty.
    pub fn section(&mut self, comment: &str, body: Self) {
        if !body.0.is_empty() {
            self.0.push(Statement::Comment(comment.into()));
            self.append(body);
        }
    }

    pub fn set(&mut self, place: &Int, value: impl Into<Int>) {
        let value = value.into();
        // A variable that can have only one value reads as that constant.
        if place.constant().is_none() && *place != value {
            self.0.push(Statement::Set(place.clone(), value));
        }
    }

    pub fn assert(&mut self, test: &Int) {
        self.0.push(Statement::Assert(test.clone()));
    }

    pub fn trace(&mut self, line: String, value: Option<&Int>) {
        self.0.push(Statement::Trace(line, value.cloned()));
    }

    pub fn when(&mut self, test: &Int, body: Self) {
        match test.truth().constant() {
            Some(0) => {}
            None if !body.0.is_empty() => self.0.push(Statement::If(test.clone(), body)),
            _ => self.append(body),
        }
    }

    pub fn as_long_as(&mut self, test: Int, body: Self) {
        if test.constant() != Some(0) {
            self.0.push(Statement::While(test, body));
        }
    }

    pub fn choose(&mut self, options: Vec<(Int, Self)>) {
        self.0.push(Statement::Choose(options));
    }

    pub fn any_number_of_times(&mut self, guard: Int, body: Self) {
        if guard.constant() != Some(0) {
            self.0.push(Statement::Repeat(guard, body));
        }
    }

    pub fn merge(&mut self) {
        self.0.push(Statement::Merge);
    }

    /// Whether some value in it might not fit in 32 bits.
    pub fn overflows(&self) -> bool {
        self.0.iter().any(|statement| {
            statement.ints().into_iter().any(Int::overflows)
                || statement.blocks().into_iter().any(Self::overflows)
        })
    }
}
