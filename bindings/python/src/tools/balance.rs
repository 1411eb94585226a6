//! `balance`.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use anyhow::Context;
use micromach_balance::{Reading, Results, Run, Scenario, Study};
use micromach_tasks::balance::{Case, Report, Request, Variant};
use micromach_tasks::words::Wording;
use pyo3::prelude::*;

use super::arrays::{Array, Column};
use super::{StudyOptions, parse_all, run};
use crate::errors::choose;
use crate::program::Program;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    study: StudyOptions,
    player: Vec<String>,
    watch: Vec<String>,
    milestone: Vec<String>,
    currency: Vec<String>,
    only_final: bool,
    every: Option<u64>,
    sweep: Vec<String>,
    tune: Vec<String>,
    keep: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Nothing,
    Last,
    History,
}

#[derive(IntoPyObject)]
pub struct Answer {
    json: String,
    warnings: Vec<String>,
    violation: Option<String>,
    cases: Vec<Runs>,
}

type Arrays = Vec<(String, Array)>;

/// The runs of one case.
#[derive(IntoPyObject)]
struct Runs {
    player: String,
    sweep: Vec<(String, String)>,
    read_at: Vec<u64>,
    steps: Array,
    ends: Vec<String>,
    /// A place in `ends`, or -1.
    end: Array,
    milestones: Arrays,
    violated: Arrays,
    /// With a history, one run's readings after another's.
    values: Arrays,
}

#[pyfunction]
pub fn balance(py: Python<'_>, program: &Program, options: Options) -> PyResult<Answer> {
    let keeps = [(Keep::Last, "last"), (Keep::History, "history"), (Keep::Nothing, "nothing")];
    let (keep, _) = choose("keep", &options.keep, &keeps, |(_, name)| name)?;
    let request = Request {
        files: program.files.clone(),
        study: options.study.study()?,
        press: options.study.press()?,
        players: parse_all("player", &options.player)?,
        watch: options.watch,
        milestones: parse_all("milestone", &options.milestone)?,
        currencies: options.currency,
        sweeps: parse_all("sweep", &options.sweep)?,
        tune: parse_all("tune", &options.tune)?,
        wording: Wording::Keywords,
    };
    let request = request.reading(options.every, options.only_final);
    let (model, stop) = (program.inner.clone(), Arc::<AtomicBool>::default());
    run(py, &stop.clone(), move || play(&request, &model, keep, &stop))
}

fn play(
    request: &Request,
    model: &micromach::Program,
    keep: Keep,
    stop: &Arc<AtomicBool>,
) -> anyhow::Result<Answer> {
    let (mut warnings, mut cases, mut kept) = (Vec::new(), Vec::new(), Vec::new());
    for variant in request.variants(&request.prepare(model)?, |warning| warnings.push(warning))? {
        let scenario = variant.scenario(request)?.stopped_by(Some(stop.clone()));
        let results = if keep == Keep::Nothing {
            request.study.play(&scenario, &|_| {})?
        } else {
            let (results, runs, values) = play_runs(&request.study, &scenario, keep == Keep::History)?;
            kept.push(Runs::new(&variant, &results, &runs, values)?);
            results
        };
        cases.push(Case { variant, results });
    }
    let report = Report { request, cases };
    warnings.extend(report.faults());
    Ok(Answer { json: report.json().to_string(), warnings, violation: report.violation(), cases: kept })
}

/// Room for the values is made first, so that to lack it is an error, and one that comes before the wait.
fn play_runs(
    study: &Study,
    scenario: &Scenario,
    with_history: bool,
) -> anyhow::Result<(Results, Vec<Run>, Arrays)> {
    let (gauges, width) = (scenario.gauges(), if with_history { study.steps_read()?.len() } else { 1 });
    let length = usize::try_from(study.runs).unwrap_or(usize::MAX).saturating_mul(width);
    let columns: Result<Vec<_>, _> = gauges.iter().map(|_| Column::new(length)).collect();
    let columns = Mutex::new(columns.with_context(|| {
        let size = format!("{} by {width} by {}", study.runs, gauges.len());
        format!("there is no memory for the runs, readings and values, which are {size}; ask for fewer, or keep less")
    })?);
    let (results, runs) = study.play_runs(scenario, &|_| {}, with_history, &|run, readings| {
        for (place, column) in columns.lock().expect("no run has panicked").iter_mut().enumerate() {
            column.fill(run as usize * width, readings[place..].iter().step_by(gauges.len()).copied());
        }
    })?;
    let columns = gauges.iter().zip(columns.into_inner().expect("no run has panicked"));
    Ok((
        results,
        runs,
        columns.map(|(it, column)| (it.name.clone(), column.into_array(it.is_real))).collect(),
    ))
}

impl Runs {
    fn new(variant: &Variant, results: &Results, runs: &[Run], values: Arrays) -> anyhow::Result<Self> {
        let when = |step: u64| step.try_into().map_or(Reading::Real(step as f64), Reading::Whole);
        let milestones = results.milestones.iter().enumerate().map(|(place, it)| {
            let mut column = Column::new(runs.len()).context("there is no memory for the milestones")?;
            column.fill(0, runs.iter().map(|run| run.milestones[place].map(when)));
            Ok((it.name.clone(), column.into_array(true)))
        });
        let violated = results.assertions.iter().enumerate().map(|(place, it)| {
            (it.name.clone(), Array::plain("bool", runs.iter().map(|run| [run.violations[place].into()])))
        });
        Ok(Self {
            player: variant.player.to_string(),
            sweep: variant.swept.iter().map(|it| (it.name.clone(), it.value.clone())).collect(),
            read_at: results.steps.clone(),
            steps: Array::plain("uint64", runs.iter().map(|run| run.steps.to_ne_bytes())),
            ends: results.ends.iter().map(|end| end.name.clone()).collect(),
            end: Array::plain(
                "int64",
                runs.iter().map(|run| run.end.map_or(-1, |end| end as i64).to_ne_bytes()),
            ),
            milestones: milestones.collect::<anyhow::Result<_>>()?,
            violated: violated.collect(),
            values,
        })
    }
}
