//! The components of an instance's entity.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use micromach::{Amount, Instance, Node};

use crate::Running;

/// Marks the entity of a spawned instance. The entity is despawned when the instance ends, and despawning it, or
/// removing this, ends the instance.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable, on_remove = note_removal)]
#[non_exhaustive]
pub struct InstanceOf {
    /// The economy's entity.
    pub economy: Entity,
    /// The instance pool.
    pub pool: Node,
    /// The core's handle.
    pub instance: Instance,
    /// The instance that it lies in, if its pool is nested.
    pub outer: Option<Instance>,
}

fn note_removal(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&it) = world.get::<InstanceOf>(entity)
        && let Some(mut running) = world.get_mut::<Running>(it.economy)
        && running.entity(it.instance) == Some(entity)
    {
        running.news.despawned.push((entity, it));
    }
}

/// The entity of the outer instance, or else the economy. It leaves `ChildOf` free for the game's own hierarchy.
#[derive(Component, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Contents)]
pub struct Within(pub(crate) Entity);

impl Within {
    /// That entity.
    pub fn entity(&self) -> Entity {
        self.0
    }
}

/// The entities that are directly [`Within`] this one, in no order. They are despawned with it.
#[derive(Component, Debug)]
#[relationship_target(relationship = Within, linked_spawn)]
pub struct Contents(EntityHashSet);

/// Asks for an instance for an entity of the game's own. It waits until the economy runs, and then gives way to an
/// [`InstanceOf`], or else to an [`EconomyFailed`](crate::EconomyFailed) for this entity.
#[derive(Component, Clone, Debug)]
pub struct NewInstance {
    pub(crate) within: Entity,
    pub(crate) pool: String,
    pub(crate) tag: u64,
    pub(crate) firsts: Vec<(Node, Amount)>,
}

impl NewInstance {
    /// An instance of the pool at this path, within an economy's entity or an outer instance's.
    pub fn new(within: Entity, pool: impl Into<String>) -> Self {
        Self { within, pool: pool.into(), tag: 0, firsts: Vec::new() }
    }

    /// The same with a tag, which is saved. If an instance there has that tag already, as after a load, this entity
    /// takes it over as it is, and the entity that it had is despawned. The tag 0 is none.
    pub fn tagged(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    /// The same with a first value for one of its pools.
    pub fn with(mut self, member: Node, amount: impl Into<Amount>) -> Self {
        self.firsts.push((member, amount.into()));
        self
    }
}
