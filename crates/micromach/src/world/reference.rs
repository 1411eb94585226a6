//! Steps, firings and checks by the reference, for the tools that watch or steer them and for the engine's tests.

use super::World;
use super::fire::MOST_WAVES;
use crate::action::Errand;
use crate::compile::ActorId;
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::events::EventKind;
use crate::handle::{Argument, Target};
use crate::number::Faults;
use crate::reference::{Chooser, Commit, Observer, Seeded, Step};
use crate::refusal::{Firing, Refusal};
use crate::state::Row;

/// The two parts of a wave that need a chooser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// From the turns to the triggers, which fill the ledger.
    Turns,
    /// The actions, if any is asked.
    Actions,
}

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
        run(&mut self.begin_by_reference(Asking::Step, chooser, observer));
        let result = self.commit_by_reference(Asking::Step);
        let result =
            result.and(self.run_actions_by_reference(Errand::Due(Asking::Step), chooser, observer).map(drop));
        self.check_by_reference();
        result
    }

    pub(crate) fn begin_by_reference<'a, C: Chooser, O: Observer>(
        &'a mut self,
        asking: Asking,
        chooser: &'a mut C,
        observer: &'a mut O,
    ) -> Step<'a, C, O> {
        let eval = Eval::new(self.program.compiled(), &self.state, asking, self.memory.get_mut());
        Step::new(eval, &mut self.scratch.ledger, chooser, observer)
    }

    pub(crate) fn commit_by_reference(&mut self, asking: Asking) -> Result<(), Error> {
        self.engine.forget();
        self.state.keep_all();
        self.take_requests_for_actions(asking);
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
        arguments: &[Argument],
        times: u32,
        observer: &mut impl Observer,
    ) -> Result<Firing, Error> {
        let (actor, mut row) = self.resolve_fired(target, arguments)?;
        self.fit_ledger()?;
        self.state.keep_all();
        for count in 0..times {
            if count > 0 {
                row = match self.resolve_again(target, arguments, count) {
                    Ok(row) => row,
                    Err(refused) => return Ok(refused),
                };
            }
            let (action, mut chooser) = (self.action_of(actor), Seeded::now(&self.state));
            let refusal = match (self.refusal_by_end(), action) {
                (None, Some(action)) => self.run_actions_by_reference(
                    Errand::Fire(action, row, arguments),
                    &mut chooser,
                    observer,
                )?,
                (None, None) => self.try_first_turn(actor, row),
                (ended, _) => ended,
            };
            if refusal.is_some() {
                return Ok(Firing { count, refusal });
            }
            self.run_waves(action.is_none().then_some((actor, row)), |world, stage| {
                let mut chooser = Seeded::now(&world.state);
                match stage {
                    Stage::Turns => world.begin_by_reference(Asking::Wave, &mut chooser, observer).run(),
                    Stage::Actions => {
                        world.run_actions_by_reference(Errand::Due(Asking::Wave), &mut chooser, observer)?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(Firing { count: times, refusal: None })
    }

    fn try_first_turn(&mut self, actor: ActorId, row: Row) -> Option<Refusal> {
        let mut chooser = Seeded::at(&self.state, self.state.step, self.state.waves.wrapping_add(1));
        self.scratch.ledger.wake(self.program.compiled(), &mut self.state, actor, row);
        let refusal = self.begin_by_reference(Asking::Wave, &mut chooser, &mut ()).refusal(actor, row);
        self.scratch.ledger.put_to_sleep(self.program.compiled(), &mut self.state);
        self.scratch.ledger.clear();
        refusal
    }

    /// Takes the waves of a firing that is not refused. `first` is the fired node, unless that is an action and has run.
    pub(crate) fn run_waves(
        &mut self,
        first: Option<(ActorId, Row)>,
        mut run: impl FnMut(&mut Self, Stage) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some((actor, row)) = first {
            self.scratch.ledger.wake(self.program.compiled(), &mut self.state, actor, row);
        }
        let (mut waves, mut result) = (u32::from(first.is_none()), Ok(()));
        while waves < MOST_WAVES && !self.scratch.ledger.woken.is_empty() && result.is_ok() {
            waves += 1;
            self.state.waves = self.state.waves.wrapping_add(1);
            result = run(self, Stage::Turns).and(self.commit_by_reference(Asking::Wave));
            if self.scratch.actions.any_is_due() {
                result = result.and(run(self, Stage::Actions));
            }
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
        self.check_assertions_by_reference();
        self.report_changes();
        let end = self.find_end_by_reference();
        self.reach_end(end);
    }

    pub(super) fn check_assertions_by_reference(&mut self) {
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
