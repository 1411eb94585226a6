//! Which declaration each written name means, for editors. Compiling never does this.
//!
//! The expander goes over the text with its own scopes, but knows no values. So it takes each loop once
//! and both blocks of each `if`, and meets the names in what is never written out. The rest of each path
//! is then followed through the [`Directory`] and the tables.

mod entities;
mod link;
mod notes;
mod statements;

use std::sync::Arc;

use super::directory::Directory;
use super::{Expander, read_tables};
use crate::diagnostic::Report;
use crate::graph::{Kind, Span};
use crate::source::Texts;
use crate::syntax;
use entities::Entities;
use link::Linker;
pub(super) use notes::Notes;

/// An index into [`Names::entities`].
pub type EntityId = usize;

/// The names of a model, as far as it parses.
#[derive(Debug, Default)]
pub struct Names {
    /// All that has a name.
    pub entities: Vec<Entity>,
    /// In the order of their spans. A name that means several things, as it may behind a `ref`, has one for each.
    pub mentions: Vec<Mention>,
    /// In the order written.
    pub moves: Vec<Move>,
    /// What could stand at the cursor, if a name or a word in quotes is read there.
    pub offers: Option<Vec<EntityId>>,
    /// Whether every used file is there and the braces match, so that each name is in its right scope.
    pub is_whole: bool,
}

/// Something that has a name. A family is one, and so is all that sections declare under one name.
#[derive(Debug)]
pub struct Entity {
    /// Without subscripts.
    pub name: Arc<str>,
    /// As it was last declared.
    pub kind: EntityKind,
    /// The definition that it is declared in.
    pub within: Option<EntityId>,
    /// Its name in each declaration. A column has its header, and a row its key.
    pub declarations: Vec<Span>,
    /// Whether it is declared with subscripts.
    pub is_family: bool,
    /// Whether the final model lacks it.
    pub is_deleted: bool,
    /// Whether its name also stands in a statement that does not parse.
    pub is_doubted: bool,
}

/// What an [`Entity`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "these are the language's own terms")]
pub enum EntityKind {
    Node(Kind),
    Ref,
    Let,
    Function,
    Table,
    Instance,
    Definition,
    Unit,
    Label,
    Assertion,
    /// What a loop, a parameter or a command names.
    Local,
    Column,
    /// The key of a row, or a word that is a family's subscript.
    Key,
}

/// A written name.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// Without subscripts. A word in quotes has its quotes.
    pub span: Span,
    /// What it means.
    pub entity: EntityId,
    /// Why it stands there.
    pub role: Role,
    /// The cell that a column's name reads, if the text names its row. An empty one is the start of its row.
    pub cell: Option<Span>,
}

/// Why a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It is declared here.
    Declaration,
    /// Any other use.
    Use,
    /// A `moved` has it under its present name.
    Moved,
    /// A `moved` or a `was` has it under a name that it once had.
    Former,
}

/// A `moved` or a `was`.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// The definition that it stands in.
    pub within: Option<EntityId>,
    /// The old path.
    pub from: Span,
    /// The new path.
    pub to: Span,
}

impl Move {
    /// Whether it is written `was`.
    pub fn is_was(self) -> bool {
        self.to.source == self.from.source && self.to.start < self.from.start
    }
}

/// Closes the blocks that the text leaves open, as it does while someone types.
pub(crate) fn survey(texts: &Texts, cursor: Option<(u32, u32)>) -> Names {
    let as_written = syntax::parse(&mut Report::new(texts));
    let is_whole = as_written.as_ref().is_some_and(|tree| !tree.is_incomplete);
    let report = &mut Report::new(texts);
    let Some(written) = &as_written.or_else(|| syntax::parse_closing_blocks(report, false).0) else {
        return Names::default();
    };
    let directory = &Directory::of(written);
    let (tables, table_ids, _) = &read_tables(written, directory, report);
    let mut notes = Notes::new(cursor);
    Expander { notes: Some(&mut notes), ..Expander::new(written, directory, tables, table_ids, report) }
        .note_statements();
    let entities = Entities::of(written, directory, tables, table_ids, &notes);
    Names { is_whole, ..Linker::new(entities, &notes).finish() }
}
