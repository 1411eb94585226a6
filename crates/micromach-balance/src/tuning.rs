//! Trying another value for a `let` or a pool, without editing the model.

use std::fmt;
use std::str::FromStr;

use micromach::tooling::graph::Id;
use micromach::tooling::number::Value;
use micromach::tooling::{graph, model};
use micromach::{Kind, NodeInfo, Program, Source};

use crate::{Amount, Error, Reading, literal, names};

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

    fn exact(&self) -> Result<Value, Error> {
        literal::value(&self.value)
            .ok_or_else(|| Error::new(format!("`{}` is not a number such as 12 or 0.5", self.value)))
    }

    /// The program with this `let` replaced; the same program if the name is a pool's.
    pub(crate) fn amend_let(&self, program: Program) -> Result<Program, Error> {
        let node = names::find(&program, &self.name)?;
        match node.kind() {
            Some(Kind::Pool) => Ok(program),
            Some(_) => Err(Error::new("only a pool or a `let` can be tuned")),
            None if !is_top_level_let(&program, node) => {
                let hint = "have this one read it, or bind a `ref` to it";
                Err(Error::new(format!("only a `let` at the top level can be tuned; {hint}")))
            }
            None => {
                let section = format!("let {} = {}", self.name, self.value);
                let amended = program.amend(&[Source::new("<tuning>", &section)]);
                amended.map_err(|cause| Error::new("the model does not compile with it").caused_by(cause))
            }
        }
    }

    /// The pool and its first amount; `None` if the name is a `let`'s.
    pub(crate) fn first_amount(&self, program: &Program) -> Result<Option<(graph::NodeId, Value)>, Error> {
        let graph = &model::compiled(program).graph;
        if names::names_instance(program, &self.name) {
            return Err(Error::new("a member is tuned in all instances at once: leave out the number"));
        }
        let found = names::find(program, &self.name)?;
        let Some(graph::Named::Node(id)) = graph.named(found.handle().to_bits()) else { return Ok(None) };
        self.value.parse::<Amount>()?.check(found)?;
        let (pool, exact) = (&graph.nodes[id], self.exact()?);
        let amount = if pool.is_real() { exact.to_inexact().into() } else { exact };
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

/// The path cannot tell, as that of a family's member has a dot too.
fn is_top_level_let(program: &Program, node: NodeInfo<'_>) -> bool {
    let graph = &model::compiled(program).graph;
    matches!(graph.named(node.handle().to_bits()), Some(graph::Named::Let(id)) if graph.lets[id].scope.index() == 0)
}
