//! Firing a `user` node between steps.

use super::World;
use super::bulk::{self, Pace};
use super::stride::{self, Attempt};
use crate::action::{Done, Errand};
use crate::compile::ActorId;
use crate::error::Error;
use crate::eval::Asking;
use crate::exec::Start;
use crate::graph::NodeId;
use crate::handle::{Argument, Target};
use crate::ir::FunctionId;
use crate::refusal::{Firing, Reason, Refusal};
use crate::state::Row;

/// After so many waves, those still triggered wait for the next step.
pub(super) const MOST_WAVES: u32 = 64;

impl World {
    /// Fires a `user` node up to `times` times, at once. A refusal is a result, and changes nothing.
    ///
    /// Thousands of firings that repeat one another are taken together, with one change for each watched value.
    ///
    /// # Errors
    /// [`Error::NotUser`], [`Error::ArgumentCount`] for an action that has parameters, and those of [`World::step`].
    pub fn fire(&mut self, target: impl Into<Target>, times: u32) -> Result<Firing, Error> {
        self.fire_target(target.into(), &[], times, u64::MAX)
    }

    /// Fires an action up to `times` times, with an argument for each of its parameters.
    ///
    /// # Errors
    /// [`Error::BadArgument`], and those of [`World::fire`]. An instance that an earlier one of these firings
    /// has ended is no error, but a refusal.
    pub fn fire_with(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        times: u32,
    ) -> Result<Firing, Error> {
        self.fire_target(target.into(), arguments, times, u64::MAX)
    }

    /// Why firing a `user` node would be refused now, or `None` if it would fire. It changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`] and [`Error::ArgumentCount`].
    pub fn can_fire(&mut self, target: impl Into<Target>) -> Result<Option<Refusal>, Error> {
        self.can_fire_with(target, &[])
    }

    /// The same for an action with its arguments.
    ///
    /// # Errors
    /// [`Error::BadArgument`], and those of [`World::can_fire`].
    pub fn can_fire_with(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
    ) -> Result<Option<Refusal>, Error> {
        let (actor, row) = self.resolve_fired(target.into(), arguments)?;
        self.fit_scratch()?;
        if let Some(action) = self.action_of(actor).filter(|_| self.ended.is_none()) {
            return Ok(self.run_actions(Errand::Try(action, row, arguments))?.refusal);
        }
        Ok(self.refusal_of_turn(actor, row))
    }

