//! What a load or reload changed.

use std::fmt;

use super::amount::Amount;
use crate::number::BigNumber;

/// What a load or reload changed. It shows as a line for each change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(pub(super) Vec<Change>);

/// What happened to one node. A member of an instance pool has one change for all its instances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) path: String,
    pub(super) amount: Amount,
    pub(super) instances: Option<u64>,
    pub(super) detail: Detail,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The node is new. The amount is what it starts with.
    Added,
    /// Something that cannot be parked is lost: a node that held nothing, waiting requests or deliveries,
    /// a remainder, a gate's place in its circle, a debt, what is cut from a real amount, a parked key that
    /// has given way to an older one, or what belonged to instances that have ended.
    /// The amount is how much or how many, and 0 for a remainder or a place.
    Dropped,
    /// The node, instance or label has the state of another path. The amount is what a node holds.
    Renamed,
    /// The pool is a tuning value. The amount is its new `at`.
    Retuned,
    /// The pool keeps an amount that is above its `max`.
    AboveMax,
    /// The pool keeps an amount that is below its `min`.
    BelowMin,
    /// The node is gone or holds nothing now, or a choice's row is gone, and its state is parked.
    /// The amount is what it held.
    Parked,
    /// The node has its parked state back. The amount is what came back.
    Returned,
    /// The node has become another kind of pool, delay or gate, or a pool has become real or whole.
    /// The amount is what it holds.
    Converted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Added(Holding),
    Parked(Holding),
    Returned(Holding),
    Dropped(Holding),
    DroppedRemainder { target: Option<String> },
    DroppedCircle,
    DroppedDebt,
    DroppedByCut,
    AddedKey(String),
    ParkedKey(String),
    ReturnedKey(String),
    DroppedKey(String),
    DroppedWithInstances,
    Renamed { from: String },
    Converted { from: Sort, to: Sort },
    Retuned { from: Amount },
    AboveMax { max: Amount },
    BelowMin { min: Amount },
}

/// What an amount counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holding {
    Nothing,
    Resources,
    Instances,
    Deliveries,
    Requests,
    Successes,
}

/// The nodes that can take over one another's amounts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Pool,
    RealPool,
    InstancePool,
    Delay,
    Gate,
}

