//! What kept growing in a search that was cut short.

use std::ops::Range;

use micromach::tooling::graph::{IdVec, Kind, NodeId};
use micromach::tooling::number::{Binary, Value};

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
    let grown = graph.nodes.entries().filter_map(|(id, node)| {
        let (late, max) = (late[id]?, node.max.and_then(|max| graph.exprs.constant(max)));
        let has_grown = early[id].is_none_or(|early| late.compare(early).is_gt());
        (has_grown && max.is_none_or(|max| late.compare(max).is_lt())).then_some((id, late))
    });
    let mut grown: Vec<_> = grown.collect();
    grown.sort_by(|(_, first), (_, second)| second.to_inexact().order(first.to_inexact()));
    let growth = |(id, reached): (NodeId, Value)| Growth {
        path: graph.node_path(id),
        reached: reached.into(),
        has_max: graph.nodes[id].max.is_some(),
    };
    grown.into_iter().map(growth).collect()
}

fn greatest_amounts(
    store: &Store,
    states: Range<u32>,
    stepper: &mut Stepper,
) -> IdVec<NodeId, Option<Value>> {
    let setting = stepper.setting.clone();
    let (model, stride) = (setting.model(), states.len().div_ceil(SAMPLES).max(1));
    let mut greatest = model.graph.nodes.map(|_| None);
    for state in states.rev().step_by(stride) {
        if stepper.load(store.records.get(state)).is_ok() {
            let state = stepper.state();
            for (id, node) in
                model.graph.nodes.entries().filter(|(_, it)| it.holds() && it.kind != Kind::Choice)
            {
                let amounts = state.rows(node.table).map(|row| state.number_in(model, id, row));
                greatest[id] = amounts.chain(greatest[id]).reduce(|a, b| a.binary(Binary::Max, b));
            }
        }
    }
    greatest
}
