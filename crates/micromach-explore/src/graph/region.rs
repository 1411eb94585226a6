//! The part of the graph that lies before a goal, which a solver needs even where the whole has no end.

use micromach::World;
use micromach::tooling::reference::Observer;
use micromach::tooling::{drive, reading};

use super::{Edges, Labeller, Note, StateGraph, StateId, tag_of};
use crate::search::{Batch, Collector, Worker};
use crate::step::{Flow, Outcome, Setting, Stepper, Witness};
use crate::{Action, Actions, Label, Limit, Luck, Search, Undecided};

/// The states that can be reached without passing a goal or an `end`, as far as the search got.
///
/// Its graph differs from a whole one. The goals are its only final states. They have no edges, and
/// neither have the states at an `end` or at the frontier. [`Rules::progress`](crate::Rules) is not applied.
/// An action that can act also has the outcomes in which it does not, since luck may choose those.
#[derive(Debug)]
pub struct Region {
    /// Its states and edges.
    pub graph: StateGraph,
    /// The states from this one on have not been expanded.
    pub frontier: StateId,
    /// The limit that was reached, if any.
    pub cut: Option<Undecided>,
}

/// Whether a world is a goal.
type Goal<'a> = &'a (dyn Fn(&World) -> bool + Sync);

impl Region {
    /// Searches from `start`. With `stops_at_goal`, it ends once it has all states that are as near as the nearest goal.
    ///
    /// # Errors
    /// [`Limit::Memory`], if not even the first state fits.
    pub fn build(
        start: &World,
        search: &Search,
        is_goal: Goal<'_>,
        stops_at_goal: bool,
    ) -> Result<Self, Limit> {
        let setting = Setting::new(start, search.limits, &[]);
        let hire =
            || Ok(Scout { labeller: Labeller::new(Stepper::new(&setting, start)?, search.rules), is_goal });
        let mut found = Found { edges: Edges::default(), stops_at_goal };
        let (reached, _) = search.run(&setting.packed(start), hire, &mut found)?;
        let (cut, mut edges) = (reached.undecided(&mut Stepper::new(&setting, start)?), found.edges);

        let (frontier, end) = (StateId(reached.expanded), edges.ends.last().copied().unwrap_or(0));
        edges.all.truncate(end);
        edges.ends.resize(reached.store.len(), end);
        edges.finals.retain(|&state| state < frontier);
        let start = drive::bare_copy(start, start.options().memory_budget)?;
        let (mut graph, mut goals) = (StateGraph { start, setting, store: reached.store, edges }, Vec::new());
        // A state that was found by one that was cut short has no edge that leads to it.
        let is_linked = |state: &StateId| state.0 == 0 || graph.store.parents[state.index()] < frontier.0;
        graph.visit(graph.states().skip(frontier.index()).filter(is_linked), |state, world| {
            goals.extend(is_goal(world).then_some(state));
        })?;
        graph.edges.finals.extend(goals);
        Ok(Self { graph, frontier, cut })
    }
}

struct Found {
    edges: Edges,
    stops_at_goal: bool,
}

impl Collector<Note> for Found {
    fn begin_batch(&mut self) {
        self.edges.begin_batch();
    }

    fn note(&mut self, state: u32, note: Note) -> Flow {
        if self.stops_at_goal && matches!(note, Note::Final) {
            Flow::Break(())
        } else {
            self.edges.note(state, note)
        }
    }

    fn edge(&mut self, tag: u32, target: u32) {
        self.edges.edge(tag, target);
    }

    fn end_state(&mut self) {
        self.edges.end_state();
    }

    fn bytes(&self) -> u64 {
        self.edges.bytes()
    }
}

struct Scout<'a> {
    labeller: Labeller,
    is_goal: Goal<'a>,
}

/// Counts the runs that were begun and gave no outcome.
struct Losses {
    begun: u64,
    finished: u64,
    /// Keeps runs from being merged, so that only a refusal can lose one.
    keeps_apart: bool,
}

impl Observer for Losses {}

impl Witness for Losses {
    fn restart(&mut self) {
        self.begun += 1;
    }

    fn history(&self, key: &mut Vec<u64>) {
        key.extend(self.keeps_apart.then_some(self.begun));
    }
}

impl Scout<'_> {
    /// Adds the outcomes of one action, or else of all that the rules allow. Gives those actions, and whether a run was lost.
    fn find(&mut self, only: Option<&Action>, batch: &mut Batch<Note>) -> Result<(Vec<Action>, bool), Limit> {
        let Labeller { stepper, rules, tags, found } = &mut self.labeller;
        let (setting, mut words) = (stepper.setting.clone(), Vec::new());
        let mut losses =
            Losses { begun: 0, finished: 0, keeps_apart: matches!(only, Some(Action::Fire(..))) };
        let (mut actions, mut tag, mut is_full) = (Vec::new(), 0, false);
        let mut visit = |Outcome { action, world, luck, witness, .. }: Outcome<'_, Losses>| {
            witness.finished += 1;
            if actions.last() != Some(action) {
                actions.push(action.clone());
                tag = tag_of(tags, &Label { action: action.clone(), acted: Vec::new() }, batch);
            }
            setting.packer.pack(reading::state(world), &mut words);
            words.push(u64::from(tag));
            found.add(&words, luck);
            is_full = found.words.bytes() > setting.limits.memory / 8;
            if is_full { Flow::Break(()) } else { Flow::Continue(()) }
        };
        match only {
            Some(action) => drop(stepper.outcomes(action, &mut losses, &mut visit)?),
            None => stepper.transitions(*rules, true, &mut losses, &mut visit)?,
        }
        if is_full { Err(Limit::Memory) } else { Ok((actions, losses.begun > losses.finished)) }
    }

    /// Finds each action's outcomes again, now with those in which its node does nothing or is refused.
    fn find_with_failures(
        &mut self,
        actions: &[Action],
        state: &[u64],
        batch: &mut Batch<Note>,
    ) -> Result<(), Limit> {
        self.labeller.found.clear();
        for action in actions {
            let (_, has_losses) = self.find(Some(action), batch)?;
            if has_losses && matches!(action, Action::Fire(..)) {
                let label = Label { action: action.clone(), acted: Vec::new() };
                let tag = tag_of(&mut self.labeller.tags, &label, batch);
                self.labeller.found.add(&[state, &[tag.into()]].concat(), Luck::Refused);
            }
        }
        Ok(())
    }
}

impl Worker for Scout<'_> {
    type Note = Note;

    fn begin_batch(&mut self) {
        self.labeller.begin_batch();
    }

    fn expand(&mut self, _: u32, state: &[u64], batch: &mut Batch<Note>) -> Result<u64, Limit> {
        self.labeller.stepper.load(state)?;
        let world = self.labeller.stepper.world()?;
        if (self.is_goal)(world) {
            batch.note(Note::Final);
            return Ok(1);
        } else if world.ended().is_some() {
            return Ok(1);
        }
        self.labeller.found.clear();
        let ((actions, has_losses), rules) = (self.find(None, batch)?, self.labeller.rules);
        if has_losses
            && (rules.actions == Actions::One
                || rules.fire
                || self.labeller.stepper.setting.traits.has_parameters)
        {
            self.find_with_failures(&actions, state, batch)?;
        }
        self.labeller.hand_over(|_| true, batch)
    }
}
