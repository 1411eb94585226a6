//! The lossless tree, and the edits that stand on it alone.

mod bytes;
mod fixes;
mod format;
mod places;
mod samples;
mod style;
mod tree;

use micromach::tooling::syntax::Syntax;
use micromach::{Diagnostic, Program, Source};

fn parse(text: &str) -> Syntax {
    Syntax::parse(&[Source::new("model.mm", text)])
}

fn diagnostics(sources: &[Source<'_>]) -> Vec<Diagnostic> {
    Program::compile(sources).map_or_else(|error| error.diagnostics().to_vec(), |it| it.warnings().to_vec())
}

fn tidy(text: &str) -> Option<String> {
    let edits = match micromach_edit::format(Source::new("model.mm", text)) {
        Err(micromach_edit::FormatError::Syntax(_)) => return None,
        edits => edits.unwrap_or_else(|error| panic!("{error}:\n{text}")),
    };
    Some(micromach_edit::apply_to_text(0, text, &edits))
}
