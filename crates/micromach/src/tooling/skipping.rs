//! Skipping up to a step that a tool waits for, and why `advance` has taken steps one by one.

use crate::{Error, World};

pub use crate::skip::{Cause, Claim, Hindrance, Lookout, Outlook};
pub use crate::world::{MOST_SINGLE_FIRINGS, Stop};

/// Goes on by up to so many steps, and skips those that it can. It stops after the first step that reaches an `end`,
/// meets a fault, leaves the lookout due or is stopped. The events of that step wait, and all earlier ones are dropped.
///
/// # Errors
/// As [`World::step`].
pub fn advance_until(
    world: &mut World,
    steps: u64,
    lookout: Option<&mut dyn Lookout>,
    stop: Stop<'_>,
) -> Result<(), Error> {
    world.advance_until(steps, lookout, stop)
}

/// [`World::advance`], which also ends early once it is stopped.
///
/// # Errors
/// As [`World::step`].
pub fn advance_unless(world: &mut World, steps: u64, work: u64, stop: Stop<'_>) -> Result<u64, Error> {
    world.advance_unless(steps, work, stop)
}

/// A world as it stands, for a [`Lookout`] to judge.
pub fn present(world: &mut World) -> impl Outlook {
    world.present()
}

/// What has kept a world's calls of `advance` stepping, each with about how many steps it has cost. The worst is first.
pub fn causes(world: &World) -> Vec<(Cause, u64)> {
    let mut causes: Vec<_> = world.scratch.skipper.pace.tally.entries().collect();
    causes.sort_by_key(|&(_, steps)| std::cmp::Reverse(steps));
    causes
}

/// How many of a world's firings have been taken in bulk, and so have cost next to nothing. It wraps.
pub fn firings_in_bulk(world: &World) -> u64 {
    world.scratch.firings_in_bulk
}

/// Has `advance` try to skip after every step that it takes, whatever that costs. No result changes.
pub fn insist(world: &mut World) {
    world.scratch.skipper.pace.insists = true;
}

/// What a step would cost now, as [`World::advance`] counts work.
#[inline]
pub fn work_of_a_step(world: &World) -> u64 {
    world.work_of_a_step()
}
