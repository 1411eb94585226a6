//! `libmicromach`: the functions of `include/micromach.h`, as a shared and a static library.

pub use micromach_ffi::*;

/// It is here alone, so that a Rust program that uses the other crates keeps its own.
#[global_allocator]
static ALLOCATOR: Allocator = Allocator;
