//! Looks for the candidate that best meets some goals.
//!
//! Most goals follow the values smoothly, so the search starts with Levenberg–Marquardt, which needs few candidates
//! and stays near the model's own values. Only where that fails does it look all over the ranges, and then use
//! CMA-ES, which copes with steps, plateaus and false valleys.

mod descent;
mod evolution;
mod grid;

use crate::bench::Trial;
use crate::space::{Candidate, Space};
use crate::trials::{Played, Stop, Trials};
use crate::{Measure, Stage};

/// With no more candidates than this, trying all takes no longer than evolution.
const FEW_CANDIDATES: u128 = 200;
/// From so many of the scattered candidates the slope is followed, as the best may lie in a false valley.
const STARTS: usize = 4;
/// The spread with which each evolution starts, as a part of the ranges.
const SPREADS: [f64; 2] = [0.15, 0.2];
/// Two candidates so far apart in the cube are taken to lie in different valleys.
const FAR: f64 = 0.5;

pub(crate) struct Search<'a> {
    pub trials: &'a Trials<'a>,
    /// The places of those that count.
    pub goals: &'a [usize],
}

/// How good a candidate is. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Rank {
    is_refused: bool,
    has_flaw: bool,
    misses_a_goal: bool,
    /// The sum of the squares of the misses.
    cost: f64,
}

impl Search<'_> {
    /// Ends once the goals are met, or all ways have been tried.
    pub fn run(&self) -> Result<(), Stop> {
        let space = self.space();
        self.begin_descent();
        self.trials.get(&space.present)?;
        self.improve()?;
        if self.is_met() {
            return Ok(());
        }
        let scattered = space.scattered(6 + 4 * space.axes.len());
        self.trials.begin(Stage::Exploring, scattered.len());
        let mut starts: Vec<_> = scattered.iter().zip(self.trials.get_all(&scattered)?).collect();
        starts.sort_by(|a, b| self.rank(&a.1).partial_cmp(&self.rank(&b.1)).expect("no miss is NaN"));
        self.improve()?;
        for (start, _) in starts.iter().take(STARTS) {
            if !self.is_met() {
                self.descend(start)?;
                self.finish()?;
            }
        }
        for (attempt, spread) in SPREADS.into_iter().enumerate() {
            if self.is_met() {
                break;
            }
            if let Some(all) = space.all(FEW_CANDIDATES) {
                self.trials.begin(Stage::Exploring, all.len());
                return self.trials.get_all(&all).map(drop);
            }
            // The first evolution starts at the best candidate, and the second at a good one that is far from it.
            let (best, mut others) = (self.best().0, starts.iter().map(|&(start, _)| start));
            let far = others.find(|other| attempt > 0 && space.distance(other, &best).sqrt() > FAR);
            self.evolve(far.unwrap_or(&best), spread, attempt)?;
            self.improve()?;
        }
        Ok(())
    }

    /// Goes from the best candidate so far to the best that is near it.
    pub fn improve(&self) -> Result<(), Stop> {
        self.descend(&self.best().0)?;
        self.finish()
    }

    fn finish(&self) -> Result<(), Stop> {
        for &goal in self.goals {
            // Closing in on one goal would only spoil the others, if it is met already.
            let is_enough: fn(&Measure) -> bool =
                if self.goals.len() == 1 { Measure::is_settled } else { |it| it.is_within };
            self.bisect(goal, is_enough)?;
        }
        self.polish()
    }

    /// Of equally good ones, the nearest to the model's values. At least one must have been played.
    pub fn best(&self) -> Played {
        let (space, mut played) = (self.space(), self.trials.played());
        let ranks = played.iter().map(|(_, trial)| self.rank(trial));
        let least = ranks.reduce(|least, rank| if rank < least { rank } else { least });
        played.retain(|(_, trial)| Some(self.rank(trial)) == least);
        let distance = |candidate: &Candidate| space.distance(candidate, &space.present);
        played
            .into_iter()
            .min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)))
            .expect("one has been played")
    }

    pub fn is_met(&self) -> bool {
        self.all_at_best(|measure| measure.is_within)
    }

    fn is_settled(&self) -> bool {
        self.all_at_best(Measure::is_settled)
    }

    /// Whether the best candidate is sound, and this holds of each goal.
    pub fn all_at_best(&self, holds: impl Fn(&Measure) -> bool) -> bool {
        let (_, best) = self.best();
        best.flaw.is_none() && self.measures(&best).all(holds)
    }

    fn rank(&self, trial: &Trial) -> Rank {
        Rank {
            is_refused: trial.measures.is_empty(),
            has_flaw: trial.flaw.is_some(),
            misses_a_goal: self.measures(trial).any(|measure| !measure.is_within),
            cost: self.measures(trial).map(|measure| measure.miss() * measure.miss()).sum(),
        }
    }

    fn measures<'t>(&self, trial: &'t Trial) -> impl Iterator<Item = &'t Measure> {
        self.goals.iter().filter_map(|&goal| trial.measures.get(goal))
    }

    fn space(&self) -> &Space {
        &self.trials.bench.space
    }
}

/// Tells when a search has stopped getting anywhere.
struct Patience {
    best: Rank,
    steps: usize,
    left: usize,
}

impl Patience {
    fn new(best: Rank, steps: usize) -> Self {
        Self { best, steps, left: steps }
    }

    /// Notes a step, and tells whether one of the last few has brought a gain worth the name.
    fn lasts(&mut self, rank: Rank) -> bool {
        if rank < (Rank { cost: 0.98 * self.best.cost, ..self.best }) {
            (self.best, self.left) = (rank, self.steps);
        } else {
            self.left -= 1;
        }
        self.left > 0
    }
}
