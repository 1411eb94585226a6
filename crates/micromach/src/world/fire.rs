//! Firing a `user` node between steps.

use std::fmt;

use super::eval::Asking;
use super::reference::{Chooser, Observer, Seeded, Setback, Step};
use super::{Row, World};
use crate::compile::ActorId;
use crate::error::{Error, write_handle};
use crate::graph::{Named, Span};
use crate::handle::{Instance, Node, Target};

/// After so many waves, those still triggered wait for the next step.
const MOST_WAVES: u32 = 64;

/// What came of firing a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firing {
    /// How many times it fired.
    pub count: u32,
    /// Why it did not fire as many times as asked.
    pub refusal: Option<Refusal>,
}

/// Why a node cannot fire. [`Program::explain_refusal`](crate::Program::explain_refusal) puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The kind of reason.
    pub reason: Reason,
    /// The `end`, the condition's origin, the pool that lacks or has no room, or else the fired node.
    pub node: Node,
    /// The spawned instance in which that lies.
    pub instance: Option<Instance>,
    /// How much is lacking or does not fit, held to the greatest amount; otherwise 0.
    pub amount: i64,
    /// The edge concerned.
    pub(crate) edge: Option<Span>,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// An `end` is true.
    Ended,
    /// A condition is false.
    Condition,
    /// A pool has too little.
    Lacking,
    /// A pool has too little room.
    NoRoom,
    /// A flow has an interval, and time stands still during a firing.
    Closed,
    /// The rates of its flows are all 0.
    NothingToMove,
    /// The rate of a flow is undefined, as after a division by zero, so the flow is closed.
    Undefined,
}

impl World {
    /// Fires a `user` node up to `times` times, at once. A refusal is a result, and changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`], and those of [`World::step`].
    pub fn fire(&mut self, target: impl Into<Target>, times: u32) -> Result<Firing, Error> {
        self.fire_observed(target.into(), times, &mut ())
    }

    /// Why firing a `user` node would be refused now, or `None` if it would fire. It changes nothing.
    ///
    /// # Errors
    /// [`Error::NotUser`].
    pub fn can_fire(&mut self, target: impl Into<Target>) -> Result<Option<Refusal>, Error> {
        let (actor, row) = self.resolve_user(target.into())?;
        self.fit_scratch()?;
        let mut chooser = Seeded::at(&self.state, self.state.step, self.state.waves.wrapping_add(1));
        let refusal = self.try_first_turn(actor, row, &mut chooser);
        self.scratch.ledger.put_to_sleep(self.program.compiled(), &mut self.state);
        self.scratch.ledger.clear();
        Ok(refusal)
    }

    pub(crate) fn fire_observed(
        &mut self,
        target: Target,
        times: u32,
        observer: &mut impl Observer,
    ) -> Result<Firing, Error> {
        self.resolve_user(target)?;
        for count in 0..times {
            let refusal = match self.can_fire(target) {
                // An earlier firing has ended the instance.
                Err(Error::UnknownInstance(_)) => {
                    Some(Refusal::new(Reason::NothingToMove, target.node.0, target.instance))
                }
                other => other?,
            };
            if refusal.is_some() {
                return Ok(Firing { count, refusal });
            }
            let (actor, row) = self.resolve_user(target)?;
            self.run_waves(actor, row, |world| {
                world.begin(Asking::Wave, &mut Seeded::now(&world.state), observer).run();
            })?;
        }
        Ok(Firing { count: times, refusal: None })
    }

    /// Takes the waves of a firing that is not refused. `run_wave` fills the ledger of each.
    pub(crate) fn run_waves(
        &mut self,
        actor: ActorId,
        row: Row,
        mut run_wave: impl FnMut(&mut Self),
    ) -> Result<(), Error> {
        self.scratch.ledger.wake(self.program.compiled(), &mut self.state, actor, row);
        let (mut waves, mut result) = (0, Ok(()));
        while waves < MOST_WAVES && !self.scratch.ledger.woken.is_empty() && result.is_ok() {
            waves += 1;
            self.state.waves = self.state.waves.wrapping_add(1);
            run_wave(self);
            result = self.commit(Asking::Wave);
        }
        let model = self.program.compiled();
        for &(actor, row) in &self.scratch.ledger.woken {
            self.state.set_flag(row, model.layout.requested[actor], true);
        }
        self.scratch.ledger.put_to_sleep(model, &mut self.state);
        self.check_state();
        result
    }

