//! The `micromach` command, run as a user would run it. Each command has a module.

mod check;
mod run;
mod support;
