//! Runs actions. The reference and the engine share these rules, and differ in how they work out expressions.
//!
//! An action changes the state as it goes, and keeps a journal by which a refusal undoes that. What cannot be
//! undone, such as an event, waits in the journal until the outermost action has succeeded.

mod alone;
mod commands;
mod flows;
mod guest;
mod instances;
mod journal;
mod memory;
mod phase;
mod reset;
mod settle;
mod values;

pub(crate) use alone::Verdict;
pub(crate) use guest::Routes;
pub(crate) use memory::ActionMemory;
pub(crate) use values::{Dice, Exactly, Formulas, Scene};

use crate::compile::Compiled;
use crate::error::Error;
use crate::eval::{Asking, EvalMemory};
use crate::events::Events;
use crate::graph::{IdVec, Named, NodeId, Span};
use crate::handle::Argument;
use crate::number::Shortfall;
use crate::reference::Observer;
use crate::refusal::{Reason, Refusal};
use crate::state::{Row, State};
use crate::turnover::Turnover;

/// The parts of a world that actions work on.
pub(crate) struct Runner<'a, F> {
    pub model: &'a Compiled,
    pub state: &'a mut State,
    pub events: &'a mut Events,
    pub eval: &'a mut EvalMemory,
    pub turnover: &'a mut Turnover,
    pub memory: &'a mut ActionMemory,
    /// The nodes that report when they act, if any do.
    pub watched: Option<&'a IdVec<NodeId, bool>>,
    pub formulas: F,
    pub dice: &'a mut dyn Dice,
    pub observer: Option<&'a mut dyn Observer>,
    /// Whether they run in a step, or between steps.
    pub asking: Asking,
    pub progress: Progress,
}

/// What a runner is to do.
#[derive(Clone, Copy)]
pub(crate) enum Errand<'a> {
    /// The actions that a step or wave has asked, once its instances have ended and begun.
    Due(Asking),
    /// One action alone, with an argument for each parameter.
    Fire(NodeId, Row, &'a [Argument]),
    /// The same, but it is undone, and the game hears of no fault. An observer is told what it would do.
    Try(NodeId, Row, &'a [Argument]),
}

/// What has come of an errand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Done {
    /// Why the last command that was refused was.
    pub refusal: Option<Refusal>,
    /// Whether an action has asked anyone, and whether instances may have begun or ended.
    pub has_asked: bool,
    pub has_moved_rows: bool,
    /// Whether the memory budget has had no room for something.
    pub has_lacked_budget: bool,
    pub error: Option<Error>,
}

/// What a runner is at, and what has come of its actions.
#[derive(Default)]
pub(crate) struct Progress {
    /// The action whose commands run, with its row.
    action: (NodeId, Row),
    /// How many draws it has made, and its successes before this run.
    pub draws: (u64, i64),
    command: Span,
    /// Whether an instance that has ended may still have a row, and whether any row may be out of order.
    pub has_endings: bool,
    has_births: bool,
    /// Whether such rows may take up much of some table's reserve.
    is_cluttered: bool,
    /// Whether the game will hear why it is refused, and whether it is only tried.
    pub is_fired: bool,
    is_dry: bool,
    /// Whether it has met a fault, told or not.
    has_faults: bool,
    /// Whether a meter has had no room for all that it should count.
    has_filled_meter: bool,
    pub done: Done,
}

impl Progress {
    /// Whether instances have ended or begun since the rows were last in order.
    #[inline]
    pub fn is_unsettled(&self) -> bool {
        self.has_births | self.has_endings
    }
}

/// A command is refused, for the reason in [`Done`], or the system has refused memory.
pub(crate) struct Stop;

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

impl<'a, F: Formulas> Runner<'a, F> {
    #[inline(always)]
    pub fn with<G>(self, formulas: G) -> Runner<'a, G> {
        let Self {
            model,
            state,
            events,
            eval,
            turnover,
            memory,
            watched,
            dice,
            observer,
            asking,
            progress,
            ..
        } = self;
        Runner {
            model,
            state,
            events,
            eval,
            turnover,
            memory,
            watched,
            formulas,
            dice,
            observer,
            asking,
            progress,
        }
    }

    #[inline(always)]
    pub fn run(mut self, errand: Errand<'_>) -> Done {
        match errand {
            Errand::Due(asking) => {
                self.asking = asking;
                self.run_due();
            }
            Errand::Fire(node, row, arguments) | Errand::Try(node, row, arguments) => {
                (self.progress.is_fired, self.progress.is_dry) = (true, matches!(errand, Errand::Try(..)));
                self.fire(node, row, arguments);
            }
        }
        self.progress.done
    }

    /// Refuses the command for the sake of a node.
    #[inline(always)]
    fn refuse_at(&mut self, reason: Reason, place: (NodeId, Row), shortfall: Shortfall) -> Stop {
        if self.progress.is_fired { self.explain(reason, place, shortfall) } else { Stop }
    }

    #[inline(never)]
    fn explain(&mut self, reason: Reason, (node, row): (NodeId, Row), shortfall: Shortfall) -> Stop {
        let refusal =
            Refusal::at(reason, Named::Node(node), &self.model.graph, self.state, self.heard_of(row));
        self.progress.done.refusal = Some(Refusal {
            edge: Some(self.progress.command),
            is_in_action: true,
            ..refusal.short_by(shortfall)
        });
        Stop
    }

    /// The row by which the game is told of something. An instance that may yet be undone is not named, as its
    /// handle would go to the next that begins.
    fn heard_of(&self, row: Row) -> Row {
        if self.state.may_be_undone(row) { Row::TOP } else { row }
    }

    /// Refuses the command for its own sake.
    fn refuse(&mut self, reason: Reason) -> Stop {
        self.refuse_at(reason, self.progress.action, Shortfall::NONE)
    }

    fn unless_out_of_memory(&mut self, result: Result<(), Error>) -> Outcome {
        result.map_err(|error| {
            self.progress.done.error = Some(error);
            Stop
        })
    }
}
