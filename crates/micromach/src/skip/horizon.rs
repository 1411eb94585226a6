//! For how many laps every decision so far stays the same.

use super::cause::Cause;
use super::course::Line;
use crate::number::Real;

/// A number of laps, counting the one at hand, and what ends them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub laps: u64,
    pub cause: Cause,
}

impl Default for Limit {
    #[inline(always)]
    fn default() -> Self {
        Self { laps: u64::MAX, cause: Cause::default() }
    }
}

#[derive(Debug, Default)]
pub(super) struct Horizon {
    pub limit: Limit,
    /// What is being decided.
    pub subject: Cause,
}

/// Far wider than the share by which two real numbers may differ and be equal.
pub(super) const MARGIN: f64 = 1e-12;

pub(super) fn magnitude(real: Real) -> Real {
    if real.sign().is_lt() { Real::default().minus(real) } else { real }
}

/// A real number times a small factor, which is always defined.
pub(super) fn share(real: Real, factor: f64) -> Real {
    Real::new(factor).and_then(|factor| real.multiply(factor)).unwrap_or(real)
}

impl Horizon {
    #[inline(always)]
    pub fn laps(&self) -> u64 {
        self.limit.laps
    }

    /// Whether a later lap may yet be like this one.
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.limit.laps > 1
    }

    #[inline(always)]
    pub fn meet(&mut self, limit: &Limit) {
        if limit.laps < self.limit.laps {
            self.limit = *limit;
        }
    }

    #[inline(always)]
    pub fn cut(&mut self, laps: u64) {
        self.meet(&Limit { laps, cause: self.subject });
    }

    #[inline(always)]
    pub fn close(&mut self) {
        self.cut(1);
    }

    /// Tells whether a line is at least 0, and keeps it so or not.
    #[inline(always)]
    pub fn keep_sign(&mut self, line: Line) -> bool {
        if self.is_open() {
            self.cut(if line.now >= 0 { line } else { line.negated().less(1) }.laps_from_zero());
        }
        line.now >= 0
    }

    /// Keeps a line between two numbers that it lies between.
    #[inline]
    pub fn keep_between(&mut self, line: Line, low: i128, high: i128) {
        self.keep_sign(line.less(low));
        self.keep_sign(line.less(high + 1));
    }

    /// Keeps a real number with this drift from moving so far, up or down.
    #[inline]
    fn keep_real_within(&mut self, [least, most]: [Real; 2], distance: Real, is_up: bool) {
        let speed = if is_up { most } else { Real::default().minus(least) };
        if speed.sign().is_gt() {
            let laps = distance.divide(speed).map_or(0.0, Real::to_f64) * (1.0 - MARGIN);
            self.cut((laps as u64).saturating_add(1));
        }
    }

    /// Keeps a real number well on its side of another, where rounding is that of numbers of this `size`.
    pub fn keep_real_side(&mut self, real: Real, drift: [Real; 2], other: Real, size: Real) {
        let margin = share(size.plus(magnitude(real)).plus(magnitude(other)), MARGIN);
        match magnitude(real.minus(other)).minus(margin) {
            distance if distance.sign().is_gt() => {
                self.keep_real_within(drift, distance, real.order(other).is_lt())
            }
            _ => self.close(),
        }
    }

    /// Keeps to the most laps for which something `holds`.
    pub fn search(&mut self, mut holds: impl FnMut(u64) -> bool) {
        let (mut sound, mut unsound) = (1, self.laps());
        if unsound == 1 || holds(unsound) {
            return;
        }
        // It gallops at first, as what fails at all most often fails at once.
        while unsound - sound > 1 {
            let laps = sound + ((unsound - sound) / 2).min(sound.saturating_mul(sound));
            *(if holds(laps) { &mut sound } else { &mut unsound }) = laps;
        }
        self.cut(sound);
    }
}
