//! Breadth-first search on every core, with the same result on any number.
//!
//! Workers expand a round of stored states side by side, while the calling thread takes in what they
//! found in the round before. It does so state by state and in order, so that numbers, limits and
//! notes fall as they would on one thread. What threads work on side by side is aligned to 128 bytes,
//! so that they share no cache line.

mod batch;
mod crew;
mod growth;
mod slots;
mod store;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use batch::Batch;
use crew::{Crew, Round};
pub(crate) use store::Store;
use store::hash_of;

use crate::step::{Flow, Stepper};
use crate::{Limit, Limits, Rules, Undecided};

/// How to search.
#[derive(Clone, Default)]
pub struct Search {
    /// Which transitions there are.
    pub rules: Rules,
    /// Where to give up.
    pub limits: Limits,
    /// How many threads to use; 0 for one on each core.
    pub threads: usize,
    /// Is told how far the search has got, many times a second.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// Once it is set, the search soon ends as if it had reached [`Limit::Work`].
    pub stop: Arc<AtomicBool>,
}

/// How far a search has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// How many states it has stored.
    pub states: u64,
    /// How many transitions from the first state it is.
    pub steps: u64,
    /// How much of its memory limit it has used.
    pub bytes: u64,
}

impl fmt::Debug for Search {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rules, limits, threads, .. } = self;
        write!(out, "Search {{ rules: {rules:?}, limits: {limits:?}, threads: {threads}, .. }}")
    }
}

/// Expands states, on one thread.
pub(crate) trait Worker: Send {
    /// What it has to say of a state, besides its successors.
    type Note: Send;

    /// A new batch begins.
    fn begin_batch(&mut self) {}

    /// Adds a state's notes and successors to a batch, and gives the work that took.
    fn expand(&mut self, number: u32, state: &[u64], batch: &mut Batch<Self::Note>) -> Result<u64, Limit>;
}

/// Takes in what workers find, in the order of the states.
#[allow(unused_variables, reason = "a collector follows only what it needs")]
pub(crate) trait Collector<Note> {
    /// A new batch begins.
    fn begin_batch(&mut self) {}

    /// A note on a state, which comes before its edges.
    fn note(&mut self, state: u32, note: Note) -> Flow;

    /// An edge, with the tag that its worker gave it.
    fn edge(&mut self, tag: u32, target: u32) {}

    /// A state has no more edges.
    fn end_state(&mut self) {}

    /// How much memory it holds.
    fn bytes(&self) -> u64 {
        0
    }
}

/// Why a search ended before it had expanded every state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The collector has what it wanted.
    Satisfied,
    Limit(Limit),
}

/// The states that a search has found.
#[derive(Debug)]
pub(crate) struct Reached {
    pub(crate) store: Store,
    /// How many of them have been expanded.
    pub(crate) expanded: u32,
    /// For each distance from the first state that has been searched in full, where the states at it end.
    level_ends: Vec<u32>,
    work: u64,
    pub(crate) halt: Option<Halt>,
}

/// The slots of so many successors are on their way from memory at once.
const LOOKAHEAD: usize = 24;

/// State numbers have 32 bits, and the greatest are reserved.
const MOST_STATES: u64 = u32::MAX as u64 - 2;

impl Search {
    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// Searches from a packed state, and gives back the workers that it hired.
    pub(crate) fn run<W: Worker>(
        &self,
        first: &[u64],
        hire: impl FnMut() -> Result<W, Limit>,
        collector: &mut impl Collector<W::Note>,
    ) -> Result<(Reached, Vec<W>), Limit> {
        let (mut reached, mut crew) =
            (Reached::new(first), Crew::new(self.threads, self.limits.memory, hire)?);
        let (mut found, mut coming, mut frontier) = (Round::new(), Round::new(), 0);
        while reached.halt.is_none() {
            if !crew.would_share(reached.store.len() - frontier as usize) {
                reached.take_round(&mut found, &self.limits, collector);
            }
            if reached.halt.is_some() || frontier as usize == reached.store.len() {
                break;
            }
            if self.is_stopped() {
                return Err(Limit::Work);
            }
            crew.plan(&mut coming, &reached.store.records, frontier);
            crew.expand(&mut coming, || {
                reached.take_round(&mut found, &self.limits, collector);
                reached.halt.is_none()
            });
            frontier += coming.expanded();
            std::mem::swap(&mut found, &mut coming);
            if let Some(progress) = &self.progress {
                let (states, bytes) = (reached.store.len() as u64, reached.bytes(0) + collector.bytes());
                progress(Progress { states, steps: reached.steps(), bytes });
            }
        }
        Ok((reached, crew.workers))
    }
}

