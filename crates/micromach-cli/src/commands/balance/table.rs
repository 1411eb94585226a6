//! The tables that people read, in the terminal and on the page. Cases stand under one another.

use std::io::{self, Write};
use std::mem::take;

use micromach_balance::{Outcome, PERCENTS, Reading, Summary};
use micromach_tasks::balance::{Case, Kind, Lineup, Report};
use micromach_tasks::words;

use super::currencies;
use crate::grid;

const DIGITS: usize = 4;
/// The means over time are shown at step 0 and so many more.
const LATER_STEPS: usize = 5;

/// A header and rows. The first `names` columns say what a row is about.
pub struct Table {
    pub names: usize,
    pub rows: Vec<Vec<String>>,
}

pub fn write(out: &mut impl Write, report: &Report<'_>) -> io::Result<()> {
    writeln!(out, "{}", report.headline())?;
    let accounts = currencies::names(report).into_iter().map(|currency| currencies::table(report, currency));
    for table in [outcomes(report), last_values(report), means(report)].into_iter().chain(accounts).flatten()
    {
        writeln!(out)?;
        grid::write(out, table.names, &table.rows)?;
    }
    Ok(())
}

pub fn outcomes(report: &Report<'_>) -> Option<Table> {
    let header = ["runs", "share", "95% interval", "soonest", "median", "latest", "seed"].map(String::from);
    let row = |(kind, outcome): (Kind, &Outcome)| {
        let [low, high] = outcome.share.interval.map(percent);
        let mut cells =
            vec![outcome.runs.to_string(), percent(outcome.share.observed), format!("{low} - {high}")];
        cells.extend(outcome.step.iter().flat_map(|step| [step.min, step.median(), step.max].map(shown)));
        cells.extend(outcome.seed.map(|seed| seed.to_string()));
        (kind.title(outcome), cells)
    };
    side_by_side(report, "outcome", header.into(), |case| case.outcomes().into_iter().map(row).collect())
}

pub fn last_values(report: &Report<'_>) -> Option<Table> {
    let mut header = ["mean", "sd", "min"].map(String::from).to_vec();
    header.extend(PERCENTS.iter().map(|percent| format!("{percent}%")).chain(["max".into()]));
    let cells = |it: &Summary| {
        let moments = [it.mean, it.deviation].map(shown);
        moments.into_iter().chain([&[it.min][..], &it.percentiles, &[it.max]].concat().into_iter().map(shown))
    };
    side_by_side(report, &format!("at step {}", report.request.study.steps), header, |case| {
        let values = case.results.values.iter();
        values
            .map(|it| (it.name.clone(), it.summaries.last().into_iter().flatten().flat_map(cells).collect()))
            .collect()
    })
}

fn means(report: &Report<'_>) -> Option<Table> {
    let steps = Some(&report.first().results.steps).filter(|steps| steps.len() > 1)?;
    let mut places: Vec<_> = (0..=LATER_STEPS).map(|part| part * (steps.len() - 1) / LATER_STEPS).collect();
    places.dedup();
    let header = places.iter().map(|&place| steps[place].to_string()).collect();
    let mean = |summary: &Option<Summary>| summary.as_ref().map_or("-".into(), |it| shown(it.mean));
    side_by_side(report, "mean at step", header, |case| {
        let values = case.results.values.iter();
        values
            .map(|it| (it.name.clone(), places.iter().map(|&place| mean(&it.summaries[place])).collect()))
            .collect()
    })
}

/// `rows_of` gives a case's rows, each with its subject. The rows of one subject are put together.
pub fn side_by_side(
    report: &Report<'_>,
    title: &str,
    header: Vec<String>,
    rows_of: impl FnMut(&Case) -> Vec<(String, Vec<String>)>,
) -> Option<Table> {
    let header = [vec![title.into()], report.axes(), header].concat();
    let mut all: Vec<_> = report.cases.iter().map(rows_of).collect();
    let lineup = Lineup::new(all.iter().map(|rows| rows.iter().map(|(subject, _)| subject.clone())));
    let (width, mut rows) = (header.len(), vec![header]);
    for (mut subject, places) in lineup.names.into_iter().zip(lineup.places) {
        for (case, place) in places {
            let (subject, cells) = (take(&mut subject), take(&mut all[case][place].1));
            let mut row = [vec![subject], report.coordinates(&report.cases[case]), cells].concat();
            row.resize(width, "-".into());
            rows.push(row);
        }
    }
    (rows.len() > 1).then(|| Table { names: 1 + report.axes().len(), rows })
}

pub fn shown(reading: Reading) -> String {
    words::rounded_reading(reading, DIGITS)
}

/// With as many places as it takes to tell a rare thing from never, and a common one from always.
pub fn percent(share: f64) -> String {
    let margin = 100.0 * share.min(1.0 - share);
    let places = if margin > 0.0 { (-margin.log10()).ceil().max(1.0) as usize } else { 0 };
    format!("{:.places$}%", 100.0 * share)
}
