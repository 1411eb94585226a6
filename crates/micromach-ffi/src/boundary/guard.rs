//! The frame around every call, which no panic crosses.

use std::panic::{AssertUnwindSafe, catch_unwind};

use micromach::tooling::memory::Boxed;

use super::float_mode::in_default_float_mode;
use super::{Failure, Out};
use crate::abi::*;

#[inline]
fn guard<'a, T>(call: impl FnOnce() -> Result<T, Failure<'a>>) -> Result<T, Failure<'a>> {
    // Only a world can be left half changed, and that is then poisoned.
    in_default_float_mode(|| catch_unwind(AssertUnwindSafe(call)))
        .unwrap_or_else(|payload| Err(Failure::Panic(payload)))
}

/// Runs a call that only reads a program or a report, whose status says all there is to say.
pub(crate) fn status_of<'a>(call: impl FnOnce() -> Result<(), Failure<'a>>) -> mm_status {
    guard(call).map_or_else(|failure| failure.status(), |()| MM_OK)
}

/// Runs a call that makes a program or a world, and gives its report whether or not it fails.
pub(crate) fn making<'a>(
    report: Out<*mut mm_report>,
    call: impl FnOnce() -> Result<mm_report, Failure<'a>>,
) -> mm_status {
    if !report.is_wanted() {
        return status_of(|| call().map(drop));
    }
    // The report's place comes first, so that nothing can fail once the call has handed something over.
    let made = Boxed::new(mm_report::EMPTY).and_then(|mut place| {
        let result = guard(call);
        let status = result.as_ref().map_or_else(Failure::status, |_| MM_OK);
        *place = result.or_else(|failure| mm_report::of_failure(&failure))?;
        Ok((status, place.into_raw()))
    });
    let (status, made) = made.unwrap_or((MM_ERROR_OUT_OF_MEMORY, mm_report::out_of_memory()));
    report.write(|| made);
    status
}

/// Drops an owner that may be null. `own` is the `from_raw` that matches how it was handed out.
pub(crate) unsafe fn free<T, Owner>(pointer: *mut T, own: unsafe fn(*mut T) -> Owner) {
    if !pointer.is_null() {
        status_of(|| {
            // SAFETY: the owner came from this library, and is freed once.
            drop(unsafe { own(pointer) });
            Ok(())
        });
    }
}

/// Runs a call on a world, unless that is poisoned.
#[inline]
pub(crate) unsafe fn on_world<'a>(
    world: *mut mm_world,
    call: impl FnOnce(&mut mm_world) -> Result<(), Failure<'a>>,
) -> mm_status {
    let call = |world: &mut mm_world| if world.poisoned { Err(Failure::Poisoned) } else { call(world) };
    // SAFETY: the contract is the same.
    unsafe { on_any_world(world, call) }
}

/// Runs a call on a world, and leaves a failure's message there.
#[inline]
pub(crate) unsafe fn on_any_world<'a>(
    world: *mut mm_world,
    call: impl FnOnce(&mut mm_world) -> Result<(), Failure<'a>>,
) -> mm_status {
    // SAFETY: a world that is not null is live, and is used by this thread alone.
    let Some(world) = (unsafe { world.as_mut() }) else { return MM_ERROR_NULL_ARGUMENT };
    match guard(|| call(world)) {
        Ok(()) => MM_OK,
        Err(failure) => record(world, &failure),
    }
}

#[cold]
fn record(world: &mut mm_world, failure: &Failure<'_>) -> mm_status {
    world.poisoned |= matches!(failure, Failure::Panic(_));
    status_of(|| {
        match *failure {
            Failure::Core(error) => world.error.set(&world.program.core.explain(error)),
            _ => world.error.set(failure),
        }
        Ok(())
    });
    failure.status()
}
