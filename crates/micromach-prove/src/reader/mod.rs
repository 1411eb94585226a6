//! Reads the parts of a model as moves: linear changes to stocks, with what is known when they happen.
//!
//! Every step and firing is a sum of these moves. What the reader cannot follow becomes an unknown with a range, and a
//! condition that it cannot use is dropped, so it allows all that the runtime does, and perhaps more.

mod action;
mod arithmetic;
mod choice;
mod condition;
mod instances;
mod rounding;
mod scene;
mod transfer;
mod turn;
mod value;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use arithmetic::range_of_value;
use choice::Choices;
use micromach::tooling::graph::{FlowId, NodeId};
use micromach::tooling::model::ActorId;
use scene::{RowKey, Scene};

use crate::linear::{Case, Form, Number, Range, Symbol};
use crate::stock::{Stock, Survey};

/// A move is split for so many flows at most that may carry nothing into a pool above its `max`.
const MOST_SPLITS: usize = 2;

/// One way in which a part of the model can change stocks.
#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub(crate) case: Case,
    /// The symbols of the stocks that it reads, as they are before its step or action.
    pub(crate) before: BTreeMap<Stock, Symbol>,
    pub(crate) changes: BTreeMap<Stock, Form>,
    /// The same for each instance that it names, apart from its beginning and end. Two may be the same instance.
    pub(crate) instances: Vec<Share>,
    /// Whether it is a part of another move that may happen any number of times, such as the body of a loop.
    pub(crate) is_piece: bool,
    /// The values that were taken for what its rates read, under a [`Guess`].
    pub(crate) guessed: BTreeMap<Stock, Number>,
}

/// What a move reads and changes in one instance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    pub(crate) before: BTreeMap<Stock, Symbol>,
    pub(crate) changes: BTreeMap<Stock, Form>,
}

/// A part of the model that moves things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Agent {
    Turn(ActorId),
    Action(ActorId),
    /// A flow that moves itself.
    Flow(FlowId),
    Gate(NodeId),
    /// The triggers of an actor, where it is not known what it takes to fire them.
    Triggers(ActorId),
}

/// What sets an agent off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Player,
    /// It uses up one of this stock.
    Request(Stock),
    Time,
}

/// What the reader met on its way, be that in a move or in a refusal.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    /// The stocks whose bounds it used.
    pub(crate) consulted: BTreeSet<Stock>,
    /// The stocks on which the outcome depends, but for their room.
    pub(crate) reads: BTreeSet<Stock>,
    /// Those in which it needs room.
    pub(crate) fills: BTreeSet<Stock>,
    pub(crate) writes: BTreeSet<Stock>,
    /// What a copy of a stock may be left with.
    pub(crate) reach: BTreeMap<Stock, Range>,
    pub(crate) draws: bool,
    /// Whether the outcome may depend on more than `reads`, `fills`, draws and the step's number.
    pub(crate) is_erratic: bool,
    pub(crate) has_conditions: bool,
}

/// Makes the reader give one likely outcome in place of all. That is for planning a play, and never for a proof.
#[derive(Clone, Copy)]
pub(crate) struct Guess<'a> {
    /// What a rate that reads a stock is to find there.
    pub(crate) amount: &'a dyn Fn(Stock) -> Number,
    /// One for each parameter. Those for instances do not matter.
    pub(crate) arguments: &'a [i64],
}

