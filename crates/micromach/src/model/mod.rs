//! From text to a checked [`Graph`].
//!
//! The parsed text has its loops and calls written out, and its sections merged into an [`Outline`] of definitions. That is measured,
//! laid out as a tree of instances, and copied into the graph once for each instance. A stage
//! leaves out what an earlier one has reported, so that one mistake gives one error.

mod actions;
mod bindings;
mod builder;
mod chosen;
mod commands;
mod cycles;
mod edges;
mod expand;
mod layout;
mod lower;
mod measure;
mod moves;
mod nodes;
mod outline;
mod paths;
mod persona;
mod reads;
mod resets;
mod rows;
mod sections;
mod tables;
mod warnings;
mod words;

use crate::diagnostic::{Diagnostic, Report};
use crate::graph::Graph;
use crate::source::Texts;
use crate::syntax::{self, Tree};
use builder::Builder;
pub(crate) use expand::survey;
use layout::Layout;
use outline::Outline;

/// Compiles the texts. There is a graph if none of the diagnostics is an error.
pub fn build(texts: &Texts) -> (Option<Graph>, Vec<Diagnostic>) {
    let mut report = Report::new(texts);
    build_parsed(syntax::parse(&mut report), report)
}

/// The same, from what the parser has made of them.
pub(crate) fn build_parsed(tree: Option<Tree>, mut report: Report<'_>) -> (Option<Graph>, Vec<Diagnostic>) {
    let graph = tree.and_then(|tree| check(tree, &mut report)).filter(|_| !report.has_errors());
    (graph, report.finish())
}

/// Like [`build`], but it keeps what could be built in spite of errors. Such a graph can be shown, and never run.
pub(crate) fn draft(texts: &Texts) -> (Option<Graph>, Vec<Diagnostic>) {
    let mut report = Report::new(texts);
    (syntax::parse(&mut report).and_then(|tree| check(tree, &mut report)), report.finish())
}

/// As much of the graph as there would be if each block were closed.
pub(crate) fn draft_closed(texts: &Texts) -> Option<Graph> {
    let mut report = Report::new(texts);
    check(syntax::parse_closing_blocks(&mut report, false).0?, &mut report)
}

fn check(written: Tree, report: &mut Report<'_>) -> Option<Graph> {
    let (tree, tables) = expand::expand(&written, report)?;
    drop(written);
    let mut outline = Outline::new(&tree, &tables, sections::merge(&tree, report), report);
    let unused = measure::check(&mut outline, report)?;
    let moves = moves::check(&outline, report);
    if !unused.is_empty() {
        // Definitions that nothing uses are built on trial, for their errors alone.
        let (layout, graph) = Layout::on_trial(&outline, &unused);
        Builder::new(&outline, &layout, graph, report).build();
    }
    let (layout, mut graph) = Layout::of_model(&outline);
    graph.sheets.clone_from(&tables.sources);
    moves::copy_into(&mut graph, &moves, &outline, &layout);
    let mut builder = Builder::new(&outline, &layout, graph, report);
    builder.build();
    builder.add_probes();
    builder.add_milestones();
    builder.add_rules();
    if !builder.report.has_errors() {
        builder.warn();
    }
    Some(builder.graph)
}
