//! The reference step, which reads like the language's definition. It judges the engine, runs
//! firings, and is what the analyses explore.
//!
//! Its work follows what is asked and what moves, so a firing costs little in a large world.

mod commit;
mod flows;
mod gates;
mod hooks;
mod ledger;
mod order;
mod reals;
mod refusal;
mod triggers;
mod turns;

pub(crate) use commit::Commit;
pub(crate) use hooks::Timeless;
pub use hooks::{Change, Chooser, Observer, Seeded};
pub use ledger::{Account, Ledger, Part, Passage, RealAccount};
pub(crate) use order::by_place;
pub use order::{Mover, Turn};
pub(crate) use turns::Setback;

use crate::compile::{ActorId, Compiled, Phase};
use crate::draw::Site;
use crate::eval::{Asking, Eval};
use crate::graph::{ConditionId, FlowId};
use crate::number::Faults;
use crate::state::{Row, State};

/// A step or wave under way.
#[derive(Debug)]
pub struct Step<'a, C, O> {
    /// The model.
    pub model: &'a Compiled,
    /// The state at its start, but with its own number.
    pub state: &'a State,
    /// What has happened so far.
    pub ledger: &'a mut Ledger,
    /// Who settles what is open.
    pub chooser: &'a mut C,
    /// Who is told.
    pub observer: &'a mut O,
    eval: Eval<'a>,
}

impl<'a, C: Chooser, O: Observer> Step<'a, C, O> {
    pub(crate) fn new(
        eval: Eval<'a>,
        ledger: &'a mut Ledger,
        chooser: &'a mut C,
        observer: &'a mut O,
    ) -> Self {
        Self { model: eval.model, state: eval.state, ledger, chooser, observer, eval }
    }

    fn is_wave(&self) -> bool {
        self.eval.asking == Asking::Wave
    }

    /// All that comes before the state changes.
    pub fn run(&mut self) {
        self.find_turns();
        for index in 0..self.ledger.turns.len() {
            self.take_turn(self.ledger.turns[index]);
        }
        self.finish();
    }

    /// Finds who is active, and puts the turns in order.
    pub fn find_turns(&mut self) -> &[Turn] {
        if !self.is_wave() {
            return self.find_turns_among(&self.model.wiring.by_phase, &self.model.wiring.self_moving);
        }
        for index in 0..self.ledger.woken.len() {
            let (actor, row) = self.ledger.woken[index];
            if !self.model.wiring.actors[actor].is_action {
                self.ask(actor, row);
            }
        }
        order::sort_turns(self.model, self.state, &mut self.ledger.turns);
        &self.ledger.turns
    }

    /// The same for a step in which only these actors and these flows that move themselves take part.
    pub fn find_turns_among(&mut self, actors: &[ActorId], self_moving: &[FlowId]) -> &[Turn] {
        let (model, state) = (self.model, self.state);
        for &actor in actors {
            for row in state.rows(model.wiring.actors[actor].table) {
                if self.eval.is_asked(actor, row) {
                    self.ask(actor, row);
                }
            }
        }
        for &flow in self_moving {
            for row in state.rows(model.graph.flows[flow].table) {
                self.line_up(Phase::PushAny, Mover::Flow(flow), model.wiring.flow_keys[flow], row);
            }
        }
        order::sort_turns(model, state, &mut self.ledger.turns);
        &self.ledger.turns
    }

    /// What follows the turns: gates hand on, and triggers fire.
    pub fn finish(&mut self) {
        self.serve_gates();
        self.recount_reals();
        self.fire_triggers();
        self.observer.settled(self.state, self.ledger);
    }

    fn ask(&mut self, id: ActorId, row: Row) {
        let (false_condition, faults) = self.false_condition(id, row);
        let part = self.part(id, row);
        (part.active, part.faults) = (false_condition.is_none(), faults);
        if part.active {
            let actor = &self.model.wiring.actors[id];
            self.observer.active(self.state, id, row);
            self.line_up(actor.phase, Mover::Actor(id), actor.key, row);
        }
    }

    /// The first of an actor's conditions that is false, and the row in which it is.
    pub(crate) fn false_condition(
        &mut self,
        actor: ActorId,
        row: Row,
    ) -> (Option<(ConditionId, Row)>, Faults) {
        let mut all_faults = Faults::empty();
        for &id in self.model.wiring.conditions_of(actor) {
            let condition = &self.model.graph.conditions[id];
            for copy in self.state.inside(row, condition.table) {
                let (holds, faults) = self.eval.is_true(condition.test, copy);
                all_faults |= faults;
                if !holds {
                    return (Some((id, copy)), all_faults);
                }
            }
        }
        (None, all_faults)
    }

    fn line_up(&mut self, phase: Phase, mover: Mover, key: u64, row: Row) {
        let lot = self.chooser.lot(self.site(key, row));
        self.ledger.turns.push(Turn { phase, lot, mover, row });
    }

    fn site(&self, key: u64, row: Row) -> Site {
        Site { key, instance: self.state.identity(row) }
    }

    fn part(&mut self, actor: ActorId, row: Row) -> &mut Part {
        let parts = &mut self.ledger.parts;
        let index = parts.find(actor, row).unwrap_or_else(|| {
            let faults = Faults::empty();
            parts.add(
                actor,
                row,
                Part {
                    actor,
                    row,
                    active: false,
                    succeeded: false,
                    moved: false,
                    stirred: false,
                    fires: false,
                    faults,
                },
            )
        });
        &mut parts.entries[index]
    }
}
