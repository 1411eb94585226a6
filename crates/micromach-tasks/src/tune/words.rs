//! What the outcome means, in sentences.

use micromach_balance::{Reading, Tuning};
use micromach_tune::{Finding, Flaw, Measure, Verdict};

use super::Report;
use crate::words::{self, counted, joined};

const DIGITS: usize = 4;

impl Report<'_> {
    /// The verdict, and its reasons.
    pub fn sentences(&self) -> Vec<String> {
        let (outcome, wording) = (self.outcome, self.players.wording);
        let steps = wording.number("steps", self.task.study.steps);
        let (goals, are) = if self.task.goals.len() == 1 { ("The goal", "is") } else { ("The goals", "are") };
        let mut sentences = vec![match outcome.verdict {
            Verdict::Met => format!("{goals} {are} met."),
            Verdict::Missed => {
                format!("{goals} {are} not met. These are the nearest values that were found.")
            }
            Verdict::Undecided => {
                format!(
                    "{goals} {are} not met yet: the search has stopped at {}.",
                    wording.option("max-candidates")
                )
            }
        }];
        sentences.extend(outcome.flaw.iter().map(|flaw| format!("With them, {}.", self.flaw(flaw))));
        sentences.extend(outcome.findings.iter().map(|finding| self.finding(finding)));
        let count = outcome.fresh_seeds.end - outcome.fresh_seeds.start;
        let runs = counted(count, "run");
        for (goal, measure) in self.task.goals.iter().zip(&outcome.measures) {
            if measure.counts_unfinished {
                sentences.push(format!(
                    "For `{goal}`, {} of {runs} did not get there within {steps}; the mean takes the next step for their time.",
                    measure.unfinished
                ));
            }
            if !measure.is_met() && !measure.is_known() {
                let which = match measure.unfinished {
                    all if all == count => "no run got".into(),
                    some => format!("{some} of {runs} did not get"),
                };
                sentences.push(format!("For `{goal}`, {which} there within {steps}."));
            } else if measure.is_unsure() {
                sentences.push(format!(
                    "`{goal}` is met only as far as {runs} can tell; more {} come closer.",
                    wording.option("runs")
                ));
            }
        }
        let idle = outcome.values.iter().filter(|found| !found.has_effect);
        sentences.extend(idle.map(|found| format!("`{}` has no effect on any goal.", found.tuning.name)));
        sentences
    }

    pub(super) fn finding(&self, finding: &Finding) -> String {
        let goal = |&place: &usize| format!("`{}`", self.task.goals[place]);
        match finding {
            Finding::Conflict(goals) => {
                let goals = joined(goals.iter().map(goal));
                format!(
                    "{goals} conflict: each can be met alone, but not together. Loosen one, or vary more."
                )
            }
            Finding::OutOfReach(place, values, measure) => {
                let (goal, measured, values) = (goal(place), measured(measure), tunings(values));
                let alone = if self.task.goals.len() > 1 { "even alone, " } else { "" };
                format!(
                    "{goal} is out of the ranges' reach: {alone}the nearest found is {measured}, with {values}."
                )
            }
            Finding::Between(place, ends) => {
                let ends = joined(
                    ends.iter().map(|(values, it)| format!("{} with {}", measured(it), tunings(values))),
                );
                format!(
                    "{} falls between two neighbours: {ends}. It needs finer steps or a wider tolerance.",
                    goal(place)
                )
            }
            Finding::TooFewSteps(place) => {
                format!(
                    "{} cannot be judged, as the runs stop too soon. It needs more {}.",
                    goal(place),
                    self.players.wording.option("steps")
                )
            }
            Finding::Unconfirmed(place) => {
                format!(
                    "{} was met on the search's seeds, but not on fresh ones. It needs more {}.",
                    goal(place),
                    self.players.wording.option("runs")
                )
            }
        }
    }

    pub(super) fn flaw(&self, flaw: &Flaw) -> String {
        let (fault, assertion, seed, player) = match flaw {
            Flaw::Refused(reason) => return reason.clone(),
            Flaw::Fault { fault, assertion, seed, player } => (*fault, assertion, seed, player),
        };
        let violation = assertion.as_ref().map(|name| format!("assertion `{name}` is violated"));
        let player = player.as_ref().map(|player| format!(" for {player}")).unwrap_or_default();
        format!("on seed {seed}{player}, {}", violation.as_deref().unwrap_or(words::fault(fault)))
    }

    /// Tells of the candidates that had faults or could not be played, if any.
    pub fn warning(&self) -> Option<String> {
        let (outcome, (values, flaw)) = (self.outcome, self.outcome.bad_example.as_ref()?);
        let (bad, all) = (outcome.bad_candidates, counted(outcome.candidates, "candidate"));
        let (were, values) = (if bad == 1 { "was" } else { "were" }, tunings(values));
        Some(format!("{bad} of {all} {were} bad, such as {values}: {}", self.flaw(flaw)))
    }
}

/// A target or a measure, rounded.
pub fn number(reading: Reading) -> String {
    words::rounded_reading(reading, DIGITS)
}

/// The statistic, or all that is known of it.
pub fn measured(measure: &Measure) -> String {
    match (measure.may_be_less, measure.may_be_more) {
        (false, false) => number(measure.value),
        (false, true) => format!("{} or more", number(measure.value)),
        (true, false) => format!("{} or less", number(measure.value)),
        (true, true) => "unknown".into(),
    }
}

fn tunings(values: &[Tuning]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
