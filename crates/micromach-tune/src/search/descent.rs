//! Follows the slope of the misses, by Levenberg–Marquardt.

use std::cell::{Cell, RefCell};

use basin::{
    BoundedLevenbergMarquardt, BoxBounds, ConstraintDescription, ConstraintSet, ConstraintSolveError,
    Constraints, DenseMatrix, Executor, Jacobian, PointState, Residual,
};

use super::{Patience, Rank, Search};
use crate::Stage;
use crate::bench::Trial;
use crate::space::{Candidate, moved};
use crate::trials::Stop;

const MOST_STEPS: usize = 40;
const PATIENCE: usize = 6;
/// A slope is first taken over this part of a range.
const FIRST_WIDTH: f64 = 0.15;
/// The misses of a bad candidate, which turn back any step to it.
const VAST_MISS: f64 = 1e30;

struct Misses<'a> {
    search: &'a Search<'a>,
    /// How good the last step's candidate is.
    latest: &'a Cell<Rank>,
    bounds: [Vec<f64>; 2],
    /// Whether a fault turns a step back. It does not if the descent starts among faults.
    shuns_faults: bool,
    /// For each variable, how far apart the two candidates are that give its slope.
    widths: RefCell<Vec<f64>>,
}

impl Search<'_> {
    pub(super) fn begin_descent(&self) {
        self.trials.begin(Stage::Descending, 6 * (self.space().axes.len() + 1));
    }

    pub(super) fn descend(&self, start: &Candidate) -> Result<(), Stop> {
        self.begin_descent();
        let trial = self.trials.get(start)?;
        if trial.measures.is_empty() || self.is_settled() {
            return Ok(());
        }
        let latest = Cell::new(self.rank(&trial));
        let misses = Misses {
            latest: &latest,
            search: self,
            bounds: [0.0, 1.0].map(|end| vec![end; start.len()]),
            shuns_faults: trial.flaw.is_none(),
            widths: vec![FIRST_WIDTH; start.len()].into(),
        };
        let solver = BoundedLevenbergMarquardt::new().with_tau(0.01);
        let steps = || -> Result<(), ConstraintSolveError<Stop>> {
            let start = PointState::new(self.space().point(start));
            let (mut stepper, mut patience) =
                (Executor::new(misses, solver, start).into_stepper()?, Patience::new(latest.get(), PATIENCE));
            for _ in 0..MOST_STEPS {
                let has_ended = self.is_settled() || stepper.step()?.report().is_some();
                if has_ended || !patience.lasts(latest.get()) {
                    break;
                }
            }
            Ok(())
        };
        steps().map_err(|error| match error {
            ConstraintSolveError::Evaluation(stop) => stop,
            _ => unreachable!("the unit cube is a sound box"),
        })
    }
}

impl Constraints for Misses<'_> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new().with_bounds(BoxBounds::new(Some(&self.bounds[0]), Some(&self.bounds[1])))
    }
}

impl Residual for Misses<'_> {
    type Param = Vec<f64>;
    type Output = Vec<f64>;
    type Error = Stop;

    fn residual(&self, point: &Vec<f64>) -> Result<Vec<f64>, Stop> {
        let Self { search, .. } = self;
        let trial = search.trials.get(&search.space().nearest(point))?;
        self.latest.set(search.rank(&trial));
        if trial.measures.is_empty() || self.shuns_faults && trial.flaw.is_some() {
            return Ok(vec![VAST_MISS; search.goals.len()]);
        }
        Ok(search.measures(&trial).map(|measure| measure.miss()).collect())
    }
}

impl Jacobian for Misses<'_> {
    type Jacobian = DenseMatrix;

    /// Noise and steps hide the slope between close candidates, so each width grows until a change stands out.
    fn jacobian(&self, point: &Vec<f64>) -> Result<DenseMatrix, Stop> {
        let (trials, space, mut widths) = (self.search.trials, self.search.space(), self.widths.borrow_mut());
        widths.iter_mut().for_each(|width| *width = width.abs());
        let centre = space.nearest(point);
        let (here, goals) = (trials.get(&centre)?, self.search.goals.len());
        let mut columns = vec![vec![0.0; goals]; centre.len()];
        let mut open: Vec<_> = (0..centre.len()).filter(|&axis| space.axes[axis].last() > 0).collect();
        while !open.is_empty() && !self.search.is_settled() {
            let neighbours: Vec<_> =
                open.iter().map(|&axis| self.neighbour(&centre, axis, widths[axis])).collect();
            let played = neighbours.iter().zip(trials.get_all(&neighbours)?);
            for (axis, (neighbour, there)) in std::mem::take(&mut open).into_iter().zip(played) {
                let [from, to] = [centre[axis], neighbour[axis]].map(|it| space.axes[axis].position(it));
                let Some(change) = self.change(&here, &there).filter(|_| from != to) else {
                    // The other side may be sound.
                    open.extend((widths[axis] > 0.0).then_some(axis));
                    widths[axis] = -widths[axis].abs();
                    continue;
                };
                columns[axis] = change.amounts.iter().map(|amount| amount / (to - from)).collect();
                if change.stands_out {
                    widths[axis] *= change.needed_share.clamp(0.05, 1.0);
                } else if widths[axis].abs() < 0.4 {
                    widths[axis] = (3.0 * widths[axis].abs().max((to - from).abs())).copysign(widths[axis]);
                    open.push(axis);
                }
            }
        }
        Ok(DenseMatrix::from_fn(goals, centre.len(), |goal, axis| columns[axis][goal]))
    }
}

/// How the misses differ between two candidates.
struct Change {
    amounts: Vec<f64>,
    /// Whether one differs by more than its noise, and they are not tiny beside the misses.
    stands_out: bool,
    /// What part of the way would have been enough, for the misses that are left.
    needed_share: f64,
}

impl Misses<'_> {
    /// It lies towards the middle of the range, or away from that if the width is below 0.
    fn neighbour(&self, centre: &Candidate, place: usize, width: f64) -> Candidate {
        let (axis, own) = (&self.search.space().axes[place], centre[place]);
        let step = if axis.position(own) < 0.5 { width } else { -width };
        let aim = axis.nearest(axis.position(own) + step);
        let strides =
            if step > 0.0 { aim.max(own + 1).min(axis.last()) } else { aim.min(own.saturating_sub(1)) };
        moved(centre, place, strides)
    }

    fn change(&self, here: &Trial, there: &Trial) -> Option<Change> {
        let pairs = || self.search.measures(here).zip(self.search.measures(there));
        let amounts: Vec<_> = pairs()
            .map(|(here, there)| if here.is_slack() { 0.0 } else { there.excess - here.excess })
            .collect();
        let noises = || pairs().zip(&amounts).map(|((here, _), amount)| (here.noise, amount.abs()));
        // A slope holds best over about the way that is left to go.
        let size = amounts.iter().map(|amount| amount * amount).sum::<f64>().sqrt();
        let left = self.search.rank(here).cost.sqrt().max(1.0);
        let clarity =
            noises().map(|(noise, amount)| amount / noise.max(f64::MIN_POSITIVE)).fold(0.0, f64::max);
        let (stands_out, needed_share) =
            (clarity > 1.0 && size > left / 4.0, (left / size).max(4.0 / clarity));
        (!amounts.is_empty()).then_some(Change { amounts, stands_out, needed_share })
    }
}
