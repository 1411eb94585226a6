//! The report for a designer.

use std::io::{Result, Write};

use micromach::tooling::graph::Graph;
use micromach::tooling::{model, text};
use micromach_explore::{Exploit, Trace, Transition, Until, Violation};
use micromach_prove::Hunt;
use micromach_tasks::words::counted;

use super::{Report, proofs, recipe};
use crate::exit::Exit;

/// A longer story loses its middle.
const MOST_PASSAGES: usize = 200;
/// A longer trace is left to `--trace`.
const MOST_TRACED: usize = 30;
const MOST_FINDINGS: usize = 100;

pub fn write(report: &Report<'_>, out: &mut impl Write) -> Result<()> {
    let graph = &model::compiled(report.program).graph;
    let pool = report.pool.map(|pool| graph.node_path(pool)).unwrap_or_default();
    if let Some(exploit) = report.exploit() {
        write_exploit(graph, &pool, exploit, out)?;
    }
    for Violation { assertion, path, trace } in &report.found.verdict.violations {
        let position = text::position(report.program, graph.assertions[*assertion].span);
        match trace.transitions.len() {
            0 => writeln!(out, "{position}: `{path}` fails from the start\n")?,
            _ => writeln!(out, "{position}: `{path}` can fail after {}\n", length(&trace.transitions))?,
        }
        write_indented(&trace.story_from(1, MOST_PASSAGES).to_string(), out)?;
        write_mmt(trace, out)?;
    }
    proofs::write(report, &pool, out)?;
    write_findings(report, out)?;
    writeln!(out, "{}", report.coverage)?;
    write_summary(report, &pool, out)
}

fn write_exploit(graph: &Graph, pool: &str, exploit: &Exploit, out: &mut impl Write) -> Result<()> {
    let part = |transitions: &[Transition]| Trace { transitions: transitions.to_vec(), breaches: Vec::new() };
    let (stem, rounds) = exploit.trace.transitions.split_at(exploit.stem);
    let (stem, round, [before, once, twice]) = (part(stem), part(&rounds[..exploit.round]), exploit.amounts);
    let luck = if exploit.needs_luck { ", with luck" } else { "" };
    writeln!(
        out,
        "exploit: a loop of {} raises `{pool}` by {}{luck}\n",
        length(&round.transitions),
        exploit.gain
    )?;
    write_indented(&recipe::in_words(graph, &round.transitions, pool, exploit.gain), out)?;
    if exploit.stem > 0 {
        write_indented(&format!("First:\n{}", stem.story_from(1, MOST_PASSAGES)), out)?;
    }
    let heading = if exploit.stem > 0 { "Then, again and again:" } else { "Again and again:" };
    write_indented(&format!("{heading}\n{}", round.story_from(stem.steps() + 1, MOST_PASSAGES)), out)?;
    let (waited, rounds) = (exploit.waited, exploit.rounds);
    let until = match exploit.until {
        Until::Full => format!("It pays {rounds} times, until `{pool}` is full."),
        Until::End => format!("It pays {rounds} times, until play ends."),
        Until::Enough => format!("It still pays after {rounds} times."),
    };
    let course = format!("`{pool}` goes from {before} to {once}, then to {twice}.");
    write_indented(
        &format!("{course} Waiting as long as the first round leaves it at {waited}.\n{until}"),
        out,
    )
}

/// "3 steps", or "3 steps and 1 firing".
fn length(transitions: &[Transition]) -> String {
    let steps = transitions.iter().filter(|transition| transition.is_step()).count();
    match transitions.len() - steps {
        0 => counted(steps, "step"),
        firings if steps == 0 => counted(firings, "firing"),
        firings => format!("{} and {}", counted(steps, "step"), counted(firings, "firing")),
    }
}

fn write_mmt(trace: &Trace, out: &mut impl Write) -> Result<()> {
    if trace.transitions.len() > MOST_TRACED {
        return write_indented("`--trace FILE` writes this as MMT, for `micromach replay`.", out);
    }
    let steps =
        trace.transitions.iter().map(|transition| transition.to_string().trim_end().replace('\n', "  "));
    let violations = trace.breaches.iter().map(|breach| format!("violate {}", breach.path));
    write_indented(&format!("As MMT:\n{}", steps.chain(violations).collect::<Vec<_>>().join("\n")), out)
}

pub(super) fn write_indented(paragraph: &str, out: &mut impl Write) -> Result<()> {
    paragraph.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
    writeln!(out)
}

fn write_findings(report: &Report<'_>, out: &mut impl Write) -> Result<()> {
    let findings = &report.found.verdict.findings;
    if report.found.is_unsearched {
        return writeln!(out, "Findings take a longer search, which --no-proofs asks for.\n");
    } else if findings.is_empty() {
        return Ok(());
    }
    let caveat =
        if report.found.verdict.complete { "" } else { ", which hold only so far as the search went" };
    writeln!(out, "Findings{caveat}:")?;
    for finding in findings.iter().take(MOST_FINDINGS) {
        writeln!(out, "{}: {finding}", text::position(report.program, finding.span))?;
    }
    if findings.len() > MOST_FINDINGS {
        writeln!(out, "and {} more, which --json lists", findings.len() - MOST_FINDINGS)?;
    }
    writeln!(out)
}

fn write_summary(report: &Report<'_>, pool: &str, out: &mut impl Write) -> Result<()> {
    let (found, verdict) = (&report.found, &report.found.verdict);
    let assertions = match verdict.violations.len() {
        0 if report.program.assertions().next().is_none() => None,
        0 if verdict.undecided.is_none() => Some((Exit::Holds, "every assertion holds".to_owned())),
        0 => Some((Exit::Undecided, "no violation so far".to_owned())),
        count => Some((Exit::Fails, counted(count, "violation"))),
    };
    let exploit = found.hunt.as_ref().map(|hunt| match hunt {
        Hunt::Found(_) => (Exit::Fails, format!("`{pool}` has an exploit")),
        Hunt::Priced(_) | Hunt::Cleared => (Exit::Holds, format!("`{pool}` has no exploit")),
        Hunt::Undecided(_) => (Exit::Undecided, format!("no exploit of `{pool}` so far")),
    });
    let exit = super::exit(report);
    // The answer that decides the exit code comes first.
    let answers = match (assertions, exploit) {
        (None, None) => "no assertions to check".to_owned(),
        (Some((_, only)), None) | (None, Some((_, only))) => only,
        (Some((a, first)), Some((b, second))) if a == b => format!("{first}, and {second}"),
        (Some((a, first)), Some((_, second))) if a == exit => format!("{first}; {second}"),
        (Some((_, second)), Some((_, first))) => format!("{first}; {second}"),
    };
    let word = match exit {
        Exit::Holds => "ok",
        Exit::Undecided => "undecided",
        _ => "failed",
    };
    let extent = |all: &str, states, depth| {
        format!(" ({all}{}, {} deep)", counted(states, "state"), counted(depth, "step"))
    };
    let basis = match &found.hunt {
        // The warning that follows says how far the search for an exploit got.
        Some(Hunt::Undecided(_)) if exit == Exit::Undecided => String::new(),
        _ if verdict.complete => extent("all ", verdict.states, verdict.depth),
        _ if exit == Exit::Holds => " (by proof)".to_owned(),
        _ if found.is_unsearched => String::new(),
        _ => extent("", verdict.states, verdict.depth),
    };
    writeln!(out, "{word}: {answers}{basis}")
}
