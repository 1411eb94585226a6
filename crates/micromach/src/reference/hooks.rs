//! The two ways into the reference step: choices are asked of a chooser, and an observer is told what happens.

use super::{Ledger, Mover, Turn};
use crate::compile::ActorId;
use crate::draw::{Draws, Moment, Site, Stream};
use crate::graph::{FlowId, NodeId, TriggerId};
use crate::number::{Real, Value};
use crate::options::Policy;
use crate::state::{Row, State};

/// Settles all that the model leaves open.
pub trait Chooser {
    /// The lot of a turn, or of a flow in an `any` turn. The lowest goes first, and equal lots go as under `ordered`.
    fn lot(&mut self, site: Site) -> u32;

    /// The draws of a flow's expression or of a random gate.
    fn draws(&mut self, site: Site) -> impl Draws;

    /// One draw of an action, which does not depend on the step.
    fn action_draws(&mut self, site: Site) -> impl Draws {
        self.draws(site)
    }
}

/// The chooser of a world's own seed and policy.
#[derive(Clone, Copy, Debug)]
pub struct Seeded {
    moment: Moment,
    seed: u64,
    policy: Policy,
}

impl Seeded {
    /// For the step or wave that `state` has just counted.
    pub(crate) fn now(state: &State) -> Self {
        Self::at(state, state.step, state.waves)
    }

    /// For a step, or a wave after it.
    pub fn at(state: &State, step: u64, waves: u64) -> Self {
        Self { moment: Moment::new(state.seed, step, waves), seed: state.seed, policy: state.policy }
    }
}

impl Chooser for Seeded {
    #[inline]
    fn lot(&mut self, site: Site) -> u32 {
        match self.policy {
            Policy::Fair => self.moment.lots(site.key).of(site.instance),
            Policy::Ordered => 0,
        }
    }

    #[allow(refining_impl_trait, reason = "the stream borrows nothing")]
    fn draws(&mut self, site: Site) -> Stream {
        self.moment.stream(site)
    }

    fn action_draws(&mut self, site: Site) -> impl Draws {
        Timeless(self.seed).draws(site)
    }
}

/// The chooser of a world's actions, which need only its seed.
pub(crate) struct Timeless(pub u64);

impl Chooser for Timeless {
    fn lot(&mut self, _: Site) -> u32 {
        0
    }

    #[allow(refining_impl_trait, reason = "the stream borrows nothing")]
    fn draws(&mut self, site: Site) -> Stream {
        // No step has this many waves.
        Moment::new(self.0, 0, u64::MAX).stream(site)
    }
}

/// What a command of an action has done.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the command of that name")]
pub enum Change {
    Set(NodeId, Row, Value),
    Reset(NodeId, Row),
    New(Row),
    Remove(Row),
}

/// Follows a step or wave. Rows are those of the state before it.
#[allow(unused_variables, reason = "an observer follows only what it needs")]
pub trait Observer {
    /// An actor is active.
    fn active(&mut self, state: &State, actor: ActorId, row: Row) {}

    /// A flow has carried something, for good.
    fn moved(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: u64) {}

    /// The same for a real flow, in place of [`Self::moved`].
    fn moved_real(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: Real) {}

    /// A turn is over. It was `full` if each of its flows carried its rate in it.
    fn turn_taken(&mut self, state: &State, turn: Turn, moved_any: bool, full: bool) {}

    /// One copy of a trigger has fired.
    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {}

    /// An action has succeeded, for good, whether it was asked, fired or run by `do`. The state is the one after the outermost.
    fn action_succeeded(&mut self, state: &State, action: NodeId, row: Row) {}

    /// A flow in an action has carried something, for good. An end that is `None` is a source or a drain.
    fn action_moved(
        &mut self,
        state: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
    }

    /// A command other than a flow has changed something, for good. These calls and the two above come in the order of events.
    fn action_changed(&mut self, state: &State, action: NodeId, change: Change) {}

    /// A `set`, a `reset` or the end of a spent instance has changed an amount by so much, for good.
    fn action_adjusted(&mut self, state: &State, place: (NodeId, Row), change: Value) {}

    /// A run of an action has made its first draw. The run may yet be undone.
    fn action_drew(&mut self, state: &State, action: NodeId, row: Row) {}

    /// An action had more for a pool than it has room for. The run may yet be undone.
    fn action_lacked_room(&mut self, pool: NodeId) {}

    /// Nothing more will move; the state is about to change.
    fn settled(&mut self, state: &State, ledger: &Ledger) {}
}

/// Nobody is watching.
impl Observer for () {}
