//! What can be told of one model without a search.

use std::collections::HashMap;

use micromach::World;
use micromach::tooling::graph::{AssertionId, NodeId};
use micromach_explore::{Quarry, Rules};

use crate::economy::Economy;
use crate::linear::Effort;
use crate::{Hunt, Obstacles, assertion, obstacles, plan, prices, prune};

/// How much reading all assertions may take.
const FUEL: u64 = 2_000_000;

/// Why an assertion holds in every play.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The assertion, or the first of those that share its path.
    pub assertion: AssertionId,
    /// Its path, without the numbers of instances.
    pub path: String,
    /// The invariants and bounds from which it follows, in the model's words.
    pub reasons: Vec<String>,
}

/// Proves what it can of a model, with a bounded amount of work. Its proofs cover steps and firings of every kind.
pub struct Prover<'a> {
    economy: Economy<'a>,
    /// The moves that invariants have ruled out, once those have been looked for.
    ruled_out: Option<Vec<(NodeId, String)>>,
}

impl<'a> Prover<'a> {
    /// `start` must be a new world, to which nothing has been done. Gives `None` if the model is too large.
    pub fn new(start: &'a World) -> Option<Self> {
        Some(Self { economy: Economy::new(start)?, ruled_out: None })
    }

    /// The assertions that it can prove. Those that share a path are proved together or not at all.
    pub fn assertions(&mut self) -> Vec<Proof> {
        let (graph, mut effort, mut fuel) = (self.economy.graph(), Effort::default(), FUEL);
        let mut reasons = graph.assertions.map(|_| None);
        for is_first in [true, false] {
            if is_first || (reasons.iter().any(Option::is_none) && self.prune()) {
                for id in graph.assertions.ids() {
                    reasons[id] = reasons[id]
                        .take()
                        .or_else(|| assertion::prove(&self.economy, id, &mut effort, &mut fuel));
                }
            }
        }
        let (mut proofs, mut places) = (Vec::new(), HashMap::new());
        for (id, assertion) in graph.assertions.entries() {
            let place = *places.entry(assertion.handle).or_insert_with(|| {
                proofs.push(Some(Proof {
                    assertion: id,
                    path: graph.path(assertion.scope, &assertion.name),
                    reasons: Vec::new(),
                }));
                proofs.len() - 1
            });
            match (&mut proofs[place], reasons[id].take()) {
                (Some(proof), Some(reasons)) => proof.reasons.extend(reasons),
                (proof, _) => *proof = None,
            }
        }
        proofs.into_iter().flatten().collect()
    }

    /// An exploit that it has played under these rules, or a price list. Gives `None` if it finds neither.
    pub fn settle(&mut self, quarry: Quarry<'_>, rules: Rules) -> Option<Hunt> {
        let price_list =
            |economy: &Economy<'_>| prices::find(economy, quarry, &mut Effort::default()).map(Hunt::Priced);
        let exploit = |economy: &Economy<'_>| plan::find(economy, quarry, rules, &mut Effort::default());
        price_list(&self.economy)
            .or_else(|| exploit(&self.economy).map(|exploit| Hunt::Found(Box::new(exploit))))
            .or_else(|| self.prune().then(|| price_list(&self.economy))?)
    }

    /// What may have kept [`Self::settle`] from a price list.
    pub fn obstacles(&self, quarry: Quarry<'_>) -> Obstacles {
        obstacles::find(&self.economy, quarry)
    }

    /// The nodes with a move that the proofs take to be impossible, each with the invariant that shows it.
    pub fn ruled_out(&self) -> &[(NodeId, String)] {
        self.ruled_out.as_deref().unwrap_or_default()
    }

    /// Gives whether the economy has just lost a move.
    fn prune(&mut self) -> bool {
        if self.ruled_out.is_some() {
            return false;
        }
        let pruned = prune::prune(&mut self.economy);
        let in_words = pruned
            .into_iter()
            .map(|(node, invariant)| (node, invariant.words(|it| self.economy.survey.name(it), false)));
        !self.ruled_out.insert(in_words.collect()).is_empty()
    }
}
