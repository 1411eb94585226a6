//! The core's world, as a component.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use micromach::{Error, Instance, Report, Target, World as Core};

use crate::Contents;
use crate::news::{News, Note};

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

    /// The core's world, for every call.
    pub fn world_mut(&mut self) -> WorldMut<'_> {
        WorldMut { world: self.world.get_mut().unwrap_or_else(PoisonError::into_inner), news: &mut self.news }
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

/// The core's [`World`](micromach::World), with all its calls. Leave `poll_event` to the plugin.
///
/// The four calls here change the state without events, so the plugin must know of them. Make them on this, and not
/// on a `&mut World` that you have got from it.
#[derive(Debug)]
pub struct WorldMut<'a> {
    world: &'a mut Core,
    news: &'a mut News,
}

impl WorldMut<'_> {
    /// `World::load`. A save is another game, so every instance gets a new entity.
    ///
    /// # Errors
    /// Those of `World::load`.
    pub fn load(&mut self, save: &[u8]) -> Result<Report, Error> {
        self.collect();
        let report = self.world.load(save)?;
        self.news.forget_instances();
        self.news.note_replaced(self.world);
        Ok(report)
    }

    /// `World::restore`. The instances that live both before and after keep their entities.
    ///
    /// # Errors
    /// Those of `World::restore`.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.collect();
        self.world.restore(snapshot)?;
        self.news.note_replaced(self.world);
        Ok(())
    }

    /// `World::reset`. Every instance gets a new entity.
    ///
    /// # Errors
    /// Those of `World::reset`.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        self.collect();
        self.world.reset(seed)?;
        self.news.forget_instances();
        self.news.note_replaced(self.world);
        Ok(())
    }

    /// `World::mute_events`. Entities follow their instances all the same.
    pub fn mute_events(&mut self, muted: bool) {
        self.collect();
        self.world.mute_events(muted);
        if std::mem::replace(&mut self.news.is_muted, muted) && !muted {
            self.news.note_replaced(self.world);
        }
    }

    pub(crate) fn collect(&mut self) {
        self.news.collect(self.world);
    }

    /// Adds a note after the events so far.
    pub(crate) fn note(&mut self, note: Note) {
        self.collect();
        self.news.notes.push(note);
    }

    /// Has the entities matched to the instances, after the events so far.
    pub(crate) fn call_roll(&mut self) {
        self.collect();
        self.news.call_roll(self.world);
    }

    /// Looks for what has changed without an event, if all else has been told.
    pub(crate) fn audit(&mut self) {
        self.collect();
        if self.news.may_be_amiss(self.world) && !self.is_in_transaction() {
            self.news.note_replaced(self.world);
        }
    }

    /// The core tells this only by refusing. Bytes that are no snapshot change nothing either way.
    pub(crate) fn is_in_transaction(&mut self) -> bool {
        self.world.restore(&[]) == Err(Error::InTransaction)
    }
}

impl Deref for WorldMut<'_> {
    type Target = Core;

    fn deref(&self) -> &Core {
        self.world
    }
}

impl DerefMut for WorldMut<'_> {
    fn deref_mut(&mut self) -> &mut Core {
        self.world
    }
}
