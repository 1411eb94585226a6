//! The report for scripts.

use micromach_tune::{Finding, Verdict};
use serde_json::{Value, json};

use super::Report;
use crate::balance::reading;

pub(super) fn of(report: &Report<'_>) -> Value {
    let Report { task, outcome, .. } = report;
    let goals = task.goals.iter().zip(&outcome.measures).map(|(goal, measure)| {
        json!({
            "goal": goal.to_string(),
            "player": goal.player().map_or_else(|| report.players.usual.to_string(), Into::into),
            "met": measure.is_met(),
            "target": reading(measure.target),
            "tolerance": reading(measure.tolerance),
            "measured": measure.is_known().then(|| reading(measure.value)),
            "interval": measure.interval.map(|ends| ends.map(reading)),
            "unfinished": measure.unfinished,
        })
    });
    let findings = outcome.findings.iter().map(|finding| {
        let (kind, goals) = match finding {
            Finding::Conflict(goals) => ("conflict", &goals[..]),
            Finding::OutOfReach(goal, ..) => ("out_of_reach", std::slice::from_ref(goal)),
            Finding::Between(goal, _) => ("between", std::slice::from_ref(goal)),
            Finding::TooFewSteps(goal) => ("too_few_steps", std::slice::from_ref(goal)),
            Finding::Unconfirmed(goal) => ("unconfirmed", std::slice::from_ref(goal)),
        };
        json!({"kind": kind, "goals": goals, "message": report.finding(finding)})
    });
    let idle =
        outcome.values.iter().filter(|found| !found.has_effect).map(|found| found.tuning.name.as_str());
    json!({
        "met": outcome.verdict == Verdict::Met,
        "complete": outcome.verdict != Verdict::Undecided,
        "values": outcome.values.iter().map(|found| (&found.tuning.name, reading(found.tuning.number()))).collect::<Value>(),
        "goals": goals.collect::<Value>(),
        "findings": findings.collect::<Value>(),
        "no_effect": idle.collect::<Value>(),
        "fault": outcome.flaw.as_ref().map(|flaw| report.flaw(flaw)),
        "fresh": {"seed": outcome.fresh_seeds.start, "runs": outcome.fresh_seeds.end - outcome.fresh_seeds.start},
        "candidates": outcome.candidates,
        "bad_candidates": outcome.bad_candidates,
        "total_runs": outcome.runs,
    })
}
