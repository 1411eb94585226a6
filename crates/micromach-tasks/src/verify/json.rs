//! The report for scripts.

use micromach::tooling::graph::Span;
use micromach::tooling::{model, text};
use micromach_explore::{Amount, Exploit, Finding, Trace, Undecided, Until, Violation};
use micromach_prove::Worth;
use serde_json::{Value, json};

use super::Report;

pub(super) fn of(report: &Report<'_>) -> Value {
    let (verdict, graph) = (&report.found.verdict, &model::compiled(report.program).graph);
    let at = |span: Span, mut object: Value| {
        let position = text::position(report.program, span);
        (object["file"], object["line"]) = (position.file.into(), position.line.into());
        object
    };
    let violations = verdict.violations.iter().map(|Violation { assertion, path, trace }| {
        let assertion = &graph.assertions[*assertion];
        let message = &*assertion.message;
        at(
            assertion.span,
            with_trace(json!({"assertion": path, "message": message, "steps": trace.steps(), "firings": trace.firings()}), trace),
        )
    });
    let exploit = report
        .pool
        .zip(report.exploit())
        .map(|(pool, exploit)| at(graph.nodes[pool].span, of_exploit(&graph.node_path(pool), exploit)));
    let proofs = &report.found.proofs;
    let worth = report.price_list().map(|list| {
        let number = |worth: &Worth| worth.to_whole().map_or_else(|| worth.to_f64().into(), Value::from);
        list.worth.iter().map(|(pool, worth)| (graph.node_path(*pool), number(worth))).collect::<Value>()
    });
    let findings = (verdict.findings.iter()).map(|Finding { kind, subject, span }| {
        at(*span, json!({"kind": kind.to_string(), "subject": subject}))
    });
    report.coverage.added_to(json!({
        "complete": verdict.complete && report.undecided().is_none(),
        "states": verdict.states,
        "depth": verdict.depth,
        "violations": violations.collect::<Vec<_>>(),
        "findings": exploit.into_iter().chain(findings).collect::<Vec<_>>(),
        "proved": proofs.iter().map(|proof| proof.path.as_str()).collect::<Value>(),
        "invariants": proofs.iter().map(|proof| (&proof.path, proof.reasons.clone())).collect::<Value>(),
        "worth": worth,
        "undecided": report.undecided().map(of_undecided),
    }))
}

fn with_trace(mut object: Value, trace: &Trace) -> Value {
    (object["trace"], object["script"]) = (trace.to_string().into(), trace.script().to_string().into());
    object
}

fn of_exploit(pool: &str, exploit: &Exploit) -> Value {
    let actions: Vec<_> =
        exploit.trace.transitions.iter().map(|transition| transition.deed.to_string()).collect();
    let object = json!({
        "kind": "exploit",
        "subject": pool,
        "gain": amount(exploit.gain),
        "rounds": exploit.rounds,
        "until": match exploit.until {
            Until::Full => Some("full"),
            Until::End => Some("end"),
            Until::Enough => None,
        },
        "stem": actions[..exploit.stem],
        "loop": actions[exploit.stem..][..exploit.round],
        "needs_luck": exploit.needs_luck,
    });
    with_trace(object, &exploit.trace)
}

fn of_undecided(undecided: &Undecided) -> Value {
    let growing = undecided
        .growing
        .iter()
        .map(|growth| json!({"pool": growth.path, "reached": amount(growth.reached)}));
    let now = undecided.counts_steps.then(|| json!({"pool": "now", "reached": undecided.steps}));
    let mut object =
        json!({"limit": undecided.limit.name(), "growing": growing.chain(now).collect::<Vec<_>>()});
    if let Some((action, _)) = &undecided.too_many_arguments {
        object["action"] = action.as_str().into();
    } else if let Some(action) = &undecided.refused_after_draw {
        object["action"] = action.as_ref().into();
    }
    object
}

/// A number, or a string if it is beyond what JSON's numbers hold.
pub fn amount(amount: Amount) -> Value {
    let number = match amount {
        Amount::Whole(whole) => serde_json::Number::from_i128(whole),
        Amount::Real(real) => real.to_plain().and_then(serde_json::Number::from_f64),
    };
    number.map_or_else(|| amount.to_string().into(), Value::Number)
}
