//! Quotes
//!
//! What a button says before it is pressed. These calls change nothing. The first of each on a world may make room
//! for a copy of its state, as may the first quote of each node and the first after a load or a reload. A later call
//! allocates only if it has over 32 arguments, if what it tries would outgrow a reserve, or if it is a quote or a
//! count that follows more pools, instances or branches of dice than there is room for. That room then stays.

use micromach::{Instance, QuoteLine, Range, Wait};

use super::fire::read_arguments;
use super::*;
use crate::boundary::{Array, Count, Out, on_world, target};

/// The bounds of an amount that dice may decide. Without dice the two are equal. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_range {
    /// It is no less than this.
    pub least: mm_amount,
    /// It is no more than this. If no bound is known, `whole` is `INT64_MAX` and the mantissa is infinite.
    pub most: mm_amount,
}

/// What would leave one pool or delay, and arrive there.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_quote_line {
    /// The pool or delay.
    pub pool: mm_node,
    /// The instance in which it lies.
    pub instance: mm_instance,
    /// What would leave.
    pub taken: mm_range,
    /// What would arrive.
    pub given: mm_range,
}

impl mm_range {
    fn of(range: Range) -> Self {
        let least = mm_amount::of(range.least);
        let most = match range.most {
            Some(most) if most == range.least => least,
            Some(most) => mm_amount::of(most),
            None => mm_amount { whole: i64::MAX, big: mm_big::infinite() },
        };
        Self { least, most }
    }
}

impl mm_quote_line {
    fn of(line: &QuoteLine) -> Self {
        Self {
            pool: line.pool.to_bits(),
            instance: line.instance.map_or(MM_NO_INSTANCE, Instance::to_bits),
            taken: mm_range::of(line.taken),
            given: mm_range::of(line.given),
        }
    }
}

/// Lists what firing a `user` node `times` times would take and give, whether or not that can be afforded. It
/// reveals no draw. `possible` is optional, and gets how many of the firings would succeed now, however the dice
/// fall; `mm_world_refusal` says why that is not all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_quote(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    arguments: *const mm_argument,
    count: u32,
    times: u32,
    possible: *mut u32,
    lines: *mut mm_quote_line,
    capacity: u32,
    stride: u32,
    line_count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let out =
            Array::of_records(lines, capacity, stride, Out::required(line_count, "line_count")?, "lines")?;
        let (arguments, times) = (read_arguments(arguments, count)?, times.unless_negative("times")?);
        let quote = world.core.quote(target(node, instance), &arguments, times)?;
        out.fill(quote.lines.iter().map(mm_quote_line::of))?;
        world.refusal = quote.refusal;
        Out::optional(possible).put(quote.count)
    })
}

/// How many times a `user` node can be fired now, up to `most`, however the dice fall. Firings that move the
/// same amounts cost as much as a few. Others, as at a rising price, are tried one by one, and the count stops after
/// ten million of those, so the true number may then be higher.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_count_firings(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    arguments: *const mm_argument,
    count: u32,
    most: u32,
    possible: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let (possible, arguments) = (Out::required(possible, "possible")?, read_arguments(arguments, count)?);
        possible.put(world.core.count_firings(
            target(node, instance),
            &arguments,
            most.unless_negative("most")?,
        )?)
    })
}

/// Looks up to `steps` steps ahead for the first after which a `user` node could be fired, if the player did
/// nothing. `work` is as for `mm_world_advance`. If there is one, `found` gets 1 and `wait` the steps until then,
/// which are 0 if it can be fired now. Otherwise `found` gets 0, and `wait` the steps within which it cannot,
/// which are fewer than `steps` only if the work ran out. The steps roll the dice that the world will roll. So a
/// countdown never jumps while the player only waits, but to show it is to tell of luck to come.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_steps_until(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    arguments: *const mm_argument,
    count: u32,
    steps: u64,
    work: u64,
    wait: *mut u64,
    found: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let (wait, found) = (Out::required(wait, "wait")?, Out::required(found, "found")?);
        let (arguments, steps) = (read_arguments(arguments, count)?, steps.unless_negative("steps")?);
        let work = if work == MM_UNLIMITED { work } else { work.unless_negative("work")? };
        match world.core.steps_until(target(node, instance), &arguments, steps, work)? {
            Wait::Steps(steps) => wait.put(steps).and(found.put(1)),
            Wait::MoreThan(steps) => wait.put(steps).and(found.put(0)),
        }
    })
}
