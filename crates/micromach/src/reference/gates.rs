//! Gates hand on what they hold.

use super::{Account, Chooser, Mover, Observer, Step, Turn, order};
use crate::compile::{Phase, TableLayout};
use crate::draw::Draws;
use crate::graph::NodeId;
use crate::number::{Faults, Real};
use crate::state::Row;

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    pub(super) fn serve_gates(&mut self) {
        let (model, state) = (self.model, self.state);
        let nodes = &model.graph.nodes;
        for level in model.wiring.gates.chunk_by(|&a, &b| nodes[a].gate_depth == nodes[b].gate_depth) {
            self.ledger.turns.clear();
            for &gate in level {
                for row in state.rows(nodes[gate].table) {
                    let account =
                        self.ledger.accounts.find(gate, row).map(|index| self.ledger.accounts.entries[index]);
                    if account.map_or_else(|| state.amount(model, gate, row), |account| account.now) > 0 {
                        let mover = Mover::Actor(model.wiring.actor_of[gate]);
                        self.ledger.turns.push(Turn { phase: Phase::PushAny, lot: 0, mover, row });
                    }
                }
            }
            order::sort_turns(model, state, &mut self.ledger.turns);
            for index in 0..self.ledger.turns.len() {
                if let Turn { mover: Mover::Actor(actor), row, .. } = self.ledger.turns[index] {
                    self.serve(model.wiring.actors[actor].node, row);
                }
            }
        }
    }

    fn serve(&mut self, gate: NodeId, row: Row) {
        let outputs = &self.model.wiring.outputs[gate];
        self.ledger.batch.clear();
        self.gather(outputs, row, false);
        self.cut_real_rooms();
        if self.model.graph.nodes[gate].random {
            self.serve_at_random(gate, row);
        } else if !self.ledger.batch.is_empty() {
            self.serve_in_a_circle(gate, row);
        }
        for position in 0..self.ledger.batch.len() {
            let (index, passage) = self.batched(position);
            self.announce(Mover::Actor(self.model.wiring.actor_of[gate]), index, passage.carried);
        }
        match self.account(gate, row) {
            Some(account) if outputs.is_empty() => account.now = 0,
            Some(account) if account.now > 0 => account.faults |= Faults::JAM,
            _ => {}
        }
    }

    /// The room that the turns have left in a real pool is cut once, and the gates share it out as a whole number.
    fn cut_real_rooms(&mut self) {
        for position in 0..self.ledger.batch.len() {
            let passage = self.batched(position).1;
            if passage.has_real_end
                && let Some(Account { real: Some(real), max, .. }) =
                    self.account(self.model.graph.flows[passage.flow].target, passage.row)
            {
                max.get_or_insert(real.figures.whole_room() as i64);
            }
        }
    }

    fn held(&mut self, gate: NodeId, row: Row) -> u64 {
        self.account(gate, row).map_or(0, |account| account.now as u64)
    }

    /// Gives an output as much of `wanted` as it has room for.
    fn hand(&mut self, position: usize, wanted: u64) -> u64 {
        let (index, passage) = self.batched(position);
        let target = self.model.graph.flows[passage.flow].target;
        let amount = if wanted > 0 { self.admit(target, passage.row, wanted) } else { 0 };
        self.carry(index, amount);
        amount
    }

    fn serve_in_a_circle(&mut self, gate: NodeId, row: Row) {
        let outputs = self.ledger.batch.len();
        let (mut position, mut given) = self.recall_place(gate, row);
        let (mut idle, mut visits) = (0, 0usize);
        while idle < outputs
            && let held @ 1.. = self.held(gate, row)
        {
            let weight = self.batched(position).1.rate.amount;
            let amount = self.hand(position, held.min(weight.saturating_sub(given)));
            idle = if amount > 0 { 0 } else { idle + usize::from(given == 0) };
            given = given.saturating_add(amount).min(i64::MAX as u64);
            if amount < held || given >= weight {
                (position, given) = ((position + 1) % outputs, 0);
            }
            visits += 1;
            if given == 0 && visits % outputs == 0 {
                self.skip_rounds(gate, row);
            }
        }
        self.remember_place(gate, row, position, given);
    }

    /// Hands on all but the last of the rounds that would go the same way, so that cost does not grow with the amount.
    fn skip_rounds(&mut self, gate: NodeId, row: Row) {
        let (graph, outputs) = (&self.model.graph, self.ledger.batch.len());
        let (mut round, mut round_cost, mut rounds) = (0u64, 0u64, u64::MAX);
        for position in 0..outputs {
            let passage = self.batched(position).1;
            let (target, weight) = (graph.flows[passage.flow].target, passage.rate.amount);
            let room = if weight > 0 { self.room(target, passage.row) } else { 0 };
            self.ledger.batch[position].0 = u32::from(room > 0);
            if room == 0 {
                continue;
            }
            round = round.saturating_add(weight);
            if let Some(account) = self.account(target, passage.row) {
                account.round = account.round.saturating_add(weight);
                rounds = rounds.min(room / account.round);
            }
            if let Some(table) = graph.nodes[target].instances {
                round_cost = round_cost
                    .saturating_add(weight.saturating_mul(self.model.layout.tables[table].birth_cost));
                rounds = rounds.min(*self.budget_left() / round_cost);
            }
        }
        let rounds = rounds.min(self.held(gate, row).checked_div(round).unwrap_or(0)).saturating_sub(1);
        for position in 0..outputs {
            let (has_room, (index, passage)) = (self.ledger.batch[position].0 == 1, self.batched(position));
            if has_room {
                self.carry(index, rounds * passage.rate.amount);
                if let Some(account) = self.account(graph.flows[passage.flow].target, passage.row) {
                    account.round = 0;
                }
            } else if rounds > 0 && passage.rate.amount > 0 {
                // Those rounds would have reported its lack of room.
                self.hand(position, 1);
            }
        }
    }

    /// Which written output a position stands for, and the serial of its instance.
    fn output_at(&self, gate: NodeId, row: Row, position: usize) -> (i64, i64) {
        let passage = self.batched(position).1;
        let written = self.model.wiring.outputs[gate].partition_point(|&flow| flow < passage.flow);
        (
            written as i64,
            if passage.row == row { 0 } else { self.state.cell(passage.row, TableLayout::SERIAL) },
        )
    }

    /// A place that no output has stands for the next that does.
    fn recall_place(&self, gate: NodeId, row: Row) -> (usize, u64) {
        let columns = self.model.layout.nodes[gate];
        let place = (self.state.cell(row, columns.output()), self.state.cell(row, columns.served()));
        let outputs =
            (0..self.ledger.batch.len()).map(|position| (self.output_at(gate, row, position), position));
        match outputs.filter(|&(output, _)| output >= place).min() {
            Some((output, position)) if output == place => {
                (position, self.state.cell(row, columns.given()) as u64)
            }
            next => (next.map_or(0, |(_, position)| position), 0),
        }
    }

    fn remember_place(&mut self, gate: NodeId, row: Row, position: usize, given: u64) {
        let (output, served) = self.output_at(gate, row, position);
        // An output without a limit would count for ever; all that matters is that it was partly served.
        let rate = self.model.graph.flows[self.batched(position).1.flow].rate;
        let given = if self.model.graph.exprs.whole(rate) == Some(i64::MAX) { given.min(1) } else { given };
        if let Some(account) = self.account(gate, row) {
            account.place = Some([output, given as i64, served]);
        }
    }

    /// Shares out all that it holds at once. What finds no room is drawn again among the others, so
    /// each pass fills a target or is the last.
    fn serve_at_random(&mut self, gate: NodeId, row: Row) {
        let (outputs, site) = (self.ledger.batch.len(), self.site(self.model.graph.nodes[gate].handle, row));
        let mut pass = 0u64;
        while let mut undecided @ 1.. = self.held(gate, row) {
            // Weights are scaled by the greatest, as their sum might not be finite.
            let mut greatest = Real::default();
            for position in 0..outputs {
                let (passage, weight) = (self.batched(position).1, self.weight(position));
                let target = self.model.graph.flows[passage.flow].target;
                let has_room = weight.sign().is_gt() && self.admit(target, passage.row, 1) > 0;
                self.ledger.batch[position].0 = u32::from(has_room);
                if has_room && weight.order(greatest).is_gt() {
                    greatest = weight;
                }
            }
            let has_room = |step: &Self, position: usize| step.ledger.batch[position].0 == 1;
            let Some(last) = (0..outputs).rfind(|&position| has_room(self, position)) else { return };
            let share = |step: &Self, position| {
                let share = step.weight(position).divide(greatest).filter(|_| has_room(step, position));
                share.map_or(0.0, Real::to_f64)
            };
            let mut rest: f64 = (0..outputs).map(|position| share(self, position)).sum();
            for position in 0..=last {
                let share = share(self, position);
                let count = if position == last || (share > 0.0 && share >= rest) {
                    undecided
                } else if share > 0.0 && undecided > 0 {
                    let site = site.nth(pass * outputs as u64 + position as u64);
                    self.chooser.draws(site).successes(undecided, share / rest)
                } else {
                    0
                };
                self.hand(position, count);
                (undecided, rest) = (undecided - count, rest - share);
            }
            pass += 1;
        }
    }

    fn weight(&self, position: usize) -> Real {
        self.batched(position).1.rate.weight()
    }
}
