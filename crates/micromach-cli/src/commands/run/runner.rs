//! The loop of a run.

use anyhow::{Context, Result, anyhow};
use micromach::{Error, Refusal, Target, World};
use micromach_balance::{Action, Call, Halt, Hands, Strides, Verb};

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
                self.take_steps().map_err(|halt| halt.explain(self.world.program()))?;
            }
        }
        Ok(())
    }

    /// Takes the coming step, and those after it while there is nothing to print or do between them.
    fn take_steps(&mut self) -> Result<(), Halt> {
        let player = &self.stages[0].player;
        let has_acted = player.act(self)?;
        if self.must_stop() {
            return Ok(());
        }
        let until = self.cues.first().map_or(self.plan.last_step, |next| next.cue.step - 1);
        if player.is_idle() && !self.arguments.shows_every_state() {
            return Ok(if self.arguments.advance { self.advance_to(until) } else { self.step_to(until) }?);
        }
        // A player who has just acted is likely to again, and then a look ahead would be wasted.
        if self.arguments.advance && player.can_wait() && !has_acted {
            let steps = until - self.world.step_number();
            player.wait(&mut self.world, steps, &[])?;
        } else {
            self.printer.step(&mut self.world)?;
        }
        self.collect();
        Ok(())
    }

    /// Unlike a player's waiting, this also skips a fault that comes in every step.
    fn advance_to(&mut self, step: u64) -> Result<(), Error> {
        let mut strides = Strides::new(self.world.program());
        while self.world.step_number() < step && !self.must_stop() {
            let left = step - self.world.step_number();
            strides.take(&mut self.world, left, |world, stride| world.advance(stride, u64::MAX))?;
            self.collect();
        }
        Ok(())
    }

    fn step_to(&mut self, step: u64) -> Result<(), Error> {
        while self.world.step_number() < step && !self.must_stop() {
            step_to_incident(&mut self.world, step)?;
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
        let refusal = match Call::locate(&self.world, path).and_then(|call| self.act(&call, verb)) {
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
    fn act(&mut self, call: &Call, verb: Verb) -> Result<Option<String>, Error> {
        match verb {
            Verb::Activate => self.printer.activate(&mut self.world, call.target)?,
            Verb::Set(amount) => self.printer.set(&mut self.world, call.target, amount)?,
            Verb::Add(change) => self.printer.add(&mut self.world, call.target, change)?,
            Verb::Fire(times) => return self.fire_for_cue(call, times),
        }
        Ok(None)
    }

    /// Gives how often it fired, and why not more often if it was refused.
    fn fire_up_to(&mut self, call: &Call, times: u32) -> Result<(u32, Option<Refusal>), Error> {
        let (mut strides, mut done, mut refusal) = (None, 0, None);
        while done < times && refusal.is_none() && call.is_alive(&self.world) && !self.stops_at_failure() {
            let firing = if times == 1 || self.printer.follows_firings() {
                Some(self.printer.fire(&mut self.world, call)?)
            } else {
                let strides = strides.get_or_insert_with(|| Strides::new(self.world.program()));
                let left = (times - done).into();
                strides.take(&mut self.world, left, |world, stride| call.fire(world, stride as u32))?
            };
            if let Some(firing) = firing {
                (done, refusal) = (done + firing.count, firing.refusal);
            }
            self.collect();
        }
        Ok((done, refusal))
    }

    fn fire_for_cue(&mut self, call: &Call, times: u32) -> Result<Option<String>, Error> {
        let (done, refusal) = self.fire_up_to(call, times)?;
        if done == times || self.stops_at_failure() {
            return Ok(None);
        }
        let reason = match refusal.filter(|_| call.is_alive(&self.world)) {
            Some(refusal) => self.world.program().explain_refusal(refusal).to_string(),
            None if call.arguments.is_empty() => "its instance has ended".into(),
            None => "an instance that it names has ended".into(),
        };
        let after = if done > 0 { format!(" after {done} of {times} firings") } else { String::new() };
        Ok(Some(format!("{after}: {reason}")))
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

impl Hands for Runner<'_> {
    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, Error> {
        self.fire_up_to(call, times).map(|(done, _)| done)
    }

    fn activate(&mut self, target: Target) -> Result<(), Error> {
        if self.must_stop() { Ok(()) } else { self.printer.activate(&mut self.world, target) }
    }
}

/// Takes steps up to this one, or until there is a fault or an `end`. A step may take only a few nanoseconds.
fn step_to_incident(world: &mut World, step: u64) -> Result<(), Error> {
    for _ in world.step_number()..step {
        world.step()?;
        if !world.faults().is_empty() || world.ended().is_some() {
            break;
        }
        while world.poll_event().is_some() {}
    }
    Ok(())
}
