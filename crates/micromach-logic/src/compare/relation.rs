//! The ways in which two versions can be alike.

use std::fmt;
use std::ops::Not;

/// One of the two models that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Version {
    /// The first.
    Old,
    /// The second.
    New,
}

impl Not for Version {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Old { "OLD" } else { "NEW" })
    }
}

/// What a comparison asks. All but the first and the third pass over silent steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Each can match every step of the other, and go on doing so.
    Bisimulation,
    /// The same, but for silent steps.
    WeakBisimulation,
    /// NEW can match every step of OLD, and go on doing so.
    Simulation,
    /// The same, but for silent steps.
    WeakSimulation,
    /// They have the same plays.
    Trace,
    /// Every play of OLD is one of NEW.
    TracePreorder,
    /// They have the same plays, and can refuse the same after each.
    Testing,
    /// NEW has every play of OLD, and can refuse after it whatever OLD can.
    TestingPreorder,
}

impl Relation {
    /// All eight.
    pub const ALL: [Self; 8] = [
        Self::Bisimulation,
        Self::WeakBisimulation,
        Self::Simulation,
        Self::WeakSimulation,
        Self::Trace,
        Self::TracePreorder,
        Self::Testing,
        Self::TestingPreorder,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bisimulation => "bisimulation",
            Self::WeakBisimulation => "weak-bisimulation",
            Self::Simulation => "simulation",
            Self::WeakSimulation => "weak-simulation",
            Self::Trace => "trace",
            Self::TracePreorder => "trace-preorder",
            Self::Testing => "testing",
            Self::TestingPreorder => "testing-preorder",
        }
    }

    /// The versions whose doings the other has to match.
    pub fn leaders(self) -> &'static [Version] {
        match self {
            Self::Bisimulation | Self::WeakBisimulation | Self::Trace | Self::Testing => {
                &[Version::Old, Version::New]
            }
            _ => &[Version::Old],
        }
    }

    pub(crate) fn is_weak(self) -> bool {
        !matches!(self, Self::Bisimulation | Self::Simulation)
    }

    /// Whether a step has to be matched before the next is known.
    pub(crate) fn is_stepwise(self) -> bool {
        matches!(self, Self::Bisimulation | Self::WeakBisimulation | Self::Simulation | Self::WeakSimulation)
    }

    /// Whether it is broken by something that only one version can refuse.
    pub(crate) fn sees_refusals(self) -> bool {
        matches!(self, Self::Bisimulation | Self::WeakBisimulation | Self::Testing | Self::TestingPreorder)
    }
}
