//! What the C ABI needs to turn every refusal of memory into an error.

pub use crate::memory::{Boxed, collect, push, room_for_one, text, try_collect};
use crate::{Error, Program, Report, World};

/// Does now all the compiling that a program leaves until it is needed, as that cannot survive a refusal.
pub fn finish_compiling(program: &Program) {
    program.finish_compiling();
}

/// The world that [`World::load`] would put in this one's place.
///
/// # Errors
/// As [`World::load`].
pub fn loaded(world: &World, save: &[u8]) -> Result<(World, Report), Error> {
    world.loaded(save)
}

/// The world that [`World::reload`] would put in this one's place.
///
/// # Errors
/// As [`World::reload`].
pub fn reloaded(world: &mut World, program: &Program) -> Result<(World, Report), Error> {
    world.reloaded(program)
}
