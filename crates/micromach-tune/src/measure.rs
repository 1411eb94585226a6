//! What some runs show of a goal: whether it is met, and how far off it is.

use micromach::tooling::number::{Binary, Unary, Value};
use micromach_balance::Reading;

use crate::goal::{Goal, Relation, Statistic};
use crate::reader::Sample;
use crate::scale::signed_log;
use crate::statistic::Sorted;

/// The search's runs are as noisy as those that check it, so their difference gets this many times the interval.
const BENEFIT_OF_DOUBT: f64 = 2.0;
/// The search keeps so many times the interval away from a bound, so that other runs stay within it too.
const CLEARANCE: f64 = 1.5;
/// Misses are weighed by their tolerances, but by none below this part of the target.
const LEAST_WEIGHED_TOLERANCE: f64 = 0.005;
/// A hit is taken for luck if its interval reaches further than so many tolerances.
const MOST_CLEAR_NOISE: f64 = 2.0;
/// A mean takes the runs as they stopped, if no more than one in so many is unfinished.
const RUNS_FOR_A_STRAGGLER: usize = 20;

/// What some runs show of a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    /// The goal's number.
    pub target: Reading,
    /// How far off it may be.
    pub tolerance: Reading,
    /// The statistic.
    pub value: Reading,
    /// Its 95% confidence interval; none for a single run, or for a bound.
    pub interval: Option<[Reading; 2]>,
    /// Whether runs that stopped too soon hide a lower value.
    pub may_be_less: bool,
    /// Whether they hide a higher one.
    pub may_be_more: bool,
    /// How many runs stopped before a time that the goal reads.
    pub unfinished: u64,
    /// Whether those are few, and a mean counts them as getting there just after the last step.
    pub counts_unfinished: bool,
    /// Whether they hide on which side of the target the value is.
    pub(crate) needs_more_steps: bool,
    /// Whether the value is within the tolerance.
    pub(crate) is_within: bool,
    /// Whether its own noise could explain its miss, and whether that and the search's could.
    is_close: bool,
    pub(crate) is_near: bool,
    /// Whether these are fresh runs, for values that the search had fitted to the target.
    pub(crate) checks_a_fit: bool,
    /// How far it is above the target, in tolerances on a logarithmic scale, as best it can be guessed.
    pub(crate) excess: f64,
    /// The reach of its interval on that scale.
    pub(crate) noise: f64,
    relation: Relation,
}

impl Measure {
    pub(crate) fn new(goal: &Goal, target: Value, tolerance: Value, samples: &[Sample]) -> Self {
        let (statistic, relation) = (goal.statistic, goal.relation);
        let unfinished = samples.iter().filter(|it| it.may_be_less || it.may_be_more).count();
        let counts_unfinished =
            statistic == Statistic::Mean && (1..=samples.len() / RUNS_FOR_A_STRAGGLER).contains(&unfinished);
        let values = Sorted::new(samples.iter().map(|it| it.value));
        let value = values.value(statistic);
        let [may_be_less, may_be_more] =
            if counts_unfinished { [false; 2] } else { doubts(statistic, &values, samples) };
        let [least, most] = [Binary::Subtract, Binary::Add].map(|side| target.binary(side, tolerance));
        let reaches = |[low, high]: [Value; 2]| {
            (relation == Relation::AtMost || !may_be_less && high.compare(least).is_ge())
                && (relation == Relation::AtLeast || !may_be_more && low.compare(most).is_le())
        };
        let [is_within, is_close, is_near] =
            [0.0, 1.0, BENEFIT_OF_DOUBT].map(|times| reaches(values.interval(statistic, times)));

        let scale = Scale::new(target, tolerance);
        let guesses =
            Sorted::new(samples.iter().map(|it| if counts_unfinished { it.value } else { it.guess }));
        let mut excess = match relation {
            Relation::Equal => scale.between(target, guesses.smoothed(statistic)),
            Relation::AtMost => scale.between(most, guesses.interval(statistic, CLEARANCE)[1]),
            Relation::AtLeast => scale.between(least, guesses.interval(statistic, CLEARANCE)[0]),
        };
        if guesses.are_alike() && !is_within {
            // A condition that no run turns would give a plateau.
            let margin = samples.iter().map(|it| it.margin).sum::<f64>() / samples.len() as f64;
            excess += (margin / scale.unit).copysign(excess);
        }
        // Unfinished runs may leave a mean unknown, even if the guesses keep to its bound.
        let lack = unfinished as f64 / samples.len() as f64 / scale.unit;
        match relation {
            Relation::AtMost if may_be_more => excess = excess.max(lack),
            Relation::AtLeast if may_be_less => excess = excess.min(-lack),
            _ => {}
        }
        let [low, high] = guesses.interval(statistic, 1.0);
        let has_interval = samples.len() > 1 && !may_be_less && !may_be_more;
        Self {
            target: target.into(),
            tolerance: tolerance.into(),
            value: value.into(),
            interval: has_interval.then(|| values.interval(statistic, 1.0).map(Reading::from)),
            may_be_less,
            may_be_more,
            unfinished: unfinished as u64,
            counts_unfinished,
            needs_more_steps: may_be_more && value.compare(most).is_le()
                || may_be_less && value.compare(least).is_ge(),
            is_within,
            is_close,
            is_near,
            checks_a_fit: false,
            excess,
            noise: scale.between(low, high) / 2.0,
            relation,
        }
    }

