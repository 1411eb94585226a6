//! The flags that `balance` and `tune` share, which say how their many runs are played.

use std::num::NonZero;

use micromach::Options;
use micromach_balance::Study;

use crate::arguments::{self, PolicyName, PressName};

#[derive(clap::Args)]
pub struct StudyFlags {
    /// The first run's seed; each further run has the next
    #[arg(long, value_name = "N", default_value = "0", value_parser = arguments::whole::<u64>)]
    pub seed: u64,
    /// How competition is settled
    #[arg(long, default_value = "fair")]
    pub policy: PolicyName,
    /// How `random` and `priority` press a button
    #[arg(long, default_value = "fire")]
    pub press: PressName,
    /// How many threads play; the results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = arguments::positive::<u16>)]
    threads: Option<u16>,
    /// The most that the state of one run may take, such as 64M
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = arguments::size)]
    pub memory_budget: u64,
}

impl StudyFlags {
    /// It reads only the last values.
    pub fn study(&self, runs: u64, steps: u64) -> Study {
        let usual = Study::new(runs, steps);
        Study {
            options: Options::default()
                .seed(self.seed)
                .policy(self.policy.into())
                .memory_budget(self.memory_budget),
            threads: self.threads.and_then(|threads| NonZero::new(threads.into())).unwrap_or(usual.threads),
            ..usual
        }
    }
}
