//! Gates hand on what they hold.

use micromach::tooling::graph::{FlowId, NodeId};

use super::step::Step;
use crate::promela::{Block, Int, Life};

impl Step<'_> {
    pub fn gates(&mut self) -> Block {
        let (model, mut code) = (self.model, Block::default());
        for &gate in &model.wiring.gates {
            let outputs = &model.wiring.outputs[gate];
            outputs.iter().for_each(|&flow| self.open_tallies(flow, &mut code));
            let serve = match outputs {
                [] => Block::of(|code| code.set(&self.state.nodes[gate].amount, 0)),
                _ if model.graph.nodes[gate].random => self.serve_at_random(gate, outputs),
                _ => self.serve_in_a_circle(gate, outputs),
            };
            code.section(&model.graph.node_path(gate), serve);
        }
        code
    }

    fn serve_in_a_circle(&mut self, gate: NodeId, outputs: &[FlowId]) -> Block {
        let (path, held) = (self.model.graph.node_path(gate), &self.state.nodes[gate].amount);
        let (count, lasting) = (outputs.len() as i64, Life::State { first: 0 });
        let heaviest = outputs.iter().map(|&flow| self.passages[flow].rate.high()).max().unwrap_or(0);
        let position = self.variables.declare(&format!("output_{path}"), 0..=count - 1, lasting);
        let given = self.variables.declare(&format!("given_{path}"), 0..=heaviest, lasting);
        let idle = self.variables.declare("idle", 0..=count, Life::Moment);
        let is_served = self.variables.declare("is_served", 0..=1, Life::Moment);

        let mut visit = Block::default();
        for (index, &flow) in (0..).zip(outputs) {
            let (weight, is_unlimited) = (&self.passages[flow].rate, self.passages[flow].is_unlimited);
            let wanted = if is_unlimited { weight * held } else { held.min((weight - &given).max(0)) };
            let (mut serve, amount) =
                (self.carry_up_to(flow, &wanted), self.amount.known_within(0, wanted.high()));
            serve.set(&idle, amount.above(0).select(0, &idle + given.equals(0)));
            if is_unlimited {
                // All that matters of such an output is that it was partly served.
                serve.set(&given, given.or(&amount));
                serve.set(&is_served, weight.equals(0));
            } else {
                serve.set(&given, &given + amount);
                serve.set(&is_served, weight.at_most(&given));
            }
            visit.when(&position.equals(index), serve);
        }
        let move_on = Block::of(|code| {
            code.set(&position, (&position + 1) % count);
            code.set(&given, 0);
        });
        visit.when(&is_served.or(held), move_on);
        Block::of(|code| {
            code.set(&idle, 0);
            code.as_long_as(held.and(&idle.below(count)), visit);
        })
    }

    /// Each output takes any number, and then each takes all that it can. That gives every way to
    /// share the resources out, without trying every order of them.
    fn serve_at_random(&self, gate: NodeId, outputs: &[FlowId]) -> Block {
        let (held, mut code) = (&self.state.nodes[gate].amount, Block::default());
        for &flow in &outputs[1..] {
            let room = self.room(self.model.graph.flows[flow].target).unwrap_or(1.into());
            let can_take = Int::all([held.clone(), self.passages[flow].rate.clone(), room]);
            code.any_number_of_times(can_take, self.carry(flow, &1.into()));
        }
        for &flow in outputs {
            code.append(self.carry_up_to(flow, &(&self.passages[flow].rate * held)));
        }
        code
    }
}
