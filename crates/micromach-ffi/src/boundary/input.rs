//! Reading what the caller passes. Each function relies on the crate's contract.

use std::ffi::{CStr, c_char, c_void};

use micromach::{Error, Instance, Node, Target};
use smallvec::SmallVec;

use super::Failure;
use crate::abi::{MM_NUL_TERMINATED, mm_instance, mm_node};

/// A count, length, size or stride. C turns a negative number into a huge one without a word.
pub(crate) trait Count: Sized {
    fn unless_negative(self, name: &'static str) -> Result<Self, Failure<'static>>;
}

impl Count for u32 {
    #[inline]
    fn unless_negative(self, name: &'static str) -> Result<Self, Failure<'static>> {
        if self.cast_signed() < 0 {
            Err(Failure::Negative(name, self.cast_signed().into()))
        } else {
            Ok(self)
        }
    }
}

impl Count for u64 {
    #[inline]
    fn unless_negative(self, name: &'static str) -> Result<Self, Failure<'static>> {
        if self.cast_signed() < 0 { Err(Failure::Negative(name, self.cast_signed())) } else { Ok(self) }
    }
}

pub(crate) unsafe fn borrow<'a, T>(pointer: *const T, name: &'static str) -> Result<&'a T, Failure<'static>> {
    // SAFETY: an owner that is not null is live.
    unsafe { pointer.as_ref() }.ok_or(Failure::Null(name))
}

/// The items of an array, which may be null if it is empty, and need not be aligned.
pub(crate) unsafe fn array<T: Copy>(
    first: *const T,
    count: u32,
    name: &'static str,
) -> Result<impl Iterator<Item = T> + Clone, Failure<'static>> {
    if count.unless_negative("count")? > 0 && first.is_null() {
        return Err(Failure::Null(name));
    }
    // SAFETY: the caller's array has `count` items.
    Ok((0..count as usize).map(move |index| unsafe { first.add(index).read_unaligned() }))
}

/// The items of a call in a list, which needs no memory for up to 32.
#[inline]
pub(crate) fn briefly<T>(
    items: impl Iterator<Item = Result<T, Failure<'static>>>,
) -> Result<SmallVec<[T; 32]>, Failure<'static>> {
    let mut list = SmallVec::new();
    list.try_reserve(items.size_hint().0).map_err(|_| Error::OutOfMemory)?;
    for item in items {
        list.push(item?);
    }
    Ok(list)
}

pub(crate) unsafe fn bytes<'a>(
    first: *const c_void,
    size: u64,
    [name, size_name]: [&'static str; 2],
) -> Result<&'a [u8], Failure<'static>> {
    match addressable(size.unless_negative(size_name)?, name)? {
        0 => Ok(&[]),
        _ if first.is_null() => Err(Failure::Null(name)),
        // SAFETY: the caller's buffer has `size` bytes, and does not change during the call.
        size => Ok(unsafe { std::slice::from_raw_parts(first.cast(), size) }),
    }
}

pub(crate) unsafe fn text<'a>(
    first: *const c_char,
    length: u64,
    [name, length_name]: [&'static str; 2],
) -> Result<&'a str, Failure<'static>> {
    let bytes = match length {
        MM_NUL_TERMINATED if first.is_null() => return Err(Failure::Null(name)),
        // SAFETY: the caller says that a zero ends the text.
        MM_NUL_TERMINATED => unsafe { CStr::from_ptr(first) }.to_bytes(),
        // SAFETY: the contract is the same.
        _ => unsafe { bytes(first.cast(), length, [name, length_name]) }?,
    };
    str::from_utf8(bytes).map_err(|_| Failure::Invalid(name, "is not UTF-8"))
}

pub(super) fn addressable(size: u64, name: &'static str) -> Result<usize, Failure<'static>> {
    let size = isize::try_from(size).map_err(|_| Failure::Invalid(name, "is larger than memory"))?;
    Ok(size as usize)
}

#[inline]
pub(crate) fn target(node: mm_node, instance: mm_instance) -> Target {
    Target { node: Node::from_bits(node), instance: Instance::from_bits(instance) }
}
