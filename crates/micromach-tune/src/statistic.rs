//! A statistic of some runs' values, and how sure it is.

use micromach::tooling::number::{Binary, Real, Unary, Value};

use crate::goal::Statistic;

/// So many standard errors on each side hold 95%.
const Z: f64 = 1.959_963_984_540_054;

/// Values in ascending order, of which there is at least one.
pub(crate) struct Sorted(Vec<Real>);

impl Sorted {
    pub fn new(values: impl Iterator<Item = Real>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable_by(|a, b| a.order(*b));
        Self(values)
    }

    pub fn are_alike(&self) -> bool {
        self.0.first() == self.0.last()
    }

    pub fn value(&self, statistic: Statistic) -> Value {
        match statistic {
            Statistic::Mean => mean(&self.0),
            Statistic::Percentile(percent) => self.0[self.place(percent, 0.0)].into(),
        }
    }

    /// As [`Self::value`], but a percentile is the mean of the values near it, so that it moves by small steps.
    pub fn smoothed(&self, statistic: Statistic) -> Value {
        let Statistic::Percentile(percent) = statistic else { return mean(&self.0) };
        let middle = self.place(percent, 0.0);
        let reach = (middle - self.place(percent, -0.5)).min(self.place(percent, 0.5) - middle);
        mean(&self.0[middle - reach..=middle + reach])
    }

    /// The 95% confidence interval, made so many times as wide.
    pub fn interval(&self, statistic: Statistic, times: f64) -> [Value; 2] {
        let Statistic::Percentile(percent) = statistic else {
            let (mean, count) = (mean(&self.0), self.0.len() as f64);
            if self.are_alike() || times == 0.0 {
                return [mean; 2];
            }
            let offsets = self.0.iter().map(|&value| Value::from(value.minus(mean.to_inexact())));
            let squares = sum(offsets.map(|offset| offset.binary(Binary::Multiply, offset).to_inexact()));
            let factor = times * student(count - 1.0) / (count * (count - 1.0)).sqrt();
            let reach = squares.unary(Unary::Sqrt).binary(Binary::Multiply, factor.into());
            return [Binary::Subtract, Binary::Add].map(|side| mean.binary(side, reach));
        };
        [-times, times].map(|times| self.0[self.place(percent, times)].into())
    }

    /// The place of a percentile, shifted by so many times the reach of its interval.
    pub fn place(&self, percent: f64, times: f64) -> usize {
        let (count, share) = (self.0.len() as f64, percent / 100.0);
        let shift = (times.abs() * Z * (count * share * (1.0 - share)).sqrt()).ceil().copysign(times);
        ((count * percent / 100.0).ceil() + shift).clamp(1.0, count) as usize - 1
    }
}

fn sum(values: impl Iterator<Item = Real>) -> Value {
    values.fold(Real::default(), Real::plus).into()
}

/// Equal values have just that mean, whatever a sum would round to.
fn mean(sorted: &[Real]) -> Value {
    if sorted.first() == sorted.last() {
        return sorted[0].into();
    }
    sum(sorted.iter().copied()).binary(Binary::Divide, (sorted.len() as f64).into())
}

/// What stands for [`Z`] when the deviation is itself estimated, by Fisher's expansion of Student's t.
fn student(freedom: f64) -> f64 {
    if freedom < 2.0 {
        return 12.706;
    }
    [1.5895, 2.5558, 2.8225, 2.3723, Z].into_iter().fold(0.0, |rest, term| rest / freedom + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn up_to(count: u32) -> Sorted {
        Sorted::new((1..=count).rev().map(|it| Real::new(it.into()).unwrap()))
    }

    #[test]
    fn a_mean_has_students_interval() {
        // The deviation of 1 to 10 is 3.0277, and t is 2.2622.
        let [low, high] = up_to(10).interval(Statistic::Mean, 1.0).map(Value::as_real);
        assert!((low - 3.3341).abs() < 1e-3 && (high - 7.6659).abs() < 1e-3, "{low} {high}");
    }

    #[test]
    fn a_percentile_has_an_interval_of_ranks() {
        let (values, median) = (up_to(100), Statistic::Percentile(50.0));
        assert_eq!(values.interval(median, 1.0).map(Value::as_real), [40.0, 60.0]);
        let percentiles = [0.0, 7.0, 50.0, 99.5].map(|it| values.value(Statistic::Percentile(it)).as_real());
        assert_eq!(percentiles, [1.0, 7.0, 50.0, 100.0]);
    }
}
