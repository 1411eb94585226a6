//! Labelled transition systems, and the algorithms on them that know nothing of models.

mod components;
mod partition;
mod reduce;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::Range;

pub use components::Components;
use micromach_explore::Limit;
pub use partition::Partition;
pub use reduce::Quotient;
use rustc_hash::{FxHashMap, FxHashSet};

pub type State = u32;
pub type Label = u32;

/// The label of what cannot be seen, in the systems that have any.
pub const SILENT: Label = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub label: Label,
    pub target: State,
}

/// States numbered from 0, each with its edges side by side in one list.
#[derive(Clone, Debug)]
pub struct Lts {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Default for Lts {
    fn default() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }
}

impl Lts {
    /// Adds the next state.
    pub fn push(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.edges.extend(edges);
        self.starts.push(self.edges.len() as u32);
    }

    /// A system of edges that come in any order, each with its origin. A state's keep their order.
    pub fn gather(states: usize, edges: impl Iterator<Item = (State, Edge)> + Clone) -> Self {
        let mut starts = vec![0; states + 2];
        edges.clone().for_each(|(origin, _)| starts[origin as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut placed = vec![Edge { label: 0, target: 0 }; starts[states + 1] as usize];
        for (origin, edge) in edges {
            let next = &mut starts[origin as usize + 1];
            placed[*next as usize] = edge;
            *next += 1;
        }
        starts.pop();
        Self { starts, edges: placed }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    pub fn states(&self) -> Range<State> {
        0..self.len() as State
    }

    /// The numbers of a state's edges, among those of all states.
    pub fn numbers(&self, state: State) -> Range<u32> {
        self.starts[state as usize]..self.starts[state as usize + 1]
    }

    pub fn edge(&self, number: u32) -> Edge {
        self.edges[number as usize]
    }

    pub fn edges(&self, state: State) -> &[Edge] {
        let numbers = self.numbers(state);
        &self.edges[numbers.start as usize..numbers.end as usize]
    }

    /// Where a state's edges with this label lead.
    pub fn targets(&self, state: State, label: Label) -> impl Iterator<Item = State> {
        self.edges(state).iter().filter(move |edge| edge.label == label).map(|edge| edge.target)
    }

    pub fn all_edges(&self) -> impl Iterator<Item = (State, Edge)> + Clone {
        self.states().flat_map(|state| self.edges(state).iter().map(move |&edge| (state, edge)))
    }

    pub fn reversed(&self) -> Self {
        let turned = |(origin, edge): (State, Edge)| (edge.target, Edge { target: origin, ..edge });
        Self::gather(self.len(), self.all_edges().map(turned))
    }

    /// The same system with each state's edges in order, and none twice.
    pub fn sorted(&self) -> Self {
        let (mut sorted, mut edges) = (Self::default(), Vec::new());
        for state in self.states() {
            edges.extend_from_slice(self.edges(state));
            sort_set(&mut edges);
            sorted.push(edges.drain(..));
        }
        sorted
    }

    /// The states that silent edges lead to from these, which are among them. They are sorted.
    pub fn closure(&self, mut states: Vec<State>) -> Vec<State> {
        sort_set(&mut states);
        let mut open: Vec<_> = states.iter().flat_map(|&state| self.targets(state, SILENT)).collect();
        if !open.is_empty() {
            let mut seen: FxHashSet<_> = states.iter().copied().collect();
            while let Some(state) = open.pop() {
                if seen.insert(state) {
                    states.push(state);
                    open.extend(self.targets(state, SILENT));
                }
            }
            states.sort_unstable();
        }
        states
    }

    /// For each label on the edges of these states, in order, all the states that it leads to. If
    /// `weak`, silent edges have no entry of their own and are followed after the others.
    pub fn after(&self, states: &[State], weak: bool) -> Vec<(Label, Vec<State>)> {
        let edges = states.iter().flat_map(|&state| self.edges(state));
        let mut edges: Vec<_> = edges.filter(|edge| !weak || edge.label != SILENT).copied().collect();
        sort_set(&mut edges);
        let entry = |run: &[Edge]| {
            let targets = run.iter().map(|edge| edge.target).collect();
            (run[0].label, if weak { self.closure(targets) } else { targets })
        };
        edges.chunk_by(|a, b| a.label == b.label).map(entry).collect()
    }

    /// All that a state can do with any silent edges before and after, staying put included. It is sorted.
    pub fn weak_edges(&self, state: State) -> Vec<Edge> {
        let before = self.closure(vec![state]);
        let after = self.after(&before, true);
        let spread = |(label, targets): (Label, Vec<State>)| {
            targets.into_iter().map(move |target| Edge { label, target })
        };
        std::iter::once((SILENT, before)).chain(after).flat_map(spread).collect()
    }
}

pub fn sort_set<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
}

/// The fewest steps from `start` to a goal, each as the number that `next` gave it, and that goal.
pub fn shortest_path<Node: Copy + Eq + Hash, Steps: Iterator<Item = (u32, Node)>>(
    start: Node,
    next: impl Fn(Node) -> Steps,
    is_goal: impl Fn(Node) -> bool,
) -> Option<(Vec<u32>, Node)> {
    let (mut reached_by, mut open) = (FxHashMap::from_iter([(start, None)]), VecDeque::from([start]));
    while let Some(node) = open.pop_front() {
        if is_goal(node) {
            let back = std::iter::successors(reached_by[&node], |(_, before)| reached_by[before]);
            let mut steps: Vec<u32> = back.map(|(step, _)| step).collect();
            steps.reverse();
            return Some((steps, node));
        }
        for (step, target) in next(node) {
            if let Entry::Vacant(entry) = reached_by.entry(target) {
                entry.insert(Some((step, node)));
                open.push_back(target);
            }
        }
    }
    None
}

/// Things numbered in the order in which they were first met.
pub type Numbering<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;

pub fn number<T: Hash + Eq>(numbering: &mut Numbering<T>, item: T) -> u32 {
    numbering.insert_full(item).0 as u32
}

/// The bytes that an algorithm may take, if it can outgrow its graph.
#[derive(Clone, Copy, Debug)]
pub struct Budget(u64);

impl Budget {
    /// With more, the numbers of edges could outgrow their 32 bits.
    const MOST: u64 = 16 << 30;

    pub fn new(bytes: u64) -> Self {
        Self(bytes.min(Self::MOST))
    }

    pub fn bytes(self) -> u64 {
        self.0
    }

    pub fn at_most(self, bytes: u64) -> Self {
        Self(self.0.min(bytes))
    }

    pub fn admit(self, bytes: usize) -> Result<(), Limit> {
        if bytes as u64 <= self.0 { Ok(()) } else { Err(Limit::Memory) }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.admit(bytes).map(|()| self.0 -= bytes as u64)
    }
}
