//! What an editor needs of a model that may have errors: which declaration each written name means.

pub use crate::model::draft;
pub use crate::model::survey::{Entity, EntityId, EntityKind, Mention, Move, Names, Role, survey};
pub use crate::source::Texts;
use crate::source::names::{MODEL_ENDINGS, TABLE_ENDINGS, has_ending, resolve};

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

/// The language's functions, each with its parameters.
pub fn functions() -> impl Iterator<Item = (&'static str, &'static str)> {
    crate::syntax::BUILTINS.iter().map(|builtin| (builtin.name, builtin.usage))
}
