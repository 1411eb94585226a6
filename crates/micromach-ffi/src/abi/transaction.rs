//! Transactions
//!
//! The calls between `mm_world_begin` and `mm_world_commit` stand together, and `mm_world_undo` takes them all back.
//! Meanwhile the world reads as they have left it, and a poll gives no event. Load, reload, reset, restore and a
//! second begin give `MM_ERROR_IN_TRANSACTION`.

use super::*;
use crate::boundary::on_world;

/// Opens a transaction. A world's first makes room for a copy of its state, and so may the next after a reserve has
/// grown. No other allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_begin(world: *mut mm_world) -> mm_status {
    on_world(world, |world| Ok(world.core.begin()?))
}

/// Makes the transaction stand. Its events can now be polled, with one change for each watched value. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_commit(world: *mut mm_world) -> mm_status {
    on_world(world, |world| Ok(world.core.commit()?))
}

/// Puts the state, the totals, the faults and what is parked back as they were at `mm_world_begin`, and leaves no event. The
/// handles of instances that began since are void. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_undo(world: *mut mm_world) -> mm_status {
    on_world(world, |world| Ok(world.core.undo()?))
}
