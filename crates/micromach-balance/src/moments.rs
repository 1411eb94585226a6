//! Mean and deviation from exact sums, so that the order of the numbers cannot matter.

use std::collections::BTreeMap;

use ethnum::U256;
use micromach::tooling::number::Real;

use crate::Reading;

/// Times 2 to this power, any sum is 0 in binary64.
const VANISHING: i64 = -2000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Moments {
    wholes: Sums,
    /// The mantissas of the other numbers, by their power of two.
    reals: BTreeMap<i64, Sums>,
}

/// These cannot overflow before the count does.
#[derive(Clone, Copy, Debug, Default)]
struct Sums {
    count: u64,
    sum: i128,
    squares: U256,
}

impl Moments {
    #[inline]
    pub(crate) fn add(&mut self, reading: Reading) {
        match reading {
            Reading::Whole(whole) => self.wholes.add(whole),
            _ => {
                let real = reading.value().to_inexact();
                let (digits, exponent) = real.to_parts();
                self.reals.entry(exponent).or_default().add(digits as i64 * real.sign() as i64);
            }
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.wholes.merge(&other.wholes);
        other.reals.iter().for_each(|(&exponent, sums)| self.reals.entry(exponent).or_default().merge(sums));
    }

    pub(crate) fn are_all_whole(&self) -> bool {
        self.reals.is_empty()
    }

    /// The mean, and the sample's standard deviation.
    pub(crate) fn mean_and_deviation(&self) -> (Reading, Reading) {
        let wholes = Some((&0, &self.wholes)).filter(|(_, sums)| sums.count > 0);
        let groups = || wholes.into_iter().chain(&self.reals);
        // Everything is scaled to the greatest power of two, so that no square overflows.
        let not_zeros = groups().filter(|(_, sums)| sums.squares != 0);
        let top = not_zeros.map(|(&exponent, _)| exponent).max().unwrap_or(0);
        let (mut count, mut mean, mut scatter) = (0.0, 0.0, 0.0);
        for (exponent, sums) in groups() {
            let (added, scale) = (sums.count as f64, (exponent - top).clamp(VANISHING, 0) as i32);
            let gap = libm::ldexp(sums.sum as f64 / added, scale) - mean;
            let weight = added / (count + added);
            scatter += libm::ldexp(sums.scatter(), 2 * scale) + gap * gap * count * weight;
            (count, mean) = (count + added, mean + gap * weight);
        }
        let deviation = if count > 1.0 { (scatter / (count - 1.0)).sqrt() } else { 0.0 };
        let unscaled = |it| Reading::inexact(Real::times_power_of_two(it, top.into()).unwrap_or_default());
        (unscaled(mean), unscaled(deviation))
    }
}

impl Sums {
    #[inline]
    fn add(&mut self, number: i64) {
        self.count += 1;
        self.sum += i128::from(number);
        self.squares += u128::from(number.unsigned_abs()).pow(2);
    }

    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// The sum of the squared distances from the mean.
    fn scatter(&self) -> f64 {
        let sum = U256::from(self.sum.unsigned_abs());
        (self.squares * U256::from(self.count) - sum * sum).as_f64() / self.count as f64
    }
}
