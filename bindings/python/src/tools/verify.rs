//! `verify`.

use micromach_explore::{Actions, Limits, Rules, Search, Wanted};
use micromach_tasks::verify::{self as task, Request};
use micromach_tasks::words::Wording;
use pyo3::prelude::*;

use super::{parse_all, run};
use crate::errors::choose;
use crate::program::Program;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    tune: Vec<String>,
    all: bool,
    exploit: Option<String>,
    ignore: Vec<String>,
    proofs: bool,
    actions: String,
    fire: bool,
    progress: bool,
    max_states: Option<u64>,
    max_memory: Option<u64>,
    max_steps: Option<u64>,
    max_branching: Option<u64>,
    max_work: Option<u64>,
    threads: Option<usize>,
}

#[derive(IntoPyObject)]
pub struct Answer {
    json: String,
    verdict: &'static str,
    notes: Vec<String>,
}

#[pyfunction]
pub fn verify(py: Python<'_>, program: &Program, options: Options) -> PyResult<Answer> {
    let (actions, _) =
        choose("actions", &options.actions, &[(Actions::Any, "any"), (Actions::One, "one")], |(_, name)| {
            name
        })?;
    let usual = Limits::default();
    let search = Search {
        rules: Rules { actions, fire: options.fire, progress: options.progress },
        limits: Limits {
            states: options.max_states.unwrap_or(usual.states),
            steps: options.max_steps.unwrap_or(usual.steps),
            memory: options.max_memory.unwrap_or(usual.memory),
            branching: options.max_branching.unwrap_or(usual.branching),
            work: options.max_work.unwrap_or(usual.work),
        },
        threads: options.threads.unwrap_or_default(),
        ..Search::default()
    };
    let (model, tunings, stop) =
        (program.inner.clone(), parse_all("tune", &options.tune)?, search.stop.clone());
    let request = Request {
        wanted: if options.all { Wanted::All } else { Wanted::First },
        exploit: options.exploit,
        ignore: options.ignore,
        proves: options.proofs,
        search,
        wording: Wording::Keywords,
    };
    run(py, &stop, move || {
        let (world, mut notes) = (task::start(&model, &tunings)?, Vec::new());
        let report = request.answer(&world, |note| notes.push(note))?;
        if let Some((reason, more)) = report.doubts() {
            notes = [vec![reason], more, notes].concat();
        }
        let verdict = match report.answer() {
            task::Answer::Holds => "holds",
            task::Answer::Fails => "fails",
            task::Answer::Undecided => "undecided",
        };
        Ok(Answer { json: report.json().to_string(), verdict, notes })
    })
}
