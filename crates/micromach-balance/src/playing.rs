//! One run after another, on one thread. Each goes as `micromach run --keep-going` would.

use std::collections::BTreeMap;

use micromach::tooling::{model, skipping};
use micromach::{Error, EventKind, Faults, Node, Options, World};

use crate::strides::Strides;
use crate::tally::{Names, Tally};
use crate::{Action, Call, Cue, Halt, Hands, Reading, Run, Scenario, Verb, milestone, violations};

/// With fewer steps to go than this, none would be skipped.
const SHORTEST_WAIT: u64 = 32;
/// Milestones are tested after each of so many firings of one call. The rest may be taken in bulk.
const TESTED_FIRINGS: u32 = 1000;

/// Plays a scenario with one seed after another, and tells how the last run went.
///
/// ```
/// use micromach::{Options, Program, Source};
/// use micromach_balance::{Milestone, Player, Playing, Reading, Scenario, Script, Setup};
///
/// let program = Program::compile(&[Source::new("mine.mm", "auto source mine  pool gold  mine -3-> gold")])?;
/// let program = Milestone::attach_all(&["rich=gold >= 1000".parse()?], &program)?;
/// let scenario = Scenario::new(Setup::new(&program, &[], &[])?, Player::idle(), Script::default())?;
/// let mut playing = Playing::new(&scenario, 5000, Options::default())?;
/// playing.play(7)?;
/// assert_eq!(playing.milestones(), [Some(334)]);
/// assert_eq!(playing.last_values(), [Some(Reading::Whole(15_000))]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Playing<'a> {
    scenario: &'a Scenario,
    /// The steps at which values are read. The last is the last of the run.
    steps: Vec<u64>,
    world: World,
    seed: u64,
    /// The cues to come.
    cues: &'a [Cue],
    /// How many events had been dropped when the queue was last emptied.
    dropped_events: u64,
    /// Whether something has been pressed or has gone wrong since the last step began, as then it may well again.
    is_busy: bool,
    /// The step at which each milestone was reached, and the places of those that have not been.
    reached: Vec<Option<u64>>,
    unreached: Vec<usize>,
    ends: BTreeMap<Node, usize>,
    assertions: BTreeMap<Node, usize>,
    assertion_places: Vec<usize>,
    pub(crate) tally: Tally,
    /// All that has been read in this run, if that is kept.
    pub(crate) history: Option<Vec<Option<Reading>>>,
}

impl<'a> Playing<'a> {
    /// For runs of at most so many steps.
    ///
    /// # Errors
    /// As [`World::new`].
    pub fn new(scenario: &'a Scenario, steps: u64, options: Options) -> Result<Self, Error> {
        Self::reading_at(scenario, vec![steps], options)
    }

    pub(crate) fn reading_at(
        scenario: &'a Scenario,
        steps: Vec<u64>,
        options: Options,
    ) -> Result<Self, Error> {
        let program = &scenario.setup.program;
        let (ends, assertions) = (Names::of(program.ends()).places, Names::of(program.assertions()).places);
        Ok(Self {
            scenario,
            world: World::new(program, options)?,
            seed: options.seed,
            cues: &[],
            dropped_events: 0,
            is_busy: false,
            reached: vec![None; model::compiled(program).graph.milestones.len()],
            unreached: Vec::new(),
            ends: program.ends().map(|it| it.handle()).zip(ends).collect(),
            assertions: program.assertions().map(|it| it.handle()).zip(assertions.clone()).collect(),
            assertion_places: assertions,
            tally: Tally::new(&scenario.setup, steps.len()),
            history: None,
            steps,
        })
    }

    /// Plays one run, to an `end` or to the last step.
    ///
    /// # Errors
    /// The world cannot start or grow, or a rule fires without end.
    pub fn play(&mut self, seed: u64) -> Result<(), Halt> {
        self.check_stop()?;
        self.world.reset(seed)?;
        self.history.iter_mut().for_each(Vec::clear);
        (self.seed, self.cues, self.dropped_events) = (seed, self.scenario.script.cues(), 0);
        self.reached.fill(None);
        self.unreached.splice(.., 0..self.reached.len());
        self.collect();
        self.tally.books.iter_mut().for_each(|book| book.open(&self.world));
        self.follow_cues(0)?;
        for place in 0..self.steps.len() {
            self.play_to(self.steps[place])?;
            let is_over = self.world.ended().is_some();
            let until = if is_over { self.steps.len() } else { place + 1 };
            self.tally.read(&self.scenario.setup, &self.world, place..until);
            if let Some(history) = &mut self.history {
                (place..until).for_each(|_| history.extend_from_slice(&self.tally.readings));
            }
            self.collect();
            if is_over {
                break;
            }
        }
        self.tally.books.iter_mut().for_each(|book| book.close(&self.world));
        let occasions = match self.world.ended() {
            Some(end) => &mut self.tally.ends[self.ends[&end.handle()]],
            None => &mut self.tally.unfinished,
        };
        occasions.note(self.world.step_number(), seed);
        Ok(())
    }

    /// The world as the last run left it. It tells the `end` that was reached, and at which step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What each gauge showed when the last run was over; `None` if its instance was not alive.
    pub fn last_values(&self) -> &[Option<Reading>] {
        &self.tally.readings
    }

    /// The step at which the last run reached each milestone, if it did.
    pub fn milestones(&self) -> &[Option<u64>] {
        &self.reached
    }

