//! What differs from step to step and yet has a known sum: intervals, the fractions of `carry` flows, and dice.
//!
//! A source is **free** while all that it does is to add to amounts, as often as it comes. Its count then has bounds,
//! which become the noise of those amounts, and a jump adds the true count. Once anything else depends on it, it is
//! **pinned**: the horizon ends where it would first differ from the lap at hand.

use super::cause::{Cause, Hindrance};
use super::course::{Course, Drift, Noise, Pulse};
use super::dice::Die;
use super::horizon::{Horizon, Limit};
use crate::error::Error;
use crate::exec::Tier;
use crate::graph::Span;
use crate::hash::chain;
use crate::memory::make_room;

/// A source that stays alike for fewer laps than this gains nothing by being pinned.
const FEW_LAPS: u64 = 3;
const MANY_LAPS: u64 = 256;
/// Pinned dice are scanned together, so many laps at a time.
const SCAN: u64 = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Wheel(u32),
    Roll(u32),
}

#[derive(Clone, Copy, Debug, Default)]
struct Status {
    /// What it has given in this lap.
    count: u64,
    /// Whether it was pinned before the lap began. It then gives no pulses.
    is_held: bool,
    is_pinned: bool,
    span: Span,
}

/// A position that goes round, and gives 1 whenever it passes 0. Both an interval and a remainder are one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wheel {
    status: Status,
    size: u64,
    /// The track of a remainder.
    track: Option<u32>,
    /// Where it stood in this step, and where its last turn left it.
    position: u64,
    reached: u64,
    /// How far this step would turn it, whether it has, and how far the lap has.
    units: u64,
    has_turned: bool,
    turned: u128,
    /// How far up and down each position of the lap could lie, and give the same.
    margins: [u64; 2],
    /// A hash of what it adds to which cells: in this step, and in the first that it counted in.
    effect: u64,
    first_effect: Option<u64>,
}

/// One draw in each lap.
#[derive(Clone, Copy, Debug)]
struct Roll {
    status: Status,
    die: Die,
    step: u64,
}

/// A cell gains so much for each that a source gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effect {
    pub source: Source,
    pub track: u32,
    pub gain: i64,
}

#[derive(Debug, Default)]
pub(super) struct Sources {
    pub wheels: Vec<Wheel>,
    rolls: Vec<Roll>,
    /// How many rolls this lap has had. Those after them are the last lap's.
    rolled: usize,
    pub effects: Vec<Effect>,
}

impl Wheel {
    /// How far a lap moves its positions.
    fn shift(&self) -> u64 {
        if self.turned < u128::from(self.size) {
            self.turned as u64
        } else {
            (self.turned % u128::from(self.size)) as u64
        }
    }

    /// How often it passes 0 in so many more laps, and where it then stands.
    pub fn after(&self, laps: u64) -> (u64, u64) {
        let (total, size) =
            (u128::from(self.reached) + self.turned * u128::from(laps), u128::from(self.size));
        ((total / size) as u64, (total % size) as u64)
    }

    /// The track of a remainder that the lap has changed.
    pub fn changed_track(&self) -> Option<u32> {
        self.track.filter(|_| self.turned > 0)
    }

    fn laps_alike(&self) -> u64 {
        laps_alike(self.margins, self.shift(), self.size)
    }
}

/// The margins of a position that turns by so many units, and whether it passes 0.
fn margins(position: u64, units: u64, size: u64) -> ([u64; 2], bool) {
    match position.checked_sub(size - units) {
        Some(past) => ([size - 1 - position, past], true),
        None => ([size - units - 1 - position, position], false),
    }
}

fn laps_alike([up, down]: [u64; 2], shift: u64, size: u64) -> u64 {
    up.checked_div(shift).map_or(u64::MAX, |rising| rising.max(down / (size - shift)).saturating_add(1))
}

/// Whether an interval is due in a step, and for how many laps that stays so.
pub(super) fn is_due(step: u64, interval: u64, period: u64) -> (bool, u64) {
    let (margins, is_due) = margins((step - 1) % interval, 1, interval);
    (is_due, laps_alike(margins, period % interval, interval))
}

