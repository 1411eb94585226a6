//! What a search needs from the program around it.

use micromach::Program;
use micromach_balance::{Player, Scenario, Script, Setup};

use crate::Cause;

/// Supplies the players, and hears how the search goes. Any thread may call it.
pub trait Host: Sync {
    /// The player that a goal names, or else the usual one, which by default is idle. Each is asked for once.
    ///
    /// # Errors
    /// There is no such player, or it does not fit the model.
    fn player(&self, name: Option<&str>, model: &Program) -> Result<Seat, Cause> {
        if let Some(name) = name {
            return Err(format!("there is no player `{name}`").into());
        }
        let scenario = |setup| Ok(Scenario::new(setup, Player::idle(), Script::default())?);
        Ok(Seat { model: model.clone(), scenario: Box::new(scenario) })
    }

    /// Gives the program native code, if the host has a compiler for that. It is asked only while building takes
    /// less time than it saves.
    fn build_native(&self, _program: &Program) -> Option<Result<(), Cause>> {
        None
    }

    /// Whether the search is to give up, with an error.
    fn is_stopped(&self) -> bool {
        false
    }

    /// Hears how the search goes.
    fn progress(&self, _progress: Progress) {}
}

/// The host with only an idle player.
impl Host for () {}

/// A player, ready for any candidate.
pub struct Seat {
    /// The model as the player needs it, such as with a persona's rules.
    pub model: Program,
    /// Has it play a candidate that was made from that model.
    pub scenario: Box<dyn Fn(Setup) -> Result<Scenario, Cause> + Send + Sync>,
}

/// How a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// A stage begins, which may take about so many runs.
    Began(Stage, u64),
    /// So many more runs are done.
    Played(u64),
}

/// What a search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It follows the slope from a candidate.
    Descending,
    /// It looks all over the ranges.
    Exploring,
    /// It plays the best candidate on fresh seeds.
    Checking,
}
