//! The candidates that have been played on one range of seeds. None is played twice.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rayon::prelude::*;

use crate::bench::{Bench, Trial};
use crate::space::Candidate;
use crate::{Error, Progress, Stage};

/// Why a search cannot go on.
#[derive(Debug)]
pub(crate) enum Stop {
    /// It has played as many candidates as it may.
    Limit,
    Failed(Error),
}

/// A candidate, and what came of it.
pub(crate) type Played = (Candidate, Arc<Trial>);

/// It holds nothing until the candidate is played, and `None` if that failed.
type Slot = Arc<OnceLock<Option<Arc<Trial>>>>;

pub(crate) struct Trials<'a> {
    pub bench: &'a Bench<'a>,
    seeds: Range<u64>,
    slots: Mutex<BTreeMap<Candidate, Slot>>,
    failure: Mutex<Option<Error>>,
}

impl<'a> Trials<'a> {
    pub fn new(bench: &'a Bench<'a>, seeds: Range<u64>) -> Self {
        Self { bench, seeds, slots: Mutex::default(), failure: Mutex::default() }
    }

    /// In the order of the candidates, so that nothing depends on which thread came first.
    pub fn played(&self) -> Vec<Played> {
        let slots = held(&self.slots);
        slots.iter().filter_map(|(candidate, slot)| Some((candidate.clone(), slot.get()?.clone()?))).collect()
    }

    pub fn begin(&self, stage: Stage, candidates: usize) {
        let runs =
            (self.seeds.end - self.seeds.start).saturating_mul(self.bench.player_count() * candidates as u64);
        self.bench.host.progress(Progress::Began(stage, runs));
    }

    pub fn get(&self, candidate: &Candidate) -> Result<Arc<Trial>, Stop> {
        Ok(self.get_all(std::slice::from_ref(candidate))?.remove(0))
    }

    /// Plays them side by side.
    pub fn get_all(&self, candidates: &[Candidate]) -> Result<Vec<Arc<Trial>>, Stop> {
        let mut new: Vec<_> = candidates.iter().filter(|&it| !held(&self.slots).contains_key(it)).collect();
        new.sort_unstable();
        new.dedup();
        let (wanted, room) = (new.len(), self.room());
        new.truncate(room.min(wanted));
        new.par_iter().with_max_len(1).for_each(|candidate| _ = self.play(candidate, new.len()));
        self.check(wanted <= room)?;
        Ok(candidates.iter().filter_map(|candidate| self.play(candidate, 1)).collect())
    }

    /// How many more candidates may be played.
    pub fn room(&self) -> usize {
        let played = self.bench.candidates.load(Ordering::Relaxed);
        self.bench.task.most_candidates.saturating_sub(played).try_into().unwrap_or(usize::MAX)
    }

    /// Stops the search if a candidate has failed, or there was no room.
    pub fn check(&self, had_room: bool) -> Result<(), Stop> {
        match held(&self.failure).take() {
            Some(error) => Err(Stop::Failed(error)),
            None if had_room => Ok(()),
            None => Err(Stop::Limit),
        }
    }

    /// Plays one of so many that share the threads, whatever the limit. A failure is kept for [`Self::check`].
    pub fn play(&self, candidate: &Candidate, among: usize) -> Option<Arc<Trial>> {
        let slot = Arc::clone(held(&self.slots).entry(candidate.clone()).or_default());
        let threads =
            NonZero::new(self.bench.task.study.threads.get() / among).unwrap_or(NonZero::<usize>::MIN);
        let trial = slot.get_or_init(|| {
            self.bench.candidates.fetch_add(1, Ordering::Relaxed);
            let played = self.bench.play(candidate, self.seeds.clone(), threads);
            played.map(Arc::new).map_err(|error| *held(&self.failure) = Some(error)).ok()
        });
        trial.clone()
    }
}

fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it is held")
}
