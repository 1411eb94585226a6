//! What kept growing in a search that was cut short.

use std::ops::Range;

use micromach::tooling::graph::{IdVec, NodeId};

use super::Store;
use crate::Growth;
use crate::step::Stepper;

/// How many states are looked at in each part of the search.
const SAMPLES: usize = 10_000;

/// The nodes that hold more in the states from `middle` on than in those before, and have room for more.
pub(super) fn find(store: &Store, middle: u32, stepper: &mut Stepper) -> Vec<Growth> {
    let early = greatest_amounts(store, 0..middle, stepper);
    let late = greatest_amounts(store, middle..store.len() as u32, stepper);
    let graph = &stepper.setting.model().graph;
    let has_room = |node: NodeId| {
        graph.nodes[node].max.and_then(|max| graph.exprs.whole(max)).is_none_or(|max| late[node] < max)
    };
    let grown = graph.nodes.ids().filter(|&node| late[node] > early[node] && has_room(node));
    let mut growing: Vec<_> =
        grown.map(|node| Growth { path: graph.node_path(node), reached: late[node] }).collect();
    growing.sort_by_key(|growth| std::cmp::Reverse(growth.reached));
    growing
}

fn greatest_amounts(store: &Store, states: Range<u32>, stepper: &mut Stepper) -> IdVec<NodeId, i64> {
    let setting = stepper.setting.clone();
    let (model, stride) = (setting.model(), states.len().div_ceil(SAMPLES).max(1));
    let mut greatest = model.graph.nodes.map(|_| i64::MIN);
    for state in states.rev().step_by(stride) {
        if stepper.load(store.records.get(state)).is_ok() {
            for (id, node) in model.graph.nodes.entries().filter(|(_, node)| node.holds()) {
                let amounts =
                    stepper.state().rows(node.table).map(|row| stepper.state().amount(model, id, row));
                greatest[id] = amounts.fold(greatest[id], i64::max);
            }
        }
    }
    greatest
}
