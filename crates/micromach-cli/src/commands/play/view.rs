//! A session as the page sees it. Values are text, because JavaScript's numbers lack 64 bits.

use std::time::Instant;

use micromach::tooling::graph::{Graph, Id, Named, Node, NodeId, TableId};
use micromach::{CompileError, Diagnostic, Domain, Kind, Parameter, When, World};
use micromach_balance::{Call, Violation, find_node, numbered_path, violations};
use serde_json::{Map, Value, json};

use super::edition::Edition;
use super::reload::Report;
use super::request::Wants;
use super::session::Session;
use super::{alternatives, chart, opponent, tables};
use crate::commands::check;

/// Of warnings, errors, changes and false assertions, the page lists so many each.
const MOST_LISTED: usize = 100;

pub fn view(session: &mut Session, wants: &Wants, refusal: Option<String>) -> Value {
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
    let activated_nodes = session.activated.iter().filter_map(|path| find_node(&edition.program, path).ok());
    let activated_nodes: Vec<_> = activated_nodes.map(|node| node.path()).collect();
    // They are those of a step that no player has acted before.
    let lists_alternatives = wants.alternatives && edition.player.is_none() && !session.pace.is_running();
    let view = json!({
        "revision": session.revision,
        "version": session.version,
        "model": (wants.edition != Some(edition.number)).then(|| model(&edition)),
        "history": {"first": first, "last": last, "cursor": session.cursor},
        "isReplaying": session.next_moment().is_some(),
        "pace": session.pace.view(),
        "story": session.history.story.as_deref(),
        "step": session.world.step_number(),
        "earlierPlays": session.shelf.view(),
        "seed": session.world.options().seed.to_string(),
        "deed": moment.map(|it| it.deed.to_string()),
        "activity": activity,
        "values": edition.texts(&session.world),
        "activated": session.activated,
        "activatedNodes": activated_nodes,
        "refusals": refusals(&edition, &mut session.world, &wants.calls),
        "ended": session.world.ended().map(|end| json!({"path": end.path(), "message": end.message()})),
        "violations": false_assertions(&edition, &session.world),
        "alternatives": if lists_alternatives { alternatives::list(session) } else { json!([]) },
        "tables": tables::tables(&edition, &mut session.world, wants),
        "chart": chart::chart(&session.history, &edition, &wants.chart),
        "skin": edition.skin.as_ref().map(|skin| skin.readings(&edition, &mut session.world)),
        "verification": session.verification.view(&edition),
        "report": session.report.as_ref().map(report),
        "newStarts": abridged(&session.history.new_starts.sentences()),
        "failure": session.failure.as_ref().map(failure),
        "refusal": refusal.or(trouble),
    });
    // Showing a step of a large world may take longer than taking it.
    session.pace.rest(Instant::now());
    view
}

/// What stays the same throughout an edition.
fn model(edition: &Edition) -> Value {
    let graph = edition.graph();
    let pool_around = |table: TableId| graph.tables[table].pool.map(|pool| graph.node_path(pool));
    let parameter = |it: Parameter<'_>| match it.domain {
        Domain::Whole { min, max } => {
            json!({"name": it.name, "min": min.to_string(), "max": max.to_string()})
        }
        Domain::Instance(pool) => {
            json!({"name": it.name, "pool": edition.program.node(pool).map(|it| it.path())})
        }
    };
    let nodes = graph.nodes.entries().map(|(id, node)| {
        let info = edition.program.node(micromach::Node::from_bits(node.handle));
        json!({
            "path": graph.node_path(id),
            "isUser": node.when == When::User,
            "isOpponents": node.when == When::User && opponent::owns(edition, &graph.node_path(id)),
            "within": pool_around(node.table),
            "parameters": info.iter().flat_map(|it| it.parameters()).map(parameter).collect::<Value>(),
        })
    });
    let quantities = edition.quantities.iter().map(|it| {
        let kind = match it.named {
            Named::Node(id) if graph.nodes[id].kind == Kind::Pool => "pool",
            Named::Node(_) if it.keys.is_some() => "choice",
            Named::Node(_) => "transit",
            Named::Let(_) => "let",
        };
        json!({"path": it.path, "kind": kind, "within": pool_around(it.table)})
    });
    json!({
        "edition": edition.number,
        "title": edition.title,
        "skin": edition.skin.as_ref().map(|skin| &skin.svg),
        "nodes": nodes.collect::<Value>(),
        "quantities": quantities.collect::<Value>(),
        "renamings": edition.renamings(),
        "warnings": diagnostics(edition.program.warnings()),
    })
}

/// Why each of these calls, and each top-level `user` node without parameters, cannot fire, if it cannot.
/// All of the opponent's nodes are among them.
fn refusals(edition: &Edition, world: &mut World, calls: &[String]) -> Map<String, Value> {
    let graph = edition.graph();
    let is_button = |&id: &NodeId| {
        let node = &graph.nodes[id];
        let is_plain = node.table.index() == 0 && !has_parameters(graph, node);
        node.when == When::User && (is_plain || opponent::owns(edition, &graph.node_path(id)))
    };
    let calls =
        graph.nodes.ids().filter(is_button).map(|id| graph.node_path(id)).chain(calls.iter().cloned());
    calls.filter_map(|call| refusal(edition, world, &call).map(|reason| (call, reason.into()))).collect()
}

pub fn has_parameters(graph: &Graph, node: &Node) -> bool {
    node.action.is_some_and(|id| !graph.actions[id].parameters.is_empty())
}

/// Why a `user` node would not fire now. An action's path has its arguments after it.
pub fn refusal(edition: &Edition, world: &mut World, call: &str) -> Option<String> {
    if opponent::owns(edition, call) {
        return Some(opponent::REFUSAL.into());
    }
    match Call::locate(world, call).and_then(|call| call.refusal(world)) {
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

fn report(report: &Report) -> Value {
    json!({
        "hasNewRules": report.has_new_rules,
        "removedLines": abridged(&report.removed_lines),
        "addedLines": abridged(&report.added_lines),
        "state": abridged(&report.state),
    })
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
