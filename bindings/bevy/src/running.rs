//! The core's world, as a component.

use std::sync::{Mutex, PoisonError};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use micromach::{Error, Instance, Target, World as Core};

use crate::news::News;
use crate::{Contents, WorldMut};

/// The state of an [`Economy`](crate::Economy) that has started. A query for it matches no other.
#[derive(Component, Debug)]
#[component(on_remove = despawn_contents)]
pub struct Running {
    /// A component must be `Sync`, and the core's world is not.
    world: Mutex<Core>,
    pub(crate) news: News,
}

impl Running {
    pub(crate) fn new(economy: Entity, world: Core) -> Self {
        Self { news: News::new(economy, &world), world: Mutex::new(world) }
    }

    /// The core's world, to change it.
    pub fn world_mut(&mut self) -> WorldMut<'_> {
        WorldMut::new(self.world.get_mut().unwrap_or_else(PoisonError::into_inner), &mut self.news)
    }

    /// Reads the core's world from a shared borrow. Readers take turns, so `read` must not call on this economy again.
    pub fn read<T>(&self, read: impl FnOnce(&Core) -> T) -> T {
        read(&self.world.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Short for reading `World::get`.
    ///
    /// # Errors
    /// Those of `World::get`.
    pub fn get(&self, target: impl Into<Target>) -> Result<i64, Error> {
        self.read(|world| world.get(target))
    }

    /// An instance's entity. One that your own call has begun gets it in the next of the
    /// [`EconomySystems`](crate::EconomySystems).
    pub fn entity(&self, instance: Instance) -> Option<Entity> {
        self.news.entities.get(&instance).copied()
    }
}

fn despawn_contents(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).queue_silenced(|mut economy: EntityWorldMut| {
        economy.despawn_related::<Contents>();
    });
}
