//! Real pools: their running figures in the turns, and their new amounts after the gates.

use super::flows::Shortage;
use super::turns::Setback;
use super::{Account, Chooser, Mover, Observer, Passage, RealAccount, Step};
use crate::graph::NodeId;
use crate::number::{Binary, Faults, Figures, Real, Shortfall, Value};
use crate::state::Row;

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    /// What the account of a real pool starts with, in a row of its own table.
    #[cold]
    pub(super) fn open_real(&mut self, node: NodeId, row: Row, min: Real) -> RealAccount {
        let (amount, max) = (self.state.real(self.model, node, row), self.real_max(node, row).0);
        RealAccount { figures: Figures::new(amount, min, max), amount, has_arrived: false }
    }

    pub(super) fn real_max(&mut self, node: NodeId, row: Row) -> (Option<Real>, Faults) {
        let declared = &self.model.graph.nodes[node];
        let max = declared.max.map(|max| self.eval.bound(node, max, self.state.around(row, declared.table)));
        (max.map(Value::to_inexact), max.map_or(Faults::empty(), |max| max.faults))
    }

    fn figures(&mut self, node: NodeId, row: Row) -> Option<&mut Figures> {
        self.account(node, row)?.real.as_mut().map(|real| &mut real.figures)
    }

    /// How much of a real flow's rate can be taken, and how much has room.
    fn real_limits(&mut self, passage: usize) -> [Real; 2] {
        let Passage { flow, row, rate, .. } = self.ledger.passages.entries[passage];
        let (flow, rate) = (&self.model.graph.flows[flow], rate.weight());
        [
            self.figures(flow.origin, row).map_or(rate, |figures| figures.supply_for(rate)),
            self.figures(flow.target, row).map_or(rate, |figures| figures.room_for(rate)),
        ]
    }

    /// As [`Self::shortage`], for a real flow.
    pub(super) fn real_shortage(&mut self, passage: usize) -> Option<Option<Shortage>> {
        let ([supply, room], rate) = (self.real_limits(passage), self.ledger.passages.entries[passage].rate);
        (supply == rate.weight()).then_some((room != rate.weight()).then_some(Shortage::Max))
    }

    /// As [`Self::move_one`], for a real flow.
    pub(super) fn move_one_real(&mut self, mover: Mover, passage: usize) -> (bool, bool) {
        let [supply, room] = self.real_limits(passage);
        let (amount, Passage { open, rate, .. }) =
            (supply.least(room), self.ledger.passages.entries[passage]);
        self.move_figures(passage, amount);
        self.count_real(mover, passage, amount);
        (amount.sign().is_gt(), open && amount == rate.weight())
    }

    /// Changes the figures at a flow's real ends.
    pub(super) fn move_figures(&mut self, index: usize, amount: Real) {
        let passage = self.ledger.passages.entries[index];
        let flow = &self.model.graph.flows[passage.flow];
        let rate = passage.rate.to_real(passage.is_real);
        if let Some(figures) = self.figures(flow.origin, passage.row) {
            figures.take(amount, rate);
        }
        if let Some(figures) = self.figures(flow.target, passage.row) {
            figures.give(amount, rate);
        }
    }

    /// Counts a move of a real flow that stands, and tells the observer.
    pub(super) fn count_real(&mut self, mover: Mover, passage: usize, amount: Real) {
        if amount.sign().is_gt() {
            let passage = &mut self.ledger.passages.entries[passage];
            let carried = Value::from(passage.carried_real()).binary(Binary::Add, amount.into());
            (passage.carried, passage.carried_scale) = carried.to_inexact().to_bits();
            self.observer.moved_real(self.state, mover, passage.flow, passage.row, amount);
        }
    }

    /// Notes the figures at a flow's ends, as subtraction would not bring them back.
    pub(super) fn save_figures(&mut self, passage: usize) {
        let Passage { flow, row, .. } = self.ledger.passages.entries[passage];
        for node in [self.model.graph.flows[flow].origin, self.model.graph.flows[flow].target] {
            if let Some(&mut figures) = self.figures(node, row) {
                self.ledger.saved_figures.push((node, row, figures));
            }
        }
    }

    pub(super) fn restore_figures(&mut self) {
        while let Some((node, row, saved)) = self.ledger.saved_figures.pop() {
            if let Some(figures) = self.figures(node, row) {
                *figures = saved;
            }
        }
    }

    /// Whether a real flow that is stuck lacks supply, and not room.
    pub(super) fn real_flow_lacks(&mut self, passage: usize) -> bool {
        let ([supply, room], rate) = (self.real_limits(passage), self.ledger.passages.entries[passage].rate);
        supply != rate.weight() && supply.order(room).is_le()
    }

    /// What a real pool lacks, or lacks room for. A rate out of range makes `wanted` `None`.
    pub(super) fn real_setback(
        &mut self,
        node: NodeId,
        row: Row,
        lacks: bool,
        wanted: Option<Real>,
    ) -> Setback {
        let figures = self.figures(node, row);
        let figure = figures.and_then(|it| if lacks { Some(it.can_take()) } else { it.room() });
        let shortfall = wanted
            .map_or(Shortfall::OUT_OF_RANGE, |wanted| Shortfall::of_real(wanted, figure.unwrap_or_default()));
        (if lacks { Setback::Lacks } else { Setback::NoRoom })(node, row, shortfall)
    }

    /// Works out each real amount afresh from what the flows carried, so that it does not depend on their lots.
    pub(super) fn recount_reals(&mut self) {
        let (model, ledger) = (self.model, &mut *self.ledger);
        let passages = &ledger.passages.entries;
        let counted = (0..passages.len()).filter(|&it| passages[it].has_real_end && passages[it].carried > 0);
        ledger.batch.clear();
        ledger.batch.extend(counted.map(|index| (0, index)));
        if ledger.batch.is_empty() {
            return;
        }
        self.sort_batch(0);

        for position in 0..self.ledger.batch.len() {
            let passage = self.batched(position).1;
            let origin = self.account(model.graph.flows[passage.flow].origin, passage.row);
            if let Some(Account { real: Some(real), left, .. }) = origin {
                (real.amount, *left) = (real.amount.minus(passage.carried_real()), 1);
            }
        }
        for account in self.ledger.accounts.entries.iter_mut().filter(|account| account.left > 0) {
            if let (Some(real), Some(min)) = (&mut account.real, model.graph.nodes[account.node].real_min) {
                real.amount = real.figures.drained(real.amount, min);
            }
        }
        for position in 0..self.ledger.batch.len() {
            let passage = self.batched(position).1;
            let target = self.account(model.graph.flows[passage.flow].target, passage.row);
            if let Some(Account { real: Some(real), .. }) = target {
                (real.amount, real.has_arrived) = (real.amount.plus(passage.carried_real()), true);
            }
        }
        for index in 0..self.ledger.accounts.entries.len() {
            let Account { node, row, now, real, .. } = self.ledger.accounts.entries[index];
            if let Some(mut real) = real.filter(|real| real.has_arrived) {
                let from_gates = Real::from(now as u64);
                real.figures.give(from_gates, from_gates);
                real.amount = real.figures.filled(real.amount, self.real_max(node, row).0);
                self.ledger.accounts.entries[index].real = Some(real);
            }
        }
    }
}
