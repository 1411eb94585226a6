//! Collections that grow only as far as the system allows.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// Makes room in a map for one more key.
pub(super) fn room_for_one<K: Hash + Eq, V>(map: &mut HashMap<K, V>) -> Result<&mut HashMap<K, V>, Error> {
    map.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
    Ok(map)
}

/// A list for which refused memory is an error, and which believes no length that a save claims.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub(super) struct List<T>(pub Vec<T>);

/// How a list tells its decoder that the system refused memory.
pub(super) const NO_MEMORY: &str = "no memory";

impl<T> List<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn of(items: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        let (mut list, mut items) = (Self::new(), items.into_iter());
        list.0.try_reserve_exact(items.size_hint().0).map_err(|_| Error::OutOfMemory)?;
        items.try_for_each(|item| list.push(item))?;
        Ok(list)
    }

    pub fn try_of(items: impl IntoIterator<Item = Result<T, Error>>) -> Result<Self, Error> {
        let mut list = Self::new();
        items.into_iter().try_for_each(|item| list.push(item?))?;
        Ok(list)
    }

    pub fn push(&mut self, item: T) -> Result<(), Error> {
        self.0.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        self.0.push(item);
        Ok(())
    }
}

impl<T: Clone> List<T> {
    pub fn filled(item: T, len: usize) -> Result<Self, Error> {
        Self::of(std::iter::repeat_n(item, len))
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Self::of(self.iter().cloned())
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ListVisitor<T> {
    type Value = List<T>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<List<T>, A::Error> {
        let mut list = List::new();
        while let Some(item) = items.next_element()? {
            list.push(item).map_err(|_| de::Error::custom(NO_MEMORY))?;
        }
        Ok(list)
    }
}
