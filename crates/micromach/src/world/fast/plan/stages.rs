//! Interleaves the top level's operations with passes over instances.
//!
//! A stage runs its batches and then its passes. What a pass finds out is known from the next stage on.

use super::schedule::{Schedule, Use};
use crate::map::Map;
use crate::world::fast::crowd::{Lottery, Pass};
use crate::world::fast::top::ops::{Batch, Op};

#[derive(Debug, Default)]
pub struct Stage {
    pub batches: Vec<Batch>,
    pub lotteries: Vec<Lottery>,
    pub passes: Vec<Pass>,
}

#[derive(Debug, Default)]
pub struct Stages {
    schedules: Vec<Schedule>,
    /// The first stage whose batches may use each thing, where that is not the first of all.
    ready: Map<Use, u32>,
}

impl Stages {
    /// The first stage that may use all of these.
    pub fn ready<'a>(&self, uses: impl IntoIterator<Item = &'a Use>) -> u32 {
        uses.into_iter().filter_map(|used| self.ready.get(used)).max().map_or(0, |&stage| stage)
    }

    /// Keeps things from being used before a stage.
    pub fn hold_until(&mut self, stage: u32, uses: &[Use]) {
        if stage > 0 {
            self.ready.extend(uses.iter().map(|&used| (used, stage)));
        }
    }

    pub fn push(&mut self, op: impl Op, reads: &[Use], writes: &[Use]) {
        let stage = self.ready(reads.iter().chain(writes));
        self.hold_until(stage, writes);
        at(&mut self.schedules, stage).push(op, reads, writes);
    }

    pub fn finish(self) -> Vec<Stage> {
        self.schedules
            .into_iter()
            .map(|schedule| Stage { batches: schedule.finish(), ..Stage::default() })
            .collect()
    }
}

/// The item for a stage, which is added if need be.
pub fn at<T: Default>(stages: &mut Vec<T>, stage: u32) -> &mut T {
    stages.resize_with(stages.len().max(stage as usize + 1), T::default);
    &mut stages[stage as usize]
}
