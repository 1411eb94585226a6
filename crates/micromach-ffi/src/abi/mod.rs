//! micromach: a game's economy in a text file, stepped every frame without allocating.
//!
//! Compile a model into a program, start a world from it, and step that:
//!
//! ```c
//!     mm_source source = {"forge.mm", model, MM_NUL_TERMINATED, strlen(model)};
//!     mm_program_compile(&source, 1, &program, NULL);
//!     mm_world_new(program, NULL, &world, NULL);
//!     mm_node gold = mm_node_from_path("gold", MM_NUL_TERMINATED);
//!
//!     mm_world_step(world);
//!     mm_world_get(world, gold, MM_NO_INSTANCE, &amount);
//! ```
//!
//! Owners. You own each `mm_program`, `mm_world` and `mm_report` that a call writes out, until you pass it
//! to its `_free`. A world keeps its program alive. No other pointer of yours is kept after a call,
//! but for an `mm_native` and an allocator.
//!
//! Failures. A call that can fail returns an `mm_status`, and writes its outputs only on success, with two
//! exceptions: the size needed when a buffer is too small, and the report of a call that makes a program
//! or a world. A pointer may be null only where it is called optional, or where its count is 0.
//!
//! Counts. A count, length, size, stride or budget with its top bit set is a negative number that has wrapped.
//! It gives `MM_ERROR_INVALID_ARGUMENT`, and nothing changes. `MM_UNLIMITED` and `MM_NUL_TERMINATED` are taken
//! only where their comments say.
//!
//! Buffers. You own every buffer. To learn how large one must be, pass a capacity of 0 and expect
//! `MM_ERROR_BUFFER_TOO_SMALL`, unless there is nothing to write. Outputs must not overlap inputs.
//!
//! Sizes and strides. Structs may grow at their end, so pass your `sizeof` as `size` or `stride`: no more
//! than that is written, and fields that this library does not know are zeroed. In an array of numbers
//! the stride is the distance in bytes, at least 8, and the bytes between them are left alone.
//!
//! Text. Sources are bytes, as an editor saved them. Other text is UTF-8 with a length in bytes. Text
//! from the library also ends in a zero.
//!
//! Allocation. A call marked "Never allocates" does not, even when it fails. The exception is to outgrow
//! a reserve, which `mm_world_reserve` prevents: an instance pool's, unless it has a constant `max`, or a
//! delay's, where 8 bytes for each step of each delay would come to over a megabyte.
//!
//! Refused memory. COMPILING ABORTS THE PROCESS if memory is refused: that is `mm_program_compile`, `_amend`,
//! `_with_overrides` and `_with_totals`. Without `mm_set_allocator`, they leave some of it to the first call that
//! needs it, such as a program's first `mm_world_new`. Any other refusal gives `MM_ERROR_OUT_OF_MEMORY` and changes
//! nothing, except in a step, advance, firing or reset, which goes on as `mm_world_step` says. An advance or a firing
//! stops after the step or the time that met the refusal, and what it has done stands: for all or nothing, make it in
//! a transaction, as an undo needs no memory. If instances began and only the space to work on them was refused, then
//! calls that need that space fail until they get it.
//!
//! Threads. The library has no global state but its allocator, starts no threads and touches no files. Programs and
//! reports may be shared between threads. A world may move between them, and is used by one at a time.
//!
//! Later releases keep every function, number and field here, and may add more. Ignore kinds and flags
//! that you do not know, and take any status but `MM_OK` for a failure.

mod act;
mod allocator;
mod basics;
mod big;
mod events;
mod fire;
mod inspect;
mod instances;
mod lists;
mod native;
mod observe;
mod options;
mod overrides;
mod parked;
mod program;
mod quote;
mod report;
mod rollback;
mod save;
mod status;
mod step;
mod totals;
mod transaction;
mod world;

// The header has the topics in this order, which the blank lines keep from being sorted.
pub use basics::*;

pub use status::*;

pub use allocator::*;

pub use report::*;

pub use program::*;

pub use overrides::*;

pub use options::*;

pub use world::*;

pub use step::*;

pub use observe::*;

pub use events::*;

pub use act::*;

pub use big::*;

pub use fire::*;

pub use quote::*;

pub use totals::*;

pub use transaction::*;

pub use instances::*;

pub use save::*;

pub use parked::*;

pub use rollback::*;

pub use native::*;

pub use inspect::*;

pub use lists::*;
