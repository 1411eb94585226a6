//! Other numbers for top-level `let`s and table cells, and where such numbers are written.

pub use crate::overrides::{Written, is_in_table, with_overrides};
