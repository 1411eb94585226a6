//! `balance`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use micromach_balance::{Outcome, Reading, Results, Run, Scenario};
use micromach_tasks::balance::{Case, Report, Request};
use micromach_tasks::words::Wording;
use pyo3::prelude::*;

use super::arrays::Array;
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
    milestones: Vec<(String, Array)>,
    violated: Vec<(String, Array)>,
    /// With a history, one run's readings after another's.
    values: Vec<(String, Array)>,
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
        let (results, runs) = match keep {
            Keep::Nothing => (request.study.play(&scenario, &|_| {})?, Vec::new()),
            _ => request.study.play_runs(&scenario, &|_| {}, keep == Keep::History)?,
        };
        let case = Case { variant, results };
        kept.extend((keep != Keep::Nothing).then(|| Runs::new(&case, &scenario, &runs)));
        cases.push(case);
    }
    let report = Report { request, cases };
    warnings.extend(report.faults());
    Ok(Answer { json: report.json().to_string(), warnings, violation: report.violation(), cases: kept })
}

impl Runs {
    fn new(Case { variant, results }: &Case, scenario: &Scenario, runs: &[Run]) -> Self {
        let Results { steps, ends, milestones, assertions, .. } = results;
        let named = |outcomes: &[Outcome], array: &dyn Fn(usize) -> Array| {
            outcomes.iter().enumerate().map(|(place, it)| (it.name.clone(), array(place))).collect()
        };
        let when = |step: u64| step.try_into().map_or(Reading::Real(step as f64), Reading::Whole);
        let gauges = scenario.gauges();
        let values = gauges.iter().enumerate().map(|(place, gauge)| {
            let readings =
                runs.iter().flat_map(|run| run.values[place..].iter().step_by(gauges.len()).copied());
            (gauge.name.clone(), Array::of(readings, gauge.is_real))
        });
        Self {
            player: variant.player.to_string(),
            sweep: variant.swept.iter().map(|it| (it.name.clone(), it.value.clone())).collect(),
            read_at: steps.clone(),
            steps: Array::plain("uint64", runs.iter().map(|run| run.steps.to_ne_bytes())),
            ends: ends.iter().map(|end| end.name.clone()).collect(),
            end: Array::plain(
                "int64",
                runs.iter().map(|run| run.end.map_or(-1, |end| end as i64).to_ne_bytes()),
            ),
            milestones: named(milestones, &|place| {
                Array::of(runs.iter().map(|run| run.milestones[place].map(when)), true)
            }),
            violated: named(assertions, &|place| {
                Array::plain("bool", runs.iter().map(|run| [run.violations[place].into()]))
            }),
            values: values.collect(),
        }
    }
}
