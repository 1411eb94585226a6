//! Writing to the caller's memory. An output is checked when it is made, before the call has any
//! effect; making one relies on the crate's contract, and using it is then safe.

use std::ffi::c_void;
use std::fmt::{self, Write};
use std::marker::PhantomData;

use micromach::Error;
use micromach::tooling::memory::Boxed;

use super::input::addressable;
use super::{Count, Failure};

type Checked<T> = Result<T, Failure<'static>>;

/// One value, which need not be aligned. It is null if the caller does not want it.
pub(crate) struct Out<T>(*mut T);

impl<T: Copy> Out<T> {
    #[inline]
    pub(crate) unsafe fn required(pointer: *mut T, name: &'static str) -> Checked<Self> {
        if pointer.is_null() { Err(Failure::Null(name)) } else { Ok(Self(pointer)) }
    }

    #[inline]
    pub(crate) unsafe fn optional(pointer: *mut T) -> Self {
        Self(pointer)
    }

    #[inline]
    pub(crate) fn put(&self, value: T) -> Checked<()> {
        self.write(|| value);
        Ok(())
    }

    #[inline]
    pub(super) fn write(&self, value: impl FnOnce() -> T) {
        if !self.0.is_null() {
            // SAFETY: whoever made `self` vouched for the pointer.
            unsafe { self.0.write_unaligned(value()) }
        }
    }
}

impl<T> Out<*mut T> {
    /// Hands over an owner, which is made only if the caller wants it.
    pub(crate) fn give(&self, owner: impl FnOnce() -> Result<T, Error>) -> Checked<()> {
        if self.is_wanted() { self.put(Boxed::new(owner()?)?.into_raw()) } else { Ok(()) }
    }

    pub(super) fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }
}

/// A struct without padding, of the size that it had in the caller's header.
pub(crate) struct Record<T> {
    first: *mut u8,
    size: usize,
    kind: PhantomData<T>,
}

impl<T: Copy> Record<T> {
    pub(crate) unsafe fn new(pointer: *mut T, size: u32, name: &'static str) -> Checked<Self> {
        match size.unless_negative("size")? {
            _ if pointer.is_null() => Err(Failure::Null(name)),
            0 => Err(Failure::Invalid("size", "is 0")),
            _ => Ok(Self { first: pointer.cast(), size: size as usize, kind: PhantomData }),
        }
    }

    pub(crate) fn put(&self, value: T) -> Checked<()> {
        self.write(value);
        Ok(())
    }

    /// An older struct gets the fields that it has, and a newer one zeros in those that we lack.
    fn write(&self, value: T) {
        let shared = self.size.min(size_of::<T>());
        // SAFETY: whoever made `self` vouched for `size` bytes, and `value` has at least `shared`.
        unsafe {
            self.first.copy_from_nonoverlapping((&raw const value).cast(), shared);
            self.first.add(shared).write_bytes(0, self.size - shared);
        }
    }
}

/// An array with a stride, and where its count goes.
pub(crate) struct Array<T> {
    first: *mut T,
    capacity: usize,
    stride: usize,
    /// How many bytes of each stride are the item's.
    item_size: usize,
    count: Out<u32>,
}

impl<T: Copy> Array<T> {
    /// An array of structs, whose stride is their size in the caller's header.
    pub(crate) unsafe fn of_records(
        first: *mut T,
        capacity: u32,
        stride: u32,
        count: Out<u32>,
        name: &'static str,
    ) -> Checked<Self> {
        let (capacity, stride) = (capacity.unless_negative("capacity")?, stride.unless_negative("stride")?);
        if capacity > 0 && first.is_null() {
            return Err(Failure::Null(name));
        }
        if capacity > 0 && stride == 0 {
            return Err(Failure::Invalid("stride", "is 0"));
        }
        addressable(u64::from(capacity) * u64::from(stride), name)?;
        let (capacity, stride) = (capacity as usize, stride as usize);
        Ok(Self { first, capacity, stride, item_size: stride, count })
    }

