//! Finds the colours that each node can hold, and where they must be told apart.

use super::roles::Role;
use super::wiring::Wiring;
use crate::diagram::{End, Kind};
use crate::model::{Model, Slot};

/// Some colours, with a bit for each.
pub type Set = u16;

pub struct Colours {
    names: Vec<String>,
    /// By node.
    own: Vec<Set>,
    held: Vec<Set>,
    are_told_apart: Vec<bool>,
    /// By link.
    filters: Vec<Set>,
}

impl Colours {
    pub fn of(wiring: &Wiring<'_>, model: &mut Model) -> Self {
        let (nodes, links) = (&wiring.diagram.nodes, &wiring.diagram.links);
        let filters = |&link: &usize| links[link].filters && !matches!(wiring.roles[link], Role::LeftOut);
        let mut colours = Self {
            names: Vec::new(),
            own: vec![1; nodes.len()],
            held: vec![0; nodes.len()],
            are_told_apart: vec![false; nodes.len()],
            filters: vec![Set::MAX; links.len()],
        };
        let filtering: Vec<_> = (0..links.len()).filter(filters).collect();
        if filtering.is_empty() {
            return colours;
        }
        for (index, node) in nodes.iter().enumerate() {
            colours.own[index] = colours.set(&node.colour, model);
        }
        for &link in &filtering {
            colours.filters[link] = colours.set(&links[link].colour, model);
        }
        colours.spread(wiring);
        colours.tell_apart(wiring, filtering.into_iter().map(|link| wiring.origin(link)).collect());
        colours
    }

    fn set(&mut self, name: &str, model: &mut Model) -> Set {
        if let Some(place) = self.names.iter().position(|it| it == name) {
            return 1 << place;
        }
        if self.names.len() < Set::BITS as usize {
            self.names.push(name.into());
        } else {
            model.note(Slot::Head, &format!("there are too many colours, so `{name}` counts as another"));
        }
        1 << (self.names.len() - 1)
    }

    fn spread(&mut self, wiring: &Wiring<'_>) {
        for (index, node) in wiring.diagram.nodes.iter().enumerate() {
            let is_changed =
                |&link: &usize| matches!(wiring.roles[link], Role::Modifier(_) | Role::Overwrite);
            let has_own = match node.kind {
                Kind::Pool { start, .. } => {
                    start != 0.0 || wiring.on(End::Node(index)).iter().any(is_changed)
                }
                Kind::Gate { .. } => wiring.inputs[index].is_empty(),
                _ => false,
            };
            self.held[index] = if has_own { self.own[index] } else { 0 };
        }
        let mut changed: Vec<_> = (0..self.held.len()).collect();
        while let Some(origin) = changed.pop() {
            for &link in &wiring.outputs[origin] {
                let carried = match wiring.diagram.nodes[origin].kind.keeps_colours() {
                    true => self.held[origin] & self.filters[link],
                    false => self.made(origin, link),
                };
                let target = wiring.target(link);
                if carried & !self.held[target] != 0 {
                    self.held[target] |= carried;
                    changed.push(target);
                }
            }
        }
    }

    /// Colours matter at a filter's origin, and all the way that they have come to it.
    fn tell_apart(&mut self, wiring: &Wiring<'_>, mut nodes: Vec<usize>) {
        while let Some(node) = nodes.pop() {
            if wiring.diagram.nodes[node].kind.keeps_colours() && !self.are_told_apart[node] {
                self.are_told_apart[node] = true;
                nodes.extend(wiring.inputs[node].iter().map(|&link| wiring.origin(link)));
            }
        }
    }

    /// What a source or a converter sends along a flow.
    pub fn made(&self, origin: usize, link: usize) -> Set {
        if self.filters[link] == Set::MAX { self.own[origin] } else { self.filters[link] }
    }

    pub fn own(&self, node: usize) -> Set {
        self.own[node]
    }

    /// A node that nothing reaches has no colours, and every filter lets that pass.
    pub fn passes(&self, link: usize, colours: Set) -> bool {
        colours == 0 || self.filters[link] & colours != 0
    }

    /// The parts into which a node is split, each with its colour's name. If there is one part, that is empty.
    pub fn parts(&self, node: usize) -> Vec<(Set, &str)> {
        let held = self.held[node];
        if !self.are_told_apart[node] || held.count_ones() < 2 {
            return vec![(held, "")];
        }
        let all = self.names.iter().enumerate().map(|(place, name)| (1 << place, &**name));
        all.filter(|(colour, _)| held & colour != 0).collect()
    }
}
