//! Whole steps and firings by the reference, with an observer. They leave the state that the engine would.

pub use crate::draw::{Draws, Site};
pub use crate::reference::{Change, Chooser, Ledger, Mover, Observer, Seeded, Turn};
use crate::{Argument, Error, Firing, Target, World};

/// Takes the step that [`World::step`] would, by the reference.
///
/// # Errors
/// As [`World::step`].
pub fn step(world: &mut World, observer: &mut impl Observer) -> Result<(), Error> {
    world.seeded_reference_step(observer)
}

/// [`World::fire_with`], with an observer of its waves.
///
/// # Errors
/// As [`World::fire`].
pub fn fire(
    world: &mut World,
    target: Target,
    arguments: &[Argument],
    times: u32,
    observer: &mut impl Observer,
) -> Result<Firing, Error> {
    world.fire_observed(target, arguments, times, observer)
}

/// Gives a world another seed, and leaves the rest of its state as it is.
pub fn reseed(world: &mut World, seed: u64) {
    world.state.seed = seed;
}
