//! What is connected to what, and which nodes can ever act. What can do nothing is left out with a note.

use std::collections::HashMap;

use super::roles::Role;
use crate::diagram::{Activation, Diagram, End, Kind, Link, Tool};
use crate::label::{Reader, Share};
use crate::model::{Model, Slot};
use crate::script;

/// How many connections may stand on each other, as a modifier on a modifier does.
const MOST_STACKED: usize = 4;

pub struct Wiring<'a> {
    pub diagram: &'a Diagram,
    pub labels: Reader<'a>,
    /// By link. A link's notes go to its slot.
    pub roles: Vec<Role>,
    pub slots: Vec<Slot>,
    /// By node: its flows, and the state connections that start at it.
    pub inputs: Vec<Vec<usize>>,
    pub outputs: Vec<Vec<usize>>,
    pub signals: Vec<Vec<usize>>,
    pub can_act: Vec<bool>,
    /// For a passive gate, the nodes that pull through it.
    pub leaders: Vec<Vec<usize>>,
    /// The nodes of each caption, as scripts name them.
    pub captions: HashMap<&'a str, usize>,
    state_links: HashMap<End, Vec<usize>>,
    facts: HashMap<End, Facts>,
}

/// What the state connections make of a node or link.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub is_triggered: bool,
    pub is_guarded: bool,
    pub is_read: bool,
    pub has_triggers: bool,
}

impl<'a> Wiring<'a> {
    pub fn of(diagram: &'a Diagram, names: &[String], model: &mut Model) -> Self {
        let by_node = || vec![Vec::new(); diagram.nodes.len()];
        let mut wiring = Self {
            diagram,
            labels: Reader::new(diagram),
            roles: vec![Role::LeftOut; diagram.links.len()],
            slots: vec![Slot::LeftOut; diagram.links.len()],
            inputs: by_node(),
            outputs: by_node(),
            signals: by_node(),
            can_act: Vec::new(),
            leaders: by_node(),
            captions: diagram
                .nodes
                .iter()
                .enumerate()
                .rev()
                .map(|(index, it)| (&*it.caption, index))
                .collect(),
            state_links: HashMap::new(),
            facts: HashMap::new(),
        };
        // What a connection can do depends on the one that it ends at.
        let mut links: Vec<_> = (0..diagram.links.len()).map(|link| (height(diagram, link), link)).collect();
        links.sort_unstable();
        for (height, link) in links {
            let role = if height < MOST_STACKED {
                wiring.role(link)
            } else {
                Err("it hangs on too many others".into())
            };
            match role {
                Ok(role) => wiring.connect(link, role),
                Err(reason) => wiring.leave_out(link, &reason, names, model),
            }
            model.quote(wiring.slots[link], "Caption", &diagram.links[link].caption);
            for note in std::mem::take(&mut wiring.labels.notes) {
                model.note(wiring.slots[link], &note);
            }
        }
        wiring.find_actors(model);
        wiring
    }

