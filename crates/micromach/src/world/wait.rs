//! How long it is until a node can be fired.

use super::World;
use crate::error::Error;
use crate::handle::{Argument, Target};

/// What [`World::steps_until`] finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    /// It can first be fired after so many steps, which is 0 if it can now.
    Steps(u64),
    /// It cannot be fired within so many steps. They are fewer than were asked for only if the work ran out.
    MoreThan(u64),
}

impl World {
    /// Looks up to `steps` steps ahead for the first after which a `user` node could be fired, if the player did nothing.
    /// It changes nothing. `work` is as for [`World::advance`].
    ///
    /// # Errors
    /// Those of [`World::can_fire_with`] and [`World::step`].
    pub fn steps_until(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        steps: u64,
        work: u64,
    ) -> Result<Wait, Error> {
        let (target, most) = (target.into(), steps.min(work));
        self.rehearse(|world| {
            for taken in 0..=most {
                if world.can_fire_with(target, arguments)?.is_none() {
                    return Ok(Wait::Steps(taken));
                }
                world.step()?;
            }
            Ok(Wait::MoreThan(most))
        })
    }
}
