//! A session as the page sees it. Values are text, because JavaScript's numbers lack 64 bits.

use micromach::tooling::graph::{Id, Named, NodeId, TableId};
use micromach::{CompileError, Diagnostic, Kind, When, World};
use micromach_balance::{Violation, numbered_path, violations};
use serde_json::{Map, Value, json};

use super::edition::Edition;
use super::request::{Outcome, Wants};
use super::session::Session;
use super::{alternatives, chart, tables};
use crate::commands::check;

/// Of warnings, errors, changes and false assertions, the page lists so many each.
const MOST_LISTED: usize = 100;

pub fn view(session: &mut Session, wants: &Wants, outcome: &Outcome) -> Value {
    let edition = session.edition.clone();
    let (first, last) = session.history.numbers().into_inner();
    // An activity's indices mean nothing in another edition.
    let is_current =
        session.history.get(session.cursor).is_some_and(|it| it.edition.number == edition.number);
    let activity = if is_current { session.history.activity(session.cursor) } else { Ok(None) };
    let (activity, trouble) = match activity {
        Ok(activity) => (json!(activity), None),
        Err(error) => (Value::Null, Some(format!("what moved cannot be shown: {error:#}"))),
    };
    let moment = session.history.get(session.cursor);
    let values: Vec<_> = edition.readings(&session.world).iter().map(ToString::to_string).collect();
    json!({
        "revision": session.revision,
        "model": (wants.edition != Some(edition.number)).then(|| model(&edition)),
        "history": {"first": first, "last": last, "cursor": session.cursor},
        "step": session.world.step_number(),
        "canResume": session.shelved.is_some(),
        "seed": session.world.options().seed.to_string(),
        "deed": moment.map(|it| it.deed.to_string()),
        "activity": activity,
        "values": values,
        "activated": session.activated,
        "refusals": refusals(&edition, &mut session.world),
        "ended": session.world.ended().map(|end| json!({"path": end.path(), "message": end.message()})),
        "violations": false_assertions(&edition, &session.world),
        "alternatives": if wants.alternatives { alternatives::list(session) } else { json!([]) },
        "tables": tables::tables(&edition, &mut session.world, &wants.rows),
        "chart": chart::chart(&session.history, &wants.chart),
        "skin": edition.skin.as_ref().map(|skin| skin.readings(&mut session.world)),
        "verification": session.verification.view(),
        "report": session.report.as_deref().map(abridged),
        "failure": session.failure.as_ref().map(failure),
        "refusal": outcome.refusal.clone().or(trouble),
        "pauses": outcome.pauses,
    })
}

/// What stays the same throughout an edition.
fn model(edition: &Edition) -> Value {
    let graph = edition.graph();
    let pool_around = |table: TableId| graph.tables[table].pool.map(|pool| graph.node_path(pool));
    let nodes = graph.nodes.entries().map(|(id, node)| {
        json!({"path": graph.node_path(id), "isUser": node.when == When::User, "within": pool_around(node.table)})
    });
    let quantities = edition.quantities.iter().map(|it| {
        let kind = match it.named {
            Named::Node(id) if graph.nodes[id].kind == Kind::Pool => "pool",
            Named::Node(_) => "transit",
            Named::Let(_) => "let",
        };
        json!({"path": it.path, "kind": kind, "within": pool_around(it.table)})
    });
    json!({
        "edition": edition.number,
        "title": edition.title,
        "diagram": edition.diagram.as_ref().ok(),
        "whyNoDiagram": edition.diagram.as_ref().err().map(ToString::to_string),
        "skin": edition.skin.as_ref().map(|skin| &skin.svg),
        "nodes": nodes.collect::<Value>(),
        "quantities": quantities.collect::<Value>(),
        "warnings": diagnostics(edition.program.warnings()),
    })
}

/// Why each top-level `user` node that cannot fire cannot.
fn refusals(edition: &Edition, world: &mut World) -> Map<String, Value> {
    let graph = edition.graph();
    let is_button = |&id: &NodeId| graph.nodes[id].when == When::User && graph.nodes[id].table.index() == 0;
    let paths = graph.nodes.ids().filter(is_button).map(|id| graph.node_path(id));
    paths.filter_map(|path| refusal(world, &path).map(|reason| (path, reason.into()))).collect()
}

/// Why a `user` node would not fire now.
pub fn refusal(world: &mut World, path: &str) -> Option<String> {
    match world.locate(path).and_then(|node| world.can_fire(node)) {
        Ok(refusal) => refusal.map(|refusal| world.program().explain_refusal(refusal).to_string()),
        Err(error) => Some(world.program().explain(error).to_string()),
    }
}

fn false_assertions(edition: &Edition, world: &World) -> Vec<Value> {
    let (graph, mut found) = (edition.graph(), Vec::new());
    violations(world, |Violation { index, instance, count }| {
        if found.len() < MOST_LISTED {
            let assertion = &(*graph.assertions)[index];
            let path = graph.path(assertion.scope, &assertion.name);
            let name = numbered_path(world, path.clone(), instance);
            found.push(json!({"path": path, "name": name, "count": count, "message": &*assertion.message}));
        }
    });
    found
}

fn abridged(lines: &[String]) -> Vec<String> {
    let rest = (lines.len() > MOST_LISTED).then(|| format!("and {} more", lines.len() - MOST_LISTED));
    lines.iter().take(MOST_LISTED).cloned().chain(rest).collect()
}

fn failure(error: &anyhow::Error) -> Value {
    let context = error.chain().take_while(|cause| !cause.is::<CompileError>());
    let context: Vec<_> = context.map(ToString::to_string).collect();
    let cause = error.chain().find_map(|cause| cause.downcast_ref::<CompileError>());
    json!({"message": context.join(": "), "diagnostics": diagnostics(cause.map_or(&[], CompileError::diagnostics))})
}

/// Errors first. Each has its source line cut in three, around the highlight.
fn diagnostics(all: &[Diagnostic]) -> Vec<Value> {
    let mut all: Vec<_> = all.iter().collect();
    all.sort_by_key(|it| it.severity() != micromach::Severity::Error);
    let listed = all.into_iter().take(MOST_LISTED).map(|diagnostic| {
        let (line, highlight, mut json) =
            (diagnostic.source_line(), diagnostic.highlight(), check::to_json(diagnostic));
        json["excerpt"] = json!([line[..highlight.start], line[highlight.clone()], line[highlight.end..]]);
        json
    });
    listed.collect()
}
