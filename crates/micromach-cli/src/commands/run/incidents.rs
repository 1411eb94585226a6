//! What a run says on standard error. Whatever repeats is told once, and then counted.

use std::collections::{BTreeMap, HashSet};

use micromach::tooling::graph::Span;
use micromach::tooling::model;
use micromach::{BigNumber, Change, ChangeKind, EventKind, Faults, Node, Program, Report, World};
use micromach_balance::{Violation, numbered_path, violations};
use micromach_tasks::words::{self, counted};

use crate::messages;

/// After so many messages of one sort, the rest are only counted.
const MOST_MESSAGES: usize = 50;

#[derive(Default)]
pub struct Incidents {
    /// For each assertion, by its path and message, how many checks it has failed.
    failures: BTreeMap<(String, String), u64>,
    /// These wait for the table, if they are what stops the run.
    untold: Vec<(String, Program, Span)>,
    faults: HashSet<(Faults, Option<Node>)>,
    refusals: usize,
}

impl Incidents {
    pub fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Takes the world's events and faults. The queue is kept empty, so that it has room for a fault's place.
    #[inline]
    pub fn collect(&mut self, world: &mut World) {
        if world.faults().is_empty() {
            while world.poll_event().is_some() {}
        } else {
            self.collect_faults(world);
        }
    }

    #[cold]
    fn collect_faults(&mut self, world: &mut World) {
        let mut unplaced = world.faults() - Faults::ASSERTION;
        while let Some(event) = world.poll_event() {
            let EventKind::Fault(faults) = event.kind else { continue };
            unplaced -= faults;
            for fault in faults {
                if self.is_new(fault, Some(event.node)) {
                    let path = world.program().path(event.node).map(|path| path.to_string());
                    let place =
                        path.map(|path| format!(", at `{}`", numbered_path(world, path, event.instance)));
                    warn(event.step, &place.unwrap_or_default(), fault);
                }
            }
        }
        for fault in unplaced {
            if !self.faults.iter().any(|(known, _)| *known == fault) && self.is_new(fault, None) {
                warn(world.step_number(), "", fault);
            }
        }
        if world.faults().contains(Faults::ASSERTION) {
            self.check_assertions(world);
        }
        world.clear_faults();
    }

    fn is_new(&mut self, fault: Faults, node: Option<Node>) -> bool {
        self.faults.insert((fault, node))
            && self.faults.iter().filter(|(known, _)| *known == fault).nth(MOST_MESSAGES / 5).is_none()
    }

    fn check_assertions(&mut self, world: &World) {
        let (program, graph) = (world.program(), &model::compiled(world.program()).graph);
        violations(world, |Violation { index, instance, count }| {
            let Some(assertion) = graph.assertions.get(index) else { return };
            let (path, message) = (graph.path(assertion.scope, &assertion.name), &assertion.message);
            let failures = self.failures.entry((path.clone(), message.to_string())).or_default();
            *failures += 1;
            if *failures == 1 && self.failures.len() <= MOST_MESSAGES {
                let (step, path) = (world.step_number(), numbered_path(world, path, instance));
                let others = format!(" (and in {})", counted(count - 1, "other instance"));
                let others = if count > 1 { &others } else { "" };
                let text = format!("step {step}: assertion `{path}` is violated{others}: {message}");
                self.untold.push((text, program.clone(), assertion.span));
            }
        });
    }

    pub fn tell_failures(&mut self) {
        for (text, program, span) in self.untold.drain(..) {
            messages::error_at(&text, &program, span);
        }
    }

    pub fn refused(&mut self, message: impl FnOnce() -> String) {
        self.refusals += 1;
        if self.refusals <= MOST_MESSAGES {
            messages::note(message());
        }
    }

    /// Tells what was only counted.
    pub fn sum_up(&mut self) {
        self.tell_failures();
        for ((path, _), count) in self.failures.iter().filter(|(_, count)| **count > 1).take(MOST_MESSAGES) {
            messages::note(format_args!("assertion `{path}` was violated {count} times"));
        }
        for (count, noun) in [(self.failures.len(), "violated assertion"), (self.refusals, "refusal")] {
            if count > MOST_MESSAGES {
                messages::note(format_args!("not shown: {}", counted(count - MOST_MESSAGES, noun)));
            }
        }
    }
}

/// Tells what a load or reload did. An amount or key that is lost or parked comes first, and makes it a warning.
pub fn tell_changes(what: &str, report: &Report) {
    let is_gone = |it: &&Change| {
        matches!(it.kind(), ChangeKind::Dropped | ChangeKind::Parked)
            && (it.amount_big() != BigNumber::default() || it.key().is_some())
    };
    let (gone, kept): (Vec<_>, Vec<_>) = report.changes().iter().partition(is_gone);
    let shown = gone.iter().chain(kept.iter().take(MOST_MESSAGES));
    let mut text = shown.fold(what.to_owned(), |text, change| text + &format!("\n{change}"));
    if kept.len() > MOST_MESSAGES {
        text += &format!("\nand {}", counted(kept.len() - MOST_MESSAGES, "other change"));
    }
    if gone.is_empty() { messages::note(text) } else { messages::warning(text) }
}

/// Tells what `forget` is about to take from a world.
pub fn tell_forgotten(step: u64, world: &World) {
    let what = if world.parked().len() == 0 { "nothing is parked" } else { "forgot what was parked" };
    let heading = format!("before step {step}: {what}");
    messages::note(world.parked().fold(heading, |text, parked| text + &format!("\n{parked}")));
}

fn warn(step: u64, place: &str, fault: Faults) {
    messages::warning(format_args!("step {step}{place}: {}", words::fault(fault)));
}
