//! A number that is typed for a pool.

use std::fmt;
use std::str::FromStr;

use micromach::tooling::number::{self, Number, Value};
use micromach::{BigNumber, NodeInfo, Target, World};

use crate::{Error, literal};

/// What a pool is set to, or what is added to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// Any pool takes it.
    Whole(i64),
    /// A fraction, or a number beyond 64 bits. Only a real pool takes it.
    Real(BigNumber),
}

impl Amount {
    /// Refuses an amount that the pool would have to cut.
    ///
    /// # Errors
    /// It is real, and the pool is not.
    pub fn check(self, pool: NodeInfo<'_>) -> Result<(), Error> {
        match self {
            Self::Real(_) if !pool.is_real() => Err(Error::new(format!(
                "`{}` is no `real pool`, so it takes a whole number of 64 bits, and not {self}",
                pool.path()
            ))),
            _ => Ok(()),
        }
    }

    /// Makes it the pool's amount.
    ///
    /// # Errors
    /// As [`World::set`].
    pub fn set(self, world: &mut World, pool: Target) -> Result<(), micromach::Error> {
        match self {
            Self::Whole(whole) => world.set(pool, whole),
            Self::Real(real) => world.set_big(pool, real),
        }
    }

    /// Adds it to the pool's amount.
    ///
    /// # Errors
    /// As [`World::add`].
    pub fn add(self, world: &mut World, pool: Target) -> Result<(), micromach::Error> {
        match self {
            Self::Whole(whole) => world.add(pool, whole),
            Self::Real(real) => world.add_big(pool, real),
        }
    }
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let value = literal::value(text.trim())
            .ok_or_else(|| Error::new(format!("`{text}` is not a number such as 12, 0.5 or 1e400")))?;
        Ok(value.into())
    }
}

impl From<Value> for Amount {
    fn from(value: Value) -> Self {
        let whole = value.as_whole().filter(|_| matches!(value.number, Number::Exact(_)));
        whole.map_or_else(|| Self::Real(number::big(value.to_inexact())), Self::Whole)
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
