//! Worlds

use std::ffi::c_char;
use std::sync::Arc;

use micromach::{Refusal, World};

use super::*;
use crate::boundary::{Line, Out, Strings, free, making, on_world};

/// A running economy: a program and its state. Free it with `mm_world_free`.
pub struct mm_world {
    pub(crate) core: World,
    pub(crate) program: Arc<mm_program>,
    pub(crate) poisoned: bool,
    pub(crate) error: Line,
    /// That of the last `fire` or `can_fire`. It is put in words only when the game asks.
    pub(super) refusal: Option<Refusal>,
    pub(super) refusal_text: Line,
    pub(super) parked_texts: Strings,
}

impl mm_world {
    pub(super) fn new(core: World, program: Arc<mm_program>) -> Self {
        Self {
            core,
            program,
            poisoned: false,
            error: Line::EMPTY,
            refusal: None,
            refusal_text: Line::EMPTY,
            parked_texts: Strings::default(),
        }
    }

    /// Forgets what belonged to the state that has just been replaced.
    pub(super) fn replaced(&mut self) {
        (self.poisoned, self.refusal) = (false, None);
    }
}

/// Starts a world. The events of its first state, such as its first instances, are waiting to be polled.
/// `options` is optional. So is `report`, which is written on failure too, and then names the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_new(
    program: *const mm_program,
    options: *const mm_options,
    world: *mut *mut mm_world,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let (program, world) = (mm_program::share(program)?, Out::required(world, "world")?);
        let core = World::new(&program.core, mm_options::read(options)?)?;
        world.give(|| Ok(mm_world::new(core, program)))?;
        Ok(mm_report::EMPTY)
    })
}

/// Makes an independent copy, with the same watches and waiting events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_clone(world: *mut mm_world, copy: *mut *mut mm_world) -> mm_status {
    on_world(world, |world| {
        let (copy, core) = (Out::required(copy, "copy")?, world.core.try_clone()?);
        copy.give(|| Ok(mm_world::new(core, Arc::clone(&world.program))))
    })
}

/// Goes back to the first state, with this seed. Watches and reserves stay. Events, faults and parked state
/// are cleared, and the instances that were alive get no `MM_EVENT_ENDED`. After `MM_ERROR_OUT_OF_MEMORY` it has
/// those of the first instances that did fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_reset(world: *mut mm_world, seed: u64) -> mm_status {
    on_world(world, |world| {
        world.core.reset(seed)?;
        world.replaced();
        Ok(())
    })
}

/// Frees a world, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_free(world: *mut mm_world) {
    free(world, Box::from_raw);
}

/// The cause of the last failure of a call on this world, such as "`gold` cannot hold -5: its min is 0".
/// It is empty before the first, and stays until the next. `length` is optional. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_error(world: *const mm_world, length: *mut u64) -> *const c_char {
    let null = mm_text::lend(b"the argument `world` is null\0");
    world.as_ref().map_or(null, |world| world.error.lend()).with_length(Out::optional(length))
}

/// Lends the program that the world runs, until it is reloaded or freed; null for a null world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_program(world: *const mm_world) -> *const mm_program {
    world.as_ref().map_or(std::ptr::null(), |world| Arc::as_ptr(&world.program))
}

/// The options in force. A load brings the seed and the policy of its save. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_options(
    world: *mut mm_world,
    options: *mut mm_options,
    size: u32,
) -> mm_status {
    on_world(world, |world| mm_options::write(world.core.options(), options, size))
}
