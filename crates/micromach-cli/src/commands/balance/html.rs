//! `--html`: one page with no script and nothing to fetch.

use std::fmt::Write;

use anyhow::Result;
use micromach::tooling::number;
use micromach_balance::{Outcome, Reading, Summary};

use super::chart::{self, COLOURS, Point};
use super::currencies;
use super::report::{Case, Kind, Report};
use super::table::{self, Table};

/// Numbers that pass this are charted by their powers of ten.
const VAST: f64 = 1e30;

pub fn page(report: &Report<'_>) -> Result<String> {
    let (title, headline) = (escaped(&report.files().join(", ")), escaped(&report.headline()));
    let mut page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
         <title>Balance of {title}</title>\n<style>\n{}</style>\n</head>\n<body>\n\
         <h1>Balance of {title}</h1>\n<p>{headline}</p>\n",
        include_str!("report.css"),
    );
    outcomes(&mut page, report)?;
    times(&mut page, report)?;
    currencies::section(&mut page, report)?;
    over_time(&mut page, report)?;
    last_values(&mut page, report)?;
    Ok(page + "</body>\n</html>\n")
}

fn outcomes(page: &mut String, report: &Report<'_>) -> Result<()> {
    let Some(table) = table::outcomes(report) else { return Ok(()) };
    *page += "<h2>Outcomes</h2>\n";
    let titles: Vec<_> = report.first().outcomes().into_iter().map(|(kind, it)| kind.title(it)).collect();
    if report.arguments.sweeps.is_empty() {
        share_bars(page, report, &titles)?;
    } else {
        *page += "<p>The percentage of runs, with its 95% confidence interval.</p>\n";
        sweep_charts(page, report, &titles, |case, place, x| {
            let share = case.outcomes()[place].1.share;
            Some(Point { x, y: 100.0 * share.observed, bands: vec![share.interval.map(|it| 100.0 * it)] })
        })?;
    }
    write_table(page, &table)?;
    let seed = report.first().outcomes().into_iter().find_map(|(_, it)| it.seed);
    let replay = escaped(&report.replay(report.first(), seed.unwrap_or(report.arguments.seed)));
    Ok(writeln!(page, "<p>A seed replays the run in which it came soonest, as in <code>{replay}</code></p>")?)
}

fn share_bars(page: &mut String, report: &Report<'_>, titles: &[String]) -> Result<()> {
    *page += "<p>The part of all runs, with its 95% confidence interval.</p>\n<div class=\"bars\">\n";
    for (place, title) in titles.iter().enumerate() {
        for (index, case) in report.cases.iter().enumerate() {
            let share = case.outcomes()[place].1.share;
            let [part, low, high] =
                [share.observed, share.interval[0], share.interval[1]].map(|it| 100.0 * it);
            let name = escaped(&[vec![title.clone()], report.coordinates(case)].concat().join(", "));
            let (colour, reach) = (colour(index), high - low);
            write!(page, "<span>{name}</span><div><b style=\"width:{part:.2}%;background:{colour}\"></b>")?;
            writeln!(page, "<i style=\"left:{low:.2}%;width:{reach:.2}%\"></i></div>")?;
        }
    }
    Ok(writeln!(page, "</div>")?)
}

/// The step at which each milestone and `end` came, over the runs in which it did.
fn times(page: &mut String, report: &Report<'_>) -> Result<()> {
    let step = |case: &Case, place: usize| case.outcomes()[place].1.step.clone();
    let timed = report.first().outcomes().into_iter().enumerate().filter(|&(place, (kind, _))| {
        matches!(kind, Kind::Milestone | Kind::End) && report.cases.iter().any(|it| step(it, place).is_some())
    });
    let (places, titles): (Vec<_>, Vec<_>) = timed.map(|(place, (kind, it))| (place, kind.title(it))).unzip();
    if places.is_empty() {
        return Ok(());
    }
    *page += "<h2>How long it takes</h2>\n<p>The step at which it first came, over the runs in which it did.</p>\n";
    explain_bands(page, 0, 0)?;
    if !report.arguments.sweeps.is_empty() {
        return sweep_charts(page, report, &titles, |case, index, x| {
            Some(point(x, &step(case, places[index])?, false))
        });
    }
    let all = places.iter().flat_map(|&place| report.cases.iter().filter_map(move |case| step(case, place)));
    let latest = all.map(|it| it.percentiles[4].as_real()).fold(1.0, f64::max);
    *page += "<div class=\"bars times\">\n";
    for (&place, title) in places.iter().zip(&titles) {
        for (index, case) in report.cases.iter().enumerate() {
            let name = escaped(&[vec![title.clone()], report.coordinates(case)].concat().join(", "));
            write!(page, "<span>{name}</span>")?;
            time_bar(page, case.outcomes()[place].1, latest, &colour(index))?;
        }
    }
    Ok(writeln!(page, "</div>")?)
}