impl Sources {
    pub fn reserve(&mut self, wheels: usize, rolls: usize, tracks: usize) -> Result<(), Error> {
        make_room(&mut self.wheels, wheels)?;
        make_room(&mut self.rolls, rolls)?;
        make_room(&mut self.effects, if wheels + rolls == 0 { 0 } else { 4 * (wheels + rolls) + 2 * tracks })
    }

    pub fn clear(&mut self) {
        self.wheels.clear();
        self.forget();
    }

    /// Drops what the last lap has shown.
    pub fn forget(&mut self) {
        self.rolls.clear();
        self.effects.clear();
        self.wheels.iter_mut().for_each(|wheel| wheel.status.is_held = false);
    }

    pub fn add_wheel(&mut self, size: u64, track: Option<u32>, span: Span) -> Option<u32> {
        let (status, margins) = (Status { span, ..Status::default() }, [u64::MAX; 2]);
        let wheel = Wheel { status, size, track, margins, ..Wheel::default() };
        (self.wheels.len() < self.wheels.capacity()).then(|| {
            self.wheels.push(wheel);
            self.wheels.len() as u32 - 1
        })
    }

    pub fn start_lap(&mut self) {
        self.effects.clear();
        self.rolled = 0;
        for wheel in &mut self.wheels {
            (wheel.status.count, wheel.status.is_pinned) = (0, wheel.status.is_held);
            (wheel.turned, wheel.margins, wheel.first_effect) = (0, [u64::MAX; 2], None);
        }
    }

    fn status(&self, source: Source) -> &Status {
        match source {
            Source::Wheel(wheel) => &self.wheels[wheel as usize].status,
            Source::Roll(roll) => &self.rolls[roll as usize].status,
        }
    }

    #[inline]
    pub fn pin(&mut self, source: Source) {
        match source {
            Source::Wheel(wheel) => self.wheels[wheel as usize].status.is_pinned = true,
            Source::Roll(roll) => self.rolls[roll as usize].status.is_pinned = true,
        }
    }

    /// Pins each source that adds to a cell.
    pub fn pin_those_at(&mut self, track: u32) {
        for place in 0..self.effects.len() {
            if self.effects[place].track == track {
                self.pin(self.effects[place].source);
            }
        }
    }

    /// A hash of how often each pinned wheel has come round, which is a part of any pattern. So are the free intervals
    /// of a step that allows no jump, as their noise may be to blame.
    pub fn hash_of_counts(&self, with_intervals: bool) -> u64 {
        let matters = |it: &Wheel| it.status.is_pinned || (with_intervals && it.track.is_none());
        let wheels = self.wheels.iter().zip(0..).filter(|(it, _)| it.status.count > 0 && matters(it));
        wheels.fold(0, |hash, (it, place)| chain(chain(hash, place), it.status.count))
    }

    /// Names the die that is likeliest to have changed the lap, if there is any.
    pub fn cause_by_dice(&self) -> Option<Cause> {
        let roll = self.rolls.iter().min_by_key(|it| it.die.calm(it.status.count))?;
        (roll.die.calm(roll.status.count) < MANY_LAPS).then(|| Hindrance::Dice.at(roll.status.span))
    }

    /// Names one of the sources that have an effect.
    pub fn first_cause(&self) -> Cause {
        self.effects
            .first()
            .map_or(Hindrance::Unsteady.anywhere(), |it| Hindrance::Unsteady.at(self.status(it.source).span))
    }

    /// About how many laps a source will go on giving what it has just given.
    pub fn calm(&self, source: Source, period: u64) -> u64 {
        match source {
            Source::Wheel(wheel) => {
                let Wheel { position, units, size, .. } = self.wheels[wheel as usize];
                let shift = if period == 1 {
                    units % size
                } else {
                    (u128::from(units) * u128::from(period) % u128::from(size)) as u64
                };
                laps_alike(margins(position, units, size).0, shift, size)
            }
            Source::Roll(roll) => self.rolls[roll as usize].die.calm(self.rolls[roll as usize].status.count),
        }
    }

    fn course(&self, source: Source, now: u64, most: i64) -> Course {
        let pulse = Drift::Pulse(Pulse { source, base: 0, gain: 1, most });
        Course { now: now as i64, drift: if self.status(source).is_held { Drift::None } else { pulse } }
    }

