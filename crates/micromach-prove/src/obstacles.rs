//! Why a model got no price list, as far as a designer can do something about it.

use std::collections::BTreeSet;

use micromach::tooling::graph::NodeId;
use micromach_explore::Quarry;

use crate::economy::Economy;
use crate::linear::Effort;
use crate::reader::Cause;
use crate::{plan, prices};

/// How many nodes are tried, each as one more to ignore.
const MOST_REMEDIES: usize = 12;

/// What may have kept a price list from existing. Each list is in the order of the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Obstacles {
    /// The nodes of a mix that gains on paper, but was not played as an exploit.
    pub mix: Vec<NodeId>,
    /// The nodes that move by themselves, in a way that the player or luck can change.
    pub automatic: Vec<NodeId>,
    /// The `user` nodes with a rate that varies, and so counts at its best.
    pub varying: Vec<NodeId>,
    /// The nodes that are each enough to ignore for there to be a price list.
    pub remedies: Vec<NodeId>,
}

pub(crate) fn find(economy: &Economy<'_>, quarry: Quarry<'_>) -> Obstacles {
    let node_of = |mover: usize| economy.node_of(economy.movers[mover].agent);
    let sorted = |nodes: Vec<NodeId>| Vec::from_iter(BTreeSet::from_iter(nodes));
    let buttons = economy
        .live()
        .filter(|&(index, mover)| mover.cause == Cause::Player && !quarry.ignored.contains(&node_of(index)));
    let varying = buttons.clone().filter(|(_, mover)| {
        let has_parameters = economy.graph().nodes[economy.node_of(mover.agent)]
            .action
            .is_some_and(|id| !economy.graph().actions[id].parameters.is_empty());
        let mut changes = mover.moves.iter().flat_map(|step| step.changes.values());
        !has_parameters && changes.any(|change| change.as_number().is_none())
    });
    let varying = sorted(varying.map(|(index, _)| node_of(index)).collect());
    let (mix, entangled) = (sorted(plan::on_paper(economy, quarry)), prices::entangled(economy, quarry));

    let buttons: BTreeSet<_> = buttons.map(|(index, _)| node_of(index)).collect();
    // Ignoring a pool lets a loop do more, so only buttons can help.
    let suspects = mix.iter().chain(&varying).filter(|node| buttons.contains(node)).chain(&buttons);
    let (mut tried, mut effort) = (BTreeSet::new(), Effort::default());
    let remedies = suspects.copied().filter(|&node| tried.insert(node)).take(MOST_REMEDIES).filter(|&node| {
        let ignored = [quarry.ignored, &[node]].concat();
        prices::find(economy, Quarry { pool: quarry.pool, ignored: &ignored }, &mut effort).is_some()
    });
    let remedies = sorted(remedies.collect());
    Obstacles { mix, automatic: sorted(entangled.into_iter().map(node_of).collect()), varying, remedies }
}
