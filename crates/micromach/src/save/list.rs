//! Collections that grow only as far as the system allows.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::memory::{collect, filled, push, try_collect};

/// A list for which refused memory is an error, and which believes no length that a save claims.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub(super) struct List<T>(pub Vec<T>);

/// The message that tells the decoder that the system refused memory. Any other would need memory itself.
pub(super) const NO_MEMORY: &str = "";

impl<T> List<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn of(items: impl IntoIterator<Item = T>) -> Result<Self, Error> {
        collect(items).map(Self)
    }

    pub fn try_of(items: impl IntoIterator<Item = Result<T, Error>>) -> Result<Self, Error> {
        try_collect(items).map(Self)
    }

    pub fn push(&mut self, item: T) -> Result<(), Error> {
        push(&mut self.0, item)
    }
}

impl<T: Copy> List<T> {
    pub fn filled(item: T, len: usize) -> Result<Self, Error> {
        filled(item, len).map(Self)
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Self::of(self.iter().copied())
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
