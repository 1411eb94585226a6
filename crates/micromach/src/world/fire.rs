//! Firing a `user` node between steps.

use super::World;
use crate::compile::ActorId;
use crate::error::Error;
use crate::eval::Asking;
use crate::handle::Target;
use crate::reference::{Chooser, Observer, Seeded};
use crate::refusal::{Firing, Reason, Refusal};
use crate::state::Row;

/// After so many waves, those still triggered wait for the next step.
const MOST_WAVES: u32 = 64;

impl World {
    /// Fires a `user` node up to `times` times, at once. A refusal is a result, and changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`], and those of [`World::step`].
    pub fn fire(&mut self, target: impl Into<Target>, times: u32) -> Result<Firing, Error> {
        self.fire_observed(target.into(), times, &mut ())
    }

    /// Why firing a `user` node would be refused now, or `None` if it would fire. It changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`].
    pub fn can_fire(&mut self, target: impl Into<Target>) -> Result<Option<Refusal>, Error> {
        let (actor, row) = self.resolve_user(target.into())?;
        self.fit_ledger()?;
        let mut chooser = Seeded::at(&self.state, self.state.step, self.state.waves.wrapping_add(1));
        let refusal = self.try_first_turn(actor, row, &mut chooser);
        self.scratch.ledger.put_to_sleep(self.program.compiled(), &mut self.state);
        self.scratch.ledger.clear();
        Ok(refusal)
    }

    pub(crate) fn fire_observed(
        &mut self,
        target: Target,
        times: u32,
        observer: &mut impl Observer,
    ) -> Result<Firing, Error> {
        self.resolve_user(target)?;
        for count in 0..times {
            let refusal = match self.can_fire(target) {
                // An earlier firing has ended the instance.
                Err(Error::UnknownInstance(_)) => {
                    Some(Refusal::new(Reason::NothingToMove, target.node.0, target.instance))
                }
                other => other?,
            };
            if refusal.is_some() {
                return Ok(Firing { count, refusal });
            }
            let (actor, row) = self.resolve_user(target)?;
            self.run_waves(actor, row, |world| {
                world.begin(Asking::Wave, &mut Seeded::now(&world.state), observer).run();
            })?;
        }
        Ok(Firing { count: times, refusal: None })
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
        self.check_state();
        result
    }

    fn try_first_turn(&mut self, actor: ActorId, row: Row, chooser: &mut impl Chooser) -> Option<Refusal> {
        let model = self.program.compiled();
        if let Some(end) = self.ended {
            return Some(Refusal::new(Reason::Ended, model.graph.ends[end].handle, None));
        }
        self.scratch.ledger.wake(model, &mut self.state, actor, row);
        self.begin(Asking::Wave, chooser, &mut ()).refusal(actor, row)
    }
}
