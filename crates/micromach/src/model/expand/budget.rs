//! Counts what is written out, ahead of the work where it can, so that too much is refused quickly.

use super::Expander;
use crate::diagnostic::report;
use crate::graph::Span;
use crate::hash::Map;
use crate::model::measure::{MAX_BULK, MAX_NODES_AND_EDGES};

#[derive(Default)]
pub(super) struct Budget {
    pub spent: Cost,
    /// A limit is passed, and that has been reported.
    pub is_spent: bool,
    /// Counts the reads of a loop's turn or a function's argument.
    pub reads: u64,
    /// Those of the spent terms that another turn of a loop around them might not spend.
    pub unsure: u64,
    /// For each function's statement, no more than the terms that one call writes out.
    pub calls: Map<usize, u64>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cost {
    pub terms: u64,
    pub nodes_and_edges: u64,
}

impl Budget {
    /// What this rises by in one turn of a loop, every other turn spends too.
    pub fn sure(&self) -> u64 {
        self.spent.terms.saturating_sub(self.unsure)
    }
}

impl Cost {
    pub fn terms(terms: u64) -> Self {
        Self { terms, nodes_and_edges: 0 }
    }

    pub fn times(self, count: u64) -> Self {
        Self {
            terms: self.terms.saturating_mul(count),
            nodes_and_edges: self.nodes_and_edges.saturating_mul(count),
        }
    }

    fn plus(self, other: Self) -> Self {
        let nodes_and_edges = self.nodes_and_edges.saturating_add(other.nodes_and_edges);
        Self { terms: self.terms.saturating_add(other.terms), nodes_and_edges }
    }
}

impl Expander<'_, '_> {
    /// Whether there is room for this much more. The first time that there is not, it reports so.
    pub(super) fn affords(&mut self, cost: Cost, span: Span) -> bool {
        let total = self.budget.spent.plus(cost);
        let limit = match total {
            _ if self.budget.is_spent => return false,
            Cost { nodes_and_edges, .. } if nodes_and_edges > MAX_NODES_AND_EDGES => {
                "4,000,000 nodes and edges"
            }
            Cost { terms, .. } if terms > MAX_BULK => "48,000,000 terms",
            _ => return true,
        };
        let message =
            format!("with its loops and calls written out, the model has more than the limit of {limit}");
        report!(
            self.report,
            SizeLimit,
            span,
            message,
            "an instance pool counts once, however many instances it holds"
        );
        self.budget.is_spent = true;
        false
    }

    /// Whether there is room for so many more turns like the one that began when `sure` was spent.
    pub(super) fn affords_again(&mut self, sure: u64, turns: u64, span: Span) -> bool {
        self.affords(Cost::terms(self.budget.sure().saturating_sub(sure)).times(turns), span)
    }

    /// Does work that another turn of a loop around it might not do.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let sure = self.budget.sure();
        let result = work(self);
        self.budget.unsure = self.budget.spent.terms.saturating_sub(sure);
        result
    }

    pub(super) fn spend(&mut self, cost: Cost, span: Span) -> bool {
        let is_affordable = self.affords(cost, span);
        self.budget.spent = self.budget.spent.plus(cost);
        is_affordable
    }
}
