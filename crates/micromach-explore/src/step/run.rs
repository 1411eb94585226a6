//! One run through a step or wave, with the choices that the tape gives.

use micromach::tooling::drive::{self, Passage, Step};
use micromach::tooling::graph::{FlowId, Id, IdVec, Kind, NodeId};
use micromach::tooling::model::ActorId;
use micromach::tooling::number::{Ratio, Real, Value};
use micromach::tooling::reading::Row;
use micromach::tooling::reference::{Mover, Turn};

use super::contest::Contest;
use super::luck::Drawn;
use super::tape::Tape;
use super::traits::ActorTraits;
use super::{Traits, Witness};
use crate::Member;
use crate::interner::Interner;

/// The run leads to nothing new: it is unwanted, or another has been where it is.
pub(super) struct Dropped;

/// What runs need and keep between them.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub(super) turns: Vec<Turn>,
    /// The partial outcomes that runs of this action have reached.
    pub(super) seen: Interner,
    /// Whether there have been enough runs for that to pay.
    pub(super) merges: bool,
    /// The number in `seen` of the start of the wave at hand.
    pub(super) wave: u32,
    pub(super) key: Vec<u64>,
    /// The noted nodes that have acted.
    pub(super) acted: Vec<NodeId>,
    /// The node that must act for the run to count.
    pub(super) must_act: Option<Member>,
    /// The activated nodes, sorted, if a run in which one fails cleanly does not count.
    pub(super) must_succeed: Vec<Member>,
    /// The pool of which it is noted whether it lacks room.
    pub(super) watched: Option<NodeId>,
    pub(super) has_lacked_room: bool,
    pub(super) drawn: Drawn,
    pub(super) work: u64,
    phase: Contest,
    flows: Contest,
    /// The passages of the `any` turn at hand, with those of one flow together.
    batch: Vec<usize>,
    entries: Vec<[u64; 4]>,
}

impl Workspace {
    pub(super) fn note_acted(&mut self, node: NodeId) {
        if let Err(place) = self.acted.binary_search(&node) {
            self.acted.insert(place, node);
        }
    }
}

pub(super) struct Run<'a, 'b, W> {
    pub(super) step: Step<'a, Tape, W>,
    pub(super) traits: &'b Traits,
    pub(super) noted: &'b IdVec<NodeId, bool>,
    pub(super) space: &'b mut Workspace,
    pub(super) is_wave: bool,
}

/// How far an `any` turn has got.
#[derive(Clone, Copy)]
struct Tally {
    moved_any: bool,
    full: bool,
}

impl<W: Witness> Run<'_, '_, W> {
    /// Takes the workspace's turns and finishes the step. A `fired` node's turn may be refused.
    pub(super) fn take_turns(&mut self, fired: bool) -> Result<(), Dropped> {
        let mut index = 0;
        while let Some(&Turn { phase, .. }) = self.space.turns.get(index) {
            self.space.phase.clear();
            while let Some(&turn) = self.space.turns.get(index).filter(|turn| turn.phase == phase) {
                index += 1;
                if self.is_wave || self.traits.has_rivals(turn.mover) {
                    let is_settled = self.must_succeed(turn).is_some_and(|traits| traits.has_one_effect);
                    self.space.phase.enter(index - 1, is_settled);
                    self.claim_turn(turn);
                } else {
                    self.take_as_it_comes(turn)?;
                    self.check_in(index, None)?;
                }
            }
            if self.space.phase.len() > 0 {
                self.settle_phase(index)?;
            }
        }
        if fired && self.space.turns.first().is_none_or(|&turn| drive::is_refused(&mut self.step, turn)) {
            return Err(Dropped);
        }
        self.step.finish();
        if let Some(pool) = self.space.watched {
            self.space.has_lacked_room |= self.is_full(pool);
        }
        Ok(())
    }

    /// The traits of a turn's actor, if the run counts only if the turn succeeds.
    #[inline]
    fn must_succeed(&self, turn: Turn) -> Option<ActorTraits> {
        let Mover::Actor(id) = turn.mover else { return None };
        let (actor, traits) = (&self.step.model.wiring.actors[id], self.traits.actors[id]);
        let is_activated =
            || self.space.must_succeed.binary_search(&Member { node: actor.node, row: turn.row }).is_ok();
        (traits.fails_cleanly && !actor.delivers && is_activated()).then_some(traits)
    }

