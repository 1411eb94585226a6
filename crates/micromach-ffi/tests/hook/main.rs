//! The library under `mm_set_allocator`. That holds for a whole process, so these tests have one of their own.
//!
//! That no memory goes round the hook is shown on the built library, by `micromach-c/tests/hook`.

#![allow(unsafe_code, reason = "the tests call the C ABI")]
#![allow(unsafe_op_in_unsafe_fn, reason = "every pointer is to a local, or a live owner")]

mod blocks;
mod calls;
mod game;
mod hook;
mod refusals;
mod scene;
mod sweep;
