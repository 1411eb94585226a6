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

/// A random gate with more outputs than this is left to the engine.
pub(super) const MOST_OUTPUTS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// These two are the methods of [`Draws`], with their arguments.
    Chance(f64),
    UpTo(u64),
    /// What an output of a random gate gets. Each has these odds for each of the resources that are left.
    Share {
        held: u64,
        odds: [f64; MOST_OUTPUTS],
        output: usize,
    },
}

impl Die {
    pub fn most(&self) -> u64 {
        match self.shape {
            Shape::Chance(_) => 1,
            Shape::UpTo(most) | Shape::Share { held: most, .. } => most,
        }
    }

    /// About how often it gives something else than `given`.
    fn odds_against(&self, given: u64) -> f64 {
        let odds = match self.shape {
            Shape::Chance(odds) => odds,
            Shape::UpTo(_) => return 1.0,
            Shape::Share { odds, output, .. } => {
                odds[..output].iter().fold(odds[output], |left, it| left * (1.0 - it))
            }
        };
        match given {
            0 => odds * self.most() as f64,
            _ if given == self.most() => (1.0 - odds) * given as f64,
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

    /// The die with which a gate decides on one output.
    fn at_output(&self, output: usize) -> Self {
        Self { site: self.site.nth(output as u64), ..*self }
    }

    pub fn draw(&self, step: u64) -> u64 {
        match self.shape {
            Shape::Chance(odds) => self.stream(step).chance(odds).into(),
            Shape::UpTo(most) => self.stream(step).up_to(most),
            Shape::Share { held, odds, output } => {
                let (mut left, mut count) = (held, 0);
                for (output, &odds) in odds[..=output].iter().enumerate() {
                    count = match odds {
                        1.0.. => left,
                        _ if odds > 0.0 && left > 0 => {
                            self.at_output(output).stream(step).successes(left, odds)
                        }
                        _ => 0,
                    };
                    left -= count;
                }
                count
            }
        }
    }

    /// The sum of so many draws, from a step on and `period` steps apart, modulo 2^64.
    pub fn total(&self, first: u64, period: u64, count: u64, tier: Tier) -> u64 {
        let steps = |from: u64| (from..count.min(from + BLOCK)).map(move |index| first + index * period);
        let one_by_one = |from| steps(from).fold(0u64, |sum, step| sum.wrapping_add(self.draw(step)));
        let of_block = |from: u64| {
            let first = first + from * period;
            let quickly = (count - from >= BLOCK).then(|| {
                tier.run(
                    (),
                    #[inline(always)]
                    |()| self.block(first, period),
                )
            });
            quickly.flatten().unwrap_or_else(|| one_by_one(from))
        };
        (0..count.div_ceil(BLOCK)).fold(0, |sum, block| sum.wrapping_add(of_block(block * BLOCK)))
    }

    /// The sum of a block of draws, unless the first word of one does not decide it.
    #[inline(always)]
    fn block(&self, first: u64, period: u64) -> Option<u64> {
        #[inline(always)]
        fn fill(
            die: &Die,
            first: u64,
            period: u64,
            draw: impl Fn(Stream) -> (u64, bool),
        ) -> Option<[u64; BLOCK as usize]> {
            let (mut block, mut doubts, mut step) = ([0; BLOCK as usize], 0, first);
            for lane in &mut block {
                let (given, is_sure) = draw(die.stream(step));
                (*lane, doubts, step) = (given, doubts | u64::from(!is_sure), step.wrapping_add(period));
            }
            (doubts == 0).then_some(block)
        }
        let block = match self.shape {
            Shape::Chance(odds) => fill(
                self,
                first,
                period,
                #[inline(always)]
                |mut it| (it.chance(odds).into(), true),
            )?,
            Shape::UpTo(most) => {
                let most = u32::try_from(most).ok()?;
                fill(
                    self,
                    first,
                    period,
                    #[inline(always)]
                    |mut it| it.try_up_to(most),
                )?
            }
            Shape::Share { held: 1, odds, output } => {
                let (mut left, mut block) = ([1; BLOCK as usize], [0; BLOCK as usize]);
                for (output, &odds) in odds[..=output].iter().enumerate() {
                    block = match odds > 0.0 && odds < 1.0 {
                        true => fill(
                            &self.at_output(output),
                            first,
                            period,
                            #[inline(always)]
                            |mut it| it.try_one_trial(odds),
                        )?,
                        false => [(odds > 0.0).into(); BLOCK as usize],
                    };
                    for (given, left) in block.iter_mut().zip(&mut left) {
                        *given &= *left;
                        *left -= *given;
                    }
                }
                block
            }
            Shape::Share { .. } => return None,
        };
        Some(block.iter().sum())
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
        (alike..count).find(|index| self.draw(first + index * period) != given).unwrap_or(count)
    }
}
