//! Writes flows as edges, or as commands where an action stands for their origin.

use super::Translator;
use super::colours::Set;
use super::plan::Lane;
use super::rates::Rate;
use crate::diagram::Kind;
use crate::expr::Expr;
use crate::model::{Slot, arrow, block};

impl Translator<'_> {
    /// Where a flow ends that carries these colours.
    pub(super) fn inlet(&self, link: usize, colours: Set) -> String {
        let lane = self.plan.lane(self.wiring.target(link), colours);
        self.plan.holds.get(&link).unwrap_or(&lane.inlet).clone()
    }

    pub(super) fn write_edge(&mut self, link: usize, from: &str, rate: &Expr, to: &str) {
        self.model.write(Slot::Flow(link), arrow(from, rate, to));
    }

    /// Writes the flows out of a pool, a source or an instant converter, but for those that are saved up.
    pub(super) fn write_outputs(&mut self, node: usize) {
        for link in self.wiring.outputs[node].clone() {
            if !self.saves_up(link) {
                self.write_flow(link);
            }
        }
    }

    fn write_flow(&mut self, link: usize) {
        let Some(rate) = self.rates[link].clone() else { return };
        let (origin, target) = (self.wiring.origin(link), self.wiring.target(link));
        let (portions, mut gates) = (self.portions(link, &rate), Vec::new());
        if let Some(pump) = self.plan.pumps.get(&link).cloned() {
            self.declare(origin, &pump, format!("gate {pump}"));
            gates.push(Some(pump));
        }
        let Some(&(_, colours, _)) = portions.first() else {
            let (body, never) = (&self.plan.bodies[target], Expr::from(0.0));
            if self.kind(target).converts() && body.turn.is_none() || self.diagram.nodes[target].takes_all {
                self.write_condition(Slot::Control(target), &never, &body.lead.clone());
            }
            return self.note_colourless(link);
        };
        if gates.is_empty() || self.wiring.pushes(origin) || self.wiring.is_pulled(link) {
            gates.push(self.sieve(link, &rate));
        }
        for gate in gates {
            for (from, colours, amount) in &portions {
                let to = gate.clone().unwrap_or_else(|| self.inlet(link, *colours));
                let carry = if self.carries(link) && !amount.is_whole { "carry " } else { "" };
                let interval = rate.interval.as_ref().map_or(String::new(), |it| format!("|{it}"));
                let edge = match (carry, &*interval) {
                    ("", "") => arrow(from, amount, &to),
                    _ if amount.to_string().starts_with('-') => {
                        format!("{from} -{carry}({amount}){interval}-> {to}")
                    }
                    _ => format!("{from} -{carry}{amount}{interval}-> {to}"),
                };
                self.model.write_first(Slot::Flow(link), edge);
            }
            if let Some(gate) = gate {
                self.write_edge(link, &gate, &1.0.into(), &self.inlet(link, colours));
            }
        }
    }

    /// A puller takes a rate of 0 as met, and would fire its triggers. Through a gate, something must arrive.
    fn sieve(&mut self, link: usize, rate: &Rate) -> Option<String> {
        let target = self.wiring.target(link);
        if !rate.may_skip || !self.wiring.is_pulled(link) || !self.wiring.has_triggers(target) {
            return None;
        }
        let is_plain = !self.wiring.is_pushed(link) && !self.diagram.nodes[target].takes_all;
        if !is_plain || self.kind(target).converts() || self.wiring.is_bounded(target) {
            self.note_link(
                link,
                "a turn in which this has nothing to move counts as a delivery, for triggers",
            );
            return None;
        }
        let gate = self.declare_helper(target, "in", "auto gate");
        let activity = self.activity_for_helper(target);
        self.write_condition(Slot::Control(target), &activity, &gate);
        Some(gate)
    }

    /// Where a flow starts, with which colours, and how much it takes there.
    fn portions(&mut self, link: usize, rate: &Rate) -> Vec<(String, Set, Expr)> {
        let origin = self.wiring.origin(link);
        if !self.kind(origin).keeps_colours() {
            return vec![(self.name(origin), self.colours.made(origin, link), rate.amount.clone())];
        }
        let mut lanes = self.plan.bodies[origin].lanes.clone();
        lanes.retain(|lane| self.colours.passes(link, lane.colours));
        if lanes.len() < 2 || rate.is_all {
            return lanes.into_iter().map(|lane| (lane.name, lane.colours, rate.amount.clone())).collect();
        }
        self.note_link(link, "it takes one colour after another, where the diagram takes the newest or any");
        let (mut wanted, last) =
            (self.repeatable(origin, "rate", rate.amount.clone().floor()), lanes.len() - 1);
        let portion = |(index, lane): (usize, Lane)| {
            let held = Expr::node(&lane.name, 0.0);
            let amount = if index == last { wanted.clone() } else { wanted.clone().at_most(&held) };
            wanted = wanted.clone() - held;
            (lane.name, lane.colours, amount)
        };
        lanes.into_iter().enumerate().map(portion).collect()
    }

    /// A pool that takes a flow's resources, and pushes them on in the next step.
    pub(super) fn relay(&mut self, link: usize, colours: Set) -> String {
        let relay = self.declare_helper(self.wiring.origin(link), "out", "auto push pool");
        self.write_edge(link, &relay, &Expr::word("all", 0.0).at_least(1.0), &self.inlet(link, colours));
        self.note_link(link, "this arrives a step later than in the diagram");
        relay
    }

    /// The commands by which an action makes what a flow brings.
    pub(super) fn deliver(&mut self, link: usize, colours: Set, amount: &Expr) -> Vec<String> {
        let target = self.wiring.target(link);
        let body = &self.plan.bodies[target];
        let (receipt, is_gate) = (body.receipt.clone(), matches!(self.kind(target), Kind::Gate { .. }));
        // No command can end at a gate, and no trigger hears of one.
        if is_gate && body.turn.is_none() || self.wiring.hears_inputs(target) && receipt.is_none() {
            return vec![arrow("source", amount, &self.relay(link, colours))];
        }
        let any = if self.wiring.is_bounded(target) { "any " } else { "" };
        let command = format!("{any}{}", arrow("source", amount, &self.inlet(link, colours)));
        let Some(receipt) = receipt else { return vec![command] };
        let brought = self.names.fresh("brought");
        vec![format!("{brought}: {command}"), block(&format!("if {brought} > 0"), &[format!("do {receipt}")])]
    }
}
