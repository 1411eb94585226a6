//! How many times a node can be fired.

use super::World;
use crate::error::Error;
use crate::handle::{Argument, Target};

/// So many firings that are not taken in bulk are about a second's work.
pub const MOST_SINGLE_FIRINGS: u32 = 10_000_000;

impl World {
    /// How many times a `user` node can be fired now, up to `most`, however the dice fall. It changes nothing.
    ///
    /// Firings that move the same amounts cost as much as a few, however many they are. Others, as at a rising price,
    /// are tried one by one. After ten million of those it counts no further, so the true number may then be higher.
    ///
    /// A world's first call makes room for the others. Those allocate only if the firings would outgrow a reserve.
    ///
    /// ```
    /// # use micromach::{Node, Options, Program, Source, World};
    /// let model = "pool gold at 7000005  pool ore  user action buy { gold -7-> drain  source --> ore }";
    /// let mut world = World::new(&Program::compile(&[Source::new("shop.mm", model)])?, Options::default())?;
    /// assert_eq!(world.count_firings(Node::from_path("buy"), &[], u32::MAX)?, 1_000_000);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        self.try_out(|world| {
            Ok(world.fire_target(target, arguments, most, MOST_SINGLE_FIRINGS.into())?.count)
        })
    }
}
