//! The loop of a run.

use anyhow::{Context, Result, anyhow};
use micromach::{Error, Faults, Target, World};
use micromach_balance::{Action, Press, Verb};

use super::Arguments;
use super::formats::{self, Printer};
use super::incidents::{self, Incidents};
use super::plan::{Plan, Planned, Stage};
use crate::exit::Exit;
use crate::messages;

pub struct Runner<'a> {
    pub world: World,
    arguments: &'a Arguments,
    plan: &'a Plan,
    /// The present stage, and those to come.
    stages: &'a [Stage],
    /// The cues to come.
    cues: &'a [Planned],
    printer: Box<dyn Printer>,
    incidents: Incidents,
    /// Whether the state as it is now has been printed.
    is_shown: bool,
}

impl<'a> Runner<'a> {
    pub fn new(world: World, plan: &'a Plan, arguments: &'a Arguments) -> Result<Self> {
        let (printer, incidents) = (formats::printer(plan, arguments)?, Incidents::default());
        let (stages, cues) = (&plan.stages[..], &plan.cues[..]);
        Ok(Self { world, arguments, plan, stages, cues, printer, incidents, is_shown: false })
    }

    /// The states so far are printed even if an action fails.
    pub fn run(&mut self) -> Result<Exit> {
        let played = self.play().and_then(|()| self.show());
        let printed = self.printer.finish();
        self.incidents.sum_up();
        played.and(printed)?;
        if let Some(end) = self.world.ended() {
            let (step, path, message) = (self.world.step_number(), end.path(), end.message());
            messages::note(format_args!("step {step}: the game ends at `{path}`: {message}"));
        }
        Ok(if self.incidents.has_failures() { Exit::Fails } else { Exit::Holds })
    }

    fn play(&mut self) -> Result<()> {
        self.collect();
        self.follow_cues(0)?;
        while self.world.step_number() < self.plan.last_step && !self.must_stop() {
            if self.arguments.shows_every_state() {
                self.show()?;
            }
            self.follow_cues(self.world.step_number() + 1)?;
            if !self.must_stop() {
                self.is_shown = false;
                self.take_steps().map_err(|error| self.explained(error))?;
            }
        }
        Ok(())
    }

    /// Takes the coming step, and those after it while there is nothing to print or do between them.
    fn take_steps(&mut self) -> Result<(), Error> {
        let player = &self.stages[0].player;
        if self.arguments.shows_every_state() || !player.is_idle() {
            if let Some(node) = player.choose(&mut self.world) {
                match player.press() {
                    Press::Fire => self.printer.fire(&mut self.world, node).map(|_| self.collect())?,
                    Press::Activate => self.printer.activate(&mut self.world, node)?,
                }
            }
            if !self.must_stop() {
                self.printer.step(&mut self.world)?;
                self.collect();
            }
            return Ok(());
        }
        let until = self.cues.first().map_or(self.plan.last_step, |next| next.cue.step - 1);
        if self.arguments.advance { self.advance_to(until) } else { self.step_to(until) }
    }

    fn step_to(&mut self, step: u64) -> Result<(), Error> {
        for _ in self.world.step_number()..step {
            self.world.step()?;
            self.collect();
            if self.must_stop() {
                break;
            }
        }
        Ok(())
    }

    /// `advance` passes over a violated assertion, so a stride that meets one is taken again, halved.
    fn advance_to(&mut self, step: u64) -> Result<(), Error> {
        let may_fail = self.world.program().assertions().next().is_some();
        let (mut stride, mut is_closing_in) = (if may_fail { 1 } else { u64::MAX }, false);
        while self.world.step_number() < step && !self.must_stop() {
            stride = stride.min(step - self.world.step_number());
            let before = if may_fail && stride > 1 { Some(self.world.try_clone()?) } else { None };
            self.world.advance(stride, u64::MAX)?;
            match (self.world.faults().contains(Faults::ASSERTION), before) {
                (true, Some(before)) => (self.world, stride, is_closing_in) = (before, stride / 2, true),
                (true, None) => is_closing_in = false,
                (false, _) if is_closing_in => {}
                (false, _) => stride = stride.saturating_mul(2),
            }
            self.collect();
        }
        Ok(())
    }

