//! Firing a `user` node between steps.

use super::World;
use super::bulk::Pace;
use crate::compile::ActorId;
use crate::error::Error;
use crate::exec::Start;
use crate::handle::Target;
use crate::ir::FunctionId;
use crate::refusal::{Firing, Reason, Refusal};
use crate::state::Row;

/// After so many waves, those still triggered wait for the next step.
pub(super) const MOST_WAVES: u32 = 64;

/// The result of firing a node whose instance has ended after `count` firings.
pub(super) fn cut_short_by_ending(target: Target, count: u32) -> Firing {
    Firing { count, refusal: Some(Refusal::new(Reason::NothingToMove, target.node.0, target.instance)) }
}

impl World {
    /// Fires a `user` node up to `times` times, at once. A refusal is a result, and changes nothing.
    ///
    /// Thousands of firings that repeat one another are taken together, with one change for each watched value.
    ///
    /// # Errors
    /// [`Error::NotUser`], and those of [`World::step`].
    pub fn fire(&mut self, target: impl Into<Target>, times: u32) -> Result<Firing, Error> {
        self.fire_target(target.into(), times)
    }

    /// Why firing a `user` node would be refused now, or `None` if it would fire. It changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`].
    pub fn can_fire(&mut self, target: impl Into<Target>) -> Result<Option<Refusal>, Error> {
        let (actor, mut row) = self.resolve_user(target.into())?;
        self.fit_scratch()?;
        Ok(match self.start_firing(actor, &mut row, true) {
            (Start::Refused(refusal), _) => Some(refusal),
            _ => None,
        })
    }

    fn fire_target(&mut self, target: Target, times: u32) -> Result<Firing, Error> {
        let (actor, mut row) = self.resolve_user(target)?;
        self.fit_scratch()?;
        let (mut count, mut pace) = (0, Pace::default());
        while count < times {
            if count > 0 && row != Row::TOP {
                // An earlier firing may have moved the instance, or ended it.
                let Ok((_, moved)) = self.resolve_user(target) else {
                    return Ok(cut_short_by_ending(target, count));
                };
                row = moved;
            }
            if pace.is_time_to_look(count, times) {
                let taken = self.fire_in_bulk(actor, row, times - count)?;
                count += taken;
                pace.note(count, taken);
                continue;
            }
            let outcome = self.fire_once(actor, row);
            if let Ok(refusal @ Some(_)) = outcome {
                return Ok(Firing { count, refusal });
            }
            self.check_state();
            count += outcome.map(|_| 1)?;
        }
        Ok(Firing { count, refusal: None })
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
                next = next.filter(|_| self.state.woken(self.program.compiled()).next().is_some());
            }
            let Some(wave) = next else { break };
            if let Some(trace) = self.scratch.trace.as_mut().filter(|it| it.is_spoiled || taken == MOST_WAVES)
            {
                trace.is_spoiled = true;
                break;
            }
            if taken == MOST_WAVES || error.is_some() {
                self.leave_the_woken_to_the_next_step();
                break;
            }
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
                    state.set_flag(row, flag, false);
                    state.set_flag(row, model.layout.requested[actor], true);
                }
            }
        }
        self.engine.may_be_played = true;
    }
}
