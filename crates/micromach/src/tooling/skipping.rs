//! Why `advance` has taken steps one by one.

use crate::World;

pub use crate::skip::{Cause, Hindrance};

/// What has kept a world's calls of `advance` stepping, each with about how many steps it has cost. The worst is first.
pub fn causes(world: &World) -> Vec<(Cause, u64)> {
    let mut causes: Vec<_> = world.scratch.skipper.pace.tally.entries().collect();
    causes.sort_by_key(|&(_, steps)| std::cmp::Reverse(steps));
    causes
}

/// Has `advance` try to skip after every step that it takes, whatever that costs. No result changes.
pub fn insist(world: &mut World) {
    world.scratch.skipper.pace.insists = true;
}
