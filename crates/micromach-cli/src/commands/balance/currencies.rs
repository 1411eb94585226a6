//! `--currency`: the sources and sinks of all cases, lined up for a table and for a chart.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use anyhow::Result;
use micromach::tooling::number::{Binary, Value};
use micromach_tasks::balance::{Case, Report};

use super::chart::COLOURS;
use super::html;
use super::table::{self, Table};

/// A table has so many rows for the sources of a currency, and as many for its sinks.
const MOST_ROWS: usize = 12;

/// The sources, or the sinks, of one currency.
struct Side {
    /// The greatest first. The last may stand for several.
    causes: Vec<String>,
    /// For each case, the mean total of each cause.
    means: Vec<Vec<Value>>,
}

impl Side {
    /// Cases are matched by name, as a swept value can change which causes there are.
    fn new(report: &Report<'_>, currency: &str, is_source: bool, most: usize) -> Self {
        let (mut causes, mut places, mut means) = (Vec::new(), HashMap::new(), Vec::new());
        for case in &report.cases {
            let accounts = case.results.accounts.iter().filter(|it| it.currency == currency);
            let mut row = Vec::new();
            for entry in accounts.flat_map(|it| &it.entries).filter(|it| it.is_source == is_source) {
                let place = *places.entry(&entry.cause).or_insert_with(|| {
                    causes.push(entry.cause.clone());
                    causes.len() - 1
                });
                row.resize(causes.len(), 0.into());
                row[place] = entry.amount.mean.value();
            }
            means.push(row);
        }
        means.iter_mut().for_each(|row| row.resize(causes.len(), 0.into()));
        Self { causes, means }.ranked(most)
    }

    /// By their shares over all cases, with those that do not fit taken together.
    fn ranked(self, most: usize) -> Self {
        let shares: Vec<_> = self.means.iter().map(|row| shares(row)).collect();
        let weights: Vec<f64> =
            (0..self.causes.len()).map(|it| shares.iter().map(|row| row[it]).sum()).collect();
        let mut order: Vec<_> = (0..self.causes.len()).collect();
        order.sort_by(|&left, &right| weights[right].total_cmp(&weights[left]));
        let rest = order.split_off(if order.len() > most { most - 1 } else { order.len() });
        let mut causes: Vec<_> = order.iter().map(|&place| self.causes[place].clone()).collect();
        causes.extend((!rest.is_empty()).then(|| format!("{} more", rest.len())));
        let means = self.means.iter().map(|row| {
            let together = (!rest.is_empty()).then(|| sum(rest.iter().map(|&place| row[place])));
            order.iter().map(|&place| row[place]).chain(together).collect()
        });
        Self { causes, means: means.collect() }
    }
}

/// In an idle game most causes are a vanishing part of the whole, which no number of places would show.
fn percent(share: f64) -> String {
    table::percent((1000.0 * share).round() / 1000.0)
}

fn sum(values: impl Iterator<Item = Value>) -> Value {
    values.fold(0.into(), |sum, value| sum.binary(Binary::Add, value))
}

/// Each is 0 if nothing moved.
fn shares(means: &[Value]) -> Vec<f64> {
    let total = sum(means.iter().copied());
    means.iter().map(|mean| mean.binary(Binary::Divide, total).as_real()).collect()
}

pub fn names<'a>(report: &'a Report<'_>) -> Vec<&'a str> {
    let (accounts, mut seen) = (report.cases.iter().flat_map(|case| &case.results.accounts), HashSet::new());
    accounts.map(|it| it.currency.as_str()).filter(|&name| seen.insert(name)).collect()
}

pub fn table(report: &Report<'_>, currency: &str) -> Option<Table> {
    let sides =
        [("from", true), ("to", false)].map(|(word, it)| (word, Side::new(report, currency, it, MOST_ROWS)));
    let mut cases = 0..;
    table::side_by_side(report, currency, ["mean total", "share"].map(String::from).into(), |_| {
        let (index, mut rows) = (cases.next().unwrap_or_default(), Vec::new());
        for (word, side) in &sides {
            let means = &side.means[index];
            for ((cause, &mean), share) in side.causes.iter().zip(means).zip(shares(means)) {
                rows.push((format!("{word} {cause}"), vec![table::shown(mean.into()), percent(share)]));
            }
        }
        let still = rows.is_empty().then(|| ("never moves".into(), Vec::new()));
        rows.into_iter().chain(still).collect()
    })
}

pub fn section(page: &mut String, report: &Report<'_>) -> Result<()> {
    for currency in names(report) {
        writeln!(page, "<h2>Where {} came from and went</h2>", html::escaped(currency))?;
        for (title, is_source) in [("Sources", true), ("Sinks", false)] {
            bars(page, report, title, &Side::new(report, currency, is_source, COLOURS.len()))?;
        }
        table(report, currency).iter().try_for_each(|table| html::write_table(page, table))?;
    }
    Ok(())
}

/// A bar for each case, cut into its causes by their shares.
fn bars(page: &mut String, report: &Report<'_>, title: &str, side: &Side) -> Result<()> {
    if side.causes.is_empty() {
        return Ok(());
    }
    writeln!(page, "<h3>{title}</h3>")?;
    html::legend(page, side.causes.iter().cloned())?;
    *page += "<div class=\"bars\">\n";
    let cases: Vec<(&Case, _)> = report.cases.iter().zip(&side.means).collect();
    for (case, means) in html::spread(&cases) {
        let total = format!("{} in all", table::shown(sum(means.iter().copied()).into()));
        let name = [report.coordinates(case), vec![total]].concat().join(", ");
        write!(page, "<span>{}</span><div>", html::escaped(&name))?;
        let mut left = 0.0;
        for (index, (cause, share)) in side.causes.iter().zip(shares(means)).enumerate() {
            let (width, colour, cause) = (100.0 * share, html::colour(index), html::escaped(cause));
            let style = format!("left:{left:.2}%;width:{width:.2}%;background:{colour}");
            write!(page, "<b style=\"{style}\" title=\"{cause}: {}\"></b>", percent(share))?;
            left += width;
        }
        *page += "</div>\n";
    }
    Ok(writeln!(page, "</div>")?)
}