impl Reached {
    fn new(first: &[u64]) -> Self {
        let mut store = Store::default();
        if let Err(place) = store.find(first, hash_of(first)) {
            store.add(place, first, hash_of(first), 0);
        }
        Self { store, expanded: 0, level_ends: vec![1], work: 0, halt: None }
    }

    /// Every state within so many transitions of the first is stored.
    pub(crate) fn steps(&self) -> u64 {
        self.level_ends.len() as u64 - 1
    }

    /// The limit that was reached, if any, with what kept growing.
    pub(crate) fn undecided(&self, stepper: &mut Stepper) -> Option<Undecided> {
        let Halt::Limit(limit) = self.halt? else { return None };
        let growing = growth::find(&self.store, self.level_ends[(self.level_ends.len() - 1) / 2], stepper);
        let is_stopped_here =
            limit == Limit::Branching && stepper.load(self.store.records.get(self.expanded)).is_ok();
        Some(Undecided {
            limit,
            states: self.store.len() as u64,
            steps: self.steps(),
            growing,
            counts_steps: stepper.setting.packer.keeps_all_of_now() && !is_stopped_here,
            too_many_arguments: is_stopped_here.then(|| stepper.too_many_arguments()).flatten(),
            refused_after_draw: None,
        })
    }

    /// The most that it takes once a state of so many words has come.
    #[inline]
    fn bytes(&self, words: usize) -> u64 {
        (self.store.len() as u64 + 1) * self.store.bytes_each(words) + 4 * self.level_ends.len() as u64
    }

    fn take_round<Note>(
        &mut self,
        round: &mut Round<Note>,
        limits: &Limits,
        collector: &mut impl Collector<Note>,
    ) {
        self.halt = round.drain().find_map(|batch| self.take_in(batch, limits, collector).err());
    }

    fn take_in<Note>(
        &mut self,
        batch: &mut Batch<Note>,
        limits: &Limits,
        collector: &mut impl Collector<Note>,
    ) -> Result<(), Halt> {
        collector.begin_batch();
        let mut coming = batch.leads.iter();
        coming.by_ref().take(LOOKAHEAD).for_each(|lead| self.store.prefetch(lead.hash));
        let (mut notes, mut leads, mut words) =
            (batch.notes.drain(..).peekable(), batch.leads.iter(), &batch.words[..]);
        for (position, expansion) in batch.expansions.iter().enumerate() {
            if self.level_ends.last() == Some(&self.expanded) {
                self.level_ends.push(self.store.len() as u32);
            }
            while let Some((_, note)) = notes.next_if(|&(on, _)| on == position) {
                if collector.note(self.expanded, note).is_break() {
                    return Err(Halt::Satisfied);
                }
            }
            self.work += expansion.work.map_err(Halt::Limit)?;
            let room = limits.memory.saturating_sub(collector.bytes());
            for lead in leads.by_ref().take(expansion.leads) {
                coming.next().inspect(|lead| self.store.prefetch(lead.hash));
                let state;
                (state, words) = words.split_at(lead.len as usize);
                collector.edge(lead.tag, self.admit(state, lead.hash, limits, room).map_err(Halt::Limit)?);
            }
            collector.end_state();
            self.expanded += 1;
            if (self.expanded as usize) < self.store.len() {
                if self.work > limits.work {
                    return Err(Halt::Limit(Limit::Work));
                } else if self.bytes(0) > room {
                    return Err(Halt::Limit(Limit::Memory));
                }
            }
        }
        Ok(())
    }

    /// The number of a successor of the state being expanded.
    #[inline]
    fn admit(&mut self, words: &[u64], hash: u64, limits: &Limits, room: u64) -> Result<u32, Limit> {
        match self.store.find(words, hash) {
            Ok(number) => Ok(number),
            Err(_) if self.steps() >= limits.steps => Err(Limit::Steps),
            Err(_) if self.store.len() as u64 >= limits.states.min(MOST_STATES) => Err(Limit::States),
            Err(_) if self.bytes(words.len()) > room => Err(Limit::Memory),
            Err(place) => Ok(self.store.add(place, words, hash, self.expanded)),
        }
    }
}
