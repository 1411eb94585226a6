//! What one worker found in a run of states.

use super::store::hash_of;
use crate::Limit;
use crate::pack::bits::trimmed;

/// A successor. Its words follow those of the one before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lead {
    pub(super) hash: u64,
    pub(super) tag: u32,
    pub(super) len: u32,
}

/// How the expansion of one state went.
#[derive(Clone, Copy, Debug)]
pub(super) struct Expansion {
    /// How many leads it has.
    pub(super) leads: usize,
    pub(super) work: Result<u64, Limit>,
}

#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Batch<Note> {
    pub(super) expansions: Vec<Expansion>,
    pub(super) leads: Vec<Lead>,
    pub(super) words: Vec<u64>,
    /// Each with the position of its state in the batch.
    pub(super) notes: Vec<(usize, Note)>,
    /// The most bytes that the successors of one state may take.
    allowance: u64,
    /// What those of earlier states take, and how many they are.
    settled: (u64, usize),
}

impl<Note> Batch<Note> {
    pub(super) fn new(allowance: u64) -> Self {
        let (expansions, leads, words, notes) = Default::default();
        Self { expansions, leads, words, notes, allowance, settled: (0, 0) }
    }

    /// Adds a successor of the state at hand. Its words may end in zeros.
    #[inline(always)]
    pub(crate) fn add(&mut self, words: &[u64], tag: u32) -> Result<(), Limit> {
        // Copying them all lets a width that is compiled in be copied without a loop.
        let (start, len) = (self.words.len(), trimmed(words).len());
        self.words.extend_from_slice(words);
        self.words.truncate(start + len);
        self.leads.push(Lead { hash: hash_of(words), tag, len: len as u32 });
        if self.bytes() - self.settled.0 > self.allowance { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Adds a note on the state at hand.
    pub(crate) fn note(&mut self, note: Note) {
        self.notes.push((self.expansions.len(), note));
    }

    #[inline]
    pub(super) fn bytes(&self) -> u64 {
        (size_of_val(&self.words[..]) + size_of_val(&self.leads[..])) as u64
    }

    #[inline]
    pub(super) fn end_state(&mut self, work: Result<u64, Limit>) {
        self.expansions.push(Expansion { leads: self.leads.len() - self.settled.1, work });
        self.settled = (self.bytes(), self.leads.len());
    }

    /// Empties it, and keeps its memory unless that is much.
    pub(super) fn clear(&mut self) {
        const MOST_KEPT: u64 = 1 << 20;
        if self.bytes() > MOST_KEPT {
            *self = Self::new(self.allowance);
        }
        self.expansions.clear();
        self.leads.clear();
        self.words.clear();
        self.notes.clear();
        self.settled = (0, 0);
    }
}
