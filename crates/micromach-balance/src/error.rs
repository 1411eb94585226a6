//! Why a model cannot be played as asked.

use std::fmt;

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
