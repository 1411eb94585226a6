//! A state in the language's terms, which is what a save holds.
//!
//! These types are the present save format, whose bytes `docs/save-format.md` gives. A new kind of
//! node is a new variant at the end of [`Body`], and other new state is a new section.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::amount::Amount;
use super::list::{List, NO_MEMORY};
use crate::error::Error;
use crate::graph::{Kind, Node};
use crate::handle::Instance;
use crate::memory::text;
use crate::number::Real;
use crate::options::Policy;
use crate::state::State;

/// The entry of the top level.
pub(super) const TOP: u32 = 0;
/// The keys that instance handles have room for lie below this.
pub(super) const KEY_LIMIT: u32 = 1 << (u64::BITS - Instance::SERIAL_BITS);
/// And the serials below this.
pub(super) const SERIAL_LIMIT: i64 = 1 << Instance::SERIAL_BITS;

pub(super) type Column = List<i64>;

/// A whole state.
#[derive(Debug)]
pub(crate) struct Saved {
    pub(super) clock: Clock,
    /// The top level first; an entry comes after its parent.
    pub(super) entries: List<Entry>,
    pub(super) flows: List<SavedFlow>,
    /// A second tree of entries, which is empty if nothing is parked.
    pub(super) parked: List<ParkedEntry>,
}

/// The state that belongs to no node.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Clock {
    pub step: u64,
    pub waves: u64,
    pub seed: u64,
    pub ordered: bool,
    pub next_key: u32,
}

/// A node, a declared instance, or the top level. Its *rows* are the live instances of the nearest
/// instance pool around it, or else the one row of the top level.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub parent: u32,
    pub name: Name,
    /// Pairs: a row, and the bits of the requests that wait there.
    pub requests: Column,
    /// One for each row, if it has a [`Store`].
    pub amounts: Column,
    pub body: Body,
}

/// An entry whose rows are those that it had when it was parked.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ParkedEntry {
    pub entry: Entry,
    /// The serial of each row's instance, since the pool around it may live on. Empty outside instance pools.
    pub owners: Column,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Body {
    /// A declared instance, or the top level.
    Group,
    Source,
    Drain,
    Converter,
    Pool {
        /// Whether a flow has ever touched it, or it was once of another kind.
        played: bool,
        /// Unless it is played, the rows in which the game has set it or added to it.
        set: Column,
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
    InstancePool(Instances),
    /// Parked only: the instances of a pool that has become another kind, and has kept their count.
    FormerInstances(Instances),
    /// Parked only: a node that is there for its path, as a gate's target or around parked members.
    Mention,
    /// A plain pool whose amounts are the first words of [`Real::to_bits`].
    RealPool {
        played: bool,
        set: Column,
        /// The second words.
        scales: Column,
    },
    /// Its amounts are indices into `keys`. A parked one has one key, and several may have one path.
    Choice {
        keys: List<Name>,
    },
    /// Its amounts are its counts of successes.
    Action,
}

/// What a node keeps in each row. Only a node with the same store can take that over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Store {
    /// The amount of a pool, delay or gate.
    Resources,
    Key,
    Successes,
}

impl Store {
    fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Pool | Kind::Delay | Kind::Gate => Some(Self::Resources),
            Kind::Choice => Some(Self::Key),
            Kind::Action => Some(Self::Successes),
            Kind::Source | Kind::Drain | Kind::Converter => None,
        }
    }

    pub fn of(node: &Node) -> Option<Self> {
        Self::of_kind(node.kind)
    }
}

/// The instances of an instance pool: those of its first row, oldest first, then the next row's.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Instances {
    pub key: u32,
    pub last_serial: i64,
    /// For each of the pool's rows, the number of the last instance made there.
    pub last_numbers: Column,
    pub serials: Column,
    /// Only in a nested pool: elsewhere an instance's number is its serial.
    pub numbers: Column,
    pub tags: Column,
}

/// A flow that has a label or a remainder.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SavedFlow {
    /// The entry in which it is written.
    pub scope: u32,
    pub label: Option<Name>,
    /// Unknown only for a labelled flow that comes from format 1.
    pub ends: Option<Ends>,
    /// The instance pool whose instances each have a copy of it, or [`TOP`].
    pub table: u32,
    /// Empty unless it is a `carry` flow.
    pub remainders: Column,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Ends {
    pub origin: u32,
    pub target: u32,
    /// How many flows with these ends come before it in its scope.
    pub rank: u32,
}

/// One name of a path.
#[derive(Debug)]
pub(super) enum Name {
    /// A model's.
    Shared(Arc<str>),
    /// One from a save. There is no way to ask for an `Arc` that the system may refuse.
    Own(String),
}

impl Name {
    pub fn copy_of(name: &str) -> Result<Self, Error> {
        text(name).map(Self::Own)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Shared(name) => name,
            Self::Own(name) => name,
        }
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// It is borrowed first, so that no memory is taken for a length that a save only claims.
impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::copy_of(<&str>::deserialize(deserializer)?).map_err(|_| de::Error::custom(NO_MEMORY))
    }
}

