//! What is done to a function between lowering and running. Constants are folded, and what is the same
//! for all rows is hoisted, as the builder adds instructions.

mod conflicts;
mod prune;
pub(super) mod schedule;
mod split;
#[cfg(test)]
mod tests;

use super::builder::Builder;
use super::{Function, validate};
use crate::compile::Compiled;

type Pass = fn(&Compiled, &mut Builder);

const PASSES: [(&str, Pass); 4] = [
    ("conflicts", conflicts::run),
    ("split", split::run),
    ("prune", prune::run),
    ("schedule", schedule::run),
];

pub(super) fn run(model: &Compiled, mut code: Builder) -> Function {
    for (name, pass) in PASSES {
        pass(model, &mut code);
        if cfg!(debug_assertions)
            && let Err(flaw) = validate::check(model, &code.function)
        {
            panic!("after the pass `{name}`: {flaw}");
        }
    }
    code.finish()
}
