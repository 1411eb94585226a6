//! Decides what each node becomes, and names the parts that other nodes' statements refer to.

use std::collections::{HashMap, HashSet};

use super::colours::{Colours, Set};
use super::wiring::Wiring;
use super::{order, shares};
use crate::diagram::{Activation, Diagram, End, Kind, Node};
use crate::names::{self, Names};

/// A node, or the part of it that holds one colour.
#[derive(Clone)]
pub struct Lane {
    pub colours: Set,
    pub name: String,
    /// Where flows into it end: itself, or a gate in front of it that fires its triggers.
    pub inlet: String,
}

pub struct Body {
    pub name: String,
    pub lanes: Vec<Lane>,
    /// What triggers and conditions point to.
    pub lead: String,
    /// If it must wait for a step, the pool in which its lead leaves a request.
    pub request: Option<String>,
    /// For a converter or gate that an action stands for, that action's turn among the others.
    pub turn: Option<usize>,
    /// An action that fires its triggers, as no edge brings what it gets.
    pub receipt: Option<String>,
    /// What its triggers start at.
    pub signals: Vec<String>,
    /// The actions that step an interactive register up and down.
    pub buttons: Vec<String>,
}

pub struct Plan {
    pub bodies: Vec<Body>,
    /// For an input of a converter, the pool that keeps what it has brought.
    pub holds: HashMap<usize, String>,
    /// For a flow that is triggered, the gate that pulls it then.
    pub pumps: HashMap<usize, String>,
    /// The flows that close a cycle of gates.
    pub loops: HashSet<usize>,
}

impl Plan {
    pub fn of(wiring: &Wiring<'_>, colours: &Colours, node_names: Vec<String>, names: &mut Names) -> Self {
        let nodes = &wiring.diagram.nodes;
        let is_action = |(index, node): (usize, &Node)| match node.kind {
            Kind::Gate { luck } => shares::needs_action(wiring, index, luck),
            _ => node.kind.converts() && wiring.inputs[index].iter().any(|&link| wiring.is_pushed(link)),
        };
        let are_actions: Vec<_> = nodes.iter().enumerate().map(is_action).collect();
        let downstream = |is_among: &dyn Fn(usize) -> bool| {
            order::depth_first((0..nodes.len()).filter(|&node| is_among(node)), |node| {
                let flows = wiring.outputs[node].iter().map(|&link| (link, wiring.target(link)));
                flows.filter(|&(_, target)| is_among(target)).collect()
            })
        };
        let gates = downstream(&|node| matches!(nodes[node].kind, Kind::Gate { .. }) && !are_actions[node]);
        let (holds, pumps) = Default::default();
        let mut plan = Self { bodies: Vec::new(), holds, pumps, loops: gates.closing_edges };
        for node in 0..nodes.len() {
            let body = plan.body(wiring, colours, node, &are_actions, &node_names, names);
            plan.bodies.push(body);
        }
        // A chain of them passes in one step, if each runs before those that it feeds.
        for (turn, node) in downstream(&|node| are_actions[node]).vertices.into_iter().rev().enumerate() {
            plan.bodies[node].turn = Some(turn);
        }
        plan
    }

    fn body(
        &mut self,
        wiring: &Wiring<'_>,
        colours: &Colours,
        node: usize,
        are_actions: &[bool],
        node_names: &[String],
        names: &mut Names,
    ) -> Body {
        let (name, kind, inputs) =
            (&node_names[node], &wiring.diagram.nodes[node].kind, &wiring.inputs[node]);
        let mut part = |whole: &str, job: &str| names.fresh(&format!("{whole}_{job}"));
        let hears = wiring.hears_inputs(node) && !inputs.is_empty();
        let is_told = matches!(inputs[..], [only] if hears && are_actions[wiring.origin(only)]);
        let receipt = is_told.then(|| part(name, "receives"));
        // Our triggers go by the flows that a node works, which for a pusher are its outputs.
        let is_watched = hears && !is_told && wiring.pushes(node);
        let lane = |(colours, colour): (Set, &str)| {
            let name = if colour.is_empty() { name.clone() } else { part(name, &names::stem(colour)) };
            Lane { colours, inlet: if is_watched { part(&name, "in") } else { name.clone() }, name }
        };
        let lanes: Vec<_> = colours.parts(node).into_iter().map(lane).collect();
        let mut lead = lanes[0].name.clone();
        if kind.converts() && are_actions[node] {
            let job = |link| hold_job(inputs, &node_names[wiring.origin(link)]);
            self.holds.extend(inputs.iter().map(|&link| (link, part(name, job(link)))));
            lead = self.holds[&inputs[0]].clone();
        } else if matches!(kind, Kind::End) {
            lead = part(name, "trigger");
        }
        let triggered =
            wiring.outputs[node].iter().filter(|&&link| wiring.facts(End::Link(link)).is_triggered);
        self.pumps.extend(triggered.map(|&link| (link, part(name, "flow"))));
        let signals =
            receipt.clone().map_or_else(|| lanes.iter().map(|it| it.inlet.clone()).collect(), |it| vec![it]);
        Body {
            name: name.clone(),
            lanes,
            lead,
            request: None,
            turn: None,
            receipt,
            signals,
            buttons: Vec::new(),
        }
    }

    /// Gives each of these nodes a lead of its own, which only asks for its turn.
    pub fn add_requests(&mut self, diagram: &Diagram, waiting: &HashSet<usize>, names: &mut Names) {
        for (node, body) in self.bodies.iter_mut().enumerate().filter(|(node, _)| waiting.contains(node)) {
            let job =
                if diagram.nodes[node].activation == Activation::Interactive { "click" } else { "call" };
            body.lead = names.fresh(&format!("{}_{job}", body.name));
            body.request = Some(names.fresh(&format!("{}_asked", body.name)));
        }
    }

    /// The lane of a node that these colours go into.
    pub fn lane(&self, node: usize, colours: Set) -> &Lane {
        let lanes = &self.bodies[node].lanes;
        lanes.iter().find(|lane| lane.colours & colours != 0).unwrap_or(&lanes[0])
    }
}

/// What the pool that keeps an input's payment is called, after its converter.
pub fn hold_job<'a>(inputs: &[usize], origin: &'a str) -> &'a str {
    if inputs.len() == 1 { "paid" } else { origin }
}
