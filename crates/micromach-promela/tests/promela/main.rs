//! The Promela export. The tests that run SPIN are ignored by default; `.ci/spin` runs them.

mod reachable;
mod reference;
mod searches;
mod spin;
mod text;
