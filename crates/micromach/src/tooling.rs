//! The inside of a program and a world, for micromach's own tools.
//!
//! None of this is covered by the compatibility promise: it may change in any release.

pub mod drive;

pub use crate::compile::{
    Actor, ActorId, Compiled, Flag, Layout, Lists, NodeColumns, Phase, Reach, TableLayout, Wiring,
};
pub use crate::diagnostic::{error_in, suggest};
pub use crate::draw::{Draws, Site, Stream};
pub use crate::eval::{Asking, CARRY_UNITS, Eval, Rate};
pub use crate::hash::PathHash;
pub use crate::number::{Binary, Number, Ratio, Real, Unary, Value};
pub use crate::reference::{
    Account, Book, Chooser, Ledger, Mover, Observer, Part, Passage, Seeded, Step, Turn,
};
pub use crate::save::checksum as save_checksum;
pub use crate::source::decode::decode;
pub use crate::state::{Row, Rows, State};
use crate::{CompileError, Error, Firing, Position, Program, Source, Target, World};

/// The checked, flattened model.
pub mod graph {
    pub use crate::graph::*;
}

/// A program's graph, wiring and layout.
pub fn compiled(program: &Program) -> &Compiled {
    program.compiled()
}

/// The text of a span.
pub fn text(program: &Program, span: graph::Span) -> &str {
    program.texts().slice(span)
}

/// Where a span starts.
pub fn position(program: &Program, span: graph::Span) -> Position<'_> {
    program.position(span)
}

/// The same model with further top-level expressions, one to a source, appended to its graph's `probes`.
///
/// # Errors
/// Those in the expressions.
pub fn with_probes(program: &Program, expressions: &[Source<'_>]) -> Result<Program, CompileError> {
    let mut texts = program.texts().clone();
    expressions.iter().for_each(|&expression| texts.push_probe(expression));
    Program::from_texts(texts)
}

/// The same model with other constant `at`s, which the caller has checked. Its text stays as it
/// was, so amending the result or adding probes to it brings the old ones back.
///
/// # Errors
/// None in practice: the text has compiled before.
pub fn with_first_amounts(
    program: &Program,
    amounts: &[(graph::NodeId, i64)],
) -> Result<Program, CompileError> {
    Program::from_edited(program.texts().clone(), |graph| {
        for &(pool, amount) in amounts {
            graph.nodes[pool].at = graph.exprs.push_constant(amount.into());
        }
    })
}

/// The value of one of the program's probes.
pub fn probe(world: &World, index: usize) -> Value {
    let value = eval(world, |eval| eval.value(eval.model.graph.probes[index], Row::TOP));
    world.reported((value, value.faults))
}

/// Evaluates expressions as they are between steps.
pub fn eval<T>(world: &World, read: impl FnOnce(&mut Eval<'_>) -> T) -> T {
    world.eval(read)
}

/// A world's state.
pub fn state(world: &World) -> &State {
    &world.state
}

/// Takes the step that [`World::step`] would, by the reference.
///
/// # Errors
/// As [`World::step`].
pub fn reference_step(world: &mut World, observer: &mut impl Observer) -> Result<(), Error> {
    world.seeded_reference_step(observer)
}

/// [`World::fire`], with an observer of its waves.
///
/// # Errors
/// As [`World::fire`].
pub fn fire(
    world: &mut World,
    target: Target,
    times: u32,
    observer: &mut impl Observer,
) -> Result<Firing, Error> {
    world.fire_observed(target, times, observer)
}
