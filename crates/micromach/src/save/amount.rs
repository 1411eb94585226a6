//! Amounts as a migration sees them, whole or real.

use std::fmt;

use crate::compile::Compiled;
use crate::graph::{Node, NodeId};
use crate::number::{BigNumber, Real, Value};
use crate::state::{Row, State};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    Whole(i64),
    Real(Real),
}

/// A real amount is never a NaN.
impl Eq for Amount {}

impl Amount {
    pub const ZERO: Self = Self::Whole(0);

    /// What a pool, delay or gate holds in a row.
    pub fn held(model: &Compiled, state: &State, node: NodeId, row: Row) -> Self {
        match model.graph.nodes[node].is_real() {
            true => Self::Real(state.real(model, node, row)),
            false => Self::Whole(state.amount(model, node, row)),
        }
    }

    /// A value in the form in which a node holds it.
    pub fn fitted(value: Value, node: &Node) -> Self {
        if node.is_real() { Self::Real(value.to_inexact()) } else { Self::Whole(value.cut().0) }
    }

    /// What a node keeps of it. Only a plain pool can hold less than nothing.
    pub fn kept_by(self, node: &Node) -> Self {
        match (node.is_real(), node.is_plain_pool()) {
            (true, _) => Self::Real(self.value().to_inexact()),
            (_, true) => Self::Whole(self.whole()),
            _ => Self::Whole(self.whole().max(0)),
        }
    }

    /// Gives it to a node that it fits.
    pub fn put(self, model: &Compiled, state: &mut State, node: NodeId, row: Row) {
        match self {
            Self::Whole(whole) => *state.cell_mut(row, model.layout.nodes[node].amount) = whole,
            Self::Real(real) => state.set_real(model, node, row, real),
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Whole(whole) => whole.into(),
            Self::Real(real) => real.into(),
        }
    }

    /// Its whole part, or the nearest in range.
    pub fn whole(self) -> i64 {
        match self {
            Self::Whole(whole) => whole,
            Self::Real(real) => Value::from(real).cut().0,
        }
    }

    pub fn is_zero(self) -> bool {
        self == Self::ZERO || self == Self::Real(Real::default())
    }

    /// The strict order, in which a rounding counts.
    pub fn is_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Whole(left), Self::Whole(right)) => left < right,
            _ => self.value().to_inexact().order(other.value().to_inexact()).is_lt(),
        }
    }

    /// The sum, or the nearest in range. The amounts are all whole or all real.
    pub fn total(amounts: impl Iterator<Item = Self>) -> Self {
        let (mut wholes, mut reals) = (0i128, None::<Real>);
        amounts.for_each(|amount| match amount {
            Self::Whole(whole) => wholes += i128::from(whole),
            Self::Real(real) => reals = Some(reals.map_or(real, |sum| sum.add(real).unwrap_or(sum))),
        });
        reals.map_or(Self::Whole(wholes.clamp(i64::MIN.into(), i64::MAX.into()) as i64), Self::Real)
    }
}

impl From<i64> for Amount {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => BigNumber(real).fmt(out),
        }
    }
}