impl Report {
    /// What was parked or dropped, and then the other changes in the order of the model's text.
    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Change {
    /// What happened.
    pub fn kind(&self) -> ChangeKind {
        match self.detail {
            Detail::Added(_) | Detail::AddedKey(_) => ChangeKind::Added,
            Detail::Parked(_) | Detail::ParkedKey(_) => ChangeKind::Parked,
            Detail::Returned(_) | Detail::ReturnedKey(_) => ChangeKind::Returned,
            Detail::Dropped(_)
            | Detail::DroppedRemainder { .. }
            | Detail::DroppedCircle
            | Detail::DroppedDebt
            | Detail::DroppedByCut
            | Detail::DroppedKey(_)
            | Detail::DroppedWithInstances => ChangeKind::Dropped,
            Detail::Converted { .. } => ChangeKind::Converted,
            Detail::BelowMin { .. } => ChangeKind::BelowMin,
            Detail::Renamed { .. } => ChangeKind::Renamed,
            Detail::Retuned { .. } => ChangeKind::Retuned,
            Detail::AboveMax { .. } => ChangeKind::AboveMax,
        }
    }

    /// The node's path: in the old model if the node is gone, and otherwise in the new. For a remainder it
    /// is the flow's label, or else its origin.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path that a renamed node had.
    pub fn old_path(&self) -> Option<&str> {
        match &self.detail {
            Detail::Renamed { from } => Some(from),
            _ => None,
        }
    }

    /// The amount that its kind describes. For a member of an instance pool it is the sum over the
    /// instances, or, if it is retuned or outside its bounds, that of the first instance concerned.
    /// A real amount is cut, an action's is its count of successes, and a choice's is 0.
    pub fn amount(&self) -> i64 {
        self.amount.whole()
    }

    /// The same with the fraction and the size that a real pool may hold.
    pub fn amount_big(&self) -> BigNumber {
        BigNumber(self.amount.value().to_inexact())
    }

    /// The key that a choice starts with, or that is parked, brought back or dropped.
    pub fn key(&self) -> Option<&str> {
        match &self.detail {
            Detail::AddedKey(key)
            | Detail::ParkedKey(key)
            | Detail::ReturnedKey(key)
            | Detail::DroppedKey(key) => Some(key),
            _ => None,
        }
    }

    /// How many instances it concerns, if the node is a member of an instance pool.
    pub fn instances(&self) -> Option<u64> {
        self.instances
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, change) in self.0.iter().enumerate() {
            write!(out, "{}{change}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, amount, .. } = self;
        match &self.detail {
            Detail::Added(Holding::Nothing) => return write!(out, "added `{path}`"),
            Detail::Dropped(Holding::Nothing) => return write!(out, "dropped `{path}`"),
            Detail::Renamed { from } => return write!(out, "renamed `{from}` to `{path}`"),
            Detail::Added(holding) => write!(out, "added `{path}`, which holds {}", holding.of(*amount)),
            Detail::Parked(holding) => write!(out, "parked `{path}`, which held {}", holding.of(*amount)),
            Detail::Returned(holding) => write!(out, "brought back `{path}`, with {}", holding.of(*amount)),
            Detail::Dropped(holding) => write!(out, "dropped {} of `{path}`", holding.of(*amount)),
            Detail::DroppedRemainder { target: None } => write!(out, "dropped the remainder of `{path}`"),
            Detail::DroppedRemainder { target: Some(target) } => {
                write!(out, "dropped the remainder of a flow from `{path}` to `{target}`")
            }
            Detail::DroppedCircle => write!(out, "dropped the place of `{path}` in its circle"),
            Detail::DroppedDebt => write!(out, "dropped {amount} of `{path}`, which cannot hold less than 0"),
            Detail::DroppedByCut => {
                write!(out, "dropped {amount} of `{path}`, which holds only whole numbers of 64 bits")
            }
            Detail::AddedKey(key) => write!(out, "added `{path}`, which holds `{key}`"),
            Detail::ParkedKey(key) => write!(out, "parked `{path}`, which held `{key}`"),
            Detail::ReturnedKey(key) => write!(out, "brought back `{path}`, with `{key}`"),
            Detail::DroppedKey(key) => write!(out, "dropped the parked key `{key}` of `{path}`"),
            Detail::DroppedWithInstances => {
                write!(out, "dropped {amount} of `{path}`, whose instances have ended")
            }
            Detail::Converted { from, to } => write!(out, "`{path}` was {from}, and keeps {amount} as {to}"),
            Detail::Retuned { from } => write!(out, "retuned `{path}` from {from} to {amount}"),
            Detail::AboveMax { max } => write!(out, "`{path}` keeps {amount}, above its max of {max}"),
            Detail::BelowMin { min } => write!(out, "`{path}` keeps {amount}, below its min of {min}"),
        }?;
        write_instances(self.instances, out)
    }
}

/// Ends a line about a member of an instance pool.
pub(super) fn write_instances(count: Option<u64>, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    count.map_or(Ok(()), |count| write!(out, " (in {})", Holding::Instances.of(Amount::Whole(count as i64))))
}

impl Holding {
    pub fn of(self, amount: Amount) -> impl fmt::Display {
        let unit = match (self, amount.whole()) {
            (Self::Nothing | Self::Resources, _) => "",
            (Self::Instances, 1) => " instance",
            (Self::Instances, _) => " instances",
            (Self::Deliveries, 1) => " waiting delivery",
            (Self::Deliveries, _) => " waiting deliveries",
            (Self::Requests, 1) => " waiting request",
            (Self::Requests, _) => " waiting requests",
            (Self::Successes, 1) => " success",
            (Self::Successes, _) => " successes",
        };
        fmt::from_fn(move |out| write!(out, "{amount}{unit}"))
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Pool => "a pool",
            Self::RealPool => "a real pool",
            Self::InstancePool => "an instance pool",
            Self::Delay => "a delay",
            Self::Gate => "a gate",
        })
    }
}
