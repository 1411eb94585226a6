//! Saving and reloading
//!
//! Load and reload carry state over to another version of the model by path. They are all or nothing: after
//! a failure the world is as it was. Their `report` is optional, and lists what changed.

use std::ffi::c_void;

use micromach::tooling::memory::{loaded, reloaded};
use micromach::{Options, Report, World};

use super::*;
use crate::boundary::{Buffer, Count, Failure, Out, bytes, making, on_any_world, on_world};

/// As the `memory_budget` or the `event_capacity` of `mm_world_from_save`: you make no choice.
pub const MM_DEFAULT: u32 = 0;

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

/// Takes the state of a save, with its seed and policy. The world's memory budget, watches and reserves stay. The
/// queue of events is emptied, so list the instances to match your entities to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_load(
    world: *mut mm_world,
    save: *const c_void,
    size: u64,
    report: *mut *mut mm_report,
) -> mm_status {
    on_any_world(world, |world| {
        let save = bytes(save, size, ["save", "size"])?;
        if world.poisoned {
            // A panic may have left a transaction open, which nothing else could close.
            _ = world.core.commit();
        }
        let successor = loaded(&world.core, save)?;
        world.give_way(successor, &Out::optional(report))
    })
}

/// Starts a world from a save, with its seed and policy and with no waiting events. `memory_budget` and
/// `event_capacity` are as in `mm_options`. With `MM_DEFAULT` they are the defaults, but the budget is what the
/// state needs if that is more. `report` is written on failure too, and then names the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_from_save(
    program: *const mm_program,
    save: *const c_void,
    size: u64,
    memory_budget: u64,
    event_capacity: u32,
    world: *mut *mut mm_world,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let (program, world) = (mm_program::share(program)?, Out::required(world, "world")?);
        let save = bytes(save, size, ["save", "size"])?;
        let event_capacity = match event_capacity.unless_negative("event_capacity")? {
            MM_DEFAULT => Options::default().event_capacity,
            chosen => chosen as usize,
        };
        let (core, changes) = if memory_budget.unless_negative("memory_budget")? == MM_DEFAULT.into() {
            World::from_save(&program.core, save, event_capacity)?
        } else {
            World::from_save_with_budget(&program.core, save, event_capacity, memory_budget)?
        };
        let report = mm_report::of_changes(&changes)?;
        world.give(|| Ok(mm_world::new(core, program)))?;
        Ok(report)
    })
}

/// Goes on under another program, which may have been compiled on another thread. Handles, tags, watches,
/// reserves and waiting events stay. The instances that it parks or begins, the watched values that it changes
/// and an `end` that it makes true all have their events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_reload(
    world: *mut mm_world,
    program: *const mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    on_world(world, |world| {
        let program = mm_program::share(program)?;
        let successor = reloaded(&mut world.core, &program.core)?;
        world.give_way(successor, &Out::optional(report))?;
        world.program = program;
        Ok(())
    })
}

impl mm_world {
    /// The report comes first, as memory for it may be refused.
    fn give_way(
        &mut self,
        (core, changes): (World, Report),
        report: &Out<*mut mm_report>,
    ) -> Result<(), Failure<'static>> {
        report.give(|| mm_report::of_changes(&changes))?;
        self.core = core;
        self.replaced();
        Ok(())
    }
}
