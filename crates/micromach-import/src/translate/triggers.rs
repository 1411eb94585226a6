//! Activators on nodes, triggers and reverse triggers.

use std::collections::HashSet;

use super::Translator;
use super::rates::Rate;
use super::roles::Role;
use crate::diagram::{Activation, End, Kind};
use crate::expr::{Comparison, Expr};
use crate::label::{Aspect, Quantity};
use crate::model::{Slot, Stage, arrow, block};

impl Translator<'_> {
    pub(super) fn write_activators(&mut self, node: usize) {
        let (body, slot) = (&self.plan.bodies[node], Slot::Control(node));
        let targets = match self.kind(node) {
            Kind::End | Kind::Register { .. } => return,
            Kind::Dial { .. } => body.buttons.clone(),
            _ => vec![body.lead.clone()],
        };
        let links = self.wiring.on(End::Node(node)).to_vec();
        let tests: Vec<_> = links.into_iter().filter_map(|link| self.test(link)).collect();
        if !tests.is_empty() && !self.is_flash() && self.diagram.nodes[node].activation == Activation::OnStart
        {
            self.model
                .note(slot, "it acts only at the start; later tools fire it whenever it becomes enabled");
        }
        if !self.kind(node).converts() && self.can_be_cut_short(node) {
            self.model
                .note(slot, "this is judged once a step; machinations.io may stop a flow part of the way");
        }
        if tests.len() > 1 && !self.is_flash() {
            self.model.note(slot, "all of these must hold; machinations.io may have asked for only one");
        }
        for (test, target) in tests.iter().flat_map(|test| targets.iter().map(move |target| (test, target))) {
            self.write_condition(slot, test, target);
        }
    }

    /// Whether a node moves several resources, one by one, to or from the origin of one of its activators.
    fn can_be_cut_short(&self, node: usize) -> bool {
        let is_activator = |&&link: &&usize| matches!(self.wiring.roles[link], Role::Activator(_));
        let activators = self.wiring.on(End::Node(node)).iter().filter(is_activator);
        let origins: HashSet<_> = activators.map(|&link| self.wiring.origin(link)).collect();
        self.wiring.inputs[node].iter().chain(&self.wiring.outputs[node]).any(|&link| {
            let is_several = |rate: &Rate| rate.amount.constant().is_none_or(|amount| amount > 1.0);
            let is_watched =
                [self.wiring.origin(link), self.wiring.target(link)].iter().any(|it| origins.contains(it));
            is_watched
                && self.diagram.links[link].is_gradual
                && self.rates[link].as_ref().is_some_and(is_several)
        })
    }

    pub(super) fn write_triggers(&mut self, node: usize) {
        if let Some(receipt) = self.plan.bodies[node].receipt.clone() {
            self.declare(node, &receipt, block(&format!("action {receipt}"), &[]));
        }
        let signals = if self.wiring.has_triggers(node) { self.signals(node) } else { Vec::new() };
        let mut shortfall = None;
        for link in self.wiring.signals[node].clone() {
            match self.wiring.roles[link].clone() {
                Role::Trigger { percent } => self.write_unsure_trigger(&signals, link, percent),
                Role::ReverseTrigger => {
                    let signals = shortfall.get_or_insert_with(|| self.shortfall(node));
                    self.write_unsure_trigger(signals.as_slice(), link, None);
                }
                _ => {}
            }
        }
    }

    pub(super) fn write_trigger(&mut self, origin: &str, link: usize) {
        let target = match self.diagram.links[link].to {
            End::Link(flow) => &self.plan.pumps[&flow],
            _ => &self.plan.bodies[self.wiring.target(link)].lead,
        };
        self.model.write(self.wiring.slots[link], format!("{origin} .*.> {target}"));
        if self.is_flash() {
            self.note_link(
                link,
                "a trigger's target acts in the next step; in the Flash tool it acted at once",
            );
        }
    }

    /// A trigger that has a chance or an activator goes by way of a flow.
    fn write_unsure_trigger(&mut self, signals: &[String], link: usize, percent: Option<Expr>) {
        let (node, slot, guard) =
            (self.wiring.origin(link), self.wiring.slots[link], self.guard(End::Link(link)));
        if percent.is_none() && guard.is_none() {
            return signals.iter().for_each(|signal| self.write_trigger(signal, link));
        }
        let base = percent.map(|value| Quantity { value, is_percent: true });
        let odds = base.map(|base| self.modified(End::Link(link), Aspect::Value, base).number());
        let rate = odds.map_or(1.0.into(), |odds| self.chances(link, odds)).only_if(guard);
        let (tries, passes) =
            (self.declare_helper(node, "tries", "source"), self.declare_helper(node, "fires", "drain"));
        signals.iter().for_each(|signal| self.model.write(slot, format!("{signal} .*.> {tries}")));
        self.model.write(slot, arrow(&tries, &rate, &passes));
        self.write_trigger(&passes, link);
        self.note_link(link, "a trigger with a chance or an activator takes one step more");
    }

    /// What a node's triggers start at.
    fn signals(&mut self, node: usize) -> Vec<String> {
        let mut signals = self.plan.bodies[node].signals.clone();
        let can_fail = match self.kind(node) {
            Kind::Register { .. } | Kind::Dial { .. } => return vec![self.register_signal(node)],
            Kind::Pool { .. } => self.wiring.inputs[node].is_empty() && !self.wiring.outputs[node].is_empty(),
            Kind::Source => self.can_stall(node),
            _ => false,
        };
        // A node without inputs fires whenever it acts, and ours only if its outputs were served.
        if can_fail && self.wiring.can_act[node] {
            let acts = self.declare_helper(node, "acts", "auto drain");
            self.write_condition(Slot::Control(node), &self.activity(node), &acts);
            // A firing between steps asks no `auto` node.
            if self.diagram.nodes[node].activation != Activation::Interactive {
                signals.clear();
            }
            signals.push(acts);
        }
        signals
    }

    fn register_signal(&mut self, node: usize) -> String {
        let (slot, value) = (Slot::Control(node), self.values[node].clone().unwrap_or(0.0.into()));
        if self.is_flash() {
            let (tries, fires) = (
                self.declare_helper(node, "tries", "auto source"),
                self.declare_helper(node, "fires", "drain"),
            );
            self.model
                .write(slot, arrow(&tries, &(value / 100.0).clamp(Some(0.0), Some(1.0)).chance(), &fires));
            self.model.note(slot, "the register fires in each step, with its value as the percentage");
            return fires;
        }
        let (last, changes) = (self.helper(node, "last"), self.helper(node, "changes"));
        let [start, least] = [value.start, f64::MIN].map(Expr::from);
        self.model.write(Slot::Node(node), format!("real pool {last} at {start} min {least}"));
        let commands = [format!("require {value} != {last}"), format!("set {last} = {value}")];
        self.model.write(
            Slot::Action(Stage::Draws, usize::MAX),
            block(&format!("auto action {changes}"), &commands),
        );
        self.model.note(slot, "the register is taken to fire after each step in which it has changed");
        changes
    }

    /// A drain that acts when a node's turn will fall short.
    fn shortfall(&mut self, node: usize) -> Option<String> {
        let flows =
            if self.wiring.pushes(node) { &self.wiring.outputs[node] } else { &self.wiring.inputs[node] };
        let from_pool = |&link: &usize| matches!(self.kind(self.wiring.origin(link)), Kind::Pool { .. });
        let flows: Vec<_> = flows.iter().copied().filter(from_pool).collect();
        let Some(is_short) = flows.into_iter().filter_map(|link| self.lacks(link)).reduce(Expr::or) else {
            self.model
                .note(Slot::Control(node), "its reverse triggers are left out, as it takes from no pool");
            return None;
        };
        let falls_short = self.declare_helper(node, "falls_short", "auto drain");
        let activity = self.activity_for_helper(node);
        self.write_condition(Slot::Control(node), &activity.and(is_short), &falls_short);
        self.model.note(
            Slot::Control(node),
            "a shortfall is judged at the start of the step, before rivals take theirs",
        );
        Some(falls_short)
    }

    fn lacks(&mut self, link: usize) -> Option<Expr> {
        let rate = self.rates[link].clone()?;
        let mut wanted = match rate.is_all {
            true => 1.0.into(),
            false if self.carries(link) => rate.amount.ceil(),
            false => rate.amount.floor(),
        };
        if wanted.is_random() {
            wanted = wanted.start.max(1.0).into();
            self.note_link(link, &format!("for the reverse trigger, this falls short below {wanted}"));
        }
        if self.saves_up(link) {
            wanted = wanted - Expr::node(&self.plan.holds[&link], 0.0);
        }
        let lacks = self.seen_by(link).compare(Comparison::Less, wanted);
        let is_open =
            rate.interval.map(|it| Expr::word("now", 0.0).modulo(it).compare(Comparison::Equal, 0.0));
        Some(is_open.into_iter().fold(lacks, Expr::and))
    }
}
