//! Running totals of what each flow and action has brought to a pool, and taken from it.

pub use crate::graph::{Cause, Meter};
use crate::number::Value;
use crate::state::Row;
use crate::{CompileError, Node, Program, World};

/// The same model with meters on these pools, delays or families of them, which its graph then lists. It plays as
/// before, but its fingerprint and state hashes are its own, it is not for saving, and only the engine keeps its totals.
///
/// # Errors
/// None in practice: the text has compiled before.
pub fn with_meters(program: &Program, pools: &[Node]) -> Result<Program, CompileError> {
    let mut texts = program.texts().clone();
    texts.metered = pools.iter().map(|pool| pool.to_bits()).collect();
    Program::from_texts(texts)
}

/// What a meter has counted since the world began.
pub fn total(world: &World, meter: &Meter) -> Value {
    world.state.number_in(world.program().compiled(), meter.total, Row::TOP)
}
