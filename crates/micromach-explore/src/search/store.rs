//! Every state found so far, whole, numbered in the order of the search.

use super::slots::Slots;
use crate::interner::fold;
use crate::pack::bits::{padded, trimmed};

/// A hash whose every bit depends on every word, and not on zeros at the end.
#[inline(always)]
pub(crate) fn hash_of(words: &[u64]) -> u64 {
    let sum = words.iter().rfold(0, |sum, &word| fold(sum ^ word, 0x9e37_79b9_7f4a_7c15));
    fold(sum, 0xd6e8_feb8_6659_fd93)
}

/// Records of one length, which grows when a longer state comes.
#[derive(Debug, Default)]
pub(crate) struct Records {
    words: Vec<u64>,
    stride: usize,
    len: usize,
}

impl Records {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> &[u64] {
        trimmed(&self.words[index as usize * self.stride..][..self.stride])
    }

    /// Whether a record has these words.
    #[inline]
    fn has(&self, index: u32, words: &[u64]) -> bool {
        let record = &self.words[index as usize * self.stride..][..self.stride];
        match (record, words) {
            ([a], [x]) => a == x,
            ([a, b], [x, y]) => (a ^ x) | (b ^ y) == 0,
            _ => trimmed(record).iter().eq(words),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, words: &[u64]) {
        if words.len() > self.stride {
            self.widen(self.stride_for(words.len()));
        }
        match (self.stride, words) {
            (2, &[x, y]) => self.words.extend([x, y]),
            _ => self.words.extend(padded(words, self.stride)),
        }
        self.len += 1;
    }

    /// Replaces its records by a run of others.
    pub(crate) fn copy_run(&mut self, from: &Self, first: usize, len: usize) {
        (self.stride, self.len) = (from.stride, len);
        self.words.clear();
        self.words.extend_from_slice(&from.words[first * from.stride..][..len * from.stride]);
    }

    /// The stride once a state of so many words has come. It leaves room, so that widening is rare.
    #[inline]
    pub(crate) fn stride_for(&self, words: usize) -> usize {
        if words > self.stride { words + words / 8 } else { self.stride }
    }

    #[cold]
    fn widen(&mut self, stride: usize) {
        let old = std::mem::replace(&mut self.stride, stride);
        self.words.resize(self.len * stride, 0);
        for index in (0..self.len).rev() {
            self.words.copy_within(index * old..(index + 1) * old, index * stride);
            self.words[index * stride + old..(index + 1) * stride].fill(0);
        }
    }
}

/// The index is split by hash, so that it grows a piece at a time.
const SHARDS: usize = 16;

#[inline]
fn shard_of(hash: u64) -> usize {
    hash as usize % SHARDS
}

/// Part of the index of the states, by open addressing. A slot has 32 bits of a state's hash above
/// its number plus 1, so it grows without looking at the states.
#[derive(Debug)]
struct Shard {
    slots: Slots,
    len: usize,
}

impl Default for Shard {
    fn default() -> Self {
        Self { slots: Slots::zeroed(16), len: 0 }
    }
}

impl Shard {
    #[inline]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of the state that `is_it` recognises, or else the free slot for it.
    #[inline(always)]
    fn find(&self, hash: u64, is_it: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let (slots, mut place) = (&*self.slots, self.home(hash));
        loop {
            match slots[place] {
                0 => return Err(place),
                slot if slot >> 32 == hash >> 32 && is_it(slot as u32 - 1) => return Ok(slot as u32 - 1),
                _ => place = if place + 1 == slots.len() { 0 } else { place + 1 },
            }
        }
    }

    /// Fills the free slot that [`Self::find`] gave.
    #[inline]
    fn fill(&mut self, place: usize, hash: u64, number: u32) {
        self.slots[place] = hash >> 32 << 32 | u64::from(number + 1);
        self.len += 1;
        if 3 * self.len > 2 * self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = Slots::zeroed(2 * self.slots.len());
        for &slot in std::mem::replace(&mut self.slots, larger).iter().filter(|&&slot| slot != 0) {
            if let Err(place) = self.find(slot, |_| false) {
                self.slots[place] = slot;
            }
        }
    }
}

/// The most that the index takes for each state: a slot, in a shard that has just grown.
const INDEX_BYTES: u64 = 24;

#[derive(Debug)]
pub(crate) struct Store {
    pub(crate) records: Records,
    /// The state from which each was first reached.
    pub(crate) parents: Vec<u32>,
    shards: Box<[Shard; SHARDS]>,
}

impl Default for Store {
    fn default() -> Self {
        let shards = Box::new(std::array::from_fn(|_| Shard::default()));
        Self { records: Records::default(), parents: Vec::new(), shards }
    }
}

impl Store {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    /// Prepares for [`Self::find`].
    #[inline]
    pub(crate) fn prefetch(&self, hash: u64) {
        let shard = &self.shards[shard_of(hash)];
        shard.slots.prefetch(shard.home(hash));
    }

    #[inline(always)]
    pub(crate) fn find(&self, words: &[u64], hash: u64) -> Result<u32, usize> {
        self.shards[shard_of(hash)].find(hash, |number| self.records.has(number, words))
    }

    /// Adds a state at the free slot that [`Self::find`] gave, and gives its number.
    #[inline(always)]
    pub(crate) fn add(&mut self, place: usize, words: &[u64], hash: u64, parent: u32) -> u32 {
        let number = self.len() as u32;
        self.shards[shard_of(hash)].fill(place, hash, number);
        self.records.push(words);
        self.parents.push(parent);
        number
    }

    /// The most that each state takes once one of so many words has come.
    #[inline]
    pub(crate) fn bytes_each(&self, words: usize) -> u64 {
        8 * self.records.stride_for(words) as u64 + 4 + INDEX_BYTES
    }

    /// The states on the way to one, from the first.
    pub(crate) fn ancestry(&self, state: u32) -> Vec<u32> {
        let parent = |&state: &u32| (state > 0).then(|| self.parents[state as usize]);
        let mut states: Vec<_> = std::iter::successors(Some(state), parent).collect();
        states.reverse();
        states
    }
}
