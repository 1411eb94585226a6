//! What the outcome means, in sentences.

use micromach_balance::{Reading, Tuning};
use micromach_tune::{Finding, Flaw, Measure, Verdict};

use super::Report;
use crate::grid;
use crate::messages::{self, counted, joined};

const DIGITS: usize = 4;

impl Report<'_> {
    /// The verdict, and its reasons.
    pub fn sentences(&self) -> Vec<String> {
        let outcome = self.outcome;
        let (goals, are) = if self.task.goals.len() == 1 { ("The goal", "is") } else { ("The goals", "are") };
        let mut sentences = vec![match outcome.verdict {
            Verdict::Met => format!("{goals} {are} met."),
            Verdict::Missed => {
                format!("{goals} {are} not met. These are the nearest values that were found.")
            }
            Verdict::Undecided => {
                format!("{goals} {are} not met yet: the search has stopped at --max-candidates.")
            }
        }];
        sentences.extend(outcome.flaw.iter().map(|flaw| format!("With them, {}.", self.flaw(flaw))));
        sentences.extend(outcome.findings.iter().map(|finding| self.finding(finding)));
        let count = outcome.fresh_seeds.end - outcome.fresh_seeds.start;
        let runs = counted(count, "run");
        for (goal, measure) in self.task.goals.iter().zip(&outcome.measures) {
            if measure.counts_unfinished {
                sentences.push(format!(
                    "For `{goal}`, {} of {runs} did not get there within --steps {}; the mean takes the next step for their time.",
                    measure.unfinished, self.arguments.steps
                ));
            }
            if !measure.is_met() && !measure.is_known() {
                let which = match measure.unfinished {
                    all if all == count => "no run got".into(),
                    some => format!("{some} of {runs} did not get"),
                };
                sentences
                    .push(format!("For `{goal}`, {which} there within --steps {}.", self.arguments.steps));
            } else if measure.is_unsure() {
                sentences.push(format!(
                    "`{goal}` is met only as far as {runs} can tell; more --runs come closer."
                ));
            }
        }
        let idle = outcome.values.iter().filter(|found| !found.has_effect);
        sentences.extend(idle.map(|found| format!("`{}` has no effect on any goal.", found.tuning.name)));
        sentences
    }

    pub fn finding(&self, finding: &Finding) -> String {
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
                format!("{} cannot be judged, as the runs stop too soon. It needs more --steps.", goal(place))
            }
            Finding::Unconfirmed(place) => {
                format!(
                    "{} was met on the search's seeds, but not on fresh ones. It needs more --runs.",
                    goal(place)
                )
            }
        }
    }

    pub fn flaw(&self, flaw: &Flaw) -> String {
        let (fault, assertion, seed, player) = match flaw {
            Flaw::Refused(reason) => return reason.clone(),
            Flaw::Fault { fault, assertion, seed, player } => (*fault, assertion, seed, player),
        };
        let violation = assertion.as_ref().map(|name| format!("assertion `{name}` is violated"));
        let player = player.as_ref().map(|player| format!(" for {player}")).unwrap_or_default();
        format!("on seed {seed}{player}, {}", violation.as_deref().unwrap_or(messages::fault(fault)))
    }

    /// What belongs on standard error.
    pub fn warnings(&self) -> Vec<String> {
        let (outcome, mut warnings) = (self.outcome, Vec::new());
        if let Some((values, flaw)) = &outcome.bad_example {
            let (bad, all) = (outcome.bad_candidates, counted(outcome.candidates, "candidate"));
            let (were, values) = (if bad == 1 { "was" } else { "were" }, tunings(values));
            warnings.push(format!("{bad} of {all} {were} bad, such as {values}: {}", self.flaw(flaw)));
        }
        if self.arguments.native && outcome.native_builds < outcome.candidates / 2 {
            warnings
                .push("most candidates ran without --native, as building took longer than their runs".into());
        }
        warnings
    }
}

pub fn number(reading: Reading) -> String {
    grid::rounded_reading(reading, DIGITS)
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
