//! Searches whose answers are known.

mod answers;
mod misses;
mod mistakes;
mod support;
mod writing;
