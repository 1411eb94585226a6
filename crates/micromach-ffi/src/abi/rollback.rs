//! Rollback
//!
//! A snapshot is a quick copy of the state, for the same program under the same release of the library.

use std::ffi::c_void;

use super::*;
use crate::boundary::{Buffer, Out, bytes, on_any_world, on_world};

/// Copies the state. Its size grows with the instances that are alive, and with the batches in delays of over
/// 64 steps. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_snapshot(
    world: *mut mm_world,
    buffer: *mut c_void,
    capacity: u64,
    size: *mut u64,
) -> mm_status {
    on_world(world, |world| {
        let mut out = Buffer::new(buffer, capacity, Out::required(size, "size")?)?;
        world.core.snapshot(out.claim(world.core.snapshot_size())?)?;
        Ok(())
    })
}

/// Goes back to a snapshot, or fails and changes nothing. Bytes after its end are ignored. Watches and
/// reserves stay, and the queue of events is emptied. Never allocates, unless the world is poisoned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_restore(
    world: *mut mm_world,
    snapshot: *const c_void,
    size: u64,
) -> mm_status {
    on_any_world(world, |world| {
        let snapshot = bytes(snapshot, size, ["snapshot", "size"])?;
        if world.poisoned {
            // A panic may have left scratch space in use, and a clone has its own.
            let mut fresh = world.core.try_clone()?;
            fresh.restore(snapshot)?;
            world.core = fresh;
        } else {
            world.core.restore(snapshot)?;
        }
        world.replaced();
        Ok(())
    })
}

/// A hash of the state that is the same on every platform. Tags, watches and events have no part in it.
/// Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_hash(world: *mut mm_world, hash: *mut u64) -> mm_status {
    on_world(world, |world| Out::required(hash, "hash")?.put(world.core.state_hash()))
}
