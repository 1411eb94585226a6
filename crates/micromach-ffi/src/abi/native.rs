//! Native code
//!
//! `micromach export c village.mm` writes a C file with one function. Compile it with your game, and declare that:
//!
//! ```c
//!     const mm_native *village_native(void);
//! ```

use micromach::Native;

use super::*;
use crate::boundary::{Out, borrow, on_world, status_of};

/// A model's native code. It is constant, and is never freed.
pub struct mm_native {
    _opaque: (),
}

/// Has all worlds of a program run native code in place of the interpreter, with the same results. The code
/// must stay loaded for as long as they and the program last. `is_used` is optional, and gets 1, or else 0 if
/// the code was exported for another fingerprint or by another version: the interpreter then goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_use_native(
    program: *const mm_program,
    native: *const mm_native,
    is_used: *mut u32,
) -> mm_status {
    status_of(|| {
        let (program, native) = (borrow(program, "program")?, borrow(native.cast::<Native>(), "native")?);
        Out::optional(is_used).put(program.core.use_native(native).into())
    })
}

/// `is_native` gets 1 if the world runs native code, and 0 if it runs the interpreter. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_is_native(world: *mut mm_world, is_native: *mut u32) -> mm_status {
    on_world(world, |world| Out::required(is_native, "is_native")?.put(world.core.is_native().into()))
}