    /// An array of 64-bit numbers, between which lie bytes of the caller's own.
    pub(crate) unsafe fn of_numbers(
        first: *mut T,
        capacity: u32,
        stride: u32,
        count: Out<u32>,
        name: &'static str,
    ) -> Checked<Self> {
        if capacity > 0 && (stride as usize) < size_of::<T>() {
            return Err(Failure::Invalid("stride", "is less than 8"));
        }
        // SAFETY: the contract is the same.
        let records = unsafe { Self::of_records(first, capacity, stride, count, name) }?;
        Ok(Self { item_size: size_of::<T>(), ..records })
    }

    /// Writes all the items, or only their count if they do not fit.
    pub(crate) fn fill(&self, items: impl ExactSizeIterator<Item = T>) -> Checked<()> {
        self.fits(items.len())?;
        self.take_from(items)
    }

    /// Gives the count, and fails if so many do not fit.
    pub(crate) fn fits(&self, needed: usize) -> Checked<()> {
        self.count.put(needed as u32)?;
        if needed <= self.capacity { Ok(()) } else { Err(Error::BufferTooSmall { needed }.into()) }
    }

    /// Writes as many items as fit, and takes no more than those.
    pub(crate) fn take_from(&self, items: impl Iterator<Item = T>) -> Checked<()> {
        let mut written = 0;
        for item in items.take(self.capacity) {
            self.put(written, item);
            written += 1;
        }
        self.count.put(written as u32)
    }

    #[inline]
    pub(crate) fn put(&self, index: usize, item: T) {
        assert!(index < self.capacity, "an item lies beyond the caller's array");
        let place = self.first.wrapping_byte_add(index * self.stride);
        if self.item_size == size_of::<T>() {
            Out(place).write(|| item);
        } else {
            Record { first: place.cast(), size: self.item_size, kind: PhantomData }.write(item);
        }
    }

    /// The array as a slice to write to, if it is laid out like one.
    pub(crate) fn packed(&mut self) -> Option<&mut [T]> {
        let is_packed = self.capacity > 0 && self.stride == size_of::<T>() && self.first.is_aligned();
        // SAFETY: whoever made `self` vouched for `capacity` items, and the layout was just checked.
        is_packed.then(|| unsafe { std::slice::from_raw_parts_mut(self.first, self.capacity) })
    }
}

/// A buffer of bytes, and where the size of its contents goes.
pub(crate) struct Buffer<'a> {
    bytes: &'a mut [u8],
    size: Out<u64>,
}

impl Buffer<'_> {
    pub(crate) unsafe fn new(first: *mut c_void, capacity: u64, size: Out<u64>) -> Checked<Self> {
        let bytes = match addressable(capacity.unless_negative("capacity")?, "buffer")? {
            0 => &mut [],
            _ if first.is_null() => return Err(Failure::Null("buffer")),
            // SAFETY: the caller's buffer has `capacity` bytes and overlaps nothing. It is only written.
            capacity => unsafe { std::slice::from_raw_parts_mut(first.cast(), capacity) },
        };
        Ok(Self { bytes, size })
    }

    /// Gives the size, and the first `needed` bytes if there are so many.
    pub(crate) fn claim(&mut self, needed: usize) -> Checked<&mut [u8]> {
        self.size.put(needed as u64)?;
        Ok(self.bytes.get_mut(..needed).ok_or(Error::BufferTooSmall { needed })?)
    }

    /// Writes the text and a zero, which the size counts.
    pub(crate) fn put_text(&mut self, text: &dyn fmt::Display) -> Checked<()> {
        let mut measure = Cursor { bytes: &mut [], at: 0 };
        measure.print(text);
        Cursor { bytes: self.claim(measure.at)?, at: 0 }.print(text);
        Ok(())
    }
}

/// Writes what fits, and counts everything.
struct Cursor<'a> {
    bytes: &'a mut [u8],
    at: usize,
}

impl Cursor<'_> {
    fn print(&mut self, text: &dyn fmt::Display) {
        write!(self, "{text}\0").expect("a cursor never fails");
    }
}

impl Write for Cursor<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if let Some(place) = self.bytes.get_mut(self.at..self.at + text.len()) {
            place.copy_from_slice(text.as_bytes());
        }
        self.at += text.len();
        Ok(())
    }
}
