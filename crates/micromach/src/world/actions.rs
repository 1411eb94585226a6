//! Runs actions for a step, a wave or a firing.

use super::World;
use crate::action::{Dice, Done, Errand, Exactly, Progress, Runner};
use crate::error::Error;
use crate::eval::Asking;
use crate::exec::native::{self, Agenda};
use crate::exec::{Context, Engine};
use crate::reference::{Chooser, Observer, Timeless};
use crate::refusal::Refusal;

impl World {
    #[inline(always)]
    pub(super) fn has_actions(&self) -> bool {
        !self.program.compiled().graph.actions.is_empty()
    }

    /// Call it before a step or wave makes its requests for the next.
    #[inline(always)]
    pub(super) fn take_requests_for_actions(&mut self, asking: Asking) {
        self.take_requests(asking, self.engine.may_be_played);
    }

    /// The same, once the engine has chosen its step and so no longer knows whether it `may_be_played`.
    #[inline(always)]
    pub(super) fn take_requests(&mut self, asking: Asking, may_be_played: bool) {
        if self.has_actions() {
            let model = self.program.compiled();
            // Since the last quiet step no instance has begun, and only the triggers of flows can have asked an action.
            if asking != Asking::Step || may_be_played || model.agenda.is_asked_by_flows {
                self.scratch.actions.take_requests(model, &mut self.state, asking);
            }
        }
    }

    #[inline(never)]
    pub(super) fn run_actions(&mut self, errand: Errand<'_>) -> Result<Done, Error> {
        let mut dice = Timeless(self.state.seed);
        let (engine, runner) = self.engine_and_runner(&mut dice, None);
        let outcome = runner.with(engine.formulas()).run(errand);
        self.follow_actions(outcome)
    }

    /// The same for one fired action, with an observer.
    pub(super) fn run_action_observed(
        &mut self,
        errand: Errand<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Done, Error> {
        let mut dice = Timeless(self.state.seed);
        let (engine, runner) = self.engine_and_runner(&mut dice, Some(observer));
        let outcome = runner.with(engine.formulas()).run(errand);
        self.follow_actions(outcome)
    }

    /// Tells whether they had all the memory that they needed.
    #[inline(never)]
    pub(super) fn run_actions_of_step(&mut self) -> bool {
        match native::run_agenda(self) {
            Agenda::NotNative => self.run_actions(Errand::Due(Asking::Step)).is_ok(),
            Agenda::Plain => true,
            Agenda::Answered(done) => self.follow_actions(done).is_ok(),
        }
    }

    /// Afterwards the ledger lists those who are asked for the next wave.
    pub(crate) fn run_actions_by_reference(
        &mut self,
        errand: Errand<'_>,
        chooser: &mut impl Chooser,
        observer: &mut impl Observer,
    ) -> Result<Option<Refusal>, Error> {
        if !self.has_actions() {
            return Ok(None);
        }
        let outcome = self.engine_and_runner(chooser, Some(observer)).1.run(errand);
        let done = self.follow_actions(outcome);
        self.engine.forget();
        if !matches!(errand, Errand::Due(Asking::Step)) {
            self.scratch.ledger.woken.clear();
            self.scratch.ledger.woken.extend(self.state.woken(self.program.compiled()));
        }
        Ok(done?.refusal)
    }

    #[inline(always)]
    pub(super) fn engine_and_runner<'a>(
        &'a mut self,
        dice: &'a mut dyn Dice,
        observer: Option<&'a mut dyn Observer>,
    ) -> (&'a mut Engine, Runner<'a, Exactly>) {
        let runner = Runner {
            model: self.program.compiled(),
            state: &mut self.state,
            events: &mut self.events,
            eval: self.memory.get_mut(),
            turnover: &mut self.scratch.turnover,
            memory: &mut self.scratch.actions,
            watched: self.watches.actors(),
            formulas: Exactly,
            dice,
            observer,
            asking: Asking::Wave,
            progress: Progress::default(),
        };
        (&mut self.engine, runner)
    }

    #[inline(always)]
    pub(super) fn follow_actions(&mut self, done: Done) -> Result<Done, Error> {
        self.engine.may_be_played |= done.has_asked;
        if done.has_moved_rows {
            self.engine.forget();
        }
        self.fit_scratch()?;
        done.error.map_or(Ok(done), Err)
    }
}

impl native::Owner for World {
    #[inline(always)]
    fn engine_and_context(&mut self) -> (&mut Engine, Context<'_>) {
        Self::engine_and_context(self)
    }

    #[inline(always)]
    fn engine_and_runner<'a>(&'a mut self, dice: &'a mut dyn Dice) -> (&'a mut Engine, Runner<'a, Exactly>) {
        Self::engine_and_runner(self, dice, None)
    }
}
