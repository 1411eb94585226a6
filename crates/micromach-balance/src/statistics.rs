//! What is said of many numbers.

use std::cmp::Ordering;

use micromach::tooling::number::Value;

use crate::Reading;
use crate::histogram::{Histogram, rank};
use crate::moments::Moments;

/// The percentiles that a [`Summary`] has.
pub const PERCENTS: [u8; 5] = [5, 25, 50, 75, 95];

/// How a number varies between runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// How many runs had the number.
    pub runs: u64,
    /// Their mean.
    pub mean: Reading,
    /// The sample's standard deviation.
    pub deviation: Reading,
    /// The least.
    pub min: Reading,
    /// The greatest.
    pub max: Reading,
    /// For each of [`PERCENTS`], the least value that so many percent of the runs do not exceed.
    pub percentiles: [Reading; PERCENTS.len()],
    /// False if there were too many different values to keep, so that the percentiles are estimates.
    pub is_exact: bool,
}

/// How often something happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    /// The part of all runs, from 0 to 1.
    pub observed: f64,
    /// Wilson's 95% confidence interval for the true chance.
    pub interval: [f64; 2],
}

/// Numbers on their way to a [`Summary`]. Its size is bounded, and their order does not matter.
#[derive(Clone, Debug)]
pub(crate) struct Sample {
    moments: Moments,
    histogram: Histogram,
    extremes: Option<(Reading, Reading)>,
}

impl Summary {
    /// The 50th percentile.
    pub fn median(&self) -> Reading {
        self.percentiles[PERCENTS.len() / 2]
    }
}

impl Share {
    pub(crate) fn of(hits: u64, runs: u64) -> Self {
        const Z: f64 = 1.959_963_984_540_054;
        let (observed, pull) = (hits as f64 / runs as f64, Z * Z / runs as f64);
        let middle = (observed + pull / 2.0) / (1.0 + pull);
        let reach = (observed * (1.0 - observed) * pull + pull * pull / 4.0).sqrt() / (1.0 + pull);
        let low = if hits == 0 { 0.0 } else { middle - reach };
        Self { observed, interval: [low, if hits == runs { 1.0 } else { middle + reach }] }
    }
}

impl Sample {
    /// Percentiles are exact below so many different values.
    pub(crate) fn new(most_values: usize) -> Self {
        Self { moments: Moments::default(), histogram: Histogram::new(most_values), extremes: None }
    }

    #[inline]
    pub(crate) fn add(&mut self, reading: Reading) {
        self.moments.add(reading);
        self.histogram.add(reading);
        self.widen(reading, reading);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.moments.merge(&other.moments);
        self.histogram.merge(&other.histogram);
        if let Some((min, max)) = other.extremes {
            self.widen(min, max);
        }
    }

    pub(crate) fn summary(&self) -> Option<Summary> {
        let (min, max) = self.extremes?;
        let (mean, deviation) = self.moments.mean_and_deviation();
        // The histogram rounds what is above 2^53, and the extremes do not.
        let percentiles = PERCENTS.map(|percent| match self.histogram.percentile(percent) {
            value if rank(Reading::Wide(value)) <= rank(min) => min,
            value if rank(Reading::Wide(value)) >= rank(max) => max,
            value if self.moments.are_all_whole() => value.to_f64().round().into(),
            value => Value::from(value).into(),
        });
        let (runs, is_exact) = (self.histogram.count(), self.histogram.is_exact());
        Some(Summary { runs, mean, deviation, min, max, percentiles, is_exact })
    }

    #[inline]
    fn widen(&mut self, low: Reading, high: Reading) {
        let (min, max) = self.extremes.get_or_insert((low, high));
        *min = std::cmp::min_by(*min, low, compare);
        *max = std::cmp::max_by(*max, high, compare);
    }
}

