//! The ways into the actions: all those of a step in their order, and one that the library starts.

use micromach::tooling::graph::{Action, ActionId, TableId, When};
use micromach::tooling::model::Declaration;

use super::lull::Lulls;
use super::{Survey, trial};
use crate::c::body::{Body, put};
use crate::c::file::File;

/// A function of the agenda has about so many lines at most, and calls others for more.
const MAX_LINES: usize = 100;
/// So many copies of an action share a lull.
const LULL_SIZE: usize = 32;

/// The array of the actions that the library may start, as in a firing or a wave.
pub fn entries(survey: &Survey<'_>, file: &mut File) -> String {
    let (graph, mut is_started) = (&survey.model.graph, survey.is_triggered.clone());
    graph.nodes.entries().for_each(|(id, node)| is_started[id] |= node.when == When::User);
    for declaration in survey.model.agenda.declarations.iter().filter(|it| !is_in_agenda(survey, it)) {
        for node in copies(declaration).map(|id| graph.actions[id].node) {
            is_started[node] |= graph.nodes[node].when != When::Passive;
        }
    }
    let entry = |(id, action): (ActionId, &Action)| {
        if !survey.is_native[id] || !is_started[action.node] {
            return "0".into();
        }
        let locals = || action.parameters.iter().map(|it| format!("h->locals[{}]", it.local.0));
        let arguments: String = locals().map(|local| format!(", {local}")).collect();
        let body = format!(
            "(ActionHost *h, int64_t row) {{ return hand_back(h, action{}(h, row{arguments})); }}",
            id.0
        );
        file.define("static int32_t", "entry", body)
    };
    let entries: Vec<_> = graph.actions.entries().map(entry).collect();
    file.array("Action", entries)
}

/// The function that runs a step's actions.
pub fn agenda(survey: &Survey<'_>, file: &mut File) -> String {
    let declarations: Vec<_> = survey.model.agenda.declarations.iter().enumerate().collect();
    let (mut pieces, mut lulls) = (Vec::new(), Lulls::default());
    for run in declarations.chunk_by(|first, next| first.1.every.is_none() && next.1.every.is_none()) {
        pieces.push(match run {
            [(place, declaration @ Declaration { every: Some(every), .. })] => {
                automatic(survey, file, &mut lulls, *place, declaration, *every)
            }
            _ => {
                let asked = run
                    .iter()
                    .flat_map(|&(place, declaration)| asked(survey, file, place, declaration))
                    .collect();
                format!("if (RARELY(h->any_is_due)) {{\n{}\n}}", sequence(file, asked))
            }
        });
    }
    let text = sequence(file, pieces);
    define(file, &text)
}

fn copies(declaration: &Declaration) -> impl Iterator<Item = ActionId> + use<> {
    declaration.copies.clone().map(ActionId)
}

/// Whether the agenda runs its copies by itself, and does not ask the library to.
fn is_in_agenda(survey: &Survey<'_>, declaration: &Declaration) -> bool {
    let is_simple = declaration.is_at_top || (declaration.every.is_some() && !declaration.is_mixed);
    // The game seldom activates an action, and a place in the agenda would double the time to compile it.
    let is_triggered = |id: ActionId| survey.is_triggered[survey.model.graph.actions[id].node];
    is_simple
        && (declaration.every.is_some() || copies(declaration).any(is_triggered))
        && copies(declaration)
            .all(|id| survey.is_native[id] && survey.model.graph.actions[id].parameters.is_empty())
}

const SETTLE: &str = "if (RARELY(h->is_unsettled)) h->ask(h, ASK_SETTLE, 0, 0);";

fn is_any_due(declaration: &Declaration) -> String {
    format!("is_any_due(h, {}, {})", declaration.copies.start, declaration.copies.end)
}

