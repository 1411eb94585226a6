//! Decides for which candidates native code is worth building. The results are the same either way.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use micromach::Program;

use crate::{Cause, Host};

/// Native code saves only a part of the interpreter's time, so that must be so many times a build's.
const LEAST_RATIO: f64 = 2.0;

#[derive(Default)]
pub(crate) struct Pace(Mutex<Times>);

#[derive(Default)]
struct Times {
    builds: Total,
    /// Those of the interpreter.
    runs: Total,
}

#[derive(Default)]
struct Total {
    count: u64,
    time: Duration,
}

impl Total {
    fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.time.as_secs_f64() / self.count as f64)
    }

    fn add(&mut self, count: u64, time: Duration) {
        *self = Self { count: self.count + count, time: self.time + time };
    }
}

impl Pace {
    /// Builds the first time, to learn what that takes, and then if so many runs would repay it. Tells whether it did.
    pub fn build(&self, host: &dyn Host, program: &Program, runs: u64) -> Result<bool, Cause> {
        let pays = self.with(|times| {
            let run = times.runs.mean().unwrap_or(0.0);
            times.builds.mean().is_none_or(|build| run * runs as f64 > LEAST_RATIO * build)
        });
        let start = Instant::now();
        let is_built = pays && host.build_native(program).transpose()?.is_some();
        if is_built {
            self.with(|times| times.builds.add(1, start.elapsed()));
        }
        Ok(is_built)
    }

    pub fn note_interpreted(&self, runs: u64, time: Duration) {
        self.with(|times| times.runs.add(runs, time));
    }

    pub fn builds(&self) -> u64 {
        self.with(|times| times.builds.count)
    }

    fn with<T>(&self, work: impl FnOnce(&mut Times) -> T) -> T {
        work(&mut self.0.lock().expect("nothing panics while it is held"))
    }
}
