//! Stepping

use super::*;
use crate::boundary::{Count, Out, on_world};

/// As the `work` of `mm_world_advance`: no limit.
pub const MM_UNLIMITED: u64 = u64::MAX;

/// Takes one step. While an `end` is true it does nothing. After `MM_ERROR_OUT_OF_MEMORY`, `mm_world_step_number` tells
/// whether the step has been taken. If so, the instances that did not fit have not begun, the actions that lacked
/// memory have not run, and what a delay could not hold back is ripe. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_step(world: *mut mm_world) -> mm_status {
    on_world(world, |world| Ok(world.core.step()?))
}

/// Catches up by `steps` steps, to the very state that so many calls of `mm_world_step` would give. It stops
/// early at an `end`, or once it has used `work`: a step that is really taken costs 1, and 1 more for each
/// live instance. Skipping costs about as much for each step that it must look at. Each watched value reports
/// one change, at the end. `done`, the number of steps that have passed, is optional. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_advance(
    world: *mut mm_world,
    steps: u64,
    work: u64,
    done: *mut u64,
) -> mm_status {
    on_world(world, |world| {
        let steps = steps.unless_negative("steps")?;
        let work = if work == MM_UNLIMITED { work } else { work.unless_negative("work")? };
        Out::optional(done).put(world.core.advance(steps, work)?)
    })
}

/// How many steps have been taken. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_step_number(world: *mut mm_world, number: *mut u64) -> mm_status {
    on_world(world, |world| Out::required(number, "number")?.put(world.core.step_number()))
}

/// The `end` that is true, or `MM_NO_NODE` while play goes on. `mm_program_message` has its text. Never
/// allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_ended(world: *mut mm_world, end: *mut mm_node) -> mm_status {
    on_world(world, |world| {
        Out::required(end, "end")?.put(world.core.ended().map_or(MM_NO_NODE, |end| end.handle().to_bits()))
    })
}
