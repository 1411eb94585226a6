//! Runs a scene and its baseline in turns, so that a busy machine slows both alike.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};

pub struct Races {
    criterion: Criterion,
    rows: Vec<String>,
}

impl Races {
    pub fn new() -> Self {
        let brief = Criterion::default()
            .sample_size(10)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_secs(2));
        Self { criterion: brief.configure_from_args(), rows: Vec::new() }
    }

    /// Each closure times `units` units of work. The row has the medians over all rounds.
    pub fn run(
        &mut self,
        name: &str,
        baseline: &str,
        units: u64,
        mut ours: impl FnMut() -> Duration,
        mut theirs: impl FnMut() -> Duration,
    ) {
        let mut rounds = Vec::new();
        let mut round = || {
            let (theirs, ours) = (theirs(), ours());
            rounds.push([ours, theirs].map(|time| time.as_secs_f64() * 1e9 / units as f64));
            ours
        };
        let mut group = self.criterion.benchmark_group("speed");
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function(name, |bencher| bencher.iter_custom(|count| (0..count).map(|_| round()).sum()));
        group.finish();
        if !rounds.is_empty() {
            let median = |figure: fn(&[f64; 2]) -> f64| {
                let mut all: Vec<_> = rounds.iter().map(figure).collect();
                all.sort_by(f64::total_cmp);
                all[all.len() / 2]
            };
            let (ours, theirs, ratio) = (median(|it| it[0]), median(|it| it[1]), median(|it| it[0] / it[1]));
            self.rows.push(format!("{name:36}{ours:14.2}{theirs:16.2}{ratio:10.4} times {baseline}"));
        }
    }

    pub fn print(&self) {
        println!("\n{:36}{:>14}{:>16}{:>10}", "", "ns", "baseline, ns", "ratio");
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}
