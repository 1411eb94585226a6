//! A model's state graph as a plain transition system, with the way back to its worlds.

use std::hash::Hash;

use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach::tooling::reading::Row;
use micromach::{Options, Program, World};
use micromach_explore::{Held, LabelId, Limit, Limits, Rules, Search, StateGraph, StateId, Trace, Undecided};

use crate::graph::{Budget, Edge, Label, Lts, Numbering, State};

/// How many values the description of a state or a step may have.
const MOST_SHOWN: usize = 24;

/// A play that shows why an answer is what it is.
#[derive(Clone, Debug)]
pub struct Play {
    /// What happens, from the first state on.
    pub trace: Trace,
    /// If it goes on for ever, the index of the transition that follows the last.
    pub loops_to: Option<usize>,
}

#[derive(Debug)]
pub struct Space {
    pub graph: StateGraph,
    /// The same states, edges and labels.
    pub lts: Lts,
    pub rules: Rules,
    pub limits: Limits,
    /// Why the search stopped early, if it did. The states that it had not got to have no edges.
    pub cut: Option<Undecided>,
}

/// The states, grouped by what was read in them.
#[derive(Debug)]
pub struct Readings<T> {
    /// Each state's row.
    pub of: Vec<u32>,
    pub rows: Numbering<Vec<T>>,
}

impl<T> Readings<T> {
    pub fn at(&self, state: State) -> &[T] {
        &self.rows[self.of[state as usize] as usize]
    }
}

impl Space {
    /// All that the limits let a search reach.
    pub fn explore(program: &Program, search: &Search, noted: &[NodeId]) -> Result<Self, Undecided> {
        let world = World::new(program, Options::default()).map_err(Limit::from)?;
        // The edges are held twice.
        let halved = Limits { memory: Budget::new(search.limits.memory).bytes() / 2, ..search.limits };
        let (graph, cut) =
            StateGraph::build_part(&world, &Search { limits: halved, ..search.clone() }, noted)?;
        let mut lts = Lts::default();
        for state in graph.states() {
            lts.push(
                graph.edges(state).iter().map(|edge| Edge { label: edge.label.0, target: edge.target.0 }),
            );
        }
        Ok(Self { graph, lts, rules: search.rules, limits: search.limits, cut })
    }

    pub fn budget(&self) -> Budget {
        Budget::new(self.limits.memory)
    }

    /// Whether the search has not found what follows a state.
    pub fn is_unexplored(&self, state: State) -> bool {
        self.lts.edges(state).is_empty()
    }

    /// What to say when an algorithm on this graph reaches a limit.
    pub fn undecided(&self, limit: Limit) -> Undecided {
        if let Some(undecided) = Undecided::of_draws(&self.graph).filter(|_| limit == Limit::Draws) {
            return undecided;
        }
        let steps = self.graph.path_to(StateId(self.lts.len() as u32 - 1)).len() as u64;
        self.cut.clone().unwrap_or(Undecided { states: self.lts.len() as u64, steps, ..limit.into() })
    }

    pub fn read<T: Clone + Eq + Hash>(
        &self,
        mut read: impl FnMut(State, &World, &mut Vec<T>),
    ) -> Result<Readings<T>, Limit> {
        let (mut of, mut rows, mut row) =
            (Vec::with_capacity(self.lts.len()), Numbering::default(), Vec::new());
        let (mut budget, mut admitted) = (self.budget(), Ok(()));
        self.graph.visit(self.graph.states(), |state, world| {
            if admitted.is_ok() {
                row.clear();
                read(state.0, world, &mut row);
                of.push(rows.get_index_of(&row).unwrap_or_else(|| {
                    admitted = budget.spend(64 + size_of_val(&row[..]));
                    rows.insert_full(row.clone()).0
                }) as u32);
            }
        })?;
        admitted.map(|()| Readings { of, rows })
    }

    /// The name of a label's action.
    pub fn action(&self, label: Label) -> String {
        self.graph.label(LabelId(label)).action.name(self.graph.program()).to_string()
    }

    /// The play along the edges of these numbers.
    pub fn play(&self, path: &[u32], loops_to: Option<usize>) -> Result<Play, Limit> {
        let edge = |&number: &u32| {
            let Edge { label, target } = self.lts.edge(number);
            micromach_explore::Edge { label: LabelId(label), target: StateId(target) }
        };
        Ok(Play { trace: self.graph.trace(&path.iter().map(edge).collect::<Vec<_>>())?, loops_to })
    }

    /// "state 3 (gold 5, wood 2)", without what is 0.
    pub fn describe(&self, state: State) -> String {
        let held = self.values(state).into_iter().filter(|(_, value)| !value.is_nothing());
        let held = self.list(held.map(|(node, value)| (node, value.to_string())));
        format!("state {state} ({})", if held.is_empty() { "all is 0" } else { &held })
    }

    /// "to state 4 (gold 5 -> 3)".
    pub fn describe_change(&self, from: State, to: State) -> String {
        let changed = self.values(from).into_iter().zip(self.values(to)).filter(|(old, new)| old != new);
        match self.list(changed.map(|((node, old), (_, new))| (node, format!("{old} -> {new}")))) {
            _ if from == to => format!("staying in state {to}"),
            changes if changes.is_empty() => format!("to state {to}"),
            changes => format!("to state {to} ({changes})"),
        }
    }

    /// The values of what holds an amount outside spawned instances. There are none if memory runs out.
    fn values(&self, state: State) -> Vec<(NodeId, Held)> {
        let (program, mut values) = (self.graph.program(), Vec::new());
        let nodes = &model::compiled(program).graph.nodes;
        let shown = nodes.ids().filter(|&id| nodes[id].holds() && nodes[id].table == Row::TOP.table);
        let _ = self.graph.visit([StateId(state)], |_, world| {
            values.extend(shown.clone().map(|id| (id, Held::of(world, id))));
        });
        values
    }

    fn list(&self, mut items: impl Iterator<Item = (NodeId, String)>) -> String {
        let graph = &model::compiled(self.graph.program()).graph;
        let shown =
            items.by_ref().take(MOST_SHOWN).map(|(node, text)| format!("{} {text}", graph.node_path(node)));
        let mut shown: Vec<_> = shown.collect();
        shown.extend(items.next().map(|_| "…".into()));
        shown.join(", ")
    }
}