    /// The same for a node that is no action, or in a world that has ended.
    #[inline(always)]
    pub(super) fn refusal_of_turn(&mut self, actor: ActorId, mut row: Row) -> Option<Refusal> {
        match self.start_firing(actor, &mut row, true) {
            (Start::Refused(refusal), _) => Some(refusal),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn action_of(&self, actor: ActorId) -> Option<NodeId> {
        let actor = &self.program.compiled().wiring.actors[actor];
        actor.is_action.then_some(actor.node)
    }

    /// A `user` node that takes so many arguments.
    #[inline(always)]
    pub(super) fn resolve_fired(
        &self,
        target: Target,
        arguments: &[Argument],
    ) -> Result<(ActorId, Row), Error> {
        let (actor, row) = self.resolve_user(target)?;
        let expected = self
            .action_of(actor)
            .map_or(0, |node| self.program.compiled().graph.action_of(node).parameters.len());
        if arguments.len() == expected {
            Ok((actor, row))
        } else {
            Err(Error::ArgumentCount { node: target.node, expected })
        }
    }

    /// Where a firing after the first finds its node, unless an earlier one has ended an instance that it needs.
    #[inline(always)]
    pub(super) fn resolve_again(
        &self,
        target: Target,
        arguments: &[Argument],
        count: u32,
    ) -> Result<Row, Firing> {
        let refused =
            |reason, instance| Firing { count, refusal: Some(Refusal::new(reason, target.node.0, instance)) };
        for &argument in arguments {
            if let Argument::Instance(instance) = argument
                && self.row_of(instance).is_err()
            {
                return Err(refused(Reason::InstanceEnded, target.instance));
            }
        }
        let row = target.instance.map_or(Ok(Row::TOP), |_| self.resolve_user(target).map(|(_, row)| row));
        row.map_err(|_| refused(Reason::NothingToMove, target.instance))
    }

    /// It gives up after `most_tries`, of which a stride or a bulk is one.
    pub(super) fn fire_target(
        &mut self,
        target: Target,
        arguments: &[Argument],
        times: u32,
        mut most_tries: u64,
    ) -> Result<Firing, Error> {
        let (actor, mut row) = self.resolve_fired(target, arguments)?;
        self.fit_scratch()?;
        let (mut count, action, mut attempt) = (0, self.action_of(actor), Attempt::Took(1));
        let (mut strides, mut bulks) = (Pace::OF_STRIDES, Pace::OF_BULKS);
        while count < times && most_tries > 0 {
            if count > 0 {
                row = match self.resolve_again(target, arguments, count) {
                    Ok(row) => row,
                    Err(refused) => return Ok(refused),
                };
            }
            let (left, mut taken) = (times - count, 1);
            most_tries -= 1;
            let outcome = if left >= stride::WORTHWHILE && strides.is_due(count) {
                // A game that watches values hears of each firing, unless they are thousands.
                let fewest = if self.watches.hear_changes() { bulk::WORTHWHILE } else { stride::WORTHWHILE };
                let outcome;
                (outcome, attempt) = self.fire_in_stride((actor, row, arguments), [fewest, left], attempt);
                if let Attempt::Took(firings) = attempt {
                    strides.note(count + firings, firings > 1);
                    self.note_bulk(firings - 1);
                    taken = firings;
                }
                outcome
            } else if let Some(action) = action {
                self.fire_action(action, row, arguments)
            } else if left >= bulk::WORTHWHILE && bulks.is_due(count) {
                taken = self.fire_in_bulk(actor, row, left)?;
                self.post_firings(false, 1);
                self.note_bulk(taken);
                count += taken;
                bulks.note(count, taken >= bulk::WORTHWHILE);
                continue;
            } else {
                self.fire_once(actor, row)
            };
            match outcome {
                Ok(refusal @ Some(_)) => return Ok(Firing { count, refusal }),
                Err(Error::BadArgument { .. }) => {}
                _ => {
                    self.post_firings(count == 0, taken);
                    self.check_state();
                }
            }
            count += outcome.map(|_| taken)?;
        }
        Ok(Firing { count, refusal: None })
    }

    fn note_bulk(&mut self, firings: u32) {
        self.scratch.firings_in_bulk = self.scratch.firings_in_bulk.wrapping_add(firings.into());
    }

    /// Runs an action alone, which counts as the first wave, and then the waves of its triggers.
    fn fire_action(
        &mut self,
        action: NodeId,
        row: Row,
        arguments: &[Argument],
    ) -> Result<Option<Refusal>, Error> {
        if let refusal @ Some(_) = self.refusal_by_end() {
            return Ok(refusal);
        }
        let done = self.run_actions(Errand::Fire(action, row, arguments));
        self.finish_firing(done)
    }

    /// Takes the waves that a fired action has asked for.
    #[inline(always)]
    pub(super) fn finish_firing(&mut self, done: Result<Done, Error>) -> Result<Option<Refusal>, Error> {
        match done {
            Ok(done) if !done.has_asked => Ok(done.refusal),
            Err(error @ Error::BadArgument { .. }) => Err(error),
            done => self.take_waves(1, self.wave_for_the_woken(), Row::TOP, done.err()).map(|()| None),
        }
    }

    fn is_anyone_woken(&self) -> bool {
        self.state.woken(self.program.compiled()).next().is_some()
    }

    fn wave_for_the_woken(&self) -> Option<FunctionId> {
        self.engine.any_wave().filter(|_| self.is_anyone_woken())
    }

    /// Takes the waves of one firing, unless it is refused. The checks are left to the caller.
    #[inline(always)]
    pub(super) fn fire_once(&mut self, actor: ActorId, row: Row) -> Result<Option<Refusal>, Error> {
        let mut focus = row;
        match self.start_firing(actor, &mut focus, false) {
            (Start::Refused(refusal), _) => Ok(Some(refusal)),
            (Start::Taken(None), None) if self.scratch.turnover.is_empty() => Ok(None),
            (Start::Taken(next), error) => self.take_waves(1, next, focus, error).map(|()| None),
            (Start::Allowed(first), _) => self.take_waves(0, first, Row::TOP, None).map(|()| None),
        }
    }

    #[inline(always)]
    fn start_firing(&mut self, actor: ActorId, focus: &mut Row, is_dry: bool) -> (Start, Option<Error>) {
        if let Some(refusal) = self.refusal_by_end() {
            return (Start::Refused(refusal), None);
        }
        let (engine, mut context) = self.engine_and_context();
        (engine.start_firing(actor, focus, is_dry, &mut context), context.error)
    }

    /// Goes on from the end of wave number `taken`.
    #[inline(never)]
    fn take_waves(
        &mut self,
        mut taken: u32,
        mut next: Option<FunctionId>,
        mut focus: Row,
        mut error: Option<Error>,
    ) -> Result<(), Error> {
        loop {
            if !self.scratch.turnover.is_empty() {
                let instance = self.state.instance(focus);
                error = error.or(self.apply_turnover().err());
                focus = instance.and_then(|instance| self.row_of(instance).ok()).unwrap_or(Row::TOP);
                // Those who were triggered may all have ended.
                next = next.filter(|_| self.is_anyone_woken());
            }
            if self.scratch.actions.any_is_due() {
                let done = self.run_actions(Errand::Due(Asking::Wave));
                (focus, error) = (Row::TOP, error.or(done.err()));
                // They may have asked anyone, and ended or reset those who were asked.
                next = self.wave_for_the_woken();
            }
            let Some(wave) = next else { break };
            let (model, state) = (self.program.compiled(), &self.state);
            let asks_action = || state.woken(model).any(|(actor, _)| model.wiring.actors[actor].is_action);
            if let Some(trace) =
                self.scratch.trace.as_mut().filter(|it| it.is_spoiled || taken == MOST_WAVES || asks_action())
            {
                trace.is_spoiled = true;
                break;
            }
            if taken == MOST_WAVES || error.is_some() {
                self.leave_the_woken_to_the_next_step();
                break;
            }
            self.take_requests_for_actions(Asking::Wave);
            let (engine, mut context) = self.engine_and_context();
            (next, error, taken) = (engine.wave(wave, &mut focus, &mut context), context.error, taken + 1);
        }
        error.map_or(Ok(()), Err)
    }

    #[cold]
    fn leave_the_woken_to_the_next_step(&mut self) {
        let (model, state) = (self.program.compiled(), &mut self.state);
        for (actor, table, flag) in model.wakeable() {
            for row in state.rows(table) {
                if state.flag(row, flag) {
                    state.keep_flag(row, model.layout.requested[actor]);
                    state.set_flag(row, flag, false);
                    state.set_flag(row, model.layout.requested[actor], true);
                }
            }
        }
        self.engine.may_be_played = true;
    }
}
