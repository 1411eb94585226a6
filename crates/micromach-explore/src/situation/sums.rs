//! A pool whose flows each carry a fixed rate or nothing. At any moment of a step, it has changed by a sum of those rates.
//!
//! So all that the step can ask is how its amount, plus such a sum, lies to its `min`, its `max` or some constant.

/// Beyond so many, they would tell most amounts apart anyway.
const MOST_SUMS: usize = 256;

/// Every sum, in order, unless a flow may carry other amounts or there are too many.
#[derive(Clone, Debug)]
pub(super) struct Sums(Option<Vec<i64>>);

impl Default for Sums {
    fn default() -> Self {
        Self(Some(vec![0]))
    }
}

impl Sums {
    /// Allows for a change that may come so many times. `None` is one of any size.
    pub(super) fn add(&mut self, change: Option<i64>, times: u64) {
        // Each time adds a sum, so the list is given up soon if there are very many.
        self.0 = self.0.take().zip(change).and_then(|(sums, change)| match change {
            0 => Some(sums),
            _ => (0..times).try_fold(sums, |sums, _| with_change(sums, change)),
        });
    }

    #[inline]
    pub(super) fn listed(&self) -> Option<&[i64]> {
        self.0.as_deref()
    }
}

fn with_change(mut sums: Vec<i64>, change: i64) -> Option<Vec<i64>> {
    for index in 0..sums.len() {
        // A flow carries no more than the greatest amount, whatever a pool could give or take.
        sums.push(sums[index].checked_add(change).filter(|sum| sum.unsigned_abs() < 1 << 60)?);
    }
    sums.sort_unstable();
    sums.dedup();
    (sums.len() <= MOST_SUMS).then_some(sums)
}

#[inline]
pub(super) fn count_below(sums: &[i64], bound: i128) -> u64 {
    sums.partition_point(|&sum| i128::from(sum) < bound) as u64
}

/// Two bounds have the same rank if each sum compares alike with both.
#[inline]
pub(super) fn rank(sums: &[i64], bound: i128) -> u64 {
    let below = count_below(sums, bound);
    2 * below + u64::from(sums.get(below as usize).is_some_and(|&sum| i128::from(sum) == bound))
}
