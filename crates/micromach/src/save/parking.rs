//! State for which the running model has no place.

use std::fmt;

use crate::world::World;

/// The state of a node that is gone, kept until a model has its path again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parked {
    path: String,
    amount: i64,
}

impl Parked {
    /// The node's path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What it holds in all.
    pub fn amount(&self) -> i64 {
        self.amount
    }
}

impl fmt::Display for Parked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` holds {}", self.path, self.amount)
    }
}

impl World {
    /// What is parked, in the order of the paths.
    pub fn parked(&self) -> impl ExactSizeIterator<Item = &Parked> {
        self.parking.iter()
    }

    /// Discards what is parked at a path and within it, and tells whether there was any.
    pub fn forget(&mut self, path: &str) -> bool {
        let before = self.parking.len();
        self.parking.retain(|it| {
            !it.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        self.parking.len() < before
    }

    /// Discards all that is parked.
    pub fn forget_all(&mut self) {
        self.parking.clear();
    }
}
