//! How many times a node can be fired.

use super::World;
use crate::error::Error;
use crate::handle::{Argument, Target};

impl World {
    /// How many times a `user` node can be fired now, up to `most`, however the dice fall. It changes nothing.
    ///
    /// # Errors
    /// Those of [`World::fire_with`].
    pub fn count_firings(
        &mut self,
        target: impl Into<Target>,
        arguments: &[Argument],
        most: u32,
    ) -> Result<u32, Error> {
        let target = target.into();
        if self.may_roll(self.resolve_fired(target, arguments)?.0) {
            return self.count_sure_firings(target, arguments, most);
        }
        self.rehearse(|world| Ok(world.fire_with(target, arguments, most)?.count))
    }
}
