//! Checking that a trace is a play that the model allows.
//!
//! A trace does not show everything: a die may decide whether a trigger fires, and MM AiR leaves out
//! activations. So every state that fits it so far is kept. The cheapest way is tried first.

mod matcher;
mod names;
mod parse;
mod player;

use std::fmt;

use micromach::tooling::reading::State;
use micromach::{Policy, World};
use names::Names;
use parse::Entry;
use player::{Manner, Player};

use crate::{Limit, Limits, Trace};

/// Why a trace does not replay.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplayError {
    /// The line of the trace, from 1.
    pub line: usize,
    /// Where that is in the play.
    pub place: Place,
    /// What is wrong there.
    pub message: String,
    /// The limit that kept it from telling whether the model allows this.
    pub limit: Option<Limit>,
}

/// Where a [`ReplayError`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The text is not MMT.
    Text,
    /// In this step, from 1.
    Step(u64),
    /// After so many steps.
    After(u64),
}

impl ReplayError {
    fn new(line: usize, place: Place, message: String) -> Self {
        Self { line, place, message, limit: None }
    }
}

impl fmt::Display for ReplayError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Text => {}
            Place::Step(step) => write!(out, "step {step}: ")?,
            Place::After(0) => out.write_str("before step 1: ")?,
            Place::After(step) => write!(out, "after step {step}: ")?,
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for ReplayError {}

/// Plays MMT from `start`, and gives the play in full, with the assertions that are false at its end.
///
/// ```
/// # use micromach::{Options, Program, Source, World};
/// # use micromach_explore::{Limits, replay};
/// let model = "pool cake at 1   auto pool ann   auto pool bob   cake --> ann   cake --> bob";
/// let world = World::new(&Program::compile(&[Source::new("cake.mm", model)])?, Options::default())?;
/// assert!(replay(&world, "cake-1->bob step", Limits::default()).is_ok());
/// assert!(replay(&world, "cake-1->bob cake-1->ann step", Limits::default()).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// The first thing in it that the model does not allow.
pub fn replay(start: &World, text: &str, limits: Limits) -> Result<Trace, ReplayError> {
    find_play(start, text, limits, false).map(|(trace, _)| trace)
}

/// As [`replay`], with the state after each transition.
///
/// # Errors
/// As [`replay`].
pub fn replay_with_states(
    start: &World,
    text: &str,
    limits: Limits,
) -> Result<(Trace, Vec<State>), ReplayError> {
    find_play(start, text, limits, true)
}

fn find_play(
    start: &World,
    text: &str,
    limits: Limits,
    keeps_states: bool,
) -> Result<(Trace, Vec<State>), ReplayError> {
    let (listing, names) = (parse::parse(text)?, Names::new(start.program()));
    let play = |manner| Player::new(start, &names, limits, manner)?.play(&listing.entries, keeps_states);
    // Most traces come from a run, whose seed finds the way at once, however large the world.
    for policy in [Policy::Fair, Policy::Ordered] {
        if let Ok(trace) = play(Manner::Seeded(listing.seed.unwrap_or(start.options().seed), policy)) {
            return Ok(trace);
        }
    }
    let names_actions = listing.entries.iter().any(|entry| match entry {
        Entry::Transition(claim) => claim.fired.is_some() || !claim.activated.is_empty(),
        _ => false,
    });
    match play(Manner::AsListed) {
        Err(error) if !names_actions && error.limit.is_none() => play(Manner::InferringActions),
        played => played,
    }
}