/// A bar from step 0 to `latest`, and then its median in words.
fn time_bar(page: &mut String, outcome: &Outcome, latest: f64, colour: &str) -> Result<()> {
    let Some(step) = &outcome.step else { return Ok(writeln!(page, "<div></div><span>never</span>")?) };
    let [p5, p25, median, p75, p95] = step.percentiles.map(|it| 100.0 * it.as_real() / latest);
    *page += "<div>";
    for (left, right, opacity) in [(p5, p95, 0.25), (p25, p75, 0.4), (median, median, 1.0)] {
        let width = right - left;
        write!(
            page,
            "<b style=\"left:{left:.2}%;width:{width:.2}%;opacity:{opacity};background:{colour}\"></b>"
        )?;
    }
    let (median, share) = (table::shown(step.median()), table::percent(outcome.share.observed));
    Ok(writeln!(page, "</div><span>step {median}, in {share} of runs</span>")?)
}

fn over_time(page: &mut String, report: &Report<'_>) -> Result<()> {
    let first = &report.first().results;
    if first.steps.len() < 2 || first.values.is_empty() {
        return Ok(());
    }
    *page += "<h2>Values over time</h2>\n";
    let cases = spread(&report.cases);
    explain_bands(page, cases.len(), report.cases.len())?;
    legend(page, cases.iter().map(|case| label(report, case, usize::MAX)))?;
    charts(page, &value_names(report), "step", |place| {
        let is_vast = is_vast(report, place);
        let line = |case: &&Case| {
            let summaries = first.steps.iter().zip(&case.results.values[place].summaries);
            summaries.filter_map(|(&step, it)| Some(point(step as f64, it.as_ref()?, is_vast))).collect()
        };
        cases.iter().map(line).collect()
    })
}

fn last_values(page: &mut String, report: &Report<'_>) -> Result<()> {
    let Some(table) = table::last_values(report) else { return Ok(()) };
    *page += "<h2>Last values</h2>\n";
    if !report.arguments.sweeps.is_empty() {
        explain_bands(page, 0, 0)?;
        let names = value_names(report);
        let are_vast: Vec<_> = (0..names.len()).map(|place| is_vast(report, place)).collect();
        sweep_charts(page, report, &names, |case, place, x| {
            Some(point(x, case.results.values[place].summaries.last()?.as_ref()?, are_vast[place]))
        })?;
    }
    write_table(page, &table)
}

/// Charts along the last sweep, with a line for each player and combination of the other sweeps.
fn sweep_charts(
    page: &mut String,
    report: &Report<'_>,
    titles: &[String],
    point: impl Fn(&Case, usize, f64) -> Option<Point>,
) -> Result<()> {
    let Some(sweep) = report.arguments.sweeps.last() else { return Ok(()) };
    let groups: Vec<_> = report.cases.chunks(sweep.tunings.len()).collect();
    let groups = spread(&groups);
    legend(page, groups.iter().map(|group| label(report, &group[0], report.axes().len() - 1)))?;
    let is_vast = sweep.tunings.iter().any(|it| it.number().as_real().abs() > VAST);
    charts(page, titles, &axis_name(&sweep.name, is_vast), |place| {
        let line = |group: &&&[Case]| {
            let cases = group.iter().zip(&sweep.tunings);
            let mut line: Vec<_> =
                cases.filter_map(|(case, it)| point(case, place, on_axis(it.number(), is_vast))).collect();
            line.sort_by(|left, right| left.x.total_cmp(&right.x));
            line
        };
        groups.iter().map(line).collect()
    })
}

