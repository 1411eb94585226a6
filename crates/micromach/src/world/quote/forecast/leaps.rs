//! Takes many firings at once.
//!
//! Suppose that each firing changes each slot at some pace. That gives bounds for the state before any of them. If a
//! firing from within those bounds keeps to the pace, then so does each in turn.

use super::Forecast;
use super::bounds::{Bounds, Truth, endless, is_endless};
use super::sheet::{Entry, Slot};
use crate::memory::make_room;
use crate::number::{Binary, Value};
use crate::state::Row;

/// What one firing takes from a slot, and gives to it.
pub(super) type Pace = [Bounds; 2];

/// After so many guesses, a bound that still moves is dropped.
const PATIENT_GUESSES: u32 = 3;
const MOST_GUESSES: u32 = 32;

impl Forecast<'_> {
    /// Takes so many firings, if that loses nothing: each has the pace of the first, and none raises the first doubt.
    pub(super) fn leap(&mut self, count: u32) -> bool {
        let before = (self.doubt, self.has_drawn, self.is_lost, self.may_be_jammed);
        self.memory.paces.clear();
        self.try_pace(count, false);
        let is_steady = self.doubt == before.0 && self.try_pace(count, false);
        if is_steady && self.doubt == before.0 && !self.is_lost {
            self.keep_pace(count, count);
            return true;
        }
        (self.doubt, self.has_drawn, self.is_lost, self.may_be_jammed) = before;
        false
    }

    /// Takes so many firings, however wide that makes the bounds.
    pub(super) fn leap_roughly(&mut self, count: u32) {
        self.memory.paces.clear();
        self.is_lost |=
            !(0..MOST_GUESSES).any(|guess| self.try_pace(count, guess >= PATIENT_GUESSES) && guess > 0);
        self.keep_pace(count, count);
    }

    /// Tries a firing that stands for any of `count`, and undoes it. If it does not keep to the pace, that is widened.
    fn try_pace(&mut self, count: u32, drops_bounds: bool) -> bool {
        let (fork, births, is_first) = (self.fork(), self.memory.births.len(), self.memory.paces.is_empty());
        self.keep_pace(0, count - 1);
        for index in 0..self.memory.entries.len() {
            self.change_at(index, |cell| (cell.taken, cell.given) = (0.into(), 0.into()));
        }
        self.work += self.memory.entries.len() as u64;
        self.fire();
        let (mut is_kept, length) = (true, self.memory.entries.len());
        let grown = make_room(&mut self.memory.paces, length.next_power_of_two());
        if self.unless_out_of_memory(grown).is_some() {
            self.memory.paces.resize(length, [0.into(); 2]);
        }
        for index in 0..self.memory.paces.len() {
            let Entry { row, cell, .. } = self.memory.entries[index];
            if self.is_born_since(row, births) {
                continue;
            }
            for (pace, seen) in self.memory.paces[index].iter_mut().zip([cell.taken, cell.given]) {
                let is_below = pace.low.binary(Binary::Min, seen.low) != pace.low;
                let is_above =
                    pace.high.binary(Binary::Max, seen.high) != pace.high && !is_endless(pace.high);
                is_kept &= !is_below && !is_above;
                *pace = if is_first { seen } else { pace.either(seen) };
                if drops_bounds {
                    pace.low = if is_below { 0.into() } else { pace.low };
                    pace.high = if is_above { endless(true) } else { pace.high };
                }
            }
        }
        self.rewind(&fork);
        self.join(fork);
        is_kept
    }

    /// Goes on at the pace for at least `least` firings and at most `most`.
    fn keep_pace(&mut self, least: u32, most: u32) {
        let count = Bounds { low: i64::from(least).into(), high: i64::from(most).into() };
        for index in 0..self.memory.paces.len() {
            let pace @ [taken, given] = self.memory.paces[index];
            if taken.is_zero() && given.is_zero() {
                continue;
            }
            let Entry { slot, cell, may_sink, .. } = self.memory.entries[index];
            let mut now = cell.now + (given - taken).times(count);
            if let Slot::Amount(id) = slot {
                let node = &self.model.graph.nodes[id];
                if node.is_real() {
                    now = now + rounding(cell.now, pace, most);
                }
                // That is known only once the pace has stood its trial.
                if least > 0 && node.is_plain_pool() && !may_sink {
                    now = now.max(cell.now.min(self.min(id)));
                }
                if let Some(table) = node.instances {
                    self.raise(Slot::Thinned(table), Row::TOP, Truth::perhaps(!taken.is_zero()));
                    self.raise(Slot::Crowded(table), Row::TOP, Truth::perhaps(!given.is_zero()));
                }
            }
            self.change_at(index, |cell| {
                (cell.now, cell.taken, cell.given) =
                    (now, cell.taken + taken.times(count), cell.given + given.times(count));
            });
        }
    }
}

/// How far rounding may carry a real amount from its course. Whole numbers of up to 53 bits are not rounded.
fn rounding(start: Bounds, [taken, given]: Pace, count: u32) -> Bounds {
    let count = Bounds::from(i64::from(count));
    let size = (start.max(Bounds::from(0) - start) + (taken + given).times(count)).high;
    let is_whole = |it: &Bounds| it.only().is_some_and(|it| it.to_inexact().to_f64().fract() == 0.0);
    if [start, taken, given].iter().all(is_whole) && size.cut_wide() < 1 << f64::MANTISSA_DIGITS {
        return 0.into();
    }
    let drift = Bounds::from(size).times(count).times(Value::from(4.0 * f64::EPSILON).into());
    drift.either(Bounds::from(0) - drift)
}
