//! Acting between steps

use super::*;
use crate::boundary::{on_world, target};

/// Asks a `user` node to act in the next step. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_activate(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
) -> mm_status {
    on_world(world, |world| Ok(world.core.activate(target(node, instance))?))
}

/// Sets a pool's amount, within its bounds. An instance pool ends its oldest instances or begins new ones at
/// once. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_set(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    amount: i64,
) -> mm_status {
    on_world(world, |world| Ok(world.core.set(target(pool, instance), amount)?))
}

/// Adds to a pool's amount or takes from it: all of `change`, or nothing if that would pass a bound. Never
/// allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_add(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    change: i64,
) -> mm_status {
    on_world(world, |world| Ok(world.core.add(target(pool, instance), change)?))
}