    /// Whether so many units would take a wheel past 0.
    pub fn try_turn(&mut self, index: u32, position: u64, units: u64) -> Course {
        let wheel = &mut self.wheels[index as usize];
        let ([up, down], passes) = margins(position, units, wheel.size);
        (wheel.position, wheel.units) = (position, units);
        wheel.margins = [wheel.margins[0].min(up), wheel.margins[1].min(down)];
        self.course(Source::Wheel(index), passes.into(), 1)
    }

    /// Turns it by those.
    pub fn turn(&mut self, index: u32) {
        let wheel = &mut self.wheels[index as usize];
        let past = wheel.position.checked_sub(wheel.size - wheel.units);
        wheel.reached = past.unwrap_or_else(|| wheel.position + wheel.units);
        wheel.status.count += u64::from(past.is_some());
        (wheel.has_turned, wheel.turned) = (true, wheel.turned + u128::from(wheel.units));
    }

    /// Notes what a die has given in a step. `None` if the lap has too many.
    pub fn roll(&mut self, die: Die, step: u64, now: u64, span: Span) -> Option<Course> {
        let is_held = die.is_rare() || self.rolls.get(self.rolled).is_some_and(|it| it.status.is_held);
        let roll = Roll { status: Status { count: now, is_held, is_pinned: is_held, span }, die, step };
        let has_room = self.rolled < self.rolls.capacity();
        match self.rolls.get_mut(self.rolled) {
            Some(old) => *old = roll,
            None if has_room => self.rolls.push(roll),
            None => return None,
        }
        self.rolled += 1;
        Some(self.course(Source::Roll(self.rolled as u32 - 1), now, die.most() as i64))
    }

    /// Notes that a pulse has been added to a cell, or taken from it.
    pub fn add_effect(&mut self, effect: Effect) {
        if let Source::Wheel(wheel) = effect.source {
            let wheel = &mut self.wheels[wheel as usize];
            wheel.effect = chain(wheel.effect ^ u64::from(effect.track), effect.gain as u64);
            if wheel.first_effect.is_some() {
                return;
            }
        }
        if self.effects.len() < self.effects.capacity() {
            self.effects.push(effect)
        } else {
            self.pin(effect.source)
        }
    }

    /// A wheel's count tells what it adds only if it has the same effects whenever it turns, and none otherwise.
    #[inline]
    pub fn end_step(&mut self) {
        for wheel in &mut self.wheels {
            let (effect, has_turned) =
                (std::mem::take(&mut wheel.effect), std::mem::take(&mut wheel.has_turned));
            if has_turned || effect != 0 {
                wheel.status.is_pinned |= *wheel.first_effect.get_or_insert(effect) != effect || !has_turned;
            }
        }
    }

    pub fn count(&self, source: Source) -> u64 {
        self.status(source).count
    }

    pub fn is_held(&self, source: Source) -> bool {
        self.status(source).is_held
    }

    /// The bounds of a source's count over later laps.
    pub fn noise(&self, source: Source) -> Noise {
        match source {
            Source::Wheel(wheel) => {
                let Wheel { turned, size, .. } = self.wheels[wheel as usize];
                Noise::of_count(turned as f64 / size as f64, turned as f64 / size as f64, 1.0)
            }
            Source::Roll(roll) => Noise::of_count(0.0, self.rolls[roll as usize].die.most() as f64, 0.0),
        }
    }

    /// A hash of all that the noise of the cells follows from.
    pub fn fingerprint(&self) -> u64 {
        self.effects.iter().filter(|it| !self.is_held(it.source)).fold(0, |hash, it| {
            let (index, pace) = match it.source {
                Source::Wheel(wheel) => (u64::from(wheel), self.wheels[wheel as usize].turned),
                Source::Roll(roll) => (!u64::from(roll), self.rolls[roll as usize].die.most().into()),
            };
            [index, pace as u64, (pace >> 64) as u64, it.track.into(), it.gain as u64]
                .into_iter()
                .fold(hash, chain)
        })
    }

    /// Ends the horizon where a pinned wheel would first differ.
    pub fn keep_wheels(&mut self, horizon: &mut Horizon) {
        self.rolls.truncate(self.rolled);
        for wheel in self.wheels.iter().filter(|it| it.status.is_pinned) {
            horizon
                .meet(&Limit { laps: wheel.laps_alike(), cause: Hindrance::Interval.at(wheel.status.span) });
        }
    }

