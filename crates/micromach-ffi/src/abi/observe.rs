//! Reading values
//!
//! Here and below, a node comes with the instance that it lies in, or else with `MM_NO_INSTANCE`.

use std::ffi::c_char;

use micromach::{Error, Instance, Node};

use super::*;
use crate::boundary::{Array, Buffer, Count, Failure, Out, array, on_world, target, text};

/// Finds a node or `let` by its path, which may name instances by their numbers: `towers[2].sell`. A
/// family's members are `stock.iron` and `cell[3]`. `instance` is optional, and gets the last one named, or
/// `MM_NO_INSTANCE`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_find(
    world: *mut mm_world,
    path: *const c_char,
    length: u64,
    node: *mut mm_node,
    instance: *mut mm_instance,
) -> mm_status {
    on_world(world, |world| {
        let (path, node) = (text(path, length, ["path", "length"])?, Out::required(node, "node")?);
        let found = world.core.locate(path).map_err(|error| match error {
            Error::UnknownNode(node) if world.core.program().members(node).is_none() => {
                Failure::UnknownPath(path)
            }
            _ => error.into(),
        })?;
        Out::optional(instance).put(found.instance.map_or(MM_NO_INSTANCE, Instance::to_bits))?;
        node.put(found.node.to_bits())
    })
}

/// A node's value, which is its amount plus its `add`; or the whole part of a real pool or `let`. That of a
/// choice is its row's place, from 0. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    value: *mut i64,
) -> mm_status {
    on_world(world, |world| Out::required(value, "value")?.put(world.core.get(target(node, instance))?))
}

/// The same, but a real pool or `let` keeps its fraction. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_real(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    value: *mut f64,
) -> mm_status {
    on_world(world, |world| Out::required(value, "value")?.put(world.core.get_real(target(node, instance))?))
}

/// Copies the key of the row that a choice holds. `size` is optional, and counts the zero at its end. Only an
/// action changes a choice. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_choice(
    world: *mut mm_world,
    choice: mm_node,
    instance: mm_instance,
    buffer: *mut c_char,
    capacity: u64,
    size: *mut u64,
) -> mm_status {
    on_world(world, |world| {
        let mut out = Buffer::new(buffer.cast(), capacity, Out::optional(size))?;
        out.put_text(&world.core.choice(target(choice, instance))?)
    })
}

/// A pool's `max` at present, or `INT64_MAX` if it has none. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_capacity(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    capacity: *mut i64,
) -> mm_status {
    on_world(world, |world| {
        let capacity = Out::required(capacity, "capacity")?;
        capacity.put(world.core.capacity(target(pool, instance))?.unwrap_or(i64::MAX))
    })
}

/// The values of `count` nodes, or of none if one cannot be read. `instances`, one for each node, is
/// optional. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_many(
    world: *mut mm_world,
    nodes: *const mm_node,
    instances: *const mm_instance,
    count: u32,
    values: *mut i64,
    stride: u32,
) -> mm_status {
    on_world(world, |world| {
        let count = count.unless_negative("count")?;
        let out = Array::of_numbers(values, count, stride, Out::optional(std::ptr::null_mut()), "values")?;
        let instances = array(instances, if instances.is_null() { 0 } else { count }, "instances")?;
        let targets = array(nodes, count, "nodes")?.zip(instances.chain(std::iter::repeat(MM_NO_INSTANCE)));
        let values = targets.map(|(node, instance)| world.core.get(target(node, instance)));
        values.clone().try_for_each(|value| value.map(drop))?;
        out.take_from(values.flatten())
    })
}

/// One member, such as `towers.xp`, of every instance, in the order of `mm_world_instances`. With a stride
/// of 8, the amounts of a pool are a plain copy. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_all(
    world: *mut mm_world,
    member: mm_node,
    values: *mut i64,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let mut out = Array::of_numbers(values, capacity, stride, Out::required(count, "count")?, "values")?;
        let member = Node::from_bits(member);
        match world.core.get_all(member, out.packed().unwrap_or_default()) {
            Ok(count) => out.fits(count),
            Err(Error::BufferTooSmall { needed }) => {
                out.fits(needed)?;
                Ok(world.core.get_each(member, |index, value| out.put(index, value))?)
            }
            Err(error) => Err(error.into()),
        }
    })
}
