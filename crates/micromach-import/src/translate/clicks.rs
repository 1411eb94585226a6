//! A click is a firing, which asks no `auto` helper and opens no interval. So where a node needs those, a click
//! only asks for its turn in the next step, as every click does in machinations.io.

use std::collections::HashSet;

use super::roles::Role;
use super::{Translator, order};
use crate::diagram::{Activation, End, Kind};
use crate::expr::{Comparison, Expr};
use crate::model::{Slot, Stage, arrow, block};

impl Translator<'_> {
    /// Whether a node acts in this step.
    pub(super) fn activity(&self, node: usize) -> Expr {
        let body = &self.plan.bodies[node];
        let is_asked = body.request.iter().map(|it| Expr::node(it, 0.0).compare(Comparison::Greater, 0.0));
        is_asked.fold(Expr::active(&body.lead), Expr::or)
    }

    /// The same, for a helper without which the node's turn goes wrong.
    pub(super) fn activity_for_helper(&mut self, node: usize) -> Expr {
        self.need_steps.insert(node);
        self.activity(node)
    }

    /// The nodes that need a step for their turn, and that a firing can ask.
    pub(super) fn must_wait(&self) -> HashSet<usize> {
        let (nodes, links, wiring) = (&self.diagram.nodes, &self.diagram.links, &self.wiring);
        let buttons = (0..nodes.len()).filter(|&node| nodes[node].activation == Activation::Interactive);
        let reached = order::depth_first(buttons, |node| {
            let passes_on = wiring.outputs[node].iter().filter(|&&link| wiring.is_pushed(link));
            let fires = wiring.signals[node].iter().filter(|&&link| {
                matches!(wiring.roles[link], Role::Trigger { .. } | Role::ReverseTrigger | Role::Share(_))
            });
            passes_on.chain(fires).filter_map(|&link| Some((link, links[link].to.node()?))).collect()
        });
        let can_wait = |&node: &usize| match nodes[node].activation {
            Activation::Interactive => !self.is_its_own_button(node),
            Activation::Passive => wiring.facts(End::Node(node)).is_triggered,
            Activation::Automatic | Activation::OnStart => false,
        };
        reached.vertices.into_iter().filter(|node| self.need_steps.contains(node)).filter(can_wait).collect()
    }

    /// A game reads such a node and activates it by one path.
    fn is_its_own_button(&self, node: usize) -> bool {
        matches!(self.kind(node), Kind::Pool { .. } | Kind::Delay { .. })
    }

    pub(super) fn write_click(&mut self, node: usize) {
        let (body, slot) = (&self.plan.bodies[node], Slot::Node(node));
        let (lead, activation) = (body.lead.clone(), self.diagram.nodes[node].activation);
        let Some(request) = body.request.clone() else {
            if activation == Activation::Interactive && self.need_steps.contains(&node) {
                self.model
                    .note(slot, "it needs a whole step for its turn, so activate it; a firing does less");
            }
            return;
        };
        self.model.comment(slot, &format!("It needs a whole step for its turn, which `{lead}` asks for."));
        self.declare(node, &lead, format!("{}source {lead}", activation.word()));
        self.declare(node, &request, format!("pool {request}"));
        self.model.write(slot, arrow(&lead, &1.0.into(), &request));
        let head = format!("auto action {}", self.helper(node, "served"));
        self.model.write(Slot::Action(Stage::Clocks, node), block(&head, &[format!("set {request} = 0")]));
    }
}
