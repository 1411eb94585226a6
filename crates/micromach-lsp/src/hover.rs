//! What a name is: its declaration, a constant's value, a node's flows, and what a table holds.

use std::collections::{BTreeSet, HashSet};

use lsp_types::{Contents, Hover, MarkupContent, MarkupKind};
use micromach::tooling::graph::{CommandKind, Graph, Id, NodeId, Path, ScopeId, Span};
use micromach::tooling::names::{EntityKind, Mention};
use micromach::tooling::syntax::NodeKind;
use micromach_edit::names::{Index, start_with_comments};

use crate::model::Cursor;

/// How many lines a section shows, and how many bytes of each.
const MAX_LINES: usize = 12;
const MAX_WIDTH: usize = 200;

/// A heading, which may be empty, and lines of a model or a table.
type Section = (&'static str, Vec<String>);

pub fn hover(cursor: &Cursor, is_markdown: bool) -> Option<Hover> {
    let (index, mention) = (cursor.model.index(), cursor.mentions().first()?);
    let entity = index.entity(mention.entity);
    let declared = *entity.declarations.last()?;
    let mut sections = match index.syntax.file(declared.source as usize).is_table() {
        true => in_table(index, mention, declared),
        false => vec![("", declaration(index, declared)?)],
    };
    match (entity.kind, &index.graph) {
        (EntityKind::Let, Some(graph)) => sections.push(("Value", values(index, graph, mention))),
        (EntityKind::Node(_), Some(graph)) => sections.extend(edges(index, graph, mention)),
        _ => {}
    }
    let shown = sections.iter().filter(|(_, lines)| !lines.is_empty()).map(|it| render(it, is_markdown));
    let kind = if is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let contents = MarkupContent { kind, value: shown.collect::<Vec<_>>().join("\n\n") };
    Some(Hover { contents: Contents::MarkupContent(contents), range: Some(cursor.model.range(mention.span)) })
}

/// The author's text stands only inside a fence, so that it stays text.
fn render((heading, lines): &Section, is_markdown: bool) -> String {
    let clip = |line: &String| match line.len() > MAX_WIDTH {
        true => format!("{}…", &line[..line.floor_char_boundary(MAX_WIDTH)]),
        false => line.clone(),
    };
    let more = (lines.len() > MAX_LINES).then(|| format!("// and {} more", lines.len() - MAX_LINES));
    let code = lines.iter().take(MAX_LINES).map(clip).chain(more).collect::<Vec<_>>().join("\n");
    let heading = if heading.is_empty() { String::new() } else { format!("{heading}:\n") };
    let fence = "`".repeat(code.split(|it| it != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    if is_markdown { format!("{heading}{fence}micromach\n{code}\n{fence}") } else { heading + &code }
}

/// The statement without its block, and the comments above it and beside it.
fn declaration(index: &Index, declared: Span) -> Option<Vec<String>> {
    let statement = index.statement(declared)?;
    let (text, range) = (statement.file().text(), statement.range());
    let end = statement.child(NodeKind::Block).map_or(range.end, |block| block.range().start);
    let beside = text[end..].lines().next().filter(|rest| rest.trim_start().starts_with("//"));
    let above = text[start_with_comments(statement)..range.start].lines().map(str::trim);
    let above = above.filter(|line| !line.is_empty()).take(MAX_LINES / 2);
    let own = text[range.start..end + beside.map_or(0, str::len)].lines().map(str::trim);
    Some(above.chain(own).map(String::from).collect())
}

fn in_table(index: &Index, mention: &Mention, declared: Span) -> Vec<Section> {
    let file = index.syntax.file(declared.source as usize);
    let name = file.name().rsplit('/').next().unwrap_or_default();
    let (before, after) = file.text().split_at(declared.start as usize);
    // A line break in quotes is part of a cell.
    let mut is_quoted = false;
    let rest = after.chars().take_while(|&it| {
        is_quoted ^= it == '"';
        is_quoted || it != '\n'
    });
    let row =
        format!("// {name}\n{}{}", before.rsplit('\n').next().unwrap_or_default(), rest.collect::<String>());
    let (heading, lines) = match index.entity(mention.entity).kind {
        EntityKind::Column => ("Column", vec![format!("{}  // {name}", index.text(declared))]),
        _ => ("Row", row.lines().map(String::from).collect()),
    };
    let cell =
        mention.cell.map(|cell| if cell.start < cell.end { index.text(cell) } else { "// empty" }.into());
    vec![(heading, lines), ("Value", Vec::from_iter(cell))]
}

/// Of all the copies of a declaration, the one that the text names by its whole path, or else all.
fn meant<T>(
    index: &Index,
    graph: &Graph,
    mention: &Mention,
    copies: Vec<(ScopeId, &str, T)>,
) -> Vec<(String, T)> {
    let written = index.token(mention.span).map_or("", |token| token.parent().text());
    let mut copies: Vec<_> =
        copies.into_iter().map(|(scope, name, it)| (graph.path(scope, name), it)).collect();
    if copies.iter().any(|(path, _)| path == written) {
        copies.retain(|(path, _)| path == written);
    }
    copies
}

/// A `let` that is constant may still differ between instances, and among a family's members.
fn values(index: &Index, graph: &Graph, mention: &Mention) -> Vec<String> {
    let lets = graph.lets.iter().filter(|it| index.declares(mention.entity, it.span));
    let copies = lets.filter_map(|it| Some((it.scope, it.name.as_deref()?, it.body))).collect();
    // The first expression stands for a body with an error.
    let sound = meant(index, graph, mention, copies).into_iter().filter(|(_, body)| body.index() > 0);
    sound.filter_map(|(path, body)| Some(format!("{path} = {}", graph.exprs.constant(body)?))).collect()
}

/// The edges and commands with an end at a node, also those that reach it through a `ref`.
fn edges(index: &Index, graph: &Graph, mention: &Mention) -> [Section; 3] {
    let declared = graph.nodes.entries().filter(|(_, it)| index.declares(mention.entity, it.span));
    let copies = declared.map(|(id, it)| (it.scope, &*it.name, id)).collect();
    let nodes: HashSet<NodeId> = meant(index, graph, mention, copies).into_iter().map(|(_, id)| id).collect();
    let [mut inputs, mut outputs, mut signals] = <[BTreeSet<Span>; 3]>::default();
    // A timer's countdown is written nowhere.
    for flow in graph.flows.iter().filter(|flow| !graph.nodes[flow.target].name.is_empty()) {
        inputs.extend(nodes.contains(&flow.target).then_some(flow.span));
        outputs.extend(nodes.contains(&flow.origin).then_some(flow.span));
    }
    let is_at = |end: &Option<Path>| end.iter().flat_map(Path::places).any(|it| nodes.contains(&it.node));
    for command in graph.actions.iter().flat_map(|action| action.commands()) {
        if let CommandKind::Flow { origin, target, .. } = &command.kind {
            inputs.extend(is_at(target).then_some(command.span));
            outputs.extend(is_at(origin).then_some(command.span));
        }
    }
    signals.extend(graph.conditions.iter().filter(|it| nodes.contains(&it.target)).map(|it| it.span));
    let triggers =
        graph.triggers.iter().filter(|it| nodes.contains(&it.origin) || nodes.contains(&it.target));
    signals.extend(triggers.map(|it| it.span));
    let line = |span: Span| index.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
    [("Flows in", inputs), ("Flows out", outputs), ("Conditions and triggers", signals)]
        .map(|(heading, spans)| (heading, spans.into_iter().map(line).collect()))
}
