//! The widths of lanes. A step uses the narrowest that its numbers are sure to fit.

use std::ops::{BitAnd, BitOr, Not};

pub(in crate::exec) trait Lane:
    Copy + Default + Ord + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    fn narrow(value: i64) -> Self;
    /// The same for a value that fits, in the way that vectors do best.
    fn load(value: i64) -> Self;
    fn wide(self) -> i64;
    fn halved(self, times: u32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// Divides numbers that are not negative by one above 1, with a multiplication and a shift.
    fn divider(divisor: Self) -> impl Fn(Self) -> Self + Copy;
    fn floor(self, divisor: Self) -> Self;
    /// The sum of at most 2^32 numbers.
    fn sum(numbers: impl Iterator<Item = Self>) -> i128;

    /// The same for rates, of which one that is out of range counts for more than any supply.
    #[inline(always)]
    fn sum_of_rates(rates: impl Iterator<Item = Self> + Clone) -> i128 {
        let is_in_range = size_of::<Self>() < size_of::<i64>()
            || rates.clone().fold(Self::default(), BitOr::bitor) >= Self::default();
        if is_in_range { Self::sum(rates) } else { i128::MAX }
    }

    #[inline(always)]
    fn truth(holds: bool) -> Self {
        Self::narrow(-i64::from(holds))
    }
}

macro_rules! lane {
    ($lane:ty, $unsigned:ty, $double:ty) => {
        impl Lane for $lane {
            #[inline(always)]
            fn narrow(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn load(value: i64) -> Self {
                if Self::BITS < i32::BITS {
                    (value as i32).clamp(i16::MIN.into(), i16::MAX.into()) as Self
                } else {
                    value as Self
                }
            }

            #[inline(always)]
            fn halved(self, times: u32) -> Self {
                (self as $unsigned).wrapping_shr(times) as Self
            }

            #[inline(always)]
            fn wide(self) -> i64 {
                self.into()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn divider(divisor: Self) -> impl Fn(Self) -> Self + Copy {
                // The sign bit is free, which makes the rounded-up inverse exact (Granlund and Montgomery).
                let shift = (divisor - 1).ilog2();
                let inverse = <$double>::div_ceil(1 << (Self::BITS + shift), divisor as $double) as $unsigned;
                move |value| {
                    let high = (<$double>::from(value as $unsigned) * <$double>::from(inverse)) >> Self::BITS;
                    (high as $unsigned >> shift) as Self
                }
            }

            #[inline(always)]
            fn floor(self, divisor: Self) -> Self {
                self.div_euclid(divisor)
            }

            #[inline(always)]
            fn sum(numbers: impl Iterator<Item = Self>) -> i128 {
                if Self::BITS < i64::BITS {
                    return numbers.fold(0i64, |sum, number| sum.wrapping_add(number.wide())).into();
                }
                // The halves are added apart, as no vector adds 128 bits.
                let add = |(high, low): (i64, u64), it: i64| {
                    (high.wrapping_add(it >> 32), low.wrapping_add(it as u32 as u64))
                };
                let (high, low) = numbers.map(Self::wide).fold((0, 0), add);
                (i128::from(high) << 32) + i128::from(low)
            }
        }
    };
}

lane!(i8, u8, u16);
lane!(i16, u16, u32);
lane!(i32, u32, u64);
lane!(i64, u64, u128);

#[cfg(test)]
mod tests {
    use super::Lane;

    #[test]
    fn dividers_are_exact_at_every_edge() {
        fn check<L: Lane>(greatest: i64) {
            for divisor in
                (2..700).chain([greatest / 3, greatest / 2, greatest / 2 + 1, greatest / 2 + 2, greatest])
            {
                let (divide, last) = (L::divider(L::narrow(divisor)), greatest / divisor * divisor);
                for value in [0, 1, divisor - 1, divisor, last - 1, last, greatest - 1, greatest] {
                    assert_eq!(divide(L::narrow(value)).wide(), value / divisor, "{value} / {divisor}");
                }
            }
        }
        check::<i16>(i16::MAX.into());
        check::<i32>(i32::MAX.into());
        check::<i64>(i64::MAX);
    }
}
