//! Driving the reference one choice at a time, as the analyses do. Any choices give a step that the language allows.

use super::storage::put_state;
use crate::action::Errand;
use crate::compile::ActorId;
pub use crate::eval::Asking;
use crate::reference::{Chooser, Observer, Turn};
pub use crate::reference::{Passage, Step};
use crate::state::{Row, State};
pub use crate::world::Stage;
use crate::{Argument, Error, Refusal, World};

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
    world.begin_by_reference(asking, chooser, observer)
}

/// Writes a finished step into the state.
///
/// # Errors
/// As [`World::step`].
#[inline]
pub fn commit_step(world: &mut World) -> Result<(), Error> {
    world.commit_by_reference(Asking::Step)
}

/// Forgets the step or wave under way. A firing then has no further wave.
#[inline]
pub fn abandon(world: &mut World) {
    world.scratch.ledger.put_to_sleep(world.program.compiled(), &mut world.state);
    world.scratch.ledger.clear();
}

/// Runs the actions of the step or wave that has just been committed.
///
/// # Errors
/// As [`World::step`].
#[inline]
pub fn run_actions(
    world: &mut World,
    asking: Asking,
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) -> Result<(), Error> {
    world.run_actions_by_reference(Errand::Due(asking), chooser, observer).map(drop)
}

/// Runs a fired action alone, with an argument for each parameter. Those whom it triggers are then [`woken`].
///
/// # Errors
/// As [`World::fire_with`].
pub fn fire_action(
    world: &mut World,
    actor: ActorId,
    row: Row,
    arguments: &[Argument],
    chooser: &mut impl Chooser,
    observer: &mut impl Observer,
) -> Result<Option<Refusal>, Error> {
    let node = world.program.compiled().wiring.actors[actor].node;
    world.run_actions_by_reference(Errand::Fire(node, row, arguments), chooser, observer)
}

/// Takes the waves of a firing. `first` is the fired node, or `None` after [`fire_action`]. For each wave, `run` goes
/// from [`begin`] to [`Step::finish`], and then calls [`run_actions`].
///
/// # Errors
/// As [`World::step`].
pub fn run_waves(
    world: &mut World,
    first: Option<(ActorId, Row)>,
    run: impl FnMut(&mut World, Stage) -> Result<(), Error>,
) -> Result<(), Error> {
    world.run_waves(first, run)
}

/// The actors that the next wave asks.
pub fn woken(world: &World) -> &[(ActorId, Row)] {
    &world.scratch.ledger.woken
}

/// Whether the fired node's turn, just taken, has its firing refused.
pub fn is_refused<C: Chooser, O: Observer>(step: &mut Step<'_, C, O>, turn: Turn) -> bool {
    step.setback(turn).is_some()
}
