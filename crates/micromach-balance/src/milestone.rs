//! Things that a designer wants to see a player reach, without ending the game.

use std::str::FromStr;

use micromach::tooling::graph::Graph;
use micromach::tooling::reading::Row;
use micromach::tooling::skipping::{Claim, Outlook};
use micromach::tooling::{model, text};
use micromach::{Program, Source};

use crate::persona::holds;
use crate::{Error, literal};

/// `NAME=EXPR`, or an expression that names itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Milestone {
    /// What reports call it.
    pub name: String,
    /// What is true once it is reached.
    pub test: String,
}

impl FromStr for Milestone {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_name = |name: &str, test: &str| !test.starts_with('=') && !name.ends_with(['<', '>', '!']);
        let named = text.split_once('=').filter(|(name, test)| is_name(name, test));
        let (name, test) =
            named.map_or((text.trim(), text.trim()), |(name, test)| (name.trim(), test.trim()));
        if name.is_empty() || test.is_empty() {
            return Err(Error::new("write NAME=EXPR, as in `rich=gold >= 1000`"));
        }
        if named.is_some() && literal::value(test).is_some() {
            return Err(Error::new(format!("a number alone is no test; did you mean `{name} >= {test}`?")));
        }
        Ok(Self { name: name.into(), test: test.into() })
    }
}

impl Milestone {
    /// The same model with these milestones, which every study of it then times. Tuning keeps them.
    ///
    /// # Errors
    /// Two have the same name, or a test does not fit the model.
    pub fn attach_all(all: &[Self], program: &Program) -> Result<Program, Error> {
        if all.is_empty() {
            return Ok(program.clone());
        }
        let mut known: std::collections::HashSet<_> = Self::names(program).collect();
        if let Some(twin) = all.iter().find(|it| !known.insert(&it.name)) {
            return Err(Error::new(format!("two milestones are called `{}`", twin.name)));
        }
        let tests: Vec<_> = all.iter().map(|it| Source::new(&it.name, &it.test)).collect();
        model::with_milestones(program, &tests)
            .map_err(|cause| Error::new("a milestone does not compile").caused_by(cause))
    }

    /// Those of a program's milestones, in the order given.
    pub fn names(program: &Program) -> impl Iterator<Item = &str> {
        model::compiled(program).graph.milestones.iter().map(|&(_, span)| text::position(program, span).file)
    }
}

/// Whether a milestone holds. If not, it claims that it will not.
pub(crate) fn is_reached(graph: &Graph, place: usize, outlook: &mut dyn Outlook) -> bool {
    let (test, span) = graph.milestones[place];
    let is_reached = holds(outlook.eval().value(test, Row::TOP));
    if !is_reached {
        outlook.turn_to(span);
        outlook.claim(test, Row::TOP, Claim::Fails);
    }
    is_reached
}
