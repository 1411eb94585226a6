//! What a pool can give and take, for actions and waves alike.

use super::Forecast;
use super::bounds::{Bounds, Truth, endless};
use super::sheet::Slot;
use crate::compile::batch_cost;
use crate::graph::{Kind, NodeId};
use crate::number::{Binary, Shortfall, Unary, Value};
use crate::state::Row;

/// A node that holds an amount, in its own row.
pub(super) type Pool = (NodeId, Row);

/// The rate of a flow of whole numbers. A price is never cut to nothing.
pub(super) fn whole_rate(rate: Bounds, is_price: bool) -> Bounds {
    let least = |rate: Value| Value::from(is_price && rate.sign().is_gt());
    rate.map(|rate| least(rate).binary(Binary::Max, rate.unary(Unary::Floor)))
}

/// A supply or a room, as it counts for a flow that is real or is not. `None` stands for one without end.
pub(super) fn limit(there: Option<Bounds>, is_real: bool) -> Bounds {
    let there = there.unwrap_or_else(|| endless(true).into()).at_least_zero();
    if is_real { there } else { there.cut() }
}

/// The most by which a supply or a room can fall short.
pub(super) fn shortfall(wanted: Bounds, there: Bounds) -> Shortfall {
    let short = (wanted - there).high;
    short.as_whole().map_or_else(|| Shortfall::Real(short.to_inexact()), Shortfall::Whole)
}

impl Forecast<'_> {
    pub(super) fn min(&self, node: NodeId) -> Bounds {
        let node = &self.model.graph.nodes[node];
        node.real_min.map_or(node.min.into(), Value::from).into()
    }

    /// A node's `max`, and whether that is undefined.
    pub(super) fn max(&mut self, (node, row): Pool) -> (Bounds, Truth) {
        let node = &self.model.graph.nodes[node];
        let (max, is_undefined) = match node.max {
            Some(max) => self.evaluate(max, row),
            None if node.is_real() => (endless(true).into(), Truth::No),
            None => (i64::MAX.into(), Truth::No),
        };
        (if node.is_real() { max.inexact() } else { max.cut() }, is_undefined)
    }

    pub(super) fn amount(&self, (node, row): Pool) -> Bounds {
        self.get(Slot::Amount(node), row)
    }

    /// What cannot be taken.
    fn floor(&self, (node, row): Pool) -> Bounds {
        if self.model.layout.nodes[node].holds_back {
            self.get(Slot::Unripe(node), row)
        } else {
            self.min(node)
        }
    }

    pub(super) fn takeable(&self, pool: Pool) -> Bounds {
        (self.amount(pool) - self.floor(pool)).at_least_zero()
    }

    /// Counts what so much would cost the memory budget if it arrived at a node.
    pub(super) fn charge(&mut self, node: NodeId, arriving: Bounds) {
        let node = &self.model.graph.nodes[node];
        let cost = |cost: u64| Bounds::from(cost.min(i64::MAX as u64) as i64);
        match node.instances {
            Some(table) => self.add(
                Slot::Cost,
                Row::TOP,
                arriving.times(cost(self.model.layout.tables[table].birth_cost)),
            ),
            None if batch_cost(node) > 0 => self.add(Slot::Cost, Row::TOP, cost(batch_cost(node))),
            None => {}
        }
    }

    /// Whether the budget leaves a node its room, after all that has been charged.
    pub(super) fn is_within_budget(&self, node: NodeId) -> Truth {
        let node = &self.model.graph.nodes[node];
        let is_over = || {
            self.get(Slot::Cost, Row::TOP).high.cut_wide() > i128::from(self.state.budget_left(self.model))
        };
        !Truth::perhaps((node.instances.is_some() || batch_cost(node) > 0) && is_over())
    }

    /// Takes from a pool. Unless it `is_owed`, that is never more than there is.
    pub(super) fn take(&mut self, pool @ (id, row): Pool, amount: Bounds, is_owed: bool) {
        let (node, floor) = (&self.model.graph.nodes[id], self.floor(pool));
        if amount.is_zero() || node.kind == Kind::Gate {
            return;
        }
        if let Some(table) = node.instances {
            self.end_oldest(table, row, amount);
        }
        self.change(Slot::Amount(id), row, |cell| {
            let mut rest = cell.now - amount;
            if node.is_real() {
                // A supply that equals the rate is used up by it.
                let is_drained = amount.truth() & (cell.now - floor).compare(Binary::Equal, amount);
                rest = floor.when_or(is_drained, rest);
            }
            cell.now = if is_owed { rest } else { rest.max(cell.now.min(floor)) };
            cell.taken = cell.taken + amount;
        });
        if is_owed {
            self.let_sink(Slot::Amount(id), row);
        }
    }

    /// Gives to a pool, which never goes above the `max` that is given here.
    pub(super) fn give(&mut self, (id, row): Pool, amount: Bounds, max: Option<Bounds>) {
        let node = &self.model.graph.nodes[id];
        if amount.is_zero() || node.kind == Kind::Gate {
            return;
        }
        if let Some(table) = node.instances {
            self.begin_many(table, row, amount);
        }
        if node.by > 1 {
            self.add(Slot::Unripe(id), row, amount);
        }
        self.change(Slot::Amount(id), row, |cell| {
            cell.now = max.map_or(cell.now + amount, |max| (cell.now + amount).min(cell.now.max(max)));
            cell.given = cell.given + amount;
        });
    }
}
