//! Taking steps.

use super::World;
use crate::error::Error;
use crate::eval::{Asking, Eval};
use crate::reference::{Chooser, Commit, Observer, Seeded, Step};

impl World {
    /// Takes one step. While an `end` is true it does nothing.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if an instance pool outgrew its reserve and the system refused more.
    /// The instances that did not fit have then not begun.
    pub fn step(&mut self) -> Result<(), Error> {
        self.seeded_reference_step(&mut ())
    }

    /// How many steps have been taken.
    pub fn step_number(&self) -> u64 {
        self.state.step
    }

    #[inline(never)]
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
        self.check_state();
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
}
