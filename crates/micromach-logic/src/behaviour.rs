//! A model as seen through a few expressions.

use std::fmt;
use std::sync::Arc;

use micromach::tooling::graph::Expr;
use micromach::tooling::number::Real;
use micromach::tooling::{model, reading};
use micromach::{CompileError, Program, Source, World};
use micromach_explore::{Search, Undecided};

use crate::space::{Readings, Space};

/// A model and the expressions to observe in it.
#[derive(Clone, Debug)]
pub struct Observation {
    program: Program,
    expressions: Vec<String>,
}

/// A model's whole graph, with the observed values in each state.
#[derive(Debug)]
pub struct Behaviour {
    pub(crate) space: Space,
    pub(crate) values: Readings<Reading>,
    expressions: Vec<String>,
}

/// What an observed expression gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// It equals another if they are the same number, however each was computed.
    Number { whole: i128, real: Real },
    /// A choice is known by its key, as another version may have its rows in another order.
    Key(Arc<str>),
}

impl Reading {
    fn of(world: &World, probe: usize) -> Self {
        let (graph, value) = (&model::compiled(world.program()).graph, reading::probe(world, probe));
        let whole = value.cut_wide();
        if let Expr::Value(node) = graph.exprs[graph.probes[probe]]
            && let Some(keys) = &graph.nodes[node].keys
        {
            return Self::Key(Arc::clone(&keys[whole as usize]));
        }
        Self::Number { whole, real: value.to_inexact() }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number { whole, real } if real.to_plain() == Some(*whole as f64) => whole.fmt(out),
            Self::Number { real, .. } => real.fmt(out),
            Self::Key(key) => key.fmt(out),
        }
    }
}

impl Observation {
    /// Observes expressions of the language, which may also be the names of `end`s.
    ///
    /// # Errors
    /// Those in the expressions.
    pub fn new(program: &Program, expressions: &[impl AsRef<str>]) -> Result<Self, CompileError> {
        let expressions: Vec<_> = expressions.iter().map(|text| text.as_ref().trim().to_owned()).collect();
        let sources: Vec<_> = expressions.iter().map(|text| Source::new("<observe>", text)).collect();
        Ok(Self { program: model::with_probes(program, &sources)?, expressions })
    }

    /// Explores the whole graph.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn explore(&self, search: &Search) -> Result<Behaviour, Undecided> {
        let mut space = Space::explore(&self.program, search, &[])?;
        if let Some(cut) = space.cut.take() {
            return Err(cut);
        }
        let probes = 0..self.expressions.len();
        let values = space.read(|_, world, row| {
            row.extend(probes.clone().map(|probe| Reading::of(world, probe)));
        });
        let values = values.map_err(|limit| space.undecided(limit))?;
        Ok(Behaviour { space, values, expressions: self.expressions.clone() })
    }
}

impl Behaviour {
    /// How many states the graph has.
    pub fn states(&self) -> usize {
        self.space.lts.len()
    }

    /// An action that can be refused after a draw. The graph then has more plays than a game.
    pub fn refused_after_draw(&self) -> Option<String> {
        self.space.graph.refused_after_draw()
    }

    /// "gold = 3" for each expression.
    pub(crate) fn equations(&self, values: &[Reading]) -> Vec<String> {
        let equation = |(text, value): (&String, _)| match text.contains(['<', '>', '=', '&', '|']) {
            true => format!("({text}) = {value}"),
            false => format!("{text} = {value}"),
        };
        self.expressions.iter().zip(values).map(equation).collect()
    }
}
