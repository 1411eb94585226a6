//! The `micromach` command, run as a user would run it. Each command has a module.

mod actions;
mod balance;
mod cases;
mod check;
mod currencies;
#[cfg(unix)]
mod docs;
mod examples;
mod fmt;
mod import;
mod lsp;
#[cfg(unix)]
mod names;
#[cfg(unix)]
mod native;
mod personas;
mod play;
mod play_edits;
mod questions;
mod refused_draws;
mod run;
mod run_saves;
mod solve;
mod sources;
mod support;
mod tune;
mod verify;
mod verify_actions;
mod verify_proofs;
