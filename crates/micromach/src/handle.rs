//! What a game holds on to: handles of nodes and instances.

use std::num::NonZeroU64;

use crate::hash::PathHash;

/// The handle of a node, `let`, assertion or `end`: the 64-bit FNV-1a hash of its path.
///
/// It holds in every world, through reloads and saves. A member's handle (`towers.xp`) serves
/// every instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(pub(crate) u64);

impl Node {
    /// The handle of a path such as `gold` or `towers.xp`, whether or not a model has it.
    pub const fn from_path(path: &str) -> Self {
        Self(PathHash::EMPTY.then(path).handle())
    }

    /// The handle with these bits. 0 is the handle of nothing.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// Its bits, which are the same on every platform.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// This member of one instance.
    pub const fn of(self, instance: Instance) -> Target {
        Target { node: self, instance: Some(instance) }
    }
}

/// The handle of a spawned instance. It holds through reloads and saves, until the instance ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance(NonZeroU64);

impl Instance {
    /// The low bits are the serial, and the rest the table's key.
    pub(crate) const SERIAL_BITS: u32 = 42;

    pub(crate) fn new(table_key: u32, serial: u64) -> Self {
        let bits = u64::from(table_key) << Self::SERIAL_BITS | serial & ((1 << Self::SERIAL_BITS) - 1);
        Self(NonZeroU64::new(bits).unwrap_or(NonZeroU64::MAX))
    }

    pub(crate) fn table_key(self) -> u32 {
        (self.0.get() >> Self::SERIAL_BITS) as u32
    }

    pub(crate) fn serial(self) -> u64 {
        self.0.get() & ((1 << Self::SERIAL_BITS) - 1)
    }

    /// The handle with these bits; `None` for 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(Self)
    }

    /// Its bits, which are never 0.
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }
}

/// A node, with the spawned instance that it lies in. A top-level [`Node`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The node.
    pub node: Node,
    /// The instance, for a member of an instance pool.
    pub instance: Option<Instance>,
}

impl From<Node> for Target {
    fn from(node: Node) -> Self {
        Self { node, instance: None }
    }
}

/// What an action is fired with, for one of its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// For a parameter such as `n in 1..100`.
    Whole(i64),
    /// For a parameter such as `hero in heroes`.
    Instance(Instance),
}

impl From<i64> for Argument {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl From<Instance> for Argument {
    fn from(instance: Instance) -> Self {
        Self::Instance(instance)
    }
}
