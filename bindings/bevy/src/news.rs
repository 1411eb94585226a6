//! What an economy has yet to tell the game.

use bevy_ecs::entity::Entity;
use bevy_platform::collections::HashMap;
use micromach::{Event, EventKind, Instance, Report, World};

use crate::roll::{Outers, Pools};
use crate::{EconomyError, InstanceOf};

/// Something to tell. It holds all that it needs, as the world may have moved on by the time that it is told.
#[derive(Debug)]
pub(crate) enum Note {
    Event(Event),
    Began(Event, InstanceOf),
    /// Exactly these instances are alive.
    Roll(Vec<InstanceOf>),
    Dropped(u64),
    Started(Report),
    Reloaded(Report),
    Replaced,
    CaughtUp,
    Failed(EconomyError),
}

#[derive(Debug)]
pub(crate) struct News {
    economy: Entity,
    pools: Pools,
    pub(crate) notes: Vec<Note>,
    /// The entity of each instance, as of the notes that have been told.
    pub(crate) entities: HashMap<Instance, Entity>,
    /// The entities that the game has despawned, whose instances have yet to end.
    pub(crate) despawned: Vec<(Entity, InstanceOf)>,
    pub(crate) is_muted: bool,
    /// How many of the world's dropped events have a note.
    dropped: u64,
    /// The world's step when its events were last collected.
    step: u64,
}

impl News {
    pub(crate) fn new(economy: Entity, world: &World) -> Self {
        let (notes, entities, despawned) = Default::default();
        let (pools, step) = (Pools::of(world.program()), world.step_number());
        Self { economy, pools, notes, entities, despawned, is_muted: false, dropped: 0, step }
    }

    /// Empties the core's queue, which has a limit, into the notes, which have none.
    pub(crate) fn collect(&mut self, world: &mut World) {
        let mut outers = Outers::default();
        while let Some(event) = world.poll_event() {
            self.notes.push(match (event.kind, event.instance) {
                (EventKind::Began, Some(instance)) => {
                    let outer = outers.find(world, event.node, instance);
                    Note::Began(
                        event,
                        InstanceOf { economy: self.economy, pool: event.node, instance, outer },
                    )
                }
                _ => Note::Event(event),
            });
        }
        let told = std::mem::replace(&mut self.dropped, world.dropped_events());
        if self.dropped > told {
            self.notes.push(Note::Dropped(self.dropped - told));
        }
        // The game has gone back on the bare world.
        if world.step_number() < std::mem::replace(&mut self.step, world.step_number()) {
            self.note_replaced(world);
        }
    }

    /// For a state that has changed without events.
    pub(crate) fn note_replaced(&mut self, world: &World) {
        (self.dropped, self.step) = (self.dropped.min(world.dropped_events()), world.step_number());
        self.call_roll(world);
        self.notes.push(Note::Replaced);
    }

    /// For another game, in which the same handles stand for other instances.
    pub(crate) fn forget_instances(&mut self) {
        self.dropped = 0;
        self.notes.push(Note::Roll(Vec::new()));
    }

    pub(crate) fn call_roll(&mut self, world: &World) {
        if !self.pools.are_of(world.program()) {
            self.pools = Pools::of(world.program());
        }
        self.notes.push(Note::Roll(self.pools.roll(world, self.economy)));
    }

    /// Whether the entities may differ from the instances with no note to say so. It looks at each pool, and at no
    /// instance.
    pub(crate) fn may_be_amiss(&self, world: &World) -> bool {
        let has_other_count = || self.pools.count(world) != self.entities.len();
        self.notes.is_empty() && (self.is_muted || !self.pools.are_of(world.program()) || has_other_count())
    }
}
