//! Interleaves the top level's operations with passes over instances.
//!
//! A stage runs its batches and then its passes. What a pass finds out is known from the next stage on.

use super::schedule::{Schedule, Use};
use crate::world::fast::crowd::{Lottery, Pass};
use crate::world::fast::top::ops::{Batch, Op};

#[derive(Debug, Default)]
pub struct Stage {
    pub batches: Vec<Batch>,
    pub lotteries: Vec<Lottery>,
    pub passes: Vec<Pass>,
}

/// Keeps order only between operations that depend on one another. Whatever is read after it is written
/// must not be written again.
#[derive(Debug, Default)]
pub struct Stages {
    schedules: Vec<Schedule>,
    /// The first batch that may use each thing.
    ready: Vec<Position>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    stage: u32,
    batch: u32,
}

impl Stages {
    /// The first stage that may use all of these.
    pub fn ready(&self, uses: &[Use]) -> u32 {
        self.earliest(uses).stage
    }

    /// Keeps things from being used before a stage.
    pub fn hold_until(&mut self, stage: u32, uses: &[Use]) {
        self.hold(Position { stage, batch: 0 }, uses);
    }

    pub fn push(&mut self, op: impl Op, reads: &[Use], writes: &[Use]) {
        let Position { stage, batch } = self.earliest(reads).max(self.earliest(writes));
        let batch = at(&mut self.schedules, stage).push(op, batch);
        self.hold(Position { stage, batch }, writes);
    }

    #[inline(never)]
    fn earliest(&self, uses: &[Use]) -> Position {
        uses.iter().filter_map(|used| self.ready.get(used.0 as usize)).copied().max().unwrap_or_default()
    }

    #[inline(never)]
    fn hold(&mut self, until: Position, uses: &[Use]) {
        for used in uses {
            let ready = at(&mut self.ready, used.0);
            *ready = until.max(*ready);
        }
    }

    pub fn finish(self) -> Vec<Stage> {
        self.schedules
            .into_iter()
            .map(|schedule| Stage { batches: schedule.finish(), ..Stage::default() })
            .collect()
    }
}

/// The item at an index, which is added if need be.
pub fn at<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    items.resize_with(items.len().max(index as usize + 1), T::default);
    &mut items[index as usize]
}
