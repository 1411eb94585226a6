//! The last steps, among neighbouring values, where there is no slope to follow.

use super::Search;
use crate::Measure;
use crate::bench::Trial;
use crate::space::{Candidate, moved};
use crate::trials::{Played, Stop};

const MOST_POLISHES: usize = 30;
const MOST_RETREATS: usize = 24;

impl Search<'_> {
    /// Halves the way from the best candidate to the nearest on the other side of a goal. That finds even a cliff.
    /// It gives the last two if they are neighbours, and neither is enough.
    pub fn bisect(&self, goal: usize, is_enough: fn(&Measure) -> bool) -> Result<Option<[Played; 2]>, Stop> {
        let (space, best) = (self.space(), self.best());
        let side = |trial: &Trial| trial.measures.get(goal).map(|measure| measure.excess > 0.0);
        let is_done = |trial: &Trial| trial.flaw.is_none() && trial.measures.get(goal).is_some_and(is_enough);
        let Some(own_side) = side(&best.1).filter(|_| !is_done(&best.1)) else { return Ok(None) };
        let distance = |candidate: &Candidate| space.distance(candidate, &best.0);
        let across = self.trials.played().into_iter();
        let across = across.filter(|(_, trial)| side(trial).is_some_and(|side| side != own_side));
        let Some(other) = across.min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0))) else {
            return Ok(None);
        };
        let mut ends = [best, other];
        while let Some(middle) = space.between(&ends[0].0, &ends[1].0) {
            let trial = self.trials.get(&middle)?;
            if is_done(&trial) {
                return Ok(None);
            }
            let is_across =
                side(&trial) != Some(own_side) || trial.flaw.is_some() && ends[0].1.flaw.is_none();
            ends[usize::from(is_across)] = (middle, trial);
        }
        Ok(Some(ends).filter(|ends| ends.iter().all(|(_, trial)| trial.flaw.is_none() && !is_done(trial))))
    }

    /// A step may go far past a bound. If all goals are bounds that a candidate keeps, this gives the one that
    /// still keeps them and is the furthest on the way back to the model's values.
    pub fn retreat(&self, from: &Candidate) -> Result<Candidate, Stop> {
        let keeps = |trial: &Trial| {
            trial.flaw.is_none() && self.measures(trial).all(|it| it.is_within && it.is_slack())
        };
        let (mut kept, mut broken) = (from.clone(), self.space().present.clone());
        for _ in 0..MOST_RETREATS {
            let trial = self.trials.get(&kept)?;
            let has_room = keeps(&trial) && self.measures(&trial).all(|it| it.excess.abs() >= it.noise / 2.0);
            let Some(middle) = self.space().between(&kept, &broken).filter(|_| has_room) else { break };
            if keeps(&*self.trials.get(&middle)?) { kept = middle } else { broken = middle }
        }
        Ok(kept)
    }

    /// Moves one variable at a time while that helps, by strides that double as long as they do.
    pub(super) fn polish(&self) -> Result<(), Stop> {
        let mut stride = 1u128;
        for _ in 0..MOST_POLISHES {
            let (centre, trial) = self.best();
            // Where there is noise, a step this small would only fit that.
            if self.is_settled()
                || self.is_met() && self.measures(&trial).all(|it| it.miss().abs() <= it.noise)
            {
                break;
            }
            let neighbours = self.space().axes.iter().enumerate().flat_map(|(place, axis)| {
                let (own, centre) = (centre[place], &centre);
                [own.saturating_sub(stride), (own + stride).min(axis.last())]
                    .map(|it| moved(centre, place, it))
            });
            self.trials.get_all(&neighbours.collect::<Vec<_>>())?;
            stride = match self.rank(&self.best().1) < self.rank(&trial) {
                true => stride * 2,
                false if stride > 1 => stride.div_ceil(4),
                false => break,
            };
        }
        Ok(())
    }
}
