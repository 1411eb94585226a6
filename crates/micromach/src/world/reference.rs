//! Steps, firings and checks by the reference, for the tools that watch or steer them and for the engine's tests.

use super::World;
use super::fire::{MOST_WAVES, cut_short_by_ending};
use crate::compile::ActorId;
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::events::EventKind;
use crate::handle::Target;
use crate::number::Faults;
use crate::reference::{Chooser, Commit, Observer, Seeded, Step};
use crate::refusal::{Firing, Refusal};
use crate::state::Row;

impl World {
    pub(crate) fn seeded_reference_step(&mut self, observer: &mut impl Observer) -> Result<(), Error> {
        let mut chooser = Seeded::at(&self.state, self.state.step.wrapping_add(1), 0);
        self.reference_step(&mut chooser, observer, |step| step.run())
    }

    /// Takes a step whose turns `run` drives.
    pub(crate) fn reference_step<C: Chooser, O: Observer>(
        &mut self,
        chooser: &mut C,
        observer: &mut O,
        run: impl FnOnce(&mut Step<'_, C, O>),
    ) -> Result<(), Error> {
        if self.ended.is_some() {
            return Ok(());
        }
        self.fit_ledger()?;
        self.report_member_changes();
        (self.state.step, self.state.waves) = (self.state.step.wrapping_add(1), 0);
        run(&mut self.begin(Asking::Step, chooser, observer));
        let result = self.commit(Asking::Step);
        self.check_by_reference();
        result
    }

    pub(crate) fn begin<'a, C: Chooser, O: Observer>(
        &'a mut self,
        asking: Asking,
        chooser: &'a mut C,
        observer: &'a mut O,
    ) -> Step<'a, C, O> {
        let eval = Eval::new(self.program.compiled(), &self.state, asking, self.memory.get_mut());
        Step::new(eval, &mut self.scratch.ledger, chooser, observer)
    }

    pub(crate) fn commit(&mut self, asking: Asking) -> Result<(), Error> {
        self.engine.forget();
        let commit = Commit {
            model: self.program.compiled(),
            state: &mut self.state,
            ledger: &mut self.scratch.ledger,
            turnover: &mut self.scratch.turnover,
            memory: self.memory.get_mut(),
            events: &mut self.events,
            watched: &self.watches.nodes,
            asking,
        };
        commit.run().and(self.fit_scratch())
    }

    pub(crate) fn fire_observed(
        &mut self,
        target: Target,
        times: u32,
        observer: &mut impl Observer,
    ) -> Result<Firing, Error> {
        self.resolve_user(target)?;
        self.fit_ledger()?;
        for count in 0..times {
            // An earlier firing may have ended the instance.
            let Ok((actor, row)) = self.resolve_user(target) else {
                return Ok(cut_short_by_ending(target, count));
            };
            if let refusal @ Some(_) = self.refusal_by_end().or_else(|| self.try_first_turn(actor, row)) {
                return Ok(Firing { count, refusal });
            }
            self.run_waves(actor, row, |world| {
                world.begin(Asking::Wave, &mut Seeded::now(&world.state), observer).run();
            })?;
        }
        Ok(Firing { count: times, refusal: None })
    }

    fn try_first_turn(&mut self, actor: ActorId, row: Row) -> Option<Refusal> {
        let mut chooser = Seeded::at(&self.state, self.state.step, self.state.waves.wrapping_add(1));
        self.scratch.ledger.wake(self.program.compiled(), &mut self.state, actor, row);
        let refusal = self.begin(Asking::Wave, &mut chooser, &mut ()).refusal(actor, row);
        self.scratch.ledger.put_to_sleep(self.program.compiled(), &mut self.state);
        self.scratch.ledger.clear();
        refusal
    }

    /// Takes the waves of a firing that is not refused. `run_wave` fills the ledger of each.
    pub(crate) fn run_waves(
        &mut self,
        actor: ActorId,
        row: Row,
        mut run_wave: impl FnMut(&mut Self),
    ) -> Result<(), Error> {
        self.scratch.ledger.wake(self.program.compiled(), &mut self.state, actor, row);
        let (mut waves, mut result) = (0, Ok(()));
        while waves < MOST_WAVES && !self.scratch.ledger.woken.is_empty() && result.is_ok() {
            waves += 1;
            self.state.waves = self.state.waves.wrapping_add(1);
            run_wave(self);
            result = self.commit(Asking::Wave);
        }
        let model = self.program.compiled();
        for &(actor, row) in &self.scratch.ledger.woken {
            self.state.set_flag(row, model.layout.requested[actor], true);
        }
        self.scratch.ledger.put_to_sleep(model, &mut self.state);
        self.check_by_reference();
        result
    }

    fn check_by_reference(&mut self) {
        let (model, state) = (self.program.compiled(), &self.state);
        let mut eval = Eval::new(model, state, Asking::BetweenSteps, self.memory.get_mut());
        for (id, assertion) in model.graph.assertions.entries() {
            for row in state.rows(assertion.table) {
                let (holds, faults) = eval.is_true(assertion.test, row);
                self.events.fault(faults, assertion.handle, state, row);
                if !holds {
                    let kind = EventKind::AssertionFailed { nth: model.namesakes[id] };
                    self.events.report(Faults::ASSERTION);
                    self.events.push(kind, assertion.handle, state, row);
                }
            }
        }
        self.report_changes();
        let end = self.find_end_by_reference();
        self.reach_end(end);
    }

    pub(super) fn find_end_by_reference(&mut self) -> Option<usize> {
        let model = self.program.compiled();
        let mut eval = Eval::new(model, &self.state, Asking::BetweenSteps, self.memory.get_mut());
        model.graph.ends.iter().position(|end| {
            let (is_true, faults) = eval.is_true(end.test, Row::TOP);
            self.events.fault(faults, end.handle, &self.state, Row::TOP);
            is_true
        })
    }
}
