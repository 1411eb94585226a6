//! Who goes first.

use std::cmp::Ordering;

use crate::compile::{ActorId, Compiled, Phase};
use crate::graph::FlowId;
use crate::state::{Row, State};

/// Who takes a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mover {
    /// An active actor, or a gate that hands on.
    Actor(ActorId),
    /// A flow that moves itself. These come after the actors.
    Flow(FlowId),
}

/// One turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    /// Its phase.
    pub phase: Phase,
    /// Its lot; 0 under `ordered`.
    pub lot: u32,
    /// Who takes it.
    pub mover: Mover,
    /// The mover's row.
    pub row: Row,
}

/// The `ordered` order: by the place in the text, then by instance, outermost first.
#[inline]
pub(crate) fn by_place(
    model: &Compiled,
    state: &State,
    first: (Mover, Row),
    second: (Mover, Row),
) -> Ordering {
    // Ids are in that order already, but for the ages of the spawned instances that hold both.
    if first.1 == Row::TOP || second.1 == Row::TOP {
        return first.0.cmp(&second.0);
    }
    let shared = model.graph.common_table(first.1.table, second.1.table);
    let key = |(mover, row): (Mover, Row)| {
        let place = match mover {
            Mover::Actor(actor) => {
                let actor = &model.wiring.actors[actor];
                (false, model.graph.nodes[actor.node].place)
            }
            Mover::Flow(flow) => (true, model.graph.flows[flow].place),
        };
        (place, state.around(row, shared), mover, row)
    };
    key(first).cmp(&key(second))
}

pub(super) fn sort_turns(model: &Compiled, state: &State, turns: &mut [Turn]) {
    turns.sort_unstable_by(|a, b| {
        (a.phase, a.lot)
            .cmp(&(b.phase, b.lot))
            .then_with(|| by_place(model, state, (a.mover, a.row), (b.mover, b.row)))
    });
}
