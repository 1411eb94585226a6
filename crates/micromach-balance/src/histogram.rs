//! Percentiles in bounded memory.
//!
//! Each value has a bucket of its own until there are too many. Then values that differ only in
//! their last bits share one. How many bits that takes depends on the set of values alone, so the
//! result is the same in whatever order they come and are merged.

use std::cmp::Ordering;

use micromach::tooling::number::{Binary, Real, Value};

use crate::Reading;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// A rank is binary64's bits, with this added to the exponent field to make room for any inexact number below.
const ROOM: i128 = 1 << 60;
/// What turns the power of two of a number's 53 digits into that field.
const BIAS: i128 = ROOM + 1023 + FRACTION_BITS as i128;

#[derive(Clone, Debug)]
pub(crate) struct Histogram {
    /// Ascending. Their ranks differ in the bits that are not dropped.
    buckets: Vec<Bucket>,
    most_buckets: usize,
    dropped_bits: u32,
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    /// The ranks of its least and greatest value.
    low: i128,
    high: i128,
    count: u64,
}

impl Histogram {
    pub(crate) fn new(most_buckets: usize) -> Self {
        Self { buckets: Vec::new(), most_buckets, dropped_bits: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, reading: Reading) {
        let rank = rank(reading);
        self.insert(Bucket { low: rank, high: rank, count: 1 });
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        while self.dropped_bits < other.dropped_bits {
            self.drop_a_bit();
        }
        other.buckets.iter().for_each(|&bucket| self.insert(bucket));
    }

    pub(crate) fn count(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.count).sum()
    }

    /// Whether no two different values share a bucket.
    pub(crate) fn is_exact(&self) -> bool {
        self.dropped_bits == 0
    }

    /// The least value that so many percent do not exceed. Within a bucket, values are taken to lie evenly.
    pub(crate) fn percentile(&self, percent: u8) -> Real {
        let mut below =
            ((u128::from(self.count()) * u128::from(percent)).div_ceil(100) as u64).saturating_sub(1);
        for &Bucket { low, high, count } in &self.buckets {
            if below < count {
                let [low, high] = [low, high].map(|rank| Value::from(of_rank(rank)));
                let share = Value::from(below as f64 / (count - 1).max(1) as f64);
                let rise = high.binary(Binary::Subtract, low).binary(Binary::Multiply, share);
                return low.binary(Binary::Add, rise).to_inexact();
            }
            below -= count;
        }
        Real::default()
    }

    #[inline]
    fn insert(&mut self, bucket: Bucket) {
        let key = |it: &Bucket| it.low >> self.dropped_bits;
        match self.buckets.binary_search_by_key(&key(&bucket), key) {
            Ok(index) => self.buckets[index].absorb(&bucket),
            Err(index) => {
                self.buckets.insert(index, bucket);
                while self.buckets.len() >= self.most_buckets {
                    self.drop_a_bit();
                }
            }
        }
    }

    fn drop_a_bit(&mut self) {
        self.dropped_bits += 1;
        let key = |it: &Bucket| it.low >> self.dropped_bits;
        self.buckets.dedup_by(|next, kept| (key(next) == key(kept)).then(|| kept.absorb(next)).is_some());
    }
}

impl Bucket {
    #[inline]
    fn absorb(&mut self, other: &Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.count += other.count;
    }
}

/// A whole number that sorts as the value does, once that is rounded to 53 bits.
#[inline]
pub(crate) fn rank(reading: Reading) -> i128 {
    let plain = reading.as_real();
    let real = match reading {
        Reading::Wide(wide) => wide,
        _ if plain.is_normal() => {
            let magnitude = (ROOM << FRACTION_BITS) + i128::from(plain.abs().to_bits());
            return if plain < 0.0 { !magnitude } else { magnitude };
        }
        _ => Real::new(plain).unwrap_or_default(),
    };
    let (digits, exponent) = real.to_parts();
    let magnitude =
        (BIAS + i128::from(exponent)) << FRACTION_BITS | i128::from(digits % (1 << FRACTION_BITS));
    match real.sign() {
        Ordering::Less => !magnitude,
        Ordering::Equal => 0,
        Ordering::Greater => magnitude,
    }
}

fn of_rank(rank: i128) -> Real {
    let magnitude = if rank < 0 { !rank } else { rank };
    let digits = (magnitude % (1 << FRACTION_BITS) + (1 << FRACTION_BITS)) * rank.signum();
    Real::times_power_of_two(digits as f64, (magnitude >> FRACTION_BITS) - BIAS).unwrap_or_default()
}
