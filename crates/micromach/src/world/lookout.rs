//! Catching up as far as the step that a tool waits for.

use super::World;
use super::advance::{Stop, WORTHWHILE};
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::graph::{ExprId, NodeId, Span};
use crate::handle::{Argument, Node, Target};
use crate::skip::{self, Claim, Lookout, Outlook};
use crate::state::Row;

/// A world as it stands. It stands for no later state, so claims mean nothing.
struct Present<'a>(&'a mut World);

impl World {
    pub(crate) fn present(&mut self) -> impl Outlook {
        self.memory.get_mut().forget();
        Present(self)
    }

    pub(crate) fn advance_until(
        &mut self,
        steps: u64,
        mut lookout: Option<&mut dyn Lookout>,
        stop: Stop<'_>,
    ) -> Result<(), Error> {
        // A skipped step also saves asking the lookout, which must answer once to know its cost.
        let step_cost = skip::step_cost(&self.engine.code, &self.state);
        let first_cost = step_cost
            + lookout.as_mut().map_or(0, |it| {
                it.is_due(&mut self.present());
                it.cost()
            });
        let last = self.state.step.saturating_add(steps);
        self.scratch.skipper.pace.is_stoppable = stop.is_some();
        self.scratch.skipper.pace.start(last - self.state.step, first_cost);
        let result = self.catch_up_until(last, step_cost, lookout, stop);
        self.scratch.skipper.pace.set_step_cost(first_cost);
        self.scratch.skipper.pace.finish(last - self.state.step);
        self.report_changes();
        result
    }

    fn catch_up_until(
        &mut self,
        last: u64,
        step_cost: u64,
        mut lookout: Option<&mut dyn Lookout>,
        stop: Stop<'_>,
    ) -> Result<(), Error> {
        let mut is_due = self.ended.is_some();
        while self.state.step < last && !is_due {
            let (first, left) = (self.state.step, last - self.state.step);
            let until =
                first + if left < WORTHWHILE { left } else { self.scratch.skipper.pace.wait().min(left) };
            while self.state.step < until && !is_due {
                self.drop_events();
                self.step()?;
                is_due = self.ended.is_some()
                    || !self.faults().is_empty()
                    || lookout.as_mut().is_some_and(|it| it.is_due(&mut self.present()))
                    || stop.is_some_and(|stop| stop(self.work_of_a_step()));
            }
            self.scratch.skipper.pace.set_step_cost(step_cost + lookout.as_ref().map_or(0, |it| it.cost()));
            self.scratch.skipper.pace.note_steps(self.state.step - first);
            if !is_due && last - self.state.step >= WORTHWHILE {
                // With room in the queue, a step that meets a fault is not skipped.
                self.drop_events();
                self.report_member_changes();
                let work = self.most_for_a_look(stop) / 3;
                let used =
                    self.look(last - self.state.step, work, lookout.as_mut().map(|it| &mut **it as _))?;
                is_due = !self.faults().is_empty() || stop.is_some_and(|stop| stop(used));
            }
        }
        Ok(())
    }

    #[inline]
    fn drop_events(&mut self) {
        while self.poll_event().is_some() {}
    }
}

impl Outlook for Present<'_> {
    #[inline]
    fn eval(&mut self) -> Eval<'_> {
        let world = &mut *self.0;
        Eval::resume(world.program.compiled(), &world.state, Asking::BetweenSteps, world.memory.get_mut())
    }

    fn takes_claims(&self) -> bool {
        false
    }

    fn turn_to(&mut self, _: Span) {}

    fn claim(&mut self, _: ExprId, _: Row, _: Claim) {}

    fn refuses(&mut self, node: NodeId, row: Row, arguments: &[Argument]) -> bool {
        let world = &mut *self.0;
        let node = Node(world.program.compiled().graph.nodes[node].handle);
        let answer = world.can_fire_with(Target { node, instance: world.state.instance(row) }, arguments);
        world.memory.get_mut().forget();
        // If memory is lacking, the firing itself will say so.
        !matches!(answer, Ok(None) | Err(Error::OutOfMemory))
    }
}
