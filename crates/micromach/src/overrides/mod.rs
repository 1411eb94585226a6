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
use crate::source::{Role, Source, Texts};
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
#[non_exhaustive]
pub struct OverrideError {
    /// The override's place among those given.
    pub index: usize,
    /// Its path.
    pub path: String,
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
    /// The same model with other numbers for constant `let`s of the top level and for table cells, as a server sends
    /// them. It has the fingerprint of the files with those edits. Of two for one place, the later counts.
    ///
    /// ```
    /// # use micromach::{Override, Program, Source};
    /// let program = Program::compile(&[Source::new("mine.mm", "let rate = 2  pool gold at rate")])?;
    /// let weekend = program.with_overrides(&[Override { path: "rate", number: "4" }])?;
    /// assert_ne!(weekend.fingerprint(), program.fingerprint());
    ///
    /// let error = program.with_overrides(&[Override { path: "rat", number: "4" }]).unwrap_err();
    /// assert_eq!(error.to_string(), "cannot override `rat`: the model has no `rat`; did you mean `rate`?");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A path leads to neither, or a number is none or breaks the model.
    pub fn with_overrides(&self, overrides: &[Override<'_>]) -> Result<Self, OverrideError> {
        let graph = &self.compiled().graph;
        let is_formula = |path| match graph.named(Node::from_path(path).0) {
            Some(Named::Let(id)) => graph.exprs.constant(graph.lets[id].body).is_none(),
            _ => false,
        };
        match overrides.iter().position(|it| is_formula(it.path)) {
            Some(index) => {
                let message = "it is a formula of the state, and only a constant can be given another number";
                Err(OverrideError::new(overrides, index, message.into(), None))
            }
            None => with_overrides(self, overrides),
        }
    }
}

/// [`Program::with_overrides`], which may also put a number in place of a formula, as a designer's experiment does.
///
/// # Errors
/// A path leads to no top-level `let` and to no cell with a number, or a number is none or breaks the model.
pub fn with_overrides(program: &Program, overrides: &[Override<'_>]) -> Result<Program, OverrideError> {
    if overrides.is_empty() {
        return Ok(program.clone());
    }
    let (mut cells, mut changes) = (Cells::of(program), Vec::new());
    for (index, it) in overrides.iter().enumerate() {
        let refusal = |message| OverrideError::new(overrides, index, message, None);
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
        OverrideError::new(overrides, index, "the model does not compile with it".into(), Some(cause))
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
        texts.push_as(Source::new("<overrides>", &section), Role::Overrides);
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

impl OverrideError {
    fn new(overrides: &[Override<'_>], index: usize, message: String, cause: Option<CompileError>) -> Self {
        Self { index, path: overrides[index].path.into(), message, cause }
    }
}

/// The path and the message, and then the model's errors.
impl fmt::Display for OverrideError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "cannot override `{}`: {}", self.path, self.message)?;
        self.cause.iter().try_for_each(|cause| write!(out, "\n{cause}"))
    }
}

impl std::error::Error for OverrideError {}
