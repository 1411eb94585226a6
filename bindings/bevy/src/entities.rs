//! Keeps entities and instances in step.
//!
//! Each change of an entity runs the game's observers, which may do anything. So nothing is held across one.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use micromach::{Error, Instance, Node, Target, World as Core};

use crate::news::Note;
use crate::{Contents, Economy, EconomyError, EconomyFailed, InstanceOf, NewInstance, Running, Within};

/// Does the plugin's own bookkeeping, which is no change of the economy.
pub(crate) fn keep<T>(world: &mut World, economy: Entity, work: impl FnOnce(&mut Running) -> T) -> Option<T> {
    Some(work(world.get_mut::<Running>(economy)?.bypass_change_detection()))
}

pub(crate) fn entity_of(world: &World, economy: Entity, instance: Option<Instance>) -> Option<Entity> {
    world.get::<Running>(economy)?.entity(instance?)
}

/// Whether the game has left an instance's entity as it is.
fn stands(world: &World, entity: Entity) -> bool {
    world.get::<InstanceOf>(entity).is_some()
}

/// Gives an instance an entity, or brings the one that it has up to date.
pub(crate) fn show(world: &mut World, it: InstanceOf) {
    match entity_of(world, it.economy, Some(it.instance)) {
        Some(entity) if stands(world, entity) => tie(world, it, entity),
        // The game has despawned it, so the instance is about to end.
        Some(_) => {}
        None if world.get::<Running>(it.economy).is_some() => {
            let entity = world.spawn_empty().id();
            tie(world, it, entity);
        }
        None => {}
    }
}

fn tie(world: &mut World, it: InstanceOf, entity: Entity) {
    let outer = entity_of(world, it.economy, it.outer).filter(|&outer| stands(world, outer));
    let parts = (it, Within(outer.unwrap_or(it.economy)));
    keep(world, it.economy, |running| running.news.entities.insert(it.instance, entity));
    if let Ok(mut entity) = world.get_entity_mut(entity)
        && (entity.get(), entity.get()) != (Some(&parts.0), Some(&parts.1))
    {
        entity.insert(parts);
    }
}

/// Despawns the entities of instances that have ended.
pub(crate) fn despawn(world: &mut World, entities: impl IntoIterator<Item = Entity>) {
    for entity in entities {
        if stands(world, entity) {
            world.despawn(entity);
        }
    }
}

/// Leaves exactly these instances with entities.
pub(crate) fn match_roll(world: &mut World, economy: Entity, roll: Vec<InstanceOf>) {
    let alive: HashSet<_> = roll.iter().map(|it| it.instance).collect();
    let gone = keep(world, economy, |running| {
        running.news.entities.extract_if(|instance, _| !alive.contains(instance)).collect::<Vec<_>>()
    });
    let mut gone = gone.unwrap_or_default();
    // Observers hear of them in the same order in every run.
    gone.sort_unstable();
    despawn(world, gone.into_iter().map(|(_, entity)| entity));
    roll.into_iter().for_each(|it| show(world, it));
}

/// Whether the entities' handles are those of the world as it is, and what is done to that now will stand.
fn is_settled(running: &mut Running) -> bool {
    running.news.notes.is_empty() && !running.world_mut().is_in_transaction()
}

/// Ends the instances whose entities the game has despawned. One that may not end gets a new entity.
pub(crate) fn end_despawned(world: &mut World, economy: Entity) {
    let Some(mut running) = world.get_mut::<Running>(economy) else { return };
    if running.news.despawned.is_empty() || !is_settled(&mut running) {
        return;
    }
    let mut despawned = std::mem::take(&mut running.news.despawned);
    despawned.retain(|&(entity, it)| running.entity(it.instance) == Some(entity));
    let instances: HashSet<_> = despawned.iter().map(|(_, it)| it.instance).collect();
    let mut core = running.world_mut();
    let mut refusals = Vec::new();
    // An inner instance ends with its outer one, or not at all.
    for (_, it) in despawned.iter().filter(|(_, it)| it.outer.is_none_or(|outer| !instances.contains(&outer)))
    {
        match core.despawn(it.instance) {
            Ok(()) | Err(Error::UnknownInstance(_)) => {}
            Err(cause) => refusals.push(EconomyError::refused("end an instance", core.program(), cause)),
        }
    }
    if !refusals.is_empty() {
        let alive: Vec<_> = instances.into_iter().filter(|&instance| core.tag(instance).is_ok()).collect();
        core.call_roll();
        refusals.into_iter().for_each(|error| core.note(Note::Failed(error)));
        alive.iter().for_each(|instance| _ = running.news.entities.remove(instance));
    }
    for (entity, _) in despawned {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<Within>();
        }
    }
}

/// Answers an entity's [`NewInstance`], unless that must wait.
pub(crate) fn begin_asked(world: &mut World, entity: Entity) {
    let Some(within) = world.get::<NewInstance>(entity).map(|asked| asked.within) else { return };
    let outer = world.get::<InstanceOf>(within).copied();
    let economy = outer.map_or(within, |outer| outer.economy);
    let must_wait = match keep(world, economy, is_settled) {
        Some(settled) => !settled,
        None => world.get::<Economy>(within).is_some() || world.get::<NewInstance>(within).is_some(),
    };
    if must_wait {
        return;
    }
    let Some(asked) = world.entity_mut(entity).take::<NewInstance>() else { return };
    match begin(world, entity, &asked, economy, outer.map(|outer| outer.instance)) {
        Ok(it) => take_over(world, it, entity),
        Err(error) => world.trigger(EconomyFailed::logged(entity, error)),
    }
}

fn begin(
    world: &mut World,
    entity: Entity,
    asked: &NewInstance,
    economy: Entity,
    outer: Option<Instance>,
) -> Result<InstanceOf, EconomyError> {
    if stands(world, entity) {
        return Err(EconomyError::Taken(entity));
    }
    let mut running = world.get_mut::<Running>(economy).ok_or(EconomyError::NoPlace(asked.within))?;
    let mut core = running.world_mut();
    let pool = Target { node: Node::from_path(&asked.pool), instance: outer };
    let found =
        find(&core, pool, asked.tag).map_or_else(|| core.spawn_with(pool, asked.tag, &asked.firsts), Ok);
    found
        .and_then(|instance| {
            Ok(InstanceOf { economy, pool: pool.node, instance, outer: core.outer_instance(instance)? })
        })
        .map_err(|cause| {
            EconomyError::refused(&format!("begin one of `{}`", asked.pool), core.program(), cause)
        })
}

fn find(core: &Core, pool: Target, tag: u64) -> Option<Instance> {
    match pool.instance {
        _ if tag == 0 => None,
        None => core.find_tag(pool.node, tag).ok()?,
        Some(_) => core.instances(pool).ok()?.find(|&instance| core.tag(instance) == Ok(tag)),
    }
}

/// Makes this the instance's entity, in place of any other.
fn take_over(world: &mut World, it: InstanceOf, entity: Entity) {
    let former = entity_of(world, it.economy, Some(it.instance));
    tie(world, it, entity);
    let Some(former) = former.filter(|&former| former != entity) else { return };
    let contents = world.get::<Contents>(former).into_iter().flat_map(Contents::iter);
    let inner: Vec<_> = contents.filter_map(|inner| world.get::<InstanceOf>(inner).copied()).collect();
    inner.into_iter().for_each(|inner| show(world, inner));
    despawn(world, [former]);
}