    /// The same for dice. It scans at most so many `draws`, leaves room for those of the jump, and gives their number.
    pub fn keep_rolls(&self, horizon: &mut Horizon, period: u64, draws: u64, tier: Tier) -> u64 {
        let Some(first) = self.rolls.first() else { return 0 };
        let cause = |roll: &Roll| -> Cause { Hindrance::Dice.at(roll.status.span) };
        horizon
            .meet(&Limit { laps: (draws / self.rolls.len() as u64).saturating_add(1), cause: cause(first) });
        let (pinned, mut lap) = (self.rolls.iter().filter(|it| it.status.is_pinned), 1);
        while lap < horizon.laps() && pinned.clone().next().is_some() {
            let end = lap + lap.saturating_mul(16).min(SCAN);
            for roll in pinned.clone() {
                let laps = end.min(horizon.laps()) - lap;
                let alike =
                    roll.die.count_alike(roll.step + lap * period, period, laps, roll.status.count, tier);
                if alike < laps {
                    horizon.meet(&Limit { laps: lap + alike, cause: cause(roll) });
                }
            }
            lap = end;
        }
        (horizon.laps() - 1) * self.rolls.len() as u64
    }

    /// Calls `add` with what each cell gains from the sources in so many later laps, modulo 2^64.
    pub fn jump(&self, laps: u64, period: u64, tier: Tier, mut add: impl FnMut(u32, i64)) {
        let mut known = None;
        for effect in &self.effects {
            let count = match (effect.source, known) {
                (source, Some((last, count))) if source == last => count,
                (source, _) if self.status(source).is_pinned => self.count(source).wrapping_mul(laps),
                (Source::Wheel(wheel), _) => self.wheels[wheel as usize].after(laps).0,
                (Source::Roll(roll), _) => {
                    let Roll { die, step, .. } = self.rolls[roll as usize];
                    die.total(step + period, period, laps, tier)
                }
            };
            known = Some((effect.source, count));
            add(effect.track, effect.gain.wrapping_mul(count as i64));
        }
    }

    /// For how many more laps each source could be held, after a jump over so many.
    fn each_calm(&mut self, jumped: u64) -> impl Iterator<Item = (&mut Status, u64)> {
        let wheels = self.wheels.iter_mut().map(move |wheel| {
            let laps = if wheel.turned > 0 { wheel.laps_alike().saturating_sub(jumped) } else { 0 };
            (&mut wheel.status, laps)
        });
        let rolls = self.rolls.iter_mut().map(|Roll { status, die, .. }| {
            let laps = if die.is_rare() { u64::MAX } else { die.calm(status.count) };
            (status, laps)
        });
        // What a held source gives counts as steady, so to hold one that gives something for a short while would hide a period.
        wheels.chain(rolls).map(|(status, laps)| {
            let least = if status.count == 0 { FEW_LAPS } else { MANY_LAPS };
            (status, if laps >= least { laps } else { 0 })
        })
    }

    /// Holds in the next lap those that this one has pinned, unless it `frees` them, and those that hardly ever differ.
    pub fn choose_held(&mut self, jumped: u64, frees: bool) {
        for (status, laps) in self.each_calm(jumped) {
            status.is_held =
                laps > u64::MAX / 2 || (laps > 0 && status.is_pinned && !(frees && status.is_held));
        }
    }

    /// Holds the calmest of the others too, and tells whether there are any.
    pub fn hold_more(&mut self, jumped: u64) -> bool {
        let most = self.each_calm(jumped).filter(|it| !it.0.is_held).map(|it| it.1).max().unwrap_or(0);
        self.each_calm(jumped).for_each(|(status, laps)| status.is_held |= laps > most / 2 && most > 0);
        most > 0
    }

    /// How many steps are sure to follow in which no interval is due, if none is in this one.
    pub fn steps_before_due(&self) -> u64 {
        let intervals = self.wheels.iter().filter(|it| it.track.is_none());
        intervals.map(|it| (it.size - 1 - it.position).saturating_sub(1)).min().unwrap_or(u64::MAX)
    }

    /// Turns each interval by so many of those.
    pub fn pass(&mut self, steps: u64) {
        self.wheels.iter_mut().filter(|it| it.track.is_none()).for_each(|it| it.turned += u128::from(steps));
    }
}
