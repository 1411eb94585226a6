//! How much a pool lacks, or has no room for.

use std::fmt;

use super::{BigNumber, Real, Unary, Value};

/// How much a pool lacks, or has no room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortfall {
    /// The greatest amount stands for itself and for anything more.
    Whole(i64),
    Real(Real),
}

impl Shortfall {
    pub(crate) const NONE: Self = Self::Whole(0);
    pub(crate) const OUT_OF_RANGE: Self = Self::Whole(i64::MAX);

    /// How much more a real pool's figure would have to be for what is `wanted`.
    pub(crate) fn of_real(wanted: Real, figure: Real) -> Self {
        Self::Real(wanted.minus(figure))
    }

    /// Rounded up and held to the greatest amount. A real one is at least 1.
    pub(crate) fn to_whole(self) -> i64 {
        match self {
            Self::Whole(whole) => whole,
            Self::Real(real) => Value::from(real).unary(Unary::Ceil).cut().0.max(1),
        }
    }

    pub(crate) fn to_big(self) -> BigNumber {
        match self {
            Self::Whole(whole) => whole.into(),
            Self::Real(real) => BigNumber(real),
        }
    }
}

/// A real one has 12 significant digits, as the subtraction leaves noise in the last: 100.1 less 100 is 0.09999999999999432.
impl fmt::Display for Shortfall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::OUT_OF_RANGE => write!(out, "at least {}", i64::MAX),
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => {
                let (mantissa, exponent) = BigNumber(real).parts();
                BigNumber::new((mantissa * 1e11).round(), exponent - 11).unwrap_or(BigNumber(real)).fmt(out)
            }
        }
    }
}
