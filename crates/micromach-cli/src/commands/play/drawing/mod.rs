//! Changing the model from the page. `web/page/drawing/protocol.d.ts` describes the questions and answers.

mod change;
mod desk;
mod document;
mod gesture;
mod reach;
mod typing;
mod undo;

use micromach::tooling::syntax::Syntax;
use micromach_edit::gestures::At;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use change::Change;
pub use desk::Desk;

/// A file is named by its place among the sources of a version, and never by a path.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    Open,
    /// The colours and diagnostics of a text that is not saved yet.
    Check {
        version: String,
        file: usize,
        text: String,
    },
    Inspect {
        version: String,
        file: usize,
        offset: usize,
        counts_bytes: bool,
    },
    Merge {
        base: String,
        typed: String,
        saved: String,
    },
    Change {
        version: String,
        change: Change,
    },
}

impl Question {
    pub fn answer(self, shared: &Shared) -> Value {
        // What only reads lets go of the desk at once.
        let document =
            |version: &str| Some(shared.desk().document.clone()).filter(|it| it.version == version);
        match self {
            Self::Open => shared.desk().texts(),
            Self::Check { version, file, text } => {
                json!(document(&version).and_then(|it| typing::check(&it, file, &text)))
            }
            Self::Inspect { version, file, offset, counts_bytes } => {
                json!(document(&version).and_then(|it| {
                    let syntax = Syntax::parse(&it.sources());
                    let text = syntax.files().nth(file)?.text();
                    let offset = if counts_bytes { offset } else { typing::bytes_before(text, offset) };
                    gesture::selection(&syntax, At { file, offset })
                }))
            }
            Self::Merge { base, typed, saved } => typing::merge(&base, &typed, &saved),
            Self::Change { version, change } => change.answer(&version, shared),
        }
    }
}
