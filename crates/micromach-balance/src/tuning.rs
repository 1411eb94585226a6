//! Trying another value for a `let` or a pool, without editing the model.

use std::fmt;
use std::str::FromStr;

use micromach::tooling::number::Value;
use micromach::tooling::{graph, model};
use micromach::{Kind, Program, Source};

use crate::{Error, Reading, names};

/// `NAME=NUMBER`: a top-level `let` becomes that number, or a pool starts at it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    /// The path of the `let` or pool.
    pub name: String,
    /// The number, as a model would write it.
    pub value: String,
}

impl FromStr for Tuning {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, value) = text.split_once('=').ok_or(Error::new("write NAME=NUMBER, as in `price=12`"))?;
        let tuning = Self { name: name.trim().into(), value: value.trim().into() };
        tuning.magnitude().map(|_| tuning)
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
        let real = || self.value.replace('_', "").parse::<f64>().unwrap_or(0.0).into();
        self.amount().map_or_else(|_| real(), Reading::Whole)
    }

    fn magnitude(&self) -> Result<Value, Error> {
        let digits = self.value.strip_prefix('-').unwrap_or(&self.value).replace('_', "");
        let value = Value::parse(&digits).filter(|_| digits.starts_with(|it: char| it.is_ascii_digit()));
        value.ok_or_else(|| Error::new(format!("`{}` is not a number such as 12 or 0.5", self.value)))
    }

    fn amount(&self) -> Result<i64, Error> {
        let amount =
            self.magnitude()?.as_whole().ok_or(Error::new("a pool holds a whole number of 64 bits"))?;
        Ok(if self.value.starts_with('-') { -amount } else { amount })
    }

    /// The program with this `let` replaced; the same program if the name is a pool's.
    pub(crate) fn amend_let(&self, program: Program) -> Result<Program, Error> {
        let node = names::find(&program, &self.name)?;
        match node.kind() {
            Some(Kind::Pool) => Ok(program),
            Some(_) => Err(Error::new("only a pool or a `let` can be tuned")),
            None if self.name.contains('.') => {
                Err(Error::new("only a `let` at the top level can be tuned; bind a `ref` to one"))
            }
            None => {
                let section = format!("let {} = {}", self.name, self.value);
                let amended = program.amend(&[Source::new("<tuning>", &section)]);
                amended.map_err(|cause| Error::new("the model does not compile with it").caused_by(cause))
            }
        }
    }

    /// The pool and its first amount; `None` if the name is a `let`'s.
    pub(crate) fn first_amount(&self, program: &Program) -> Result<Option<(graph::NodeId, i64)>, Error> {
        let graph = &model::compiled(program).graph;
        if self.name.contains('[') {
            return Err(Error::new("a member is tuned in all instances at once: leave out the number"));
        }
        let named = graph.named(names::find(program, &self.name)?.handle().to_bits());
        let Some(graph::Named::Node(id)) = named else { return Ok(None) };
        let (pool, amount) = (&graph.nodes[id], self.amount()?);
        if let Some(max) = pool.max.and_then(|max| graph.exprs.whole(max)).filter(|&max| amount > max) {
            return Err(Error::new(format!("the pool's max is {max}")));
        }
        if pool.instances.is_some() && amount < 0 {
            return Err(Error::new("an instance pool cannot start below 0"));
        }
        Ok(Some((id, amount)))
    }
}
