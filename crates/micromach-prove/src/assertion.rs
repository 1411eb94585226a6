//! Proofs of assertions.

use std::collections::BTreeSet;

use micromach::tooling::graph::{AssertionId, TableId};

use crate::economy::Economy;
use crate::instance_invariant;
use crate::invariant::Invariant;
use crate::linear::{Effort, Range};
use crate::reader::Reader;
use crate::stock::Stock;
use crate::words::Worth;

/// What proves an assertion: bounds and invariants, in the model's words. None are needed if it is true by itself.
pub(crate) fn prove(
    economy: &Economy<'_>,
    id: AssertionId,
    effort: &mut Effort,
    fuel: &mut u64,
) -> Option<Vec<String>> {
    let (breaches, notes) = Reader::new(&economy.survey, &economy.bounds, fuel).breaches(id);
    if *fuel == 0 {
        return None;
    }
    let (mut invariants, mut in_each) = (Vec::<Invariant>::new(), Vec::new());
    for breach in &breaches {
        *fuel = fuel.checked_sub(invariants.len() as u64)?;
        if !invariants.iter().any(|invariant| invariant.rules_out(economy, breach)) {
            match instance_invariant::against(economy, breach, effort) {
                Some(invariant) if in_each.contains(&invariant) => {}
                Some(invariant) => in_each.push(invariant),
                None => invariants.push(Invariant::against(economy, breach, None, effort)?),
            }
        }
    }
    let mut reasons = in_words(&invariants, |stock| economy.survey.name(stock));
    let path = |stock| economy.graph().node_path(economy.survey.node(stock));
    reasons.extend(in_words(&in_each, path).into_iter().map(|words| words + " in each instance"));
    let named: BTreeSet<_> = invariants.iter().chain(&in_each).flat_map(|it| it.0.symbols()).collect();
    reasons.extend(notes.reads.difference(&named).filter_map(|&stock| bounds_in_words(economy, stock)));
    Some(reasons)
}

/// Two that are opposites make one equation.
fn in_words(invariants: &[Invariant], name: impl Fn(Stock) -> String) -> Vec<String> {
    let words = invariants.iter().enumerate().filter_map(|(index, invariant)| {
        match invariants.iter().position(|other| other.0 == invariant.0.negated()) {
            Some(opposite) if opposite < index => None,
            opposite => Some(invariant.words(&name, opposite.is_some())),
        }
    });
    words.collect()
}

/// Such as `0 <= herbs <= 4`. That a whole amount fits in 64 bits goes without saying.
fn bounds_in_words(economy: &Economy<'_>, stock: Stock) -> Option<String> {
    let (Range { low, high }, node) = (&economy.bounds[stock], economy.survey.node(stock));
    let widest = if economy.graph().nodes[node].instances.is_some() {
        Range::new(-1, u32::MAX)
    } else {
        Range::of_amounts()
    };
    let [low, high] = [(low, widest.low), (high, widest.high)]
        .map(|(end, widest)| end.clone().filter(|_| *end != widest).map(Worth));
    let each = if economy.survey.table(stock) == TableId::TOP { "" } else { " in each instance" };
    let name = economy.graph().node_path(node);
    Some(match (low, high) {
        (Some(low), Some(high)) if low == high => format!("{name} == {low}{each}"),
        (Some(low), Some(high)) => format!("{low} <= {name} <= {high}{each}"),
        (Some(low), None) => format!("{name} >= {low}{each}"),
        (None, high) => format!("{name} <= {}{each}", high?),
    })
}
