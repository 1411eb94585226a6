//! Randomness without a generator's state: a draw is a hash of all that it may depend on.
//!
//! Every function here belongs to the simulation version.

use crate::hash::{chain, mix};

/// No rounding decides a draw that lies further than this from an edge.
const CLEAR_MARGIN: f64 = 1e-9;

/// Who draws: a node or flow, and its instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    /// The actor's or flow's key.
    pub key: u64,
    /// The identity of its row.
    pub instance: u64,
}

impl Site {
    /// That of an action which has succeeded so often. Its draws are at [`Self::nth`] of this, from 1 on.
    #[inline]
    pub fn of_action(handle: u64, instance: u64, successes: i64) -> Self {
        Self { key: chain(handle, successes as u64), instance }
    }

    /// One of the many places at which a random gate or an action draws.
    pub fn nth(self, index: u64) -> Self {
        Self { key: chain(self.key, index), ..self }
    }
}

/// One step or wave of one seed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment(u64);

impl Moment {
    #[inline]
    pub(crate) fn new(seed: u64, step: u64, waves: u64) -> Self {
        Self(chain(chain(chain(0, seed), waves), step))
    }

    /// The lots of all instances of one node or flow.
    #[inline]
    pub(crate) fn lots(self, key: u64) -> Lots {
        let hash = mix(self.0 ^ key);
        Lots(hash as u32, (hash >> 32) as u32)
    }

    #[inline]
    pub(crate) fn stream(self, site: Site) -> Stream {
        Stream { base: chain(chain(self.0, site.key), site.instance), drawn: 0 }
    }
}

/// Under `fair`, the lowest lot goes first. Lots use only 32-bit arithmetic, so that vectors can draw them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lots(u32, u32);

impl Lots {
    #[inline(always)]
    pub(crate) fn of(self, instance: u64) -> u32 {
        self.of_folded(Self::fold(instance))
    }

    /// All that a lot takes from a row's identity.
    #[inline(always)]
    pub(crate) fn fold(instance: u64) -> u32 {
        instance as u32 ^ (instance >> 32) as u32
    }

    #[inline(always)]
    pub(crate) fn of_folded(self, instance: u32) -> u32 {
        let lot = (instance ^ self.0).wrapping_mul(0x9e37_79b1);
        let lot = (lot ^ (lot >> 16)).wrapping_add(self.1).wrapping_mul(0x21f0_aaad);
        let lot = (lot ^ (lot >> 15)).wrapping_mul(0x735a_2d97);
        lot ^ (lot >> 15)
    }
}

/// The values that random operands and gates can give. A verifier answers with each in turn.
pub trait Draws {
    /// Tells which operand is about to draw, by the index of its expression.
    fn turn_to(&mut self, _operand: usize) {}
    /// A number from 0 to `greatest`, each as likely as any other.
    fn up_to(&mut self, greatest: u64) -> u64;
    /// True with a probability between 0 and 1, neither included.
    fn chance(&mut self, probability: f64) -> bool;
    /// The sum of at least one die of at least one side.
    fn roll(&mut self, dice: u32, sides: u64) -> i128;
    /// How many of `trials` succeed, with a probability between 0 and 1, neither included.
    fn successes(&mut self, trials: u64, probability: f64) -> u64;
}

/// The draws of one site at one moment.
#[derive(Debug)]
pub struct Stream {
    base: u64,
    /// How many words it has given.
    pub(crate) drawn: u64,
}

impl Stream {
    #[inline]
    fn word(&mut self) -> u64 {
        self.drawn += 1;
        chain(self.base, self.drawn)
    }

    /// What [`Draws::up_to`] gives, and whether that is sure without a second word. Vectors can do this.
    #[inline(always)]
    pub(crate) fn try_up_to(&mut self, greatest: u32) -> (u64, bool) {
        let (word, count) = (self.word(), u64::from(greatest) + 1);
        let high = (word >> 32) * count + (((word & u64::from(u32::MAX)) * count) >> 32);
        (high >> 32, word.wrapping_mul(count) >= count)
    }

