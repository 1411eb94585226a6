//! Firing
//!
//! A `user` node that is fired acts at once, between steps. A refusal changes nothing, and is a result
//! rather than a failure: the call returns `MM_OK`.

use micromach::{Argument, Instance, Reason};
use smallvec::SmallVec;

use super::*;
use crate::boundary::{Count, Failure, Out, Record, array, briefly, on_world, target};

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
/// A flow's rate, or a command or condition of an action, is undefined, as after a division by zero.
pub const MM_REASON_UNDEFINED: u32 = 8;
/// A `require` is false. If it has words of its own, they are the `text`.
pub const MM_REASON_REQUIRED: u32 = 9;
/// A `set` would leave the pool `node` outside its bounds, or give the choice `node` a word that is no key.
pub const MM_REASON_OUT_OF_BOUNDS: u32 = 10;
/// A command names an instance that has ended.
pub const MM_REASON_INSTANCE_ENDED: u32 = 11;
/// A subscript names no member of its family.
pub const MM_REASON_NO_MEMBER: u32 = 12;
/// A `do` has an argument that its parameter does not allow.
pub const MM_REASON_BAD_ARGUMENT: u32 = 13;

/// What an action is fired with, for one of its parameters. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_argument {
    /// For a parameter such as `n in 1..100`.
    pub number: i64,
    /// For a parameter such as `hero in heroes`; otherwise `MM_NO_INSTANCE`.
    pub instance: mm_instance,
}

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
    /// As the reason says, or 0. At a real pool it is rounded up, and at most `INT64_MAX`.
    pub amount: i64,
    /// In words, such as "`gold` lacks 5", cut short beyond 500 bytes. It lasts until the next
    /// `mm_world_refusal` on this world.
    pub text: mm_text,
    /// `amount`, with the fraction and the size that it may have at a real pool.
    pub amount_big: mm_big,
}

const NOT_REFUSED: mm_refusal = mm_refusal {
    reason: MM_REASON_NONE,
    reserved: 0,
    node: MM_NO_NODE,
    instance: MM_NO_INSTANCE,
    amount: 0,
    text: mm_text::EMPTY,
    amount_big: mm_big { mantissa: 0.0, exponent: 0, rest: 0.0 },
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

/// `mm_world_fire`, with one argument for each of an action's parameters. Never allocates, for up to 32 of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_fire_with(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    arguments: *const mm_argument,
    count: u32,
    times: u32,
    fired: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let (arguments, times) = (read_arguments(arguments, count)?, times.unless_negative("times")?);
        let firing = world.core.fire_with(target(node, instance), &arguments, times)?;
        world.refusal = firing.refusal;
        Out::optional(fired).put(firing.count)
    })
}

/// `mm_world_can_fire`, with arguments. Never allocates, for up to 32 of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_can_fire_with(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    arguments: *const mm_argument,
    count: u32,
    can: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let can = Out::required(can, "can")?;
        world.refusal =
            world.core.can_fire_with(target(node, instance), &read_arguments(arguments, count)?)?;
        can.put(world.refusal.is_none().into())
    })
}

pub(super) unsafe fn read_arguments(
    arguments: *const mm_argument,
    count: u32,
) -> Result<SmallVec<[Argument; 32]>, Failure<'static>> {
    let read_one = |it: mm_argument| {
        Instance::from_bits(it.instance).map_or(Argument::Whole(it.number), Argument::Instance)
    };
    briefly(array(arguments, count, "arguments")?.map(read_one).map(Ok))
}

/// Why the last of the four calls above and `mm_world_quote` was refused, or `MM_REASON_NONE`. Never allocates.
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
            amount_big: mm_big::of(refusal.amount_big()),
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
        Reason::Required => MM_REASON_REQUIRED,
        Reason::OutOfBounds => MM_REASON_OUT_OF_BOUNDS,
        Reason::InstanceEnded => MM_REASON_INSTANCE_ENDED,
        Reason::NoMember => MM_REASON_NO_MEMBER,
        Reason::BadArgument => MM_REASON_BAD_ARGUMENT,
        _ => MM_REASON_OTHER,
    }
}
