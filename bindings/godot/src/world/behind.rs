//! The steps that an economy has yet to catch up. They are income, so a save holds them.

use std::sync::atomic::Ordering::SeqCst;

use godot::prelude::*;
use micromach::tooling::storage::{number_in_save, save_with_number};
use micromach::{Error, World};

use super::MicromachWorld;
use super::calls::count;

const SECTION: [u8; 4] = *b"OWED";

#[godot_api(secondary)]
impl MicromachWorld {
    /// For subclasses: the steps that are left to catch up. It does not wait for another thread.
    #[func]
    fn _get_steps_behind(&self) -> i64 {
        self.steps_behind.load(SeqCst)
    }

    /// For subclasses, in a turn.
    #[func]
    fn _set_steps_behind(&self, steps: i64) {
        self.steps_behind.store(steps, SeqCst);
    }

    /// For subclasses: `advance` by the steps that are left. They are counted off before any handler can save.
    #[func]
    fn _work_off_steps(&self, work: i64) -> i64 {
        let taken = self.change(|game| {
            let (behind, before) = (self._get_steps_behind(), game.world.step_number());
            let result = game.world.advance(count("steps_behind", behind)?, count("work", work)?);
            // An advance that fails may have taken steps too.
            let taken = (game.world.step_number() - before).cast_signed();
            self._set_steps_behind(if game.world.ended().is_some() { 0 } else { behind - taken });
            Ok(result.map(|_| taken)?)
        });
        taken.unwrap_or_default()
    }
}

impl MicromachWorld {
    pub(super) fn save_with_steps_behind(&self, world: &World) -> Result<Vec<u8>, Error> {
        match self._get_steps_behind() {
            0 => world.save(),
            steps => save_with_number(world.save()?, SECTION, steps.cast_unsigned()),
        }
    }
}

pub fn steps_behind_in(save: &[u8]) -> Result<i64, Error> {
    let steps = number_in_save(save, SECTION)?.unwrap_or_default();
    steps.try_into().map_err(|_| Error::DamagedSave("it is too many steps behind"))
}
