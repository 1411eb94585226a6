//! Instances
//!
//! `outer` is the instance in which a nested pool lies, or else `MM_NO_INSTANCE`.

use micromach::{Amount, Instance, Node};

use super::*;
use crate::boundary::{Array, Count, Failure, Out, array, briefly, on_world, target};

/// What one pool of a new instance starts with. Give one of the two amounts, and leave the other 0. This struct
/// will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_first {
    /// Such as the handle of `towers.level`.
    pub member: mm_node,
    /// A whole number, or the place of a choice's row.
    pub amount: i64,
    /// Any number. A pool that is not real gets the whole part.
    pub amount_big: mm_big,
}

/// Begins one instance at once, with a tag of the game's own. `instance` is optional. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_spawn(
    world: *mut mm_world,
    pool: mm_node,
    outer: mm_instance,
    tag: u64,
    instance: *mut mm_instance,
) -> mm_status {
    on_world(world, |world| {
        Out::optional(instance).put(world.core.spawn(target(pool, outer), tag)?.to_bits())
    })
}

/// `mm_world_spawn`, with first values for some of the instance's pools in place of their `at`. After a failure
/// nothing has begun. Never allocates, for up to 32 of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_spawn_with(
    world: *mut mm_world,
    pool: mm_node,
    outer: mm_instance,
    tag: u64,
    firsts: *const mm_first,
    count: u32,
    instance: *mut mm_instance,
) -> mm_status {
    on_world(world, |world| {
        let read = |it: mm_first| {
            let amount = match (it.amount, it.amount_big.mantissa == 0.0) {
                (whole, true) => Amount::Whole(whole),
                (0, false) => Amount::Real(mm_big::read(&it.amount_big, "firsts[].amount_big")?),
                _ => return Err(Failure::Invalid("firsts[]", "has both an `amount` and an `amount_big`")),
            };
            Ok((Node::from_bits(it.member), amount))
        };
        let firsts = briefly(array(firsts, count, "firsts")?.map(read))?;
        Out::optional(instance).put(world.core.spawn_with(target(pool, outer), tag, &firsts)?.to_bits())
    })
}

/// Ends an instance at once, with those inside it. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_despawn(world: *mut mm_world, instance: mm_instance) -> mm_status {
    on_world(world, |world| Ok(world.core.despawn(required(instance)?)?))
}

/// Lists a pool's instances, oldest first. A nested pool without its `outer` gives those of every outer
/// instance, in their order. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_instances(
    world: *mut mm_world,
    pool: mm_node,
    outer: mm_instance,
    instances: *mut mm_instance,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let out =
            Array::of_numbers(instances, capacity, stride, Out::required(count, "count")?, "instances")?;
        out.fill(world.core.instances(target(pool, outer))?.map(Instance::to_bits))
    })
}

/// Makes room for `count` instances of an instance pool, or `count` batches in transit through a delay, so
/// that it does not allocate until it has more. A batch is what enters in one step. For a member of an
/// instance pool, `count` is the total over all instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_reserve(world: *mut mm_world, pool: mm_node, count: u32) -> mm_status {
    on_world(world, |world| {
        Ok(world.core.reserve(Node::from_bits(pool), count.unless_negative("count")? as usize)?)
    })
}

/// An instance's tag, which is 0 until the game sets it. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_tag(
    world: *mut mm_world,
    instance: mm_instance,
    tag: *mut u64,
) -> mm_status {
    on_world(world, |world| Out::required(tag, "tag")?.put(world.core.tag(required(instance)?)?))
}

/// Gives an instance a tag, such as an entity's id. It is saved with the instance and comes with its events,
/// and is no part of the state hash. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_set_tag(
    world: *mut mm_world,
    instance: mm_instance,
    tag: u64,
) -> mm_status {
    on_world(world, |world| Ok(world.core.set_tag(required(instance)?, tag)?))
}

/// The first of `mm_world_instances` that has this tag, or `MM_NO_INSTANCE`. It looks through the pool, so to find many,
/// list the instances and read their tags. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_find_tag(
    world: *mut mm_world,
    pool: mm_node,
    tag: u64,
    instance: *mut mm_instance,
) -> mm_status {
    on_world(world, |world| {
        let instance = Out::required(instance, "instance")?;
        instance
            .put(world.core.find_tag(Node::from_bits(pool), tag)?.map_or(MM_NO_INSTANCE, Instance::to_bits))
    })
}

/// An instance's number in its pool: the 3 of `towers[3]`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_instance_number(
    world: *mut mm_world,
    instance: mm_instance,
    number: *mut u64,
) -> mm_status {
    on_world(world, |world| {
        Out::required(number, "number")?.put(world.core.instance_number(required(instance)?)?)
    })
}

/// The instance in which an instance lies, or `MM_NO_INSTANCE`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_outer_instance(
    world: *mut mm_world,
    instance: mm_instance,
    outer: *mut mm_instance,
) -> mm_status {
    on_world(world, |world| {
        let outer = Out::required(outer, "outer")?;
        outer.put(world.core.outer_instance(required(instance)?)?.map_or(MM_NO_INSTANCE, Instance::to_bits))
    })
}

fn required(instance: mm_instance) -> Result<Instance, Failure<'static>> {
    Instance::from_bits(instance).ok_or(Failure::NoInstance)
}
