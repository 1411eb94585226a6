//! The two running figures of a real pool.

use super::{Real, Value};

/// What can be taken from a real pool, and its room, while flows move. Either may lie below 0, and then counts as 0.
///
/// One move of `rate` goes like this. The new amount never comes from the figures, but from the old amount.
///
/// 1. It carries `origin.supply_for(rate)` or `target.room_for(rate)`, whichever is less.
/// 2. `origin.take(carried, rate)` and `target.give(carried, rate)` follow.
/// 3. If it carried anything, the amounts are `origin.drained(old.minus(carried), min)` and
///    `target.filled(old.plus(carried), max)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Figures {
    can_take: Real,
    /// A pool without a `max` is never full.
    room: Option<Real>,
}

impl Figures {
    /// The figures before anything has moved.
    pub fn new(amount: Real, min: Real, max: Option<Real>) -> Self {
        Self { can_take: amount.minus(min), room: max.map(|max| max.minus(amount)) }
    }

    /// Both figures as they are kept, which may be below 0.
    pub fn unclamped(self) -> [Option<Real>; 2] {
        [Some(self.can_take), self.room]
    }

    /// What can be taken.
    pub fn can_take(self) -> Real {
        self.can_take.at_least_zero()
    }

    /// The room, if there is a `max`.
    pub fn room(self) -> Option<Real> {
        self.room.map(Real::at_least_zero)
    }

    /// How much of a real rate can be taken. A figure that equals the rate is enough for it.
    pub fn supply_for(self, rate: Real) -> Real {
        share_of(rate, self.can_take())
    }

    /// How much of a real rate has room.
    pub fn room_for(self, rate: Real) -> Real {
        self.room().map_or(rate, |room| share_of(rate, room))
    }

    /// What a flow of whole numbers can take, up to the greatest amount.
    pub fn whole_supply(self) -> u64 {
        cut(self.can_take())
    }

    /// The room for a flow of whole numbers, up to the greatest amount.
    pub fn whole_room(self) -> u64 {
        self.room().map_or(i64::MAX as u64, cut)
    }

    /// A flow with this rate carries `amount` out.
    pub fn take(&mut self, amount: Real, rate: Real) {
        self.can_take = lowered(self.can_take, amount, rate);
        self.room = self.room.map(|room| room.plus(amount));
    }

    /// A flow with this rate carries `amount` in.
    pub fn give(&mut self, amount: Real, rate: Real) {
        self.room = self.room.map(|room| lowered(room, amount, rate));
    }

    /// The amount of a pool that something has left. `rest` is its old amount less all that left.
    pub fn drained(self, rest: Real, min: Real) -> Real {
        if self.can_take.sign().is_gt() { rest } else { min }
    }

    /// The amount of a pool at which something has arrived. `total` counts all that did.
    pub fn filled(self, total: Real, max: Option<Real>) -> Real {
        max.filter(|_| self.room.is_some_and(|room| room.sign().is_le())).unwrap_or(total)
    }

    /// Four words that tell them from all others of the same pool.
    pub(crate) fn to_words(self) -> [i64; 4] {
        let ([a, b], [c, d]) = (self.can_take.to_words(), self.room.unwrap_or_default().to_words());
        [a, b, c, d]
    }

    /// The figures that gave these words.
    pub(crate) fn from_words([a, b, c, d]: [i64; 4], has_max: bool) -> Self {
        Self { can_take: Real::from_words([a, b]), room: has_max.then(|| Real::from_words([c, d])) }
    }
}

fn share_of(rate: Real, figure: Real) -> Real {
    if figure.compare(rate).is_ge() { rate } else { figure }
}

fn cut(figure: Real) -> u64 {
    Value::from(figure).cut().0 as u64
}

/// A figure that equals the rate is 0 once the flow has carried that whole rate.
fn lowered(figure: Real, amount: Real, rate: Real) -> Real {
    if amount == rate && figure.compare(rate).is_eq() { Real::default() } else { figure.minus(amount) }
}
