//! A gate with weights or percentages is a gate, as is one whose conditions come to weights.

use super::plan::Lane;
use super::{Translator, shares};
use crate::diagram::{End, Luck};
use crate::expr::{Comparison, Expr, MOST};
use crate::label::{Aspect, Quantity, Share};
use crate::model::Slot;

/// Percentages that would be dealt in a longer round than this are dealt by two gates.
const LONGEST_ROUND: f64 = 20.0;

struct Output {
    link: usize,
    to: String,
    weight: Expr,
    /// It ends at a drain that fires a trigger.
    triggers: bool,
}

impl Translator<'_> {
    pub(super) fn write_gate(&mut self, node: usize, luck: Option<Luck>) {
        let (all, turn) = (self.wiring.shares(node), self.plan.bodies[node].turn);
        let is_flow = |(link, _): &(usize, Share)| self.diagram.links[*link].is_flow;
        if all.iter().any(is_flow) && !all.iter().all(is_flow) && !shares::has_tests(&all) {
            self.model.note(
                Slot::Node(node),
                "its triggers and flows share one choice, so a trigger uses a resource up",
            );
        }
        let mut signals = Vec::new();
        for lane in self.plan.bodies[node].lanes.clone() {
            let kind = if turn.is_some() {
                "pool"
            } else if luck.is_some() {
                "random gate"
            } else {
                "gate"
            };
            self.declare_actor(node, &lane.name, &self.with_mode(node, kind), "");
            let passes = |(link, _): &&(usize, Share)| self.colours.passes(*link, lane.colours);
            let shares: Vec<_> = all.iter().filter(passes).cloned().collect();
            signals.push(match turn {
                Some(turn) => self.write_tests(node, &lane, luck, shares, turn),
                None => {
                    self.write_weights(node, &lane, luck, shares);
                    lane.name
                }
            });
        }
        self.plan.bodies[node].signals = signals;
        for &(link, _) in &all {
            if !self.plan.bodies[node].lanes.iter().any(|lane| self.colours.passes(link, lane.colours)) {
                self.note_colourless(link);
            }
        }
        if self.wiring.inputs[node].is_empty() && !all.is_empty() {
            let token = self.declare_helper(node, "token", "source");
            self.write_edge(all[0].0, &token, &1.0.into(), &self.name(node));
        }
    }

    pub(super) fn die(&mut self, node: usize, luck: Luck) -> Expr {
        self.wiring.labels.die(luck).unwrap_or_else(|| {
            self.model.note(
                Slot::Node(node),
                "the diagram does not say what it draws, so that is a die of six sides",
            );
            Expr::roll(1.0.into(), 6.0.into())
        })
    }

    /// Where a share ends. A trigger starts at a drain that takes its share.
    fn outlet(&mut self, node: usize, lane: &Lane, link: usize) -> String {
        if !self.diagram.links[link].is_flow {
            let drain = self.declare_helper(node, "picks", "drain");
            self.write_trigger(&drain, link);
            drain
        } else if self.plan.loops.contains(&link) {
            self.relay(link, lane.colours)
        } else {
            self.inlet(link, lane.colours)
        }
    }

    fn write_weights(&mut self, node: usize, lane: &Lane, luck: Option<Luck>, shares: Vec<(usize, Share)>) {
        let Some(&(last, _)) = shares.last() else { return };
        let faces = luck.filter(|_| shares::has_tests(&shares)).and_then(|luck| {
            self.die(node, luck);
            shares::faces(&self.wiring, luck, &shares)
        });
        let (weights, lost, is_percent) = match faces {
            Some((counts, unmet)) => (counts.into_iter().map(Expr::from).collect(), unmet.into(), false),
            None => self.weights(node, &shares),
        };
        let mut outputs = Vec::new();
        for (&(link, _), weight) in shares.iter().zip(weights) {
            let (to, triggers) = (self.outlet(node, lane, link), !self.diagram.links[link].is_flow);
            outputs.push(Output { link, to, weight, triggers });
        }
        if lost.constant().is_none_or(|lost| lost > 0.0) {
            let to = self.declare_helper(node, "rest", "drain");
            outputs.push(Output { link: last, to, weight: lost, triggers: false });
        }
        if luck.is_none() && outputs.len() > 1 {
            self.deal_in_turn(node, lane, &mut outputs, is_percent);
        } else if luck.is_none() {
            outputs[0].weight = outputs[0].weight.clone().ceil();
        }
        for Output { link, to, weight, .. } in outputs {
            let weight = if weight.start > MOST { weight.at_most(MOST) } else { weight };
            self.write_edge(link, &lane.name, &weight, &to);
        }
    }

    /// Each output's weight, the weight of what is destroyed, and whether these are percentages.
    fn weights(&mut self, node: usize, shares: &[(usize, Share)]) -> (Vec<Expr>, Expr, bool) {
        let mut quantities = Vec::new();
        for (link, share) in shares {
            quantities.push(if let Share::Weight(weight) = share {
                let is_percent =
                    weight.is_percent || weight.value.start == 0.0 && self.has_percent_modifier(*link);
                let base = Quantity { is_percent, ..weight.clone() };
                let Quantity { value, .. } = self.modified(End::Link(*link), Aspect::Value, base);
                let value = if value.constant().is_some() { value.at_least(0.0) } else { value };
                let value = value.only_if(self.is_open(*link));
                Some(Quantity { value: self.repeatable(node, "weight", value), is_percent })
            } else {
                None
            });
        }
        let is_percent = quantities.iter().flatten().any(|it| it.is_percent);
        if is_percent && quantities.iter().flatten().any(|it| !it.is_percent) {
            self.model
                .note(Slot::Node(node), "beside its percentages, a plain weight is taken for a percentage");
        }
        let is_sure = quantities.iter().flatten().any(|it| it.value.constant().is_some_and(|it| it > 0.0));
        let total = Expr::sum(quantities.iter().flatten().map(|it| it.value.clone().at_least(0.0)));
        // A gate holds nothing, so what has nowhere to go is destroyed.
        let rest = match (is_percent, is_sure) {
            (true, _) => Expr::from(100.0) - total,
            (false, true) => 0.0.into(),
            (false, false) => total.compare(Comparison::Equal, 0.0),
        };
        let takers = quantities.iter().filter(|it| it.is_none()).count();
        if takers == 0 {
            return (quantities.into_iter().flatten().map(|it| it.value).collect(), rest, is_percent);
        }
        let mut rest = self.repeatable(node, "rest", rest.at_least(0.0) / takers as f64);
        if !is_percent && is_sure {
            rest = 1.0.into();
            self.model.note(
                Slot::Node(node),
                "weights leave no rest, so an output that asks for it has the weight 1",
            );
        }
        let mut weight = |(quantity, (link, _)): (Option<Quantity>, &(usize, Share))| {
            quantity.map_or_else(|| rest.clone().only_if(self.is_open(*link)), |it| it.value)
        };
        (quantities.into_iter().zip(shares).map(&mut weight).collect(), 0.0.into(), is_percent)
    }

    /// Makes the weights whole, and keeps the rounds of percentages short.
    fn deal_in_turn(&mut self, node: usize, lane: &Lane, outputs: &mut Vec<Output>, is_percent: bool) {
        if is_percent {
            self.model.note(Slot::Node(node), "it deals the diagram's shares, but not in the same order");
        }
        let constants: Vec<_> = outputs.iter().filter_map(|it| it.weight.constant()).collect();
        let denominator = shares::denominator(&constants);
        if constants.len() < outputs.len() {
            if outputs.iter().any(|it| it.weight.constant().is_none() && !it.weight.is_whole) {
                self.model.note(Slot::Node(node), "a fraction in one of its weights is cut off");
            }
            return outputs.iter_mut().for_each(|it| it.weight = it.weight.clone() * denominator);
        }
        if !is_percent && denominator == 1.0 {
            return;
        }
        let weights = shares::reduced(constants.iter().map(|it| it.min(MOST) * denominator));
        let total: f64 = weights.iter().sum();
        outputs.iter_mut().zip(&weights).for_each(|(output, &weight)| output.weight = weight.into());
        // A node's triggers wait for every edge into it, so such a node cannot have two for one flow.
        let is_heard = |it: &Output| {
            let link = &self.diagram.links[it.link];
            link.to.node().is_some_and(|target| link.is_flow && self.wiring.has_triggers(target))
        };
        if !is_percent || total <= LONGEST_ROUND || outputs.iter().any(is_heard) {
            return;
        }
        // The first gate deals whole tenths, and leaves the other tenths to the second.
        let (fine, last) = (self.declare_helper(node, "fine", "gate"), outputs[outputs.len() - 1].link);
        let odd = shares::reduced(weights.iter().map(|it| it * 10.0 % total));
        let (mut tenths_left, mut coarse) = (10.0, Vec::new());
        for (mut output, odd) in outputs.drain(..).zip(odd) {
            let tenths = (output.weight.start * 10.0 / total).floor();
            (output.weight, tenths_left) = (tenths.into(), tenths_left - tenths);
            if odd > 0.0 {
                let needs_own = output.triggers && tenths > 0.0;
                let to = if needs_own { self.outlet(node, lane, output.link) } else { output.to.clone() };
                self.write_edge(output.link, &fine, &odd.into(), &to);
            }
            coarse.extend((tenths > 0.0).then_some(output));
        }
        coarse.push(Output { link: last, to: fine, weight: tenths_left.into(), triggers: false });
        *outputs = coarse;
    }
}
