//! Running totals of what each flow and action has brought to a pool, and taken from it.

use crate::graph::NodeId;
pub use crate::graph::{Cause, Meter};
use crate::number::Value;
use crate::state::Row;
use crate::{CompileError, Program, World};

/// The same model with meters on these pools and delays, which its graph then lists. It plays as before, but
/// its fingerprint and state hashes are its own, it is not for saving, and only the engine keeps its totals.
///
/// # Errors
/// None in practice: the text has compiled before.
pub fn with_meters(program: &Program, pools: &[NodeId]) -> Result<Program, CompileError> {
    Program::from_edited(program.texts().clone(), |graph| graph.add_meters(pools))
}

/// What a meter has counted since the world began.
pub fn total(world: &World, meter: &Meter) -> Value {
    world.state.number_in(world.program().compiled(), meter.total, Row::TOP)
}
