//! What state connections read, and what activators and modifiers make of that.

use super::Translator;
use super::roles::Role;
use crate::diagram::{End, Kind, Limits};
use crate::expr::{Expr, MOST};
use crate::label::{Aspect, Quantity, Test};
use crate::model::Slot;

/// The limit that the tools give a label or register until its author changes that.
const DEFAULT_LIMIT: f64 = 9999.0;

/// A modifier adds `factor * seen` while its guard holds.
struct Term {
    factor: Expr,
    seen: Expr,
    guard: Option<Expr>,
    /// The constant part of that which the label has in it already.
    at_start: Expr,
}

pub fn amount(number: f64) -> f64 {
    number.trunc().clamp(-MOST, MOST)
}

impl Translator<'_> {
    /// The value of a node that holds or counts resources.
    pub(super) fn amount_of(&self, node: usize) -> Option<Expr> {
        let name = &self.plan.bodies[node].name;
        match *self.kind(node) {
            Kind::Pool { start, .. } => Some(Expr::node(name, amount(start))),
            Kind::Delay { .. } | Kind::Drain => Some(Expr::node(name, 0.0)),
            Kind::Source => Some(-Expr::node(name, 0.0)),
            _ => None,
        }
    }

    /// What a link sees of its origin.
    pub(super) fn seen_by(&mut self, link: usize) -> Expr {
        let origin = self.wiring.origin(link);
        if let Some(draw) = self.first_draws.get(&origin) {
            return draw.clone();
        }
        let Some(value) = self.values[origin].clone() else {
            let (name, kind) = (self.name(origin), self.kind(origin).word());
            self.note_link(link, &format!("the {kind} `{name}` holds nothing, so it is read as 0"));
            return 0.0.into();
        };
        let lanes = &self.plan.bodies[origin].lanes;
        let passing: Vec<_> = lanes.iter().filter(|lane| self.colours.passes(link, lane.colours)).collect();
        if passing.len() == lanes.len() || !self.kind(origin).keeps_colours() {
            return value;
        }
        let start = |colours| if colours == self.colours.own(origin) { value.start } else { 0.0 };
        let seen = Expr::sum(passing.iter().map(|lane| Expr::node(&lane.name, start(lane.colours))));
        if passing.is_empty() {
            self.note_colourless(link);
        }
        seen
    }

    pub(super) fn note_colourless(&mut self, link: usize) {
        let (name, colour) = (self.name(self.wiring.origin(link)), &self.diagram.links[link].colour);
        self.note_link(link, &format!("a connection wants only {colour} from `{name}`, which never has any"));
    }

    /// Whether an activator holds. One that is itself disabled holds nothing back.
    pub(super) fn test(&mut self, link: usize) -> Option<Expr> {
        let Role::Activator(test) = self.wiring.roles[link].clone() else { return None };
        if !self.tests.contains_key(&link) {
            let holds = self.modified_test(link, test).of(self.seen_by(link));
            let holds = self.guard(End::Link(link)).map_or(holds.clone(), |guard| guard.negated().or(holds));
            self.tests.insert(link, holds);
        }
        self.tests.get(&link).cloned()
    }

    pub(super) fn modified_test(&mut self, link: usize, test: Test) -> Test {
        let mut bound = |bound| {
            let bound = self.modified(End::Link(link), Aspect::Value, Quantity::plain(bound)).value;
            self.repeatable(self.wiring.origin(link), "bound", bound)
        };
        match test {
            Test::Compare(comparison, only) => Test::Compare(comparison, bound(only)),
            Test::Between(low, high) => Test::Between(bound(low), bound(high)),
        }
    }

    /// Whether all the activators on a node or link hold, if it has any.
    pub(super) fn guard(&mut self, end: End) -> Option<Expr> {
        if !self.guards.contains_key(&end) {
            let all =
                self.wiring.on(end).to_vec().into_iter().filter_map(|link| self.test(link)).reduce(Expr::and);
            let owner = if let End::Link(link) = end { Some(self.wiring.origin(link)) } else { end.node() };
            let guard = all.zip(owner).map(|(all, owner)| self.repeatable(owner, "enabled", all));
            self.guards.insert(end, guard);
        }
        self.guards[&end].clone()
    }

    /// Whether a flow that its origin moves is enabled, and its target too.
    pub(super) fn is_open(&mut self, link: usize) -> Option<Expr> {
        let target = self.diagram.links[link].is_flow.then_some(self.diagram.links[link].to);
        [Some(End::Link(link)), target]
            .into_iter()
            .flatten()
            .filter_map(|end| self.guard(end))
            .reduce(Expr::and)
    }

    /// The modifiers of one aspect of a node or link. `=` is one of its value.
    pub(super) fn modifiers(&self, end: End, aspect: Aspect) -> Vec<usize> {
        let is_one = |&link: &usize| match &self.wiring.roles[link] {
            Role::Modifier(modifier) => modifier.aspect == aspect,
            role => matches!(role, Role::Overwrite) && aspect == Aspect::Value,
        };
        self.wiring.on(end).iter().copied().filter(is_one).collect()
    }

    pub(super) fn has_percent_modifier(&self, link: usize) -> bool {
        let is_percent =
            |it: usize| matches!(&self.wiring.roles[it], Role::Modifier(it) if it.factor.is_percent);
        self.modifiers(End::Link(link), Aspect::Value).into_iter().any(is_percent)
    }

    /// `base`, with what the modifiers add to it or put in its place.
    pub(super) fn modified(&mut self, end: End, aspect: Aspect, base: Quantity) -> Quantity {
        let (Quantity { mut value, is_percent }, links) = (base, self.modifiers(end, aspect));
        let overwrites: Vec<_> =
            links.iter().filter(|&&it| matches!(self.wiring.roles[it], Role::Overwrite)).collect();
        if let Some(&&link) = overwrites.last() {
            if overwrites.len() > 1 {
                self.note_link(link, "of several `=`, only the last counts");
            }
            if is_percent {
                self.note_link(link, "what `=` puts in the place of a percentage is taken for a percentage");
            }
            let seen = self.seen_by(link);
            value =
                self.guard(End::Link(link)).map_or(seen.clone(), |guard| Expr::choose(guard, seen, value));
        }
        let terms: Vec<_> = links.iter().filter_map(|&link| self.term(link, is_percent)).collect();
        value = terms.iter().fold(value, |sum, term| sum - &term.at_start);
        for Term { factor, seen, guard, .. } in terms {
            value = match factor.constant() {
                Some(..0.0) => value - (-factor * seen).only_if(guard),
                _ => value + (factor * seen).only_if(guard),
            };
        }
        if let (End::Link(link), Aspect::Value, false) = (end, aspect, links.is_empty()) {
            let Limits { least, most } =
                self.limits(self.diagram.links[link].limits, self.wiring.slots[link]);
            // A rate below 0 moves nothing as it is.
            value = value.clamp(least.filter(|&it| it > 0.0 || !self.diagram.links[link].is_flow), most);
        }
        Quantity { value, is_percent }
    }

    fn term(&mut self, link: usize, is_percent: bool) -> Option<Term> {
        let Role::Modifier(modifier) = self.wiring.roles[link].clone() else { return None };
        let (end, target) = (End::Link(link), self.diagram.links[link].to);
        let target_kind = target.node().map(|node| self.kind(node));
        if is_percent && !modifier.factor.is_percent && !self.is_flash() {
            self.note_link(link, "a modifier without `%` is taken to add points to this percentage");
        }
        if self.is_flash() && !self.modifiers(end, Aspect::Value).is_empty() {
            self.note_link(
                link,
                "a modified modifier counts with its present factor, also for earlier changes",
            );
        }
        let factor = self.modified(end, Aspect::Value, modifier.factor);
        let mut factor = if is_percent { factor.value } else { factor.number() };
        if factor.is_random() {
            factor = factor.start.into();
            self.note_link(link, "a modifier with dice counts with their middle value");
        }
        let mut seen = self.seen_by(link);
        if let Some(per) = modifier.per {
            seen = (seen / per.start).floor();
        }
        let (guard, mut at_start) = (self.guard(end), Expr::from(0.0));
        if guard.is_some() {
            self.note_link(link, "while a modifier is disabled, it also takes back what it has added");
        }
        // The Flash tool adds only what has changed since the start, but a register sums its inputs whole.
        if self.is_flash() && !matches!(target_kind, Some(Kind::Register { .. })) {
            let start = seen.start;
            match factor.constant().is_some() && guard.is_none() {
                true => at_start = factor.clone() * start,
                false => seen = seen - start,
            }
        }
        Some(Term { factor, seen, guard, at_start })
    }

    /// Those of a label's or a register's limits that are meant.
    pub(super) fn limits(&mut self, Limits { mut least, mut most }: Limits, slot: Slot) -> Limits {
        if most == Some(0.0) && !self.is_flash() {
            (least, most) = (least.filter(|&least| least != 0.0), None);
            self.model.note(slot, "its upper limit of 0 is taken for no limit");
        }
        if least.zip(most).is_some_and(|(least, most)| least > most) {
            (least, most) = (None, None);
            self.model.note(slot, "its limits are left out, as the lower is above the upper");
        }
        if most == Some(DEFAULT_LIMIT) && !self.is_flash() && !self.has_noted_limits {
            self.has_noted_limits = true;
            self.model.note(
                slot,
                "9999 is the diagram's default limit, here and elsewhere; it probably was in force",
            );
        }
        Limits { least, most }
    }
}
