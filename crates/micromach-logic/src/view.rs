//! The smallest graph with the same series of observed values as a model's.
//!
//! As in Gnesi and Mazzanti's UMC, it also keeps where play can end and where it can stay for ever.

use std::collections::{BTreeMap, BTreeSet};

use micromach_explore::{Limit, Undecided};
use rustc_hash::FxHashMap;

use crate::Behaviour;
use crate::graph::{Components, Edge, Label, Lts, Numbering, Quotient, SILENT, State, number};

/// What a model's observed values can do. Every path of it is a play, and every play a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    /// Play starts in the first.
    pub stages: Vec<Stage>,
    /// The changes from stage to stage.
    pub changes: Vec<Change>,
}

/// A stretch of play in which the observed values stay the same.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stage {
    /// "gold = 3" for each expression.
    pub values: Vec<String>,
    /// The `end`s that some play reaches here.
    pub ends: Vec<String>,
    /// Whether some play stays here for ever without an `end`.
    pub can_stay: bool,
}

/// A change of the observed values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The index of the stage that it leaves.
    pub from: usize,
    /// The index of the stage that it enters.
    pub to: usize,
    /// The actions in whose step it can happen, sorted.
    pub actions: Vec<String>,
}

/// The meaning of a label. What a state says of itself is an edge that loops.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Sight {
    Nothing,
    /// A change to this row of values, with the label that it has in the graph.
    Change(u32, Label),
    /// All such changes as one.
    ChangesTo(u32),
    Has(u32),
    Ends(String),
    Stays,
}

struct Viewer<'a> {
    behaviour: &'a Behaviour,
    sights: Numbering<Sight>,
}

impl Behaviour {
    /// Hides the transitions that change no observed value, and minimises the rest.
    ///
    /// # Errors
    /// The limit on memory.
    pub fn view(&self) -> Result<View, Undecided> {
        let viewer = Viewer { behaviour: self, sights: Numbering::from_iter([Sight::Nothing]) };
        viewer.view().map_err(|limit| self.space.undecided(limit))
    }
}

