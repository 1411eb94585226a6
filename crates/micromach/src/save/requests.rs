//! The three ways in which a node can be waiting to act.

use crate::compile::{Compiled, Flag};
use crate::graph::NodeId;
use crate::state::Rows;

/// A trigger has asked it, or it is a `start` node before its first step.
pub(super) const ASKED: i64 = 1;
/// The game has activated it.
pub(super) const ACTIVATED: i64 = 2;
/// A converter has paid and has yet to deliver.
pub(super) const DELIVERY: i64 = 4;

/// The requests that a node can have, each with its flag.
pub(super) fn flags(model: &Compiled, node: NodeId) -> impl Iterator<Item = (i64, Flag)> + use<> {
    let (layout, actor) = (&model.layout, model.wiring.actor_of[node]);
    let delivery = model.wiring.actors[actor].delivery.map(|delivery| layout.requested[delivery]);
    let can_wait = model.graph.can_be_asked(node);
    [(ASKED, Some(layout.requested[actor])), (ACTIVATED, layout.activated[actor]), (DELIVERY, delivery)]
        .into_iter()
        .filter_map(move |(request, flag)| Some((request, flag.filter(|_| can_wait)?)))
}

/// Those that wait in at least one of the node's rows.
pub(super) fn waiting(model: &Compiled, node: NodeId, rows: &Rows) -> impl Iterator<Item = (i64, Flag)> {
    flags(model, node).filter(move |(_, flag)| {
        rows.flag_column(flag.column as usize).iter().fold(0, |bits, byte| bits | byte) & flag.mask != 0
    })
}
