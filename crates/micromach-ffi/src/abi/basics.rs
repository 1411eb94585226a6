//! Handles, text and versions

use std::ffi::c_char;

use micromach::Node;

use crate::boundary::text;

/// Rises when a release adds to this header. A game needs `mm_abi_version() >= MM_ABI_VERSION`.
pub const MM_ABI_VERSION: u32 = 2;

/// The handle of no node.
pub const MM_NO_NODE: mm_node = 0;

/// The instance to pass with a node that lies outside every instance pool.
pub const MM_NO_INSTANCE: mm_instance = 0;

/// As the length of a path or a name: the text ends at its first zero.
pub const MM_NUL_TERMINATED: u64 = u64::MAX;

/// The handle of a node, `let`, assertion or `end`: the 64-bit FNV-1a hash of its path. It holds in every
/// world, through reload and load. A member's handle (`towers.xp`) serves every instance.
pub type mm_node = u64;

/// The handle of an instance in an instance pool. It holds through reload and load, and gives an error
/// once the instance has ended. Restore voids the handles given out after its snapshot, and a replay gives
/// them out again.
pub type mm_instance = u64;

/// Text that the library lends.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_text {
    /// UTF-8, followed by a zero. Never null.
    pub data: *const c_char,
    /// In bytes, without the zero.
    pub length: u32,
    /// Always 0.
    pub reserved: u32,
}

// SAFETY: the text is never written through the pointer, and its owner says how long it lasts.
unsafe impl Send for mm_text {}
// SAFETY: as for `Send`.
unsafe impl Sync for mm_text {}

/// The number `(mantissa + rest)` times ten to the power of `exponent`. One that is read and set again is the
/// same to the last bit. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct mm_big {
    /// From the library it is 0, or its magnitude is at least 1 and below 10. You may pass any that is finite.
    pub mantissa: f64,
    /// Up to about 10^15 either way.
    pub exponent: i64,
    /// The last bit, where `mantissa` has rounded that away. Pass 0 in a number of your own.
    pub rest: f64,
}

/// An amount of a pool of either kind. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct mm_amount {
    /// The whole part, or the nearest in range.
    pub whole: i64,
    /// The same amount, with the fraction and the size that it may have at a real pool.
    pub big: mm_big,
}

/// The handle of a path such as `gold` or `towers.xp`, whether or not any model has it; `MM_NO_NODE` if
/// `path` is null or not UTF-8, or `length` is negative.
/// `mm_world_find` also checks that the node exists. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_node_from_path(path: *const c_char, length: u64) -> mm_node {
    match text(path, length, ["path", "length"]) {
        Ok(text) if !path.is_null() => Node::from_path(text).to_bits(),
        _ => MM_NO_NODE,
    }
}

/// The library's release, such as "0.1.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn mm_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The `MM_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn mm_abi_version() -> u32 {
    MM_ABI_VERSION
}

/// Changes whenever the same model, seed and inputs could give another run. Peers in lockstep compare it,
/// and their programs' fingerprints.
#[unsafe(no_mangle)]
pub extern "C" fn mm_simulation_version() -> u32 {
    micromach::SIMULATION_VERSION
}
