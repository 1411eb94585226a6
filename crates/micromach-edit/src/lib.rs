//! Changes the text of a model, and leaves the rest of it as its author wrote it.
//!
//! Each change is worked out on the [lossless tree](micromach::tooling::syntax), and given as [`Edit`]s.

mod edit;
mod encoding;
mod format;
pub mod gestures;
mod lines;
pub mod names;
pub mod places;
mod refusal;
pub mod rename;

pub use edit::{Edit, apply, apply_to_text};
pub use format::{FormatError, format};
pub use refusal::Refusal;
