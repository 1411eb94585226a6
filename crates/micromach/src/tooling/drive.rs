//! Driving the reference step from outside, one choice at a time, as the analyses do.

use super::{ActorId, Asking, Chooser, Observer, Row, State, Step};
use crate::graph::TableId;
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

/// A copy of a world's state, without its reserves.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn copy_of_state(world: &World) -> Result<State, Error> {
    let mut copy = State::empty(world.program.compiled(), &world.options())?;
    copy_state(&world.state, &mut copy)?;
    Ok(copy)
}

/// Makes `to` equal to `from`, but for its seed, policy and budget. Both are of one program.
///
/// # Errors
/// [`Error::OutOfMemory`].
#[inline]
pub fn copy_state(from: &State, to: &mut State) -> Result<(), Error> {
    (to.step, to.waves) = (from.step, from.waves);
    from.tables.iter().zip(to.tables.iter_mut()).try_for_each(|(from, to)| to.take_rows_of(from))
}

/// Gives an instance table of a state that is in no world so many blank rows.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn blank_rows(state: &mut State, table: TableId, len: u32) -> Result<(), Error> {
    let rows = &mut state.tables[table];
    rows.reserve(len.into())?;
    rows.len = len;
    rows.blank(0..len);
    Ok(())
}

/// [`copy_state`] into a world. Its `end`s and watches lag behind until [`catch_up`].
///
/// # Errors
/// [`Error::OutOfMemory`].
#[inline]
pub fn put_state(world: &mut World, state: &State) -> Result<(), Error> {
    for (table, rows) in state.tables.entries().skip(1) {
        world.reserve_rows(table, rows.len.into())?;
    }
    copy_state(state, &mut world.state)
}

/// Brings a world's `end`s and watches up to date with its state, in silence.
pub fn catch_up(world: &mut World) {
    world.rebase();
}

/// A world's state, to change in ways that keep its instances.
#[inline]
pub fn state_mut(world: &mut World) -> &mut State {
    &mut world.state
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
pub fn is_refused<C: Chooser, O: Observer>(step: &mut Step<'_, C, O>, turn: super::Turn) -> bool {
    step.setback(turn).is_some()
}
