//! From a compiled model to a process.

mod actions;
mod contest;
mod flows;
mod fraction;
mod gates;
mod reader;
mod refusal;
mod state;
mod step;

use std::collections::BTreeMap;

use micromach::tooling::model::Compiled;
use reader::{Reader, Time};
pub use refusal::{Obstacle, Refusal};
use state::State;

use crate::promela::{Block, Int, Life, Process, Variables};

/// No amount may rise above `cap`.
pub fn translate(model: &Compiled, cap: i64) -> Result<Process, Refusal> {
    refusal::check_shape(&model.graph)?;
    let mut variables = Variables::default();
    let state = State::new(model, cap, &mut variables)?;
    let (checks, stops) = checks(Reader::new(model, &state, &mut variables, Time::BetweenSteps))?;
    let step = step::step(model, &state, &mut variables)?;
    if checks.overflows() || step.overflows() {
        return Err(Refusal { obstacle: Obstacle::Overflow, span: None });
    }
    Ok(Process { variables, checks, stops, step })
}

/// Checks the assertions, and gives whether play stops: at an `end`, or at a violation.
fn checks(mut reader: Reader<'_>) -> Result<(Block, Int), Refusal> {
    let graph = &reader.model.graph;
    let mut tests = BTreeMap::<String, Vec<Int>>::new();
    for assertion in &graph.assertions {
        let test = reader.truth(assertion.test, assertion.span)?;
        tests.entry(graph.path(assertion.scope, &assertion.name)).or_default().push(test);
    }
    let mut stops =
        graph.ends.iter().map(|end| reader.truth(end.test, end.span)).collect::<Result<Vec<_>, _>>()?;
    // A trail ends at the first `assert` that fails, so all the names are printed before.
    let (Reader { mut code, variables, .. }, mut asserts) = (reader, Block::default());
    for (path, tests) in tests {
        let holds = variables.declare(&format!("holds_{path}"), 0..=1, Life::Step);
        code.set(&holds, Int::all(tests));
        code.when(&holds.equals(0), Block::of(|code| code.trace(format!("violate {path}"), None)));
        asserts.assert(&holds);
        stops.push(holds.equals(0));
    }
    code.append(asserts);
    Ok((code, Int::any(stops)))
}
