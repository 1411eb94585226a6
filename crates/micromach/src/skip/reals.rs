//! Real pools: their figures in a step, and their amounts after many laps.

use super::cause::Hindrance;
use super::course::{Course, Drift};
use super::horizon::{magnitude, share};
use super::unit::{Loud, Unit};
use crate::eval::Rate;
use crate::ir::{End, Leg, RealPool, Recount, ValueId, Words, figure_words};
use crate::number::{Figures, Real};
use crate::state::Row;

/// So many additions to one pool are off by less than a millionth of their sum, besides the rounding of its first amount.
pub(super) const MOST_ADDITIONS: u64 = 1 << 31;
/// A pool that needs more stretches than this ends the jump.
const MOST_STRETCHES: u32 = 256;

/// What a leg wants to carry.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    Whole(u64),
    Real(Real),
}

/// What a real end allows a real leg, and one of whole numbers.
pub(super) struct Share {
    pub real: Real,
    pub whole: u64,
    pub is_enough: bool,
}

/// The least and the most that each lap adds to an amount, if it makes these additions.
pub(super) fn drift(amount: Real, additions: impl Iterator<Item = Real>) -> [Real; 2] {
    let (mut sum, mut size, mut count) = (Real::default(), magnitude(amount), 0.0);
    for addition in additions {
        (sum, size, count) = (sum.plus(addition), size.plus(magnitude(addition)), count + 1.0);
    }
    let error = share(size, 2.0 * count * f64::EPSILON).plus(share(magnitude(sum), 1e-6));
    [sum.minus(error), sum.plus(error)]
}

/// An amount after up to so many laps of these additions, and the number of those.
///
/// Rounding repeats while each result stays between the same two powers of two, and the amount moves by a multiple
/// of the coarsest unit that any is rounded to. A tie goes to the even unit, so then it takes a multiple of two.
pub(super) fn repeat(
    mut amount: Real,
    additions: impl Iterator<Item = Real> + Clone,
    laps: u64,
) -> (Real, u64) {
    let mut left = laps;
    for _ in 0..MOST_STRETCHES {
        if left == 0 {
            break;
        }
        let (first, scale) = amount.to_bits();
        let significand = |real: Real| Real::from_bits((real.to_bits().0, real.to_bits().1 - scale)).to_f64();
        let ([mut down, mut up], mut unit, mut keeps_scale) = ([f64::MAX; 2], 0.0f64, true);
        for addition in additions.clone() {
            let (before, term) = (significand(amount), significand(addition));
            amount = amount.plus(addition);
            keeps_scale &= amount.to_bits().1 == scale && addition.to_bits().1 <= scale;
            let sum = significand(amount);
            let power = f64::from_bits(sum.to_bits() & f64::INFINITY.to_bits());
            let own = power * f64::EPSILON;
            let (inward, outward) = (sum.abs() - power - own, 2.0 * power - sum.abs() - own);
            (down, up) = if sum < 0.0 {
                (down.min(outward), up.min(inward))
            } else {
                (down.min(inward), up.min(outward))
            };
            unit = unit.max(if 2.0 * rounding(before, term).abs() == own { 2.0 * own } else { own });
        }
        left -= 1;
        let (first, last) = (f64::from_bits(first), significand(amount));
        let change = last - first;
        if keeps_scale && change == 0.0 {
            return (amount, laps);
        } else if keeps_scale && rounding(last, -first) == 0.0 && is_whole(change / unit) {
            let more = left.min((if change < 0.0 { down } else { up } / change.abs()) as u64);
            (amount, left) = (Real::from_bits(((last + more as f64 * change).to_bits(), scale)), left - more);
        }
    }
    (amount, laps - left)
}

/// An amount to which another is added so many times, with the rounding of each.
pub(crate) fn add_again(mut amount: Real, addition: Real, times: u32) -> Real {
    let mut left = u64::from(times);
    while left > 0 {
        let (sum, done) = repeat(amount, std::iter::once(addition), left);
        (amount, left) = (sum, left - done);
    }
    amount
}

/// What the sum of two numbers loses, by Knuth's method.
#[inline(always)]
fn rounding(first: f64, second: f64) -> f64 {
    let sum = first + second;
    let second_part = sum - first;
    (first - (sum - second_part)) + (second - second_part)
}

#[inline(always)]
fn is_whole(number: f64) -> bool {
    number as i64 as f64 == number
}

impl Unit<'_, '_> {
    pub(super) fn pinned_real(&mut self, words: Words, row: Row) -> Real {
        Real::from_words(words.map(|word| self.pinned(word, row)))
    }

    /// What a leg carries when it is met.
    pub(super) fn real_rate(&mut self, leg: &Leg, row: Row) -> Real {
        Rate { amount: self.pinned(leg.rate, row) as u64, remainder: self.pinned(leg.scale, row) }
            .to_real(leg.is_real)
    }

    fn real_bounds(&mut self, pool: &RealPool, row: Row) -> (Real, Option<Real>) {
        let node = &self.model.graph.nodes[pool.node];
        (node.real_min.unwrap_or_default(), node.max.map(|_| self.pinned_real(pool.max, row)))
    }

    fn real_amount(&mut self, pool: &RealPool, row: Row) -> (Real, Drift) {
        let [first, scale] = pool.amount.map(|word| self.get(word, row));
        (Real::from_words([first.now, scale.now]), first.drift)
    }

