//! A program's graph and who takes turns in it. A program never changes: each variant is a new one.

pub use crate::compile::{Actor, ActorId, Compiled, Declaration, Phase};
use crate::graph::NodeId;
use crate::number::Value;
use crate::{CompileError, Program, Source};

/// A program's graph, wiring and layout.
pub fn compiled(program: &Program) -> &Compiled {
    program.compiled()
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
pub fn with_first_amounts(program: &Program, amounts: &[(NodeId, Value)]) -> Result<Program, CompileError> {
    Program::from_edited(program.texts().clone(), |graph| {
        for &(pool, amount) in amounts {
            graph.nodes[pool].at = graph.exprs.push_constant(amount);
        }
    })
}
