//! Makes a firing, and in the same stride those after it that are sure to do the same.

use super::World;
use crate::action::{Done, Errand};
use crate::compile::ActorId;
use crate::error::Error;
use crate::graph::NodeId;
use crate::handle::Argument;
use crate::reference::Timeless;
use crate::refusal::Refusal;
use crate::state::Row;

/// With fewer firings than this, a stride costs more than it saves.
pub(super) const WORTHWHILE: u32 = 16;

/// What has come of an attempt at a stride.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    /// It has taken so many firings, which is 1 if it has failed.
    Took(u32),
    /// It has taken one firing of an action, and the next may begin a stride.
    Measured,
}

/// What a world had before a firing, of all that a stride must go on adding to.
struct Before {
    waves: u64,
    dropped: u64,
}

impl World {
    /// Makes one firing, unless that is refused, or from `fewest` to `most` of them. The checks after the last are left
    /// to the caller. `last` is what has come of the firing before.
    #[inline(never)]
    pub(super) fn fire_in_stride(
        &mut self,
        (actor, row, arguments): (ActorId, Row, &[Argument]),
        [fewest, most]: [u32; 2],
        last: Attempt,
    ) -> (Result<Option<Refusal>, Error>, Attempt) {
        if let refusal @ Some(_) = self.refusal_by_end() {
            return (Ok(refusal), Attempt::Took(1));
        }
        let before = Before { waves: self.state.waves, dropped: self.events.dropped };
        let (queued, faults) = (self.events.queue.len(), self.events.faults.take());
        let (action, is_measured) = (self.action_of(actor), last == Attempt::Measured);
        let (outcome, is_foreseen) = match action {
            Some(action) => self.probe_action((action, row, arguments), most, is_measured),
            None => self.probe_node(actor, row, most),
        };
        // A fault may be told in a later firing, though this one's was taken for the last event again.
        let may_tell = !self.events.faults.get().is_empty() && !self.events.muted && self.events.has_room();
        self.events.report(faults);
        let attempt = if !is_foreseen || outcome != Ok(None) || may_tell || self.events.queue.len() > queued {
            Attempt::Took(1)
        } else if action.is_none() || is_measured {
            Attempt::Took(self.take_stride(fewest, before))
        } else if self.scratch.stride.foresee_action(self.program.compiled(), &self.state, fewest) {
            Attempt::Measured
        } else {
            Attempt::Took(1)
        };
        (outcome, attempt)
    }

    /// These two make a firing, and tell whether the stride knows all that it did.
    fn probe_node(&mut self, actor: ActorId, row: Row, most: u32) -> (Result<Option<Refusal>, Error>, bool) {
        let (model, locals) = (self.program.compiled(), &self.memory.get_mut().locals);
        let is_foreseen = self.scratch.stride.foresee_node(model, &self.state, locals, (actor, row), most);
        // A jammed gate tries again in every wave.
        (self.fire_once(actor, row), is_foreseen && !self.engine.may_be_jammed)
    }

    fn probe_action(
        &mut self,
        (action, row, arguments): (NodeId, Row, &[Argument]),
        most: u32,
        is_measured: bool,
    ) -> (Result<Option<Refusal>, Error>, bool) {
        let (mut stride, mut dice) = (std::mem::take(&mut self.scratch.stride), Timeless(self.state.seed));
        let (engine, runner) = self.engine_and_runner(&mut dice, None);
        let probe = match is_measured {
            true => stride.follow(runner.model, engine),
            false => stride.measure(runner.model, engine, runner.state, most - 1),
        };
        let done @ Done { has_asked, has_moved_rows, .. } =
            runner.with(probe).run(Errand::Fire(action, row, arguments));
        self.scratch.stride = stride;
        let done = self.follow_actions(done);
        (self.finish_firing(done), !has_asked && !has_moved_rows)
    }

    fn take_stride(&mut self, fewest: u32, before: Before) -> u32 {
        let (model, locals) = (self.program.compiled(), &self.memory.get_mut().locals);
        let (state, events, stride) = (&mut self.state, &mut self.events, &mut self.scratch.stride);
        // Those that the firing has no bearing on may be in a crowd, which a stride must not pay for.
        let (graph, engine) = (&model.graph, &self.engine);
        let ends = graph.ends.iter().filter(|_| !engine.are_ends_fresh());
        let assertions = graph.assertions.iter().filter(|it| !engine.are_assertions_fresh(it.table));
        let checks = ends.map(|it| (it, false)).chain(assertions.map(|it| (it, true)));
        stride.keep_checks(model, state, locals, checks, events.muted);
        let firings = stride.take(model, state, fewest);
        for (count, before) in [(&mut state.waves, before.waves), (&mut events.dropped, before.dropped)] {
            *count = before.wrapping_add(count.wrapping_sub(before).wrapping_mul(firings.into()));
        }
        firings
    }
}
