//! Proofs, in the model's words.

use std::io::{Result, Write};

use micromach::tooling::graph::NodeId;
use micromach::tooling::{model, text};
use micromach_prove::{PriceList, Proof};
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::text::write_indented;
use crate::messages::joined;

/// Longer lists are left to `--json`.
const MOST_LINES: usize = 100;
const MOST_NAMED: usize = 8;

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

/// What stood in the way of a price list, a sentence for each kind of thing.
pub(super) fn obstacles(report: &Report<'_>) -> Vec<String> {
    let (graph, obstacles) = (&model::compiled(report.program).graph, &report.found.obstacles);
    let kinds = [
        (&obstacles.mix, "a mix of these gains on paper, but no play was found that keeps it up"),
        (
            &obstacles.automatic,
            "a price list must let these neither gain nor lose, as play, luck or a `max` can change what they move",
        ),
        (&obstacles.varying, "a price list must allow for the best that the rates of these can ever be"),
        (&obstacles.remedies, "there is a price list with --ignore for any one of these"),
    ];
    let sentence = |(nodes, words): (&Vec<NodeId>, &str)| {
        format!("{words}: {}", listed(nodes.iter().map(|&node| graph.node_path(node))))
    };
    kinds.into_iter().filter(|(nodes, _)| !nodes.is_empty()).map(sentence).collect()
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

/// "`a`, `b` and `c`", or the first few and how many more.
fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_NAMED);
    let named = items.take(MOST_NAMED).map(|item| format!("`{item}`"));
    joined(named.chain((more > 0).then(|| format!("{more} more"))))
}
