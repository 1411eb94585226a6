//! The `micromach` command.

mod arguments;
mod commands;
mod exit;
mod grid;
mod input;
mod messages;
mod native;
mod output;
mod search;
mod sides;
mod study;

use std::process::ExitCode;

use clap::Parser;

/// Check, run, balance and verify game economies written in Micro-Machinations.
#[derive(Parser)]
#[command(name = "micromach", version, after_help = exit::HELP)]
struct CommandLine {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    CommandLine::parse().command.run().unwrap_or_else(|error| exit::report(&error)).into()
}
