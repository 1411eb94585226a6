//! The cells in which state is kept, for packing and comparing it. Nothing here checks what is written, so
//! put into a world only a state that a world of the same program has had.

pub use crate::compile::{Flag, TableLayout};
pub use crate::eval::CARRY_UNITS;
use crate::graph::TableId;
pub use crate::save::{
    checksum as save_checksum, read_number as number_in_save, with_number as save_with_number,
};
pub use crate::state::Rows;
use crate::state::State;
use crate::{Error, Policy, World};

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
    copy_state(state, state_mut(world))
}

/// Brings a world's `end`s and watches up to date with its state, in silence.
pub fn catch_up(world: &mut World) {
    world.rebase();
}

/// Lets a world go on under another policy.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn set_policy(world: &mut World, policy: Policy) -> Result<(), Error> {
    world.set_policy(policy)
}

/// A world's state, to change in ways that keep its instances and its policy.
#[inline]
pub fn state_mut(world: &mut World) -> &mut State {
    world.engine.forget();
    &mut world.state
}
