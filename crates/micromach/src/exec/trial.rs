//! Tries a fired node's turn, and finds why it would come to nothing.

use super::machine::Machine;
use super::moves::MOST;
use super::registers::Registers;
use crate::eval::Rate;
use crate::graph::Named;
use crate::ir::{Leg, Lot, Trial};
use crate::number::{Faults, Real, Shortfall};
use crate::options::Policy;
use crate::refusal::{Reason, Refusal};
use crate::state::Row;

impl Machine<'_, '_> {
    /// It leaves every amount as it was.
    pub(super) fn try_turn(&mut self, registers: &mut Registers<'_>, trial: &Trial) -> Option<Refusal> {
        if trial.is_all { self.try_all(registers, trial) } else { self.try_any(registers, trial) }
    }

    fn try_all(&mut self, registers: &mut Registers<'_>, trial: &Trial) -> Option<Refusal> {
        let (legs, row, mut count, mut stop) = (&trial.legs[..], self.row, 0, None);
        self.each_copy(legs, row, &mut |machine, index, row| {
            let (leg, rate) = (&legs[index], machine.get(registers, legs[index].rate, row) as u64);
            if machine.get(registers, trial.flows[index].open, row) == 0
                || machine.shortage(registers, leg, row, rate).is_some()
            {
                stop = Some((index, row));
                return false;
            }
            machine.carry_rate(registers, leg, row, rate);
            count += 1;
            true
        });
        let refusal = stop.map(|(index, at)| self.obstacle(registers, trial, index, at, count));
        self.take_back(registers, legs, row, count);
        refusal
    }

    /// If no flow can carry anything at first, none changes what the others can.
    fn try_any(&mut self, registers: &mut Registers<'_>, trial: &Trial) -> Option<Refusal> {
        let (legs, row, mut has_flows) = (&trial.legs[..], self.row, false);
        let is_stuck = self.each_copy(legs, row, &mut |machine, index, row| {
            has_flows = true;
            let (leg, flow, rate) =
                (&legs[index], trial.flows[index], machine.get(registers, legs[index].rate, row) as u64);
            if leg.is_real {
                let [_, supply, room] = machine.real_limits(registers, leg, row);
                return supply.least(room).sign().is_eq();
            }
            let supply = machine.takeable(registers, &leg.origin, row);
            let wanted = machine.least(rate, supply);
            let drifts =
                machine.get(registers, flow.open, row) & machine.get(registers, flow.drifts, row) != 0;
            machine.note((rate == 0).into());
            machine.fit(registers, &leg.target, row, wanted).0 == 0 && !(rate == 0 && drifts)
        });
        if !is_stuck || !has_flows {
            return None;
        }
        // The first in the turn's order that wants something is to blame, or else the first that is closed.
        let (is_by_lot, mut blamed) =
            (self.context.state.policy == Policy::Fair && legs.len() > 1, None::<((bool, u32), usize, Row)>);
        self.each_copy(legs, row, &mut |machine, index, at| {
            let wants_nothing = machine.get(registers, legs[index].rate, at) == 0;
            let lot = Lot { key: machine.context.model.wiring.flow_keys[legs[index].flow], table: row.table };
            let rank = (wants_nothing, if is_by_lot { machine.lot(lot, row) } else { 0 });
            let is_to_blame = !wants_nothing || machine.get(registers, trial.flows[index].open, at) == 0;
            if is_to_blame && blamed.is_none_or(|(best, ..)| rank < best) {
                blamed = Some((rank, index, at));
            }
            true
        });
        Some(match blamed {
            Some((_, index, at)) => self.obstacle(registers, trial, index, at, 0),
            None => self.refusal_of_node(Reason::NothingToMove, trial),
        })
    }

    fn refusal_of_node(&self, reason: Reason, trial: &Trial) -> Refusal {
        let model = self.context.model;
        Refusal::at(
            reason,
            Named::Node(model.wiring.actors[trial.actor].node),
            &model.graph,
            self.context.state,
            self.row,
        )
    }

    /// What stops one copy, counting what the copies after the first `skipped` want from the same node.
    fn obstacle(
        &mut self,
        registers: &Registers<'_>,
        trial: &Trial,
        index: usize,
        row: Row,
        skipped: usize,
    ) -> Refusal {
        let (graph, leg, flow) = (&self.context.model.graph, &trial.legs[index], trial.flows[index]);
        if self.get(registers, flow.open, row) == 0 {
            let faults = Faults::from_bits_retain(self.get(registers, flow.faults, row) as u32);
            let reason = if faults.contains(Faults::UNDEFINED) { Reason::Undefined } else { Reason::Closed };
            return Refusal { edge: Some(graph.flows[leg.flow].span), ..self.refusal_of_node(reason, trial) };
        }
        let (supply, room) =
            (self.takeable(registers, &leg.origin, row), self.fit(registers, &leg.target, row, MOST).0);
        let lacks = if leg.is_real {
            let [rate, supply, room] = self.real_limits(registers, leg, row);
            supply != rate && supply.order(room).is_le()
        } else {
            supply < self.get(registers, leg.rate, row) as u64 && supply <= room && leg.origin.is_some()
        };
        let end = |machine: &Self, leg: &Leg, row| {
            let node = if lacks { graph.flows[leg.flow].origin } else { graph.flows[leg.flow].target };
            (node, machine.context.state.around(row, graph.nodes[node].table))
        };
        let (blamed, mut seen, mut wanted) = (end(self, leg, row), 0, 0u64);
        let mut real_wanted = Some(Real::default());
        self.each_copy(&trial.legs, self.row, &mut |machine, index, row| {
            let leg = &trial.legs[index];
            seen += 1;
            if seen > skipped && end(machine, leg, row) == blamed {
                let rate = machine.rate_of(registers, leg, row);
                wanted = wanted.saturating_add(rate.amount);
                real_wanted =
                    real_wanted.zip(rate.to_real_in_range(leg.is_real)).map(|(sum, it)| sum.plus(it));
            }
            true
        });
        let (reason, there) = if lacks { (Reason::Lacking, supply) } else { (Reason::NoRoom, room) };
        let shortfall = if graph.nodes[blamed.0].is_real() {
            let figures =
                (if lacks { leg.origin } else { leg.target }).map(|end| self.figures(registers, &end, row));
            let there = figures.and_then(|it| if lacks { Some(it.can_take()) } else { it.room() });
            real_wanted.map_or(Shortfall::OUT_OF_RANGE, |wanted| {
                Shortfall::of_real(wanted, there.unwrap_or_default())
            })
        } else if wanted == Rate::UNMET {
            Shortfall::OUT_OF_RANGE
        } else {
            Shortfall::Whole((wanted - there).min(MOST) as i64)
        };
        Refusal::at(reason, Named::Node(blamed.0), graph, self.context.state, blamed.1).short_by(shortfall)
    }
}
