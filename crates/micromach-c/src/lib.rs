//! `libmicromach`: the functions of `include/micromach.h`, as a shared and a static library.

pub use micromach_ffi::*;
