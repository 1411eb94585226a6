//! A world's watches, for a copy of it in another process.

use crate::{Error, Node, World};

/// What is watched, with what a reload has taken away and another may bring back.
pub fn watched(world: &World) -> impl Iterator<Item = Node> {
    world.watches.handles()
}

/// Watches these, whether or not the model has them now.
///
/// # Errors
/// [`Error::OutOfMemory`].
pub fn watch_all(world: &mut World, nodes: impl Iterator<Item = Node>) -> Result<(), Error> {
    world.watch_all(nodes)
}
