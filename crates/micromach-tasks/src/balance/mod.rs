//! Many runs, for each player and swept value.

mod json;
mod lineup;
mod report;
mod variants;

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use micromach::Program;
use micromach_balance::{Milestone, Press, Study, Sweep, Tuning, with_currencies};

pub(crate) use self::json::reading;
pub use self::lineup::Lineup;
pub use self::report::{Case, Kind, Report};
pub use self::variants::Variant;
use crate::players::PlayerName;
use crate::words::Wording;

/// Unless it is asked otherwise, values are read at most so many times after step 0.
const READINGS: u64 = 100;

/// The options of `balance`.
pub struct Request {
    /// The files from which `micromach run` would read the same model; none if there are no such.
    pub files: Vec<PathBuf>,
    /// How each variant is played.
    pub study: Study,
    /// How `random` and `priority` press.
    pub press: Press,
    /// At least one.
    pub players: Vec<PlayerName>,
    /// The expressions to follow; with none, every pool is.
    pub watch: Vec<String>,
    /// What to time.
    pub milestones: Vec<Milestone>,
    /// The pools whose sources and sinks are counted.
    pub currencies: Vec<String>,
    /// Every combination of their values is played.
    pub sweeps: Vec<Sweep>,
    /// What all variants share.
    pub tune: Vec<Tuning>,
    /// How messages name options.
    pub wording: Wording,
}

impl Request {
    /// The same, with values read every so many steps, or only at the last, or else at a round interval.
    pub fn reading(mut self, every: Option<u64>, only_final: bool) -> Self {
        let every = every.unwrap_or_else(|| round_interval(self.study.steps));
        self.study.every = NonZero::new(every).filter(|_| !only_final);
        self
    }

    /// The model with the totals of its currencies, for [`Self::variants`].
    pub fn prepare(&self, model: &Program) -> Result<Program> {
        Ok(with_currencies(model, &self.currencies, |name| self.wording.text("currency", name))?)
    }
}

/// The least of 1, 2, 5, 10, 20… that gives few enough readings.
fn round_interval(steps: u64) -> u64 {
    let mut round = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    round.find(|&interval| steps.div_ceil(interval) <= READINGS).unwrap_or(steps)
}
