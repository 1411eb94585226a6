//! A value in the lap at hand, and what it will be at the same point of each later lap.

use super::sources::Source;
use crate::number::Real;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Course {
    pub now: i64,
    pub drift: Drift,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Drift {
    /// It is the same in every lap.
    #[default]
    None,
    /// Each lap adds this, give or take the noise.
    Line(i64, Noise),
    Pulse(Pulse),
    /// It is the next remainder of the `carry` flow with this wheel.
    Remainder(u32),
    /// It is the first word of a real number, to which each lap adds something between these two.
    Real([Real; 2]),
    /// It is the first word of an exact number that stays between these two.
    Between([Real; 2]),
}

/// `base + gain * x`, where a source gives an `x` from 0 to `most`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pulse {
    pub source: Source,
    pub base: i64,
    pub gain: i64,
    pub most: i64,
}

/// After `k` laps it lies between `first[0] + k * each[0]` and `first[1] + k * each[1]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Noise {
    pub first: [f64; 2],
    pub each: [f64; 2],
}

/// A course that is wide enough for the difference of two.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line {
    pub now: i128,
    pub slope: i128,
    pub noise: Noise,
}

/// Far more than the rounding of the few operations that a bound goes through.
const SLACK: f64 = 1e-12;

impl From<i64> for Course {
    #[inline(always)]
    fn from(now: i64) -> Self {
        Self { now, drift: Drift::None }
    }
}

impl Course {
    #[inline(always)]
    pub fn is_fixed(&self) -> bool {
        matches!(self.drift, Drift::None)
    }

    #[inline(always)]
    pub fn pulse(&self) -> Option<Pulse> {
        if let Drift::Pulse(pulse) = self.drift { Some(pulse) } else { None }
    }

    /// It must be a whole number.
    #[inline(always)]
    pub fn line(&self) -> Line {
        let (slope, noise) = match self.drift {
            Drift::Line(slope, noise) => (slope.into(), noise),
            Drift::Pulse(Pulse { base, gain, most, .. }) => {
                let first = (i128::from(base) - i128::from(self.now)) as f64;
                let last =
                    (i128::from(base) + i128::from(gain) * i128::from(most) - i128::from(self.now)) as f64;
                (0, Noise { first: [first.min(last), first.max(last)], each: [0.0; 2] })
            }
            _ => (0, Noise::default()),
        };
        Line { now: self.now.into(), slope, noise }
    }

    /// The pulse that all of these follow, if each of the others is fixed.
    #[inline]
    fn shared_pulse(courses: &[Self]) -> Option<Pulse> {
        let pulse = courses.iter().find_map(Self::pulse)?;
        courses
            .iter()
            .all(|it| it.is_fixed() || it.pulse().is_some_and(|it| it.source == pulse.source))
            .then_some(pulse)
    }

    /// Its base and gain, if it is fixed or a pulse.
    fn terms(&self) -> (i64, i64) {
        self.pulse().map_or((self.now, 0), |it| (it.base, it.gain))
    }

    fn following(pulse: Pulse, now: i64, base: i64, gain: i64) -> Self {
        Self { now, drift: if gain == 0 { Drift::None } else { Drift::Pulse(Pulse { base, gain, ..pulse }) } }
    }

    /// Any function of courses that follow one source with two outcomes.
    #[inline]
    pub fn for_both_outcomes<const N: usize>(
        courses: [Self; N],
        apply: impl Fn([i64; N]) -> Option<i64>,
    ) -> Option<Self> {
        let pulse = Self::shared_pulse(&courses).filter(|it| it.most == 1)?;
        let terms = courses.map(|it| it.terms());
        let (off, on) = (apply(terms.map(|it| it.0))?, apply(terms.map(|it| it.0 + it.1))?);
        Some(Self::following(pulse, apply(courses.map(|it| it.now))?, off, on.checked_sub(off)?))
    }

