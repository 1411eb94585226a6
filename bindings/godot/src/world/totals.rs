//! Where a pool's amounts come from, and where they go.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Node, Period, Program, Total, World};

use super::MicromachWorld;
use super::calls::{Failure, locate};
use crate::big_number::amount_in;
use crate::program::path_of;

#[godot_api(secondary)]
impl MicromachWorld {
    /// What a pool has `earned`, `spent`, and `lost` for lack of room, in all its instances, in a `PERIOD_`.
    /// Each is an `int`, or a `MicromachBigNumber` if the pool is real or the sum is too large. The pool must be
    /// among an economy's `totals`, or have been given to `MicromachProgram.with_totals`.
    #[func]
    fn get_total(
        &self,
        pool: String,
        #[opt(default = MicromachWorld::PERIOD_RUNNING)] period: i64,
    ) -> VarDictionary {
        self.read(|world| {
            let (pool, period) = read_query(world, &pool, period)?;
            Ok(describe(world.program(), pool, world.total(pool, period)?))
        })
    }

    /// `get_total` for each cause. A key is the path of an action, of a flow's label, or else of the node at a
    /// flow's other end; `""` stands for the game's own calls.
    #[func]
    fn get_total_by_cause(
        &self,
        pool: String,
        #[opt(default = MicromachWorld::PERIOD_RUNNING)] period: i64,
    ) -> VarDictionary {
        self.read(|world| {
            let (pool, period) = read_query(world, &pool, period)?;
            let (program, mut causes) = (world.program(), VarDictionary::new());
            for total in world.totals(pool, period)? {
                let cause = total.cause.map(|cause| path_of(program, cause)).unwrap_or_default();
                causes.set(cause, &describe(program, pool, total));
            }
            Ok(causes)
        })
    }

    /// Starts the running totals again from 0.
    #[func]
    fn clear_totals(&self) -> Status {
        self.command(|game| {
            game.world.clear_totals();
            Ok(())
        })
    }
}

fn read_query(world: &World, pool: &str, period: i64) -> Result<(Node, Period), Failure> {
    let period = match period {
        MicromachWorld::PERIOD_RUNNING => Period::Running,
        MicromachWorld::PERIOD_LAST_STEP => Period::LastStep,
        MicromachWorld::PERIOD_LAST_FIRING => Period::LastFiring,
        _ => return Err(Failure::Argument(format!("`period` cannot be {period}"))),
    };
    let target = locate(world, pool, 0)?;
    if target.instance.is_some() {
        return Err(Failure::Argument(format!("totals cover all instances, and `{pool}` names one")));
    }
    Ok((target.node, period))
}

fn describe(program: &Program, pool: Node, total: Total) -> VarDictionary {
    vdict! {
        "earned" => &amount_in(program, pool, total.earned),
        "spent" => &amount_in(program, pool, total.spent),
        "lost" => &amount_in(program, pool, total.lost),
    }
}
