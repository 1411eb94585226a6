//! An amount as a game is told of it, whether its pool is whole or real.

use std::fmt;

use super::{BigNumber, Value};

/// An amount of a pool of either kind: a whole number exactly, or what a `real pool` holds.
///
/// ```
/// use micromach::{Amount, BigNumber};
///
/// let price = Amount::from(BigNumber::new(2.5, 0).unwrap());
/// assert_eq!((price.whole(), price.to_string()), (2, "2.5".into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// Of a whole pool.
    Whole(i64),
    /// Of a real pool, or a sum that is too large for 64 bits.
    Real(BigNumber),
}

impl Amount {
    /// A whole number stays one if it fits.
    #[inline]
    pub(crate) fn of(value: Value) -> Self {
        value.as_whole().map_or_else(|| Self::Real(BigNumber(value.to_inexact())), Self::Whole)
    }

    /// The whole part, or the nearest in range.
    pub fn whole(self) -> i64 {
        Value::from(self).cut().0
    }

    /// The number with its fraction and its size. A whole one keeps 53 significant bits.
    pub fn big(self) -> BigNumber {
        match self {
            Self::Whole(whole) => whole.into(),
            Self::Real(real) => real,
        }
    }
}

impl From<i64> for Amount {
    fn from(whole: i64) -> Self {
        Self::Whole(whole)
    }
}

impl From<BigNumber> for Amount {
    fn from(real: BigNumber) -> Self {
        Self::Real(real)
    }
}

impl From<Amount> for Value {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Whole(whole) => whole.into(),
            Amount::Real(real) => real.0.into(),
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
