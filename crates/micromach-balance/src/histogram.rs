//! Percentiles in bounded memory.
//!
//! Each value has a bucket of its own until there are too many. Then values that differ only in
//! their last bits share one. How many bits that takes depends on the set of values alone, so the
//! result is the same in whatever order they come and are merged.

#[derive(Clone, Debug)]
pub(crate) struct Histogram {
    /// Ascending, with a different key each.
    buckets: Vec<Bucket>,
    most_buckets: usize,
    dropped_bits: u32,
}

#[derive(Clone, Copy, Debug)]
struct Bucket {
    key: i64,
    low: f64,
    high: f64,
    count: u64,
}

impl Histogram {
    pub(crate) fn new(most_buckets: usize) -> Self {
        Self { buckets: Vec::new(), most_buckets, dropped_bits: 0 }
    }

    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        self.insert(Bucket { key: rank(value) >> self.dropped_bits, low: value, high: value, count: 1 });
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        while self.dropped_bits < other.dropped_bits {
            self.drop_a_bit();
        }
        for bucket in &other.buckets {
            self.insert(Bucket { key: rank(bucket.low) >> self.dropped_bits, ..*bucket });
        }
    }

    pub(crate) fn count(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.count).sum()
    }

    /// Whether no two different values share a bucket.
    pub(crate) fn is_exact(&self) -> bool {
        self.dropped_bits == 0
    }

    /// The least value that so many percent do not exceed. Within a bucket, values are taken to lie evenly.
    pub(crate) fn percentile(&self, percent: u8) -> f64 {
        let mut below =
            ((u128::from(self.count()) * u128::from(percent)).div_ceil(100) as u64).saturating_sub(1);
        for &Bucket { low, high, count, .. } in &self.buckets {
            if below < count {
                return low + (high - low) * (below as f64 / (count - 1).max(1) as f64);
            }
            below -= count;
        }
        0.0
    }

    #[inline]
    fn insert(&mut self, bucket: Bucket) {
        match self.buckets.binary_search_by_key(&bucket.key, |it| it.key) {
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
        self.buckets.iter_mut().for_each(|bucket| bucket.key >>= 1);
        self.buckets.dedup_by(|next, kept| (next.key == kept.key).then(|| kept.absorb(next)).is_some());
    }
}

impl Bucket {
    #[inline]
    fn absorb(&mut self, other: &Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.count += other.count;
    }
}

/// A whole number that sorts as the value does.
#[inline]
fn rank(value: f64) -> i64 {
    let magnitude = value.abs().to_bits() as i64;
    if value < 0.0 { !magnitude } else { magnitude }
}
