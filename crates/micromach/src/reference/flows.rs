//! What one flow can carry, and carrying it.

use super::{Account, Chooser, Mover, Observer, Passage, Step, order};
use crate::compile::{BATCH_COST, is_long_delay};
use crate::eval::Rate;
use crate::graph::{FlowId, Kind, NodeId};
use crate::number::Faults;
use crate::state::Row;

/// The most that a flow carries at once.
const MOST: u64 = i64::MAX as u64;

/// Why a node has too little room.
#[derive(Clone, Copy)]
pub(super) enum Shortage {
    Max,
    /// The budget cannot pay for its instances.
    Budget(Faults),
    /// It has no `max`, and is full all the same.
    Unbounded(Faults),
}

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    /// The index of a flow's passage. Its expression is evaluated the first time.
    #[inline]
    pub fn passage(&mut self, id: FlowId, row: Row) -> usize {
        self.ledger.passages.find(id, row).unwrap_or_else(|| {
            let flow = &self.model.graph.flows[id];
            let is_due =
                flow.interval == 1 || (!self.is_wave() && self.state.step.is_multiple_of(flow.interval));
            let (rate, faults) = if is_due { self.rate(id, row) } else { Default::default() };
            let open = is_due && !faults.contains(Faults::UNDEFINED);
            let has_real_end =
                [flow.origin, flow.target].iter().any(|&end| self.model.graph.nodes[end].is_real());
            let is_real = has_real_end && self.model.graph.is_real(flow);
            let (carried, carried_scale, in_turn) = Default::default();
            self.ledger.passages.add(
                id,
                row,
                Passage {
                    flow: id,
                    row,
                    open,
                    is_real,
                    has_real_end,
                    rate,
                    carried,
                    carried_scale,
                    in_turn,
                    faults,
                },
            )
        })
    }

    fn rate(&mut self, id: FlowId, row: Row) -> (Rate, Faults) {
        let site = self.site(self.model.wiring.flow_keys[id], row);
        self.eval.flow_rate(id, row, || self.chooser.draws(site))
    }

    /// Adds every copy of some flows that lies in `row` to the batch: by lot if asked, and else by place.
    pub(super) fn gather(&mut self, flows: &[FlowId], row: Row, by_lot: bool) {
        let (model, state, first) = (self.model, self.state, self.ledger.batch.len());
        for &flow in flows {
            let site = self.site(model.wiring.flow_keys[flow], row);
            let lot = if by_lot && flows.len() > 1 { self.chooser.lot(site) } else { 0 };
            for copy in state.inside(row, model.graph.flows[flow].table) {
                let (passage, target) = (self.passage(flow, copy), model.graph.flows[flow].target);
                // A `max` that can have a fault reports it for every flow that may move.
                if model.graph.nodes[target].max.is_some_and(|max| model.graph.exprs.whole(max).is_none()) {
                    self.report_max(target, copy);
                }
                self.ledger.batch.push((lot, passage));
            }
        }
        if flows.len() > 1 {
            self.sort_batch(first);
        }
    }

    /// Sorts the batch from `first` on by lot, and then by place.
    pub(super) fn sort_batch(&mut self, first: usize) {
        let (model, state) = (self.model, self.state);
        let passages = &self.ledger.passages.entries;
        let place = |index: usize| (Mover::Flow(passages[index].flow), passages[index].row);
        self.ledger.batch[first..].sort_unstable_by(|&(lot, index), &(other_lot, other)| {
            lot.cmp(&other_lot).then_with(|| order::by_place(model, state, place(index), place(other)))
        });
    }

    fn report_max(&mut self, node: NodeId, row: Row) {
        if self.model.graph.nodes[node].is_real() {
            let faults = self.real_max(node, row).1;
            self.report(node, row, faults);
        } else {
            self.max(node, row);
        }
    }

    /// The account of a node that holds an amount, as seen from `row` or a row inside it.
    #[inline]
    pub fn account(&mut self, node: NodeId, row: Row) -> Option<&mut Account> {
        let declared = &self.model.graph.nodes[node];
        if !declared.holds() {
            return None;
        }
        let row = self.state.around(row, declared.table);
        let index = self.ledger.accounts.find(node, row).unwrap_or_else(|| {
            let (real, faults) =
                (declared.real_min.map(|min| self.open_real(node, row, min)), Faults::empty());
            let now = if real.is_some() { 0 } else { self.state.amount(self.model, node, row) };
            self.ledger.accounts.add(
                node,
                row,
                Account { node, row, now, left: 0, max: None, real, faults, place: None, round: 0 },
            )
        });
        Some(&mut self.ledger.accounts.entries[index])
    }

    /// What can be taken from a node, in whole numbers: what arrives cannot leave in the same step.
    #[inline]
    pub fn takeable(&mut self, node: NodeId, row: Row) -> u64 {
        match self.account(node, row) {
            Some(Account { real: Some(real), .. }) => real.figures.whole_supply(),
            Some(&mut Account { row, left, .. }) => {
                (self.state.takeable(self.model, node, row) - left).min(MOST)
            }
            None => MOST,
        }
    }

    /// The room in a node, in whole numbers: what has left makes room.
    #[inline]
    pub fn room(&mut self, node: NodeId, row: Row) -> u64 {
        self.room_below_max(node, row).min(self.room_in_budget(node))
    }

    #[inline]
    fn room_below_max(&mut self, node: NodeId, row: Row) -> u64 {
        if self.model.graph.nodes[node].is_real()
            && let Some(Account { real: Some(real), max: None, .. }) = self.account(node, row)
        {
            return real.figures.whole_room();
        }
        let max = self.max(node, row);
        match self.account(node, row) {
            Some(&mut Account { now, .. }) if max > now => max.abs_diff(now).min(MOST),
            Some(_) => 0,
            None => MOST,
        }
    }

    /// The most that a node can hold. A long delay can hold nothing more if the budget has run out.
    #[inline]
    fn max(&mut self, node: NodeId, row: Row) -> i64 {
        let Some(&mut Account { row, max, .. }) = self.account(node, row) else { return i64::MAX };
        max.unwrap_or_else(|| {
            let is_barred = is_long_delay(&self.model.graph.nodes[node])
                && self.state.budget_left(self.model) < BATCH_COST;
            let (max, faults) = if is_barred { (0, Faults::empty()) } else { self.eval.max(node, row) };
            self.report(node, row, faults);
            self.account(node, row).map_or(max, |account| *account.max.insert(max))
        })
    }

    pub(super) fn report(&mut self, node: NodeId, row: Row, faults: Faults) {
        if let Some(account) = self.account(node, row) {
            account.faults |= faults;
        }
    }

    #[inline]
    fn room_in_budget(&mut self, node: NodeId) -> u64 {
        match self.model.graph.nodes[node].instances {
            Some(table) => *self.budget_left() / self.model.layout.tables[table].birth_cost,
            None => MOST,
        }
    }

    pub(super) fn budget_left(&mut self) -> &mut u64 {
        self.ledger.budget_left.get_or_insert_with(|| self.state.budget_left(self.model))
    }

    /// How much of `wanted` fits in a node. Only its own `max` may cut a flow short in silence.
    #[inline]
    pub(super) fn admit(&mut self, node: NodeId, row: Row, wanted: u64) -> u64 {
        let (amount, shortage) = self.fit(node, row, wanted);
        if let Some(Shortage::Budget(faults) | Shortage::Unbounded(faults)) = shortage {
            self.report(node, row, faults);
        }
        amount
    }

    /// How much of `wanted` fits in a node, and why no more.
    #[inline]
    pub(super) fn fit(&mut self, node: NodeId, row: Row, wanted: u64) -> (u64, Option<Shortage>) {
        let (below_max, in_budget) = (self.room_below_max(node, row), self.room_in_budget(node));
        let shortage = if in_budget < wanted.min(below_max) {
            Shortage::Budget(Faults::BUDGET)
        } else if wanted <= below_max {
            return (wanted, None);
        } else if self.model.graph.nodes[node].max.is_some() {
            Shortage::Max
        } else {
            Shortage::Unbounded(if self.max(node, row) == i64::MAX {
                Faults::OVERFLOW
            } else {
                Faults::BUDGET
            })
        };
        (below_max.min(in_budget), Some(shortage))
    }

    /// Has one flow of an `any` turn carry what it can. Gives whether it moved anything, and whether it was met.
    #[inline]
    pub fn move_one(&mut self, mover: Mover, passage: usize) -> (bool, bool) {
        let Passage { open, is_real, rate, .. } = self.ledger.passages.entries[passage];
        if is_real {
            return self.move_one_real(mover, passage);
        }
        let amount = self.can_carry(passage);
        self.carry(passage, amount);
        self.announce(mover, passage, amount);
        (amount > 0, open && amount == rate.amount)
    }

    /// The least of a flow's rate, what can be taken from its origin, and the room in its target. The flow is not real.
    #[inline]
    pub fn can_carry(&mut self, passage: usize) -> u64 {
        let Passage { flow, row, rate, .. } = self.ledger.passages.entries[passage];
        let flow = &self.model.graph.flows[flow];
        match rate.amount.min(self.takeable(flow.origin, row)) {
            0 => 0,
            wanted => self.admit(flow.target, row, wanted),
        }
    }

    /// Moves an amount that the flow can carry. The flow is not real.
    #[inline]
    pub fn carry(&mut self, passage: usize, amount: u64) {
        self.transfer(passage, amount as i64);
        let Passage { flow, has_real_end, .. } = self.ledger.passages.entries[passage];
        let graph = &self.model.graph;
        if has_real_end && graph.nodes[graph.flows[flow].origin].kind != Kind::Gate {
            self.move_figures(passage, amount.into());
        }
    }

    /// Takes back the last [`Self::carry`] that has not been taken back, but for what it did to figures.
    pub(super) fn take_back(&mut self, passage: usize, amount: u64) {
        self.transfer(passage, -(amount as i64));
    }

    #[inline]
    fn transfer(&mut self, passage: usize, amount: i64) {
        let passage = &mut self.ledger.passages.entries[passage];
        passage.carried = passage.carried.wrapping_add_signed(amount);
        let (flow, row) = (&self.model.graph.flows[passage.flow], passage.row);
        let (origin, target) = (&self.model.graph.nodes[flow.origin], &self.model.graph.nodes[flow.target]);
        if let Some(account) = self.account(flow.origin, row).filter(|_| !origin.is_real()) {
            account.now = account.now.wrapping_sub(amount);
            if origin.kind != Kind::Gate {
                account.left = account.left.wrapping_add_signed(amount);
            }
        }
        let counts = !target.is_real() || (origin.kind == Kind::Gate && target.max.is_some());
        if let Some(account) = self.account(flow.target, row).filter(|_| counts) {
            account.now = account.now.wrapping_add(amount);
        }
        if let Some(table) = origin.instances {
            let freed = (amount as u64).wrapping_mul(self.model.layout.tables[table].row_cost);
            *self.budget_left() = self.budget_left().wrapping_add(freed);
        }
        if let Some(table) = target.instances {
            let taken = (amount as u64).wrapping_mul(self.model.layout.tables[table].birth_cost);
            *self.budget_left() = self.budget_left().wrapping_sub(taken);
        }
    }

    /// Tells the observer of a move that stands.
    #[inline]
    pub fn announce(&mut self, mover: Mover, passage: usize, amount: u64) {
        if amount > 0 {
            let Passage { flow, row, .. } = self.ledger.passages.entries[passage];
            self.observer.moved(self.state, mover, flow, row, amount);
        }
    }
}
