//! Taking steps.

use std::sync::Arc;

use super::World;
use crate::error::Error;
use crate::eval::Asking;
use crate::exec::{Code, Context, Engine, native};
use crate::ir::FunctionId;
use crate::memory::Boxed;

impl World {
    /// Takes one step. While an `end` is true it does nothing.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if an instance pool or a delay outgrew its reserve and the system refused more.
    /// The instances that did not fit have then not begun, and what the delay could not hold back is ripe.
    /// The step has not been taken if [`World::step_number`] has not risen.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.ended.is_some() {
            return Ok(());
        }
        debug_assert_eq!(self.engine.code.policy, self.state.policy);
        self.fit_scratch()?;
        self.report_member_changes();
        self.state.keep_all();
        let may_be_played = self.engine.may_be_played;
        let function = match self.engine.choose_step(&self.state) {
            Some(function) => function,
            None => self.change_engine()?,
        };
        self.take_requests(Asking::Step, may_be_played);
        let has_totals = self.has_totals();
        if has_totals {
            self.open_books_for_step(function);
        }
        (self.state.step, self.state.waves) = (self.state.step.wrapping_add(1), 0);
        // Only memory can fail from here on, and a flag is far quicker to pass around than an error.
        let mut has_memory = native::step(self, function).unwrap_or_else(|| self.run_step(function));
        if !self.scratch.turnover.is_empty() {
            has_memory &= self.apply_turnover().is_ok();
        }
        if self.has_actions() {
            has_memory &= self.run_actions_of_step();
        }
        if has_totals {
            self.close_books_of_step(function);
        }
        self.check_state();
        if has_memory { Ok(()) } else { Err(Error::OutOfMemory) }
    }

    /// Tells whether it had all the memory that it needed.
    #[inline(never)]
    fn run_step(&mut self, function: FunctionId) -> bool {
        let (engine, mut context) = self.engine_and_context();
        engine.step(function, &mut context);
        context.error.is_none()
    }

    /// Whether it runs the code that [`Program::use_native`](crate::Program::use_native) was given, and not the interpreter.
    pub fn is_native(&self) -> bool {
        self.engine.code.is_native()
    }

    /// How many steps have been taken.
    #[inline]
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

    /// A request that only an earlier model could make is too rare to compile for beforehand. The program's own
    /// code, which may be native, takes over again once it has been served.
    #[cold]
    pub(super) fn change_engine(&mut self) -> Result<FunctionId, Error> {
        if self.engine.spare.is_none() {
            let code = self.program.code_for_any_request(self.state.policy);
            self.engine.spare = Some(Boxed::new(Engine::new(code)?)?);
        }
        self.fit_engines()?;
        let mut next = self.engine.spare.take().expect("it has just been made");
        next.forget();
        *next.tier() = *self.engine.tier();
        std::mem::swap(&mut self.engine, &mut *next);
        self.engine.spare = Some(next);
        self.follow_watches()?;
        Ok(self.engine.choose_step(&self.state).expect("this engine allows for the requests"))
    }

    pub(super) fn use_code(&mut self, code: Arc<Code>) -> Result<(), Error> {
        let mut engine = Engine::new(code)?;
        engine.fit(&self.state)?;
        self.scratch.fit_skippers(self.program.compiled(), &engine.code, &self.state)?;
        *engine.tier() = *self.engine.tier();
        self.engine = engine;
        self.follow_watches()
    }
}
