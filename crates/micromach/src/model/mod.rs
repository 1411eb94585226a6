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

use crate::diagnostic::{Diagnostic, Report, report};
use crate::graph::{Graph, Span};
use crate::source::Texts;
use crate::syntax;
use builder::Builder;
pub(crate) use expand::survey;
use layout::Layout;
use outline::Outline;

/// Compiles the texts. There is a graph if none of the diagnostics is an error.
pub fn build(texts: &Texts) -> (Option<Graph>, Vec<Diagnostic>) {
    let mut report = Report::new(texts);
    let graph = check(&mut report).filter(|_| !report.has_errors());
    (graph, report.finish())
}

/// The same, but it keeps what could be built in spite of errors. Such a graph can be shown, and never run.
pub fn draft(texts: &Texts) -> (Option<Graph>, Vec<Diagnostic>) {
    let mut report = Report::new(texts);
    (check(&mut report), report.finish())
}

fn check(report: &mut Report<'_>) -> Option<Graph> {
    if let Some(source) = report.texts.too_long() {
        let span = Span { source, start: 0, end: 0 };
        report!(report, TextLimit, span, "the model's text is longer than the limit of 16 MiB");
        return None;
    }
    let (tree, tables) = expand::expand(&syntax::parse(report)?, report)?;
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