    pub fn kind(&self, node: usize) -> &'a Kind {
        &self.diagram.nodes[node].kind
    }

    fn connect(&mut self, index: usize, role: Role) {
        let (link, origin) = (&self.diagram.links[index], self.origin(index));
        self.slots[index] = match (&role, link.to) {
            (Role::Flow(_) | Role::Wait(_) | Role::Share(_), _) => Slot::Flow(index),
            (Role::Trigger { .. } | Role::ReverseTrigger, _) => Slot::Control(origin),
            (_, End::Link(other)) => self.slots[other],
            (Role::Activator(_), End::Node(node)) if !matches!(self.kind(node), Kind::End) => {
                Slot::Control(node)
            }
            _ => self.slot_of(self.target(index)),
        };
        if link.is_flow {
            let target = self.target(index);
            self.outputs[origin].push(index);
            self.inputs[target].push(index);
            if !matches!(role, Role::Flow(_)) && !matches!(&*link.interval, "" | "0" | "1") {
                let interval = &link.interval;
                self.labels
                    .notes
                    .push(format!("its interval of `{interval}` is left out, as nothing works this flow"));
            }
        } else {
            let is_trigger = matches!(role, Role::Trigger { .. });
            let fires = is_trigger || matches!(role, Role::ReverseTrigger | Role::Share(_));
            self.signals[origin].push(index);
            self.state_links.entry(link.to).or_default().push(index);
            let facts = self.facts.entry(link.to).or_default();
            facts.is_triggered |= fires;
            facts.is_guarded |= matches!(role, Role::Activator(_));
            let facts = self.facts.entry(link.from).or_default();
            facts.has_triggers |= is_trigger;
            facts.is_read |= !fires;
        }
        self.roles[index] = role;
    }

    fn slot_of(&self, node: usize) -> Slot {
        if matches!(self.kind(node), Kind::End) { Slot::End(node) } else { Slot::Node(node) }
    }

    fn leave_out(&mut self, index: usize, reason: &str, names: &[String], model: &mut Model) {
        let Link { is_flow, from, to, label, .. } = &self.diagram.links[index];
        let [origin, target] = [from, to].map(|end| match *end {
            End::Node(node) => format!("`{}`", names[node]),
            End::Link(_) => "a connection".into(),
            End::Decoration(what) => format!("the {}", what.to_lowercase()),
            End::Loose => "nowhere".into(),
        });
        let kind = if *is_flow { "flow" } else { "state connection" };
        let label = if label.is_empty() { String::new() } else { format!(" `{label}`") };
        self.slots[index] = from.node().or(to.node()).map_or(Slot::LeftOut, |node| self.slot_of(node));
        model.note(
            self.slots[index],
            &format!("the {kind}{label} from {origin} to {target} is left out: {reason}"),
        );
    }

    fn find_actors(&mut self, model: &mut Model) {
        let nodes = self.diagram.nodes.iter().enumerate();
        let is_asked = |node| self.facts(End::Node(node)).is_triggered;
        self.can_act =
            nodes.map(|(node, it)| it.activation != Activation::Passive || is_asked(node)).collect();
        for node in &self.diagram.nodes {
            let Kind::Player { script } = &node.kind else { continue };
            for caption in script::lines(script).flat_map(|line| line.arguments) {
                self.captions.get(caption).into_iter().for_each(|&named| self.can_act[named] = true);
            }
        }
        let is_idle_gate = |&node: &usize| {
            let inputs = &self.inputs[node];
            let is_idle =
                !self.can_act[node] && !inputs.is_empty() && !inputs.iter().any(|&it| self.is_pushed(it));
            self.diagram.tool == Tool::Io && matches!(self.kind(node), Kind::Gate { .. }) && is_idle
        };
        let gates: Vec<_> = (0..self.can_act.len()).filter(is_idle_gate).collect();
        for &gate in &gates {
            let targets = self.outputs[gate].iter().map(|&link| self.target(link));
            self.leaders[gate] = targets.filter(|&target| self.pulls(target)).collect();
        }
        for gate in gates.into_iter().filter(|&gate| !self.leaders[gate].is_empty()) {
            self.can_act[gate] = true;
            model.note(
                Slot::Node(gate),
                "it pulls whenever it is pulled from, as seems to be so in machinations.io",
            );
        }
    }

    /// Of a link that is not left out.
    pub fn origin(&self, link: usize) -> usize {
        self.diagram.links[link].from.node().expect("only links from nodes are connected")
    }

    /// Of a flow, or another link that ends at a node.
    pub fn target(&self, link: usize) -> usize {
        self.diagram.links[link].to.node().expect("only flows between nodes are connected")
    }

    /// The state connections that end there.
    pub fn on(&self, end: End) -> &[usize] {
        self.state_links.get(&end).map_or(&[], Vec::as_slice)
    }

    pub fn facts(&self, end: End) -> Facts {
        self.facts.get(&end).copied().unwrap_or_default()
    }

    pub fn has_triggers(&self, node: usize) -> bool {
        self.facts(End::Node(node)).has_triggers
    }

    /// Whether it fires triggers when its inputs have arrived.
    pub fn hears_inputs(&self, node: usize) -> bool {
        let hears = match self.kind(node) {
            Kind::Pool { .. } | Kind::Drain => true,
            Kind::Delay { .. } => self.diagram.tool == Tool::Io,
            _ => false,
        };
        hears && self.has_triggers(node)
    }

    pub fn pushes(&self, node: usize) -> bool {
        let is_pusher = match self.kind(node) {
            Kind::Pool { .. } => self.diagram.nodes[node].pushes || self.inputs[node].is_empty(),
            kind => matches!(kind, Kind::Source),
        };
        is_pusher && self.can_act[node]
    }

    pub fn pulls(&self, node: usize) -> bool {
        self.can_act[node] && !self.pushes(node)
    }

    pub fn always_acts(&self, node: usize) -> bool {
        self.diagram.nodes[node].activation == Activation::Automatic
            && !self.facts(End::Node(node)).is_guarded
    }

    /// Whether a flow can move without its target's doing.
    pub fn is_pushed(&self, link: usize) -> bool {
        let origin = self.origin(link);
        !self.kind(origin).is_store() || self.pushes(origin) || self.facts(End::Link(link)).is_triggered
    }

    pub fn is_pulled(&self, link: usize) -> bool {
        self.kind(self.origin(link)).is_store() && self.pulls(self.target(link))
    }

    /// Whether it refuses what it has no room for.
    pub fn is_bounded(&self, node: usize) -> bool {
        matches!(self.kind(node), Kind::Pool { capacity: Some(_), overflows: false, .. })
    }

    /// A gate's flows, and the triggers that it chooses as it does those.
    pub fn shares(&self, gate: usize) -> Vec<(usize, Share)> {
        let share = |&link: &usize| {
            if let Role::Share(it) = &self.roles[link] { Some((link, it.clone())) } else { None }
        };
        let mut shares: Vec<_> =
            self.outputs[gate].iter().chain(&self.signals[gate]).filter_map(share).collect();
        shares.sort_by_key(|&(link, _)| link);
        shares
    }
}

/// How many connections lie between a link and a node, up to the most that may.
fn height(diagram: &Diagram, link: usize) -> usize {
    let below =
        |&link: &usize| if let End::Link(other) = diagram.links[link].to { Some(other) } else { None };
    std::iter::successors(below(&link), below).take(MOST_STACKED).count()
}
