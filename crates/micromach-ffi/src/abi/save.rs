//! Saving and reloading
//!
//! Load and reload carry state over to another version of the model by path. They are all or nothing: after
//! a failure the world is as it was. Their `report` is optional, and lists what changed.

use std::ffi::c_void;

use micromach::Report;

use super::*;
use crate::boundary::{Buffer, Out, bytes, on_any_world, on_world};

/// Writes the state as bytes that any platform, and any later version of the model or the library, can load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_save(
    world: *mut mm_world,
    buffer: *mut c_void,
    capacity: u64,
    size: *mut u64,
) -> mm_status {
    on_world(world, |world| {
        let mut out = Buffer::new(buffer, capacity, Out::required(size, "size")?)?;
        let save = world.core.save()?;
        out.claim(save.len())?.copy_from_slice(&save);
        Ok(())
    })
}

/// Takes the state of a save, with its seed, policy and memory budget. Watches and reserves stay. The queue
/// of events is emptied, so list the instances to match your entities to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_load(
    world: *mut mm_world,
    save: *const c_void,
    size: u64,
    report: *mut *mut mm_report,
) -> mm_status {
    on_any_world(world, |world| {
        let changes = world.core.load(bytes(save, size, ["save", "size"])?)?;
        world.carried_over(&changes, &Out::optional(report));
        Ok(())
    })
}

/// Goes on under another program, which may have been compiled on another thread. Handles, tags, watches,
/// reserves and waiting events stay. The instances that it drops or begins have their events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_reload(
    world: *mut mm_world,
    program: *const mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    on_world(world, |world| {
        let program = mm_program::share(program)?;
        let changes = world.core.reload(&program.core)?;
        world.program = program;
        world.carried_over(&changes, &Out::optional(report));
        Ok(())
    })
}

impl mm_world {
    fn carried_over(&mut self, changes: &Report, report: &Out<*mut mm_report>) {
        self.replaced();
        report.give(|| mm_report::of_changes(changes));
    }
}
