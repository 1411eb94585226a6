//! Every state that can be reached, with labelled edges.

mod part;
pub(crate) mod region;

use std::collections::HashMap;
use std::sync::Arc;

use micromach::tooling::graph::NodeId;
use micromach::tooling::{drive, model, reading};
use micromach::{Program, World};

use crate::interner::{Interner, same};
use crate::search::{Batch, Collector, Store, Worker};
use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::trace::Tracer;
use crate::{Action, Label, Limit, Luck, Rules, Search, Trace, Undecided};

/// A state of a [`StateGraph`]. They are numbered from 0, the nearest to the first state first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub u32);

impl StateId {
    /// Where the search began.
    pub const FIRST: Self = Self(0);

    /// Its number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`StateGraph::labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LabelId(pub u32);

impl LabelId {
    /// Its number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// What happens.
    pub label: LabelId,
    /// Where it leads.
    pub target: StateId,
}

/// Every state that can follow a world. Assertions do not stop it, and every state has an edge.
#[derive(Debug)]
pub struct StateGraph {
    start: World,
    setting: Arc<Setting>,
    store: Store,
    edges: Edges,
}

impl StateGraph {
    /// Searches from `start`, without the activations that wait in it. Labels say which of the `noted` nodes acted.
    ///
    /// # Errors
    /// The limit that was reached.
    pub fn build(start: &World, search: &Search, noted: &[NodeId]) -> Result<Self, Undecided> {
        let (graph, undecided) = Self::explore(start, search, noted)?;
        undecided.map_or(Ok(graph), Err)
    }

    /// As much of the graph as the limits allow. Only its expanded states have edges.
    pub(crate) fn explore(
        start: &World,
        search: &Search,
        noted: &[NodeId],
    ) -> Result<(Self, Option<Undecided>), Limit> {
        let (setting, mut edges) = (Setting::new(start, search.limits, noted), Edges::default());
        let hire = || Ok(Labeller::new(Stepper::new(&setting, start)?, search.rules));
        let (reached, _) = search.run(&setting.packed(start), hire, &mut edges)?;
        let undecided = reached.undecided(&mut Stepper::new(&setting, start)?);
        let start = drive::bare_copy(start, start.options().memory_budget)?;
        Ok((Self { start, setting, store: reached.store, edges }, undecided))
    }

    pub(crate) fn is_expanded(&self, state: StateId) -> bool {
        state.index() < self.edges.ends.len()
    }

    /// A state, packed.
    pub(crate) fn words(&self, state: StateId) -> &[u64] {
        self.store.records.get(state.0)
    }

    /// A stepper that packs states as the graph does.
    pub(crate) fn stepper(&self) -> Result<Stepper, Limit> {
        Stepper::new(&self.setting, &self.start)
    }

    /// The program of its worlds.
    pub fn program(&self) -> &Program {
        self.start.program()
    }

    /// How many states it has.
    #[allow(clippy::len_without_is_empty, reason = "it always has its first state")]
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// How many edges it has.
    pub fn edge_count(&self) -> usize {
        self.edges.all.len()
    }

    /// Its states, in order.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone + use<> {
        (0..self.len() as u32).map(StateId)
    }

    /// The edges from a state, each once. Those of one action are together, with `wait` first.
    pub fn edges(&self, state: StateId) -> &[Edge] {
        &self.edges.all[self.first_edge(state)..self.edges.ends[state.index()]]
    }

    fn first_edge(&self, state: StateId) -> usize {
        state.index().checked_sub(1).map_or(0, |before| self.edges.ends[before])
    }

    /// The least that the edge at this index among a state's needs of the draws of actions.
    pub fn luck(&self, state: StateId, index: usize) -> Luck {
        self.edges.lucks.get(self.first_edge(state) + index).copied().unwrap_or_default()
    }

    /// Whether an action can be refused after a draw in a state, with or without an edge for that.
    pub fn refuses_a_draw(&self, state: StateId) -> bool {
        self.edges.refusing.binary_search(&state).is_ok()
    }

    /// The path of the first action that was refused after a draw. A game then draws the same again, and the graph
    /// anew, so the graph has more plays. Without one it is exact.
    pub fn refused_after_draw(&self) -> Option<String> {
        Some(model::compiled(self.program()).graph.node_path(self.edges.refused?))
    }

    /// Every label, once.
    pub fn labels(&self) -> &[Label] {
        &self.edges.labels
    }

