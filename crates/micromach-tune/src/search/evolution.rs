//! Searches by CMA-ES, which needs no slope, only to know which of some candidates are the better.

use std::sync::Mutex;

use basin::{CmaEs, CostFunction, DenseMatrix, Executor, PopulationProgress};

use super::{Patience, Rank, Search};
use crate::Stage;
use crate::space::Candidate;
use crate::trials::Stop;

struct Costs<'a> {
    search: &'a Search<'a>,
    population: usize,
    /// The best that this evolution has met, which tells whether it is getting anywhere.
    best: &'a Mutex<Rank>,
}

impl Search<'_> {
    /// Each further attempt has twice the population.
    pub(super) fn evolve(&self, start: &Candidate, spread: f64, attempt: usize) -> Result<(), Stop> {
        let (space, trials) = (self.space(), self.trials);
        let dimensions = space.axes.len();
        // It must not follow the number of threads, or the outcome would.
        let population = CmaEs::<Vec<f64>, DenseMatrix>::default_lambda(dimensions).max(8) << attempt;
        let (generations, patience) = (10 + 12 * dimensions, 4 + 2 * dimensions);
        trials.begin(Stage::Exploring, population * patience * 2);

        // A generation is played whole or not at all, with its mean.
        let check = || trials.check(trials.room() > population);
        check()?;
        let solver = CmaEs::<_, DenseMatrix>::new(attempt as u64, spread).with_lambda(population);
        let best = Mutex::new(self.rank(&*trials.get(start)?));
        let own_best = || *best.lock().expect("nothing panics while it is held");
        let start = PopulationProgress::from_point(space.point(start));
        let executor = Executor::new(
            Costs { search: self, population, best: &best },
            solver.with_parallel_evaluation(),
            start,
        );
        let (Ok(mut stepper), mut patience) = (executor.into_stepper(), Patience::new(own_best(), patience));
        for _ in 0..generations {
            if self.is_met() || !patience.lasts(own_best()) {
                break;
            }
            check()?;
            let Ok(outcome) = stepper.step();
            if outcome.report().is_some() {
                break;
            }
        }
        trials.check(true)
    }
}

impl CostFunction for Costs<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = std::convert::Infallible;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Self::Error> {
        // The walls of the cube are mirrors, so that there is no plateau outside it.
        let inside: Vec<_> =
            point.iter().map(|position| 1.0 - (position.rem_euclid(2.0) - 1.0).abs()).collect();
        let candidate = self.search.space().nearest(&inside);
        let trial = self.search.trials.play(&candidate, self.population);
        // No logarithm of a binary64 is as much as 1,000.
        Ok(trial.map_or(f64::MAX, |trial| {
            let rank = self.search.rank(&trial);
            let mut best = self.best.lock().expect("nothing panics while it is held");
            *best = if rank < *best { rank } else { *best };
            libm::log1p(rank.cost) + 1000.0 * f64::from(u8::from(rank.has_flaw) + u8::from(rank.is_refused))
        }))
    }
}
