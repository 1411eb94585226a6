//! A converter that only pulls is an `instant converter`. One that is pushed into is an action, with a
//! pool for each input.

use std::collections::HashMap;

use super::Translator;
use super::plan::hold_job;
use super::pools::holding;
use super::rates::Rate;
use super::roles::Role;
use crate::diagram::{Activation, Kind};
use crate::expr::{Comparison, Expr, MOST};
use crate::label::{Quantity, Share};
use crate::model::{Slot, Stage, arrow, block};

impl Translator<'_> {
    pub(super) fn write_converter(&mut self, node: usize) {
        match self.plan.bodies[node].turn {
            Some(turn) => self.write_fed_converter(node, turn),
            None => {
                self.declare_actor(node, &self.name(node), "instant converter", "");
                self.write_part_payment(node);
                self.write_outputs(node);
            }
        }
    }

    /// Has each output of a trader give what the input of its colour takes.
    pub(super) fn pair_by_colour(&mut self, node: usize) {
        let (inputs, outputs) = (self.wiring.inputs[node].clone(), self.wiring.outputs[node].clone());
        if inputs.len() < 2 || outputs.len() < 2 {
            return;
        }
        let links = &self.diagram.links;
        let mut by_colour = HashMap::new();
        for &input in &inputs {
            by_colour.entry(&links[input].colour).and_modify(|it| *it = None).or_insert(Some(input));
        }
        for output in outputs {
            let input = by_colour.get_mut(&links[output].colour).and_then(Option::take);
            let taken = input.and_then(|input| self.rates[input].clone()).filter(|it| it.is_regular());
            let Some((taken, given)) = taken.zip(self.rates[output].as_mut()) else {
                self.note_link(
                    output,
                    "this gives what its label says, as no one input of its colour has a set amount",
                );
                continue;
            };
            if taken.amount.to_string() != given.amount.to_string() {
                let note = format!(
                    "this passes on what the input of its colour takes, in place of {}",
                    given.amount
                );
                given.amount = taken.amount;
                self.note_link(output, &note);
            }
        }
    }

    /// Whether a converter pulls what there is of this input, and keeps it until it has the rest.
    fn takes_part(&self, link: usize) -> bool {
        let (origin, node) = (self.wiring.origin(link), self.wiring.target(link));
        let is_any = matches!(self.kind(node), Kind::Converter) && !self.diagram.nodes[node].takes_all;
        let is_single = |rate: &Rate| rate.is_all || rate.amount.constant().is_some_and(|it| it <= 1.0);
        let has_parts =
            self.wiring.inputs[node].len() > 1 || !self.rates[link].as_ref().is_some_and(is_single);
        let is_instant = self.plan.bodies[node].turn.is_none() && self.wiring.can_act[node];
        is_any && is_instant && has_parts && matches!(self.kind(origin), Kind::Pool { .. })
    }

    /// Whether a pool beside the converter keeps such a part.
    pub(super) fn saves_up(&self, link: usize) -> bool {
        self.takes_part(link) && self.purse(link).is_some()
    }

    /// The one pool that an input takes a set price from, and that price.
    fn purse(&self, link: usize) -> Option<(Expr, Expr)> {
        let rate = self.rates[link].as_ref().filter(|rate| rate.is_regular() && rate.interval.is_none())?;
        let lanes = &self.plan.bodies[self.wiring.origin(link)].lanes;
        match lanes.iter().filter(|lane| self.colours.passes(link, lane.colours)).collect::<Vec<_>>()[..] {
            [only] => Some((Expr::node(&only.name, 0.0), whole_price(rate.amount.clone()))),
            _ => None,
        }
    }

    fn write_part_payment(&mut self, node: usize) {
        let (name, mut holds, mut shortfalls) = (self.name(node), Vec::new(), Vec::new());
        for link in self.wiring.inputs[node].clone() {
            if !self.takes_part(link) {
                continue;
            }
            let Some((purse, price)) = self.purse(link) else {
                self.note_link(
                    link,
                    "this is paid in full or not at all; the diagram's converter keeps a part",
                );
                continue;
            };
            let price = self.repeatable(node, "price", price);
            let origin = self.name(self.wiring.origin(link));
            let hold = self.declare_helper(node, hold_job(&self.wiring.inputs[node], &origin), "auto pool");
            let (paid, all) = (Expr::node(&hold, 0.0), Expr::word("all", 0.0));
            let rest = price.clone() - paid;
            self.write_edge(link, &purse.to_string(), &rest, &name);
            self.write_edge(
                link,
                &hold,
                &if price.constant().is_some() { all } else { all.at_most(price) },
                &name,
            );
            self.write_edge(link, &purse.to_string(), &rest, &hold);
            shortfalls.push(purse.compare(Comparison::Less, rest));
            self.plan.holds.insert(link, hold.clone());
            holds.push(hold);
        }
        let Some(is_short) = shortfalls.into_iter().reduce(Expr::or) else { return };
        self.model.comment(
            Slot::Node(node),
            "When it cannot be paid in full, it takes what there is and keeps that.",
        );
        let is_clicked = self.diagram.nodes[node].activation == Activation::Interactive;
        if is_clicked && self.plan.bodies[node].request.is_none() {
            let note = "it does so only when activated; a click that cannot pay in full is refused";
            self.model.note(Slot::Node(node), note);
        }
        let is_short = if holds.len() > 1 { self.repeatable(node, "is_short", is_short) } else { is_short };
        let saves = if self.wiring.always_acts(node) { is_short } else { self.activity(node).and(is_short) };
        holds.iter().for_each(|hold| self.write_condition(Slot::Control(node), &saves, hold));
    }

    /// What a conversion takes of an input, if that is a set amount.
    fn price(&mut self, link: usize) -> Option<Expr> {
        match &self.wiring.roles[link] {
            Role::Share(Share::Weight(Quantity { value, is_percent: false }))
                if value.is_whole && value.start > 1.0 =>
            {
                let price = Expr::from(value.start.min(MOST));
                self.note_link(
                    link,
                    &format!("the gate's weight of {price} is taken for the converter's price too"),
                );
                Some(price)
            }
            Role::Flow(_) => {
                let rate = self.rates[link].clone().filter(|rate| rate.is_regular())?;
                Some(self.repeatable(self.wiring.target(link), "price", whole_price(rate.amount)))
            }
            _ => Some(1.0.into()),
        }
    }

    fn write_fed_converter(&mut self, node: usize, turn: usize) {
        let (name, inputs, mut costs) = (self.name(node), self.wiring.inputs[node].clone(), Vec::new());
        for &link in &inputs {
            let (hold, price) = (self.plan.holds[&link].clone(), self.price(link));
            let most = price.clone().filter(|_| !self.wiring.is_pushed(link));
            let most =
                most.map(|it| holding(if it.start > MOST { it.at_most(MOST) } else { it }, 0.0).as_option());
            self.declare_actor(
                node,
                &hold,
                "pool",
                &most.map_or(String::new(), |most| format!(" max {most}")),
            );
            costs.push((Expr::node(&hold, 0.0), price));
        }
        if self.diagram.nodes[node].takes_all && inputs.iter().any(|&link| self.wiring.is_pulled(link)) {
            self.model
                .note(Slot::Node(node), "as it is also pushed into, it pulls any and keeps part payment");
        }
        let floods = |&link: &usize| match self.kind(self.wiring.origin(link)) {
            Kind::Gate { .. } | Kind::Delay { .. } => true,
            Kind::Converter | Kind::Trader => self.plan.bodies[self.wiring.origin(link)].turn.is_some(),
            _ => self.wiring.is_pushed(link) && self.wiring.is_pulled(link),
        };
        let (times, mut commands) = match inputs.iter().any(floods) {
            true => self.pay_as_often_as_possible(node, costs),
            false => (1.0.into(), pay_once(costs)),
        };
        for link in self.wiring.outputs[node].clone() {
            let Some(rate) = self.rates[link].clone() else { continue };
            if rate.amount.is_random() && times.constant().is_none() {
                self.note_link(link, "the conversions of one step share one draw");
            }
            commands.extend(self.deliver(
                link,
                self.colours.made(node, link),
                &(times.clone() * rate.amount.floor()),
            ));
        }
        self.model.place(&name, self.diagram.nodes[node].centre, false);
        self.model
            .write(Slot::Action(Stage::Deliveries, turn), block(&format!("auto action {name}"), &commands));
    }

    fn pay_as_often_as_possible(
        &mut self,
        node: usize,
        costs: Vec<(Expr, Option<Expr>)>,
    ) -> (Expr, Vec<String>) {
        self.model
            .note(Slot::Node(node), "it keeps a surplus, and converts as often in a step as it is paid");
        let times = Expr::word(&self.names.local("times"), 0.0);
        let costs = costs.into_iter().map(|(held, price)| {
            let price = price.unwrap_or(held.clone());
            (held, price.at_least(1.0))
        });
        let costs: Vec<_> = costs.collect();
        let most = Expr::least(costs.iter().map(|(held, price)| held.clone() / price).collect()).floor();
        let mut commands = vec![format!("let {times} = {most}"), format!("require {times} > 0")];
        commands.extend(
            costs.iter().map(|(held, price)| arrow(&held.to_string(), &(times.clone() * price), "drain")),
        );
        (times, commands)
    }
}

/// A price is never cut to nothing.
fn whole_price(price: Expr) -> Expr {
    match price.constant() {
        _ if price.is_whole => price,
        Some(_) => price.floor().at_least(1.0),
        None => Expr::greatest(vec![price.clone().floor(), price.compare(Comparison::Greater, 0.0)]),
    }
}

/// An input without a set price pays all that it has brought.
fn pay_once(costs: Vec<(Expr, Option<Expr>)>) -> Vec<String> {
    let is_sure =
        |price: &Option<Expr>| price.as_ref().is_none_or(|it| it.constant().is_some_and(|it| it > 0.0));
    let mut commands = Vec::new();
    if !costs.iter().any(|(_, price)| is_sure(price)) {
        commands.push(format!("require {} > 0", Expr::sum(costs.iter().map(|(held, _)| held.clone()))));
    }
    for (held, price) in costs {
        let price = price.unwrap_or(Expr::word("all", 0.0).at_least(1.0));
        commands.push(arrow(&held.to_string(), &price, "drain"));
    }
    commands
}