fn charts(
    page: &mut String,
    titles: &[String],
    x_name: &str,
    lines: impl Fn(usize) -> Vec<Vec<Point>>,
) -> Result<()> {
    *page += "<div class=\"charts\">\n";
    for (place, title) in titles.iter().enumerate() {
        let (title, svg) = (escaped(title), chart::svg(x_name, &lines(place))?);
        writeln!(page, "<figure><figcaption>{title}</figcaption>{svg}</figure>")?;
    }
    Ok(writeln!(page, "</div>")?)
}

/// As many as there are colours, evenly from the first to the last.
pub fn spread<T>(all: &[T]) -> Vec<&T> {
    let count = all.len().min(COLOURS.len());
    (0..count).map(|index| &all[index * (all.len() - 1) / (count - 1).max(1)]).collect()
}

fn axis_name(name: &str, is_vast: bool) -> String {
    if is_vast { format!("{name}, in powers of ten") } else { name.into() }
}

fn is_vast(report: &Report<'_>, place: usize) -> bool {
    let mut summaries = report.cases.iter().flat_map(|case| &case.results.values[place].summaries).flatten();
    summaries.any(|it| it.max.as_real().max(-it.min.as_real()) > VAST)
}

/// Where a number lies on an axis. On a vast one that is its logarithm, with its sign, and 0 between -1 and 1.
fn on_axis(reading: Reading, is_vast: bool) -> f64 {
    if !is_vast {
        return reading.as_real();
    }
    let (mantissa, exponent) = number::big(reading.value().to_inexact()).parts();
    (mantissa.abs().log10() + exponent as f64).max(0.0).copysign(mantissa)
}

fn point(x: f64, summary: &Summary, is_vast: bool) -> Point {
    let [p5, p25, median, p75, p95] = summary.percentiles.map(|it| on_axis(it, is_vast));
    Point { x, y: median, bands: vec![[p5, p95], [p25, p75]] }
}

fn explain_bands(page: &mut String, drawn: usize, cases: usize) -> Result<()> {
    *page += "<p>The line is the median. The dark band holds half of the runs, and the light one 90%.";
    if drawn < cases {
        write!(page, " {drawn} of the {cases} cases are drawn.")?;
    }
    Ok(writeln!(page, "</p>")?)
}

fn value_names(report: &Report<'_>) -> Vec<String> {
    let values = report.first().results.values.iter().enumerate();
    values.map(|(place, it)| axis_name(&it.name, is_vast(report, place))).collect()
}

/// A case's place on the first so many axes.
fn label(report: &Report<'_>, case: &Case, axes: usize) -> String {
    let places = report.axes().into_iter().zip(report.coordinates(case)).take(axes);
    places.map(|(axis, place)| format!("{axis} {place}")).collect::<Vec<_>>().join(", ")
}

pub fn legend(page: &mut String, labels: impl Iterator<Item = String>) -> Result<()> {
    *page += "<p class=\"legend\">";
    for (index, label) in labels.enumerate().filter(|(_, label)| !label.is_empty()) {
        write!(page, "<span style=\"border-color:{}\">{}</span> ", colour(index), escaped(&label))?;
    }
    Ok(writeln!(page, "</p>")?)
}

pub fn colour(index: usize) -> String {
    let plotters::style::RGBColor(red, green, blue) = COLOURS[index % COLOURS.len()];
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub fn write_table(page: &mut String, table: &Table) -> Result<()> {
    *page += "<table>\n";
    for (index, row) in table.rows.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        *page += if row[0].is_empty() { "<tr>" } else { "<tr class=\"subject\">" };
        for (column, cell) in row.iter().enumerate() {
            let class = if column < table.names { " class=\"name\"" } else { "" };
            write!(page, "<{tag}{class}>{}</{tag}>", escaped(cell))?;
        }
        *page += "</tr>\n";
    }
    Ok(writeln!(page, "</table>")?)
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
