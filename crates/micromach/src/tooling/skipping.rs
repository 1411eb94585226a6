//! Skipping up to a step that a tool waits for, and why `advance` has taken steps one by one.

use crate::{Error, World};

pub use crate::skip::{Cause, Claim, Hindrance, Lookout, Outlook};
pub use crate::world::MOST_SINGLE_FIRINGS;

/// Goes on by up to so many steps, and skips those that it can. It stops after the first step that reaches an `end`,
/// meets a fault or leaves the lookout due. The events of that step wait, and all earlier ones are dropped.
///
/// # Errors
/// As [`World::step`].
pub fn advance_until(world: &mut World, steps: u64, lookout: Option<&mut dyn Lookout>) -> Result<(), Error> {
    world.advance_until(steps, lookout)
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
