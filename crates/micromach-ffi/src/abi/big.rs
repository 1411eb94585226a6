//! Real amounts
//!
//! A `real pool` holds a fraction, or a number far beyond a `double`. The calls above give its whole part, and
//! take whole numbers. These serve any pool or value, and keep 53 significant bits.

use micromach::{Amount, BigNumber};

use super::*;
use crate::boundary::{Failure, Out, on_world, target};

impl mm_amount {
    pub(super) fn of(amount: Amount) -> Self {
        Self { whole: amount.whole(), big: mm_big::of(amount.big()) }
    }
}

impl mm_big {
    /// What stands for no bound.
    pub(super) fn infinite() -> Self {
        Self { mantissa: f64::INFINITY, exponent: 0, rest: 0.0 }
    }

    pub(super) fn of(number: BigNumber) -> Self {
        let (mantissa, exponent, rest) = number.exact_parts();
        Self { mantissa, exponent, rest }
    }

    pub(super) unsafe fn read(
        pointer: *const Self,
        name: &'static str,
    ) -> Result<BigNumber, Failure<'static>> {
        if pointer.is_null() {
            return Err(Failure::Null(name));
        }
        let Self { mantissa, exponent, rest } = pointer.read_unaligned();
        BigNumber::from_exact_parts(mantissa, exponent, rest)
            .ok_or(Failure::Invalid(name, "is not finite, or has an exponent out of range"))
    }
}

/// The value of a node or `let`, however large. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_big(
    world: *mut mm_world,
    node: mm_node,
    instance: mm_instance,
    value: *mut mm_big,
) -> mm_status {
    on_world(world, |world| {
        Out::required(value, "value")?.put(mm_big::of(world.core.get_big(target(node, instance))?))
    })
}

/// A pool's `max` at present. If it has none, the mantissa is infinite. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_get_capacity_big(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    capacity: *mut mm_big,
) -> mm_status {
    on_world(world, |world| {
        let out = Out::required(capacity, "capacity")?;
        out.put(world.core.capacity_big(target(pool, instance))?.map_or(mm_big::infinite(), mm_big::of))
    })
}

/// As `mm_world_set`. A pool that is not real gets the whole part. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_set_big(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    amount: *const mm_big,
) -> mm_status {
    on_world(world, |world| {
        Ok(world.core.set_big(target(pool, instance), mm_big::read(amount, "amount")?)?)
    })
}

/// As `mm_world_add`. A pool that is not real gets the whole part. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_add_big(
    world: *mut mm_world,
    pool: mm_node,
    instance: mm_instance,
    change: *const mm_big,
) -> mm_status {
    on_world(world, |world| {
        Ok(world.core.add_big(target(pool, instance), mm_big::read(change, "change")?)?)
    })
}
