//! Adds what each whole flow has carried to its meter. That of a real flow is recounted like any real pool.

use super::accounts::Accounts;
use crate::graph::TableId;
use crate::ir::{Contest, Leg, Lot, Move, Op, Order, Type, ValueId};
use crate::reference::Mover;

pub(super) fn count(accounts: &mut Accounts<'_>) {
    let (model, mut moves) = (accounts.reader.context.model, Vec::new());
    for index in 0..accounts.flows.len() {
        let flow = accounts.flows[index].flow;
        let Some(meter) = model.graph.flows[flow].meter.filter(|&it| !model.graph.nodes[it].is_real()) else {
            continue;
        };
        let (table, rate) = (model.graph.flows[flow].table, accounts.carried(flow));
        if rate == ValueId::ZERO {
            continue;
        }
        let target = accounts.end(meter, true, false);
        let lot = Lot { key: model.wiring.flow_keys[flow], table };
        moves.push(Move {
            order: Order { mover: Mover::Flow(flow), lot, within: None },
            table,
            is_all: false,
            is_dry: false,
            go: ValueId::TRUE,
            legs: [Leg { flow, table, rate, scale: ValueId::ZERO, is_real: false, origin: None, target }]
                .into(),
            full: Box::default(),
            out: accounts.reader.code.result(Type::Rate, table),
        });
    }
    if !moves.is_empty() {
        accounts.reader.code.push(TableId::TOP, Op::Contest(Contest { is_by_lot: false, moves }));
    }
}
