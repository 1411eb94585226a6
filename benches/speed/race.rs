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

    /// Each closure times `units` units of work. The row has the best time of each.
    pub fn run(
        &mut self,
        name: &str,
        baseline: &str,
        units: u64,
        mut ours: impl FnMut() -> Duration,
        mut theirs: impl FnMut() -> Duration,
    ) {
        let mut best: Option<(Duration, Duration)> = None;
        let mut round = || {
            let (theirs, ours) = (theirs(), ours());
            best = Some(best.map_or((ours, theirs), |best| (best.0.min(ours), best.1.min(theirs))));
            ours
        };
        let mut group = self.criterion.benchmark_group("speed");
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function(name, |bencher| bencher.iter_custom(|rounds| (0..rounds).map(|_| round()).sum()));
        group.finish();
        if let Some((ours, theirs)) = best {
            let [ours, theirs] = [ours, theirs].map(|time| time.as_secs_f64() * 1e9 / units as f64);
            self.rows
                .push(format!("{name:36}{ours:14.2}{theirs:16.2}{:10.4} times {baseline}", ours / theirs));
        }
    }

    pub fn print(&self) {
        println!("\n{:36}{:>14}{:>16}{:>10}", "", "ns", "baseline, ns", "ratio");
        self.rows.iter().for_each(|row| println!("{row}"));
    }
}