#[inline]
fn compare(left: &Reading, right: &Reading) -> Ordering {
    let exact = |reading: &Reading| match *reading {
        Reading::Whole(whole) => i128::from(whole),
        inexact => inexact.as_real() as i128,
    };
    match (left, right) {
        (Reading::Whole(left), Reading::Whole(right)) => left.cmp(right),
        _ => rank(*left).cmp(&rank(*right)).then_with(|| exact(left).cmp(&exact(right))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(most_values: usize, values: impl IntoIterator<Item = Reading>) -> Sample {
        let mut sample = Sample::new(most_values);
        values.into_iter().for_each(|value| sample.add(value));
        sample
    }

    /// Values of both signs and many sizes, in no order.
    fn scattered() -> Vec<Reading> {
        (0..5000).map(|n| (f64::from(n * 7919 % 5000 - 1500).powi(3) / 8.0).into()).collect()
    }

    #[test]
    fn few_values_give_exact_figures() {
        let summary = sample(256, (1..=100).map(Reading::Whole)).summary().unwrap();
        assert_eq!(summary.percentiles, [5, 25, 50, 75, 95].map(Reading::Whole));
        assert_eq!((summary.runs, summary.mean.as_real(), summary.is_exact), (100, 50.5, true));
        assert!((summary.deviation.as_real() - 29.011_491_975_882).abs() < 1e-9);
    }

    #[test]
    fn great_numbers_keep_their_small_differences() {
        let summary = sample(256, [0, 1, 2].map(|less| Reading::Whole(i64::MAX - less))).summary().unwrap();
        assert_eq!((summary.deviation.as_real(), summary.min), (1.0, Reading::Whole(i64::MAX - 2)));
        let summary = sample(256, [1e300, 2e300, 3e300].map(Reading::Real)).summary().unwrap();
        assert!(
            (summary.mean.as_real() / 2e300 - 1.0).abs() < 1e-12
                && (summary.deviation.as_real() / 1e300 - 1.0).abs() < 1e-12
        );
    }

    #[test]
    fn numbers_beyond_binary64_keep_their_size() {
        let number = |text: &str| Reading::from(crate::literal::value(text).unwrap());
        let is_near = |found: Reading, text: &str| {
            let ratio =
                found.value().binary(micromach::tooling::number::Binary::Divide, number(text).value());
            (ratio.as_real() - 1.0).abs() < 1e-12
        };
        for power in [400, -400, 1_000_000_000] {
            let [one, two, three] = [1, 2, 3].map(|digit| format!("{digit}e{power}"));
            let summary = sample(256, [&three, &one, &two].map(|it| number(it))).summary().unwrap();
            assert_eq!(
                [summary.min, summary.median(), summary.max],
                [&one, &two, &three].map(|it| number(it))
            );
            assert!(
                is_near(summary.mean, two.as_str()) && is_near(summary.deviation, one.as_str()),
                "{summary:?}"
            );
        }
        let mixed = ["-4e400", "0", "-1e-400", "7", "0.5"].map(number);
        let summary = sample(256, mixed).summary().unwrap();
        assert_eq!(summary.percentiles, ["-4e400", "-1e-400", "0", "0.5", "7"].map(number));
        assert!(is_near(summary.mean, "-8e399"));
    }

    #[test]
    fn many_values_give_close_percentiles_and_the_true_moments() {
        let mut sorted: Vec<_> = scattered().iter().map(|it| it.as_real()).collect();
        sorted.sort_by(f64::total_cmp);
        let summary = sample(256, scattered()).summary().unwrap();
        assert!(!summary.is_exact);
        for (percent, estimate) in PERCENTS.into_iter().zip(summary.percentiles) {
            let truth = sorted[50 * usize::from(percent) - 1];
            assert!((estimate.as_real() / truth - 1.0).abs() < 0.02, "{estimate} for {truth}");
        }
        let mean = sorted.iter().sum::<f64>() / 5000.0;
        let deviation = (sorted.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 4999.0).sqrt();
        assert!(
            (summary.mean.as_real() / mean - 1.0).abs() < 1e-9
                && (summary.deviation.as_real() / deviation - 1.0).abs() < 1e-9
        );
    }

    #[test]
    fn any_split_merges_to_the_same() {
        let whole = sample(256, scattered()).summary();
        for size in [1, 100, 300, 4999] {
            let mut merged = Sample::new(256);
            scattered().chunks(size).rev().for_each(|part| merged.merge(&sample(256, part.to_vec())));
            assert_eq!(merged.summary(), whole);
        }
    }

    #[test]
    fn intervals_are_wilsons() {
        let rounded = |hits, runs| Share::of(hits, runs).interval.map(|it| (it * 1e4).round());
        assert_eq!(
            [rounded(50, 100), rounded(0, 10), rounded(10, 10)],
            [[4038., 5962.], [0., 2775.], [7225., 1e4]]
        );
    }
}
