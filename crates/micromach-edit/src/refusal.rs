//! Why a change is not made.

use std::fmt;

use micromach::{CompileError, Severity};

/// Why a gesture or a rename cannot be made, in words for the author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub(crate) String);

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

impl From<CompileError> for Refusal {
    fn from(error: CompileError) -> Self {
        let first = error.diagnostics().iter().find(|it| it.severity() == Severity::Error);
        Self(first.map_or_else(String::new, |it| match it.help() {
            Some(help) => format!("{}: {help}", it.message()),
            None => it.message().into(),
        }))
    }
}
