//! Catching up on many steps: looks for some to skip, and takes those between.

use crate::error::Error;
use crate::events::EventKind;
use crate::exec::Context;
use crate::graph::Named;
use crate::skip;
use crate::world::{Period, World};

/// With fewer steps to go than this, a look costs more than it can save.
pub(super) const WORTHWHILE: u64 = 32;

/// Where a call can be stopped, a look has so much work, and more for each nanosecond that a step costs.
const STOPPABLE_LOOK: [u64; 2] = [1 << 21, 64];

/// Hears of the work of each step and look, and says whether to give up.
pub type Stop<'a> = Option<&'a dyn Fn(u64) -> bool>;

impl World {
    /// Catches up by `steps` steps, and gives how many it took. The state is always the one that so
    /// many calls of [`World::step`] would give.
    ///
    /// It stops early at an `end`, or once it has used `work`: a step that is really taken costs 1,
    /// and 1 more for each spawned instance. Skipping costs as much for each step that a part of the model takes
    /// by itself, and 1 for 64 draws. Each watched value reports one change, at the end, and each watched node
    /// only the first step in which it acts.
    ///
    /// # Errors
    /// As [`World::step`].
    pub fn advance(&mut self, steps: u64, work: u64) -> Result<u64, Error> {
        self.advance_unless(steps, work, None)
    }

    pub(crate) fn advance_unless(&mut self, steps: u64, work: u64, stop: Stop<'_>) -> Result<u64, Error> {
        self.report_member_changes();
        self.watches.paused = true;
        let (first, step_cost) = (self.state.step, skip::step_cost(&self.engine.code, &self.state));
        self.scratch.skipper.pace.is_stoppable = stop.is_some();
        self.scratch.skipper.pace.start(steps, step_cost);
        let result = self.catch_up(steps, work, stop);
        let taken = self.state.step.wrapping_sub(first);
        self.scratch.skipper.pace.finish(steps - taken);
        self.watches.resume();
        self.report_changes();
        result.map(|()| taken)
    }

    fn catch_up(&mut self, mut steps: u64, mut work: u64, stop: Stop<'_>) -> Result<(), Error> {
        while steps > 0 && work > 0 && self.ended.is_none() {
            let (first, wait) = (self.state.step, self.scratch.skipper.pace.wait());
            work = self.take_steps(if steps < WORTHWHILE { steps } else { wait.min(steps) }, work, stop)?;
            let taken = self.state.step.wrapping_sub(first);
            self.scratch.skipper.pace.note_steps(taken);
            steps -= taken;
            if steps >= WORTHWHILE && work > 0 && self.ended.is_none() {
                let first = self.state.step;
                let used = self.look_within(steps, work.min(self.most_for_a_look(stop)), None)?;
                work = if stop.is_some_and(|stop| stop(used)) { 0 } else { work - used };
                steps -= self.state.step - first;
            }
        }
        Ok(())
    }

    /// A look cannot be stopped, so it is kept short where the call can be.
    pub(super) fn most_for_a_look(&self, stop: Stop<'_>) -> u64 {
        let [least, for_each] = STOPPABLE_LOOK;
        stop.map_or(u64::MAX, |_| {
            least.max(skip::step_cost(&self.engine.code, &self.state).saturating_mul(for_each))
        })
    }

    /// One for the top level, and one for each spawned instance.
    pub(crate) fn work_of_a_step(&self) -> u64 {
        self.state.tables.iter().map(|rows| u64::from(rows.len)).sum()
    }

    /// Takes up to so many steps, and gives the work that is left, which is none once it is stopped.
    pub(super) fn take_steps(&mut self, steps: u64, mut work: u64, stop: Stop<'_>) -> Result<u64, Error> {
        for _ in 0..steps {
            if work == 0 || self.ended.is_some() {
                break;
            }
            let (rows, queued) = (self.work_of_a_step(), self.events.queue.len());
            self.step()?;
            if self.events.queue.len() > queued {
                self.hush_those_that_acted(queued);
            }
            work = if stop.is_some_and(|stop| stop(rows)) { 0 } else { work.saturating_sub(rows) };
        }
        Ok(work)
    }

    /// The same as [`Self::look`], but it leaves enough of `work` for a step.
    pub(super) fn look_within(
        &mut self,
        steps: u64,
        work: u64,
        lookout: Option<&mut dyn skip::Lookout>,
    ) -> Result<u64, Error> {
        // A look may use twice its share.
        Ok(self.look(steps, work / 3, lookout)?.min(work - 1))
    }

    /// Skips as many steps as it can, and gives the work of that.
    pub(super) fn look(
        &mut self,
        steps: u64,
        work: u64,
        lookout: Option<&mut dyn skip::Lookout>,
    ) -> Result<u64, Error> {
        self.fit_scratch()?;
        self.state.keep_all();
        // The totals of the last step are those of one that the world has taken.
        let steps = steps.saturating_sub(self.has_totals().into());
        let (model, scratch) = (self.program.compiled(), &mut self.scratch);
        scratch.skipper.fit_if_outgrown(model, &self.engine.code, &self.state)?;
        let mut context = Context {
            model,
            state: &mut self.state,
            events: &mut self.events,
            turnover: &mut scratch.turnover,
            eval: self.memory.get_mut(),
            watched: self.watches.actors(),
            trace: None,
            error: None,
        };
        let used =
            scratch.skipper.look(&mut self.engine, &mut context, &mut scratch.actions, steps, work, lookout);
        self.post(Period::Running, 1);
        Ok(used)
    }

    fn hush_those_that_acted(&mut self, first_event: usize) {
        for event in self.events.queue.range(first_event..).filter(|event| event.kind == EventKind::Acted) {
            if let Some(Named::Node(node)) = self.program.compiled().graph.named(event.node.0) {
                self.watches.nodes[node] = false;
            }
        }
    }
}
