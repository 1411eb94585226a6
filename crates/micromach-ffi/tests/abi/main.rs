//! What tests in C cannot see: allocation, refused memory and panics. Those are in `micromach-c/tests`.

#![allow(unsafe_code, reason = "the tests call the C ABI")]
#![allow(unsafe_op_in_unsafe_fn, reason = "every pointer is to a local, or a live owner")]

mod allocation;
mod allocator;
mod failures;
mod game;
