//! What was found for the inputs that a piece has had.

use crate::interner::hash;
use crate::pack::bits::padded;

/// A memo that has grown to so many words starts afresh, so that it stays near the processor.
const MOST_WORDS: usize = 1 << 17;
const FEWEST_SLOTS: usize = 64;

/// A map from the masked bits of a state to a list of words. All states have one width.
#[derive(Debug)]
pub(super) struct Memo {
    mask: Vec<u64>,
    /// Where each entry starts, by open addressing; 0 if the slot is free.
    slots: Vec<u32>,
    /// A word that is not used, then the entries: each a key and its value.
    words: Vec<u64>,
    len: usize,
}

impl Memo {
    pub(super) fn new(mask: &[u64], width: usize) -> Self {
        let mask = padded(mask, width).collect();
        Self { mask, slots: vec![0; FEWEST_SLOTS], words: vec![0], len: 0 }
    }

    /// Where the value for a state starts in [`Self::words`]. `key` is left with the state's masked bits.
    #[inline(always)]
    pub(super) fn find(&self, state: &[u64], key: &mut [u64]) -> Option<usize> {
        let width = key.len();
        for ((key, state), mask) in key.iter_mut().zip(&state[..width]).zip(&self.mask[..width]) {
            *key = state & mask;
        }
        let mut place = hash(key) as usize;
        loop {
            let start = self.slots[place & (self.slots.len() - 1)] as usize;
            if start == 0 {
                return None;
            }
            if self.words[start..start + width].iter().zip(&*key).fold(0, |sum, (a, b)| sum | (a ^ b)) == 0 {
                return Some(start + width);
            }
            place = place.wrapping_add(1);
        }
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[u64] {
        &self.words
    }

    /// Adds a key that it lacks, and gives where its value starts. Earlier values may be forgotten.
    pub(super) fn insert(&mut self, key: &[u64], value: &[u64]) -> usize {
        if self.words.len() > MOST_WORDS {
            self.slots.fill(0);
            self.words.truncate(1);
            self.words.shrink_to(2 * MOST_WORDS);
            self.len = 0;
        }
        self.len += 1;
        if 4 * self.len > self.slots.len() {
            let larger = vec![0; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|&start| start > 0).for_each(|start| self.place(start as usize));
        }
        let start = self.words.len();
        self.words.extend(key.iter().chain(value));
        self.place(start);
        start + key.len()
    }

    fn place(&mut self, start: usize) {
        let last = self.slots.len() - 1;
        let mut place = hash(&self.words[start..][..self.mask.len()]) as usize & last;
        while self.slots[place] != 0 {
            place = (place + 1) & last;
        }
        self.slots[place] = start as u32;
    }
}
