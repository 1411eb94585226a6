//! One turn.

use super::flows::Shortage;
use super::{Chooser, Mover, Observer, Passage, Step, Turn};
use crate::eval::Rate;
use crate::graph::{FlowId, NodeId};
use crate::number::{Faults, Real, Shortfall};
use crate::state::Row;

/// Why a turn came to nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Setback {
    Closed(FlowId),
    Undefined(FlowId),
    Lacks(NodeId, Row, Shortfall),
    NoRoom(NodeId, Row, Shortfall),
    NothingWanted,
}

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    /// Takes a turn, and gives whether it moved anything.
    pub fn take_turn(&mut self, turn: Turn) -> bool {
        self.gather_turn(turn);
        let (moved_any, full) =
            if turn.phase.is_all() { self.move_all(turn.mover) } else { self.move_any(turn.mover) };
        self.end_turn(turn, moved_any, full);
        moved_any
    }

    /// Puts a turn's flows in order. Gives the lot and the passage of each.
    pub fn gather_turn(&mut self, turn: Turn) -> &[(u32, usize)] {
        let wiring = &self.model.wiring;
        self.ledger.batch.clear();
        match turn.mover {
            Mover::Flow(flow) => self.gather(&[flow], turn.row, false),
            Mover::Actor(actor) => {
                let node = wiring.actors[actor].node;
                // An instant converter goes over its inputs, then its outputs.
                let outputs =
                    if self.model.graph.nodes[node].instant { wiring.outputs[node].len() } else { 0 };
                let (flows, outputs) = wiring.turn[actor].split_at(wiring.turn[actor].len() - outputs);
                self.gather(flows, turn.row, !turn.phase.is_all());
                self.gather(outputs, turn.row, false);
                if self.is_wave()
                    && let Some(delivery) = wiring.delivery_at_once(actor)
                {
                    self.gather(&wiring.turn[delivery], turn.row, false);
                }
            }
        }
        for &(_, passage) in &self.ledger.batch {
            self.ledger.passages.entries[passage].in_turn = true;
        }
        &self.ledger.batch
    }

    /// Notes how the turn that was gathered last went.
    pub fn end_turn(&mut self, turn: Turn, moved_any: bool, full: bool) {
        if let Mover::Actor(actor) = turn.mover {
            let succeeded =
                if turn.phase.is_all() { full } else { moved_any || self.ledger.batch.is_empty() };
            let part = self.part(actor, turn.row);
            (part.succeeded, part.moved) = (succeeded, moved_any);
        }
        self.observer.turn_taken(self.state, turn, moved_any, full);
    }

    /// Each flow carries what it can.
    fn move_any(&mut self, mover: Mover) -> (bool, bool) {
        let (mut moved_any, mut full) = (false, true);
        for position in 0..self.ledger.batch.len() {
            let (moved, is_met) = self.move_one(mover, self.ledger.batch[position].1);
            (moved_any, full) = (moved_any | moved, full & is_met);
        }
        (moved_any, full)
    }

    /// Each flow carries its rate, or none carries anything.
    fn move_all(&mut self, mover: Mover) -> (bool, bool) {
        if (0..self.ledger.batch.len()).any(|position| !self.batched(position).1.open) {
            return (false, false);
        }
        let moved = self.move_while_met();
        if moved < self.ledger.batch.len() {
            let shortage = self.shortage(moved).flatten();
            self.take_all_back(moved);
            self.report_shortage(moved, shortage);
            return (false, false);
        }
        let mut moved_any = false;
        for position in 0..moved {
            let (index, passage) = self.batched(position);
            match passage.is_real {
                true => self.count_real(mover, index, passage.rate.weight()),
                false => self.announce(mover, index, passage.rate.amount),
            }
            moved_any |= passage.rate.amount > 0;
        }
        (moved_any, true)
    }

    /// Gives how many flows of the batch carried their rate before one could not.
    fn move_while_met(&mut self) -> usize {
        self.ledger.saved_figures.clear();
        let stop = (0..self.ledger.batch.len()).find(|&position| {
            let (index, passage) = self.batched(position);
            let is_met = passage.open && self.shortage(position).is_some_and(|shortage| shortage.is_none());
            if is_met && passage.has_real_end {
                self.save_figures(index);
            }
            match (is_met, passage.is_real) {
                (true, true) => self.move_figures(index, passage.rate.weight()),
                (true, false) => self.carry(index, passage.rate.amount),
                (false, _) => {}
            }
            !is_met
        });
        stop.unwrap_or(self.ledger.batch.len())
    }

    /// Why a flow's target lacks room for its rate, if it does. `None` if it lacks supply, as its target then does not matter.
    fn shortage(&mut self, position: usize) -> Option<Option<Shortage>> {
        let (index, Passage { flow, row, is_real, rate, .. }) = self.batched(position);
        if is_real {
            return self.real_shortage(index);
        }
        let flow = &self.model.graph.flows[flow];
        (self.takeable(flow.origin, row) >= rate.amount).then(|| self.fit(flow.target, row, rate.amount).1)
    }

    /// Reports what stopped an `all` turn. A full node without a `max` counts only if no later flow would fail otherwise.
    fn report_shortage(&mut self, position: usize, shortage: Option<Shortage>) {
        let mut later = position + 1..self.ledger.batch.len();
        let faults = match shortage {
            Some(Shortage::Budget(faults)) => faults,
            Some(Shortage::Unbounded(faults))
                if later.all(|it| matches!(self.shortage(it), Some(None | Some(Shortage::Unbounded(_))))) =>
            {
                faults
            }
            _ => return,
        };
        let Passage { flow, row, .. } = self.batched(position).1;
        self.report(self.model.graph.flows[flow].target, row, faults);
    }

    fn take_all_back(&mut self, moved: usize) {
        for position in (0..moved).rev() {
            let (index, passage) = self.batched(position);
            if !passage.is_real {
                self.take_back(index, passage.rate.amount);
            }
        }
        self.restore_figures();
    }

    pub(super) fn batched(&self, position: usize) -> (usize, Passage) {
        let index = self.ledger.batch[position].1;
        (index, self.ledger.passages.entries[index])
    }

    /// Why the turn just taken would have its firing refused, if it would. The ledger is then of no further use.
    pub(crate) fn setback(&mut self, turn: Turn) -> Option<Setback> {
        let Mover::Actor(actor) = turn.mover else { return None };
        let mut positions = 0..self.ledger.batch.len();
        if self.part(actor, turn.row).succeeded {
            None
        } else if turn.phase.is_all() {
            let position = self.move_while_met();
            Some(self.obstacle(self.batched(position).0, position))
        } else if positions.clone().any(|position| self.changes_remainder(self.batched(position).1)) {
            None
        } else {
            let wanted = positions.clone().find(|&position| self.batched(position).1.rate.amount > 0);
            let blocked = wanted.or_else(|| positions.find(|&position| !self.batched(position).1.open));
            let blocked = blocked.map(|position| self.batched(position).0);
            // Real rates are added up in the `ordered` order, so that their rounding does not depend on lots.
            self.ledger.batch.iter_mut().for_each(|(lot, _)| *lot = 0);
            self.sort_batch(0);
            Some(blocked.map_or(Setback::NothingWanted, |passage| self.obstacle(passage, 0)))
        }
    }

    fn changes_remainder(&self, passage: Passage) -> bool {
        let column = self.model.layout.remainders[passage.flow];
        passage.is_met()
            && column.is_some_and(|column| self.state.cell(passage.row, column) != passage.rate.remainder)
    }

    /// What stops a passage, counting what the flows of the batch from `position` on want from the same node.
    fn obstacle(&mut self, index: usize, position: usize) -> Setback {
        let (graph, Passage { flow: id, row, open, is_real, rate, faults, .. }) =
            (&self.model.graph, self.ledger.passages.entries[index]);
        let flow = &graph.flows[id];
        let (takeable, room) = (self.takeable(flow.origin, row), self.room(flow.target, row));
        let state = self.state;
        let end = |flow: FlowId, row: Row, at_origin: bool| {
            let node = if at_origin { graph.flows[flow].origin } else { graph.flows[flow].target };
            (node, state.around(row, graph.nodes[node].table))
        };
        let lacks = match is_real {
            true => self.real_flow_lacks(index),
            false => takeable < rate.amount && takeable <= room && graph.nodes[flow.origin].holds(),
        };
        let (node, node_row) = end(id, row, lacks);
        let later = (position..self.ledger.batch.len()).map(|position| self.batched(position).1);
        let mut later = later.filter(|other| end(other.flow, other.row, lacks) == (node, node_row));
        if open && graph.nodes[node].is_real() {
            let add = |sum: Real, other: Passage| Some(sum.plus(other.rate.to_real_in_range(other.is_real)?));
            let wanted = later.try_fold(Real::default(), add);
            return self.real_setback(node, node_row, lacks, wanted);
        }
        let wanted = later.fold(0u64, |sum, other| sum.saturating_add(other.rate.amount));
        match (open, lacks) {
            (false, _) if faults.contains(Faults::UNDEFINED) => Setback::Undefined(id),
            (false, _) => Setback::Closed(id),
            (true, true) => Setback::Lacks(node, node_row, short_of(wanted, takeable)),
            (true, false) => Setback::NoRoom(node, node_row, short_of(wanted, room)),
        }
    }
}

/// A rate out of range lacks more than any amount, whatever there is.
fn short_of(wanted: u64, available: u64) -> Shortfall {
    let short = if wanted == Rate::UNMET { wanted } else { wanted - available };
    short.try_into().map_or(Shortfall::OUT_OF_RANGE, Shortfall::Whole)
}
