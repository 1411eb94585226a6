//! The report for scripts.

use micromach_balance::{Account, Outcome, PERCENTS, Reading, Series, Summary, Tuning};
use serde_json::{Map, Value, json};

use super::lineup::Lineup;
use super::report::{Case, Report};
use crate::words;

/// A single case's fields stand at the top. Several stand in `cases`, under their total counts.
pub(super) fn of(report: &Report<'_>) -> Value {
    let (request, study) = (report.request, report.request.study);
    let mut all = json!({
        "runs": study.runs,
        "steps": study.steps,
        "seed": study.options.seed,
        "policy": words::policy(study.options.policy),
        "press": words::press(request.press),
        "tune": tunings(&request.tune),
    });
    if let [only] = &report.cases[..] {
        extend(&mut all, case(report, only));
    } else {
        all["ends"] = totals(report, |case| &case.results.ends);
        all["milestones"] = totals(report, |case| &case.results.milestones);
        all["assertions"] = totals(report, |case| &case.results.assertions);
        all["cases"] = report.cases.iter().map(|it| case(report, it)).collect();
    }
    all
}

fn totals(report: &Report<'_>, outcomes: fn(&Case) -> &[Outcome]) -> Value {
    let lineup = Lineup::new(report.cases.iter().map(|case| outcomes(case).iter().map(|it| it.name.clone())));
    let runs = |&(case, place): &(usize, usize)| outcomes(&report.cases[case])[place].runs;
    let total = |places: &Vec<_>| json!({"runs": places.iter().map(runs).sum::<u64>()});
    lineup.names.iter().zip(lineup.places.iter().map(total)).collect()
}

fn case(report: &Report<'_>, case: &Case) -> Value {
    let outcome = |it: &Outcome| {
        json!({
            "runs": it.runs,
            "share": it.share.observed,
            "interval": it.share.interval,
            "step": it.step.as_ref().map(summary),
            "seed": it.seed,
            "replay": it.seed.and_then(|seed| report.replay(case, seed)),
        })
    };
    let named = |all: &[Outcome]| all.iter().map(|it| (&it.name, outcome(it))).collect::<Value>();
    let results = &case.results;
    let faults = results
        .faults
        .iter()
        .flat_map(|(fault, it)| fault.iter_names().map(|(name, _)| (name.to_lowercase(), outcome(it))));
    json!({
        "player": case.variant.player.to_string(),
        "sweep": tunings(&case.variant.swept),
        "ends": named(&results.ends),
        "milestones": named(&results.milestones),
        "unfinished": outcome(&results.unfinished),
        "assertions": named(&results.assertions),
        "faults": faults.collect::<Value>(),
        "currencies": results.accounts.iter().map(|it| (&it.currency, account(it))).collect::<Value>(),
        "values": results.values.iter().map(|it| (&it.name, series(&results.steps, it))).collect::<Value>(),
    })
}

fn account(account: &Account) -> Value {
    let side = |is_source: bool| {
        let entries = account.entries.iter().filter(|it| it.is_source == is_source);
        entries.map(|it| (&it.cause, summary(&it.amount))).collect::<Value>()
    };
    json!({"sources": side(true), "sinks": side(false)})
}

fn series(steps: &[u64], series: &Series) -> Value {
    let point = |(step, summed): (&u64, &Option<Summary>)| {
        let mut point = json!({"step": step, "runs": 0});
        extend(&mut point, summed.as_ref().map(summary).unwrap_or_default());
        point
    };
    steps.iter().zip(&series.summaries).map(point).collect()
}

fn summary(it: &Summary) -> Value {
    let [mean, deviation, min] = [it.mean, it.deviation, it.min].map(reading);
    let mut fields = json!({"runs": it.runs, "mean": mean, "sd": deviation, "min": min});
    for (percent, value) in PERCENTS.into_iter().zip(it.percentiles) {
        fields[format!("p{percent}")] = reading(value);
    }
    extend(&mut fields, json!({"max": reading(it.max), "exact": it.is_exact}));
    fields
}

/// A number beyond binary64 is a string.
pub fn reading(reading: Reading) -> Value {
    match reading {
        Reading::Whole(whole) => whole.into(),
        Reading::Real(real) => real.into(),
        Reading::Wide(wide) => wide.to_string().into(),
    }
}

fn tunings(tunings: &[Tuning]) -> Map<String, Value> {
    tunings.iter().map(|it| (it.name.clone(), reading(it.number()))).collect()
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(fields), Value::Object(more)) = (object, more) {
        fields.extend(more);
    }
}
