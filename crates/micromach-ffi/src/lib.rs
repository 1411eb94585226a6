//! The C ABI of micromach: it checks arguments and calls the core.
//!
//! `include/micromach.h` is generated from this crate, and is the reference. A Rust game wants the
//! `micromach` crate instead.
//!
//! # Safety
//! Every function has the same contract. A pointer is null, or else valid for the call and for as
//! many items as the arguments beside it say; outputs overlap nothing; an owner came from this
//! library and has not been freed; and no other thread is using the world.

#![allow(unsafe_code, reason = "this crate is the boundary with C")]
#![allow(non_camel_case_types, reason = "the types have their C names")]
#![allow(clippy::missing_safety_doc, reason = "the contract is stated once, above")]

#[allow(unsafe_op_in_unsafe_fn, reason = "the calls only hand their caller's pointers on to `boundary`")]
mod abi;
mod boundary;

pub use abi::*;
pub use boundary::Allocator;

/// Panics inside a call on `world`, which no argument can bring about. For the tests.
#[doc(hidden)]
pub unsafe fn panic_in_world(world: *mut mm_world) -> mm_status {
    // SAFETY: the caller keeps the crate's contract.
    unsafe { boundary::on_world(world, |_| panic!("a test asked for it")) }
}