pub(crate) struct Reader<'a> {
    survey: &'a Survey<'a>,
    /// What each copy of each stock can have.
    bounds: &'a [Range],
    guess: Option<Guess<'a>>,
    /// How much more may be read. Once it is 0, what has been read is incomplete.
    fuel: &'a mut u64,
    notes: Notes,
    pieces: Vec<Move>,
    last_row: RowKey,
    depth: u32,
    /// Whether an undefined result stops the move. Elsewhere it gives 0.
    is_rate: bool,
    choices: Choices,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(survey: &'a Survey<'a>, bounds: &'a [Range], fuel: &'a mut u64) -> Self {
        let (notes, pieces) = Default::default();
        Self {
            survey,
            bounds,
            guess: None,
            fuel,
            notes,
            pieces,
            last_row: 0,
            depth: 0,
            is_rate: false,
            choices: Choices::default(),
        }
    }

    pub(crate) fn guessing(self, guess: Guess<'a>) -> Self {
        Self { guess: Some(guess), ..self }
    }

    /// All that an agent can do within the bounds.
    pub(crate) fn moves(mut self, agent: Agent, cause: Cause) -> (Vec<Move>, Notes) {
        let mut scene = Scene::default();
        if let Cause::Request(stock) = cause {
            self.notes.reads.insert(stock);
            if !self.bound(stock).can_be_positive() {
                return (Vec::new(), self.notes);
            }
            self.change(&mut scene, stock, &Form::number(-1));
        }
        let scenes = match agent {
            Agent::Turn(actor) => self.turn(scene, actor),
            Agent::Action(actor) => self.action_by_rows(scene, actor),
            Agent::Flow(flow) => self.lone_flow(scene, flow),
            Agent::Gate(gate) => self.gate(scene, gate),
            Agent::Triggers(actor) => {
                self.notes.is_erratic = true;
                self.fire_triggers(&mut scene, actor, &Form::number(1));
                vec![scene]
            }
        };
        let scenes: Vec<_> = scenes.into_iter().flat_map(|scene| self.by_room(scene)).collect();
        let mut moves: Vec<_> = scenes.into_iter().filter_map(|scene| self.finish(scene)).collect();
        // The reach of a refused action stays, as it may have read by their bounds the amounts that it wrote on its way.
        if moves.is_empty() {
            self.notes.writes.clear();
        } else {
            moves.append(&mut self.pieces);
        }
        (moves, self.notes)
    }

    /// The cases in which a flow that may find no room carries nothing, and those in which what it carries fits.
    fn by_room(&mut self, mut scene: Scene) -> Vec<Scene> {
        let (fits, mut scenes) = (std::mem::take(&mut scene.fits), vec![scene]);
        for [amount, room] in fits.iter().take(if self.guess.is_none() { MOST_SPLITS } else { 0 }) {
            for mut idle in std::mem::take(&mut scenes) {
                let mut busy = self.copy(&idle);
                let is_possible = busy
                    .case
                    .assume(&amount.shifted(-1))
                    .and_then(|()| busy.case.assume(&room.minus(amount)));
                scenes.extend(is_possible.map(|()| busy));
                scenes.extend(idle.case.assume(&amount.negated()).map(|()| idle));
            }
        }
        scenes
    }

    fn finish(&mut self, mut scene: Scene) -> Option<Move> {
        self.spend(scene.case.facts().len().pow(2));
        if *self.fuel == 0 || scene.case.is_impossible() {
            return None;
        }
        self.flush(&mut scene);
        self.end_spent(&mut scene);
        let Scene { case, before, mut changes, instances, is_piece, guessed, .. } = scene;
        changes.retain(|_, change| case.range(change) != Range::point(0));
        Some(Move { case, before, changes, instances: instances.into_values().collect(), is_piece, guessed })
    }

    fn add_pieces(&mut self, scenes: impl IntoIterator<Item = Scene>) {
        for scene in scenes {
            let piece = self.finish(scene).filter(|piece| {
                !piece.changes.is_empty() || piece.instances.iter().any(|it| !it.changes.is_empty())
            });
            self.pieces.extend(piece);
        }
    }

    /// Gives whether there is any fuel left.
    fn spend(&mut self, work: usize) -> bool {
        *self.fuel = self.fuel.saturating_sub(work as u64);
        *self.fuel > 0
    }

    fn copy(&mut self, scene: &Scene) -> Scene {
        self.spend(1 + scene.size());
        scene.clone()
    }

    fn new_row(&mut self) -> RowKey {
        self.last_row += 1;
        self.last_row
    }
}
