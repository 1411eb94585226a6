//! The workers of a search, and how states are shared out among them.

use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::store::Records;
use super::{Batch, Worker};
use crate::Limit;

const MOST_THREADS: usize = 256;
const BATCHES_FOR_EACH_WORKER: usize = 32;
/// A batch is meant to take about this much work, so that it stays in the cache.
const WORK_IN_A_BATCH: u64 = 2048;
const MOST_STATES_IN_A_BATCH: u64 = 512;
/// Less work than this is not worth waking a thread for.
const LEAST_SHARED_WORK: u64 = 512;
/// A round ends early once it has taken so much work, so that limits are noticed soon.
const MOST_WORK_IN_A_ROUND: u64 = 1 << 22;
/// A round has at most this share of the states stored, or else is small, so that it adds little to their memory.
const STORE_SHARE: usize = 64;
const SMALL_ROUND: usize = 1024;
/// The share of the memory limit that a round, or the successors of one state, may take.
const ROUND_SHARE: u64 = 16;

pub(super) struct Crew<W, Hire> {
    /// The first works on the calling thread.
    pub(super) workers: Vec<W>,
    hire: Hire,
    threads: usize,
    /// Started once there is enough to do.
    pool: Option<ThreadPool>,
    allowance: u64,
    /// What a state took in the last round.
    work_each: u64,
}

/// A run of states to expand, in batches. It has its own copy of them, so that the store can grow meanwhile.
#[repr(align(128))]
pub(super) struct Round<Note> {
    first: u32,
    states: Records,
    size: usize,
    batches: Vec<Mutex<Batch<Note>>>,
    /// How many of the batches count.
    count: usize,
    is_shared: bool,
}

/// What the workers of a round tell one another.
#[derive(Default)]
#[repr(align(128))]
struct Board {
    next: AtomicUsize,
    /// Batches from this one on are of no use, as one before them was cut short.
    end: AtomicUsize,
    work: AtomicU64,
    bytes: AtomicU64,
    is_called_off: AtomicBool,
}

impl<W: Worker, Hire: FnMut() -> Result<W, Limit>> Crew<W, Hire> {
    pub(super) fn new(threads: usize, memory: u64, mut hire: Hire) -> Result<Self, Limit> {
        let threads = NonZero::new(threads).or_else(|| std::thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get).min(MOST_THREADS);
        let allowance = (memory / ROUND_SHARE).max(1 << 20);
        Ok(Self { workers: vec![hire()?], hire, threads, pool: None, allowance, work_each: 1 })
    }

    /// Whether so many states are worth several threads.
    pub(super) fn would_share(&self, states: usize) -> bool {
        self.threads > 1 && states > 1 && (states as u64).saturating_mul(self.work_each) >= LEAST_SHARED_WORK
    }

    /// Fills a round with the state `first` and some after it.
    pub(super) fn plan(&self, round: &mut Round<W::Note>, records: &Records, first: u32) {
        let waiting = (records.len() - first as usize).min((records.len() / STORE_SHARE).max(SMALL_ROUND));
        round.is_shared = self.would_share(waiting);
        let most = if round.is_shared { self.threads * BATCHES_FOR_EACH_WORKER } else { 1 };
        let size = (WORK_IN_A_BATCH / self.work_each).clamp(1, MOST_STATES_IN_A_BATCH) as usize;
        let fitting = (self.allowance as usize / (8 * records.stride_for(1))).max(1);
        round.size = size.min(waiting.div_ceil(most.div_ceil(4)));
        round.states.copy_run(records, first as usize, waiting.min(most * round.size).min(fitting));
        (round.first, round.count) = (first, round.states.len().div_ceil(round.size));
        let len = round.count.max(round.batches.len());
        round.batches.resize_with(len, || Mutex::new(Batch::new(self.allowance)));
    }

    /// Expands the states of a round, or the first of them. This thread joins in after `meanwhile`,
    /// which gives whether the round is still wanted.
    pub(super) fn expand(&mut self, round: &mut Round<W::Note>, meanwhile: impl FnOnce() -> bool) {
        if round.is_shared && self.pool.is_none() {
            self.start_threads();
        }
        let (board, allowance) = (Board { end: round.count.into(), ..Board::default() }, self.allowance);
        let work = |worker: &mut W| round.work(worker, &board, allowance);
        let (own, others) = self.workers.split_at_mut(1);
        let join_in = || {
            board.is_called_off.store(!meanwhile(), Relaxed);
            work(&mut own[0]);
        };
        match self.pool.as_ref().filter(|_| round.is_shared) {
            Some(pool) => pool.in_place_scope(|scope| {
                for worker in others {
                    let work = &work;
                    scope.spawn(move |_| work(worker));
                }
                join_in();
            }),
            None => join_in(),
        }
        round.count = board.end.into_inner();
        self.work_each = (board.work.into_inner() / u64::from(round.expanded().max(1))).max(1);
    }

    /// If the system refuses threads or memory, the search goes on with what it has.
    fn start_threads(&mut self) {
        self.workers.extend((1..self.threads).map_while(|_| (self.hire)().ok()));
        let helpers = NonZero::new(self.workers.len() - 1);
        self.pool = helpers.and_then(|count| ThreadPoolBuilder::new().num_threads(count.get()).build().ok());
        self.threads = if self.pool.is_some() { self.workers.len() } else { 1 };
    }
}

impl<Note> Round<Note> {
    pub(super) fn new() -> Self {
        Self {
            first: 0,
            states: Records::default(),
            size: 1,
            batches: Vec::new(),
            count: 0,
            is_shared: false,
        }
    }

    /// How many states it has expanded.
    pub(super) fn expanded(&mut self) -> u32 {
        self.batches().map(|batch| batch.expansions.len() as u32).sum()
    }

    /// Hands over its batches, once.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = &mut Batch<Note>> {
        let count = std::mem::take(&mut self.count);
        self.batches[..count].iter_mut().map(unlocked)
    }

    fn batches(&mut self) -> impl Iterator<Item = &mut Batch<Note>> {
        self.batches[..self.count].iter_mut().map(unlocked)
    }

    fn work<W: Worker<Note = Note>>(&self, worker: &mut W, board: &Board, allowance: u64) {
        loop {
            let index = board.next.fetch_add(1, Relaxed);
            if index >= board.end.load(Relaxed) {
                return;
            }
            let mut batch = self.batches[index].lock().unwrap_or_else(PoisonError::into_inner);
            batch.clear();
            worker.begin_batch();
            let (mut total, mut states) = (0, (index * self.size..self.states.len()).take(self.size));
            let is_whole = states.all(|state| {
                if board.is_called_off.load(Relaxed) {
                    return false;
                }
                let work =
                    worker.expand(self.first + state as u32, self.states.get(state as u32), &mut batch);
                batch.end_state(work);
                total += work.unwrap_or(0);
                work.is_ok() && total <= MOST_WORK_IN_A_ROUND && batch.bytes() <= allowance
            });
            let is_spent = (board.work.fetch_add(total, Relaxed) + total > MOST_WORK_IN_A_ROUND)
                | (board.bytes.fetch_add(batch.bytes(), Relaxed) + batch.bytes() > allowance);
            if is_spent || !is_whole {
                board.end.fetch_min(index + 1, Relaxed);
            }
        }
    }
}

fn unlocked<T>(mutex: &mut Mutex<T>) -> &mut T {
    mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
}
