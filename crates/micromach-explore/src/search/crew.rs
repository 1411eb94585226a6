//! The workers of a search, and how states are shared out among them.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Batch, Store, Worker};
use crate::Limit;

const MOST_THREADS: usize = 256;
const BATCHES_FOR_EACH_WORKER: usize = 32;
/// A batch is meant to take about this much work, so that it stays in the cache.
const WORK_IN_A_BATCH: u64 = 2048;
const MOST_STATES_IN_A_BATCH: u64 = 512;
/// Less work than this is not worth waking a thread for.
const LEAST_SHARED_WORK: u64 = 256;
/// A round ends early once it has taken so much work, so that limits are noticed soon.
const MOST_WORK_IN_A_ROUND: u64 = 1 << 22;
/// The share of the memory limit that a round, or the successors of one state, may take.
const ROUND_SHARE: u64 = 16;

pub(super) struct Crew<W: Worker, Hire> {
    pub(super) workers: Vec<W>,
    hire: Hire,
    threads: usize,
    /// Started once there is enough to do.
    pool: Option<ThreadPool>,
    batches: Vec<Mutex<Batch<W::Note>>>,
    /// What a state took in the last round.
    work_each: u64,
}

/// One sharing out of states, in batches of `size`.
struct Round<'a, Note> {
    store: &'a Store,
    states: Range<usize>,
    size: usize,
    batches: &'a [Mutex<Batch<Note>>],
    next: AtomicUsize,
    /// The first batch that was cut short. Those after it are of no use.
    last: AtomicUsize,
    work: AtomicU64,
    bytes: AtomicU64,
    allowance: u64,
}

impl<W: Worker, Hire: FnMut() -> Result<W, Limit>> Crew<W, Hire> {
    pub(super) fn new(threads: usize, mut hire: Hire) -> Result<Self, Limit> {
        let threads = NonZero::new(threads).or_else(|| std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get).min(MOST_THREADS);
        Ok(Self { workers: vec![hire()?], hire, threads, pool: None, batches: Vec::new(), work_each: 1 })
    }

    /// Expands the state `first` and some after it.
    pub(super) fn expand(
        &mut self,
        store: &Store,
        first: u32,
        memory: u64,
    ) -> impl Iterator<Item = &mut Batch<W::Note>> + use<'_, W, Hire> {
        let waiting = store.len() - first as usize;
        let is_shared =
            self.threads > 1 && waiting > 1 && waiting as u64 * self.work_each >= LEAST_SHARED_WORK;
        if is_shared && self.pool.is_none() {
            self.start_threads();
        }
        let most = if is_shared { self.threads * BATCHES_FOR_EACH_WORKER } else { 1 };
        let size = (WORK_IN_A_BATCH / self.work_each).clamp(1, MOST_STATES_IN_A_BATCH) as usize;
        let size = size.min(waiting.div_ceil(most.div_ceil(4)));
        let (count, allowance) = (waiting.div_ceil(size).min(most), (memory / ROUND_SHARE).max(1 << 20));
        self.batches.resize_with(count.max(self.batches.len()), || Mutex::new(Batch::new(allowance)));
        let round = Round {
            store,
            states: first as usize..store.len(),
            size,
            batches: &self.batches[..count],
            next: 0.into(),
            last: (count - 1).into(),
            work: 0.into(),
            bytes: 0.into(),
            allowance,
        };
        match self.pool.as_ref().filter(|_| is_shared) {
            Some(pool) => pool.install(|| self.workers.par_iter_mut().for_each(|worker| round.work(worker))),
            None => round.work(&mut self.workers[0]),
        }
        let (last, work) = (round.last.into_inner(), round.work.into_inner());
        self.work_each = (work / ((last + 1) * size).min(waiting) as u64).max(1);
        self.batches[..=last].iter_mut().map(|batch| batch.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// If the system refuses threads or memory, the search goes on with what it has.
    fn start_threads(&mut self) {
        self.workers.extend((1..self.threads).map_while(|_| (self.hire)().ok()));
        self.pool = ThreadPoolBuilder::new().num_threads(self.workers.len()).build().ok();
        self.threads = if self.pool.is_some() { self.workers.len() } else { 1 };
    }
}

impl<Note> Round<'_, Note> {
    fn work(&self, worker: &mut impl Worker<Note = Note>) {
        loop {
            let index = self.next.fetch_add(1, Relaxed);
            if index > self.last.load(Relaxed) {
                return;
            }
            let mut batch = self.batches[index].lock().unwrap_or_else(PoisonError::into_inner);
            let (work, is_whole) = self.fill(index, worker, &mut batch);
            let is_spent = (self.work.fetch_add(work, Relaxed) + work > MOST_WORK_IN_A_ROUND)
                | (self.bytes.fetch_add(batch.bytes(), Relaxed) + batch.bytes() > self.allowance);
            if is_spent || !is_whole {
                self.last.fetch_min(index, Relaxed);
            }
            batch.look_up(self.store);
        }
    }

    /// Gives the work done, and whether it got through all the states of the batch.
    fn fill(
        &self,
        index: usize,
        worker: &mut impl Worker<Note = Note>,
        batch: &mut Batch<Note>,
    ) -> (u64, bool) {
        batch.clear(self.allowance);
        worker.begin_batch();
        let mut total = 0;
        for state in self.states.clone().skip(index * self.size).take(self.size) {
            let work = worker.expand(state as u32, self.store.records.get(state as u32), batch);
            batch.end_state(work);
            total += work.unwrap_or(0);
            if work.is_err() || total > MOST_WORK_IN_A_ROUND || batch.bytes() > self.allowance {
                return (total, false);
            }
        }
        (total, true)
    }
}