    /// The same for [`Draws::successes`] of one trial.
    #[inline(always)]
    pub(crate) fn try_one_trial(&mut self, probability: f64) -> (u64, bool) {
        let margin = self.unit() - (1.0 - probability.min(1.0 - probability));
        (((margin > 0.0) != (probability > 0.5)).into(), margin.abs() > CLEAR_MARGIN)
    }

    /// Between 0 and 1, neither included.
    #[inline]
    fn unit(&mut self) -> f64 {
        ((self.word() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Counts successes by the gaps between them, which is quick when few are expected.
    fn rare_successes(&mut self, trials: f64, probability: f64) -> u64 {
        // One trial needs no logarithm, unless the draw is so near the edge that its rounding decides.
        let mut unit = self.unit();
        let margin = unit - (1.0 - probability);
        if trials == 1.0 && margin.abs() > CLEAR_MARGIN {
            return (margin > 0.0).into();
        }
        let (mut successes, mut tried, log_of_failure) = (0, 0.0, libm::log1p(-probability));
        loop {
            tried += libm::ceil(libm::log(unit) / log_of_failure);
            if tried > trials {
                return successes;
            }
            (successes, unit) = (successes + 1, self.unit());
        }
    }

    /// Hörmann's transformed rejection (BTRS), for a mean of 10 or more and a probability up to a half.
    fn common_successes(&mut self, n: f64, p: f64) -> u64 {
        let deviation = libm::sqrt(n * p * (1.0 - p));
        let b = 1.15 + 2.53 * deviation;
        let a = -0.0873 + 0.0248 * b + 0.01 * p;
        let mode = libm::floor((n + 1.0) * p);
        loop {
            let (u, v) = (self.unit() - 0.5, self.unit());
            let edge = 0.5 - u.abs();
            let k = libm::floor((2.0 * a / edge + b) * u + n * p + 0.5);
            if !(0.0..=n).contains(&k) {
                continue;
            }
            if edge >= 0.07 && v <= 0.92 - 4.2 / b {
                return k as u64;
            }
            let hat = libm::log(v * (2.83 + 5.1 / b) * deviation / (a / (edge * edge) + b));
            // The log of P(k) / P(mode) by Stirling's series, arranged so that huge terms never cancel.
            let past = k - mode;
            let odds = (mode + 0.5) * libm::log1p(-past / (k + 1.0))
                + (n - mode + 0.5) * libm::log1p(past / (n - k + 1.0))
                + past * libm::log(p * (n - k + 1.0) / ((1.0 - p) * (k + 1.0)));
            let tails =
                stirling_tail(mode) + stirling_tail(n - mode) - stirling_tail(k) - stirling_tail(n - k);
            if hat <= odds + tails {
                return k as u64;
            }
        }
    }
}

/// What Stirling's formula at `k + 1` leaves out of ln(k!).
fn stirling_tail(k: f64) -> f64 {
    let (next, square) = (k + 1.0, (k + 1.0) * (k + 1.0));
    (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / 1260.0 / square) / square) / next
}

impl Draws for Stream {
    fn up_to(&mut self, greatest: u64) -> u64 {
        let Some(count) = greatest.checked_add(1) else { return self.word() };
        loop {
            // Lemire's method: the low half tells the few words that would make the result uneven.
            let product = u128::from(self.word()) * u128::from(count);
            if product as u64 >= count || product as u64 >= count.wrapping_neg() % count {
                return (product >> 64) as u64;
            }
        }
    }

    #[inline]
    fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    fn roll(&mut self, dice: u32, sides: u64) -> i128 {
        (0..dice).map(|_| i128::from(self.up_to(sides - 1)) + 1).sum()
    }

    fn successes(&mut self, trials: u64, probability: f64) -> u64 {
        let (n, p) = (trials as f64, probability.min(1.0 - probability));
        let rarer =
            if n * p < 10.0 { self.rare_successes(n, p) } else { self.common_successes(n, p) }.min(trials);
        if probability > 0.5 { trials - rarer } else { rarer }
    }
}
