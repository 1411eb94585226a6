//! `--format trace`: a run as MMT.

use std::io::Write;

use anyhow::{Result, ensure};
use micromach::{Error, Firing, Target, World};
use micromach_balance::{Amount, Call};
use micromach_explore::{Breach, Recorder, Transition};

use super::Arguments;
use super::formats::{Out, Printer};
use super::plan::{Plan, Stage};

pub struct Tracer {
    out: Out,
    recorder: Recorder,
    /// What has happened since the last state was shown.
    pending: Vec<Transition>,
}

impl Tracer {
    pub fn new(mut out: Out, plan: &Plan, arguments: &Arguments) -> Result<Self> {
        ensure!(
            arguments.load.is_none(),
            "a trace starts from the model's first state, so it cannot go with --load"
        );
        ensure!(
            plan.stages.len() == 1,
            "a trace belongs to one model, so it cannot go with `reload` or `amend`"
        );
        ensure!(arguments.shows_every_state(), "a trace has every step, so it cannot go with --final");
        ensure!(
            arguments.watch.is_empty(),
            "a trace shows moves and not values, so it cannot go with --watch"
        );
        if let Some(seed @ 1..) = arguments.seed {
            writeln!(out, "seed {seed}")?;
        }
        Ok(Self { out, recorder: Recorder::new(&plan.stages[0].setup.program), pending: Vec::new() })
    }
}

impl Printer for Tracer {
    fn state(&mut self, world: &World, _: &Stage) -> Result<()> {
        self.pending.drain(..).try_for_each(|transition| write!(self.out, "{transition}"))?;
        Ok(Breach::all(world).iter().try_for_each(|breach| writeln!(self.out, "violate {}", breach.path))?)
    }

    fn finish(&mut self) -> Result<()> {
        self.pending.drain(..).try_for_each(|transition| write!(self.out, "{transition}"))?;
        Ok(self.out.flush()?)
    }

    fn step(&mut self, world: &mut World) -> Result<(), Error> {
        self.recorder.step(world).map(|transition| self.pending.push(transition))
    }

    fn follows_firings(&self) -> bool {
        true
    }

    fn fire(&mut self, world: &mut World, call: &Call) -> Result<Firing, Error> {
        let (firing, transition) = self.recorder.fire(world, call.target, &call.arguments)?;
        self.pending.extend(transition);
        Ok(firing)
    }

    fn set(&mut self, world: &mut World, pool: Target, amount: Amount) -> Result<(), Error> {
        amount.set(world, pool).map(|()| self.pending.extend(Transition::setting(world, pool)))
    }

    fn add(&mut self, world: &mut World, pool: Target, change: Amount) -> Result<(), Error> {
        change.add(world, pool).map(|()| self.pending.extend(Transition::setting(world, pool)))
    }
}
