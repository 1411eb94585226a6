//! A value as it is printed and summed up.

use std::fmt;

use micromach::tooling::number::{Number, Real, Value};

/// From here on, most of an inexact number's digits would be noise, so it is printed with an exponent.
const LEAST_WITH_EXPONENT: f64 = 1e16;

/// What a gauge shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// A whole number.
    Whole(i64),
    /// Any other number that binary64 holds.
    Real(f64),
    /// A number beyond that.
    Wide(Real),
}

impl Reading {
    /// The nearest finite binary64.
    #[inline]
    pub fn as_real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
            Self::Wide(wide) => Value::from(wide).as_real(),
        }
    }

    /// The number, to reckon with.
    pub fn value(self) -> Value {
        match self {
            Self::Whole(whole) => whole.into(),
            Self::Real(real) => real.into(),
            Self::Wide(wide) => wide.into(),
        }
    }

    /// An inexact number, which is never [`Self::Whole`].
    pub(crate) fn inexact(real: Real) -> Self {
        real.to_plain().map_or(Self::Wide(real), Self::Real)
    }
}

impl From<Value> for Reading {
    fn from(value: Value) -> Self {
        match (value.as_whole(), value.number) {
            (Some(whole), Number::Exact(_)) => Self::Whole(whole),
            _ => match value.to_inexact().to_plain() {
                Some(plain) if plain.abs() < LEAST_WITH_EXPONENT => plain.into(),
                _ => Self::inexact(value.to_inexact()),
            },
        }
    }
}

impl From<f64> for Reading {
    fn from(real: f64) -> Self {
        if real.fract() == 0.0 && real.abs() < i64::MAX as f64 {
            Self::Whole(real as i64)
        } else {
            Self::Real(real)
        }
    }
}

/// The shortest decimal that reads back the same. Spreadsheets read it, and JSON too unless it is wide.
impl fmt::Display for Reading {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(out),
            Self::Real(real) => write!(out, "{real:?}"),
            Self::Wide(wide) => wide.fmt(out),
        }
    }
}
