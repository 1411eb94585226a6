//! Statuses

use std::ffi::c_char;

/// The call succeeded.
pub const MM_OK: mm_status = 0;
/// A pointer that must not be null is null.
pub const MM_ERROR_NULL_ARGUMENT: mm_status = 1;
/// A count is negative, a size, stride or option is out of range, or text is not UTF-8.
pub const MM_ERROR_INVALID_ARGUMENT: mm_status = 2;
/// The buffer is too small, and the size needed has been written.
pub const MM_ERROR_BUFFER_TOO_SMALL: mm_status = 3;
/// The system, or your allocator, refused to give more memory.
pub const MM_ERROR_OUT_OF_MEMORY: mm_status = 4;
/// The library met a bug of its own, and the world, if any, is now poisoned.
pub const MM_ERROR_PANIC: mm_status = 5;
/// The world refuses all work after a panic, until it is loaded or restored.
pub const MM_ERROR_POISONED: mm_status = 6;
/// The model has errors, which the report lists.
pub const MM_ERROR_COMPILE: mm_status = 7;
/// The model has nothing with this handle or path.
pub const MM_ERROR_UNKNOWN_NODE: mm_status = 8;
/// The instance has ended, or never was.
pub const MM_ERROR_UNKNOWN_INSTANCE: mm_status = 9;
/// The node lies in an instance pool, and no instance of that pool was given.
pub const MM_ERROR_NEEDS_INSTANCE: mm_status = 10;
/// Only a `user` node can be activated or fired.
pub const MM_ERROR_NOT_USER: mm_status = 11;
/// The node is not a pool.
pub const MM_ERROR_NOT_POOL: mm_status = 12;
/// The node is not an instance pool.
pub const MM_ERROR_NOT_INSTANCE_POOL: mm_status = 13;
/// The amount would lie outside the pool's `min` and `max`.
pub const MM_ERROR_OUT_OF_BOUNDS: mm_status = 14;
/// The state would need more than the world's memory budget.
pub const MM_ERROR_OVER_BUDGET: mm_status = 15;
/// The bytes are not a save, or it is cut short or damaged.
pub const MM_ERROR_BAD_SAVE: mm_status = 16;
/// The save is in the format of a later release.
pub const MM_ERROR_NEWER_SAVE: mm_status = 17;
/// The bytes are not a whole snapshot made under this program.
pub const MM_ERROR_BAD_SNAPSHOT: mm_status = 18;
/// A failure that has no number of its own.
pub const MM_ERROR_OTHER: mm_status = 19;
/// The save is another game's: it has state, and not one path in common with the model.
pub const MM_ERROR_FOREIGN_SAVE: mm_status = 20;
/// The node was given too many or too few arguments. An action with parameters cannot be activated.
pub const MM_ERROR_ARGUMENT_COUNT: mm_status = 21;
/// An argument is not a number within its parameter's bounds, or not an instance of its pool.
pub const MM_ERROR_BAD_ARGUMENT: mm_status = 22;
/// The node is not a choice.
pub const MM_ERROR_NOT_CHOICE: mm_status = 23;
/// The program keeps no totals for the node.
pub const MM_ERROR_NO_TOTALS: mm_status = 24;
/// A first value is not for a plain pool or a choice of the instance that is to begin.
pub const MM_ERROR_NOT_MEMBER: mm_status = 25;
/// The call cannot be made while a transaction is open.
pub const MM_ERROR_IN_TRANSACTION: mm_status = 26;
/// No transaction is open.
pub const MM_ERROR_NO_TRANSACTION: mm_status = 27;
/// An override has a path or a number that the model does not allow. The report names it.
pub const MM_ERROR_BAD_OVERRIDE: mm_status = 28;
/// An allocator has been set already, or the library has allocated without one.
pub const MM_ERROR_ALLOCATOR_IN_USE: mm_status = 29;

/// `MM_OK`, or one of `MM_ERROR_*`.
pub type mm_status = i32;

/// A status in a few words of static text. `mm_world_error` and `mm_report_text` name the cause.
#[unsafe(no_mangle)]
pub extern "C" fn mm_status_text(status: mm_status) -> *const c_char {
    let text = match status {
        MM_OK => c"success",
        MM_ERROR_NULL_ARGUMENT => c"a null argument",
        MM_ERROR_INVALID_ARGUMENT => c"an invalid argument",
        MM_ERROR_BUFFER_TOO_SMALL => c"the buffer is too small",
        MM_ERROR_OUT_OF_MEMORY => c"out of memory",
        MM_ERROR_PANIC => c"a bug in micromach",
        MM_ERROR_POISONED => c"the world is poisoned",
        MM_ERROR_COMPILE => c"the model has errors",
        MM_ERROR_UNKNOWN_NODE => c"an unknown node",
        MM_ERROR_UNKNOWN_INSTANCE => c"an unknown instance",
        MM_ERROR_NEEDS_INSTANCE => c"the node needs an instance",
        MM_ERROR_NOT_USER => c"not a `user` node",
        MM_ERROR_NOT_POOL => c"not a pool",
        MM_ERROR_NOT_INSTANCE_POOL => c"not an instance pool",
        MM_ERROR_OUT_OF_BOUNDS => c"outside the pool's bounds",
        MM_ERROR_OVER_BUDGET => c"over the memory budget",
        MM_ERROR_BAD_SAVE => c"not a whole save",
        MM_ERROR_NEWER_SAVE => c"a save from a later release",
        MM_ERROR_BAD_SNAPSHOT => c"not a snapshot of this program",
        MM_ERROR_FOREIGN_SAVE => c"another game's save",
        MM_ERROR_ARGUMENT_COUNT => c"too many or too few arguments",
        MM_ERROR_BAD_ARGUMENT => c"an argument that its parameter does not allow",
        MM_ERROR_NOT_CHOICE => c"not a choice",
        MM_ERROR_NO_TOTALS => c"no totals are kept for the node",
        MM_ERROR_NOT_MEMBER => c"not a pool or choice of the instance",
        MM_ERROR_IN_TRANSACTION => c"a transaction is open",
        MM_ERROR_NO_TRANSACTION => c"no transaction is open",
        MM_ERROR_BAD_OVERRIDE => c"an override that the model does not allow",
        MM_ERROR_ALLOCATOR_IN_USE => c"an allocator is set already, or the library has allocated",
        _ => c"a failure",
    };
    text.as_ptr()
}
