//! A program's graph and who takes turns in it. A program never changes: each variant is a new one.

pub use crate::compile::{Actor, ActorId, Compiled, Declaration, Phase};
use crate::diagnostic::Report;
use crate::graph::{NodeId, Span};
use crate::number::Value;
use crate::source::Role;
use crate::{CompileError, Program, Source, syntax};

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

/// The same model with a persona, whose lines become its graph's `rules`. They stay when it is amended.
///
/// # Errors
/// Those in the persona.
pub fn with_persona(program: &Program, persona: Source<'_>) -> Result<Program, CompileError> {
    let mut texts = program.texts().clone();
    texts.push_as(persona, Role::Persona);
    Program::from_texts(texts)
}

/// Where each of a persona's rules stands in its decoded text, whether or not its names fit the model. It gives
/// `None` if the persona does not parse.
pub fn spans_of_rules(program: &Program, persona: Source<'_>) -> Option<Vec<Span>> {
    let mut texts = program.texts().clone();
    texts.push_as(persona, Role::Persona);
    let mut report = Report::new(&texts);
    let tree = syntax::parse(&mut report).filter(|_| !report.has_errors())?;
    Some(tree.persona.rules.iter().map(|rule| rule.span).collect())
}

/// The same model with further top-level tests, one to a source, appended to its graph's `milestones`.
///
/// # Errors
/// Those in the tests.
pub fn with_milestones(program: &Program, tests: &[Source<'_>]) -> Result<Program, CompileError> {
    let mut texts = program.texts().clone();
    tests.iter().for_each(|&test| texts.push_as(test, Role::Milestone));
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
