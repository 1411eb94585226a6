//! Why a firing is refused.

use super::{Chooser, Observer, Setback, Step};
use crate::compile::ActorId;
use crate::graph::Named;
use crate::refusal::{Reason, Refusal};
use crate::state::Row;

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    /// Takes the fired node's turn in its first wave, and gives the refusal if there is one.
    pub fn refusal(&mut self, actor: ActorId, row: Row) -> Option<Refusal> {
        let (graph, state) = (&self.model.graph, self.state);
        let at = |reason, named, row| Refusal::at(reason, named, graph, state, row);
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
        let short = |reason, node, row, amount| at(reason, Named::Node(node), row).short_by(amount);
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
