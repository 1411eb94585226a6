//! Assertions and `end`s.

use super::World;
use crate::events::EventKind;
use crate::inspect::AssertionInfo;
use crate::refusal::{Reason, Refusal};
use crate::state::Row;

impl World {
    /// The `end` that is true, if any; of several, the first written.
    #[inline]
    pub fn ended(&self) -> Option<AssertionInfo<'_>> {
        Some(AssertionInfo::new(&self.program, &self.program.compiled().graph.ends[self.ended?]))
    }

    #[inline]
    pub(super) fn refusal_by_end(&self) -> Option<Refusal> {
        Some(Refusal::new(Reason::Ended, self.program.compiled().graph.ends[self.ended?].handle, None))
    }

    /// What follows a step or a firing.
    #[inline(always)]
    pub(crate) fn check_state(&mut self) {
        self.check_assertions();
        self.report_changes();
        self.check_ends();
    }

    #[inline(always)]
    pub(super) fn check_assertions(&mut self) {
        if !self.program.compiled().graph.assertions.is_empty() {
            // The engine has been refused the room for some rows, and the reference needs none.
            if self.scratch.turnover.outgrown {
                return self.check_assertions_by_reference();
            }
            let (engine, mut context) = self.engine_and_context();
            engine.check_assertions(&mut context);
        }
    }

    /// What follows any change of the state, once the watches have heard of it.
    #[inline(always)]
    pub(super) fn check_ends(&mut self) {
        if !self.program.compiled().graph.ends.is_empty() {
            let end = self.find_end();
            self.reach_end(end);
        }
    }

    #[inline(always)]
    pub(super) fn find_end(&mut self) -> Option<usize> {
        if self.scratch.turnover.outgrown {
            return self.find_end_by_reference();
        }
        let (engine, mut context) = self.engine_and_context();
        engine.find_end(&mut context)
    }

    #[inline]
    pub(super) fn reach_end(&mut self, end: Option<usize>) {
        let before = std::mem::replace(&mut self.ended, end);
        if let Some(end) = end.filter(|_| end != before) {
            let handle = self.program.compiled().graph.ends[end].handle;
            self.events.push(EventKind::EndReached, handle, &self.state, Row::TOP);
        }
    }

    /// Catches up, in silence, with a state that was put in place from outside.
    pub(crate) fn rebase(&mut self) {
        self.engine.forget();
        self.rebase_watches();
        self.ended = self.find_end_by_reference();
    }
}
