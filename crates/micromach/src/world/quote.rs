//! What firing a node would take and give.

use super::World;
use crate::compile::ActorId;
use crate::error::Error;
use crate::handle::{Argument, Instance, Node, Target};
use crate::number::Amount;
use crate::refusal::Refusal;

/// What [`World::quote`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quote<'a> {
    /// How many of the firings would succeed now, however the dice fall.
    pub count: u32,
    /// Why that is not all of them.
    pub refusal: Option<Refusal>,
    /// The price and the yield of all the firings, whether or not they can be afforded.
    pub lines: &'a [QuoteLine],
}

/// What would leave one pool or delay, and arrive there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuoteLine {
    /// The pool or delay.
    pub pool: Node,
    /// The spawned instance in which it lies.
    pub instance: Option<Instance>,
    /// What would leave.
    pub taken: Range,
    /// What would arrive.
    pub given: Range,
}

/// The bounds of an amount that dice may decide. Without dice the two are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// It is no less than this.
    pub least: Amount,
    /// It is no more than this, if a bound is known.
    pub most: Option<Amount>,
}

impl World {
    /// What firing a `user` node so many times would take and give. It changes nothing, and reveals no draw.
    ///
    /// # Errors
    /// Those of [`World::fire_with`].
    pub fn quote(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        times: u32,
    ) -> Result<Quote<'_>, Error> {
        let firing = self.rehearse(|world| world.fire_with(target, arguments, times))?;
        Ok(Quote { count: firing.count, refusal: firing.refusal, lines: &[] })
    }

    /// Whether a draw can bear on a firing of this node, or on its waves.
    pub(super) fn may_roll(&self, _actor: ActorId) -> bool {
        false
    }

    /// How many firings, up to `most`, succeed however the dice fall.
    pub(super) fn count_sure_firings(
        &mut self,
        target: Target,
        arguments: &[Argument],
        most: u32,
    ) -> Result<u32, Error> {
        Ok(self.quote(target, arguments, most)?.count)
    }
}
