//! All the ways to pick one outcome from each of some lists.

use crate::{Limit, Limits};

/// Rows of one width, end to end.
#[derive(Debug, Default)]
pub(super) struct Product(Vec<u64>);

impl Product {
    /// The bits of `shared` with those of one row from each factor.
    /// `factors` has a bit for each, and the highest changes fastest.
    #[inline(always)]
    pub(super) fn of<'a>(
        &mut self,
        shared: &[u64],
        factors: u64,
        rows_of: impl Fn(usize) -> &'a [u64],
        limits: &Limits,
    ) -> Result<&[u64], Limit> {
        let (width, mut count) = (shared.len(), 1usize);
        for index in from_the_highest(factors) {
            count = count.saturating_mul(rows_of(index).len() / width);
        }
        if count == 0 {
            return Ok(&[]);
        } else if count as u64 > limits.branching.max(1) {
            return Err(Limit::Branching);
        } else if count > self.0.len() / width {
            self.grow(count.saturating_mul(width), limits.memory)?;
        }
        let (rows, mut len) = (&mut self.0[..], width);
        rows[..width].copy_from_slice(shared);
        for index in from_the_highest(factors) {
            let factor = rows_of(index);
            let ((first, others), (old, new)) = (factor.split_at(width), rows.split_at_mut(len));
            let mut new = new.chunks_exact_mut(width);
            for other in others.chunks_exact(width) {
                for (old, new) in old.chunks_exact(width).zip(&mut new) {
                    new.copy_from_slice(old);
                    add_bits(new, other);
                }
            }
            for old in old.chunks_exact_mut(width) {
                add_bits(old, first);
            }
            len *= factor.len() / width;
        }
        Ok(&rows[..len])
    }

    /// It refuses only what a batch would have no room for either.
    #[cold]
    fn grow(&mut self, words: usize, memory: u64) -> Result<(), Limit> {
        if (words as u64).saturating_mul(8) > (memory / 4).max(1 << 22) {
            return Err(Limit::Memory);
        }
        self.0.resize(words, 0);
        Ok(())
    }
}

#[inline(always)]
pub(super) fn add_bits(words: &mut [u64], bits: &[u64]) {
    for (word, bits) in words.iter_mut().zip(bits) {
        *word |= bits;
    }
}

/// The indices of the bits that are set.
#[inline(always)]
fn from_the_highest(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = bits.checked_ilog2()?;
        bits ^= 1 << index;
        Some(index as usize)
    })
}
