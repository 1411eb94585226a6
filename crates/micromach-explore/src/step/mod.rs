//! The transitions of one state, found by running the reference step once for each way through it.

mod acting;
mod arguments;
mod choices;
mod contest;
mod luck;
mod run;
mod tape;
#[cfg(test)]
mod tests;
mod traits;

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

pub(crate) use choices::next_subset;
pub use luck::Luck;
use micromach::tooling::drive::{self, Asking, Stage};
use micromach::tooling::graph::{AssertionId, IdVec, NodeId};
use micromach::tooling::model::{self, Compiled};
use micromach::tooling::reading::{self, Eval, Row, State};
use micromach::tooling::reference::{Mover, Observer, Site};
use micromach::tooling::storage;
use micromach::{Faults, Program, World};
pub(crate) use tape::Draw;
pub(crate) use traits::{Traits, ceilings};

use crate::pack::{Packer, Placed};
use crate::piece::{Division, Piece};
use crate::{Action, Given, Limit, Limits, Member};
use acting::Acting;
use run::{Dropped, Run, Workspace};
use tape::Tape;

/// Partial outcomes are merged from this run of an action on. Fewer runs cost less than merging would.
const RUNS_BEFORE_MERGING: u64 = 6;

/// The share of the memory limit that one state may take in a world. A ledger takes some times more.
const STATE_SHARE: u64 = 128;

/// An observer of runs. A run may be dropped half way.
#[allow(unused_variables, reason = "a witness follows only what it needs")]
pub(crate) trait Witness: Observer {
    /// A run begins.
    fn restart(&mut self) {}

    /// Whether the run has done something that makes it unwanted.
    fn is_astray(&self) -> bool {
        false
    }

    /// Appends whatever it has seen that keeps this run apart from others with the same outcome.
    fn history(&self, key: &mut Vec<u64>) {}
}

impl Witness for () {}

/// What all steppers of one search share.
#[derive(Debug)]
pub(crate) struct Setting {
    pub(crate) packer: Packer,
    pub(crate) traits: Traits,
    pub(crate) limits: Limits,
    /// The nodes of which it is noted whether they acted.
    pub(crate) noted: IdVec<NodeId, bool>,
    division: OnceLock<Arc<Division>>,
}

impl Setting {
    pub(crate) fn new(start: &World, limits: Limits, noted: &[NodeId]) -> Arc<Self> {
        Self::with(Packer::new(start.program(), Some(reading::state(start))), limits, noted)
    }

    /// For any state of a program, at the cost of longer packed states.
    pub(crate) fn unbounded(program: &Program, limits: Limits) -> Arc<Self> {
        Self::with(Packer::new(program, None), limits, &[])
    }

    fn with(packer: Packer, limits: Limits, noted_nodes: &[NodeId]) -> Arc<Self> {
        let model = model::compiled(packer.program());
        let mut noted = model.graph.nodes.map(|_| false);
        noted_nodes.iter().for_each(|&node| noted[node] = true);
        Arc::new(Self { traits: Traits::new(model), packer, limits, noted, division: OnceLock::new() })
    }

    /// The model's pieces, if it is flat and has no actions.
    pub(crate) fn division(&self) -> Option<&Arc<Division>> {
        let flat = self.packer.flat().filter(|_| self.model().graph.actions.is_empty())?;
        Some(self.division.get_or_init(|| Arc::new(Division::new(self.model(), flat, &self.traits))))
    }

    fn piece(&self, index: Option<usize>) -> Option<&Piece> {
        Some(&self.division.get()?.pieces[index?])
    }

    /// The state of a world, packed.
    pub(crate) fn packed(&self, world: &World) -> Vec<u64> {
        let mut words = Vec::new();
        self.packer.pack(reading::state(world), &mut words);
        words
    }

    #[inline]
    pub(crate) fn model(&self) -> &Compiled {
        model::compiled(self.packer.program())
    }
}

/// Where one run has led.
pub(crate) struct Outcome<'a, W> {
    pub(crate) action: &'a Action,
    pub(crate) world: &'a World,
    /// The noted nodes that acted, sorted.
    pub(crate) acted: &'a [NodeId],
    pub(crate) luck: Luck,
    /// What actions drew, after [`Stepper::log_draws`].
    pub(crate) draws: &'a [(Site, Draw)],
    pub(crate) witness: &'a mut W,
}

/// Which runs of a step count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Nothing,
    /// Those in which the one activated node acts.
    Act,
    /// Those whose outcome a smaller action may lack. A node whose turn comes to nothing might as well not be activated.
    Novelty,
}

/// Whether to go on with further outcomes.
pub(crate) type Flow = ControlFlow<()>;

