//! One run after another, on one thread. Each goes as `micromach run --keep-going` would.

use std::collections::BTreeMap;

use micromach::{Error, EventKind, Faults, Node, Options, World};

use crate::strides::Strides;
use crate::tally::{Names, Tally};
use crate::{Action, Call, Cue, Press, Scenario, Verb, violations};

pub(crate) struct Playing<'a> {
    scenario: &'a Scenario,
    /// The steps at which values are read. The last is the last of the run.
    steps: &'a [u64],
    world: World,
    seed: u64,
    /// The cues to come.
    cues: &'a [Cue],
    /// How many events had been dropped when the queue was last emptied.
    dropped_events: u64,
    ends: BTreeMap<Node, usize>,
    assertions: BTreeMap<Node, usize>,
    assertion_places: Vec<usize>,
    pub(crate) tally: Tally,
}

impl<'a> Playing<'a> {
    pub(crate) fn new(scenario: &'a Scenario, steps: &'a [u64], options: Options) -> Result<Self, Error> {
        let program = &scenario.setup.program;
        let (ends, assertions) = (Names::of(program.ends()).places, Names::of(program.assertions()).places);
        Ok(Self {
            scenario,
            steps,
            world: World::new(program, options)?,
            seed: options.seed,
            cues: &[],
            dropped_events: 0,
            ends: program.ends().map(|it| it.handle()).zip(ends).collect(),
            assertions: program.assertions().map(|it| it.handle()).zip(assertions.clone()).collect(),
            assertion_places: assertions,
            tally: Tally::new(&scenario.setup, steps.len()),
        })
    }

    pub(crate) fn play(&mut self, seed: u64) -> Result<(), Error> {
        self.world.reset(seed)?;
        (self.seed, self.cues, self.dropped_events) = (seed, self.scenario.script.cues(), 0);
        self.collect();
        self.tally.books.iter_mut().for_each(|book| book.open(&self.world));
        self.follow_cues(0)?;
        for (place, &step) in self.steps.iter().enumerate() {
            self.play_to(step)?;
            let is_over = self.world.ended().is_some();
            let until = if is_over { self.steps.len() } else { place + 1 };
            self.tally.read(&self.scenario.setup, &self.world, place..until);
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

    fn play_to(&mut self, step: u64) -> Result<(), Error> {
        let player = &self.scenario.player;
        while self.world.step_number() < step && self.world.ended().is_none() {
            if !self.cues.is_empty() {
                self.follow_cues(self.world.step_number() + 1)?;
            }
            if !player.is_idle()
                && let Some((call, press)) = player.choose(&mut self.world)
            {
                match press {
                    Press::Fire => call.fire(&mut self.world, 1).map(|_| self.collect())?,
                    Press::Activate => self.world.activate(call.target)?,
                }
            }
            self.world.step()?;
            self.collect();
        }
        Ok(())
    }

    /// A script meets all kinds of runs, so what the state does not allow is passed over.
    fn follow_cues(&mut self, step: u64) -> Result<(), Error> {
        while let Some((cue, rest)) = self.cues.split_first().filter(|(cue, _)| cue.step == step) {
            self.cues = rest;
            if let Action::Node(path, verb) = &cue.action
                && self.act(path, *verb) == Err(Error::OutOfMemory)
            {
                return Err(Error::OutOfMemory);
            }
            self.collect();
        }
        Ok(())
    }

    fn act(&mut self, path: &str, verb: Verb) -> Result<(), Error> {
        let call = Call::locate(&self.world, path)?;
        match verb {
            Verb::Activate => self.world.activate(call.target),
            Verb::Set(amount) => amount.set(&mut self.world, call.target),
            Verb::Add(change) => change.add(&mut self.world, call.target),
            Verb::Fire(times) => {
                let (mut strides, mut left) = (Strides::new(self.world.program()), times);
                while left > 0 {
                    let fire = |world: &mut World, stride| call.fire(world, stride as u32);
                    if let Some(firing) = strides.take(&mut self.world, left.into(), fire)? {
                        left = if firing.refusal.is_some() { 0 } else { left - firing.count };
                    }
                    self.collect();
                }
                Ok(())
            }
        }
    }

    #[inline]
    fn collect(&mut self) {
        if !self.world.faults().is_empty() {
            self.collect_faults();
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
