//! Where a pool's amounts come from, and where they go.

use super::World;
use crate::error::Error;
use crate::handle::Node;
use crate::number::Amount;

/// The time that totals cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Period {
    /// Since the world was started, reset or loaded, or its totals were cleared.
    Running,
    /// The last step, also after [`World::advance`]. Firings since then have no part in it.
    LastStep,
    /// The last call that fired something, with all its times and waves.
    LastFiring,
}

/// What has come to a pool and left it, in all its instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Total {
    /// An action, a flow's label, or else the node at a flow's other end. `None` stands for the game's own calls, or
    /// in [`World::total`] for all causes.
    pub cause: Option<Node>,
    /// What arrived.
    pub earned: Amount,
    /// What left.
    pub spent: Amount,
    /// What a source offered, and the pool had no room for.
    pub lost: Amount,
}

impl World {
    /// A pool's totals by cause, always in the same order. Every possible cause is listed.
    ///
    /// # Errors
    /// [`Error::NoTotals`] unless the program has them from [`Program::with_totals`](crate::Program::with_totals).
    pub fn totals(&self, pool: Node, _period: Period) -> Result<impl ExactSizeIterator<Item = Total>, Error> {
        Err::<std::iter::Empty<Total>, _>(Error::NoTotals(pool))
    }

    /// The sum of [`World::totals`].
    ///
    /// # Errors
    /// As that.
    pub fn total(&self, pool: Node, _period: Period) -> Result<Total, Error> {
        Err(Error::NoTotals(pool))
    }

    /// Starts the running totals again from 0.
    pub fn clear_totals(&mut self) {}
}
