//! What one worker found in a run of states.

use super::store::{Store, shard_of};
use crate::Limit;
use crate::interner::{Lists, hash};

/// A successor. Its words are in the batch's list, at the same index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub(super) hash: u64,
    pub(super) tag: u32,
}

/// How the expansion of one state went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expansion {
    /// Where its leads end.
    pub(super) end: usize,
    pub(super) work: Result<u64, Limit>,
}

#[derive(Debug)]
pub(crate) struct Batch<Note> {
    pub(super) expansions: Vec<Expansion>,
    pub(super) leads: Vec<Lead>,
    pub(super) words: Lists,
    /// Each with the position of its state in the batch.
    pub(super) notes: Vec<(usize, Note)>,
    /// The most bytes that the successors of one state may take.
    allowance: u64,
    /// What those of earlier states take.
    settled: u64,
}

impl<Note> Batch<Note> {
    pub(super) fn new(allowance: u64) -> Self {
        let words = Lists::default();
        Self { expansions: Vec::new(), leads: Vec::new(), words, notes: Vec::new(), allowance, settled: 0 }
    }

    /// Adds a successor of the state at hand.
    #[inline]
    pub(crate) fn add(&mut self, words: &[u64], tag: u32) -> Result<(), Limit> {
        self.leads.push(Lead { hash: hash(words), tag });
        self.words.push(words);
        if self.bytes() - self.settled > self.allowance { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Adds a note on the state at hand.
    pub(crate) fn note(&mut self, note: Note) {
        self.notes.push((self.expansions.len(), note));
    }

    #[inline]
    pub(super) fn bytes(&self) -> u64 {
        self.words.bytes() + size_of_val(&self.leads[..]) as u64
    }

    #[inline]
    pub(super) fn end_state(&mut self, work: Result<u64, Limit>) {
        self.expansions.push(Expansion { end: self.leads.len(), work });
        self.settled = self.bytes();
    }

    /// Empties it, and keeps its memory unless that is much.
    pub(super) fn clear(&mut self) {
        const MOST_KEPT: u64 = 1 << 20;
        if self.bytes() > MOST_KEPT {
            *self = Self::new(self.allowance);
        }
        self.expansions.clear();
        self.leads.clear();
        self.words.truncate(0);
        self.notes.clear();
        self.settled = 0;
    }

    /// Brings the slots of the successors into the cache.
    pub(super) fn prefetch(&self, store: &Store) {
        let slots = self.leads.iter().map(|lead| store.shards[shard_of(lead.hash)].touch(lead.hash));
        std::hint::black_box(slots.fold(0, |sum, slot| sum ^ slot));
    }
}
