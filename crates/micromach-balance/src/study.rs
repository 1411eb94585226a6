//! Many runs, shared out between threads.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;

use micromach::{Options, Program, World};

use crate::playing::Playing;
use crate::tally::Tally;
use crate::{Action, Error, Gauge, Halt, Player, Reading, Results, Run, Script, Setup};

/// The most steps at which values are read.
const MOST_READINGS: u64 = 100_000;
/// A thread takes runs of about so many steps at a time.
const BATCH_STEPS: u64 = 20_000;

type Read<'a, T> = dyn Fn(&mut World, &[Option<u64>]) -> T + Sync + 'a;
type Take<'a> = dyn Fn(u64, &[Option<Reading>]) + Sync + 'a;
/// What is kept of a run that has just been played.
type Keep<'a, T> = dyn Fn(&mut Playing<'_>) -> T + Sync + 'a;
/// What was read of some runs, by the number of the first.
type Batches<T> = BTreeMap<u64, Vec<T>>;

/// A model and who plays it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) setup: Setup,
    pub(crate) player: Player,
    pub(crate) script: Script,
    pub(crate) stops_at_milestones: bool,
    pub(crate) stop: Option<Arc<AtomicBool>>,
}

/// How often and how long to play.
///
/// ```
/// use micromach::{Program, Source};
/// use micromach_balance::{Player, Scenario, Script, Setup, Study};
///
/// let model = "auto source coin  pool heads  coin -0..1-> heads  end won : heads > 0 \"\"";
/// let program = Program::compile(&[Source::new("coin.mm", model)])?;
/// let scenario = Scenario::new(Setup::new(&program, &[], &[])?, Player::idle(), Script::default())?;
/// let results = Study::new(1000, 2).play(&scenario, &|_| {})?;
/// assert!((results.ends[0].share.observed - 0.75).abs() < 0.05);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Study {
    /// How many runs. Run i, from 0, has the seed of `options` plus i.
    pub runs: u64,
    /// The most steps of a run.
    pub steps: u64,
    /// Values are read at step 0, every so many steps, and at the last; with `None`, only at the last.
    pub every: Option<NonZero<u64>>,
    /// What the first run's world starts with.
    pub options: Options,
    /// How many threads play. The results do not depend on it.
    pub threads: NonZero<usize>,
}

impl Scenario {
    /// The player must have been made for the setup's program. Both it and the script act.
    ///
    /// # Errors
    /// A cue does not fit the model, or would change it.
    pub fn new(setup: Setup, player: Player, script: Script) -> Result<Self, Error> {
        for cue in script.cues() {
            cue.check(&setup.program)?;
            if matches!(cue.action, Action::Reload(_) | Action::Amend(_)) {
                return Err(Error::new("a player cannot change the model; only `run` reloads and amends")
                    .at(&cue.place));
            }
        }
        Ok(Self { setup, player, script, stops_at_milestones: false, stop: None })
    }

    /// The same, but a run is left unfinished once it has reached every milestone.
    pub fn until_milestones(self) -> Self {
        Self { stops_at_milestones: true, ..self }
    }

    /// The same, but once the flag is set its runs soon fail with [`Halt::Stopped`].
    pub fn stopped_by(self, stop: Option<Arc<AtomicBool>>) -> Self {
        Self { stop, ..self }
    }

    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// What is read of its worlds.
    pub fn gauges(&self) -> &[Gauge] {
        &self.setup.gauges
    }

    /// What its worlds run.
    pub fn program(&self) -> &Program {
        &self.setup.program
    }
}

impl Study {
    /// On every core, with default options, reading only the last values.
    pub fn new(runs: u64, steps: u64) -> Self {
        let threads = thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        Self { runs, steps, every: None, options: Options::default(), threads }
    }

    /// Plays every run. From time to time, any thread tells `progress` how many more are done.
    ///
    /// # Errors
    /// There is no run, the seeds or readings are too many, a world cannot start or grow, or a rule fires without end.
    pub fn play(&self, scenario: &Scenario, progress: &(dyn Fn(u64) + Sync)) -> Result<Results, Error> {
        self.play_each(scenario, progress, &|_, _| ()).map(|(results, _)| results)
    }

