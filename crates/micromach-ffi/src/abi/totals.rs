//! Totals
//!
//! Where a pool's amounts come from, and where they go. A program keeps them only for the pools that it is asked to.

use micromach::{Node, Period, Total};

use super::program::hand_over;
use super::*;
use crate::boundary::{Array, Failure, Out, Record, array, borrow, making, on_world};

/// Since the world was started, reset or loaded, or its totals were cleared.
pub const MM_PERIOD_RUNNING: u32 = 0;
/// The last step, also after `mm_world_advance`. Firings since then have no part in it.
pub const MM_PERIOD_LAST_STEP: u32 = 1;
/// The last call that fired something, with all its times and waves.
pub const MM_PERIOD_LAST_FIRING: u32 = 2;

/// What has come to a pool and left it, in all its instances.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_total {
    /// An action, a flow's label, or else the node at a flow's other end. `MM_NO_NODE` stands for the game's own
    /// calls, or in `mm_world_total` for all causes.
    pub cause: mm_node,
    /// What arrived.
    pub earned: mm_amount,
    /// What left.
    pub spent: mm_amount,
    /// What a source offered, and the pool had no room for.
    pub lost: mm_amount,
}

impl mm_total {
    fn of(total: Total) -> Self {
        let [earned, spent, lost] = [total.earned, total.spent, total.lost].map(mm_amount::of);
        Self { cause: total.cause.map_or(MM_NO_NODE, Node::to_bits), earned, spent, lost }
    }
}

/// Compiles a new program whose worlds keep totals for these pools and delays, or families of them. It has the
/// same fingerprint, and plays, hashes and saves alike. `report` is as for `mm_program_compile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_with_totals(
    program: *const mm_program,
    pools: *const mm_node,
    count: u32,
    counting: *mut *mut mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let (program, counting) = (borrow(program, "program")?, Out::required(counting, "counting")?);
        let pools: Vec<_> = array(pools, count, "pools")?.map(Node::from_bits).collect();
        let made =
            program.core.with_totals(&pools).map_err(|error| Failure::InProgram(error, &program.core))?;
        hand_over(made, &counting)
    })
}

/// Lists a pool's totals by cause, always in the same order. `period` is one of `MM_PERIOD_*`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_totals(
    world: *mut mm_world,
    pool: mm_node,
    period: u32,
    totals: *mut mm_total,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let out = Array::of_records(totals, capacity, stride, Out::required(count, "count")?, "totals")?;
        out.fill(world.core.totals(Node::from_bits(pool), read_period(period)?)?.map(mm_total::of))
    })
}

/// The sum of `mm_world_totals`. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_total(
    world: *mut mm_world,
    pool: mm_node,
    period: u32,
    total: *mut mm_total,
    size: u32,
) -> mm_status {
    on_world(world, |world| {
        let out = Record::new(total, size, "total")?;
        out.put(mm_total::of(world.core.total(Node::from_bits(pool), read_period(period)?)?))
    })
}

/// Starts the running totals again from 0. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_clear_totals(world: *mut mm_world) -> mm_status {
    on_world(world, |world| {
        world.core.clear_totals();
        Ok(())
    })
}

fn read_period(period: u32) -> Result<Period, Failure<'static>> {
    match period {
        MM_PERIOD_RUNNING => Ok(Period::Running),
        MM_PERIOD_LAST_STEP => Ok(Period::LastStep),
        MM_PERIOD_LAST_FIRING => Ok(Period::LastFiring),
        _ => Err(Failure::Invalid("period", "is none of `MM_PERIOD_*`")),
    }
}
