//! A world's amounts and values as they are between steps. Nothing here changes its state.

use crate::World;
pub use crate::eval::Eval;
use crate::number::Value;
pub use crate::state::{Row, State};

/// A world's state.
pub fn state(world: &World) -> &State {
    &world.state
}

/// Evaluates expressions as they are between steps.
pub fn eval<T>(world: &World, read: impl FnOnce(&mut Eval<'_>) -> T) -> T {
    world.eval(read)
}

/// The value of one of the program's probes.
pub fn probe(world: &World, index: usize) -> Value {
    let value = eval(world, |eval| eval.value(eval.model.graph.probes[index], Row::TOP));
    world.reported((value, value.faults))
}