    /// One label.
    pub fn label(&self, label: LabelId) -> &Label {
        &self.edges.labels[label.index()]
    }

    /// Whether an `end` is true in a state. Its one edge is then a `wait` that loops.
    pub fn is_final(&self, state: StateId) -> bool {
        self.edges.finals.binary_search(&state).is_ok()
    }

    /// Whether a state is not final, and all its edges loop.
    pub fn is_stuck(&self, state: StateId) -> bool {
        self.edges(state).iter().all(|edge| edge.target == state) && !self.is_final(state)
    }

    /// A shortest path from the first state.
    pub fn path_to(&self, state: StateId) -> Vec<Edge> {
        let edge = |pair: &[u32]| self.edges(StateId(pair[0])).iter().find(|edge| edge.target.0 == pair[1]);
        self.store.ancestry(state.0).windows(2).filter_map(edge).copied().collect()
    }

    /// Shows a world in each of some states to `visit`. Its instances are numbered from 1, and its
    /// step's number is the phase of the model's [`Clock`](crate::Clock).
    ///
    /// # Errors
    /// [`Limit::Memory`].
    pub fn visit(
        &self,
        states: impl IntoIterator<Item = StateId>,
        mut visit: impl FnMut(StateId, &World),
    ) -> Result<(), Limit> {
        let mut stepper = self.stepper()?;
        for state in states {
            stepper.load(self.words(state))?;
            visit(state, stepper.world()?);
        }
        Ok(())
    }

    /// What happens along a path from the first state, with a transition for each edge.
    ///
    /// # Errors
    /// [`Limit::Memory`].
    ///
    /// # Panics
    /// If an edge is not one of the state that the path has reached.
    pub fn trace(&self, path: &[Edge]) -> Result<Trace, Limit> {
        self.follow(path)?.finish()
    }

    /// Why a path from the first state may be no play of a game, if it may not.
    pub(crate) fn doubt(&self, path: &[Edge]) -> Result<Option<Undecided>, Limit> {
        if self.edges.refused.is_none() {
            return Ok(None);
        }
        let action = self.follow(path)?.doubt(&self.start)?;
        Ok(action.map(|action| Undecided::by_draws_of(action, self.len() as u64, path.len() as u64)))
    }

    fn follow(&self, path: &[Edge]) -> Result<Tracer, Limit> {
        let mut tracer = Tracer::new(&self.setting, &self.start)?;
        for edge in path {
            tracer.follow(self.label(edge.label), self.words(edge.target))?;
        }
        Ok(tracer)
    }
}

enum Note {
    Final,
    /// The label of the batch's next tag.
    Label(Label),
    /// An action can be refused after a draw.
    Refused(NodeId),
    /// That of each of the state's edges.
    Lucks(Vec<Luck>),
}

#[derive(Debug, Default)]
struct Edges {
    all: Vec<Edge>,
    /// Where those of each state end.
    ends: Vec<usize>,
    finals: Vec<StateId>,
    /// That of each edge, up to the last state in which an action draws.
    lucks: Vec<Luck>,
    /// The states in which an action can be refused after a draw, and the first such action.
    refusing: Vec<StateId>,
    refused: Option<NodeId>,
    labels: Vec<Label>,
    ids: HashMap<Label, LabelId>,
    /// The label of each tag of the batch at hand.
    tagged: Vec<LabelId>,
}

impl Collector<Note> for Edges {
    fn begin_batch(&mut self) {
        self.tagged.clear();
    }

    fn note(&mut self, state: u32, note: Note) -> Flow {
        match note {
            Note::Final => self.finals.push(StateId(state)),
            Note::Refused(action) => {
                self.refusing.push(StateId(state));
                self.refused.get_or_insert(action);
            }
            Note::Lucks(lucks) => {
                self.lucks.resize(self.all.len(), Luck::None);
                self.lucks.extend(lucks);
            }
            Note::Label(label) => self.tagged.push(*self.ids.entry(label).or_insert_with_key(|label| {
                self.labels.push(label.clone());
                LabelId(self.labels.len() as u32 - 1)
            })),
        }
        Flow::Continue(())
    }

    fn edge(&mut self, tag: u32, target: u32) {
        self.all.push(Edge { label: self.tagged[tag as usize], target: StateId(target) });
    }

    fn end_state(&mut self) {
        self.ends.push(self.all.len());
    }

