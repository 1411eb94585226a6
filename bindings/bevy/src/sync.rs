//! Tells the game what has happened.

use bevy_ecs::prelude::*;
use micromach::{Event, EventKind};

use crate::entities::{self, keep};
use crate::news::Note;
use crate::{
    CaughtUp, EconomyEvent, EconomyFailed, EconomyReloaded, EconomyStarted, EventsDropped, NewInstance,
    Running, StateReplaced,
};

/// It makes a fixed number of passes, so an observer that answers each event with another cannot hold up the frame.
pub(crate) fn sync(
    world: &mut World,
    economies: &mut QueryState<Entity, With<Running>>,
    askers: &mut QueryState<Entity, With<NewInstance>>,
) {
    let economies: Vec<_> = economies.iter(world).collect();
    for &economy in &economies {
        tell(world, economy);
        entities::end_despawned(world, economy);
        tell(world, economy);
    }
    let mut askers: Vec<_> = askers.iter(world).collect();
    // An inner instance may be asked for before its outer one.
    loop {
        let count = askers.len();
        askers.retain(|&entity| {
            entities::begin_asked(world, entity);
            world.get::<NewInstance>(entity).is_some()
        });
        if askers.len() == count {
            break;
        }
    }
    for economy in economies {
        tell(world, economy);
        keep(world, economy, |running| running.world_mut().close_gap());
        tell(world, economy);
    }
}

fn tell(world: &mut World, economy: Entity) {
    let notes = keep(world, economy, |running| {
        running.world_mut().collect();
        std::mem::take(&mut running.news.notes)
    });
    // An outer entity takes the inner ones with it, so all wait until each has had its event.
    let mut ended = Vec::new();
    for note in notes.into_iter().flatten() {
        if !matches!(note, Note::Event(_) | Note::Began(..)) {
            entities::despawn(world, ended.drain(..));
        }
        let entity = economy;
        match note {
            Note::Event(event) => {
                announce(world, economy, event);
                if let (EventKind::Ended, Some(instance)) = (event.kind, event.instance) {
                    ended.extend(keep(world, economy, |it| it.news.entities.remove(&instance)).flatten());
                }
            }
            Note::Began(event, instance) => {
                entities::show(world, instance);
                announce(world, economy, event);
            }
            Note::Roll(roll) => entities::match_roll(world, economy, roll),
            Note::Dropped(count) => {
                tracing::warn!("{count} events did not fit in the economy's `Options::event_capacity`");
                world.trigger(EventsDropped { entity, count });
            }
            Note::Started(report) => world.trigger(EconomyStarted { entity, report }),
            Note::Reloaded(report) => world.trigger(EconomyReloaded { entity, report }),
            Note::Replaced => world.trigger(StateReplaced { entity }),
            Note::CaughtUp => world.trigger(CaughtUp { entity }),
            Note::Failed(error) => world.trigger(EconomyFailed::logged(entity, error)),
        }
        // What an observer asked for is done before the next event.
        world.flush();
    }
    entities::despawn(world, ended);
}

fn announce(world: &mut World, economy: Entity, event: Event) {
    let entity = entities::entity_of(world, economy, event.instance).unwrap_or(economy);
    let event = EconomyEvent { entity, economy, event };
    world.write_message(event);
    world.trigger(event);
}