    /// A constant and two courses, each times its factor. `None` if that does not fit now.
    pub fn sum([(first, a), (second, b)]: [(Self, i64); 2], constant: i64) -> Option<Self> {
        let total = |x: i64, y: i64, z: i64| x.checked_mul(a)?.checked_add(y.checked_mul(b)?)?.checked_add(z);
        let now = total(first.now, second.now, constant)?;
        if first.is_fixed() && second.is_fixed() {
            return Some(now.into());
        } else if let Some(pulse) = Self::shared_pulse(&[first, second]) {
            let (x, y) = (first.terms(), second.terms());
            let (base, gain) = (total(x.0, y.0, constant)?, total(x.1, y.1, 0)?);
            gain.checked_mul(pulse.most)?.checked_add(base)?;
            return Some(Self::following(pulse, now, base, gain));
        }
        let (x, y) = (first.line(), second.line());
        let slope = total(x.slope as i64, y.slope as i64, 0)?;
        Some(Self { now, drift: Drift::line(slope, x.noise.times(a).plus(y.noise.times(b))) })
    }

    /// How far it lies above another.
    #[inline(always)]
    pub fn above(&self, other: &Self) -> Line {
        let cancelled = || Self::sum([(*self, 1), (*other, -1)], 0).map(|it| it.line());
        let has_pulses = self.pulse().is_some() && other.pulse().is_some();
        has_pulses.then(cancelled).flatten().unwrap_or_else(|| self.line().minus(other.line()))
    }
}

impl Drift {
    #[inline]
    pub fn line(slope: i64, noise: Noise) -> Self {
        if slope == 0 && noise.is_zero() { Self::None } else { Self::Line(slope, noise) }
    }
}

impl Noise {
    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    /// That of a count which grows by `low` to `high` in each lap, and may be `off` by so much.
    pub fn of_count(low: f64, high: f64, off: f64) -> Self {
        Self { first: [-off, off], each: [low * (1.0 - SLACK), high * (1.0 + SLACK)] }
    }

    #[inline(always)]
    pub fn times(self, factor: i64) -> Self {
        let scaled = |[low, high]: [f64; 2]| {
            let (low, high) = (low * factor as f64, high * factor as f64);
            if factor < 0 { [high, low] } else { [low, high] }
        };
        Self { first: scaled(self.first), each: scaled(self.each) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        let sum = |a: [f64; 2], b: [f64; 2]| [a[0] + b[0], a[1] + b[1]];
        Self { first: sum(self.first, other.first), each: sum(self.each, other.each) }
    }
}

impl Line {
    #[inline(always)]
    pub fn negated(self) -> Self {
        Self { now: -self.now, slope: -self.slope, noise: self.noise.times(-1) }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        let other = other.negated();
        Self {
            now: self.now + other.now,
            slope: self.slope + other.slope,
            noise: self.noise.plus(other.noise),
        }
    }

    #[inline(always)]
    pub fn less(self, amount: i128) -> Self {
        Self { now: self.now - amount, ..self }
    }

    /// For how many laps, with this one, it is sure not to fall below 0.
    #[inline]
    pub fn laps_from_zero(&self) -> u64 {
        if self.noise.is_zero() {
            let laps = |fall: u64| (u64::try_from(self.now).unwrap_or(u64::MAX) / fall).saturating_add(1);
            return if self.slope >= 0 { u64::MAX } else { (-self.slope).try_into().map_or(1, laps) };
        }
        // It is whole, so it is enough to stay above -1.
        let (first, each, slope) = (self.noise.first[0], self.noise.each[0], self.slope as f64);
        let room = (self.now as f64 + 1.0) * (1.0 - SLACK) + first - first.abs() * SLACK;
        let rise = slope + each - (slope.abs() + each.abs()) * SLACK;
        match rise >= 0.0 {
            _ if room + rise <= 0.0 => 1,
            true => u64::MAX,
            false => ((room / -rise * (1.0 - SLACK)) as u64).saturating_add(1),
        }
    }

    /// The least and the most that it can be in so many laps.
    pub fn bounds(&self, laps: u64) -> [i128; 2] {
        let (last, noise) = (laps - 1, self.noise);
        let reach = |side: usize| noise.first[side].abs() + noise.each[side].abs() * last as f64;
        let end = self.now + self.slope * i128::from(last);
        let bound = |side: usize, slack: f64, round: fn(f64) -> f64| {
            let at = |laps: u64| {
                round(noise.first[side] + noise.each[side] * laps as f64 + slack * reach(side)) as i128
            };
            [self.now, self.now + at(0), end.saturating_add(at(last))].into_iter()
        };
        [
            bound(0, -SLACK, libm::floor).min().unwrap_or(self.now),
            bound(1, SLACK, libm::ceil).max().unwrap_or(self.now),
        ]
    }
}
