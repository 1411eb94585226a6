//! Trying another value for a `let`, a table's cell or a pool, without editing the model.

use std::fmt;
use std::str::FromStr;

use micromach::tooling::number::Value;
use micromach::tooling::overrides;
use micromach::tooling::{graph, model};
use micromach::{Kind, Program};
use micromach::{Override, OverrideError};

use crate::{Amount, Error, Reading, literal, names};

/// `NAME=NUMBER`: a top-level `let` or a table's cell becomes that number, or a pool starts at it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// The path of the `let`, cell or pool.
    pub name: String,
    /// The number, as a model would write it.
    pub value: String,
}

impl FromStr for Tuning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, value) = text.split_once('=').ok_or(Error::new("write NAME=NUMBER, as in `price=12`"))?;
        let tuning = Self { name: name.trim().into(), value: value.trim().into() };
        tuning.exact().map(|_| tuning)
    }
}

impl fmt::Display for Tuning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}={}", self.name, self.value)
    }
}

impl Tuning {
    /// Its value as a number; 0 if that is none.
    pub fn number(&self) -> Reading {
        self.exact().map_or(Reading::Whole(0), Reading::from)
    }

    /// Whether its value is just this one.
    pub fn is(&self, value: Value) -> bool {
        self.exact().is_ok_and(|own| own == value)
    }

    fn exact(&self) -> Result<Value, Error> {
        literal::value(&self.value)
            .ok_or_else(|| Error::new(format!("`{}` is not a number such as 12 or 0.5", self.value)))
    }

    /// The program with the `let`s and cells among these replaced.
    pub(crate) fn override_all(tunings: &[Self], program: &Program) -> Result<Program, Error> {
        let mut chosen = Vec::new();
        for tuning in tunings {
            if !tuning.is_of_pool(program).map_err(|error| error.at(tuning))? {
                chosen.push(tuning);
            }
        }
        let list: Vec<_> = chosen.iter().map(|it| Override { path: &it.name, number: &it.value }).collect();
        overrides::with_overrides(program, &list).map_err(
            |OverrideError { index, message, cause, .. }| {
                cause.into_iter().fold(Error::new(message).at(chosen[index]), Error::caused_by)
            },
        )
    }

    fn is_of_pool(&self, program: &Program) -> Result<bool, Error> {
        if overrides::is_in_table(program, &self.name) {
            return Ok(false);
        }
        match names::find(program, &self.name)?.kind() {
            None | Some(Kind::Pool) if names::names_instance(program, &self.name) => {
                Err(Error::new("a member is tuned in all instances at once: leave out the number"))
            }
            Some(Kind::Pool) => Ok(true),
            Some(_) => Err(Error::new("only a pool, a `let` or a table's cell can be tuned")),
            None => Ok(false),
        }
    }

    /// The pool and its first amount; `None` if the name is no pool's.
    pub(crate) fn first_amount(&self, program: &Program) -> Result<Option<(graph::NodeId, Value)>, Error> {
        let graph = &model::compiled(program).graph;
        if !self.is_of_pool(program)? {
            return Ok(None);
        }
        let found = names::find(program, &self.name)?;
        let Some(graph::Named::Node(id)) = graph.named(found.handle().to_bits()) else { return Ok(None) };
        self.value.parse::<Amount>()?.check(found)?;
        let (pool, amount) = (&graph.nodes[id], self.exact()?);
        let max = pool.max.and_then(|max| graph.exprs.constant(max));
        if let Some(max) = max.filter(|&max| amount.compare(max).is_gt()) {
            return Err(Error::new(format!("the pool's max is {}", Reading::from(max))));
        }
        if pool.instances.is_some() && amount.sign().is_lt() {
            return Err(Error::new("an instance pool cannot start below 0"));
        }
        Ok(Some((id, amount)))
    }
}