    /// As [`Study::play`], and gives what `read` makes of each run, in the order of their seeds. That sees the
    /// run's last state, which it may change, and the step at which each milestone was reached.
    ///
    /// # Errors
    /// As [`Study::play`].
    pub fn play_each<T: Send>(
        &self,
        scenario: &Scenario,
        progress: &(dyn Fn(u64) + Sync),
        read: &Read<'_, T>,
    ) -> Result<(Results, Vec<T>), Error> {
        self.play_keeping(scenario, progress, false, &|playing| playing.read(read))
    }

    /// As [`Study::play`], and gives how each run went, in the order of their seeds.
    ///
    /// `take` hears each run's number, in any order, and what each gauge showed at the last step, or `with_history`
    /// at one of [`Study::steps_read`] after another.
    ///
    /// # Errors
    /// As [`Study::play`].
    pub fn play_runs(
        &self,
        scenario: &Scenario,
        progress: &(dyn Fn(u64) + Sync),
        with_history: bool,
        take: &Take<'_>,
    ) -> Result<(Results, Vec<Run>), Error> {
        self.play_keeping(scenario, progress, with_history, &|playing| {
            let (seed, readings) = playing.readings();
            take(seed - self.options.seed, readings);
            playing.run()
        })
    }

    fn play_keeping<T: Send>(
        &self,
        scenario: &Scenario,
        progress: &(dyn Fn(u64) + Sync),
        with_history: bool,
        keep: &Keep<'_, T>,
    ) -> Result<(Results, Vec<T>), Error> {
        let last_run = self.runs.checked_sub(1).ok_or(Error::new("there must be at least one run"))?;
        if self.options.seed.checked_add(last_run).is_none() {
            return Err(Error::new(format!("the last run's seed would be above {}", u64::MAX)));
        }
        let (steps, next_run) = (self.steps_read()?, AtomicU64::new(0));
        let work = || {
            let tally = self.work(scenario, &steps, &next_run, progress, with_history, keep);
            tally.inspect_err(|_| next_run.store(self.runs, Ordering::Relaxed))
        };
        let tally = thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..self.runs.min(self.threads.get() as u64)).map_while(spawn).collect();
            others.into_iter().fold(work(), |ours, other| {
                let theirs = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                let ((tally, mut batches), theirs) = (ours?, theirs?);
                batches.extend(theirs.1);
                Ok((tally.merge(theirs.0), batches))
            })
        });
        let (tally, batches) = tally.map_err(|halt| halt.explain(&scenario.setup.program))?;
        Ok((tally.results(&scenario.setup, steps, self.runs), batches.into_values().flatten().collect()))
    }

    fn work<T>(
        &self,
        scenario: &Scenario,
        steps: &[u64],
        next_run: &AtomicU64,
        progress: &(dyn Fn(u64) + Sync),
        with_history: bool,
        keep: &Keep<'_, T>,
    ) -> Result<(Tally, Batches<T>), Halt> {
        let mut playing = Playing::reading_at(scenario, steps.to_vec(), self.options)?;
        playing.history = with_history.then(Vec::new);
        // Each thread gets many batches, so that all finish together.
        let batch = (BATCH_STEPS / self.steps.max(1)).min(self.runs / 64 / self.threads.get() as u64).max(1);
        let end_of = |first: u64| first.saturating_add(batch).min(self.runs);
        let take = |first| (first < self.runs).then(|| end_of(first));
        let mut batches = Batches::new();
        while let Ok(first) = next_run.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
            let play = |run| playing.play(self.options.seed + run).map(|()| keep(&mut playing));
            let batch: Vec<_> = (first..end_of(first)).map(play).collect::<Result<_, _>>()?;
            // A study that reads nothing takes no memory for each run.
            if size_of::<T>() > 0 {
                batches.insert(first, batch);
            }
            progress(end_of(first) - first);
        }
        Ok((playing.tally, batches))
    }

    /// The steps at which values are read.
    ///
    /// # Errors
    /// They are too many.
    pub fn steps_read(&self) -> Result<Vec<u64>, Error> {
        let count = self.every.map_or(0, |every| self.steps.div_ceil(every.get()));
        if count > MOST_READINGS {
            let least = self.steps.div_ceil(MOST_READINGS);
            return Err(Error::new(format!(
                "too many readings: at most one in every {least} steps can be kept"
            )));
        }
        let every = self.every.map_or(0, NonZero::get);
        Ok((0..count).map(|place| place * every).chain([self.steps]).collect())
    }
}