    fn bytes(&self) -> u64 {
        const LABEL_BYTES: usize = 400;
        (8 * (self.all.len() + self.ends.len())
            + 4 * (self.finals.len() + self.refusing.len())
            + self.lucks.len()
            + LABEL_BYTES * self.labels.len()) as u64
    }
}

/// Finds the edges of states.
struct Labeller {
    stepper: Stepper,
    rules: Rules,
    /// The labels of the batch at hand, by tag.
    tags: HashMap<Label, u32>,
    found: Successors,
}

/// The successors of the state at hand.
#[derive(Default)]
struct Successors {
    /// Each is followed by its tag.
    words: Interner,
    lucks: Vec<Luck>,
}

impl Successors {
    fn clear(&mut self) {
        self.words.clear();
        self.lucks.clear();
    }

    fn add(&mut self, words: &[u64], luck: Luck) {
        match self.words.intern(words) {
            (_, true) => self.lucks.push(luck),
            (number, false) => self.lucks[number as usize] = self.lucks[number as usize].min(luck),
        }
    }

    /// Each with its tag and luck.
    fn iter(&self) -> impl Iterator<Item = (&[u64], u32, Luck)> {
        self.lucks.iter().zip(0..).filter_map(|(&luck, number)| {
            let (&tag, words) = self.words.get(number).split_last()?;
            Some((words, tag as u32, luck))
        })
    }
}

impl Labeller {
    fn new(stepper: Stepper, rules: Rules) -> Self {
        Self { stepper, rules, tags: HashMap::new(), found: Successors::default() }
    }

    fn find_successors(&mut self, batch: &mut Batch<Note>) -> Result<(), Limit> {
        let (setting, mut words) = (self.stepper.setting.clone(), Vec::new());
        let (mut last, mut is_full) = (None::<(Label, u32)>, false);
        self.found.clear();
        self.stepper.transitions(self.rules, true, &mut (), &mut |outcome: Outcome<'_, ()>| {
            let Outcome { action, acted, world, luck, .. } = outcome;
            last.take_if(|(label, _)| label.action != *action || label.acted != acted);
            let (_, tag) = last.get_or_insert_with(|| {
                let label = Label { action: action.clone(), acted: acted.to_vec() };
                let tag = tag_of(&mut self.tags, &label, batch);
                (label, tag)
            });
            setting.packer.pack(reading::state(world), &mut words);
            words.push(u64::from(*tag));
            self.found.add(&words, luck);
            is_full = self.found.words.bytes() > setting.limits.memory / 8;
            if is_full { Flow::Break(()) } else { Flow::Continue(()) }
        })?;
        if is_full { Err(Limit::Memory) } else { Ok(()) }
    }

    /// Makes edges of the successors that are wanted, and gives the work that the state took.
    fn hand_over(
        &mut self,
        is_wanted: impl Fn(&[u64]) -> bool,
        batch: &mut Batch<Note>,
    ) -> Result<u64, Limit> {
        let wanted = || self.found.iter().filter(|(words, ..)| is_wanted(words));
        if let Some(action) = self.stepper.take_refused_draw() {
            batch.note(Note::Refused(action));
        }
        if self.found.lucks.iter().any(|&luck| luck != Luck::None) {
            batch.note(Note::Lucks(wanted().map(|(.., luck)| luck).collect()));
        }
        wanted().try_for_each(|(words, tag, _)| batch.add(words, tag))?;
        Ok(self.stepper.work())
    }
}

fn tag_of(tags: &mut HashMap<Label, u32>, label: &Label, batch: &mut Batch<Note>) -> u32 {
    tags.get(label).copied().unwrap_or_else(|| {
        let tag = tags.len() as u32;
        tags.insert(label.clone(), tag);
        batch.note(Note::Label(label.clone()));
        tag
    })
}

impl Worker for Labeller {
    type Note = Note;

    fn begin_batch(&mut self) {
        self.tags.clear();
    }

    fn expand(&mut self, _: u32, state: &[u64], batch: &mut Batch<Note>) -> Result<u64, Limit> {
        self.stepper.load(state)?;
        if self.stepper.is_final()? {
            batch.note(Note::Final);
            let tag = tag_of(&mut self.tags, &Label { action: Action::WAIT, acted: Vec::new() }, batch);
            return batch.add(state, tag).map(|()| 1);
        }
        self.find_successors(batch)?;
        let drops_loops = self.rules.progress && self.found.iter().any(|(words, ..)| !same(words, state));
        self.hand_over(|words| !(drops_loops && same(words, state)), batch)
    }
}
