//! `--html`: one page with no script and nothing to fetch.

use std::fmt::Write;

use anyhow::Result;
use micromach::tooling::number;
use micromach_balance::{Outcome, Reading, Series, Summary};
use micromach_tasks::balance::{Case, Kind, Lineup, Report};

use super::chart::{self, COLOURS, Point};
use super::currencies;
use super::table::{self, Table};

/// Numbers that pass this are charted by their powers of ten.
const VAST: f64 = 1e30;

/// One outcome or value, in each case that has it.
struct Subject<'a, T> {
    title: String,
    cases: Vec<Option<&'a T>>,
}

impl<'a, T> Subject<'a, T> {
    fn all(report: &'a Report<'_>, list: impl Fn(&'a Case) -> Vec<(String, &'a T)>) -> Vec<Self> {
        let lists: Vec<_> = report.cases.iter().map(list).collect();
        let lineup = Lineup::new(lists.iter().map(|list| list.iter().map(|(title, _)| title.clone())));
        let subject = |(title, places): (_, Vec<(usize, usize)>)| {
            let mut cases = vec![None; lists.len()];
            for (case, place) in places {
                cases[case] = Some(lists[case][place].1);
            }
            Self { title, cases }
        };
        lineup.names.into_iter().zip(lineup.places).map(subject).collect()
    }

    /// Each with the place of its case.
    fn present(&self) -> impl Iterator<Item = (usize, &'a T)> {
        self.cases.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)))
    }

    /// What a bar for one case is called.
    fn bar_name(&self, report: &Report<'_>, case: usize) -> String {
        escaped(&[vec![self.title.clone()], report.coordinates(&report.cases[case])].concat().join(", "))
    }
}

fn outcomes_of<'a>(report: &'a Report<'_>, is_wanted: fn(Kind) -> bool) -> Vec<Subject<'a, Outcome>> {
    Subject::all(report, |case| {
        let wanted = case.outcomes().into_iter().filter(|&(kind, _)| is_wanted(kind));
        wanted.map(|(kind, it)| (kind.title(it), it)).collect()
    })
}

/// With whether each is vast.
fn values_of<'a>(report: &'a Report<'_>) -> (Vec<Subject<'a, Series>>, Vec<bool>) {
    let mut values =
        Subject::all(report, |case| case.results.values.iter().map(|it| (it.name.clone(), it)).collect());
    let are_vast: Vec<_> = values.iter().map(is_vast).collect();
    for (value, &is_vast) in values.iter_mut().zip(&are_vast) {
        value.title = axis_name(&value.title, is_vast);
    }
    (values, are_vast)
}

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
    let outcomes = outcomes_of(report, |_| true);
    if report.request.sweeps.is_empty() {
        share_bars(page, report, &outcomes)?;
    } else {
        *page += "<p>The percentage of runs, with its 95% confidence interval.</p>\n";
        sweep_charts(page, report, &outcomes, |&Outcome { share, .. }, _, x| {
            Some(Point { x, y: 100.0 * share.observed, bands: vec![share.interval.map(|it| 100.0 * it)] })
        })?;
    }
    write_table(page, &table)?;
    let seed = report.first().outcomes().into_iter().find_map(|(_, it)| it.seed);
    let replay = escaped(
        &report.replay(report.first(), seed.unwrap_or(report.request.study.options.seed)).unwrap_or_default(),
    );
    Ok(writeln!(page, "<p>A seed replays the run in which it came soonest, as in <code>{replay}</code></p>")?)
}

fn share_bars(page: &mut String, report: &Report<'_>, outcomes: &[Subject<'_, Outcome>]) -> Result<()> {
    *page += "<p>The part of all runs, with its 95% confidence interval.</p>\n<div class=\"bars\">\n";
    for subject in outcomes {
        for (index, &Outcome { share, .. }) in subject.present() {
            let [part, low, high] =
                [share.observed, share.interval[0], share.interval[1]].map(|it| 100.0 * it);
            let (name, colour, reach) = (subject.bar_name(report, index), colour(index), high - low);
            write!(page, "<span>{name}</span><div><b style=\"width:{part:.2}%;background:{colour}\"></b>")?;
            writeln!(page, "<i style=\"left:{low:.2}%;width:{reach:.2}%\"></i></div>")?;
        }
    }
    Ok(writeln!(page, "</div>")?)
}

