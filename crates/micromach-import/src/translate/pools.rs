//! Pools, sources and drains.

use std::collections::BTreeSet;

use super::Translator;
use super::plan::Lane;
use super::roles::Role;
use super::values::amount;
use crate::diagram::{End, Kind};
use crate::expr::{Comparison, Expr, MOST};
use crate::label::{Aspect, Quantity};
use crate::model::{Slot, Stage, arrow, block};

impl Translator<'_> {
    pub(super) fn write_pool(&mut self, node: usize, written: f64, capacity: Option<f64>, overflows: bool) {
        let (end, start) = (End::Node(node), amount(written));
        if start != written {
            self.model.note(Slot::Node(node), &format!("it cannot hold {}", Expr::from(written)));
        }
        let capacity =
            capacity.map(|it| self.modified(end, Aspect::Capacity, Quantity::plain(amount(it))).value);
        let capacity = capacity.map(|it| if it.start > MOST { it.at_most(MOST) } else { it });
        let capacity = capacity.map(|it| self.repeatable(node, "capacity", it));
        let spills = overflows && !self.wiring.inputs[node].is_empty();
        let is_modified = !self.modifiers(end, Aspect::Value).is_empty();
        let debt = is_modified.then(|| self.helper(node, "debt"));
        let (lanes, own) =
            (self.plan.bodies[node].lanes.clone(), self.plan.lane(node, self.colours.own(node)).name.clone());
        for lane in &lanes {
            let (at, mut options) = (if lane.name == own { start } else { 0.0 }, String::new());
            if at > 0.0 || at < 0.0 && !is_modified {
                options += &format!(" at {}", Expr::from(at));
            }
            if let Some(capacity) = capacity.clone().filter(|_| !spills) {
                let others =
                    lanes.iter().filter(|it| it.name != lane.name).map(|it| Expr::node(&it.name, 0.0));
                options += &format!(" max {}", holding(capacity - Expr::sum(others), at).as_option());
            }
            if let Some(debt) = debt.as_ref().filter(|_| lane.name == own) {
                options += &format!(" add -{debt}");
            }
            self.declare_actor(node, &lane.name, &self.with_mode(node, "pool"), &options);
            if lane.inlet != lane.name {
                self.declare(node, &lane.inlet, format!("gate {}", lane.inlet));
                self.model.write(Slot::Node(node), arrow(&lane.inlet, &1.0.into(), &lane.name));
            }
        }
        self.write_total(node);
        self.write_outputs(node);
        if let Some(debt) = debt {
            self.write_modified(node, &own, &debt, start, capacity.clone().filter(|_| !spills));
        }
        match capacity {
            Some(capacity) if spills => self.write_overflow(node, capacity),
            Some(_) => self.note_full(node),
            None => {}
        }
        self.note_rivals(node);
    }

    /// A kind, after the words for how a node acts.
    pub(super) fn with_mode(&self, node: usize, kind: &str) -> String {
        let push = if self.wiring.pushes(node) { "push " } else { "" };
        let all = if self.wiring.can_act[node] && self.diagram.nodes[node].takes_all { "all " } else { "" };
        format!("{push}{all}{kind}")
    }

    /// Gives a node's name to the sum of its colours.
    pub(super) fn write_total(&mut self, node: usize) {
        let (name, lanes) = (self.name(node), &self.plan.bodies[node].lanes);
        if lanes.len() > 1 {
            let total = Expr::sum(lanes.iter().map(|lane| Expr::node(&lane.name, 0.0)));
            self.declare(node, &name, format!("let {name} = {total}"));
            if self.wiring.has_triggers(node)
                || self.wiring.can_act[node] && self.diagram.nodes[node].takes_all
            {
                self.model.note(
                    Slot::Node(node),
                    "each colour fires triggers, and takes all or nothing, by itself",
                );
            }
        }
    }

    /// What modifiers add is real, and can be spent. What they take beyond that is a debt, which comes first.
    fn write_modified(&mut self, node: usize, pool: &str, debt: &str, start: f64, capacity: Option<Expr>) {
        let (end, slot, value) = (End::Node(node), Slot::Node(node), Expr::node(pool, start));
        let at =
            |amount: f64| if amount == 0.0 { String::new() } else { format!(" at {}", Expr::from(amount)) };
        self.model.write(slot, format!("pool {debt}{}", at((-start).max(0.0))));
        let is_set =
            self.wiring.on(end).iter().any(|&link| matches!(self.wiring.roles[link], Role::Overwrite));
        let base = Quantity::plain(if is_set { value.clone() } else { 0.0.into() });
        let effect = self.modified(end, Aspect::Value, base).value.whole();
        let (mut later, least) = (Vec::new(), Expr::from(-MOST));
        let total = if is_set {
            self.model.note(slot, "`=` sets it after every step; the diagram may do so only on a change");
            effect
        } else {
            let (added, first) = (self.helper(node, "added"), at(amount(effect.start)));
            self.model.write(slot, format!("pool {added}{first} min {least}"));
            let mut change = effect.clone() - Expr::node(&added, 0.0);
            // machinations.io applies a change in the step after it.
            if !self.is_flash() {
                let due = self.helper(node, "due");
                self.model.write(slot, format!("pool {due}{first} min {least}"));
                later.push(format!("set {due} = {change}"));
                change = Expr::node(&due, 0.0);
            }
            later.push(format!("set {added} = {effect}"));
            value + change
        };
        let (local, mut commands) = (Expr::word(&self.names.local("total"), 0.0), Vec::new());
        let mut kept = local.clone().at_least(0.0);
        if let Some(capacity) = capacity {
            let lanes = self.plan.bodies[node].lanes.iter().filter(|lane| lane.name != pool);
            kept = local
                .clone()
                .at_most(capacity - Expr::sum(lanes.map(|it| Expr::node(&it.name, 0.0))))
                .at_least(0.0);
        }
        commands.push(format!("let {local} = {total}"));
        // The modifiers may read this pool, so they are read before it changes.
        commands.extend(later);
        commands.extend([format!("set {pool} = {kept}"), format!("set {debt} = {}", (-local).at_least(0.0))]);
        let action = block(&format!("auto action {}", self.helper(node, "modify")), &commands);
        self.model.write(Slot::Action(Stage::Modifiers, node), action);
    }

    fn write_overflow(&mut self, node: usize, capacity: Expr) {
        let excess = Expr::node(&self.name(node), 0.0) - capacity;
        let spill = |lane: &Lane| format!("any {}", arrow(&lane.name, &excess, "drain"));
        let commands: Vec<_> = self.plan.bodies[node].lanes.iter().map(spill).collect();
        let action = block(&format!("auto action {}", self.helper(node, "overflow")), &commands);
        self.model.write(Slot::Action(Stage::Overflows, node), action);
    }

    fn note_full(&mut self, node: usize) {
        if self.plan.bodies[node].lanes.len() > 1 {
            self.model
                .note(Slot::Node(node), "colours that arrive in one step can together exceed its capacity");
        }
        for link in self.wiring.inputs[node].clone() {
            let (origin, name) = (self.wiring.origin(link), self.name(node));
            let outcome = match self.kind(origin) {
                _ if self.plan.bodies[origin].turn.is_some() => "what does not fit is lost",
                Kind::Gate { .. } => "the gate serves its other outputs, or waits",
                Kind::Converter | Kind::Trader => "nothing is converted",
                _ => continue,
            };
            self.note_link(link, &format!("when `{name}` is full, {outcome}; the diagram may differ"));
        }
    }

    fn note_rivals(&mut self, node: usize) {
        let outputs = &self.wiring.outputs[node];
        let pullers =
            outputs.iter().filter(|&&link| self.wiring.is_pulled(link)).map(|&it| self.wiring.target(it));
        let pusher = (self.wiring.pushes(node) && !outputs.is_empty()).then_some(node);
        if pullers.chain(pusher).collect::<BTreeSet<_>>().len() > 1 {
            let theirs =
                if self.is_flash() { "the Flash tool takes turns" } else { "machinations.io goes by id" };
            let note = format!("when it runs short, its takers are served by phase and policy; {theirs}");
            self.model.note(Slot::Node(node), &note);
        }
    }

    /// Whether a source's turn can leave one of its flows unserved.
    pub(super) fn can_stall(&self, source: usize) -> bool {
        let has_interval =
            |link: usize| self.rates[link].as_ref().is_some_and(|rate| rate.interval.is_some());
        let can_stall =
            |&link: &usize| has_interval(link) || self.wiring.is_bounded(self.wiring.target(link));
        self.wiring.outputs[source].iter().any(can_stall)
    }

    pub(super) fn write_source(&mut self, node: usize) {
        let name = self.name(node);
        if self.wiring.facts(End::Node(node)).is_read {
            self.model.note(Slot::Node(node), "this source is read, so it counts down what it has given");
            let words = if self.wiring.can_act[node] { "push pool" } else { "pool" };
            self.declare_actor(node, &name, words, &format!(" min {}", Expr::from(-MOST)));
        } else {
            self.declare_actor(node, &name, if self.can_stall(node) { "any source" } else { "source" }, "");
        }
        self.write_outputs(node);
    }

    pub(super) fn write_drain(&mut self, node: usize) {
        let is_read = self.wiring.facts(End::Node(node)).is_read;
        if is_read {
            self.model.note(Slot::Node(node), "this drain is read, so it counts what it has taken");
        }
        self.declare_actor(
            node,
            &self.name(node),
            &self.with_mode(node, if is_read { "pool" } else { "drain" }),
            "",
        );
    }
}

/// A `max` with which a pool may start at an amount, though that is above its capacity.
pub fn holding(capacity: Expr, start: f64) -> Expr {
    let is_before_play = Expr::word("now", 0.0).compare(Comparison::Equal, 0.0);
    if capacity.start.trunc() < start.max(0.0) {
        Expr::choose(is_before_play, start.into(), capacity)
    } else {
        capacity
    }
}