    fn claim_turn(&mut self, turn: Turn) {
        let wiring = &self.step.model.wiring;
        match turn.mover {
            Mover::Flow(flow) => self.claim_flows(&[flow], turn),
            Mover::Actor(actor) => {
                self.claim_flows(&wiring.turn[actor], turn);
                if let Some(delivery) = wiring.delivery_at_once(actor).filter(|_| self.is_wave) {
                    self.claim_flows(&wiring.turn[delivery], turn);
                }
            }
        }
    }

    fn claim_flows(&mut self, flows: &[FlowId], turn: Turn) {
        for &flow in flows {
            let traits = self.traits.flows[flow];
            for row in self.step.state.inside(turn.row, self.step.model.graph.flows[flow].table) {
                // A draw is put off until its turn, so that equal sums merge before the next is made.
                let (rate, is_exact) = match traits.ceiling {
                    Some(ceiling) if traits.draws => (ceiling, false),
                    _ => (self.passage(flow, row).rate.amount, true),
                };
                self.space.phase.claim(&mut self.step, (flow, row), rate, is_exact && turn.phase.is_all());
            }
        }
    }

    fn passage(&mut self, flow: FlowId, row: Row) -> &Passage {
        let index = self.step.passage(flow, row);
        &self.step.ledger.passages.entries[index]
    }

    /// `next` is the first turn of the next phase.
    fn settle_phase(&mut self, next: usize) -> Result<(), Dropped> {
        // Once only settled turns are left, every order that counts ends alike, so the first is enough.
        let mut settled_since = None;
        loop {
            self.space.work += self.space.phase.len() as u64 / 8;
            self.space.phase.assess(&mut self.step);
            if self.space.phase.is_hopeless() {
                return Err(Dropped);
            }
            for index in 0..self.space.phase.len() {
                if let Some(turn) = self.space.phase.take_if_alone(index) {
                    self.take(turn, next)?;
                }
            }
            if settled_since.is_none() && self.space.phase.is_settled() {
                settled_since = Some(self.step.chooser.position());
            }
            let Some(turn) = self.space.phase.take_rival(|last| self.step.chooser.choose(last)) else {
                break;
            };
            self.take(turn, next)?;
        }
        settled_since.inspect(|&position| self.step.chooser.seal_since(position));
        Ok(())
    }

    fn take(&mut self, index: usize, next: usize) -> Result<(), Dropped> {
        let turn = self.space.turns[index];
        match turn.mover {
            Mover::Actor(actor) if !turn.phase.is_all() && self.step.model.wiring.turn[actor].len() > 1 => {
                self.take_in_any_order(index, next)?;
            }
            _ => self.take_as_it_comes(turn)?,
        }
        self.check_in(next, None)
    }

    #[inline]
    fn take_as_it_comes(&mut self, turn: Turn) -> Result<(), Dropped> {
        let moved_any = self.step.take_turn(turn);
        self.note(turn, moved_any)
    }

    fn take_in_any_order(&mut self, index: usize, next: usize) -> Result<(), Dropped> {
        let (turn, mut tally) = (self.space.turns[index], Tally { moved_any: false, full: true });
        if self.enter_flows(turn) {
            return self.take_as_it_comes(turn);
        }
        loop {
            self.space.work += self.space.flows.len() as u64 / 8;
            self.space.flows.assess(&mut self.step);
            for index in 0..self.space.flows.len() {
                if let Some(first) = self.space.flows.take_if_alone(index) {
                    self.move_copies(turn, first, &mut tally);
                }
            }
            let Some(first) = self.space.flows.take_rival(|last| self.step.chooser.choose(last)) else {
                break;
            };
            self.move_copies(turn, first, &mut tally);
            self.check_in(next, Some((index, tally)))?;
        }
        self.step.end_turn(turn, tally.moved_any, tally.full);
        self.note(turn, tally.moved_any)
    }

    /// Makes each flow of a turn, with all its copies, a contender. Gives true if the turn is to go as `ordered` instead.
    fn enter_flows(&mut self, turn: Turn) -> bool {
        self.space.batch.clear();
        self.space.batch.extend(self.step.gather_turn(turn).iter().map(|&(_, passage)| passage));
        let passages = &self.step.ledger.passages.entries;
        // Only `ordered` interleaves flows: those of declared instances inside spawned ones.
        if !self.space.batch.is_sorted_by_key(|&index| passages[index].flow) {
            if self.step.chooser.choose(1) == 0 {
                return true;
            }
            self.space.batch.sort_by_key(|&index| passages[index].flow);
        }
        self.space.flows.clear();
        let mut last = None;
        for (position, &index) in self.space.batch.iter().enumerate() {
            let Passage { flow, row, rate, .. } = self.step.ledger.passages.entries[index];
            if last.replace(flow) != Some(flow) {
                self.space.flows.enter(position, false);
            }
            self.space.flows.claim(&mut self.step, (flow, row), rate.amount, false);
        }
        false
    }

