//! The turns of one wave, within bounds. They work on accounts, as expressions read the state before the wave.

use std::ops::Range;

use super::Forecast;
use super::bounds::{Bounds, Truth, endless};
use super::pools::{Pool, limit, shortfall, whole_rate};
use crate::compile::ActorId;
use crate::graph::{FlowId, Named, NodeId};
use crate::memory::{push, room_for_one};
use crate::number::Unary;
use crate::options::Policy;
use crate::refusal::{Reason, Refusal};
use crate::state::Row;

/// An actor that is asked, or one of whose worked flows may carry something.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub actor: ActorId,
    pub row: Row,
    pub active: Truth,
    pub stirred: Truth,
}

/// One copy of a flow, in one turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Passage {
    pub flow: FlowId,
    pub row: Row,
    /// The index of the part whose turn it is in.
    part: usize,
    /// The accounts of its origin and its target.
    pub ends: [Option<usize>; 2],
    pub rate: Bounds,
    is_open: Truth,
    pub carried: Bounds,
    /// Whether it may carry that on credit.
    pub is_owed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Account {
    pub pool: Pool,
    pub max: Bounds,
    pub arrived: Bounds,
    /// The supply and the room, which count as 0 while they are below that.
    limits: [Bounds; 2],
    /// What the phase at hand may take, and bring.
    wanted: [Bounds; 2],
    /// The first move of that phase that comes here, and whether there is another.
    mover: Option<usize>,
    is_shared: bool,
}

