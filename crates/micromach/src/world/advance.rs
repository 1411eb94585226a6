//! Catching up on many steps: looks for some to skip, and takes those between.

use crate::error::Error;
use crate::events::EventKind;
use crate::exec::Context;
use crate::graph::Named;
use crate::skip;
use crate::world::{Period, World};

/// With fewer steps to go than this, a look costs more than it can save.
pub(super) const WORTHWHILE: u64 = 32;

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
        self.report_member_changes();
        self.watches.paused = true;
        let (first, step_cost) = (self.state.step, skip::step_cost(&self.engine.code, &self.state));
        self.scratch.skipper.pace.start(steps, step_cost);
        let result = self.catch_up(steps, work);
        let taken = self.state.step.wrapping_sub(first);
        self.scratch.skipper.pace.finish(steps - taken);
        self.watches.resume();
        self.report_changes();
        result.map(|()| taken)
    }

    fn catch_up(&mut self, mut steps: u64, mut work: u64) -> Result<(), Error> {
        while steps > 0 && work > 0 && self.ended.is_none() {
            let (first, wait) = (self.state.step, self.scratch.skipper.pace.wait());
            work = self.take_steps(if steps < WORTHWHILE { steps } else { wait.min(steps) }, work)?;
            let taken = self.state.step.wrapping_sub(first);
            self.scratch.skipper.pace.note_steps(taken);
            steps -= taken;
            if steps >= WORTHWHILE && work > 0 && self.ended.is_none() {
                let first = self.state.step;
                work -= self.look_within(steps, work, None)?;
                steps -= self.state.step - first;
            }
        }
        Ok(())
    }

    /// Takes up to so many steps, and gives the work that is left.
    pub(super) fn take_steps(&mut self, steps: u64, mut work: u64) -> Result<u64, Error> {
        for _ in 0..steps {
            if work == 0 || self.ended.is_some() {
                break;
            }
            let (rows, queued) =
                (self.state.tables.iter().map(|rows| u64::from(rows.len)).sum(), self.events.queue.len());
            self.step()?;
            if self.events.queue.len() > queued {
                self.hush_those_that_acted(queued);
            }
            work = work.saturating_sub(rows);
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