    fn try_first_turn(&mut self, actor: ActorId, row: Row, chooser: &mut impl Chooser) -> Option<Refusal> {
        let model = self.program.compiled();
        if let Some(end) = self.ended {
            return Some(Refusal::new(Reason::Ended, model.graph.ends[end].handle, None));
        }
        self.scratch.ledger.wake(model, &mut self.state, actor, row);
        self.begin(Asking::Wave, chooser, &mut ()).refusal(actor, row)
    }
}

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    /// Takes the fired node's turn in its first wave, and gives the refusal if there is one.
    pub fn refusal(&mut self, actor: ActorId, row: Row) -> Option<Refusal> {
        let (graph, state) = (&self.model.graph, self.state);
        let at = |reason, named: Named, row: Row| {
            let handle = match named {
                Named::Node(node) => graph.nodes[node].handle,
                Named::Let(id) => graph.lets[id].handle,
            };
            Refusal::new(reason, handle, state.instance(state.around(row, graph.table_of(named))))
        };
        let fired = Named::Node(self.model.wiring.actors[actor].node);
        let Some(&turn) = self.find_turns().first() else {
            let (id, row) = self.false_condition(actor, row).0?;
            let condition = &graph.conditions[id];
            return Some(Refusal {
                edge: Some(condition.span),
                ..at(Reason::Condition, condition.origin, row)
            });
        };
        self.take_turn(turn);
        let short = |reason, node, row, amount: u64| Refusal {
            amount: amount.try_into().unwrap_or(i64::MAX),
            ..at(reason, Named::Node(node), row)
        };
        Some(match self.setback(turn)? {
            Setback::Closed(flow) => {
                Refusal { edge: Some(graph.flows[flow].span), ..at(Reason::Closed, fired, row) }
            }
            Setback::Undefined(flow) => {
                Refusal { edge: Some(graph.flows[flow].span), ..at(Reason::Undefined, fired, row) }
            }
            Setback::Lacks(node, row, amount) => short(Reason::Lacking, node, row, amount),
            Setback::NoRoom(node, row, amount) => short(Reason::NoRoom, node, row, amount),
            Setback::NothingWanted => at(Reason::NothingToMove, fired, row),
        })
    }
}

impl Refusal {
    fn new(reason: Reason, node: u64, instance: Option<Instance>) -> Self {
        Self { reason, node: Node(node), instance, amount: 0, edge: None }
    }

    pub(crate) fn write(
        &self,
        out: &mut fmt::Formatter<'_>,
        node: &dyn fmt::Display,
        edge: Option<&str>,
    ) -> fmt::Result {
        let at_least = if self.amount == i64::MAX { "at least " } else { "" };
        match (self.reason, edge) {
            (Reason::Ended, _) => write!(out, "the game has ended at {node}"),
            (Reason::Condition, Some(edge)) => write!(out, "the condition `{edge}` is false"),
            (Reason::Condition, None) => write!(out, "a condition on {node} is false"),
            (Reason::Lacking, _) => write!(out, "{node} lacks {at_least}{}", self.amount),
            (Reason::NoRoom, _) => write!(out, "{node} has no room for {at_least}{} more", self.amount),
            (Reason::Closed, Some(edge)) => {
                write!(out, "the flow `{edge}` has an interval, so it is closed between steps")
            }
            (Reason::Closed, None) => {
                write!(out, "a flow of {node} has an interval, so it is closed between steps")
            }
            (Reason::Undefined, Some(edge)) => write!(out, "the rate of `{edge}` is undefined"),
            (Reason::Undefined, None) => write!(out, "the rate of a flow of {node} is undefined"),
            (Reason::NothingToMove, _) => write!(out, "{node} has nothing to move"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &fmt::from_fn(|out| write_handle(self.node, out)), None)
    }
}
