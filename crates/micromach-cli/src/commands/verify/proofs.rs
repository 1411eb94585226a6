//! Proofs, in the model's words.

use std::io::{Result, Write};

use micromach::tooling::graph::NodeId;
use micromach::tooling::{model, text};
use micromach_prove::{PriceList, Proof};
use micromach_tasks::words::listed;
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::text::write_indented;

/// Longer lists are left to `--json`.
const MOST_LINES: usize = 100;

pub(super) fn write(report: &Report<'_>, pool: &str, out: &mut impl Write) -> Result<()> {
    let (graph, found) = (&model::compiled(report.program).graph, &report.found);
    if let Some(list) = report.price_list() {
        write_prices(report, pool, list, out)?;
    }
    for proof in found.proofs.iter().take(MOST_LINES) {
        let position = text::position(report.program, graph.assertions[proof.assertion].span);
        writeln!(out, "{position}: {}", in_words(proof))?;
    }
    if found.proofs.len() > MOST_LINES {
        writeln!(out, "and {} more, which --json lists", found.proofs.len() - MOST_LINES)?;
    }
    for (node, invariant) in found.ruled_out.iter().take(MOST_LINES) {
        let (position, path) =
            (text::position(report.program, graph.nodes[*node].span), graph.node_path(*node));
        writeln!(out, "{position}: a move of `{path}` is out of reach, as every play keeps `{invariant}`")?;
    }
    if found.proofs.is_empty() && found.ruled_out.is_empty() { Ok(()) } else { writeln!(out) }
}

pub fn in_words(Proof { path, reasons, .. }: &Proof) -> String {
    if reasons.is_empty() {
        return format!("`{path}` is proved, as it is true of any amounts");
    }
    format!("`{path}` is proved, as every play keeps {}", listed(reasons.iter().cloned()))
}

fn write_prices(report: &Report<'_>, pool: &str, list: &PriceList, out: &mut impl Write) -> Result<()> {
    let graph = &model::compiled(report.program).graph;
    writeln!(
        out,
        "no exploit: at these prices, in `{pool}`, nothing that the player does gains on waiting\n"
    )?;
    let priced: Vec<_> = list.worth.iter().filter(|(_, worth)| !worth.is_zero()).collect();
    let rows: Vec<_> =
        priced.iter().take(MOST_LINES).map(|(node, worth)| (graph.node_path(*node), worth)).collect();
    let width = rows.iter().map(|(path, _)| path.width()).max().unwrap_or(0);
    let mut lines: Vec<_> = rows
        .iter()
        .map(|(path, worth)| format!("{path}{}  {worth}", " ".repeat(width - path.width())))
        .collect();
    if priced.len() > rows.len() {
        lines.push(format!("and {} more, which --json lists", priced.len() - rows.len()));
    }
    let free: Vec<_> =
        list.worth.iter().filter(|(_, worth)| worth.is_zero()).map(|(node, _)| *node).collect();
    let notes: [(&str, &[NodeId]); 3] = [
        ("Worth nothing", &free),
        ("Gains, but too few times for a loop", &list.run_out),
        ("Can never be used", &list.unusable),
    ];
    for (heading, nodes) in notes.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
        lines.push(format!("{heading}: {}.", listed(nodes.iter().map(|&node| graph.node_path(node)))));
    }
    write_indented(&lines.join("\n"), out)
}
