//! The state graph as a game. In each state the player makes a choice, and then the opponent and luck pick one of its edges.

use std::ops::Range;

use micromach::tooling::graph::NodeId;
use micromach_explore::{Action, Edge, Label, Region, StateGraph, StateId};

/// Whose move a label is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Player,
    /// The player waits, and the opponent moves or waits too.
    Waiting,
    /// Nodes of both sides, which never act in one step.
    Both,
}

pub(crate) struct Arena<'a> {
    pub(crate) region: &'a Region,
    progress: bool,
    sides: Vec<Side>,
    edges: Vec<Edge>,
    /// Where each choice's edges begin, and where the last one's end.
    first_edges: Vec<usize>,
    /// The same for each state's choices.
    first_choices: Vec<usize>,
}

impl<'a> Arena<'a> {
    /// With `progress`, an edge that changes nothing counts only where there is no other.
    pub(crate) fn new(region: &'a Region, opponent: &[NodeId], progress: bool) -> Self {
        let side = |Label { action, .. }: &Label| match action
            .members()
            .iter()
            .filter(|member| opponent.contains(&member.node))
            .count()
        {
            theirs if theirs == action.members().len() => Side::Waiting,
            0 => Side::Player,
            _ => Side::Both,
        };
        let sides = region.graph.labels().iter().map(side).collect();
        let mut arena =
            Self { region, progress, sides, edges: Vec::new(), first_edges: vec![0], first_choices: vec![0] };
        region.graph.states().for_each(|state| arena.add_state(state));
        arena
    }

    fn add_state(&mut self, state: StateId) {
        let side = |edge: &Edge| self.sides[edge.label.index()];
        let legal = self.region.graph.edges(state).iter().copied().filter(|edge| side(edge) != Side::Both);
        let drops_loops = self.progress && legal.clone().any(|edge| edge.target != state);
        let kept = legal.filter(|edge| !(drops_loops && edge.target == state));

        let first = self.edges.len();
        self.edges.extend(kept.clone().filter(|edge| side(edge) == Side::Waiting));
        self.edges.extend(kept.filter(|edge| side(edge) == Side::Player));
        let mut end = first;
        for choice in self.edges[first..].chunk_by(|a, b| a.label == b.label || side(b) == Side::Waiting) {
            end += choice.len();
            self.first_edges.push(end);
        }
        self.first_choices.push(self.first_edges.len() - 1);
    }

    pub(crate) fn graph(&self) -> &'a StateGraph {
        &self.region.graph
    }

    pub(crate) fn is_goal(&self, state: StateId) -> bool {
        self.graph().is_final(state)
    }

    pub(crate) fn is_unexplored(&self, state: StateId) -> bool {
        state >= self.region.frontier
    }

    /// Whether the rule of progress may hide here that an action, once refused, draws the same for ever.
    pub(crate) fn may_lock(&self, state: StateId) -> bool {
        self.progress && self.graph().refuses_a_draw(state)
    }

    pub(crate) fn choice_count(&self) -> usize {
        self.first_edges.len() - 1
    }

    /// The numbers of a state's choices. Waiting comes first.
    pub(crate) fn choices(&self, state: StateId) -> Range<usize> {
        self.first_choices[state.index()]..self.first_choices[state.index() + 1]
    }

    /// What can come of a choice: never nothing, and the edges of one action together.
    pub(crate) fn outcomes(&self, choice: usize) -> &[Edge] {
        &self.edges[self.first_edges[choice]..self.first_edges[choice + 1]]
    }

    /// What the player does in a choice.
    pub(crate) fn action(&self, choice: usize) -> Action {
        let label = self.outcomes(choice)[0].label;
        match self.sides[label.index()] {
            Side::Player => self.graph().label(label).action.clone(),
            _ => Action::WAIT,
        }
    }
}
