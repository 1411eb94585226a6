//! Runs a scene and its baseline in turns, so that a busy machine slows both alike.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};

/// What a line of the table says besides its figures.
pub struct Row {
    name: String,
    baseline: String,
    units: u64,
    limit: Option<f64>,
}

/// Each figure of the row is divided by `units`, the amount of work in a round.
pub fn row(name: impl Into<String>, baseline: &str, units: u64) -> Row {
    Row { name: name.into(), baseline: baseline.into(), units, limit: None }
}

impl Row {
    /// Sets the ratio that it must not exceed.
    pub fn at_most(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    pub fn line(&self, ours: f64, theirs: f64, ratio: f64) -> String {
        let Self { name, baseline, units, limit } = self;
        let [ours, theirs] = [ours, theirs].map(|figure| figure / *units as f64);
        let verdict = if limit.is_some_and(|limit| ratio > limit) { "  OVER" } else { "" };
        let limit =
            limit.map_or(String::new(), |limit| format!("{limit:.*}", if limit < 0.1 { 2 } else { 1 }));
        format!("{name:56}{ours:14.2}{theirs:16.2}{limit:>7}{ratio:10.4} times {baseline}{verdict}")
    }
}

/// Prints nothing if there are no lines.
pub fn print_table(unit: &str, lines: &[String]) {
    if !lines.is_empty() {
        println!("\n{unit:>70}{:>16}{:>7}{:>10}", format!("baseline, {unit}"), "limit", "ratio");
        lines.iter().for_each(|line| println!("{line}"));
    }
}

pub struct Races {
    criterion: Criterion,
    lines: Vec<String>,
}

impl Races {
    pub fn new() -> Self {
        let brief =
            Criterion::default().sample_size(10).nresamples(2_000).warm_up_time(Duration::from_micros(1));
        Self { criterion: brief.configure_from_args(), lines: Vec::new() }
    }

    /// Each closure times one round, and is called only if the row is picked. The row has the medians.
    pub fn run(
        &mut self,
        row: Row,
        mut ours: impl FnMut() -> Duration,
        mut theirs: impl FnMut() -> Duration,
    ) {
        let mut rounds = Vec::new();
        let mut round = || {
            let (theirs, ours) = (theirs(), ours());
            rounds.push([ours, theirs].map(|time| time.as_secs_f64() * 1e9));
            ours
        };
        let mut group = self.criterion.benchmark_group("speed");
        // A round is long enough to time, so a sample is one round, however many are asked for.
        group.sampling_mode(SamplingMode::Flat).bench_function(&row.name, |bencher| {
            bencher.iter_custom(|count| round().mul_f64(count as f64));
        });
        group.finish();
        if !rounds.is_empty() {
            let median = |figure: fn(&[f64; 2]) -> f64| {
                let mut all: Vec<_> = rounds.iter().map(figure).collect();
                all.sort_by(f64::total_cmp);
                all[all.len() / 2]
            };
            self.lines.push(row.line(median(|it| it[0]), median(|it| it[1]), median(|it| it[0] / it[1])));
        }
    }

    pub fn print(&self) {
        print_table("ns", &self.lines);
    }
}
