//! `tune`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use micromach_balance::Milestone;
use micromach_tasks::tune::{Players, Report};
use micromach_tasks::words::Wording;
use micromach_tune::{Cause, Host, Seat, Task};
use pyo3::prelude::*;

use super::{StudyOptions, parse, parse_all, run};
use crate::errors::ArgumentError;
use crate::program::Program;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    study: StudyOptions,
    vary: Vec<String>,
    goal: Vec<String>,
    player: String,
    milestone: Vec<String>,
    tolerance: String,
    max_candidates: u64,
    tune: Vec<String>,
}

#[derive(IntoPyObject)]
pub struct Answer {
    json: String,
    values: Vec<(String, String)>,
    sentences: Vec<String>,
    warnings: Vec<String>,
}

struct Caller(Players);

impl Host for Caller {
    fn player(&self, name: Option<&str>, model: &micromach::Program) -> Result<Seat, Cause> {
        self.0.seat(name, model)
    }

    fn is_stopped(&self) -> bool {
        self.0.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }
}

#[pyfunction]
pub fn tune(py: Python<'_>, program: &Program, options: Options) -> PyResult<Answer> {
    let tolerance = micromach_tune::percentage(&options.tolerance).ok_or_else(|| {
        ArgumentError::new_err(
            "tolerance must be a percentage, such as \"5%\"; for an amount, end a goal in `within N`",
        )
    })?;
    let task = Task {
        variables: parse_all("vary", &options.vary)?,
        goals: parse_all("goal", &options.goal)?,
        study: options.study.study()?,
        tunings: parse_all("tune", &options.tune)?,
        tolerance,
        most_candidates: options.max_candidates,
    };
    let milestones: Vec<Milestone> = parse_all("milestone", &options.milestone)?;
    let (usual, press) = (parse("player", &options.player)?, options.study.press()?);
    let (model, stop) = (program.inner.clone(), Arc::<AtomicBool>::default());
    let caller = Caller(Players { usual, press, wording: Wording::Keywords, stop: Some(stop.clone()) });
    run(py, &stop, move || {
        let outcome = task.solve(&Milestone::attach_all(&milestones, &model)?, &caller)?;
        let report = Report { players: &caller.0, task: &task, outcome: &outcome };
        Ok(Answer {
            json: report.json().to_string(),
            values: outcome
                .values
                .iter()
                .map(|it| (it.tuning.name.clone(), it.tuning.value.clone()))
                .collect(),
            sentences: report.sentences(),
            warnings: report.warning().into_iter().collect(),
        })
    })
}
