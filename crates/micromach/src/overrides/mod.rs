//! Other numbers for top-level `let`s and table cells, by path.
//!
//! An override is a change to the program's texts: a further section for the `let`s, and an edit
//! for a cell. So the compiler needs to know nothing of it, and it outlasts an amendment.

mod cells;
mod numeral;
mod written;

use std::collections::BTreeMap;
use std::fmt;

use crate::diagnostic::{Severity, suggest};
use crate::graph::{Graph, LetId, Named, ScopeId};
use crate::handle::Node;
use crate::program::{CompileError, Program};
use crate::source::{Source, Texts};
use cells::Cells;
use numeral::Numeral;
pub use written::Written;

/// A number for a top-level `let` or a table's cell.
#[derive(Clone, Copy, Debug)]
pub struct Override<'a> {
    /// Such as `rate`, `price.iron`, `items[sword].price`, `items.sword.price` or `levels[3].xp`.
    pub path: &'a str,
    /// As a model writes it, such as `12`, `-0.5` or `1e400`.
    pub number: &'a str,
}

/// Why an override is refused.
#[derive(Clone, Debug)]
pub struct OverrideError {
    /// The override's place among those given.
    pub index: usize,
    /// What is wrong with it.
    pub message: String,
    /// The model's errors, if the number breaks it.
    pub cause: Option<CompileError>,
}

/// What an override changes.
enum Change {
    Let(LetId),
    Cell(Written),
}

impl Program {
    /// The same model with other numbers for constant `let`s and table cells.
    pub fn with_overrides(&self, overrides: &[Override<'_>]) -> Result<Self, OverrideError> {
        with_overrides(self, overrides)
    }
}

/// The same model with other numbers. Of two for one place, the later counts.
///
/// # Errors
/// A path leads to no top-level `let` and to no cell with a number, or a number is none or breaks the model.
pub fn with_overrides(program: &Program, overrides: &[Override<'_>]) -> Result<Program, OverrideError> {
    if overrides.is_empty() {
        return Ok(program.clone());
    }
    let (mut cells, mut changes) = (Cells::of(program), Vec::new());
    for (index, it) in overrides.iter().enumerate() {
        let refusal = |message| OverrideError { index, message, cause: None };
        let change = match cells.find(it.path) {
            Some(cell) => cell.map(Change::Cell),
            None => find_let(&program.compiled().graph, it.path).map(Change::Let),
        };
        changes.push((change.map_err(refusal)?, Numeral::read(it.number).map_err(refusal)?));
    }
    let compile = |changes: &[_]| Program::from_texts(changed_texts(program, changes));
    compile(&changes).map_err(|cause| {
        // The blame falls on the one with which this error first appears.
        let counts: Vec<_> = (1..changes.len()).collect();
        let index = counts.partition_point(|&count| {
            compile(&changes[..count]).err().is_none_or(|other| first_error(&other) != first_error(&cause))
        });
        OverrideError { index, message: "the model does not compile with it".into(), cause: Some(cause) }
    })
}

/// Whether a path starts with the name of a table.
pub fn is_in_table(program: &Program, path: &str) -> bool {
    cells::table_of(program, path).is_some()
}

fn first_error(failure: &CompileError) -> Option<(&str, &str, u32)> {
    let error = failure.diagnostics().iter().find(|it| it.severity() == Severity::Error)?;
    Some((error.code(), error.file(), error.line()))
}

fn changed_texts(program: &Program, changes: &[(Change, Numeral)]) -> Texts {
    let (mut lets, mut edits) = (BTreeMap::new(), BTreeMap::new());
    for (change, number) in changes {
        match change {
            Change::Let(id) => {
                lets.extend(program.compiled().graph.lets[*id].name.as_ref().zip(Some(number)))
            }
            Change::Cell(cell) => edits.extend([(cell.span, cell.text_of(number))]),
        }
    }
    let mut texts = program.texts().edited(&edits);
    if !lets.is_empty() {
        let section: String = lets.iter().map(|(name, number)| format!("let {name} = {number}\n")).collect();
        texts.push(Source::new("<overrides>", &section), true);
    }
    texts
}

fn find_let(graph: &Graph, path: &str) -> Result<LetId, String> {
    match find(graph, path)? {
        Named::Let(id) if graph.lets[id].scope == ScopeId::TOP => Ok(id),
        Named::Let(_) => Err(format!(
            "`{path}` is inside a definition, and only a `let` at the top level can be given a number; \
             have this one read it, or bind a `ref` to it"
        )),
        _ => Err(format!("`{path}` is neither a `let` nor a table's cell")),
    }
}

fn find(graph: &Graph, path: &str) -> Result<Named, String> {
    graph.named(Node::from_path(path).to_bits()).ok_or_else(|| {
        let lets =
            graph.lets.iter().filter(|it| it.scope == ScopeId::TOP).filter_map(|it| it.name.as_deref());
        with_hint(format!("the model has no `{path}`"), suggest(path, lets))
    })
}

fn with_hint(message: String, hint: Option<String>) -> String {
    hint.map(|hint| format!("{message}; {hint}")).unwrap_or(message)
}

impl fmt::Display for OverrideError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for OverrideError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref().map(|cause| cause as _)
    }
}
