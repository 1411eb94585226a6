//! Numbers of 128 significant bits. Powers and decimals beyond binary64 are worked out in these, so
//! that the many roundings on the way stay below the last bit of the result.

use ethnum::U256;

use super::Real;

/// No number that can be rounded to a [`Real`] has so large an exponent, and sums of these cannot overflow.
const MAX_EXPONENT: i128 = 1 << 64;

/// A number above 0: `digits` times 2 to the power of `exponent`. The highest bit of `digits` is set.
#[derive(Clone, Copy, Debug)]
pub(super) struct Precise {
    digits: u128,
    exponent: i128,
}

impl Precise {
    fn new(digits: U256, exponent: i128) -> Self {
        let zeros = digits.leading_zeros();
        Self { digits: *(digits << zeros).high(), exponent: exponent + 128 - i128::from(zeros) }
    }

    /// The magnitude of a number other than 0.
    pub(super) fn of(real: Real) -> Self {
        let (digits, exponent) = real.to_parts();
        Self::new(digits.into(), exponent.into())
    }

    /// `digits`, which is not 0, times a power of ten.
    pub(super) fn decimal(digits: u128, exponent: i128) -> Option<Self> {
        Self::new(10u8.into(), 0).power(exponent)?.times(Self::new(digits.into(), 0))
    }

    pub(super) fn times(self, other: Self) -> Option<Self> {
        let product = Self::new(U256::from(self.digits) * other.digits, self.exponent + other.exponent);
        (product.exponent.abs() < MAX_EXPONENT).then_some(product)
    }

    pub(super) fn power(self, exponent: i128) -> Option<Self> {
        let (times, mut power) = (exponent.unsigned_abs(), Self::new(U256::ONE, 0));
        for bit in (0..u128::BITS - times.leading_zeros()).rev() {
            power = power.times(power)?;
            if times >> bit & 1 == 1 {
                power = power.times(self)?;
            }
        }
        let inverse = || Self::new((U256::ONE << 255u32) / power.digits, -255 - power.exponent);
        Some(if exponent < 0 { inverse() } else { power })
    }

    pub(super) fn rounded(self) -> Option<Real> {
        Real::times_power_of_two(self.digits as f64, self.exponent)
    }

    /// The fewest digits, with their power of ten, that round to a number above 0.
    pub(super) fn shortest_decimal(real: Real) -> (u128, i128) {
        let number = Self::of(real);
        // The estimate may be out by one, so the search starts below one digit and goes on past seventeen.
        let magnitude = ((number.exponent + 128) as f64 * std::f64::consts::LOG10_2) as i128;
        let candidates = (magnitude - 20..=magnitude + 1).rev().filter_map(|exponent| {
            let scaled = Self::decimal(1, -exponent)?.times(number)?;
            let halves = scaled.digits.checked_shr(u32::try_from(-scaled.exponent - 1).ok()?)?;
            Some((halves.div_ceil(2), exponent)).filter(|&(digits, _)| digits > 0)
        });
        let reads_back =
            |&(digits, exponent): &_| Self::decimal(digits, exponent).and_then(Self::rounded) == Some(real);
        candidates.into_iter().find(reads_back).expect("seventeen digits tell all numbers of 53 bits apart")
    }
}
