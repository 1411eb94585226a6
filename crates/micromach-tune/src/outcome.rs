//! What a search has found.

use std::ops::Range;

use micromach::Faults;
use micromach_balance::{Reading, Tuning};

use crate::Measure;

/// What a search has found.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Whether the values meet the goals.
    pub verdict: Verdict,
    /// One for each variable: those that meet the goals, or else come nearest.
    pub values: Vec<Found>,
    /// One for each goal, on fresh seeds.
    pub measures: Vec<Measure>,
    /// Those seeds.
    pub fresh_seeds: Range<u64>,
    /// What went wrong in those runs. The goals then do not count as met.
    pub flaw: Option<Flaw>,
    /// Why goals are missed.
    pub findings: Vec<Finding>,
    /// How many candidates the search played. One that it played again with more runs counts again.
    pub candidates: u64,
    /// How many of them had a flaw.
    pub bad_candidates: u64,
    /// One of those.
    pub bad_example: Option<(Vec<Tuning>, Flaw)>,
    /// How many runs were played in all, the fresh ones too.
    pub runs: u64,
    /// How often native code was built.
    pub native_builds: u64,
}

/// Whether the goals are met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// All are.
    Met,
    /// The search has ended without values that meet them all.
    Missed,
    /// It has not found such values within its limit of candidates.
    Undecided,
}

/// The value of one variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Its name, and the number that was found.
    pub tuning: Tuning,
    /// What the model has, if that is constant.
    pub was: Option<Reading>,
    /// False if, with the other values as found, its whole range seems to leave every goal as it is.
    pub has_effect: bool,
    /// Whether the number is not what the model has.
    pub is_new: bool,
}

/// Why goals are missed. They are known by their places in the task.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// Each of these can be met, but not all together.
    Conflict(Vec<usize>),
    /// Even by itself, it comes no nearer than this.
    OutOfReach(usize, Vec<Tuning>, Box<Measure>),
    /// It lies between what these two neighbouring candidates give.
    Between(usize, [(Vec<Tuning>, Box<Measure>); 2]),
    /// The runs stop too soon to show whether the nearest values meet it.
    TooFewSteps(usize),
    /// It is met by the runs of the search, and missed by the fresh ones.
    Unconfirmed(usize),
}

/// What makes a candidate bad.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// The model does not compile or start with it, for this reason.
    Refused(String),
    /// A run meets a fault.
    Fault {
        /// Which kind.
        fault: Faults,
        /// The assertion, if one is violated.
        assertion: Option<String>,
        /// The run's seed.
        seed: u64,
        /// The run's player, if a goal names it.
        player: Option<String>,
    },
}
