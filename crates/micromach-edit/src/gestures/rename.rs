//! Renaming what a statement declares.

use micromach::tooling::syntax::NodeKind;

use super::{At, Drawing, Refusal, refuse, sources, tree};
use crate::names::Index;
use crate::rename::{self, Subject};

/// An old name and a new one, by which a running game's state can follow a rename.
#[derive(Clone, Debug)]
pub struct Renaming {
    definitions: Vec<String>,
    old: String,
    new: String,
}

impl Renaming {
    /// The way back.
    pub fn reversed(self) -> Self {
        Self { old: self.new, new: self.old, ..self }
    }

    /// Its `moved`, for a further section of the model.
    pub fn statement(&self) -> String {
        let moved = format!("moved {} to {}", self.old, self.new);
        self.definitions.iter().rfold(moved, |inner, definition| format!("{definition} {{ {inner} }}"))
    }
}

impl Drawing {
    /// Renames what a statement declares, wherever it is named, and writes the `moved` that keeps saves.
    ///
    /// # Errors
    /// Those of [`rename::rename`].
    pub fn rename(&self, at: At, new: &str) -> Result<(Self, Renaming), Refusal> {
        let (statement, new) = (self.statement(at)?, new.trim());
        let Some(name) = statement.child(NodeKind::Name) else { return refuse("it has no name") };
        let (index, At { file, offset }) = (Index::new(&sources(&self.files)), At::of(name));
        let edits = rename::rename(&index, Subject::At { file, offset }, new)?;
        let mut renamed = self.edited(&edits, Some(At::of(name)))?;
        renamed.subject = renamed.subject.and_then(|at| tree::statement_at(&renamed.syntax, at)).map(At::of);
        let definitions = tree::definitions(statement).into_iter().map(String::from).collect();
        Ok((renamed, Renaming { definitions, old: tree::first_word(name).into(), new: new.into() }))
    }
}
