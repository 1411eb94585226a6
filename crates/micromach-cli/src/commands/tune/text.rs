//! The outcome as tables and sentences.

use std::io::{self, Write};

use micromach_tasks::tune::{Report, measured, number};
use micromach_tasks::words::{self, counted};
use micromach_tune::Measure;

use crate::grid;

pub fn write(out: &mut impl Write, report: &Report<'_>) -> io::Result<()> {
    let Report { task, outcome, .. } = report;
    let mut values = vec![["value", "was", "tuned"].map(String::from).to_vec()];
    values.extend(outcome.values.iter().map(|found| {
        let was = found.was.map(|was| words::rounded_reading(was, 15)).unwrap_or_default();
        vec![found.tuning.name.clone(), was, found.tuning.value.clone()]
    }));
    grid::write(out, 1, &values)?;
    writeln!(out)?;

    let mut goals = vec![["goal", "", "target", "measured", "95% interval"].map(String::from).to_vec()];
    goals.extend(task.goals.iter().zip(&outcome.measures).map(|(goal, measure)| {
        let verdict = if measure.is_met() { "met" } else { "missed" };
        vec![goal.to_string(), verdict.into(), number(measure.target), measured(measure), interval(measure)]
    }));
    if outcome.measures.iter().all(|measure| measure.interval.is_none()) {
        goals[0].pop();
    }
    grid::write(out, 2, &goals)?;
    writeln!(out)?;

    report.sentences().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    let seeds = match (outcome.fresh_seeds.start, outcome.fresh_seeds.end - 1) {
        (first, last) if first == last => format!("seed {first}"),
        (first, last) => format!("seeds {first} to {last}"),
    };
    let (candidates, runs) = (counted(outcome.candidates, "candidate"), counted(outcome.runs, "run"));
    writeln!(out, "Measured on the fresh {seeds}, after {candidates}; {runs} in all.")
}

fn interval(measure: &Measure) -> String {
    measure.interval.map(|[low, high]| format!("{} to {}", number(low), number(high))).unwrap_or_default()
}