/// The pieces for an action that runs only if something has asked it.
fn asked(survey: &Survey<'_>, file: &mut File, place: usize, declaration: &Declaration) -> Vec<String> {
    if !is_in_agenda(survey, declaration) {
        return vec![format!("if ({}) h->ask(h, ASK_DECLARATION, {place}, 0);", is_any_due(declaration))];
    }
    let piece = |id: ActionId| {
        let actor = survey.model.wiring.actor_of[survey.model.graph.actions[id].node];
        let flag = survey.model.layout.due[actor].expect("an action has that flag").column;
        let trial = trial::define(survey, file, id, &mut None);
        format!(
            "if (h->flags[{flag}]) {{\nh->flags[{flag}] = h->is_due[{}] = 0;\nif ({trial}(h, 0)) {}\n}}",
            id.0,
            run(id, "0")
        )
    };
    copies(declaration).map(piece).chain([SETTLE.into()]).collect()
}

/// The library takes an `auto` action in a step in which something else has asked it too.
fn automatic(
    survey: &Survey<'_>,
    file: &mut File,
    lulls: &mut Lulls,
    place: usize,
    declaration: &Declaration,
    every: u64,
) -> String {
    let by_library = format!("h->ask(h, ASK_DECLARATION, {place}, 0);");
    if !is_in_agenda(survey, declaration) {
        return by_library;
    }
    let mut pieces = Vec::new();
    for group in copies(declaration).collect::<Vec<_>>().chunks(LULL_SIZE) {
        if let Some(line) = declaration.is_at_top.then(|| lulls.guard(survey, file, group)).flatten() {
            pieces.push(line);
            continue;
        }
        pieces.extend(group.iter().map(|&id| {
            match survey.model.graph.nodes[survey.model.graph.actions[id].node].table {
                TableId::TOP => format!(
                    "if (RARELY({}(h, 0))) {}",
                    trial::define(survey, file, id, &mut None),
                    run(id, "0")
                ),
                table => format!("{}(h);", scan(survey, file, id, table)),
            }
        }));
    }
    let pieces = sequence(file, pieces);
    format!(
        "if ({}) {{\n{by_library}\n}} else if (h->step % {every}u == 0) {{\n{pieces}\n{SETTLE}\n}}",
        is_any_due(declaration)
    )
}

pub fn run(id: ActionId, row: &str) -> String {
    format!("conclude(h, action{0}(h, {row}), {0}, {row});", id.0)
}

/// Defines a function that runs an action in each instance that was alive when the step began and still is.
fn scan(survey: &Survey<'_>, file: &mut File, id: ActionId, table: TableId) -> String {
    let (trial, mut body) = (trial::define(survey, file, id, &mut None), Body::default());
    body.line("for (row = 0; row < len; row++) {");
    put!(body, "while (!{trial}(h, row)) if (++row == len) return;");
    put!(
        body,
        "if (*cell(h, {0}, SERIAL, row) > h->tables[{0}].last_old || has_ended(h->tables + {0}, row)) continue;",
        table.0
    );
    body.line(&run(id, "row"));
    body.line("}");
    let body = body.finish(&[&format!("int64_t row, len = h->tables[{}].len;", table.0)]);
    file.define("APART void", "scan", format!("(ActionHost *h) {body}"))
}

/// Code that runs some pieces in order.
fn sequence(file: &mut File, pieces: Vec<String>) -> String {
    if pieces.len() <= 1 || pieces.iter().map(|piece| piece.lines().count()).sum::<usize>() <= MAX_LINES {
        return pieces.join("\n");
    }
    let call = |part: &[String]| {
        let text = sequence(file, part.to_vec());
        format!("{}(h);", define(file, &text))
    };
    let calls: Vec<_> = pieces.chunks(pieces.len().div_ceil(2)).map(call).collect();
    calls.join("\n")
}

fn define(file: &mut File, text: &str) -> String {
    let mut body = Body::default();
    body.paste(text);
    file.define("APART void", "agenda", format!("(SPARE ActionHost *h) {}", body.finish(&[])))
}
