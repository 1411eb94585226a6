//! Events
//!
//! A world queues events until you poll them. They are not state: load and restore empty the queue.
//!
//! However many come, a game that polls to the end and applies each has the world's instances, watched values
//! and `end`. What did not fit in the queue comes after it, in short: the instances that ended, those that
//! began, one change for each value, and the `end`.

use micromach::{Event, EventKind, Instance, Node};

use super::*;
use crate::boundary::{Array, Out, on_world};

/// A watched value went from `old_value` to `new_value`. These are equal if only a real pool's fraction changed, or
/// if both are out of range: `mm_world_get_big` then gives the value.
pub const MM_EVENT_CHANGED: u32 = 1;
/// A watched node was active and, if it has flows, moved something; or a watched action succeeded.
pub const MM_EVENT_ACTED: u32 = 2;
/// `instance` began in the pool `node`.
pub const MM_EVENT_BEGAN: u32 = 3;
/// `instance` ended in the pool `node`.
pub const MM_EVENT_ENDED: u32 = 4;
/// The assertion `node` is false. Pass `detail` to `mm_program_message` for its text.
pub const MM_EVENT_ASSERTION_FAILED: u32 = 5;
/// The `end` that `node` names became true.
pub const MM_EVENT_END_REACHED: u32 = 6;
/// Something went wrong at `node`, and the game goes on. `detail` has `MM_FAULT_*` flags.
pub const MM_EVENT_FAULT: u32 = 7;

/// A value did not fit in 64 bits, or a flow was cut short by the greatest amount.
pub const MM_FAULT_OVERFLOW: u32 = 1;
/// A division by zero or another undefined result, which gave 0.
pub const MM_FAULT_UNDEFINED: u32 = 2;
/// A gate could not hand on all that it held.
pub const MM_FAULT_JAM: u32 = 4;
/// An instance pool or a long delay had no room within the memory budget.
pub const MM_FAULT_BUDGET: u32 = 8;
/// `roll` was asked for more than 10,000 dice.
pub const MM_FAULT_DICE: u32 = 16;
/// An assertion was false.
pub const MM_FAULT_ASSERTION: u32 = 32;

/// Something that happened. Fields that its kind does not use are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct mm_event {
    /// One of `MM_EVENT_*`. Ignore those that you do not know.
    pub kind: u32,
    /// As its kind says.
    pub detail: u32,
    /// The step in or after which it happened; if it did not fit in the queue, that in which it is polled.
    pub step: u64,
    /// The node, instance pool, assertion or `end` concerned.
    pub node: mm_node,
    /// The instance that began or ended, or else the one in which `node` lies.
    pub instance: mm_instance,
    /// The tag that this instance had at the time.
    pub tag: u64,
    /// The value before a change.
    pub old_value: i64,
    /// The value after it.
    pub new_value: i64,
}

fn describe(event: Event) -> mm_event {
    let instance = event.instance.map_or(MM_NO_INSTANCE, Instance::to_bits);
    let (step, node, tag) = (event.step, event.node.to_bits(), event.tag);
    let of = |kind, detail| mm_event { kind, detail, step, node, instance, tag, old_value: 0, new_value: 0 };
    match event.kind {
        EventKind::Changed { old, new } => {
            mm_event { old_value: old, new_value: new, ..of(MM_EVENT_CHANGED, 0) }
        }
        EventKind::Acted => of(MM_EVENT_ACTED, 0),
        EventKind::Began => of(MM_EVENT_BEGAN, 0),
        EventKind::Ended => of(MM_EVENT_ENDED, 0),
        EventKind::AssertionFailed { nth } => of(MM_EVENT_ASSERTION_FAILED, nth),
        EventKind::EndReached => of(MM_EVENT_END_REACHED, 0),
        EventKind::Fault(faults) => of(MM_EVENT_FAULT, faults.bits()),
        _ => of(0, 0),
    }
}

/// Reports from now on when the whole part of this value changes, or a real pool's by any amount, and when
/// the node acts. A member is watched in every instance, from the value that the instance begins with. The
/// other kinds of event need no watch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_watch(world: *mut mm_world, node: mm_node) -> mm_status {
    on_world(world, |world| Ok(world.core.watch(Node::from_bits(node))?))
}

/// Stops watching. It is no failure if the node was not watched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_unwatch(world: *mut mm_world, node: mm_node) -> mm_status {
    on_world(world, |world| {
        world.core.unwatch(Node::from_bits(node));
        Ok(())
    })
}

/// Takes up to `capacity` events, oldest first. The rest keep waiting, so call it until `count` is 0.
/// Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_poll_events(
    world: *mut mm_world,
    events: *mut mm_event,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let out = Array::of_records(events, capacity, stride, Out::required(count, "count")?, "events")?;
        out.take_from(std::iter::from_fn(|| world.core.poll_event()).map(describe))
    })
}

/// How many events a full queue has left out since the world was started, reset, restored or loaded: acts,
/// faults, false assertions, and both events of an instance that began and ended between two polls. Never
/// allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_dropped_events(world: *mut mm_world, count: *mut u64) -> mm_status {
    on_world(world, |world| Out::required(count, "count")?.put(world.core.dropped_events()))
}

/// Queues no events while `muted` is not 0, as for frames that are being replayed. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_mute_events(world: *mut mm_world, muted: u32) -> mm_status {
    on_world(world, |world| {
        world.core.mute_events(muted != 0);
        Ok(())
    })
}

/// The `MM_FAULT_*` flags of all faults since they were last cleared. Neither a full queue nor muting hides
/// these. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_faults(world: *mut mm_world, faults: *mut u32) -> mm_status {
    on_world(world, |world| Out::required(faults, "faults")?.put(world.core.faults().bits()))
}

/// Forgets the faults so far. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_clear_faults(world: *mut mm_world) -> mm_status {
    on_world(world, |world| {
        world.core.clear_faults();
        Ok(())
    })
}
