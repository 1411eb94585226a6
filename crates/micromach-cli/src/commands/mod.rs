//! The subcommands, a module each.

mod balance;
mod check;
mod export;
mod fmt;
mod import;
mod lsp;
mod play;
mod questions;
mod replay;
mod run;
mod solve;
mod tune;
mod verify;

use anyhow::Result;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report all of a model's errors and warnings
    Check(check::Arguments),
    /// Put files into the one tidy style
    Fmt(fmt::Arguments),
    /// Play a model and print its state, step by step
    Run(run::Arguments),
    /// Play a model many times, and sum up its values and outcomes
    Balance(balance::Arguments),
    /// Find the numbers with which a model meets some goals
    Tune(tune::Arguments),
    /// Find the shortest way to a goal, or a strategy against an opponent
    Solve(solve::Arguments),
    /// Try every play, to find a violated assertion or an exploit
    Verify(verify::Arguments),
    /// Check that a trace is a play that the model allows
    Replay(replay::Arguments),
    /// Play a model on its diagram, in a browser
    Play(play::Arguments),
    /// Ask what can or must happen, in temporal logic
    Query(questions::query::Arguments),
    /// Draw all that a few expressions can do
    View(questions::view::Arguments),
    /// Find out whether an edit has changed the game
    Compare(questions::compare::Arguments),
    /// Write a model as a diagram, as C, as constants for a game, or for another tool
    Export(export::Arguments),
    /// Turn a Machinations diagram into a model
    Import(import::Arguments),
    /// Serve an editor: errors as you type, completion, rename and more
    Lsp(lsp::Arguments),
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Check(arguments) => check::run(&arguments),
            Self::Fmt(arguments) => fmt::run(&arguments),
            Self::Run(arguments) => run::run(&arguments),
            Self::Balance(arguments) => balance::run(&arguments),
            Self::Tune(arguments) => tune::run(&arguments),
            Self::Solve(arguments) => solve::run(&arguments),
            Self::Verify(arguments) => verify::run(&arguments),
            Self::Replay(arguments) => replay::run(&arguments),
            Self::Lsp(_) => lsp::run(),
            Self::Play(arguments) => play::run(&arguments),
            Self::Query(arguments) => questions::query::run(&arguments),
            Self::View(arguments) => questions::view::run(&arguments),
            Self::Compare(arguments) => questions::compare::run(&arguments),
            Self::Export(arguments) => export::run(&arguments),
            Self::Import(arguments) => import::run(&arguments),
        }
    }
}