impl Clock {
    pub fn policy(&self) -> Policy {
        if self.ordered { Policy::Ordered } else { Policy::Fair }
    }

    pub fn of(state: &State) -> Self {
        let State { step, waves, seed, next_key, .. } = *state;
        Self { step, waves, seed, ordered: state.policy == Policy::Ordered, next_key }
    }

    pub fn set(self, state: &mut State) {
        (state.step, state.waves, state.seed, state.next_key) =
            (self.step, self.waves, self.seed, self.next_key);
        state.policy = self.policy();
    }
}

impl Saved {
    /// The instances of an entry that is a live instance pool.
    pub(super) fn instances(&self, index: u32) -> Option<&Instances> {
        self.entries.get(index as usize)?.body.instances()
    }

    /// How many rows an instance pool, or the top level, gives the entries inside it.
    pub fn rows_in(&self, table: u32) -> usize {
        self.instances(table).map_or(1, |instances| instances.serials.len())
    }
}

/// For each entry of a tree, the nearest instance pool around it, or [`TOP`]. Parents must come first.
pub(super) fn pools_around<'a>(entries: impl Iterator<Item = &'a Entry>) -> Result<List<u32>, Error> {
    let (mut around, mut is_group) = (List::new(), List::new());
    for entry in entries {
        let parent = entry.parent as usize;
        around.push(if is_group.get(parent) == Some(&true) { around[parent] } else { entry.parent })?;
        is_group.push(matches!(entry.body, Body::Group))?;
    }
    Ok(around)
}

impl Entry {
    /// An entry without state.
    pub fn bare(parent: u32, name: Name, body: Body) -> Self {
        Self { parent, name, requests: List::new(), amounts: List::new(), body }
    }

    pub fn amount(&self, row: usize) -> Amount {
        match &self.body {
            Body::RealPool { scales, .. } => {
                Amount::Real(Real::from_bits((self.amounts[row] as u64, scales[row])))
            }
            _ => Amount::Whole(self.amounts[row]),
        }
    }

    pub fn total(&self) -> Amount {
        Amount::total((0..self.amounts.len()).map(|row| self.amount(row)))
    }

    /// Whether it has state to park. An action that has never succeeded is as good as new.
    pub fn is_worth_parking(&self) -> bool {
        match self.body {
            Body::Action => self.amounts.iter().any(|&count| count != 0),
            _ => self.body.has_amounts(),
        }
    }
}

impl Body {
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Group | Self::FormerInstances(_) | Self::Mention => return None,
            Self::Source => Kind::Source,
            Self::Drain => Kind::Drain,
            Self::Converter => Kind::Converter,
            Self::Pool { .. } | Self::RealPool { .. } | Self::InstancePool(_) => Kind::Pool,
            Self::Choice { .. } => Kind::Choice,
            Self::Action => Kind::Action,
            Self::Delay { .. } => Kind::Delay,
            Self::Gate { .. } => Kind::Gate,
        })
    }

    pub fn store(&self) -> Option<Store> {
        self.kind().and_then(Store::of_kind)
    }

    /// For a plain pool that is not played, the rows in which the game has set it.
    pub fn set_rows(&self) -> Option<&Column> {
        match self {
            Self::Pool { played: false, set } | Self::RealPool { played: false, set, .. } => Some(set),
            _ => None,
        }
    }

    pub fn instances(&self) -> Option<&Instances> {
        match self {
            Self::InstancePool(instances) | Self::FormerInstances(instances) => Some(instances),
            _ => None,
        }
    }

    pub fn has_amounts(&self) -> bool {
        self.store().is_some() || self.instances().is_some()
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(match self {
            Self::Group => Self::Group,
            Self::Source => Self::Source,
            Self::Drain => Self::Drain,
            Self::Converter => Self::Converter,
            Self::Pool { played, set } => Self::Pool { played: *played, set: set.try_clone()? },
            Self::Delay { transit } => Self::Delay { transit: transit.try_clone()? },
            Self::Gate { targets, places } => {
                Self::Gate { targets: targets.try_clone()?, places: places.try_clone()? }
            }
            Self::InstancePool(instances) => Self::InstancePool(instances.try_clone()?),
            Self::FormerInstances(instances) => Self::FormerInstances(instances.try_clone()?),
            Self::Mention => Self::Mention,
            Self::RealPool { played, set, scales } => {
                Self::RealPool { played: *played, set: set.try_clone()?, scales: scales.try_clone()? }
            }
            Self::Choice { keys } => {
                Self::Choice { keys: List::try_of(keys.iter().map(|key| Name::copy_of(key)))? }
            }
            Self::Action => Self::Action,
        })
    }
}

impl Instances {
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            last_numbers: self.last_numbers.try_clone()?,
            serials: self.serials.try_clone()?,
            numbers: self.numbers.try_clone()?,
            tags: self.tags.try_clone()?,
            ..*self
        })
    }
}
