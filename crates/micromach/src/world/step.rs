//! Taking steps.

use std::sync::Arc;

use super::World;
use crate::action::Errand;
use crate::error::Error;
use crate::eval::Asking;
use crate::exec::{Code, Context, Engine};
use crate::ir::FunctionId;
use crate::ir::lower::Requests;

impl World {
    /// Takes one step. While an `end` is true it does nothing.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if an instance pool or a delay outgrew its reserve and the system refused more.
    /// The instances that did not fit have then not begun, and what the delay could not hold back is ripe.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.ended.is_some() {
            return Ok(());
        }
        debug_assert_eq!(self.engine.code.policy, self.state.policy);
        self.fit_scratch()?;
        self.report_member_changes();
        self.take_requests_for_actions(Asking::Step);
        let function = match self.engine.choose_step(&self.state) {
            Some(function) => function,
            None => self.allow_for_any_request()?,
        };
        (self.state.step, self.state.waves) = (self.state.step.wrapping_add(1), 0);
        let (engine, mut context) = self.engine_and_context();
        engine.step(function, &mut context);
        if context.error.is_none() && context.turnover.is_empty() && context.model.graph.actions.is_empty() {
            self.check_state();
            return Ok(());
        }
        let mut result = context.error.map_or(Ok(()), Err).and(self.apply_turnover());
        if self.has_actions() {
            result = result.and(self.run_actions(Errand::Due(Asking::Step)).map(drop));
        }
        self.check_state();
        result
    }

    /// How many steps have been taken.
    pub fn step_number(&self) -> u64 {
        self.state.step
    }

    #[inline(always)]
    pub(super) fn engine_and_context(&mut self) -> (&mut Engine, Context<'_>) {
        let context = Context {
            model: self.program.compiled(),
            state: &mut self.state,
            events: &mut self.events,
            turnover: &mut self.scratch.turnover,
            eval: self.memory.get_mut(),
            watched: self.watches.actors(),
            trace: self.scratch.trace.as_mut(),
            error: None,
        };
        (&mut self.engine, context)
    }

    /// Ends and begins the instances that have been planned.
    #[inline(always)]
    pub(super) fn apply_turnover(&mut self) -> Result<(), Error> {
        if self.scratch.turnover.is_empty() {
            return Ok(());
        }
        self.engine.forget();
        self.scratch
            .turnover
            .apply(self.program.compiled(), &mut self.state, &mut self.events)
            .and(self.fit_scratch())
    }

    /// A request that only an earlier model could make is too rare to compile for beforehand.
    #[cold]
    pub(super) fn allow_for_any_request(&mut self) -> Result<FunctionId, Error> {
        self.use_code(Arc::new(Code::new(self.program.compiled(), self.state.policy, Requests::Any)))?;
        Ok(self.engine.choose_step(&self.state).expect("the engine now allows for every request"))
    }

    pub(super) fn use_code(&mut self, code: Arc<Code>) -> Result<(), Error> {
        let mut engine = Engine::new(code)?;
        engine.fit(&self.state)?;
        self.scratch.skipper.fit(self.program.compiled(), &engine.code, &self.state)?;
        *engine.tier() = *self.engine.tier();
        self.engine = engine;
        self.follow_watches()
    }
}
