//! The report for scripts.

use micromach::tooling::graph::Span;
use micromach::tooling::{model, text};
use micromach_explore::{Deed, Exploit, Finding, Trace, Undecided, Until, Violation};
use serde_json::{Value, json};

use super::{Hunt, Report};

pub fn of(report: &Report<'_>) -> Value {
    let (verdict, graph) = (&report.verdict, &model::compiled(report.program).graph);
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
    let exploit = report.hunt.as_ref().zip(report.exploit()).map(|(Hunt { pool, .. }, exploit)| {
        at(graph.nodes[*pool].span, of_exploit(&graph.node_path(*pool), exploit))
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
        "undecided": report.undecided().map(of_undecided),
    }))
}

fn with_trace(mut object: Value, trace: &Trace) -> Value {
    (object["trace"], object["script"]) = (trace.to_string().into(), trace.script().to_string().into());
    object
}

fn of_exploit(pool: &str, exploit: &Exploit) -> Value {
    let action = |deed: &Deed| match deed {
        Deed::Step(nodes) if nodes.is_empty() => "wait".to_owned(),
        Deed::Step(nodes) => nodes.join("+"),
        Deed::Fire(node) => format!("fire {node}"),
        Deed::Set(pool, amount) => format!("set {pool} {amount}"),
    };
    let actions: Vec<_> =
        exploit.trace.transitions.iter().map(|transition| action(&transition.deed)).collect();
    let object = json!({
        "kind": "exploit",
        "subject": pool,
        "gain": u64::try_from(exploit.gain).unwrap_or(u64::MAX),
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
    let growing =
        undecided.growing.iter().map(|growth| json!({"pool": growth.path, "reached": growth.reached}));
    json!({"limit": undecided.limit.name(), "growing": growing.collect::<Vec<_>>()})
}
