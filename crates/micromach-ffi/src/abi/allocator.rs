//! Your own allocator
//!
//! The library takes its memory from `malloc`, unless your first call gives it an allocator. Then all of it comes
//! from there, and is back once every program, world and report has been freed.
//!
//! With an allocator, two things cost more. A reserve is zeroed when it is made, so a pool's large `max` takes all its
//! memory at once, where `calloc` leaves it untouched until it is used. And compiling prepares for both policies and
//! for every save, so that no call on a world has any left to do. That takes up to four times the time and the memory.

use std::ffi::c_void;

use super::*;
use crate::boundary::{Failure, Hook, status_of};

/// Gives `size` bytes at a multiple of `alignment`, or null to refuse. `size` is never 0, and need not be a multiple
/// of `alignment`, which is a power of two.
pub type mm_allocate_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, size: u64, alignment: u64) -> *mut c_void>;

/// Takes back `memory`, which is never null, with the `size` and `alignment` that it was asked for with.
pub type mm_free_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, memory: *mut c_void, size: u64, alignment: u64)>;

/// Sets the allocator for the rest of the process. A second time, or once the library has allocated, it gives
/// `MM_ERROR_ALLOCATOR_IN_USE` and changes nothing. The callbacks get `context`, which is optional. They run on each
/// thread that calls the library, and must return: they may not throw, `longjmp` or call the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_set_allocator(
    allocate: mm_allocate_callback,
    release: mm_free_callback,
    context: *mut c_void,
) -> mm_status {
    status_of(|| {
        let allocate = allocate.ok_or(Failure::Null("allocate"))?;
        Hook { allocate, release: release.ok_or(Failure::Null("release"))?, context }.install()
    })
}