/// The step at which each milestone and `end` came, over the runs in which it did.
fn times(page: &mut String, report: &Report<'_>) -> Result<()> {
    let mut timed = outcomes_of(report, |kind| matches!(kind, Kind::Milestone | Kind::End));
    timed.retain(|subject| subject.present().any(|(_, it)| it.step.is_some()));
    if timed.is_empty() {
        return Ok(());
    }
    *page += "<h2>How long it takes</h2>\n<p>The step at which it first came, over the runs in which it did.</p>\n";
    explain_bands(page, 0, 0)?;
    if !report.request.sweeps.is_empty() {
        return sweep_charts(page, report, &timed, |it, _, x| Some(point(x, it.step.as_ref()?, false)));
    }
    let all = timed.iter().flat_map(Subject::present).filter_map(|(_, it)| it.step.as_ref());
    let latest = all.map(|it| it.percentiles[4].as_real()).fold(1.0, f64::max);
    *page += "<div class=\"bars times\">\n";
    for subject in &timed {
        for (index, outcome) in subject.present() {
            write!(page, "<span>{}</span>", subject.bar_name(report, index))?;
            time_bar(page, outcome, latest, &colour(index))?;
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
    let (steps, (values, are_vast)) = (&report.first().results.steps, values_of(report));
    if steps.len() < 2 || values.is_empty() {
        return Ok(());
    }
    *page += "<h2>Values over time</h2>\n";
    let cases = spread(&report.cases);
    explain_bands(page, cases.len(), report.cases.len())?;
    legend(page, cases.iter().map(|case| label(report, case, usize::MAX)))?;
    charts(page, &values, "step", |place| {
        let line = |series: &Option<&Series>| {
            let summaries = steps.iter().zip(series.iter().flat_map(|it| &it.summaries));
            summaries
                .filter_map(|(&step, it)| Some(point(step as f64, it.as_ref()?, are_vast[place])))
                .collect()
        };
        spread(&values[place].cases).into_iter().map(line).collect()
    })
}

fn last_values(page: &mut String, report: &Report<'_>) -> Result<()> {
    let Some(table) = table::last_values(report) else { return Ok(()) };
    *page += "<h2>Last values</h2>\n";
    if !report.request.sweeps.is_empty() {
        explain_bands(page, 0, 0)?;
        let (values, are_vast) = values_of(report);
        sweep_charts(page, report, &values, |series, place, x| {
            Some(point(x, series.summaries.last()?.as_ref()?, are_vast[place]))
        })?;
    }
    write_table(page, &table)
}

/// Charts along the last sweep, with a line for each player and combination of the other sweeps.
fn sweep_charts<T>(
    page: &mut String,
    report: &Report<'_>,
    subjects: &[Subject<'_, T>],
    point: impl Fn(&T, usize, f64) -> Option<Point>,
) -> Result<()> {
    let Some(sweep) = report.request.sweeps.last() else { return Ok(()) };
    let groups: Vec<_> = report.cases.chunks(sweep.tunings.len()).collect();
    legend(page, spread(&groups).iter().map(|group| label(report, &group[0], report.axes().len() - 1)))?;
    let is_vast = sweep.tunings.iter().any(|it| it.number().as_real().abs() > VAST);
    charts(page, subjects, &axis_name(&sweep.name, is_vast), |place| {
        let line = |group: &&[Option<&T>]| {
            let cases = group.iter().zip(&sweep.tunings);
            let mut line: Vec<_> = cases
                .filter_map(|(case, it)| point((*case)?, place, on_axis(it.number(), is_vast)))
                .collect();
            line.sort_by(|left, right| left.x.total_cmp(&right.x));
            line
        };
        let groups: Vec<_> = subjects[place].cases.chunks(sweep.tunings.len()).collect();
        spread(&groups).into_iter().map(line).collect()
    })
}

fn charts<T>(
    page: &mut String,
    subjects: &[Subject<'_, T>],
    x_name: &str,
    lines: impl Fn(usize) -> Vec<Vec<Point>>,
) -> Result<()> {
    *page += "<div class=\"charts\">\n";
    for (place, subject) in subjects.iter().enumerate() {
        let (title, svg) = (escaped(&subject.title), chart::svg(x_name, &lines(place))?);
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

fn is_vast(value: &Subject<'_, Series>) -> bool {
    let mut summaries = value.present().flat_map(|(_, it)| &it.summaries).flatten();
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
