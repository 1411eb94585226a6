//! Why a model cannot be tuned as asked.

use std::fmt;
use std::ops::Range;

use micromach::tooling::text;
use micromach::{CompileError, Diagnostic, Severity};

/// Any error of the host's own.
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

type AnyError = dyn std::error::Error;

/// Why a model cannot be tuned as asked.
#[derive(Debug)]
pub enum Error {
    /// A range or a goal is at fault, in the place that this shows.
    Mistake(Box<Diagnostic>),
    /// Anything else.
    Other(Cause),
}

/// A range or a goal as it was typed, for errors to point into.
#[derive(Clone, Debug)]
pub(crate) struct Typed {
    name: &'static str,
    pub text: String,
}

impl Typed {
    pub fn new(name: &'static str, text: &str) -> Self {
        Self { name, text: text.trim().replace(char::is_control, " ") }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.text.len()
    }

    /// The part without the white space around it.
    pub fn trimmed(&self, part: Range<usize>) -> Range<usize> {
        let start = part.end - self.text[part.clone()].trim_start().len();
        start..start + self.text[part].trim().len()
    }

    /// It is not written as it must be.
    pub fn malformed(&self, part: Range<usize>, message: &str, help: Option<&str>) -> Error {
        self.mistake("E001", part, message, help)
    }

    /// It does not fit the model.
    pub fn unfit(&self, part: Range<usize>, message: &str, help: Option<&str>) -> Error {
        self.mistake("E090", part, message, help)
    }

    /// What the compiler said of a part that it was given by itself, with this help.
    pub fn adopt(&self, part: &Range<usize>, said: &Diagnostic, help: Option<&str>) -> Error {
        let before = self.text[part.clone()].chars().take(said.column() as usize - 1);
        let start = part.start + before.map(char::len_utf8).sum::<usize>();
        self.mistake(said.code(), start..start + said.highlight().len(), said.message(), help)
    }

    fn mistake(&self, code: &'static str, part: Range<usize>, message: &str, help: Option<&str>) -> Error {
        Error::Mistake(Box::new(text::error_in((self.name, &self.text), code, part, message, help)))
    }
}

impl Error {
    pub(crate) fn other(cause: impl Into<Cause>) -> Self {
        Self::Other(cause.into())
    }
}

/// An error, and each that lies behind it.
pub(crate) fn causes(error: &AnyError) -> impl Iterator<Item = &AnyError> {
    std::iter::successors(Some(error), |error| error.source())
}

/// An error with its causes, on one line.
pub(crate) fn words(error: &AnyError) -> String {
    let causes = causes(error).map(|error| {
        let diagnostics = error.downcast_ref::<CompileError>().map_or(&[][..], CompileError::diagnostics);
        match diagnostics.iter().find(|it| it.severity() == Severity::Error) {
            Some(first) => format!("{}:{}: {}", first.file(), first.line(), first.message()),
            None => error.to_string(),
        }
    });
    causes.collect::<Vec<_>>().join(": ")
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake(diagnostic) => diagnostic.fmt(out),
            Self::Other(cause) => cause.fmt(out),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        if let Self::Other(cause) = self { cause.source() } else { None }
    }
}