    /// A bound is met if the value keeps to it. An equation is also met if noise could explain its miss.
    pub fn is_met(&self) -> bool {
        self.is_within
            || self.relation == Relation::Equal && (self.is_close || self.is_near && self.checks_a_fit)
    }

    /// Whether it is met only because the runs are too few to tell.
    pub fn is_unsure(&self) -> bool {
        self.is_met() && !self.is_within
    }

    /// Whether it is met so clearly that more runs would add little.
    pub(crate) fn is_clear(&self) -> bool {
        self.is_within && (self.relation != Relation::Equal || self.noise <= MOST_CLEAR_NOISE)
    }

    /// Whether the value is more than a bound.
    pub fn is_known(&self) -> bool {
        !self.may_be_less && !self.may_be_more
    }

    /// What the search brings to 0. That of a bound jumps at the bound, so that a step aims at its inside.
    pub(crate) fn miss(&self) -> f64 {
        match self.relation {
            Relation::Equal => self.excess,
            Relation::AtMost if self.excess > 0.0 => self.excess + 1.0,
            Relation::AtLeast if self.excess < 0.0 => self.excess - 1.0,
            _ => 0.0,
        }
    }

    /// Whether it is a bound that is kept with room to spare, so that small changes do not matter.
    pub(crate) fn is_slack(&self) -> bool {
        self.relation != Relation::Equal && self.miss() == 0.0
    }

    /// Whether it is as near its target as there is any use in.
    pub(crate) fn is_fitted(&self) -> bool {
        self.is_within || self.is_known() && self.miss().abs() <= self.noise / 4.0
    }

    /// Whether coming closer would only chase noise.
    pub(crate) fn is_settled(&self) -> bool {
        self.is_within && self.miss().abs() <= (self.noise / 8.0).clamp(1e-7, 0.25)
    }
}

/// Whether the statistic would be less or more, if the runs that give only a bound were known.
fn doubts(statistic: Statistic, values: &Sorted, samples: &[Sample]) -> [bool; 2] {
    let Statistic::Percentile(percent) = statistic else {
        return [samples.iter().any(|it| it.may_be_less), samples.iter().any(|it| it.may_be_more)];
    };
    let (value, place) = (values.value(statistic).to_inexact(), values.place(percent, 0.0));
    let surely_above = samples.iter().filter(|it| !it.may_be_less && it.value.order(value).is_ge());
    let surely_below = samples.iter().filter(|it| !it.may_be_more && it.value.order(value).is_le());
    [surely_above.count() < samples.len() - place, surely_below.count() <= place]
}

/// Equal ratios are equally far apart on it, so that powers of the variables become straight lines.
struct Scale {
    knee: Value,
    /// The length of the tolerance.
    unit: f64,
}

impl Scale {
    fn new(target: Value, tolerance: Value) -> Self {
        let size = target.unary(Unary::Abs);
        let (size, knee) = match size.sign().is_eq() {
            true => (1.into(), Value::from(1).binary(Binary::Max, tolerance)),
            false => (size, size.binary(Binary::Divide, 10.into()).binary(Binary::Min, 1.into())),
        };
        let weighed =
            tolerance.binary(Binary::Max, size.binary(Binary::Multiply, LEAST_WEIGHED_TOLERANCE.into()));
        let from = target.unary(Unary::Abs);
        Self { knee, unit: signed_log(from.binary(Binary::Add, weighed), knee) - signed_log(from, knee) }
    }

    fn between(&self, from: Value, to: Value) -> f64 {
        if from.compare(to).is_eq() {
            return 0.0;
        }
        (signed_log(to, self.knee) - signed_log(from, self.knee)) / self.unit
    }
}
