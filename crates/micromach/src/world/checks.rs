//! Assertions and `end`s.

use super::World;
use crate::eval::{Asking, Eval};
use crate::events::EventKind;
use crate::inspect::AssertionInfo;
use crate::number::Faults;
use crate::state::Row;

impl World {
    /// The `end` that is true, if any; of several, the first written.
    pub fn ended(&self) -> Option<AssertionInfo<'_>> {
        Some(AssertionInfo::new(&self.program, &self.program.compiled().graph.ends[self.ended?]))
    }

    /// What follows a step or a firing.
    #[inline(always)]
    pub(crate) fn check_state(&mut self) {
        if !self.program.compiled().graph.assertions.is_empty() {
            self.check_assertions();
        }
        self.note_change();
    }

    /// What follows any change of the state.
    #[inline(always)]
    pub(crate) fn note_change(&mut self) {
        self.report_changes();
        if !self.program.compiled().graph.ends.is_empty() {
            let before = self.ended;
            self.find_end();
            if let Some(end) = self.ended.filter(|_| self.ended != before) {
                let handle = self.program.compiled().graph.ends[end].handle;
                self.events.push(EventKind::EndReached, handle, &self.state, Row::TOP);
            }
        }
    }

    /// Catches up, in silence, with a state that was put in place from outside.
    pub(crate) fn rebase(&mut self) {
        self.rebase_watches();
        self.find_end();
    }

    #[inline(never)]
    fn find_end(&mut self) {
        let model = self.program.compiled();
        let mut eval = Eval::new(model, &self.state, Asking::BetweenSteps, self.memory.get_mut());
        self.ended = model.graph.ends.iter().position(|end| {
            let (is_true, faults) = eval.is_true(end.test, Row::TOP);
            self.events.fault(faults, end.handle, &self.state, Row::TOP);
            is_true
        });
    }

    #[inline(never)]
    fn check_assertions(&mut self) {
        let (model, state) = (self.program.compiled(), &self.state);
        let mut eval = Eval::new(model, state, Asking::BetweenSteps, self.memory.get_mut());
        for (id, assertion) in model.graph.assertions.entries() {
            for row in state.rows(assertion.table) {
                let (holds, faults) = eval.is_true(assertion.test, row);
                self.events.fault(faults, assertion.handle, state, row);
                if !holds {
                    self.events.report(Faults::ASSERTION);
                    self.events.push(
                        EventKind::AssertionFailed { nth: model.namesakes[id] },
                        assertion.handle,
                        state,
                        row,
                    );
                }
            }
        }
    }
}
