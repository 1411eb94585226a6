//! A draw depends only on its step and its site, so those of later steps can be scanned without taking them.

use crate::draw::{Draws, Moment, Site, Stream};
use crate::exec::Tier;

/// A die that gives something less often than this is an event, and no noise.
const RARE: f64 = 1.0 / 512.0;
/// So many draws are made together, which vectors can do.
const BLOCK: u64 = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Die {
    pub seed: u64,
    pub site: Site,
    /// How many words its site has drawn before it.
    pub before: u64,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// These are the methods of [`Draws`], with their arguments.
    Chance(f64),
    UpTo(u64),
    Successes(u64, f64),
}

impl Die {
    pub fn most(&self) -> u64 {
        match self.shape {
            Shape::Chance(_) => 1,
            Shape::UpTo(most) | Shape::Successes(most, _) => most,
        }
    }

    /// About how often it gives something else than `given`.
    fn odds_against(&self, given: u64) -> f64 {
        match self.shape {
            Shape::Chance(odds) | Shape::Successes(_, odds) if given == 0 => odds * self.most() as f64,
            Shape::Chance(odds) | Shape::Successes(_, odds) if given == self.most() => (1.0 - odds) * given as f64,
            _ => 1.0,
        }
    }

    pub fn is_rare(&self) -> bool {
        self.odds_against(0).min(self.odds_against(self.most())) < RARE
    }

    /// About how many times in a row it gives this.
    pub fn calm(&self, given: u64) -> u64 {
        (1.0 / self.odds_against(given)) as u64
    }

    #[inline(always)]
    pub fn stream(&self, step: u64) -> Stream {
        let mut stream = Moment::new(self.seed, step, 0).stream(self.site);
        stream.drawn = self.before;
        stream
    }

    pub fn draw(&self, stream: &mut Stream) -> u64 {
        match self.shape {
            Shape::Chance(odds) => stream.chance(odds).into(),
            Shape::UpTo(most) => stream.up_to(most),
            Shape::Successes(trials, odds) => stream.successes(trials, odds),
        }
    }

    /// The sum of so many draws, from a step on and `period` steps apart, modulo 2^64.
    pub fn total(&self, first: u64, period: u64, count: u64, tier: Tier) -> u64 {
        let steps = |from: u64| (from..count.min(from + BLOCK)).map(move |index| first + index * period);
        let one_by_one = |from| steps(from).fold(0u64, |sum, step| sum.wrapping_add(self.draw(&mut self.stream(step))));
        let of_block = |from: u64| {
            let first = first + from * period;
            let quickly = (count - from >= BLOCK).then(|| tier.run((), #[inline(always)] |()| self.block(first, period)));
            quickly.flatten().unwrap_or_else(|| one_by_one(from))
        };
        (0..count.div_ceil(BLOCK)).fold(0, |sum, block| sum.wrapping_add(of_block(block * BLOCK)))
    }

    /// The sum of a block of draws, unless the first word of one does not decide it.
    #[inline(always)]
    fn block(&self, first: u64, period: u64) -> Option<u64> {
        #[inline(always)]
        fn sum(die: &Die, first: u64, period: u64, draw: impl Fn(Stream) -> (u64, bool)) -> Option<u64> {
            let (mut sum, mut doubts, mut step) = (0u64, 0, first);
            for _ in 0..BLOCK {
                let (given, is_sure) = draw(die.stream(step));
                (sum, doubts, step) = (sum.wrapping_add(given), doubts | u64::from(!is_sure), step.wrapping_add(period));
            }
            (doubts == 0).then_some(sum)
        }
        match self.shape {
            Shape::Chance(odds) => sum(self, first, period, #[inline(always)] |mut it| (it.chance(odds).into(), true)),
            Shape::UpTo(most) => {
                let most = u32::try_from(most).ok()?;
                sum(self, first, period, #[inline(always)] |mut it| it.try_up_to(most))
            }
            Shape::Successes(1, odds) => sum(self, first, period, #[inline(always)] |mut it| it.try_one_trial(odds)),
            Shape::Successes(..) => None,
        }
    }

    /// How many of so many draws give `given` before the first that does not.
    pub fn count_alike(&self, first: u64, period: u64, count: u64, given: u64, tier: Tier) -> u64 {
        // A sum tells that all are alike only at either end of their range.
        let is_extreme = (given == 0 || given == self.most()) && self.most() <= u64::from(u32::MAX);
        let mut alike = 0;
        while is_extreme
            && count - alike >= BLOCK
            && self.total(first + alike * period, period, BLOCK, tier) == given * BLOCK
        {
            alike += BLOCK;
        }
        (alike..count).find(|index| self.draw(&mut self.stream(first + index * period)) != given).unwrap_or(count)
    }
}