/// Stands at one state, and finds what can follow.
#[derive(Debug)]
pub(crate) struct Stepper {
    pub(crate) setting: Arc<Setting>,
    /// The state that it stands at.
    here: State,
    /// Where runs take place.
    world: World,
    is_world_here: bool,
    /// Whether the world's memory budget is ours, and not the game's.
    has_lower_budget: bool,
    /// The only piece that takes turns, if not all do.
    focus: Option<usize>,
    tape: Tape,
    space: Workspace,
}

impl Stepper {
    pub(crate) fn new(setting: &Arc<Setting>, start: &World) -> Result<Self, Limit> {
        let (own, model) = (start.options().memory_budget, setting.model());
        let budget = own.min((setting.limits.memory / STATE_SHARE).max(1 << 20));
        if model.graph.tables.len() > 1 && reading::state(start).used(model) > budget && budget < own {
            return Err(Limit::Memory);
        }
        Ok(Self {
            setting: Arc::clone(setting),
            here: storage::copy_of_state(start)?,
            world: drive::bare_copy(start, budget)?,
            is_world_here: true,
            has_lower_budget: budget < own,
            focus: None,
            tape: Tape::default(),
            space: Workspace::default(),
        })
    }

    /// Goes to a state, with the numbers of its instances.
    pub(crate) fn go_to(&mut self, state: &State) -> Result<(), Limit> {
        (self.is_world_here, self.space.work, self.focus) = (false, 0, None);
        Ok(storage::copy_state(state, &mut self.here)?)
    }

    /// Goes to a packed state.
    #[inline]
    pub(crate) fn load(&mut self, words: &[u64]) -> Result<(), Limit> {
        (self.is_world_here, self.space.work, self.focus) = (false, 0, None);
        self.setting.packer.unpack(words, &mut self.here)
    }

    /// Goes to a state that has only some fields of a flat model, and perhaps attends to one piece.
    pub(crate) fn load_fields(
        &mut self,
        words: &[u64],
        fields: &[Placed],
        piece: Option<usize>,
    ) -> Result<(), Limit> {
        (self.is_world_here, self.space.work, self.focus) = (false, 0, piece);
        self.setting.packer.unpack_fields(words, fields, &mut self.here)
    }

