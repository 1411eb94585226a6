//! A set of rows, one bit each.

use std::ops::Range;

use crate::error::Error;
use crate::memory::make_room;

#[derive(Debug, Default)]
pub(crate) struct Marks {
    words: Vec<u64>,
    count: u32,
    /// So many of the first words are full. Actions often end the oldest instances one by one.
    full_words: u32,
}

impl Marks {
    /// Makes room for `rows`.
    pub(crate) fn fit(&mut self, rows: u32) -> Result<(), Error> {
        let words = self.words.len().max(rows.div_ceil(u64::BITS) as usize);
        make_room(&mut self.words, words)?;
        self.words.resize(words, 0);
        Ok(())
    }

    /// The bit of row `n` is bit `n % 64` of word `n / 64`.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn len(&self) -> u32 {
        self.count
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline]
    pub(crate) fn contains(&self, row: u32) -> bool {
        self.count > 0 && self.words[(row / u64::BITS) as usize] >> (row % u64::BITS) & 1 == 1
    }

    /// Whether the row is new to the set.
    pub(crate) fn insert(&mut self, row: u32) -> bool {
        let is_new = !self.contains(row);
        self.words[(row / u64::BITS) as usize] |= 1 << (row % u64::BITS);
        self.count += u32::from(is_new);
        while self.words.get(self.full_words as usize) == Some(&u64::MAX) {
            self.full_words += 1;
        }
        is_new
    }

    /// Takes out a row that is in the set.
    pub(crate) fn remove(&mut self, row: u32) {
        self.words[(row / u64::BITS) as usize] &= !(1 << (row % u64::BITS));
        self.count -= 1;
        self.full_words = self.full_words.min(row / u64::BITS);
    }

    /// Empties a set of rows below `len`.
    pub(crate) fn clear(&mut self, len: u32) {
        self.words[..len.div_ceil(u64::BITS) as usize].fill(0);
        (self.count, self.full_words) = (0, 0);
    }

    /// The first of these rows that is not in the set, or else their end.
    pub(crate) fn first_absent(&self, rows: Range<u32>) -> u32 {
        self.next(rows.start.max(self.full_words * u64::BITS), rows.end, false)
    }

    /// The runs of rows below `len` that are in the set, or that are not.
    pub(crate) fn runs(&self, len: u32, marked: bool) -> impl Iterator<Item = Range<u32>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let start = self.next(from, len, marked);
            from = self.next(start, len, !marked);
            (start < len).then_some(start..from)
        })
    }

    fn next(&self, mut from: u32, len: u32, marked: bool) -> u32 {
        while from < len {
            let word = self.words[(from / u64::BITS) as usize];
            let ahead = (if marked { word } else { !word }) >> (from % u64::BITS);
            if ahead != 0 {
                return len.min(from + ahead.trailing_zeros());
            }
            from = (from | (u64::BITS - 1)).saturating_add(1);
        }
        len
    }
}
