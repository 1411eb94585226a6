//! `--format csv`: one long table, which a spreadsheet can filter and pivot.

use std::io::{self, Write};

use micromach_balance::{PERCENTS, Reading, Summary};
use micromach_tasks::balance::{Kind, Report};

pub fn write(out: &mut impl Write, report: &Report<'_>) -> io::Result<()> {
    let mut header = vec!["player".to_owned()];
    header.extend(report.request.sweeps.iter().map(|sweep| format!("sweep:{}", sweep.name)));
    header.extend(["kind", "name", "step", "runs", "mean", "sd", "min"].map(String::from));
    header.extend(PERCENTS.map(|percent| format!("p{percent}")));
    header.extend(["max", "share", "share_low", "share_high", "seed"].map(String::from));

    let mut writer = csv::Writer::from_writer(out);
    let mut write_row = |parts: &[&[String]]| {
        let mut row = parts.concat();
        row.resize(header.len(), String::new());
        writer.write_record(row).map_err(into_io)
    };
    write_row(&[&header])?;
    for case in &report.cases {
        let mut who = vec![case.variant.player.to_string()];
        who.extend(case.variant.swept.iter().map(|tuning| tuning.value.clone()));
        for (kind, outcome) in case.outcomes() {
            let kind = match kind {
                Kind::Milestone => "milestone",
                Kind::End => "end",
                Kind::Unfinished => "unfinished",
                Kind::Assertion => "assertion",
            };
            let [low, high] = outcome.share.interval;
            let share = [outcome.share.observed, low, high].map(number);
            let seed = Vec::from_iter(outcome.seed.map(|seed| seed.to_string()));
            let what = [kind.into(), outcome.name.clone(), String::new()];
            write_row(&[&who, &what, &cells(outcome.step.as_ref()), &share, &seed])?;
        }
        for series in &case.results.values {
            for (step, summary) in case.results.steps.iter().zip(&series.summaries) {
                let what = ["value".into(), series.name.clone(), step.to_string()];
                write_row(&[&who, &what, &cells(summary.as_ref())])?;
            }
        }
        for account in &case.results.accounts {
            for entry in &account.entries {
                let (kind, word) = if entry.is_source { ("source", "from") } else { ("sink", "to") };
                let name = format!("{} {word} {}", account.currency, entry.cause);
                let what = [kind.into(), name, report.request.study.steps.to_string()];
                write_row(&[&who, &what, &cells(Some(&entry.amount))])?;
            }
        }
    }
    writer.flush()
}

fn cells(summary: Option<&Summary>) -> Vec<String> {
    let Some(it) = summary else {
        return [vec!["0".into()], vec![String::new(); 4 + PERCENTS.len()]].concat();
    };
    let mut cells = vec![it.runs.to_string(), moment(it.mean), moment(it.deviation)];
    cells.extend([&[it.min][..], &it.percentiles, &[it.max]].concat().iter().map(Reading::to_string));
    cells
}

/// A mean or deviation, without the `.0` of a whole number.
fn moment(reading: Reading) -> String {
    if let Reading::Real(real) = reading { number(real) } else { reading.to_string() }
}

fn number(real: f64) -> String {
    Reading::from(real).to_string()
}

/// Keeps the kind of error, so that a closed pipe is known as one.
fn into_io(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