    /// Evaluates expressions in the state that it stands at.
    pub(crate) fn eval(&mut self, read: impl FnOnce(&mut Eval<'_>)) -> Result<(), Limit> {
        self.rewind().map(|()| reading::eval(&self.world, read))
    }

    /// The same, as the next step sees them but for its activations.
    pub(crate) fn eval_ahead(&mut self, read: impl FnOnce(&mut Eval<'_>)) -> Result<(), Limit> {
        self.rewind()?;
        self.is_world_here = false;
        storage::state_mut(&mut self.world).step = self.here.step.wrapping_add(1);
        reading::eval(&self.world, read);
        Ok(())
    }

    /// Withdraws what the game has activated for the next step.
    pub(crate) fn forget_activations(&mut self) {
        for Member { node, row } in self.users() {
            let model = self.setting.model();
            if let Some(flag) = model.layout.activated[model.wiring.actor_of[node]] {
                self.here.set_flag(row, flag, false);
            }
        }
        self.is_world_here = false;
    }

    pub(crate) fn state(&self) -> &State {
        &self.here
    }

    /// Begins to note whether a pool lacks room in any run, be that dropped or not.
    pub(crate) fn watch_room(&mut self, pool: NodeId) {
        (self.space.watched, self.space.has_lacked_room) = (Some(pool), false);
    }

    pub(crate) fn has_lacked_room(&self) -> bool {
        self.space.has_lacked_room
    }

    /// Has each outcome tell what actions drew.
    pub(crate) fn log_draws(&mut self) {
        self.tape.log = Some(Vec::new());
    }

    /// An action that some run has refused after a draw since this was last asked, be that run dropped or not.
    pub(crate) fn take_refused_draw(&mut self) -> Option<NodeId> {
        self.space.drawn.refused.take()
    }

    /// How much has been tried since it came to this state.
    pub(crate) fn work(&self) -> u64 {
        self.space.work
    }

    /// Counts runs that were spared, so that limits fall where they would have.
    pub(crate) fn set_work(&mut self, work: u64) {
        self.space.work = work;
    }

    /// A world in the state that it stands at.
    pub(crate) fn world(&mut self) -> Result<&World, Limit> {
        self.rewind()?;
        storage::catch_up(&mut self.world);
        Ok(&self.world)
    }

    #[inline]
    fn rewind(&mut self) -> Result<(), Limit> {
        if !std::mem::replace(&mut self.is_world_here, true) {
            storage::put_state(&mut self.world, &self.here)?;
        }
        Ok(())
    }

    pub(crate) fn is_final(&mut self) -> Result<bool, Limit> {
        Ok(!self.setting.model().graph.ends.is_empty() && self.world()?.ended().is_some())
    }

    /// Lists the assertions that are false, with their rows.
    pub(crate) fn violations(&mut self, found: &mut Vec<(AssertionId, Row)>) -> Result<(), Limit> {
        self.rewind()?;
        find_violations(&self.world, found);
        Ok(())
    }

    /// Visits each outcome of an action in a state that is not final, and perhaps some twice.
    pub(crate) fn outcomes<W: Witness>(
        &mut self,
        action: &Action,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<Flow, Limit> {
        self.outcomes_that(Need::Nothing, action, witness, visit)
    }

    fn outcomes_that<W: Witness>(
        &mut self,
        need: Need,
        action: &Action,
        witness: &mut W,
        visit: &mut impl FnMut(Outcome<'_, W>) -> Flow,
    ) -> Result<Flow, Limit> {
        self.tape.clear();
        self.space.seen.clear();
        self.space.must_act = action.members().first().copied().filter(|_| need == Need::Act);
        self.space.must_succeed.clear();
        if need == Need::Novelty {
            self.space.must_succeed.extend_from_slice(action.members());
        }
        let (cost, limits) = (self.cost_of_a_run(), self.setting.limits);
        for runs in 1.. {
            self.space.work += cost;
            if self.space.work > limits.branching.saturating_add(cost - 1) {
                return Err(Limit::Branching);
            }
            if self.space.seen.bytes() > limits.memory / 8 {
                return Err(Limit::Memory);
            }
            self.space.merges = runs >= RUNS_BEFORE_MERGING;
            if self.run(action, witness)? {
                let (acted, luck) = (&self.space.acted, self.space.drawn.luck);
                let draws = self.tape.log.as_deref().unwrap_or_default();
                let outcome = Outcome { action, world: &self.world, acted, luck, draws, witness };
                if visit(outcome).is_break() {
                    return Ok(Flow::Break(()));
                }
            }
            if !self.tape.advance() {
                break;
            }
        }
        Ok(Flow::Continue(()))
    }

    fn cost_of_a_run(&self) -> u64 {
        let tables = self.here.tables.iter().zip(&self.setting.model().layout.tables);
        tables.map(|(rows, table)| u64::from(rows.len) * (1 + table.columns as u64 / 256)).sum()
    }

    /// Gives whether the run has an outcome, which is then in the world.
    fn run<W: Witness>(&mut self, action: &Action, witness: &mut W) -> Result<bool, Limit> {
        self.rewind()?;
        self.is_world_here = false;
        self.space.acted.clear();
        self.tape.log.iter_mut().for_each(Vec::clear);
        (self.space.wave, self.space.drawn.luck) = (0, Luck::None);
        self.world.clear_faults();
        witness.restart();
        let has_outcome = match action {
            Action::Step(members) => self.run_step(members, witness)?,
            Action::Fire(member, given) => self.run_firing(*member, given, witness)?,
        };
        self.space.drawn.settle();
        if self.has_lower_budget && self.world.faults().contains(Faults::BUDGET) {
            return Err(Limit::Memory);
        }
        // An action may look at the room itself, and so fill a pool without ever asking for too much.
        if let Some(pool) = self.space.watched.filter(|_| !self.setting.model().graph.actions.is_empty()) {
            self.space.has_lacked_room |= is_full(&self.world, pool);
        }
        Ok(has_outcome && !witness.is_astray())
    }

    /// Activates some nodes, and finds the turns of the next step.
    #[inline]
    fn begin_step<'a, W: Witness>(&'a mut self, members: &[Member], witness: &'a mut W) -> Run<'a, 'a, W> {
        let (model, state) = (self.setting.model(), storage::state_mut(&mut self.world));
        (state.step, state.waves) = (state.step.wrapping_add(1), 0);
        for member in members {
            if let Some(flag) = model.layout.activated[model.wiring.actor_of[member.node]] {
                state.set_flag(member.row, flag, true);
            }
        }
        let mut step = drive::begin(&mut self.world, Asking::Step, &mut self.tape, witness);
        self.space.turns.clear();
        self.space.turns.extend_from_slice(match self.setting.piece(self.focus) {
            Some(piece) => step.find_turns_among(&piece.actors, &piece.self_moving),
            None => step.find_turns(),
        });
        let Setting { traits, noted, .. } = &*self.setting;
        Run { step, traits, noted, space: &mut self.space, is_wave: false }
    }

    fn run_step<W: Witness>(&mut self, members: &[Member], witness: &mut W) -> Result<bool, Limit> {
        let nodes = &self.setting.model().graph.nodes;
        let awaited = self.space.must_act.filter(|member| nodes[member.node].action.is_some());
        let awaited = awaited.map(|member| (member.node, self.here.instance(member.row)));
        let mut run = self.begin_step(members, witness);
        let can_count = run.space.must_act.filter(|_| awaited.is_none()).is_none_or(|member| {
            let mover = Mover::Actor(run.step.model.wiring.actor_of[member.node]);
            run.space.turns.iter().any(|turn| (turn.mover, turn.row) == (mover, member.row))
        });
        if !can_count || run.take_turns(false).is_err() {
            drive::abandon(&mut self.world);
            return Ok(false);
        }
        drive::commit_step(&mut self.world)?;
        if self.setting.model().graph.actions.is_empty() {
            return Ok(true);
        }
        let mut acting = Acting { witness, setting: &self.setting, space: &mut self.space, awaited };
        drive::run_actions(&mut self.world, Asking::Step, &mut self.tape, &mut acting)?;
        Ok(acting.awaited.is_none())
    }

    fn run_firing<W: Witness>(
        &mut self,
        fired: Member,
        given: &[Given],
        witness: &mut W,
    ) -> Result<bool, Limit> {
        let Self { setting, here, world, tape, space, .. } = self;
        let (Setting { packer, traits, noted, .. }, actor) =
            (&**setting, setting.model().wiring.actor_of[fired.node]);
        let (mut waves, mut result) = (0, Ok(()));
        let first = setting.model().graph.nodes[fired.node].action.is_none().then_some((actor, fired.row));
        if first.is_none() {
            let arguments: Vec<_> = given.iter().map(|given| given.argument(here)).collect();
            let mut acting = Acting { witness, setting, space, awaited: None };
            if drive::fire_action(world, actor, fired.row, &arguments, tape, &mut acting)?.is_some() {
                return Ok(false);
            }
        }
        drive::run_waves(world, first, |world, stage| match stage {
            _ if result.is_err() => Ok(()),
            Stage::Turns => {
                waves += 1;
                let is_fired = waves == 1 && first.is_some();
                space.work += u64::from(!is_fired);
                result = enter_wave(packer, world, waves, tape, space, witness).and_then(|()| {
                    let mut step = drive::begin(world, Asking::Wave, tape, witness);
                    space.turns.clear();
                    space.turns.extend_from_slice(step.find_turns());
                    Run { step, traits, noted, space, is_wave: true }.take_turns(is_fired)
                });
                if result.is_err() {
                    drive::abandon(world);
                }
                Ok(())
            }
            Stage::Actions => {
                let mut acting = Acting { witness, setting, space, awaited: None };
                drive::run_actions(world, Asking::Wave, tape, &mut acting)
            }
        })?;
        Ok(result.is_ok())
    }
}

/// Whether a pool has copies, and none has room.
#[cold]
fn is_full(world: &World, pool: NodeId) -> bool {
    reading::eval(world, |eval| {
        let (model, state, node) = (eval.model, eval.state, &eval.model.graph.nodes[pool]);
        let (Some(max), mut rows) = (node.max, state.rows(node.table).peekable()) else { return false };
        rows.peek().is_some()
            && rows.all(|row| {
                let max = eval.value(max, row);
                let max = if node.is_real() { max } else { max.cut().0.into() };
                state.number_in(model, pool, row).compare(max).is_ge()
            })
    })
}

/// Drops a run whose wave starts as that of another did.
fn enter_wave(
    packer: &Packer,
    world: &World,
    wave: u64,
    tape: &mut Tape,
    space: &mut Workspace,
    witness: &impl Witness,
) -> Result<(), Dropped> {
    space.drawn.settle();
    if !space.merges {
        return Ok(());
    }
    packer.pack(reading::state(world), &mut space.key);
    let (words, woken) = (space.key.len() as u64, drive::woken(world).len() as u64);
    space.key.splice(..0, [0, wave, words, woken, space.acted.len() as u64, space.drawn.luck as u64]);
    let first_woken = space.key.len();
    space.key.extend(
        drive::woken(world).iter().map(|(actor, row)| u64::from(actor.0) << 32 | u64::from(row.index)),
    );
    space.key[first_woken..].sort_unstable();
    space.key.extend(space.acted.iter().map(|node| u64::from(node.0)));
    witness.history(&mut space.key);
    let (number, is_new) = space.seen.intern(&space.key);
    space.wave = number;
    if is_new || !tape.is_past_the_repeat() { Ok(()) } else { Err(Dropped) }
}

/// Lists the assertions that are false in a world, with their rows.
pub(crate) fn find_violations(world: &World, found: &mut Vec<(AssertionId, Row)>) {
    found.clear();
    reading::eval(world, |eval| {
        for (id, assertion) in eval.model.graph.assertions.entries() {
            let rows = eval.state.rows(assertion.table);
            found.extend(rows.filter(|&row| !eval.is_true(assertion.test, row).0).map(|row| (id, row)));
        }
    });
}
