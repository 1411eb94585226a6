//! Waves, within bounds. Where the order of turns could matter, any of them may get nothing.

use super::Forecast;
use super::bounds::Truth;
use super::sheet::Slot;
use super::turns::{Part, Passage};
use crate::compile::ActorId;
use crate::graph::{FlowId, Kind, NodeId, TriggerId};
use crate::memory::push;
use crate::reference::{Mover, by_place};
use crate::state::Row;
use crate::world::fire::MOST_WAVES;

/// A loop of triggers that chance may keep up never dies out in a forecast, as it soon does in a game. So from this
/// wave on, once nobody is sure to be asked, the rest of the firing gets only so much more work, or as much
/// again as its waves have had.
const FIRST_WAVE_OF_LOOP: u32 = 8;
const MOST_WORK_IN_LOOP: u64 = 1 << 13;

impl Forecast<'_> {
    pub(super) fn wake(&mut self, actor: ActorId, row: Row, is_asked: Truth) {
        if is_asked.is_possible() {
            self.raise(Slot::Woken(actor), row, is_asked);
            let kept = push(&mut self.memory.woken, (actor, row));
            self.unless_out_of_memory(kept);
        }
    }

    pub(super) fn trigger(&mut self, id: TriggerId, row: Row, fires: Truth) {
        let (model, trigger) = (self.model, &self.model.graph.triggers[id]);
        let mut copies = self.all_copies(row, trigger.table);
        while let Some((copy, is_alive)) = self.next_copy(&mut copies) {
            self.wake(
                model.wiring.actor_of[trigger.target],
                self.locate(trigger.target, copy).1,
                fires & is_alive,
            );
        }
    }

    /// Takes the waves that follow the first.
    pub(super) fn later_waves(&mut self) {
        let start = self.work;
        for wave in 1..=MOST_WAVES {
            let mut parts = std::mem::take(&mut self.memory.parts);
            parts.clear();
            while let Some((actor, row)) = self.memory.woken.pop() {
                let active = self.holds(Slot::Woken(actor), row) & self.is_alive(row);
                self.set_truth(Slot::Woken(actor), row, Truth::No);
                if active.is_possible() && wave < MOST_WAVES {
                    let kept = push(&mut parts, Part { actor, row, active, stirred: Truth::No });
                    self.unless_out_of_memory(kept);
                }
            }
            self.memory.parts = parts;
            if self.memory.parts.is_empty() {
                return;
            }
            if wave >= FIRST_WAVE_OF_LOOP && self.memory.parts.iter().all(|it| it.active != Truth::Yes) {
                let allowed = MOST_WORK_IN_LOOP.max(self.work - start);
                self.most_work = self.most_work.min(self.work + allowed);
            }
            self.take_turns(false);
            self.finish_wave();
        }
    }

    /// All of a wave that follows its turns.
    pub(super) fn finish_wave(&mut self) {
        self.serve_gates();
        self.fire_triggers();
        self.book_passages();
        self.run_actions();
    }

    fn serve_gates(&mut self) {
        let (model, passages) = (self.model, &self.memory.passages);
        let is_fed = |it: &Passage| model.graph.nodes[model.graph.flows[it.flow].target].kind == Kind::Gate;
        self.may_be_jammed |= passages.iter().any(is_fed);
        if std::mem::take(&mut self.may_be_jammed) {
            for &gate in &model.wiring.gates {
                let mut copies = self.all_copies(Row::TOP, model.graph.nodes[gate].table);
                while let Some((row, is_alive)) = self.next_copy(&mut copies) {
                    self.serve(gate, row, is_alive);
                }
            }
        }
    }

    /// Any output may get all that a gate holds, and only a sole one is sure of anything.
    fn serve(&mut self, gate: NodeId, row: Row, is_alive: Truth) {
        let (model, start) = (self.model, self.memory.passages.len());
        let arrived = self.memory.account_of.get(&(gate, row)).map(|&it| self.memory.accounts[it].arrived);
        let held = (self.amount((gate, row)) + arrived.unwrap_or(0.into())).at_least_zero().when(is_alive);
        if held.is_zero() {
            return;
        }
        model.wiring.outputs[gate].iter().for_each(|&flow| self.gather(flow, row, usize::MAX));
        let outputs = start..self.memory.passages.len();
        let open = self.memory.passages[outputs.clone()].iter().filter(|it| !it.rate.is_zero()).count();
        self.has_drawn |= model.graph.nodes[gate].random && open > 1;
        let mut is_emptied = Truth::from(model.wiring.outputs[gate].is_empty());
        for index in outputs {
            let passage = self.memory.passages[index];
            let wanted = held.when(passage.rate.truth() & !Truth::perhaps(open > 1));
            self.charge(model.graph.flows[passage.flow].target, wanted);
            let room = self.limits(&passage)[1];
            is_emptied = is_emptied | (passage.rate.truth() & held.is_at_most(room));
            self.enter(&passage, wanted.within(room));
            self.settle_passage(index, wanted.within(room), wanted.within(room).truth());
        }
        let rest = held.when(Truth::perhaps(is_emptied != Truth::Yes));
        self.may_be_jammed |= !rest.is_zero();
        self.overwrite(Slot::Amount(gate), row, rest);
    }

    fn fire_triggers(&mut self) {
        let (model, mut parts) = (self.model, std::mem::take(&mut self.memory.parts));
        for index in 0..self.memory.passages.len() {
            let Passage { flow, row, carried, .. } = self.memory.passages[index];
            for actor in model.wiring.workers[flow].into_iter().flatten() {
                if model.wiring.triggers_anything(actor) {
                    let row = self.around(row, model.wiring.actors[actor].table);
                    let kept =
                        push(&mut parts, Part { actor, row, active: Truth::No, stirred: carried.truth() });
                    self.unless_out_of_memory(kept);
                }
            }
        }
        parts.sort_unstable_by_key(|part| (part.actor, part.row));
        parts.dedup_by(|next, first| {
            let is_same = (next.actor, next.row) == (first.actor, first.row);
            if is_same {
                (first.active, first.stirred) = (first.active | next.active, first.stirred | next.stirred);
            }
            is_same
        });
        for &Part { actor, row, active, stirred } in &parts {
            let declared = &model.wiring.actors[actor];
            if declared.is_action
                || !model.wiring.triggers_anything(actor)
                || !(active | stirred).is_possible()
            {
                continue;
            }
            let (mut fires, mut has_delivered) =
                ((active | stirred) & self.is_satisfied(actor, row), Truth::No);
            if let Some(delivery) = model.wiring.delivery_at_once(actor).filter(|_| active.is_possible()) {
                (fires, has_delivered) = (fires & (!active | self.is_satisfied(delivery, row)), active);
            }
            if fires.is_possible() {
                model.wiring.triggers_of(actor).iter().for_each(|&id| self.trigger(id, row, fires));
                declared.delivery.into_iter().for_each(|it| self.wake(it, row, fires & !has_delivered));
            }
        }
        self.memory.parts = parts;
    }

    fn is_satisfied(&mut self, actor: ActorId, row: Row) -> Truth {
        let (model, mut is_satisfied) = (self.model, Truth::Yes);
        for &flow in &model.wiring.worked[actor] {
            let mut copies = self.copies(row, model.graph.flows[flow].table);
            is_satisfied = is_satisfied & !Truth::perhaps(copies.is_partial);
            while let Some((copy, is_alive)) = self.next_copy(&mut copies) {
                is_satisfied = is_satisfied & (self.is_met(flow, copy) | !is_alive);
            }
        }
        is_satisfied
    }

    fn is_met(&mut self, flow: FlowId, row: Row) -> Truth {
        let graph = &self.model.graph;
        match self.memory.met.get(&(flow, row)) {
            Some(&is_met) => is_met,
            None if graph.nodes[graph.flows[flow].origin].kind == Kind::Gate => Truth::No,
            None => {
                let (rate, is_open) = self.rate(flow, row);
                is_open & !rate.truth()
            }
        }
    }

    /// Changes the amounts. Instances end and begin last, the spent ones first.
    fn book_passages(&mut self) {
        let (nodes, passages) = (&self.model.graph.nodes, std::mem::take(&mut self.memory.passages));
        for has_instances in [false, true] {
            let end = |forecast: &Self, end: Option<usize>| {
                let account = &forecast.memory.accounts[end?];
                (nodes[account.pool.0].instances.is_some() == has_instances)
                    .then_some((account.pool, account.max))
            };
            for &Passage { ends, carried, is_owed, .. } in &passages {
                if let Some((pool, _)) = end(self, ends[0]) {
                    let is_cut = has_instances && !is_owed;
                    let amount =
                        if is_cut { carried.min(self.amount(pool).at_least_zero()) } else { carried };
                    self.take(pool, amount, is_owed);
                }
            }
            for &Passage { ends, carried, is_owed, .. } in &passages {
                end(self, ends[1])
                    .into_iter()
                    .for_each(|(pool, max)| self.give(pool, carried, (!is_owed).then_some(max)));
            }
            for &Passage { ends, carried, .. } in passages.iter().filter(|_| !has_instances) {
                if let Some((pool, _)) = end(self, ends[0]).filter(|&(pool, _)| self.is_self(pool)) {
                    self.end(pool.1, carried.truth() & self.is_spent(pool));
                }
            }
        }
        self.memory.passages = passages;
    }

    fn run_actions(&mut self) {
        let (model, state, mut parts) = (self.model, self.state, std::mem::take(&mut self.memory.parts));
        parts.retain(|part| model.wiring.actors[part.actor].is_action);
        let (node, mover) =
            (|it: &Part| model.wiring.actors[it.actor].node, |it: &Part| (Mover::Actor(it.actor), it.row));
        if parts.iter().any(|part| self.is_newborn(part.row)) {
            // The order of newborns is known only within one pool.
            parts.sort_unstable_by_key(|it| (it.actor, self.birth_of(it.row), it.row));
            let is_unordered = |pair: &[Part]| {
                model.graph.nodes[node(&pair[0])].place == model.graph.nodes[node(&pair[1])].place
                    && (pair[0].actor != pair[1].actor
                        || self.parent(pair[0].row) != self.parent(pair[1].row))
            };
            self.is_lost |= parts.windows(2).any(is_unordered);
        } else {
            parts.sort_unstable_by(|first, second| by_place(model, state, mover(first), mover(second)));
        }
        for part in &parts {
            self.when(part.active & self.is_alive(part.row), |forecast| {
                forecast.assume_alive(part.row);
                forecast.attempt(|it| it.transact(model.graph.action_of(node(part)), part.row), |_| {});
            });
        }
        self.memory.parts = parts;
    }
}
