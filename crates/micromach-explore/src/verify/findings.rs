//! What never happens, or always does, in the states that a search has been through.

use std::fmt;

use micromach::Program;
use micromach::tooling::graph::{FlowId, Graph, IdVec, NodeId, Span, TriggerId};
use micromach::tooling::model::{self, ActorId, Compiled};
use micromach::tooling::number::Real;
use micromach::tooling::reading::{Row, State};
use micromach::tooling::reference::{Mover, Observer, Turn};
use micromach::tooling::text;

use crate::step::Witness;

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingKind {
    /// A node that could act has flows to work, and never moves anything.
    Starvation,
    /// A flow never carries anything.
    Drought,
    /// A trigger never fires.
    Inactivity,
    /// An `any` node always gets the full rate on every flow.
    Abundance,
    /// An action that could be run never succeeds.
    Refusal,
}

/// A part of a model that is dead, or never short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// What was found.
    pub kind: FindingKind,
    /// The node's path, or the edge between the paths of its ends.
    pub subject: String,
    /// Where that is declared.
    pub span: Span,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Starvation => "starvation",
            Self::Drought => "drought",
            Self::Inactivity => "inactivity",
            Self::Abundance => "abundance",
            Self::Refusal => "refusal",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let predicate = match self.kind {
            FindingKind::Starvation => "never moves anything",
            FindingKind::Drought => "never carries anything",
            FindingKind::Inactivity => "never fires",
            FindingKind::Abundance => "always moves its full rates",
            FindingKind::Refusal => "never succeeds",
        };
        write!(out, "{}: `{}` {predicate}", self.kind, self.subject)
    }
}

const NEVER: u32 = u32::MAX;

/// The first state in which each thing was seen to happen. Workers run ahead of a search, so it
/// takes the numbers to tell what happened before it stopped.
#[derive(Debug)]
pub(super) struct Sightings {
    /// The state being expanded.
    pub(super) state: u32,
    moved: IdVec<ActorId, u32>,
    fell_short: IdVec<ActorId, u32>,
    carried: IdVec<FlowId, u32>,
    fired: IdVec<TriggerId, u32>,
    succeeded: IdVec<NodeId, u32>,
}

impl Sightings {
    pub(super) fn new(model: &Compiled) -> Self {
        let (actors, graph) = (model.wiring.actors.map(|_| NEVER), &model.graph);
        let (carried, fired) = (graph.flows.map(|_| NEVER), graph.triggers.map(|_| NEVER));
        Self {
            state: 0,
            moved: actors.clone(),
            fell_short: actors,
            carried,
            fired,
            succeeded: graph.nodes.map(|_| NEVER),
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        let merge =
            |own: &mut [u32], other: &[u32]| own.iter_mut().zip(other).for_each(|(a, &b)| *a = b.min(*a));
        merge(&mut self.moved, &other.moved);
        merge(&mut self.fell_short, &other.fell_short);
        merge(&mut self.carried, &other.carried);
        merge(&mut self.fired, &other.fired);
        merge(&mut self.succeeded, &other.succeeded);
    }

    /// What holds of the first `states` states, by kind and then in the order of the text.
    pub(super) fn findings(&self, program: &Program, states: u32) -> Vec<Finding> {
        let Compiled { graph, wiring, .. } = model::compiled(program);
        let (could_act, mut findings) = (graph.could_ever_act(), Vec::new());
        // The drain of a timer has no name, and is no part of the text.
        let is_named = |node: NodeId| !graph.nodes[node].name.is_empty();
        for (id, node) in graph.nodes.entries().filter(|&(id, _)| could_act[id] && is_named(id)) {
            let actor = wiring.actor_of[id];
            let mut halves = [Some(actor), wiring.actors[actor].delivery].into_iter().flatten();
            let kind = if node.action.is_some() && self.succeeded[id] >= states {
                FindingKind::Refusal
            } else if halves.clone().all(|half| wiring.turn[half].is_empty()) {
                continue;
            } else if halves.all(|half| self.moved[half] >= states) {
                FindingKind::Starvation
            } else if !node.all && self.fell_short[actor] >= states {
                FindingKind::Abundance
            } else {
                continue;
            };
            findings.push(Finding { kind, subject: graph.node_path(id), span: node.span });
        }
        for (_, flow) in
            graph.flows.entries().filter(|&(id, it)| self.carried[id] >= states && is_named(it.target))
        {
            let rate: Vec<_> = text::slice(program, flow.rate_span).split_whitespace().collect();
            let subject = edge(graph, flow.origin, &format!("-{}->", rate.join(" ")), flow.target);
            findings.push(Finding { kind: FindingKind::Drought, subject, span: flow.span });
        }
        for (_, trigger) in graph.triggers.entries().filter(|&(id, _)| self.fired[id] >= states) {
            let subject = edge(graph, trigger.origin, ".*.>", trigger.target);
            findings.push(Finding { kind: FindingKind::Inactivity, subject, span: trigger.span });
        }
        findings.sort_by_key(|finding| (finding.kind, finding.span));
        findings
    }
}

fn edge(graph: &Graph, origin: NodeId, arrow: &str, target: NodeId) -> String {
    format!("{} {arrow} {}", graph.node_path(origin), graph.node_path(target))
}

impl Observer for Sightings {
    #[inline]
    fn moved(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, _: u64) {
        self.carried[flow] = self.carried[flow].min(self.state);
    }

    fn moved_real(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, _: Real) {
        self.carried[flow] = self.carried[flow].min(self.state);
    }

    fn action_succeeded(&mut self, _: &State, node: NodeId, _: Row) {
        self.succeeded[node] = self.succeeded[node].min(self.state);
    }

    #[inline]
    fn turn_taken(&mut self, _: &State, turn: Turn, moved_any: bool, full: bool) {
        let Mover::Actor(actor) = turn.mover else { return };
        if moved_any {
            self.moved[actor] = self.moved[actor].min(self.state);
        }
        if !full {
            self.fell_short[actor] = self.fell_short[actor].min(self.state);
        }
    }

    #[inline]
    fn triggered(&mut self, _: &State, trigger: TriggerId, _: Row) {
        self.fired[trigger] = self.fired[trigger].min(self.state);
    }
}

impl Witness for Sightings {}
