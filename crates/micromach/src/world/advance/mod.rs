//! Catching up on many steps. Stretches in which only steady flows move are skipped in one go.

mod bounds;
mod span;
mod stretch;

use stretch::Stretch;
pub(crate) use stretch::StretchMemory;

use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::events::EventKind;
use crate::graph::Named;
use crate::world::World;

/// A shorter stretch costs more to find than to step through.
const WORTHWHILE: u64 = 32;
/// The most steps between two looks for a stretch.
const LONGEST_WAIT: u64 = 1 << 16;

impl World {
    /// Catches up by `steps` steps, and gives how many it took. The state is always the one that so
    /// many calls of [`World::step`] would give.
    ///
    /// It stops early at an `end`, or once it has used `work`: a step that is really taken costs 1,
    /// and 1 more for each spawned instance; a stretch that is skipped costs 1. Each watched value
    /// reports one change, at the end, and each watched node only the first step in which it acts.
    ///
    /// # Errors
    /// As [`World::step`].
    pub fn advance(&mut self, steps: u64, work: u64) -> Result<u64, Error> {
        self.report_member_changes();
        self.watches.paused = true;
        let first = self.state.step;
        let result = self.catch_up(steps, work);
        self.watches.resume();
        self.report_changes();
        result.map(|()| self.state.step.wrapping_sub(first))
    }

    fn catch_up(&mut self, mut steps: u64, mut work: u64) -> Result<(), Error> {
        // Looks that find nothing come ever more seldom, so a model that cannot skip hardly pays for them.
        let (mut wait, mut until_look) = (1, 0);
        while steps > 0 && work > 0 && self.ended.is_none() {
            if until_look == 0 && steps >= WORTHWHILE {
                let skipped = self.skip(steps);
                wait = if skipped < WORTHWHILE { LONGEST_WAIT.min(2 * wait) } else { 1 };
                (steps, work, until_look) = (steps - skipped, work - u64::from(skipped > 0), wait);
                continue;
            }
            let (rows, queued) =
                (self.state.tables.iter().map(|rows| u64::from(rows.len)).sum(), self.events.queue.len());
            self.step()?;
            if self.events.queue.len() > queued {
                self.hush_those_that_acted(queued);
            }
            (steps, work, until_look) = (steps - 1, work.saturating_sub(rows), until_look.saturating_sub(1));
        }
        Ok(())
    }

    /// Skips as many steps as it can, up to `most`, and gives their number.
    fn skip(&mut self, most: u64) -> u64 {
        let Some(memory) = &mut self.scratch.stretch else { return 0 };
        let model = self.program.compiled();
        let is_heard = !self.events.muted && self.events.queue.len() < self.events.capacity;
        let eval = Eval::new(model, &self.state, Asking::Step, self.memory.get_mut());
        let steps = Stretch::find(eval, memory, |node| is_heard && self.watches.nodes[node], most);
        if steps > 0 {
            memory.skip(model, &mut self.state, steps);
            self.engine.forget();
        }
        steps
    }

    fn hush_those_that_acted(&mut self, first_event: usize) {
        for event in self.events.queue.range(first_event..).filter(|event| event.kind == EventKind::Acted) {
            if let Some(Named::Node(node)) = self.program.compiled().graph.named(event.node.0) {
                self.watches.nodes[node] = false;
            }
        }
    }
}
