//! Firing
//!
//! A `user` node that is fired acts at once, between steps. A refusal changes nothing, and is a result
//! rather than a failure: the call returns `MM_OK`.

use micromach::{Instance, Reason};

use super::*;
use crate::boundary::{Count, Out, Record, on_world, target};

/// The firing was not refused.
pub const MM_REASON_NONE: u32 = 0;
/// The `end` that `node` names is true.
pub const MM_REASON_ENDED: u32 = 1;
/// A condition from `node` is false.
pub const MM_REASON_CONDITION: u32 = 2;
/// The pool `node` lacks `amount`.
pub const MM_REASON_LACKING: u32 = 3;
/// The pool `node` has no room for `amount` more.
pub const MM_REASON_NO_ROOM: u32 = 4;
/// A flow of `node` has an interval, and time stands still during a firing.
pub const MM_REASON_CLOSED: u32 = 5;
/// `node` has nothing to move.
pub const MM_REASON_NOTHING_TO_MOVE: u32 = 6;
/// A reason that has no number of its own.
pub const MM_REASON_OTHER: u32 = 7;
/// The rate of a flow is undefined, as after a division by zero, so the flow is closed.
pub const MM_REASON_UNDEFINED: u32 = 8;

/// Why a node cannot fire.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_refusal {
    /// One of `MM_REASON_*`.
    pub reason: u32,
    /// Always 0.
    pub reserved: u32,
    /// As the reason says.
    pub node: mm_node,
    /// The instance in which that node lies.
    pub instance: mm_instance,
    /// As the reason says, or 0.
    pub amount: i64,
    /// In words, such as "`gold` lacks 5". It lasts until the next `mm_world_refusal` on this world.
    pub text: mm_text,
}

const NOT_REFUSED: mm_refusal = mm_refusal {
    reason: MM_REASON_NONE,
    reserved: 0,
    node: MM_NO_NODE,
    instance: MM_NO_INSTANCE,
    amount: 0,
    text: mm_text::EMPTY,
};

/// Fires a `user` node up to `times` times, and stops at a refusal. `fired`, how many succeeded, is optional.
/// Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_fire(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    times: u32,
    fired: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let firing = world.core.fire(target(node, instance), times.unless_negative("times")?)?;
        world.refusal = firing.refusal;
        Out::optional(fired).put(firing.count)
    })
}

/// Gives 1 if a `user` node would fire now, and 0 if it would be refused. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_can_fire(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    can: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let can = Out::required(can, "can")?;
        world.refusal = world.core.can_fire(target(node, instance))?;
        can.put(world.refusal.is_none().into())
    })
}

/// Why the last `mm_world_fire` or `mm_world_can_fire` was refused, or `MM_REASON_NONE`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_refusal(
    world: *mut mm_world,
    refusal: *mut mm_refusal,
    size: u32,
) -> mm_status {
    on_world(world, |world| {
        let out = Record::new(refusal, size, "refusal")?;
        let Some(refusal) = world.refusal else { return out.put(NOT_REFUSED) };
        world.refusal_text.set(&world.program.core.explain_refusal(refusal));
        out.put(mm_refusal {
            reason: number(refusal.reason),
            reserved: 0,
            node: refusal.node.to_bits(),
            instance: refusal.instance.map_or(MM_NO_INSTANCE, Instance::to_bits),
            amount: refusal.amount,
            text: world.refusal_text.lend(),
        })
    })
}

fn number(reason: Reason) -> u32 {
    match reason {
        Reason::Ended => MM_REASON_ENDED,
        Reason::Condition => MM_REASON_CONDITION,
        Reason::Lacking => MM_REASON_LACKING,
        Reason::NoRoom => MM_REASON_NO_ROOM,
        Reason::Closed => MM_REASON_CLOSED,
        Reason::Undefined => MM_REASON_UNDEFINED,
        Reason::NothingToMove => MM_REASON_NOTHING_TO_MOVE,
        _ => MM_REASON_OTHER,
    }
}
