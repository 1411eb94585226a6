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
    /// Whether events have been muted since the game was last told to read the state again.
    pub(crate) has_gap: bool,
    /// How many of the world's dropped events have a note.
    dropped: u64,
}

impl News {
    pub(crate) fn new(economy: Entity, world: &World) -> Self {
        let (notes, entities, despawned) = Default::default();
        let pools = Pools::of(world.program());
        Self { economy, pools, notes, entities, despawned, is_muted: false, has_gap: false, dropped: 0 }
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
    }

    /// For a state that has changed without events.
    pub(crate) fn note_replaced(&mut self, world: &World) {
        self.has_gap = self.is_muted;
        self.call_roll(world);
        self.notes.push(Note::Replaced);
    }

    /// The same, when the core has also emptied its queue and counts dropped events anew.
    pub(crate) fn note_emptied(&mut self, world: &World) {
        self.dropped = 0;
        self.note_replaced(world);
    }

    /// For another game, in which the same handles stand for other instances.
    pub(crate) fn note_other_game(&mut self, world: &World) {
        self.notes.push(Note::Roll(Vec::new()));
        self.note_emptied(world);
    }

    pub(crate) fn note_reloaded(&mut self, world: &mut World, report: Report) {
        self.pools = Pools::of(world.program());
        self.collect(world);
        // A pool that has only been renamed has no event.
        self.call_roll(world);
        self.notes.push(Note::Reloaded(report));
    }

    pub(crate) fn call_roll(&mut self, world: &World) {
        self.notes.push(Note::Roll(self.pools.roll(world, self.economy)));
    }
}
