//! The players, the compiler and the progress bar of a search.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use micromach::Program;
use micromach_balance::{Scenario, Setup};
use micromach_native::{Compiler, Library};
use micromach_tune::{Cause, Host, Progress, Seat, Stage};

use super::Arguments;
use crate::messages;
use crate::players::PlayerName;

pub struct Terminal<'a> {
    arguments: &'a Arguments,
    compiler: Option<Compiler>,
    bar: ProgressBar,
}

impl<'a> Terminal<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Self> {
        let compiler = arguments.native.then(Compiler::find).transpose().context("cannot use --native")?;
        let style = ProgressStyle::with_template("{msg:9} {wide_bar} {human_pos} runs, {elapsed}")?;
        let bar = messages::progress(Some(1), "runs").with_style(style);
        Ok(Self { arguments, compiler, bar })
    }
}

impl Host for Terminal<'_> {
    fn player(&self, name: Option<&str>, model: &Program) -> Result<Seat, Cause> {
        let name: PlayerName = name.map_or_else(|| Ok(self.arguments.player.clone()), str::parse)?;
        let (model, script, press) = (name.prepare(model)?, name.script()?, self.arguments.flags.press);
        let scenario = move |setup: Setup| {
            let player = name.player(&setup.program, press)?;
            Ok(Scenario::new(setup, player, script.clone())?)
        };
        Ok(Seat { model, scenario: Box::new(scenario) })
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
