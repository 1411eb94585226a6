//! What was found for the inputs that a piece has had.

use super::division::Inputs;
use crate::pack::bits::padded;

/// A memo that has grown to so many words starts afresh, so that it stays near the processor.
const MOST_WORDS: usize = 1 << 17;
const FEWEST_SLOTS: usize = 64;

/// A map from the masked bits of a state to a list of words. All states have one width.
#[derive(Debug)]
pub(super) struct Memo {
    /// Where each entry starts, by open addressing; 0 if the slot is free.
    slots: Vec<u32>,
    /// Leaves as many bits of a hash as number the slots.
    shift: u32,
    /// The mask, then the entries: each a key and its value.
    words: Vec<u64>,
    width: usize,
    len: usize,
    most_words: usize,
}

impl Memo {
    pub(super) fn new(inputs: &Inputs, width: usize) -> Self {
        let (words, shift) = (padded(&inputs.mask, width).collect(), u64::BITS - FEWEST_SLOTS.ilog2());
        let most_words = if inputs.recur { MOST_WORDS } else { 0 };
        Self { slots: vec![0; FEWEST_SLOTS], shift, words, width, len: 0, most_words }
    }

    /// Where the value for a state starts in [`Self::words`].
    #[inline(always)]
    pub(super) fn find(&self, state: &[u64]) -> Option<usize> {
        let width = state.len();
        let key = state.iter().zip(&self.words[..width]).map(|(state, mask)| state & mask);
        let mut place = self.home(key.clone());
        loop {
            let start = self.slots[place] as usize;
            if start == 0 {
                return None;
            }
            if self.words[start..start + width].iter().zip(key.clone()).fold(0, |sum, (a, b)| sum | (a ^ b))
                == 0
            {
                return Some(start + width);
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    /// The bits of a state that matter here.
    pub(super) fn key(&self, state: &[u64]) -> Vec<u64> {
        state.iter().zip(&self.words).map(|(state, mask)| state & mask).collect()
    }

    #[inline(always)]
    pub(super) fn words(&self) -> &[u64] {
        &self.words
    }

    /// Adds a key that it lacks, and gives where its value starts. Earlier values may be forgotten.
    pub(super) fn insert(&mut self, key: &[u64], value: &[u64]) -> usize {
        if self.words.len() > self.most_words {
            self.slots.fill(0);
            self.words.truncate(self.width);
            self.words.shrink_to(2 * MOST_WORDS);
            self.len = 0;
        }
        self.len += 1;
        if 4 * self.len > self.slots.len() {
            let larger = vec![0; 2 * self.slots.len()];
            let old = std::mem::replace(&mut self.slots, larger);
            self.shift -= 1;
            old.into_iter().filter(|&start| start > 0).for_each(|start| self.place(start as usize));
        }
        let start = self.words.len();
        self.words.extend(key.iter().chain(value));
        self.place(start);
        start + key.len()
    }

    /// One multiplication a word: a state has a lookup in every memo.
    #[inline(always)]
    fn home(&self, key: impl Iterator<Item = u64>) -> usize {
        let stir = |hash: u64, word: u64| (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (key.fold(0, stir) >> self.shift) as usize
    }

    fn place(&mut self, start: usize) {
        let mut place = self.home(self.words[start..][..self.width].iter().copied());
        while self.slots[place] != 0 {
            place = (place + 1) & (self.slots.len() - 1);
        }
        self.slots[place] = start as u32;
    }
}