    pub(crate) fn read<T>(&mut self, read: impl FnOnce(&mut World, &[Option<u64>]) -> T) -> T {
        read(&mut self.world, &self.reached)
    }

    pub(crate) fn run(&self) -> Run {
        Run {
            steps: self.world.step_number(),
            end: self.world.ended().map(|end| self.ends[&end.handle()]),
            milestones: self.reached.as_slice().into(),
            violations: self.tally.assertions.iter().map(|it| it.has_noted(self.seed)).collect(),
        }
    }

    /// This run's seed, and its history or else its last readings.
    pub(crate) fn readings(&self) -> (u64, &[Option<Reading>]) {
        (self.seed, self.history.as_ref().unwrap_or(&self.tally.readings))
    }

    #[inline]
    fn check_stop(&self) -> Result<(), Halt> {
        if self.scenario.is_stopped() { Err(Halt::Stopped) } else { Ok(()) }
    }

    fn play_to(&mut self, step: u64) -> Result<(), Halt> {
        let (scenario, player) = (self.scenario, &self.scenario.player);
        let is_stopped = |_| scenario.is_stopped();
        let stop = scenario.stop.is_some().then_some(&is_stopped as _);
        while self.world.step_number() < step && self.world.ended().is_none() {
            self.check_stop()?;
            if self.scenario.stops_at_milestones && self.unreached.is_empty() {
                break;
            }
            let (now, mut until) = (self.world.step_number(), step);
            if !self.cues.is_empty() {
                self.follow_cues(now + 1)?;
                until = self.cues.first().map_or(step, |next| step.min(next.step - 1));
            }
            let is_busy = player.act(self)? | std::mem::take(&mut self.is_busy);
            if is_busy || until - now < SHORTEST_WAIT || !player.can_wait() {
                self.world.step()?;
            } else {
                player.wait_unless(&mut self.world, until - now, &self.unreached, stop)?;
            }
            self.collect();
        }
        Ok(())
    }

    /// A script meets all kinds of runs, so what the state does not allow is passed over.
    fn follow_cues(&mut self, step: u64) -> Result<(), Error> {
        while let Some((cue, rest)) = self.cues.split_first().filter(|(cue, _)| cue.step == step) {
            self.cues = rest;
            if let Action::Node(path, verb) = &cue.action
                && self.follow(path, *verb) == Err(Error::OutOfMemory)
            {
                return Err(Error::OutOfMemory);
            }
            self.collect();
        }
        Ok(())
    }

    fn follow(&mut self, path: &str, verb: Verb) -> Result<(), Error> {
        let call = Call::locate(&self.world, path)?;
        match verb {
            Verb::Activate => self.world.activate(call.target),
            Verb::Set(amount) => amount.set(&mut self.world, call.target),
            Verb::Add(change) => change.add(&mut self.world, call.target),
            Verb::Fire(times) => self.fire(&call, times).map(drop),
        }
    }

    /// Notes what the last step, firing or cue has brought.
    #[inline]
    fn collect(&mut self) {
        if !self.world.faults().is_empty() {
            self.collect_faults();
        }
        if !self.unreached.is_empty() {
            self.collect_milestones();
        }
    }

    fn collect_milestones(&mut self) {
        let (graph, step) = (&model::compiled(self.scenario.program()).graph, self.world.step_number());
        let mut present = skipping::present(&mut self.world);
        for place in
            self.unreached.extract_if(.., |&mut place| milestone::is_reached(graph, place, &mut present))
        {
            self.reached[place] = Some(step);
            self.tally.milestones[place].note(step, self.seed);
        }
    }

    fn collect_faults(&mut self) {
        let (faults, step) = (self.world.faults(), self.world.step_number());
        if faults != Faults::ASSERTION {
            self.tally.note_faults(faults - Faults::ASSERTION, step, self.seed);
        }
        if faults.contains(Faults::ASSERTION) {
            self.collect_violations(step);
        }
        self.world.clear_faults();
        self.is_busy = true;
    }

    /// Events say which assertions failed. Only if some were dropped are all evaluated again.
    fn collect_violations(&mut self, step: u64) {
        let occasions = &mut self.tally.assertions;
        while let Some(event) = self.world.poll_event() {
            if let EventKind::AssertionFailed { .. } = event.kind {
                occasions[self.assertions[&event.node]].note(step, self.seed);
            }
        }
        let dropped = self.world.dropped_events();
        if std::mem::replace(&mut self.dropped_events, dropped) != dropped {
            violations(&self.world, |it| occasions[self.assertion_places[it.index]].note(step, self.seed));
        }
    }
}

impl Hands for Playing<'_> {
    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, Error> {
        let (mut strides, mut done) = (None, 0);
        while done < times && !self.scenario.is_stopped() && call.is_alive(&self.world) {
            // A milestone may hold between two firings, and no longer after the last.
            let firing = if times == 1 || (done < TESTED_FIRINGS && !self.unreached.is_empty()) {
                Some(call.fire(&mut self.world, 1)?)
            } else {
                let strides = strides.get_or_insert_with(|| Strides::new(self.world.program()));
                strides.take(&mut self.world, (times - done).into(), |world, stride| {
                    call.fire(world, stride as u32)
                })?
            };
            self.collect();
            done += firing.as_ref().map_or(0, |firing| firing.count);
            if firing.is_some_and(|firing| firing.refusal.is_some()) {
                break;
            }
        }
        Ok(done)
    }
}