    fn move_copies(&mut self, turn: Turn, first: usize, tally: &mut Tally) {
        let flow = self.step.ledger.passages.entries[self.space.batch[first]].flow;
        for &index in &self.space.batch[first..] {
            let passage = self.step.ledger.passages.entries[index];
            if passage.flow != flow {
                break;
            }
            let (moved, is_met) = self.step.move_one(turn.mover, index);
            tally.moved_any |= moved;
            tally.full &= is_met;
        }
    }

    /// Notes whether a node has acted: it was active and, if it has flows, moved something.
    #[inline]
    fn note(&mut self, turn: Turn, moved_any: bool) -> Result<(), Dropped> {
        if let Some(pool) = self.space.watched {
            self.space.has_lacked_room |=
                self.is_full(pool) || (!moved_any && self.would_overfill(pool, turn));
        }
        let Mover::Actor(id) = turn.mover else { return Ok(()) };
        let (model, actor) = (self.step.model, &self.step.model.wiring.actors[id]);
        if !moved_any && self.must_succeed(turn).is_some() && !self.has_succeeded(id, turn.row) {
            return Err(Dropped);
        }
        let must_act = self.space.must_act == Some(Member { node: actor.node, row: turn.row });
        if actor.delivers || !(must_act || self.noted[actor.node]) {
            return Ok(());
        }
        // A converter whose price is 0 has yet to deliver.
        let graph = &model.graph;
        let has_paid = graph.nodes[actor.node].kind == Kind::Converter
            && actor.delivery.is_some()
            && self.has_succeeded(id, turn.row);
        let has_flows = |&flow: &FlowId| !self.step.state.span(turn.row, graph.flows[flow].table).is_empty();
        let acted = moved_any || has_paid || !model.wiring.turn[id].iter().any(has_flows);
        if acted && self.noted[actor.node] {
            self.space.note_acted(actor.node);
        }
        if must_act && !acted { Err(Dropped) } else { Ok(()) }
    }

    fn has_succeeded(&self, actor: ActorId, row: Row) -> bool {
        let parts = &self.step.ledger.parts;
        parts.find(actor, row).is_some_and(|part| parts.entries[part].succeeded)
    }

    /// Whether a pool has copies, and none has room.
    #[cold]
    fn is_full(&mut self, pool: NodeId) -> bool {
        let mut rows = self.step.state.rows(self.step.model.graph.nodes[pool].table).peekable();
        rows.peek().is_some() && rows.all(|row| self.room(pool, row).is_some_and(|room| !room.is_true()))
    }

    /// The room in a pool, which a real one without a `max` has no end of.
    fn room(&mut self, pool: NodeId, row: Row) -> Option<Value> {
        match self.step.account(pool, row).and_then(|account| account.real) {
            Some(real) => real.figures.room().map(Value::from),
            None => Some((self.step.room(pool, row) as i64).into()),
        }
    }

    /// Whether an `all` turn that has failed could pay, and had more for a pool than it has room for.
    #[cold]
    fn would_overfill(&mut self, pool: NodeId, turn: Turn) -> bool {
        let (model, Mover::Actor(actor)) = (self.step.model, turn.mover) else { return false };
        let delivery = model.wiring.delivery_at_once(actor).filter(|_| self.is_wave);
        let flows = [actor].into_iter().chain(delivery).flat_map(|actor| &model.wiring.turn[actor]);
        let overfills = flows.filter(|&&flow| model.graph.flows[flow].target == pool).any(|&flow| {
            let mut rows = self.step.state.inside(turn.row, model.graph.flows[flow].table);
            rows.any(|row| {
                let Passage { rate, is_real, .. } = *self.passage(flow, row);
                let rate = match is_real {
                    true => Real::from_bits((rate.amount, rate.remainder)).into(),
                    false => Value::from(Ratio::new(rate.amount.into(), 1)),
                };
                self.room(pool, row).is_some_and(|room| rate.compare(room).is_gt())
            })
        });
        overfills && turn.phase.is_all() && !self.is_doomed(turn)
    }

