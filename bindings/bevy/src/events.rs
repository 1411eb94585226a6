//! What observers hear.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use micromach::{Event, Report};

use crate::EconomyError;

/// An event of the core, whose fields it has too. It is triggered for observers, and written as a message.
#[derive(EntityEvent, Message, Clone, Copy, Debug)]
pub struct EconomyEvent {
    /// The entity of the instance concerned, or else the economy.
    pub entity: Entity,
    /// The economy.
    pub economy: Entity,
    /// What happened.
    pub event: Event,
}

impl Deref for EconomyEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

/// An economy is now [`Running`](crate::Running), and its first instances have their entities.
#[derive(EntityEvent, Clone, Debug)]
pub struct EconomyStarted {
    /// The economy.
    pub entity: Entity,
    /// What changed in its save, if that was made under another model.
    pub report: Report,
}

/// An economy has taken up another model, other overrides or other totals.
#[derive(EntityEvent, Clone, Debug)]
pub struct EconomyReloaded {
    /// The economy.
    pub entity: Entity,
    /// What that did to its state.
    pub report: Report,
}

/// Something was refused, and is logged as an error too. A running economy goes on as it was.
#[derive(EntityEvent, Clone, Debug)]
pub struct EconomyFailed {
    /// The economy, or the entity that had a [`NewInstance`](crate::NewInstance).
    pub entity: Entity,
    /// Why.
    pub error: EconomyError,
}

impl EconomyFailed {
    pub(crate) fn logged(entity: Entity, error: EconomyError) -> Self {
        tracing::error!("{error}");
        Self { entity, error }
    }
}

/// A load, restore, reset or muted replay has changed values without an event for each, so read them again.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct StateReplaced {
    /// The economy.
    pub entity: Entity,
}

/// More happened at once than `Options::event_capacity` holds. Entities, watched values and the `end` are still right.
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct EventsDropped {
    /// The economy.
    pub entity: Entity,
    /// How many events were left out: acts, faults, false assertions, and instances that came and went.
    pub count: u64,
}

/// An economy has made up the time that it was [behind](crate::EconomyClock::behind).
#[derive(EntityEvent, Clone, Copy, Debug)]
pub struct CaughtUp {
    /// The economy.
    pub entity: Entity,
}
