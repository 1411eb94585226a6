//! Sources and diagnostics, decoded and worded just as the compiler does it.

pub use crate::diagnostic::{Fix, error_in, fixes, span_of, suggest};
use crate::graph::Span;
pub use crate::source::decode::decode;
use crate::{Position, Program};

/// The text of a span.
pub fn slice(program: &Program, span: Span) -> &str {
    program.texts().slice(span)
}

/// The decoded text of the first source, if there is one.
pub fn first(program: &Program) -> Option<&str> {
    (program.texts().count() > 0).then(|| program.texts().text(0))
}

/// Where a span starts.
pub fn position(program: &Program, span: Span) -> Position<'_> {
    program.position(span)
}
