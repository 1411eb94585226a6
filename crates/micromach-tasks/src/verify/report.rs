//! All that was found, and what it comes to.

use micromach::Program;
use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach_explore::{Exploit, Trace, Undecided};
use micromach_prove::{Examination, Hunt, PriceList};

use super::json;
use crate::coverage::Coverage;
use crate::words::{Wording, listed};

/// All that was found.
pub struct Report<'a> {
    /// The model, as it was tuned.
    pub program: &'a Program,
    /// The moves that were tried.
    pub coverage: Coverage,
    /// The pool whose exploit was looked for.
    pub pool: Option<NodeId>,
    /// The proofs and the searches.
    pub found: Examination,
    pub(super) wording: Wording,
}

/// What a report comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// No assertion can fail, and there is no exploit of the pool.
    Holds,
    /// There is a play that shows otherwise.
    Fails,
    /// A limit came first.
    Undecided,
}

impl Report<'_> {
    /// The exploit, if one was found.
    pub fn exploit(&self) -> Option<&Exploit> {
        if let Some(Hunt::Found(exploit)) = &self.found.hunt { Some(exploit) } else { None }
    }

    /// The prices that rule one out.
    pub fn price_list(&self) -> Option<&PriceList> {
        if let Some(Hunt::Priced(list)) = &self.found.hunt { Some(list) } else { None }
    }

    pub(super) fn undecided(&self) -> Option<&Undecided> {
        match &self.found.hunt {
            Some(Hunt::Undecided(undecided)) => Some(undecided),
            _ => self.found.verdict.undecided.as_ref(),
        }
    }

    /// The exploit, or else the shortest counter-example.
    pub fn trace(&self) -> Option<&Trace> {
        let shortest = self.found.verdict.violations.first().map(|violation| &violation.trace);
        self.exploit().map(|exploit| &exploit.trace).or(shortest)
    }

    /// What it comes to.
    pub fn answer(&self) -> Answer {
        match (self.trace(), self.undecided()) {
            (Some(_), _) => Answer::Fails,
            (None, Some(_)) => Answer::Undecided,
            (None, None) => Answer::Holds,
        }
    }

    /// As one object.
    pub fn json(&self) -> serde_json::Value {
        json::of(self)
    }

    /// Why a question is left open, if one is, and notes on that.
    pub fn doubts(&self) -> Option<(String, Vec<String>)> {
        let undecided = self.undecided().filter(|_| self.exploit().is_none())?;
        let (verdict, mut notes) = (&self.found.verdict, obstacles(self));
        if verdict.holds_without_firings && !verdict.complete && self.trace().is_none() {
            let option = self.wording.without("fire");
            notes.push(format!("every assertion holds for a game that never fires, as {option} shows"));
        }
        Some((undecided.in_words(&|name| self.wording.option(name)), notes))
    }
}

/// What stood in the way of a price list, a sentence for each kind of thing.
fn obstacles(report: &Report<'_>) -> Vec<String> {
    let (graph, obstacles) = (&model::compiled(report.program).graph, &report.found.obstacles);
    let remedy =
        format!("there is a price list with {} for any one of these", report.wording.option("ignore"));
    let kinds = [
        (&obstacles.mix, "a mix of these gains on paper, but no play was found that keeps it up"),
        (
            &obstacles.automatic,
            "a price list must let these neither gain nor lose, as play, luck or a `max` can change what they move",
        ),
        (&obstacles.varying, "a price list must allow for the best that the rates of these can ever be"),
        (&obstacles.remedies, &remedy),
    ];
    let sentence = |(nodes, words): (&Vec<NodeId>, &str)| {
        format!("{words}: {}", listed(nodes.iter().map(|&node| graph.node_path(node))))
    };
    kinds.into_iter().filter(|(nodes, _)| !nodes.is_empty()).map(sentence).collect()
}
