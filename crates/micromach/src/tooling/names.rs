//! What an editor needs of a model that may have errors: which declaration each written name means.

use crate::graph::Graph;
pub use crate::model::survey::{Entity, EntityId, EntityKind, Mention, Move, Names, Role};
use crate::source::Texts;
use crate::source::names::{MODEL_ENDINGS, TABLE_ENDINGS, has_ending, resolve};
use crate::{Diagnostic, Source, model};

/// The diagnostics of [`crate::Program::compile`], and as much of the graph as errors leave.
/// Such a graph can be shown, and never run. A `let` with an error has the first expression as its body.
pub fn draft(sources: &[Source<'_>]) -> (Option<Graph>, Vec<Diagnostic>) {
    model::draft(&Texts::of(sources))
}

/// The same graph for a text whose blocks lack a `}`, with their ends guessed from the indentation.
pub fn draft_closed(sources: &[Source<'_>]) -> Option<Graph> {
    model::draft_closed(&Texts::of(sources))
}

/// The names of a model. The cursor is the place of a source, and an offset in its decoded text.
pub fn survey(sources: &[Source<'_>], cursor: Option<(usize, usize)>) -> Names {
    model::survey::survey(&Texts::of(sources), cursor.map(|(source, at)| (source as u32, at as u32)))
}

/// The source that a `use` or a `table` in the source `asker` means by `written`.
pub fn file_named(asker: &str, written: &str) -> Option<String> {
    resolve(asker, written, if is_table_file(written) { TABLE_ENDINGS } else { MODEL_ENDINGS }).ok()
}

/// Whether a source of this name is a table.
pub fn is_table_file(name: &str) -> bool {
    has_ending(name, TABLE_ENDINGS)
}

/// Whether a source of this name can be used by another.
pub fn is_model_file(name: &str) -> bool {
    has_ending(name, MODEL_ENDINGS)
}

/// Whether a text is one name, or one reserved word.
pub fn is_word(text: &str) -> bool {
    crate::syntax::is_name(text)
}

/// Whether a word can never be a name.
pub fn is_reserved(word: &str) -> bool {
    crate::syntax::is_reserved(word)
}

/// The language's functions, each with its parameters.
pub fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    crate::syntax::BUILTINS.iter().map(|builtin| (builtin.name, builtin.usage))
}
