//! A Micro-Machinations runtime.

mod diagnostic;
mod graph;
mod hash;
mod number;
mod source;

pub use diagnostic::{Diagnostic, Severity};
pub use source::Source;
