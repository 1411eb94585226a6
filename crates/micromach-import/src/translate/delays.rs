//! A delay with one waiting time is a delay. A queue, or a delay whose time varies, is a pool with timers.

use super::Translator;
use super::plan::Lane;
use super::roles::Role;
use crate::diagram::End;
use crate::expr::{Comparison, Expr};
use crate::label::{Aspect, Quantity};
use crate::model::{Slot, Stage, arrow, block};

/// The longest `by` of a delay.
const LONGEST: f64 = 1e6;
/// No name that is made of a caption has a capital.
const BATCH: &str = "Batch";

impl Translator<'_> {
    pub(super) fn write_delay(&mut self, node: usize, is_queue: bool) {
        let (outputs, lanes) = (self.wiring.outputs[node].clone(), self.plan.bodies[node].lanes.clone());
        let mut exits = Vec::new();
        for lane in &lanes {
            let links: Vec<_> =
                outputs.iter().copied().filter(|&it| self.colours.passes(it, lane.colours)).collect();
            let Some(&first) = links.first() else {
                self.declare_actor(node, &lane.name, "delay", "");
                continue;
            };
            let wait = self.wait(first, &links[1..]);
            let exit = match wait.constant() {
                _ if is_queue => Some(self.write_queue(node, lane, first, &wait)),
                Some(..=LONGEST) => self.write_steady(node, lane, &links, &wait),
                _ => Some(self.write_batches(node, lane, first, &wait)),
            };
            let Some(exit) = exit else { continue };
            for link in links {
                let weight = Expr::from(1.0).only_if(self.is_open(link));
                self.write_edge(link, &exit, &weight, &self.inlet(link, lane.colours));
            }
            exits.push(exit);
        }
        for link in outputs {
            if !lanes.iter().any(|lane| self.colours.passes(link, lane.colours)) {
                self.note_colourless(link);
            }
        }
        if !self.is_flash() {
            self.model.note(
                Slot::Node(node),
                "a wait of n ends n steps after entry; machinations.io may take one more",
            );
        }
        if is_queue && lanes.len() > 1 {
            self.model.note(Slot::Node(node), "each colour has a queue of its own");
        }
        self.write_total(node);
        // The Flash tool fires a delay's triggers on release.
        if self.is_flash() {
            self.plan.bodies[node].signals = exits;
        }
    }

    fn wait(&mut self, link: usize, others: &[usize]) -> Expr {
        let Role::Wait(base) = self.wiring.roles[link].clone() else { return 1.0.into() };
        let wait = self.modified(End::Link(link), Aspect::Value, Quantity::plain(base)).value;
        if wait.constant().is_some_and(|it| it < 1.0 || !wait.is_whole) {
            self.note_link(link, &format!("a wait of {wait} is cut to whole steps, and is at least one"));
        }
        for &other in others {
            let label = &self.diagram.links[other].label;
            let note = format!(
                "the outputs are served in turn, after the first one's wait; this one says `{label}`"
            );
            self.note_link(other, &note);
        }
        wait.floor().at_least(1.0)
    }

    /// Gives the gate that resources leave by, if it needs one.
    fn write_steady(&mut self, node: usize, lane: &Lane, links: &[usize], wait: &Expr) -> Option<String> {
        self.declare_actor(node, &lane.name, "delay", &format!(" by {wait}"));
        let (link, target, all) = (links[0], self.wiring.target(links[0]), Expr::word("all", 0.0));
        // The flow moves itself only if its target never pulls, and a rate of 0 would count as a delivery.
        let is_heard = self.wiring.has_triggers(target) && self.wiring.inputs[target].len() > 1
            || self.is_flash() && self.wiring.has_triggers(node);
        let is_pulled = self.wiring.pulls(target) && !self.wiring.always_acts(target);
        let needs_care = self.wiring.pulls(target)
            && (self.wiring.has_triggers(target) || self.diagram.nodes[target].takes_all);
        if links.len() == 1 && !is_heard && !is_pulled && !needs_care && self.is_open(link).is_none() {
            self.write_edge(link, &lane.name, &all, &self.inlet(link, lane.colours));
            return None;
        }
        let exit = self.declare_helper(node, "out", "gate");
        self.write_edge(link, &lane.name, &all, &exit);
        Some(exit)
    }

    /// A gate that takes an amount from a pool in the steps in which a test holds.
    fn write_exit(&mut self, node: usize, lane: &Lane, link: usize, amount: &Expr, test: &Expr) -> String {
        self.declare_actor(node, &lane.name, "pool", "");
        let exit = self.declare_helper(node, "out", "auto gate");
        self.write_edge(link, &lane.name, amount, &exit);
        self.write_condition(Slot::Control(node), test, &exit);
        exit
    }

    fn write_queue(&mut self, node: usize, lane: &Lane, link: usize, wait: &Expr) -> String {
        if wait.constant().is_none() {
            self.note_link(link, "the wait is read when a resource's turn comes");
        }
        let (queue, left) = (&lane.name, self.declare_helper(node, "wait", "timer"));
        let commands = [format!("require {queue} > 0 && {left} == 0"), format!("set {left} = {wait}")];
        let action = block(&format!("auto action {}", self.helper(node, "next")), &commands);
        self.model.write(Slot::Action(Stage::Clocks, node), action);
        self.write_exit(
            node,
            lane,
            link,
            &1.0.into(),
            &Expr::node(&left, 0.0).compare(Comparison::Equal, 1.0),
        )
    }

    /// What enters in one step is a batch, with a timer of its own.
    fn write_batches(&mut self, node: usize, lane: &Lane, link: usize, wait: &Expr) -> String {
        if wait.is_random() {
            self.note_link(link, "all that enters in one step waits for one draw");
        }
        if !std::mem::replace(&mut self.has_batches, true) {
            let members = ["inout pool size".into(), "inout timer self".into()];
            self.model.write(Slot::Definitions, block(BATCH, &members));
        }
        let (batches, due) = (self.helper(node, "batches"), self.helper(node, "due"));
        self.model.write(Slot::Node(node), format!("pool {batches} of {BATCH}"));
        self.model
            .write(Slot::Node(node), format!("let {due} = sum(if({batches}.self == 1, {batches}.size, 0))"));
        let (fresh, batch) = (self.names.local("arrived"), self.names.local("batch"));
        let commands = [
            format!("let {fresh} = {} - sum({batches}.size)", lane.name),
            format!("require {fresh} > 0"),
            format!("new {batch} in {batches}"),
            arrow("source", &Expr::word(&fresh, 0.0), &format!("{batch}.size")),
            format!("set {batch}.self = {wait}"),
        ];
        let action = block(&format!("auto action {}", self.helper(node, "enter")), &commands);
        self.model.write(Slot::Action(Stage::Clocks, node), action);
        let due = Expr::node(&due, 0.0);
        self.write_exit(node, lane, link, &due, &due.clone().compare(Comparison::Greater, 0.0))
    }
}
