//! Who fires their triggers.

use super::{Chooser, Observer, Part, Step};
use crate::compile::ActorId;
use crate::graph::Kind;
use crate::state::Row;

impl<C: Chooser, O: Observer> Step<'_, C, O> {
    pub(super) fn fire_triggers(&mut self) {
        let (model, state) = (self.model, self.state);
        for index in 0..self.ledger.passages.entries.len() {
            let passage = self.ledger.passages.entries[index];
            for actor in model.wiring.workers[passage.flow].into_iter().flatten() {
                if passage.carried > 0 && model.wiring.triggers_anything(actor) {
                    self.part(actor, state.around(passage.row, model.wiring.actors[actor].table)).stirred =
                        true;
                }
            }
        }
        for index in 0..self.ledger.parts.entries.len() {
            let Part { actor, row, active, stirred, .. } = self.ledger.parts.entries[index];
            if !(active || stirred) || !model.wiring.triggers_anything(actor) {
                continue;
            }
            let delivery = model.wiring.delivery_at_once(actor).filter(|_| active && self.is_wave());
            if self.is_satisfied(actor, row)
                && delivery.is_none_or(|delivery| self.is_satisfied(delivery, row))
            {
                self.ledger.parts.entries[index].fires = true;
                for &trigger in model.wiring.triggers_of(actor) {
                    for copy in state.inside(row, model.graph.triggers[trigger].table) {
                        self.observer.triggered(state, trigger, copy);
                    }
                }
            }
        }
    }

    /// Whether each worked flow is open and carried at least its rate, whoever moved it.
    fn is_satisfied(&mut self, actor: ActorId, row: Row) -> bool {
        let (model, state) = (self.model, self.state);
        // Every rate is worked out, so that its faults are reported whatever the flows before it did.
        let mut is_satisfied = true;
        for &id in &model.wiring.worked[actor] {
            let flow = &model.graph.flows[id];
            for copy in state.inside(row, flow.table) {
                is_satisfied &= if model.graph.nodes[flow.origin].kind == Kind::Gate {
                    let passages = &self.ledger.passages;
                    passages.find(id, copy).is_some_and(|index| passages.entries[index].carried > 0)
                } else {
                    let index = self.passage(id, copy);
                    self.ledger.passages.entries[index].is_met()
                };
            }
        }
        is_satisfied
    }
}
