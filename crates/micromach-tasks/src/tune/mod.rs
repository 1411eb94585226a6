//! The search for values that meet goals.

mod json;
mod words;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use micromach::Program;
use micromach_balance::{Press, Scenario, Setup};
use micromach_tune::{Cause, Outcome, Seat, Task};

pub use self::words::{measured, number};
use crate::players::PlayerName;
use crate::words::Wording;

/// Who plays the candidates.
pub struct Players {
    /// The player of a goal that names none.
    pub usual: PlayerName,
    /// How `random` and `priority` press.
    pub press: Press,
    /// How messages name options.
    pub wording: Wording,
    /// What stops their runs.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Players {
    /// As [`micromach_tune::Host::player`].
    pub fn seat(&self, name: Option<&str>, model: &Program) -> Result<Seat, Cause> {
        let name: PlayerName = name.map_or_else(|| Ok(self.usual.clone()), str::parse)?;
        let (model, script) = (name.prepare(model)?, name.script()?);
        let (press, wording, stop) = (self.press, self.wording, self.stop.clone());
        let scenario = move |setup: Setup| {
            let player = name.player(&setup.program, press, wording)?;
            Ok(Scenario::new(setup, player, script.clone())?.stopped_by(stop.clone()))
        };
        Ok(Seat { model, scenario: Box::new(scenario) })
    }
}

/// What was asked, and what came of it.
pub struct Report<'a> {
    /// Who played.
    pub players: &'a Players,
    /// What was asked.
    pub task: &'a Task,
    /// What was found.
    pub outcome: &'a Outcome,
}

impl Report<'_> {
    /// As one object.
    pub fn json(&self) -> serde_json::Value {
        json::of(self)
    }
}
