//! Whether the game runs, and how fast. Every page that is in sight asks for the steps that are due, so all tabs agree,
//! and a game that nobody watches waits.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Steps a second for a play whose every step is to be read.
const READING_SPEED: f64 = 0.4;
/// A run that has fallen further behind does not catch up.
const MOST_SECONDS_OWED: f64 = 0.5;
/// After so long a silence the page was out of sight, and the run was not slow.
const ABSENCE: Duration = Duration::from_secs(2);
const MEASURED_OVER: Duration = Duration::from_secs(1);
/// A run that reaches less of its speed says so.
const FAIR_SHARE: f64 = 0.85;

pub struct Pace {
    /// Steps a second.
    speed: u32,
    run: Option<Run>,
}

struct Run {
    speed: f64,
    /// The steps that were due at `reckoned`.
    owed: f64,
    reckoned: Instant,
    /// When a page last got an answer.
    rested: Instant,
    /// The steps that it has given up since `measured`.
    lost: f64,
    measured: Instant,
    /// Its real speed, if that is too low.
    reached: Option<f64>,
}

impl Run {
    fn new(speed: f64, owed: f64, now: Instant) -> Self {
        Self { speed, owed, reckoned: now, rested: now, lost: 0.0, measured: now, reached: None }
    }
}

impl Default for Pace {
    fn default() -> Self {
        Self { speed: 2, run: None }
    }
}

impl Pace {
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    pub fn run(&mut self, now: Instant) {
        self.run = Some(Run::new(self.speed.into(), 1.0, now));
    }

    /// Runs slowly enough to read along, and leaves the chosen speed as it is.
    pub fn read_aloud(&mut self, now: Instant) {
        self.run = Some(Run::new(READING_SPEED, 0.7, now));
    }

    pub fn pause(&mut self) {
        self.run = None;
    }

    pub fn set_speed(&mut self, speed: u32, now: Instant) {
        self.speed = speed.max(1);
        self.run = self.run.take().map(|run| Run::new(self.speed.into(), run.owed.fract(), now));
    }

    /// How many steps to take now.
    pub fn due(&mut self, now: Instant) -> u32 {
        let Some(run) = &mut self.run else { return 0 };
        if now - run.rested > ABSENCE {
            *run = Run::new(run.speed, 1.0, now);
        }
        let owed = run.owed + (now - run.reckoned).as_secs_f64() * run.speed;
        (run.owed, run.reckoned) = (owed.min(1.0 + MOST_SECONDS_OWED * run.speed), now);
        run.lost += owed - run.owed;
        if now - run.measured >= MEASURED_OVER {
            let reached = (run.speed - run.lost / (now - run.measured).as_secs_f64()).max(0.0);
            (run.lost, run.measured) = (0.0, now);
            run.reached = (reached < FAIR_SHARE * run.speed).then_some(reached);
        }
        run.owed as u32
    }

    pub fn took(&mut self, steps: u32) {
        self.run.iter_mut().for_each(|run| run.owed -= f64::from(steps));
    }

    /// Notes that a page has its answer, and that the run now waits for one to ask again.
    pub fn rest(&mut self, now: Instant) {
        self.run.iter_mut().for_each(|run| run.rested = now);
    }

    pub fn view(&self) -> Value {
        let run = self.run.as_ref().map(|run| {
            let wait = (1.0 - run.owed) / run.speed - run.reckoned.elapsed().as_secs_f64();
            json!({"speed": run.speed, "wait": 1000.0 * wait.max(0.0), "reached": run.reached})
        });
        json!({"speed": self.speed, "run": run})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asks every so many milliseconds for ten seconds, and takes at most `most` steps each time.
    fn watch(speed: u32, every: u64, most: u32) -> (u32, Option<f64>) {
        let (mut pace, start, mut steps) = (Pace { speed, run: None }, Instant::now(), 0);
        pace.run(start);
        for now in (1..=10_000 / every).map(|turn| start + Duration::from_millis(turn * every)) {
            let taken = pace.due(now).min(most);
            pace.took(taken);
            pace.rest(now);
            steps += taken;
        }
        (steps, pace.run.and_then(|run| run.reached).map(f64::round))
    }

    #[test]
    fn a_run_keeps_its_speed_or_tells_what_it_reaches() {
        assert_eq!(watch(2, 250, 100), (21, None));
        assert_eq!(watch(300, 125, 100), (3001, None));
        assert_eq!(watch(300, 125, 5), (400, Some(40.0)));
    }

    #[test]
    fn time_out_of_sight_is_neither_made_up_nor_called_slow() {
        assert_eq!(watch(60, 5000, 1000), (2, None));
    }
}
