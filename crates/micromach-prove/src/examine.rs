//! Proves what can be proved, and searches for the rest.

use std::collections::HashSet;

use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach::{When, World};
use micromach_explore::{Exploit, Limits, Quarry, Search, Undecided, Verdict, Wanted, find_exploit, verify};

use crate::{Obstacles, PriceList, Proof, Prover};

/// A model with an exploit seldom has bounds, so its assertions get a short search.
const STATES_AFTER_AN_EXPLOIT: u64 = 100_000;
/// With more `user` nodes, a glance does not get as far as any loop.
const FEW_USERS: usize = 12;

/// What is asked of a model, besides its assertions.
#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    /// How many violations to look for.
    pub wanted: Wanted,
    /// The exploit to look for.
    pub quarry: Option<Quarry<'a>>,
    /// Whether to reason about the model's structure before searching.
    pub proves: bool,
}

/// What came of looking for an exploit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hunt {
    /// There is one.
    Found(Box<Exploit>),
    /// There is none, by a proof.
    Priced(PriceList),
    /// There is none, by a search of every state.
    Cleared,
    /// A limit came first.
    Undecided(Undecided),
}

/// What [`examine`] found.
#[derive(Clone, Debug)]
pub struct Examination {
    /// The assertions that were proved.
    pub proofs: Vec<Proof>,
    /// As [`Prover::ruled_out`], if anything was proved.
    pub ruled_out: Vec<(NodeId, String)>,
    /// Present if there was a quarry.
    pub hunt: Option<Hunt>,
    /// That of the search for violations and findings. It is undecided only if that leaves a question open.
    pub verdict: Verdict,
    /// Whether no assertion needed a search, and a short one did not see every state. The verdict then has no findings.
    pub is_unsearched: bool,
    /// Why there is no price list, if the hunt is undecided.
    pub obstacles: Obstacles,
}

/// Answers a question about a new world. If the proofs leave nothing open, it still searches a little, as that
/// is enough for the findings of a small model.
pub fn examine(
    start: &World,
    search: &Search,
    question: Question<'_>,
    before_a_long_search: impl FnOnce(),
) -> Examination {
    let mut notice = Some(before_a_long_search);
    let mut announce = || notice.take().into_iter().for_each(|notice| notice());
    let graph = &model::compiled(start.program()).graph;
    let has_question = question.quarry.is_some() || !graph.assertions.is_empty();
    let mut prover = (question.proves && has_question).then(|| Prover::new(start)).flatten();
    let hunt = question.quarry.map(|quarry| {
        prover.as_mut().and_then(|prover| settle(prover, start, search, quarry)).unwrap_or_else(|| {
            announce();
            match find_exploit(start, search, quarry) {
                Ok(Some(exploit)) => Hunt::Found(Box::new(exploit)),
                Ok(None) => Hunt::Cleared,
                Err(undecided) => Hunt::Undecided(undecided),
            }
        })
    });
    let proofs = prover.as_mut().map(Prover::assertions).unwrap_or_default();

    let paths: HashSet<_> = graph.assertions.iter().map(|assertion| assertion.handle).collect();
    let is_proved = prover.is_some() && proofs.len() == paths.len();
    // A hunt that has seen every state shows that they are few enough to see again.
    let mut search = if is_proved && hunt != Some(Hunt::Cleared) {
        glance(search)
    } else {
        announce();
        search.clone()
    };
    if let Some(Hunt::Found(_)) = hunt {
        search.limits.states = search.limits.states.min(STATES_AFTER_AN_EXPLOIT);
    }
    let mut verdict = verify(start, &search, question.wanted).unwrap_or_else(Verdict::from);
    let is_unsearched = is_proved && !verdict.complete && verdict.violations.is_empty();
    if is_unsearched {
        // Most of what has not happened in the first few steps happens later.
        (verdict.undecided, verdict.findings) = (None, Vec::new());
    }
    let obstacles = match (&prover, question.quarry, &hunt) {
        (Some(prover), Some(quarry), Some(Hunt::Undecided(_))) => prover.obstacles(quarry),
        _ => Obstacles::default(),
    };
    let has_proofs = !proofs.is_empty() || matches!(hunt, Some(Hunt::Priced(_)));
    let ruled_out = prover.filter(|_| has_proofs).map(|it| it.ruled_out().to_vec()).unwrap_or_default();
    Examination { proofs, ruled_out, hunt, verdict, is_unsearched, obstacles }
}

/// Finds an exploit or rules one out, if the model's structure is enough for that.
fn settle(prover: &mut Prover<'_>, start: &World, search: &Search, quarry: Quarry<'_>) -> Option<Hunt> {
    let hunt = prover.settle(quarry, search.rules)?;
    // In a small model the search finds the shortest loop, and the shortest way to it.
    let nodes = &model::compiled(start.program()).graph.nodes;
    if matches!(hunt, Hunt::Found(_))
        && nodes.iter().filter(|node| node.when == When::User).count() <= FEW_USERS
        && let Ok(Some(shortest)) = find_exploit(start, &glance(search), quarry)
    {
        return Some(Hunt::Found(Box::new(shortest)));
    }
    Some(hunt)
}

/// A search that takes a fraction of a second.
fn glance(search: &Search) -> Search {
    let given = search.limits;
    let limits = Limits {
        states: given.states.min(100_000),
        branching: given.branching.min(5_000),
        work: given.work.min(2_000_000),
        ..given
    };
    Search { limits, ..search.clone() }
}
