//! Turns a Machinations diagram into a model.
//!
//! Two readers, for the Flash tool's XML and for machinations.io's, give one neutral diagram. The translator
//! writes statements for that, with a note wherever the meaning may differ or something is left out.

mod diagram;
mod expr;
mod formula;
mod label;
mod layout;
mod model;
mod names;
mod read;
mod script;
mod stamp;
mod translate;

use std::fmt;

use micromach::{Program, Severity, Source};

pub use stamp::is_unedited;

/// The most text that a diagram may have.
pub const MOST_BYTES: usize = 64 << 20;

/// A diagram, as a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    /// The model's text, which compiles.
    pub model: String,
    /// Each node's id in the file, and its path in the model. In a Flash file, the id is the node's
    /// position among all elements, from 0.
    pub paths: Vec<(String, String)>,
    /// Where the meaning may differ, or something is left out.
    pub notes: Vec<Note>,
}

/// One of the model's `// Note:` comments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The comment's line, from 1. It stands above what it is about.
    pub line: u32,
    /// What it says.
    pub text: String,
}

/// Why a file cannot be imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: String,
    cause: String,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "cannot import `{}`: {}", self.file, self.cause)
    }
}

impl std::error::Error for Error {}

/// Imports the content of a file, which errors call `name`.
pub fn import(name: &str, bytes: &[u8]) -> Result<Imported, Error> {
    let refuse = |cause| Error { file: name.into(), cause };
    let diagram = read::diagram(bytes).map_err(refuse)?;
    let (model, paths) = translate::translate(&diagram);
    let model = model.text();
    check(&model).map_err(refuse)?;
    let edits =
        micromach_edit::format(Source::new("model", &model)).map_err(|why| refuse(why.to_string()))?;
    let model = stamp::stamped(&micromach_edit::apply_to_text(0, &model, &edits));
    Ok(Imported { notes: model::notes_in(&model), model, paths })
}

/// A large enough diagram makes a model that is beyond the language's limits.
fn check(model: &str) -> Result<(), String> {
    let Err(failure) = Program::compile(&[Source::new("model", model)]) else { return Ok(()) };
    let errors = failure.diagnostics().iter().filter(|it| it.severity() == Severity::Error);
    let first: String =
        errors.take(1).map(|it| format!(": {}, in `{}`", it.message(), it.source_line().trim())).collect();
    Err(format!("its model would not compile{first}"))
}
