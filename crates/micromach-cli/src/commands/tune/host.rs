//! The players, the compiler and the progress bar of a search.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use micromach::Program;
use micromach_native::{Compiler, Library};
use micromach_tasks::tune::Players;
use micromach_tune::{Cause, Host, Progress, Seat, Stage};

use super::Arguments;
use crate::messages;

pub struct Terminal<'a> {
    arguments: &'a Arguments,
    players: &'a Players,
    compiler: Option<Compiler>,
    bar: ProgressBar,
}

impl<'a> Terminal<'a> {
    pub fn new(arguments: &'a Arguments, players: &'a Players) -> Result<Self> {
        let compiler = arguments.native.then(Compiler::find).transpose().context("cannot use --native")?;
        let style = ProgressStyle::with_template("{msg:9} {wide_bar} {human_pos} runs, {elapsed}")?;
        let bar = messages::progress(Some(1), "runs").with_style(style);
        Ok(Self { arguments, players, compiler, bar })
    }
}

impl Host for Terminal<'_> {
    fn player(&self, name: Option<&str>, model: &Program) -> Result<Seat, Cause> {
        self.players.seat(name, model)
    }

    /// Candidates are seldom met twice, so they would only crowd the cache.
    fn build_native(&self, program: &Program) -> Option<Result<(), Cause>> {
        let compiler = self.compiler.as_ref()?;
        let library = compiler.load(&Library::source(program, Some(self.arguments.flags.policy.into())));
        Some(library.and_then(|it| it.attach(program)).context("cannot use --native").map_err(Into::into))
    }

    fn progress(&self, progress: Progress) {
        match progress {
            Progress::Began(stage, runs) => {
                self.bar.set_length(self.bar.position().saturating_add(runs));
                self.bar.set_message(match stage {
                    Stage::Descending => "narrowing",
                    Stage::Exploring => "exploring",
                    Stage::Checking => "checking",
                });
            }
            Progress::Played(runs) => self.bar.inc(runs),
        }
    }
}
