//! What flows can carry, and carrying it.

use std::collections::HashMap;

use micromach::tooling::graph::{FlowId, Kind, NodeId};

use super::step::Step;
use crate::promela::{Block, Int, Life};

/// A flow in one step.
pub struct Passage {
    pub name: String,
    pub open: Int,
    /// 0 if it is closed. For an output without a limit or of a random gate, only 0 or 1.
    pub rate: Int,
    /// An `all` from a gate.
    pub is_unlimited: bool,
    /// How many turns it is in.
    pub turns: Int,
    /// A `carry` flow's remainder, and what that becomes if the flow is met.
    pub remainder: Option<(Int, Int)>,
    /// Whether it matters afterwards what it carried.
    pub is_counted: bool,
    /// For a flow from a gate, only whether it has.
    pub carried: Option<Int>,
}

impl Passage {
    pub fn carried(&self) -> Int {
        self.carried.clone().unwrap_or(0.into())
    }

    pub fn is_met(&self) -> Int {
        self.open.and(&self.rate.at_most(self.carried()))
    }
}

/// A node in one step.
pub struct Account {
    pub max: Option<Int>,
    /// What can still be taken from a pool or delay.
    pub free: Option<Int>,
    /// What has entered a delay that holds it back.
    pub arrived: Option<Int>,
}

impl Step<'_> {
    /// Starts the tallies that a flow needs. Doing so at the last moment lets most of them be hidden.
    pub fn open_tallies(&mut self, id: FlowId, code: &mut Block) {
        let (graph, flow) = (&self.model.graph, &self.model.graph.flows[id]);
        let mut start = |tally: &mut Option<Int>, name: String, most: i64, first: Int| {
            if tally.is_none() {
                code.set(tally.insert(self.variables.declare(&name, 0..=most, Life::Step)), first);
            }
        };
        for node in [flow.origin, flow.target] {
            let is_store = matches!(graph.nodes[node].kind, Kind::Pool | Kind::Delay);
            if is_store && !self.model.wiring.outputs[node].is_empty() {
                let (name, free) =
                    (format!("free_{}", graph.node_path(node)), self.state.nodes[node].takeable());
                start(&mut self.accounts[node].free, name, free.high(), free);
            }
        }
        let is_from_gate = |flow: FlowId| graph.nodes[graph.flows[flow].origin].kind == Kind::Gate;
        let most = |passage: &Passage| passage.rate.high().saturating_mul(passage.turns.high());
        if graph.nodes[flow.target].by > 1 {
            let inputs = graph.flows.ids().filter(|&other| graph.flows[other].target == flow.target);
            let total =
                inputs.map(|input| if is_from_gate(input) { i64::MAX } else { most(&self.passages[input]) });
            let total = total.fold(0, i64::saturating_add).min(self.state.nodes[flow.target].amount.high());
            let name = format!("arrived_{}", graph.node_path(flow.target));
            start(&mut self.accounts[flow.target].arrived, name, total, 0.into());
        }
        let passage = &mut self.passages[id];
        if passage.is_counted {
            let most = if is_from_gate(id) { 1 } else { most(passage) };
            start(&mut passage.carried, format!("carried_{}", passage.name), most, 0.into());
        }
    }

    /// `None` if there is no end to it.
    pub fn room(&self, node: NodeId) -> Option<Int> {
        Some((self.accounts[node].max.as_ref()? - &self.state.nodes[node].amount).max(0))
    }

    /// Carries as much of `wanted` as can be taken and has room. That is left in `self.amount`.
    pub fn carry_up_to(&self, id: FlowId, wanted: &Int) -> Block {
        let (flow, mut code) = (&self.model.graph.flows[id], Block::default());
        let mut amount = wanted.clone();
        for limit in [self.accounts[flow.origin].free.clone(), self.room(flow.target)].into_iter().flatten() {
            let least = amount.min(limit);
            code.set(&self.amount, &least);
            amount = self.amount.known_within(least.low(), least.high());
        }
        if amount == *wanted {
            code.set(&self.amount, wanted);
            amount = self.amount.known_within(wanted.low(), wanted.high());
        }
        code.append(self.carry(id, &amount));
        code
    }

    /// Each flow carries its rate, or none carries anything.
    pub fn move_all(&self, flows: &[FlowId]) -> Block {
        let (mut left, mut arrived) = (HashMap::<NodeId, Int>::new(), HashMap::<NodeId, Int>::new());
        let so_far = |sums: &HashMap<NodeId, Int>, node| sums.get(&node).cloned().unwrap_or(0.into());
        let (mut tests, mut moves) = (Vec::new(), Block::default());
        for &id in flows {
            let (flow, Passage { open, rate, .. }) = (&self.model.graph.flows[id], &self.passages[id]);
            let (taken, given) = (so_far(&left, flow.origin) + rate, so_far(&arrived, flow.target) + rate);
            tests.push(open.clone());
            tests.extend(self.accounts[flow.origin].free.as_ref().map(|free| taken.at_most(free)));
            if let Some(max) = &self.accounts[flow.target].max {
                let amount = &self.state.nodes[flow.target].amount + &given - so_far(&left, flow.target);
                tests.push(rate.equals(0).or(&amount.at_most(max)));
            }
            left.insert(flow.origin, taken);
            arrived.insert(flow.target, given);
            moves.append(self.carry(id, rate));
        }
        Block::of(|code| code.when(&Int::all(tests), moves))
    }

    /// Moves an amount that the flow can carry.
    pub fn carry(&self, id: FlowId, amount: &Int) -> Block {
        let (graph, flow, mut code) = (&self.model.graph, &self.model.graph.flows[id], Block::default());
        let (origin, target) = (&self.state.nodes[flow.origin], &self.state.nodes[flow.target]);
        code.set(&origin.amount, &origin.amount - amount);
        if target.is_capped {
            code.set(&self.amounts_fit, amount.at_most(Int::from(self.state.cap) - &target.amount));
            code.assert(&self.amounts_fit);
        }
        code.set(&target.amount, &target.amount + amount);
        if let Some(free) = &self.accounts[flow.origin].free {
            code.set(free, free - amount);
        }
        if let Some(arrived) = &self.accounts[flow.target].arrived {
            code.set(arrived, arrived + amount);
        }
        if let Some(carried) = &self.passages[id].carried {
            code.set(carried, if carried.high() == 1 { 1.into() } else { carried + amount });
        }
        // A trace leaves out the ticks of timers.
        if !graph.nodes[flow.target].name.is_empty() {
            code.trace(
                format!("{}-%d->{}", graph.node_path(flow.origin), graph.node_path(flow.target)),
                Some(amount),
            );
        }
        Block::of(|guarded| guarded.when(&amount.above(0), code))
    }
}
