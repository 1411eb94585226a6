//! `--explain`: the lines that have kept `advance` from skipping.

use micromach::World;
use micromach::tooling::skipping::{self, Hindrance};

use crate::messages;

/// A cause is worth telling if it has cost one step in so many.
const NOTABLE: u64 = 1_000;

/// Tells of the worst causes in a run of so many steps.
pub fn tell(world: &World, steps: u64) {
    let mut causes = skipping::causes(world);
    causes.retain(|&(_, cost)| cost.saturating_mul(NOTABLE) >= steps && cost > 32);
    if causes.is_empty() {
        messages::note("no line keeps the model stepping");
    }
    for (cause, cost) in causes.into_iter().take(3) {
        let share = 100.0 * cost.min(steps) as f64 / steps as f64;
        let message = format!("{share:.1}% of the steps were not skipped, as {}", reason(cause.hindrance));
        match cause.span {
            Some(span) => messages::note_at(&message, world.program(), span),
            None => messages::note(message),
        }
    }
}

fn reason(hindrance: Hindrance) -> &'static str {
    match hindrance {
        Hindrance::Formula => "this formula keeps giving another result",
        Hindrance::Shortage => {
            "this flow keeps running short of supply or room, in no pattern that was found"
        }
        Hindrance::Unsteady => "this changes by different amounts, in no pattern that was found",
        Hindrance::Interval => "something depends on just when this flow moves",
        Hindrance::Delay => "what is on its way through this delay keeps changing",
        Hindrance::Action => "this action keeps succeeding, or what it decides by keeps changing",
        Hindrance::Dice => "these dice decide what happens next",
        Hindrance::Lots => "lots decide whether this flow is met; `--policy ordered` draws none",
        Hindrance::Instances => "instances begin or end here",
        Hindrance::Spread => "this must go instance by instance",
        Hindrance::Event => "this has a fault or a false assertion to report",
        Hindrance::End => "this `end` comes true",
        Hindrance::Request => "a `user` or `start` node is asked",
        Hindrance::Lookout => "this rule keeps applying, or what it decides by keeps changing",
        Hindrance::Brief => "they are too few for an attempt to pay",
        Hindrance::Size => "too many instances depend on one another, or the memory budget is nearly used up",
    }
}
