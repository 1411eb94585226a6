//! Allocation that the system may refuse. Only compiling uses the other kind, which then aborts.

use std::collections::{HashMap, TryReserveError};
use std::fmt::{self, Write};
use std::hash::{BuildHasher, Hash};
use std::ops::{Deref, DerefMut};

use bytemuck::Zeroable;

use crate::error::Error;

pub(crate) fn refused(_: TryReserveError) -> Error {
    Error::OutOfMemory
}

/// Zeroed memory, which costs nothing until it is touched. A reserve for a large `max` relies on that.
pub(crate) fn zeroed<T: Zeroable>(count: usize, each: usize) -> Result<Vec<T>, Error> {
    let length = count.checked_mul(each).ok_or(Error::OutOfMemory)?;
    bytemuck::try_zeroed_vec(length).map_err(|()| Error::OutOfMemory)
}

/// Lets a list grow to `total` items without allocating.
pub(crate) fn make_room<T>(list: &mut Vec<T>, total: usize) -> Result<(), Error> {
    list.try_reserve_exact(total.saturating_sub(list.len())).map_err(refused)
}

/// Makes room in a map for one more key.
pub fn room_for_one<K: Hash + Eq, V, S: BuildHasher>(
    map: &mut HashMap<K, V, S>,
) -> Result<&mut HashMap<K, V, S>, Error> {
    map.try_reserve(1).map_err(refused)?;
    Ok(map)
}

/// Appends an item.
#[inline]
pub fn push<T>(list: &mut Vec<T>, item: T) -> Result<(), Error> {
    list.try_reserve(1).map_err(refused)?;
    list.push(item);
    Ok(())
}

/// Appends items.
pub(crate) fn extend<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Result<(), Error> {
    items.into_iter().try_for_each(|item| push(list, item))
}

/// A list of the items.
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>, Error> {
    try_collect(items.into_iter().map(Ok))
}

/// The same for items that may fail.
pub fn try_collect<T>(items: impl IntoIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
    let (mut list, mut items) = (Vec::new(), items.into_iter());
    make_room(&mut list, items.size_hint().0)?;
    items.try_for_each(|item| push(&mut list, item?))?;
    Ok(list)
}

/// A list of so many copies.
pub(crate) fn filled<T: Clone>(item: T, count: usize) -> Result<Vec<T>, Error> {
    collect(std::iter::repeat_n(item, count))
}

/// A map of the pairs.
pub(crate) fn map_of<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> Result<HashMap<K, V>, Error> {
    let mut map = HashMap::new();
    map.try_reserve(pairs.size_hint().0).map_err(refused)?;
    for (key, value) in pairs {
        room_for_one(&mut map)?.insert(key, value);
    }
    Ok(map)
}

/// The text that something shows.
pub fn text(shown: impl fmt::Display) -> Result<String, Error> {
    struct Growing(String);

    impl Write for Growing {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            self.0.try_reserve(part.len()).map_err(|_| fmt::Error)?;
            self.0.write_str(part)
        }
    }

    let mut text = Growing(String::new());
    write!(text, "{shown}").map_err(|_| Error::OutOfMemory)?;
    Ok(text.0)
}

/// A box. Stable Rust has no way to ask for one, but a list of one item can become one.
#[derive(Debug)]
pub struct Boxed<T>(Box<[T; 1]>);

impl<T> Boxed<T> {
    /// Moves a value to the heap.
    pub fn new(value: T) -> Result<Self, Error> {
        collect([value])?.try_into().map(Self).map_err(|_| Error::OutOfMemory)
    }

    /// Gives up the value. [`Box::from_raw`] takes it back.
    pub fn into_raw(self) -> *mut T {
        Box::into_raw(self.0).cast()
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T> DerefMut for Boxed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}
