//! A world's amounts and values as they are between steps. Nothing here changes its state.

pub use crate::eval::Eval;
use crate::number::Value;
pub use crate::state::{Row, State};
use crate::{Error, Target, World};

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

/// The value of a node or `let`, with nothing cut or rounded.
///
/// # Errors
/// As [`World::get`].
pub fn value(world: &World, target: Target) -> Result<Value, Error> {
    let (named, row) = world.resolve(target)?;
    let value = eval(world, |eval| eval.named(named, row));
    Ok(world.reported((value, value.faults)))
}