    /// The first figure has the pool's drift. The room is read only through that, or else by a gate.
    pub(super) fn start_figures(&mut self, pool: &RealPool, row: Row) {
        let ((min, max), (amount, drift)) = (self.real_bounds(pool, row), self.real_amount(pool, row));
        self.reads_reals = true;
        let words = Figures::new(amount, min, max).to_words();
        for (index, (variable, now)) in figure_words(pool.figures).into_iter().zip(words).enumerate() {
            self.set(variable, row, Course { now, drift: if index == 0 { drift } else { Drift::None } });
        }
    }

    fn figures(&mut self, first: ValueId, has_max: bool, row: Row) -> (Figures, Drift) {
        let words = figure_words(first).map(|word| self.get(word, row));
        (Figures::from_words(words.map(|it| it.now), has_max), words[0].drift)
    }

    /// How much of what a leg wants a real end allows.
    pub(super) fn real_share(
        &mut self,
        (end, gives): (&End, bool),
        row: Row,
        wanted: Wanted,
        is_all: bool,
    ) -> Result<Share, Loud> {
        let rate = match wanted {
            Wanted::Whole(whole) => whole.into(),
            Wanted::Real(rate) => rate,
        };
        let node = &self.model.graph.nodes[end.node];
        let (figures, drift) = self.figures(end.amount, node.max.is_some(), row);
        let (real, whole) = match gives {
            true => (figures.room_for(rate), figures.whole_room()),
            false => (figures.supply_for(rate), figures.whole_supply()),
        };
        let is_enough = if let Wanted::Whole(wanted) = wanted { whole >= wanted } else { real == rate };
        let [supply, room] = figures.unclamped().map(Option::unwrap_or_default);
        let (figure, moved) = (if gives { room } else { supply }, self.moved_by_rivals(end, row));
        if rate.sign().is_eq() {
            return Ok(Share { real, whole, is_enough });
        }
        // Whatever the order of its rivals, the figure lies within all that they have moved.
        let size = magnitude(supply).plus(magnitude(room)).plus(magnitude(node.real_min.unwrap_or_default()));
        let edge = if is_enough { rate.plus(moved) } else { rate.minus(moved) };
        let is_clear = magnitude(figure.minus(edge)).order(share(size.plus(rate), 1e-9)).is_gt()
            && figure.order(edge).is_gt() == is_enough;
        if moved.sign().is_gt() && !(is_clear && (is_enough || is_all)) {
            return Err(self.loud(Hindrance::Lots));
        }
        match drift {
            Drift::Real([least, most]) if is_enough || is_all => {
                let each =
                    if gives { [most, least].map(|it| Real::default().minus(it)) } else { [least, most] };
                let widened = share(size.plus(rate), if moved.sign().is_gt() { 2e3 } else { 1.0 });
                self.horizon.keep_real_side(figure, each, edge, widened);
            }
            Drift::None => {}
            _ => self.horizon.close(),
        }
        Ok(Share { real, whole, is_enough })
    }

    /// Changes the figures at a real end, for an amount that a leg with this rate carries.
    pub(super) fn move_figures(&mut self, (end, gives): (&End, bool), row: Row, amount: Real, rate: Real) {
        let (mut figures, _) = self.figures(end.amount, self.model.graph.nodes[end.node].max.is_some(), row);
        (if gives { Figures::give } else { Figures::take })(&mut figures, amount, rate);
        for (variable, now) in figure_words(end.amount).into_iter().zip(figures.to_words()) {
            let drift = self.get(variable, row).drift;
            self.set(variable, row, Course { now, drift });
        }
    }

    pub(super) fn recount(&mut self, it: &Recount, row: Row) -> Result<(), Loud> {
        let (pool, (min, max)) = (&it.pool, self.real_bounds(&it.pool, row));
        let figures =
            (pool.figures != ValueId::ZERO).then(|| self.figures(pool.figures, max.is_some(), row).0);
        let (before, drift) = self.real_amount(pool, row);
        if it.from_gates != ValueId::ZERO && !matches!(drift, Drift::None) {
            self.horizon.close();
        }
        let rest = self.total(it, row, before, false)?;
        let amount = rest.zip(figures).map_or(before, |(rest, figures)| figures.drained(rest, min));
        let amount = match (self.total(it, row, amount, true)?, figures) {
            (Some(total), Some(mut figures)) => {
                let from_gates = Real::from(self.pinned(it.from_gates, row) as u64);
                figures.give(from_gates, from_gates);
                figures.filled(total, max)
            }
            (total, _) => total.unwrap_or(amount),
        };
        let [now, scale] = amount.to_words();
        self.set(pool.amount[0], row, Course { now, drift });
        self.set(pool.amount[1], row, scale.into());
        if it.is_spent != ValueId::ZERO {
            self.set(it.is_spent, row, (-i64::from(rest.is_some() && amount.compare(min).is_le())).into());
        }
        Ok(())
    }

    /// An amount after what its inputs or its outputs have carried. `None` if that is nothing.
    fn total(&mut self, it: &Recount, row: Row, first: Real, gives: bool) -> Result<Option<Real>, Loud> {
        let (legs, track, mut total) =
            (if gives { &it.inputs } else { &it.outputs }, self.track_of(it.pool.amount[0], row), None);
        let mut copies = self.copies(legs, row)?;
        while let Some((leg, row)) = copies.next(self.context.state) {
            let carried = self.real_rate(leg, row);
            if carried.sign().is_ne() {
                let addition = if gives { carried } else { Real::default().minus(carried) };
                total = Some(total.unwrap_or(first).plus(addition));
                self.is_stirred = true;
                track.inspect(|&track| self.memory.tracks.add_real(track, addition));
            }
        }
        Ok(total)
    }
}
