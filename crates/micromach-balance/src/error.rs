//! Why a model cannot be played as asked.

use std::fmt;

use micromach::tooling::graph::Span;
use micromach::tooling::text;
use micromach::{CompileError, Program};

/// Why a model cannot be played as asked.
#[derive(Debug)]
pub struct Error {
    message: String,
    cause: Option<CompileError>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), cause: None }
    }

    pub(crate) fn of_world(program: &Program, error: micromach::Error) -> Self {
        Self::new(program.explain(error).to_string())
    }

    pub(crate) fn caused_by(self, cause: CompileError) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// The same error, with where it was met before its message.
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

/// Why a run cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The world cannot start or grow.
    World(micromach::Error),
    /// The persona's rule in this span has fired as often as it may before this step, and has not been refused.
    Endless(Span, u64),
    /// The scenario's [flag](crate::Scenario::stopped_by) is set.
    Stopped,
}

impl Halt {
    /// In the words of the program that was played.
    pub fn explain(self, program: &Program) -> Error {
        match self {
            Self::World(error) => Error::of_world(program, error),
            Self::Stopped => Error::new(self.to_string()),
            Self::Endless(rule, _) => {
                let help = "give it a number of times, or an `if` that ends it";
                Error::new(format!("{self}: `{}`\n{help}", text::slice(program, rule)))
                    .at(text::position(program, rule))
            }
        }
    }
}

impl From<micromach::Error> for Halt {
    fn from(error: micromach::Error) -> Self {
        Self::World(error)
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World(error) => error.fmt(out),
            Self::Stopped => out.write_str("the runs were stopped"),
            Self::Endless(_, step) => {
                write!(out, "before step {step}, a rule keeps firing and is not refused")
            }
        }
    }
}

impl std::error::Error for Halt {}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}