    fn follow_cues(&mut self, step: u64) -> Result<()> {
        while let Some((planned, rest)) = self.cues.split_first().filter(|(next, _)| next.cue.step == step) {
            if self.stops_at_failure() {
                break;
            }
            (self.cues, self.is_shown) = (rest, false);
            self.follow(planned).with_context(|| planned.cue.place.clone())?;
            self.collect();
        }
        Ok(())
    }

    fn follow(&mut self, Planned { cue, is_players, .. }: &Planned) -> Result<()> {
        let (path, verb) = match &cue.action {
            Action::Node(path, verb) => (path, *verb),
            Action::Reload(file) => {
                return self.next_stage(format!("before step {}: reloaded `{file}`", cue.step));
            }
            Action::Amend(file) => {
                return self.next_stage(format!("before step {}: amended by `{file}`", cue.step));
            }
            Action::Forget => {
                incidents::tell_forgotten(cue.step, &self.world);
                self.world.forget_all();
                return Ok(());
            }
        };
        let refusal = match self.world.locate(path).and_then(|node| self.act(node, verb)) {
            Ok(refusal) => refusal,
            Err(error) if *is_players && error != Error::OutOfMemory => {
                Some(format!(": {}", self.explained(error)))
            }
            Err(error) => return Err(self.explained(error)),
        };
        if let Some(reason) = refusal {
            self.incidents.refused(|| format!("before step {}: `{path}` is refused{reason}", cue.step));
        }
        Ok(())
    }

    /// Gives the words of a refusal, to follow "is refused".
    fn act(&mut self, node: Target, verb: Verb) -> Result<Option<String>, Error> {
        match verb {
            Verb::Activate => self.printer.activate(&mut self.world, node)?,
            Verb::Set(amount) => self.printer.set(&mut self.world, node, amount)?,
            Verb::Add(change) => self.printer.add(&mut self.world, node, change)?,
            Verb::Fire(times) => return self.fire(node, times),
        }
        Ok(None)
    }

    /// One firing at a time, as each may violate an assertion.
    fn fire(&mut self, node: Target, times: u32) -> Result<Option<String>, Error> {
        for done in 0..times {
            let reason = match self.printer.fire(&mut self.world, node) {
                Err(Error::UnknownInstance(_)) => Some("its instance has ended".into()),
                firing => firing?.refusal.map(|it| self.world.program().explain_refusal(it).to_string()),
            };
            if let Some(reason) = reason {
                let after =
                    if done > 0 { format!(" after {done} of {times} firings") } else { String::new() };
                return Ok(Some(format!("{after}: {reason}")));
            }
            self.collect();
            if self.stops_at_failure() {
                break;
            }
        }
        Ok(None)
    }

    fn next_stage(&mut self, what: String) -> Result<()> {
        let program = &self.stages[1].setup.program;
        let report = self.world.reload(program).map_err(|error| anyhow!("{}", program.explain(error)))?;
        self.stages = &self.stages[1..];
        incidents::tell_changes(&what, &report);
        Ok(())
    }

    /// An action that stops the run leaves a state of its own, which is shown under the last step's number.
    fn show(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_shown, true) {
            self.printer.state(&self.world, &self.stages[0])?;
            self.collect();
        }
        Ok(())
    }

    #[inline]
    fn collect(&mut self) {
        self.incidents.collect(&mut self.world);
        if self.arguments.keep_going {
            self.incidents.tell_failures();
        }
    }

    fn stops_at_failure(&self) -> bool {
        self.incidents.has_failures() && !self.arguments.keep_going
    }

    fn must_stop(&self) -> bool {
        self.stops_at_failure() || self.world.ended().is_some()
    }

    fn explained(&self, error: Error) -> anyhow::Error {
        anyhow!("{}", self.world.program().explain(error))
    }
}
