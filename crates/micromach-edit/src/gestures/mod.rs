//! What a designer does in a diagram, as the smallest change to the text.
//!
//! A gesture starts from a model that compiles, and ends in one, or is refused with the reason. It never
//! removes a comment.

mod add;
mod connect;
mod delete;
mod layout;
mod parts;
mod rename;
mod tree;
mod typed;

use micromach::tooling::graph::{Graph, ScopeId};
use micromach::tooling::model;
use micromach::tooling::syntax::{Node, Syntax};
use micromach::{CompileError, Program, Source};

pub use add::Addition;
pub use connect::Line;
pub use parts::{Parts, parts};
pub use rename::Renaming;
pub(crate) use tree::outside_loops;
pub use tree::statement_at;

use crate::places::{self, Place};
use crate::{Edit, Refusal, apply};

/// A byte in the decoded text of one of a model's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    /// The file's place among the sources.
    pub file: usize,
    /// The byte.
    pub offset: usize,
}

fn refuse<T>(reason: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(reason.into()))
}

/// A model that compiles. Each gesture gives a new one.
pub struct Drawing {
    files: Vec<(String, Vec<u8>)>,
    home: usize,
    syntax: Syntax,
    program: Program,
    subject: Option<At>,
}

impl Drawing {
    /// Takes the names and bytes of all the sources. What is drawn at the top level goes into the file `home`,
    /// unless it belongs beside something in another.
    ///
    /// # Errors
    /// The model's.
    pub fn new(files: Vec<(String, Vec<u8>)>, home: usize) -> Result<Self, CompileError> {
        let (syntax, program) = Syntax::compile(&sources(&files));
        Ok(Self { home, syntax, program: program?, files, subject: None })
    }

    /// The names and bytes of the sources.
    pub fn files(&self) -> &[(String, Vec<u8>)] {
        &self.files
    }

    /// Their trees.
    pub fn syntax(&self) -> &Syntax {
        &self.syntax
    }

    /// The statement that the last gesture has made or changed.
    pub fn subject(&self) -> Option<At> {
        self.subject
    }

    /// Gives nodes these places.
    ///
    /// # Errors
    /// If the model would grow beyond its limit.
    pub fn place(&self, places: &[Place]) -> Result<Self, Refusal> {
        let edits = places::set(self.syntax.file(0), places);
        Ok(self.edited(&edits, self.subject)?)
    }

    fn graph(&self) -> &Graph {
        &model::compiled(&self.program).graph
    }

    /// That of the top level is empty.
    fn path_of(&self, scope: ScopeId) -> String {
        let scope = &self.graph().scopes[scope];
        self.graph().path(scope.parent, &scope.name)
    }

    fn statement(&self, at: At) -> Result<Node<'_>, Refusal> {
        statement_at(&self.syntax, at).map_or_else(|| refuse("nothing is written there"), Ok)
    }

    /// The model after some edits. `subject` is a place before them.
    fn edited(&self, edits: &[Edit], subject: Option<At>) -> Result<Self, CompileError> {
        let edit =
            |(index, (name, bytes)): (usize, &(String, Vec<u8>))| (name.clone(), apply(index, bytes, edits));
        let drawing = Self::new(self.files.iter().enumerate().map(edit).collect(), self.home)?;
        let subject = subject.map(|At { file, offset }| {
            let before = edits.iter().filter(|it| it.file == file && it.range.start < offset);
            let (added, removed) = before.fold((0, 0), |(added, removed), it| {
                (added + it.text.len(), removed + it.range.end.min(offset) - it.range.start)
            });
            At { file, offset: offset + added - removed }
        });
        Ok(Self { subject, ..drawing })
    }

    /// The model with a new statement, which becomes the subject.
    fn with_statement(&self, edit: Edit) -> Result<Self, Refusal> {
        let offset = edit.range.start + edit.text.len() - edit.text.trim_start().len();
        let subject = Some(At { file: edit.file, offset });
        Self { subject, ..self.edited(&[edit], None)? }.expecting(self.count() + 1)
    }

    /// Nothing but space parts statements, so a word can run into its neighbour.
    fn expecting(self, count: usize) -> Result<Self, Refusal> {
        match self.count() == count {
            true => Ok(self),
            false => refuse("that would change how the text around it is read: make this change in the text"),
        }
    }

    fn count(&self) -> usize {
        tree::statements(&self.syntax).count()
    }
}

fn sources(files: &[(String, Vec<u8>)]) -> Vec<Source<'_>> {
    files.iter().map(|(name, bytes)| Source::new(name, bytes)).collect()
}