    /// Drops a run that is unwanted, or that a choice has brought to where another has been.
    #[inline]
    fn check_in(&mut self, next: usize, within: Option<(usize, Tally)>) -> Result<(), Dropped> {
        let is_new_way = self.step.chooser.has_new_choice();
        match self.step.observer.is_astray()
            || (is_new_way && self.space.merges && self.was_seen(next, within))
        {
            true => Err(Dropped),
            false => Ok(()),
        }
    }

    /// Whether a run has been here before, judged by all that the rest of the step depends on.
    fn was_seen(&mut self, next: usize, within: Option<(usize, Tally)>) -> bool {
        self.list_entries(within.is_some());
        let Workspace { key, entries, phase, flows, acted, .. } = self.space;
        key.clear();
        key.extend([1 + u64::from(self.space.wave), next as u64, entries.len() as u64]);
        key.extend(entries.iter().flatten());
        key.extend(phase.waiting().map(|turn| turn as u64).chain([u64::MAX]));
        key.extend(acted.iter().map(|node| u64::from(node.0)).chain([u64::MAX]));
        if let Some((turn, Tally { moved_any, full })) = within {
            key.extend([turn as u64, u64::from(moved_any) << 1 | u64::from(full)]);
            key.extend(flows.waiting().map(|flow| flow as u64));
        }
        key.push(u64::MAX);
        self.step.observer.history(key);
        self.space.work += key.len() as u64 / 64;
        !self.space.seen.intern(key).1
    }

    /// The accounts and passages that matter, in an order that does not depend on the run.
    fn list_entries(&mut self, is_within_turn: bool) {
        let (Step { ledger, state, model, .. }, entries) = (&self.step, &mut self.space.entries);
        let name =
            |kind: u64, index: usize, row: Row| kind << 61 | (index as u64) << 32 | u64::from(row.index);
        entries.clear();
        for account in &ledger.accounts.entries {
            if let Some(real) = account.real {
                for (kind, figure) in (4..).zip(real.figures.unclamped()) {
                    let (significand, scale) = figure.unwrap_or_default().to_bits();
                    entries.push([
                        name(kind, account.node.index(), account.row),
                        significand,
                        scale as u64,
                        0,
                    ]);
                }
            } else if account.left > 0 || account.now != state.amount(model, account.node, account.row) {
                entries.push([
                    name(0, account.node.index(), account.row),
                    account.now as u64,
                    account.left,
                    0,
                ]);
            }
        }
        for passage in &ledger.passages.entries {
            let (traits, index) = (self.traits.flows[passage.flow], passage.flow.index());
            let may_move = !passage.in_turn || traits.moved_twice || (is_within_turn && traits.draws);
            let remainder = passage.rate.remainder as u64;
            // A real amount is worked out from what each flow carried, so their sum does not tell it.
            if passage.has_real_end && passage.carried > 0 {
                entries.push([name(6, index, passage.row), passage.carried, passage.carried_scale as u64, 0]);
            }
            if may_move && (traits.draws || (traits.is_followed && passage.carried > 0)) {
                // A draw may close a flow, which is not the same as giving it the rate 0.
                let kind = if passage.open { 1 } else { 3 };
                entries.push([
                    name(kind, index, passage.row),
                    passage.rate.amount,
                    passage.carried,
                    remainder,
                ]);
            } else if !may_move && traits.is_followed {
                let (carried, is_met) = (u64::from(passage.carried > 0), u64::from(passage.is_met()));
                entries.push([name(2, index, passage.row), carried, is_met, remainder * is_met]);
            }
        }
        entries.sort_unstable();
    }

    /// Whether a turn is sure to move nothing: it takes `all`, and a flow lacks its rate already.
    pub(super) fn is_doomed(&mut self, turn: Turn) -> bool {
        let (model, Mover::Actor(actor)) = (self.step.model, turn.mover) else { return false };
        let mut flows = model.wiring.turn[actor].iter().map(|&id| (id, &model.graph.flows[id]));
        turn.phase.is_all()
            && flows.any(|(id, flow)| {
                !self.traits.flows[id].draws
                    && !flow.carry
                    && !model.graph.is_real(flow)
                    && flow.table == turn.row.table
                    && self.passage(id, turn.row).rate.amount > self.step.takeable(flow.origin, turn.row)
            })
    }
}
