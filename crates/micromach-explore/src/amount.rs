//! Amounts and values, as reports show them.

use std::fmt;
use std::sync::Arc;

use micromach::tooling::graph::{Graph, Named, NodeId};
use micromach::tooling::number::{Binary, Number, Ratio, Real, Value, big};
use micromach::tooling::reading::{self, Row};
use micromach::{Error, Target, World};

/// What a pool holds or a flow carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// Of any but a real pool or flow.
    Whole(i128),
    /// Of a real one.
    Real(Real),
}

/// An inexact number is never a NaN.
impl Eq for Amount {}

impl Amount {
    /// The nearest finite binary64.
    pub fn to_f64(self) -> f64 {
        Value::from(self).as_real()
    }

    /// Makes it the amount of a pool.
    pub(crate) fn put_in(self, world: &mut World, pool: Target) -> Result<(), Error> {
        match self {
            Self::Whole(whole) if i64::try_from(whole).is_ok() => world.set(pool, whole as i64),
            _ => world.set_big(pool, big(Value::from(self).to_inexact())),
        }
    }
}

impl Default for Amount {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl std::ops::AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = Value::from(*self).binary(Binary::Add, other.into()).into();
    }
}

impl From<Value> for Amount {
    fn from(value: Value) -> Self {
        match value.number {
            Number::Exact(ratio) if ratio.denominator() == 1 => Self::Whole(ratio.numerator()),
            _ => Self::Real(value.to_inexact()),
        }
    }
}

impl From<Amount> for Value {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Whole(whole) => Ratio::new(whole, 1).into(),
            Amount::Real(real) => real.into(),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => real.fmt(out),
        }
    }
}

/// The value of a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Held {
    /// That of a pool, gate or delay.
    Amount(Amount),
    /// The key of a choice's row.
    Key(Arc<str>),
}

impl Held {
    /// The value of a node outside spawned instances.
    pub fn of(world: &World, node: NodeId) -> Self {
        reading::eval(world, |eval| {
            Self::new(&eval.model.graph, node, eval.named(Named::Node(node), Row::TOP))
        })
    }

    pub(crate) fn new(graph: &Graph, node: NodeId, value: Value) -> Self {
        let key = graph.nodes[node].keys.as_ref().and_then(|keys| keys.get(value.cut_wide() as usize));
        key.map_or(Self::Amount(value.into()), |key| Self::Key(Arc::clone(key)))
    }

    /// Whether it is an amount of 0.
    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Amount(amount) if !Value::from(*amount).is_true())
    }
}

impl fmt::Display for Held {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amount(amount) => amount.fmt(out),
            Self::Key(key) => key.fmt(out),
        }
    }
}