impl Forecast<'_> {
    /// Begins a wave for those who are listed as its parts. A fired node takes its turn on credit.
    pub(super) fn take_turns(&mut self, is_fired: bool) {
        let (model, memory) = (self.model, &mut *self.memory);
        let actors = &model.wiring.actors;
        memory.parts.sort_unstable_by_key(|part| (actors[part.actor].phase, part.actor, part.row));
        memory.passages.clear();
        memory.accounts.clear();
        memory.account_of.clear();
        memory.met.clear();
        for index in 0..self.memory.parts.len() {
            if !actors[self.memory.parts[index].actor].is_action {
                self.ask(index, is_fired);
            }
        }
        let phase = |forecast: &Self, index: usize| {
            actors[forecast.memory.parts[forecast.memory.passages[index].part].actor].phase
        };
        let mut next = 0;
        while next < self.memory.passages.len() {
            let is_in_phase = |&index: &usize| phase(self, index) == phase(self, next);
            let end = next + (next..self.memory.passages.len()).take_while(is_in_phase).count();
            let is_all = phase(self, next).is_all();
            let owes = if is_fired && !is_all { self.refuse_if_stuck() } else { Truth::No };
            self.weigh_claims(next..end, is_all);
            while next < end {
                let turn = next..next + self.length_of_move(next..end, is_all);
                next = turn.end;
                match is_all {
                    true => self.move_all(turn, is_fired),
                    false => turn.for_each(|index| self.move_one(index, owes)),
                }
            }
        }
    }

    fn ask(&mut self, index: usize, is_fired: bool) {
        let (model, Part { actor, row, mut active, .. }) = (self.model, self.memory.parts[index]);
        if !model.wiring.actors[actor].delivers {
            let holds = self.conditions(
                (model.wiring.actors[actor].node, row),
                |forecast, id, copy, [is_false, _]| {
                    forecast.refuse_by_condition(is_false & is_fired.into(), id, copy);
                },
            );
            active = active & (holds | is_fired.into());
        }
        self.memory.parts[index].active = active;
        if active.is_possible() {
            let start = self.memory.passages.len();
            model.wiring.turn_in_wave(actor).for_each(|flow| self.gather(flow, row, index));
            for index in start..self.memory.passages.len() {
                let Passage { flow, ends, rate, .. } = self.memory.passages[index];
                if let Some(target) = ends[1] {
                    self.charge(
                        model.graph.flows[flow].target,
                        rate.min(self.memory.accounts[target].max).at_least_zero(),
                    );
                }
            }
        }
    }

    /// Adds a passage for each copy of a flow.
    pub(super) fn gather(&mut self, id: FlowId, scope: Row, part: usize) {
        let flow = &self.model.graph.flows[id];
        let mut copies = self.all_copies(scope, flow.table);
        while let Some((row, is_alive)) = self.next_copy(&mut copies) {
            // The order of newborns is known only within one pool.
            self.is_lost |= self.is_newborn(row) && row != scope && self.parent(row) != scope;
            let ((rate, is_open), ends) =
                (self.rate(id, row), [flow.origin, flow.target].map(|end| self.account(end, row)));
            let (rate, is_open) = (rate.when(is_alive), is_open | !is_alive);
            let passage =
                Passage { flow: id, row, part, ends, rate, is_open, carried: 0.into(), is_owed: false };
            let kept = push(&mut self.memory.passages, passage);
            self.unless_out_of_memory(kept);
        }
    }

    /// A flow's rate or weight, and whether it is open. The remainder of a `carry` flow may be any.
    pub(super) fn rate(&mut self, id: FlowId, row: Row) -> (Bounds, Truth) {
        let (graph, flow) = (&self.model.graph, &self.model.graph.flows[id]);
        if flow.interval > 1 {
            return (0.into(), Truth::No);
        }
        let (rate, is_undefined) = self.evaluate(flow.rate, row);
        let rate = match rate.at_least_zero() {
            rate if graph.is_real(flow) || graph.nodes[flow.origin].random => rate.inexact(),
            rate if flow.carry => whole_rate(rate, false).either(rate.unary(Unary::Ceil)),
            rate => whole_rate(rate, graph.is_price(flow)),
        };
        (rate.when(!is_undefined), !is_undefined)
    }

    fn account(&mut self, node: NodeId, row: Row) -> Option<usize> {
        let pool = self.model.graph.nodes[node].holds().then(|| self.locate(node, row))?;
        if let Some(&index) = self.memory.account_of.get(&pool) {
            return Some(index);
        }
        let (max, index, nothing) = (self.max(pool).0, self.memory.accounts.len(), Bounds::from(0));
        let limits = [self.takeable(pool), max - self.amount(pool)];
        let account = Account {
            pool,
            max,
            arrived: nothing,
            limits,
            wanted: [nothing; 2],
            mover: None,
            is_shared: false,
        };
        let memory = &mut *self.memory;
        let kept = room_for_one(&mut memory.account_of)
            .and_then(|places| push(&mut memory.accounts, account).map(|()| places.insert(pool, index)));
        self.unless_out_of_memory(kept).map(|_| index)
    }

    /// How many of these passages go together with the first, in an order that no lot changes.
    fn length_of_move(&self, passages: Range<usize>, is_all: bool) -> usize {
        let passages = &self.memory.passages[passages];
        let is_with_first =
            |it: &&Passage| it.part == passages[0].part && (is_all || it.flow == passages[0].flow);
        passages.iter().take_while(is_with_first).count()
    }

    /// Where the moves of a phase compete for a supply or a room, none can count on any of it.
    fn weigh_claims(&mut self, phase: Range<usize>, is_all: bool) {
        let mut next = phase.start;
        while next < phase.end {
            let end = next + self.length_of_move(next..phase.end, is_all);
            if next == phase.start && end == phase.end {
                return;
            }
            for passage in &self.memory.passages[next..end] {
                for (side, account) in (0..2).filter_map(|side| Some((side, passage.ends[side]?))) {
                    let account = &mut self.memory.accounts[account];
                    account.wanted[side] = account.wanted[side] + passage.rate;
                    account.is_shared |= *account.mover.get_or_insert(next) != next;
                }
            }
            next = end;
        }
        for index in 0..self.memory.accounts.len() {
            let mut is_contested = self.is_within_budget(self.memory.accounts[index].pool.0) != Truth::Yes;
            let account = &mut self.memory.accounts[index];
            for side in (0..2).filter(|_| account.is_shared) {
                if account.wanted[side].is_at_most(account.limits[side].at_least_zero()) != Truth::Yes {
                    let freed = if side == 1 { account.wanted[0] } else { 0.into() };
                    account.limits[side] =
                        Bounds { low: endless(false), high: (account.limits[side] + freed).high };
                    is_contested = true;
                }
            }
            (account.wanted, account.mover, account.is_shared) = ([0.into(); 2], None, false);
            self.has_drawn |= is_contested && self.state.policy == Policy::Fair;
        }
    }

    /// The supply and the room that a passage finds.
    pub(super) fn limits(&self, passage: &Passage) -> [Bounds; 2] {
        let (graph, flow) = (&self.model.graph, &self.model.graph.flows[passage.flow]);
        let [supply, room] = [0, 1].map(|side| {
            limit(passage.ends[side].map(|it| self.memory.accounts[it].limits[side]), graph.is_real(flow))
        });
        [supply, room.when(self.is_within_budget(flow.target))]
    }

    /// Changes the accounts of a passage. What arrives cannot leave in the same wave.
    pub(super) fn enter(&mut self, passage: &Passage, amount: Bounds) {
        if let Some(origin) = passage.ends[0] {
            let [supply, room] = &mut self.memory.accounts[origin].limits;
            (*supply, *room) = (*supply - amount, *room + amount);
        }
        if let Some(target) = passage.ends[1] {
            let account = &mut self.memory.accounts[target];
            (account.limits[1], account.arrived) = (account.limits[1] - amount, account.arrived + amount);
        }
    }

    /// A flow that two turns move may be met by their sum.
    pub(super) fn settle_passage(&mut self, index: usize, carried: Bounds, is_met: Truth) {
        let passage = &mut self.memory.passages[index];
        passage.carried = carried;
        let kept = room_for_one(&mut self.memory.met).map(|met| {
            met.entry((passage.flow, passage.row))
                .and_modify(|it| *it = *it | is_met | Truth::Maybe)
                .or_insert(is_met);
        });
        self.unless_out_of_memory(kept);
    }

    fn move_all(&mut self, turn: Range<usize>, is_fired: bool) {
        let mut fits = Truth::Yes;
        for index in turn.clone() {
            let passage = self.memory.passages[index];
            let [supply, room] = self.limits(&passage);
            let is_met = passage.is_open & passage.rate.is_at_most(supply) & passage.rate.is_at_most(room);
            self.refuse(!is_met & is_fired.into(), |forecast| forecast.obstacle(&passage));
            fits = fits & is_met;
            self.enter(&passage, passage.rate);
        }
        let moves =
            self.memory.parts[self.memory.passages[turn.start].part].active & (fits | is_fired.into());
        for index in turn {
            let passage = self.memory.passages[index];
            if moves != Truth::Yes {
                self.enter(&passage, Bounds::from(0) - passage.rate.when(!moves));
            }
            self.memory.passages[index].is_owed = is_fired && fits != Truth::Yes;
            self.settle_passage(
                index,
                passage.rate.when(moves),
                moves | (passage.is_open & !passage.rate.truth()),
            );
        }
    }

    /// Where a firing `owes`, the flow carries its whole rate.
    fn move_one(&mut self, index: usize, owes: Truth) {
        let passage @ Passage { rate, is_open, .. } = self.memory.passages[index];
        let ([supply, room], active) = (self.limits(&passage), self.memory.parts[passage.part].active);
        let carried = rate.when_or(owes, rate.within(supply).within(room).when(active));
        let is_enough = active & rate.is_at_most(supply) & rate.is_at_most(room);
        self.memory.passages[index].is_owed = owes.is_possible();
        self.enter(&passage, carried);
        self.settle_passage(index, carried, is_open & (is_enough | owes | !rate.truth()));
    }

    /// Refuses the fired node's `any` turn in the cases in which it moves nothing, and gives those.
    fn refuse_if_stuck(&mut self) -> Truth {
        let passages = &self.memory.passages;
        let is_stuck = passages.iter().fold(Truth::Yes, |is_stuck, passage| {
            let [supply, room] = self.limits(passage);
            let may_drift = Truth::perhaps(self.model.graph.flows[passage.flow].carry);
            is_stuck
                & !(passage.rate.within(supply).within(room).truth() | may_drift)
                & self.is_alive(passage.row)
        });
        let blamed = *passages.iter().find(|passage| !passage.rate.is_zero()).unwrap_or(&passages[0]);
        self.refuse(is_stuck, |forecast| forecast.obstacle(&blamed));
        is_stuck
    }

    /// What may stop a passage of the fired node.
    fn obstacle(&self, passage: &Passage) -> Refusal {
        let (flow, limits) = (&self.model.graph.flows[passage.flow], self.limits(passage));
        let fired = self.fired();
        let short_side = (0..2).find(|&side| passage.rate.is_at_most(limits[side]) != Truth::Yes);
        match short_side.and_then(|side| Some((side, passage.ends[side]?))) {
            _ if passage.is_open != Truth::Yes => {
                let reason = if flow.interval > 1 { Reason::Closed } else { Reason::Undefined };
                Refusal { edge: Some(flow.span), ..self.refusal(reason, fired, self.order.row) }
            }
            Some((side, account)) => {
                let ((node, row), reason) =
                    (self.memory.accounts[account].pool, [Reason::Lacking, Reason::NoRoom][side]);
                self.refusal(reason, Named::Node(node), row).short_by(shortfall(passage.rate, limits[side]))
            }
            None => self.refusal(Reason::NothingToMove, fired, self.order.row),
        }
    }
}
