//! A register is a `let`, or a pool if it is random, depends on itself or is set by the player.

use std::collections::{HashMap, HashSet};

use super::roles::Role;
use super::{Translator, order};
use crate::diagram::{Activation, End, Kind, Limits};
use crate::expr::{Expr, MOST};
use crate::formula;
use crate::label::{Aspect, Modifier, Quantity};
use crate::model::{Slot, Stage, block};

impl Translator<'_> {
    pub(super) fn write_registers(&mut self) {
        let nodes = 0..self.diagram.nodes.len();
        for node in nodes.clone() {
            if let Kind::Dial { start, step, limits } = *self.kind(node) {
                self.write_dial(node, start, step, limits);
            }
        }
        let is_register = |&node: &usize| matches!(self.kind(node), Kind::Register { .. });
        let order = order::depth_first(nodes.filter(is_register), |node| {
            let inputs = self.links_upon(node).into_iter().map(|link| (link, self.wiring.origin(link)));
            inputs.filter(|(_, origin)| is_register(origin)).collect()
        });
        let cyclic: HashSet<_> = order.closing_edges.iter().map(|&link| self.wiring.origin(link)).collect();
        for &node in &cyclic {
            let mut value = Expr::node(&self.name(node), 0.0);
            value.is_whole = self.is_flash();
            self.values[node] = Some(value);
        }
        for (turn, node) in order.vertices.into_iter().enumerate() {
            let (name, mut value) = (self.name(node), self.register_value(node));
            if cyclic.contains(&node) {
                (value.start, value.is_whole) = (0.0, self.is_flash());
                self.model.note(
                    Slot::Node(node),
                    "it depends on itself, so it starts at 0 and is worked out once a step",
                );
            }
            if value.is_random() && !cyclic.contains(&node) && self.only_serves_the_start(node) {
                self.model
                    .note(Slot::Node(node), "the flow that reads it at the start makes a draw of its own");
                self.first_draws.insert(node, value.clone());
            }
            if value.is_random() || cyclic.contains(&node) {
                self.write_stored(node, turn, &name, &value);
                self.model.place(&name, self.diagram.nodes[node].centre, false);
            } else {
                self.declare(node, &name, format!("let {name} = {value}"));
            }
            self.values[node] = Some(value.named(&name));
        }
    }

    /// Whether a register is read only by a flow that moves in the first step, before any action has drawn.
    fn only_serves_the_start(&self, node: usize) -> bool {
        let [link] = self.wiring.signals[node][..] else { return false };
        let End::Link(flow) = self.diagram.links[link].to else { return false };
        let starts = |end: usize| self.diagram.nodes[end].activation == Activation::OnStart;
        matches!(
            self.wiring.roles[link],
            Role::Overwrite | Role::Modifier(Modifier { aspect: Aspect::Value, .. })
        ) && matches!(self.wiring.roles[flow], Role::Flow(_))
            && (starts(self.wiring.origin(flow)) || starts(self.wiring.target(flow)))
    }

    /// The state connections that end at a node, and those that end at these.
    fn links_upon(&self, node: usize) -> Vec<usize> {
        let (mut links, mut next) = (self.wiring.on(End::Node(node)).to_vec(), 0);
        while let Some(&link) = links.get(next) {
            links.extend(self.wiring.on(End::Link(link)));
            next += 1;
        }
        links
    }

    fn register_value(&mut self, node: usize) -> Expr {
        let Kind::Register { formula, limits } = self.kind(node) else { return 0.0.into() };
        let (end, slot) = (End::Node(node), Slot::Node(node));
        let (mut variables, mut inputs) = (HashMap::new(), Vec::new());
        for link in self.wiring.on(end).to_vec() {
            let Role::Variable(name) = self.wiring.roles[link].clone() else { continue };
            let seen = self.seen_by(link).only_if(self.guard(End::Link(link)));
            inputs.push(seen.clone());
            if variables.insert(name.clone(), seen).is_some() {
                self.model.note(slot, &format!("several inputs are called `{name}`, and the last counts"));
            }
        }
        let mut value = match &**formula {
            "min" | "max" if self.is_flash() => {
                let modifiers = self.modifiers(end, Aspect::Value).into_iter();
                inputs.extend(modifiers.map(|link| self.seen_by(link)));
                if formula == "min" { Expr::least(inputs) } else { Expr::greatest(inputs) }
            }
            _ => {
                let base = self.formula(node, formula, &variables);
                self.modified(end, Aspect::Value, Quantity::plain(base)).value
            }
        };
        if let Some(guard) = self.guard(end) {
            value = value.only_if(Some(guard));
            self.model.note(slot, "while it is disabled, it is taken to be 0");
        }
        if self.is_flash() {
            value = value.whole();
        }
        let Limits { least, most } = self.limits(*limits, slot);
        value.clamp(least, most)
    }

    fn formula(&mut self, node: usize, text: &str, variables: &HashMap<String, Expr>) -> Expr {
        let slot = Slot::Node(node);
        // In the Flash tool, a caption that is no formula is only a name.
        if text.is_empty() || self.is_flash() && !self.diagram.nodes[node].caption.is_empty() {
            if !variables.is_empty() {
                self.model.note(slot, "it has no formula, so its named inputs are left out");
            }
            return 0.0.into();
        }
        let variable =
            |name: &str| variables.get(name).or_else(|| variables.get(&name.to_lowercase())).cloned();
        let formula = match formula::read(text, &variable) {
            Ok(formula) => formula,
            Err(why) => {
                self.model
                    .note(slot, &format!("the formula `{text}` cannot be read, as {why}; it counts as 0"));
                return 0.0.into();
            }
        };
        let unknown =
            formula.unknown.iter().map(|name| format!("no input is called `{name}`, so it counts as 0"));
        let notes: Vec<_> = unknown.chain(formula.notes).collect();
        if !notes.is_empty() {
            self.model.quote(slot, "Formula", text);
        }
        notes.iter().for_each(|note| self.model.note(slot, note));
        formula.value
    }

    /// Declares a pool that is drawn anew for each step, as only rates and actions can draw.
    pub(super) fn write_drawn(&mut self, node: usize, name: &str, value: &Expr) {
        self.write_stored(node, usize::MAX, name, value);
    }

    fn write_stored(&mut self, node: usize, turn: usize, name: &str, value: &Expr) {
        let (real, most) = if value.is_whole { ("", MOST) } else { ("real ", f64::MAX) };
        let (start, least) = (Expr::from(value.start.clamp(-most, most)), Expr::from(-most));
        if value.is_random() {
            let note =
                format!("`{name}` is drawn anew after each step, and is {start} until the first has ended");
            self.model.note(Slot::Node(node), &note);
        }
        self.model.write(Slot::Node(node), format!("{real}pool {name} at {start} min {least}"));
        let action = block(
            &format!("auto action {}", self.helper(node, "update")),
            &[format!("set {name} = {value}")],
        );
        self.model.write(Slot::Action(Stage::Draws, turn), action);
    }

    fn write_dial(&mut self, node: usize, start: f64, step: f64, limits: Limits) {
        let (name, Limits { least, most }) = (self.name(node), self.limits(limits, Slot::Node(node)));
        let [least, most] = [least.unwrap_or(-MOST), most.unwrap_or(MOST)].map(|it| it.clamp(-MOST, MOST));
        let start = start.clamp(least, most);
        let mut value = Expr::node(&name, start);
        value.is_whole = [start, step, least, most].iter().all(|it| it.fract() == 0.0);
        let real = if value.is_whole { "" } else { "real " };
        let [at, min, max] = [start, least, most].map(Expr::from);
        self.declare(node, &name, format!("{real}pool {name} at {at} min {min} max {max}"));
        for (job, change) in [("up", step), ("down", -step)] {
            let (action, stepped) = (self.helper(node, job), value.clone() + change);
            let stepped = if change < 0.0 { stepped.at_least(least) } else { stepped.at_most(most) };
            let text = block(&format!("user action {action}"), &[format!("set {name} = {stepped}")]);
            self.model.write(Slot::Action(Stage::Dials, node), text);
            self.plan.bodies[node].buttons.push(action);
        }
        self.values[node] = Some(value);
    }
}
