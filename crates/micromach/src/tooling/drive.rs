//! Driving the reference one choice at a time, as the analyses do. Any choices give a step that the language allows.

use super::storage::put_state;
use crate::compile::ActorId;
pub use crate::eval::Asking;
use crate::reference::{Chooser, Observer, Turn};
pub use crate::reference::{Passage, Step};
use crate::state::{Row, State};
use crate::{Error, World};

/// A copy of a world without its watches and events, and with another memory budget.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn bare_copy(world: &World, memory_budget: u64) -> Result<World, Error> {
    let empty = State::empty(world.program.compiled(), &world.options().memory_budget(memory_budget))?;
    let mut copy = World::around(&world.program, empty, 0)?;
    copy.events.muted = true;
    copy.fit_ledger()?;
    put_state(&mut copy, &world.state)?;
    copy.rebase();
    Ok(copy)
}

/// Begins a step or wave of a [`bare_copy`], whose state has counted it already.
#[inline]
pub fn begin<'a, C: Chooser, O: Observer>(
    world: &'a mut World,
    asking: Asking,
    chooser: &'a mut C,
    observer: &'a mut O,
) -> Step<'a, C, O> {
    world.begin(asking, chooser, observer)
}

/// Writes a finished step into the state.
///
/// # Errors
/// As [`World::step`].
#[inline]
pub fn commit_step(world: &mut World) -> Result<(), Error> {
    world.commit(Asking::Step)
}

/// Forgets the step or wave under way. A firing then has no further wave.
#[inline]
pub fn abandon(world: &mut World) {
    world.scratch.ledger.put_to_sleep(world.program.compiled(), &mut world.state);
    world.scratch.ledger.clear();
}

/// Takes the waves of a firing. `run_wave` takes each from [`begin`] to [`Step::finish`].
///
/// # Errors
/// As [`World::step`].
pub fn run_waves(
    world: &mut World,
    actor: ActorId,
    row: Row,
    run_wave: impl FnMut(&mut World),
) -> Result<(), Error> {
    world.run_waves(actor, row, run_wave)
}

/// The actors that the next wave asks.
pub fn woken(world: &World) -> &[(ActorId, Row)] {
    &world.scratch.ledger.woken
}

/// Whether the fired node's turn, just taken, has its firing refused.
pub fn is_refused<C: Chooser, O: Observer>(step: &mut Step<'_, C, O>, turn: Turn) -> bool {
    step.setback(turn).is_some()
}
