//! A state in the language's terms, which is what a save holds.
//!
//! These types are the save format: the order of their fields and variants must never change.
//! `docs/save-format.md` gives their bytes.

use std::marker::PhantomData;
use std::ops::Deref;
use std::{fmt, iter};

use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::graph::Kind;
use crate::handle::Instance;
use crate::world::{Policy, State};

/// The entry of the top level.
pub(super) const TOP: u32 = 0;
/// The keys that instance handles have room for lie below this.
pub(super) const KEY_LIMIT: u32 = 1 << (u64::BITS - Instance::SERIAL_BITS);
/// And the serials below this.
pub(super) const SERIAL_LIMIT: i64 = 1 << Instance::SERIAL_BITS;

/// A whole state. It borrows its names from a program, or from the bytes of a save.
#[derive(Debug)]
pub(super) struct Saved<'a> {
    pub clock: Clock,
    /// The top level first; an entry comes after its parent.
    pub entries: List<Entry<'a>>,
    pub flows: List<CarryFlow<'a>>,
}

/// The state that belongs to no node.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Clock {
    pub step: u64,
    pub waves: u64,
    pub seed: u64,
    pub ordered: bool,
    pub budget: u64,
    pub next_key: u32,
}

/// A node, a declared instance, or the top level. Its *rows* are the live instances of the nearest
/// instance pool around it, or else the one row of the top level.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    pub parent: u32,
    pub name: &'a str,
    /// Pairs: a row, and the bits of the requests that wait there.
    pub requests: Column,
    /// One for each row, if it holds anything.
    pub amounts: Column,
    #[serde(borrow)]
    pub body: Body<'a>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Body<'a> {
    /// A declared instance, or the top level.
    Group,
    Source,
    Drain,
    Converter,
    Pool {
        /// Its `at`, if that is constant.
        at: Option<i64>,
    },
    Delay {
        /// Triples: a row, how many steps must pass before the one that can take it, and an amount.
        transit: Column,
    },
    Gate {
        /// The entries at which its outputs end.
        targets: Column,
        /// For each row its output, what that was given, and the serial served. A random gate has none.
        places: Column,
    },
    InstancePool(#[serde(borrow)] Instances<'a>),
}

/// The live instances of an instance pool: those of its first row, oldest first, then the next row's.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Instances<'a> {
    pub definition: &'a str,
    pub key: u32,
    pub last_serial: i64,
    /// For each of the pool's rows, the number of the last instance made there.
    pub last_numbers: Column,
    pub serials: Column,
    /// Only in a nested pool: elsewhere an instance's number is its serial.
    pub numbers: Column,
    pub tags: Column,
}

/// The remainders of a `carry` flow.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CarryFlow<'a> {
    /// The entry in which it is written.
    pub scope: u32,
    #[serde(borrow)]
    pub known_by: FlowName<'a>,
    /// The instance pool whose instances each have a copy of it, or [`TOP`].
    pub table: u32,
    pub remainders: Column,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum FlowName<'a> {
    Label(&'a str),
    Ends { origin: u32, target: u32, rank: u32 },
}

impl Clock {
    pub fn of(state: &State) -> Self {
        let State { step, waves, seed, budget, next_key, .. } = *state;
        Self { step, waves, seed, ordered: state.policy == Policy::Ordered, budget, next_key }
    }

    pub fn set(self, state: &mut State) {
        (state.step, state.waves, state.seed) = (self.step, self.waves, self.seed);
        (state.budget, state.next_key) = (self.budget, self.next_key);
        state.policy = if self.ordered { Policy::Ordered } else { Policy::Fair };
    }
}

impl<'a> Saved<'a> {
    pub fn entry(&self, index: u32) -> &Entry<'a> {
        &self.entries[index as usize]
    }

    pub fn instances(&self, index: u32) -> Option<&Instances<'a>> {
        match &self.entries.get(index as usize)?.body {
            Body::InstancePool(instances) => Some(instances),
            _ => None,
        }
    }

    /// How many rows an instance pool, or the top level, gives the entries inside it.
    pub fn rows_in(&self, table: u32) -> usize {
        self.instances(table).map_or(1, |instances| instances.serials.len())
    }

    /// For each entry, the nearest instance pool around it, or [`TOP`]. Parents must come first.
    pub fn tables(&self) -> Result<List<u32>, Error> {
        let mut tables = List::of([TOP])?;
        for entry in &self.entries[1..] {
            let parent = entry.parent;
            tables.push(if self.instances(parent).is_some() { parent } else { tables[parent as usize] })?;
        }
        Ok(tables)
    }

    /// The names of an entry's path, innermost first.
    pub fn names(&self, index: u32) -> impl Iterator<Item = &'a str> {
        iter::successors(Some(index), |&index| Some(self.entry(index).parent))
            .take_while(|&index| index != TOP)
            .map(|index| self.entry(index).name)
    }
}

impl Body<'_> {
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Group => return None,
            Self::Source => Kind::Source,
            Self::Drain => Kind::Drain,
            Self::Converter => Kind::Converter,
            Self::Pool { .. } | Self::InstancePool(_) => Kind::Pool,
            Self::Delay { .. } => Kind::Delay,
            Self::Gate { .. } => Kind::Gate,
        })
    }

    pub fn holds(&self) -> bool {
        matches!(self.kind(), Some(Kind::Pool | Kind::Delay | Kind::Gate))
    }
}

pub(super) type Column = List<i64>;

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

    pub fn push(&mut self, item: T) -> Result<(), Error> {
        self.0.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
        self.0.push(item);
        Ok(())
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
