//! Short ways to ask.

use micromach::{Program, Source};
use micromach_balance::Study;
use micromach_tune::{Error, Outcome, Task, Verdict};

pub fn compile(text: &str) -> Program {
    Program::compile(&[Source::new("m.mm", text)]).unwrap_or_else(|error| panic!("{error}"))
}

/// The ranges are parted by spaces, and the goals by semicolons.
pub fn task(ranges: &str, goals: &str, runs: u64, steps: u64) -> Result<Task, Error> {
    let variables = ranges.split(' ').map(str::parse).collect::<Result<_, _>>()?;
    Ok(Task::new(
        variables,
        goals.split(';').map(str::parse).collect::<Result<_, _>>()?,
        Study::new(runs, steps),
    ))
}

pub fn tune(model: &str, ranges: &str, goals: &str, runs: u64, steps: u64) -> Outcome {
    task(ranges, goals, runs, steps)
        .and_then(|it| it.solve(&compile(model), &()))
        .unwrap_or_else(|it| panic!("{it}"))
}

pub fn values(outcome: &Outcome) -> Vec<f64> {
    outcome.values.iter().map(|found| found.tuning.number().as_real()).collect()
}

/// The goals are met by values within this part of the expected ones.
#[track_caller]
pub fn assert_near(outcome: &Outcome, expected: &[f64], share: f64) {
    assert_eq!(outcome.values.len(), expected.len());
    let is_near =
        values(outcome).iter().zip(expected).all(|(found, it)| (found - it).abs() <= share * it.abs());
    assert!(outcome.verdict == Verdict::Met && is_near, "expected {expected:?}, but {outcome:#?}");
}