impl Viewer<'_> {
    fn view(mut self) -> Result<View, Limit> {
        let budget = self.behaviour.space.budget();
        let hidden = self.hidden();
        let reduced = Quotient::weak(&self.marked(hidden)?, budget)?;
        let (deterministic, causes) = self.determinise(&reduced)?;
        let minimal = Quotient::strong(&deterministic, budget)?;

        // The sets come nearest first, and so will the stages.
        let order: Numbering<_> = deterministic.states().map(|set| minimal.class(set)).collect();
        let stages = order.iter().map(|&class| self.stage(minimal.lts.edges(class))).collect();
        let stage_of = |set: State| order.get_index_of(&minimal.class(set)).unwrap_or_default();
        let mut changes = BTreeMap::<_, BTreeSet<Label>>::new();
        for (set, cause) in causes.all_edges() {
            changes.entry((stage_of(set), stage_of(cause.target))).or_default().insert(cause.label);
        }
        let change = |((from, to), labels): (_, BTreeSet<Label>)| {
            let actions: BTreeSet<_> =
                labels.into_iter().map(|label| self.behaviour.space.action(label)).collect();
            Change { from, to, actions: actions.into_iter().collect() }
        };
        Ok(View { stages, changes: changes.into_iter().map(change).collect() })
    }

    /// The graph, labelled only by the changes of values.
    fn hidden(&mut self) -> Lts {
        let (Behaviour { space, values, .. }, mut hidden) = (self.behaviour, Lts::default());
        for state in space.lts.states() {
            hidden.push(space.lts.edges(state).iter().map(|&edge| match values.of[edge.target as usize] {
                same if same == values.of[state as usize] => Edge { label: SILENT, ..edge },
                other => Edge { label: number(&mut self.sights, Sight::Change(other, edge.label)), ..edge },
            }));
        }
        hidden
    }

    /// The same with what each state says of itself.
    fn marked(&mut self, hidden: Lts) -> Result<Lts, Limit> {
        let (cycles, mut marked) = (Components::new(&hidden, |edge| edge.label == SILENT), Lts::default());
        let graph = &self.behaviour.space.graph;
        let mut ends = FxHashMap::default();
        graph.visit(graph.states().filter(|&state| graph.is_final(state)), |state, world| {
            ends.extend(
                world.ended().map(|end| (state.0, number(&mut self.sights, Sight::Ends(end.path())))),
            );
        })?;
        let stays = number(&mut self.sights, Sight::Stays);
        for state in hidden.states() {
            let has = number(&mut self.sights, Sight::Has(self.behaviour.values.of[state as usize]));
            let fate = ends.get(&state).copied().or(cycles.is_on_a_cycle(state).then_some(stays));
            let marks = std::iter::once(has).chain(fate).map(|label| Edge { label, target: state });
            marked.push(hidden.edges(state).iter().copied().chain(marks));
        }
        Ok(marked)
    }

    /// A system with a state for each set of classes that some series of values leads to, and its
    /// changes once more under each of the labels that they have in the graph.
    fn determinise(&mut self, reduced: &Quotient) -> Result<(Lts, Lts), Limit> {
        let mut sets = Numbering::from_iter([reduced.lts.closure(vec![reduced.class(0)])]);
        let (mut lts, mut causes, mut budget) =
            (Lts::default(), Lts::default(), self.behaviour.space.budget());
        while let Some(set) = sets.get_index(lts.len()) {
            let (mut edges, mut caused) = (Vec::new(), Vec::new());
            let mut changes = BTreeMap::<u32, (Vec<State>, Vec<Label>)>::new();
            for (label, targets) in reduced.lts.after(set, false) {
                match self.sights[label as usize] {
                    Sight::Nothing => {}
                    Sight::Change(row, cause) => {
                        let change = changes.entry(row).or_default();
                        change.0.extend(targets);
                        change.1.push(cause);
                    }
                    _ => edges.push(Edge { label, target: lts.len() as State }),
                }
            }
            budget.spend(160)?;
            for (row, (targets, labels)) in changes {
                let (next, count) = (reduced.lts.closure(targets), sets.len());
                let (bytes, target) = (size_of_val(&next[..]), number(&mut sets, next));
                budget.spend(40 * labels.len() + if sets.len() > count { bytes } else { 0 })?;
                edges.push(Edge { label: number(&mut self.sights, Sight::ChangesTo(row)), target });
                caused.extend(labels.into_iter().map(|label| Edge { label, target }));
            }
            lts.push(edges);
            causes.push(caused);
        }
        Ok((lts, causes))
    }

    fn stage(&self, edges: &[Edge]) -> Stage {
        let mut stage = Stage::default();
        for edge in edges {
            match &self.sights[edge.label as usize] {
                Sight::Has(row) => {
                    stage.values = self.behaviour.equations(&self.behaviour.values.rows[*row as usize])
                }
                Sight::Ends(name) => stage.ends.push(name.clone()),
                Sight::Stays => stage.can_stay = true,
                Sight::Nothing | Sight::Change(..) | Sight::ChangesTo(_) => {}
            }
        }
        stage
    }
}

impl View {
    /// A self-contained SVG file. Laying it out takes long beyond a few thousand stages and changes.
    pub fn svg(&self) -> String {
        let state = |(index, stage): (usize, &Stage)| {
            let mut lines = stage.values.clone();
            lines.extend(stage.ends.iter().map(|end| format!("can end: {end}")));
            lines.extend(stage.can_stay.then(|| "can stay for ever".into()));
            micromach_diagram::State {
                label: lines.join("\n"),
                is_first: index == 0,
                is_final: !stage.ends.is_empty(),
            }
        };
        let transition = |Change { from, to, actions }: &Change| {
            let label = if *actions == ["wait"] { String::new() } else { actions.join(", ") };
            micromach_diagram::Transition { from: *from, to: *to, label }
        };
        let states: Vec<_> = self.stages.iter().enumerate().map(state).collect();
        micromach_diagram::digraph_svg(&states, &self.changes.iter().map(transition).collect::<Vec<_>>())
    }
}
