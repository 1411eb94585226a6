//! Writes a ledger into the state.

use super::{Account, Ledger, Part};
use crate::compile::{ActorId, Compiled};
use crate::error::Error;
use crate::eval::{Asking, EvalMemory};
use crate::events::{EventKind, Events};
use crate::graph::{FlowId, IdVec, NodeId};
use crate::state::{Row, State};
use crate::turnover::{FirstAmounts, Turnover};

/// All that the end of a step or wave touches.
pub(crate) struct Commit<'a> {
    pub(crate) model: &'a Compiled,
    pub(crate) state: &'a mut State,
    pub(crate) ledger: &'a mut Ledger,
    pub(crate) turnover: &'a mut Turnover,
    pub(crate) memory: &'a mut EvalMemory,
    pub(crate) events: &'a mut Events,
    pub(crate) watched: &'a IdVec<NodeId, bool>,
    pub(crate) asking: Asking,
}

impl Commit<'_> {
    pub(crate) fn run(mut self) -> Result<(), Error> {
        self.report();
        self.plan_instances();
        if self.asking == Asking::Step && self.model.wiring.tapped_delays.is_empty() {
            self.state.ripen_delays(self.model);
        }
        let entered = self.write_amounts();
        self.write_requests();
        self.ledger.clear();
        if self.turnover.is_empty() {
            return entered;
        }
        let result = self.turnover.apply(self.model, self.state, self.events);
        if self.ledger.woken.iter().any(|&(_, row)| row != Row::TOP) {
            self.find_woken();
        }
        entered.and(result)
    }

    fn report(&mut self) {
        let (graph, actors, state) = (&self.model.graph, &self.model.wiring.actors, &*self.state);
        for part in &self.ledger.parts.entries {
            let actor = &actors[part.actor];
            self.events.fault(part.faults, graph.nodes[actor.node].handle, state, part.row);
            if !actor.delivers && self.watched[actor.node] && self.has_acted(part) {
                self.events.push(EventKind::Acted, graph.nodes[actor.node].handle, state, part.row);
            }
        }
        for passage in self.ledger.passages.entries.iter().filter(|passage| !passage.faults.is_empty()) {
            let target = &graph.nodes[graph.flows[passage.flow].target];
            self.events.fault(passage.faults, target.handle, state, state.around(passage.row, target.table));
        }
        for account in &self.ledger.accounts.entries {
            self.events.fault(account.faults, graph.nodes[account.node].handle, state, account.row);
        }
    }

    /// A node has acted if its turn moved something. If its turn has no flows, it has if it was active and
    /// another's turn moved one of its worked flows, or if it has none at all.
    fn has_acted(&self, part: &Part) -> bool {
        let (model, passages) = (self.model, &self.ledger.passages);
        let has_carried = |&flow: &FlowId| {
            let mut copies = self.state.inside(part.row, model.graph.flows[flow].table);
            copies
                .any(|row| passages.find(flow, row).is_some_and(|index| passages.entries[index].carried > 0))
        };
        let worked = &model.wiring.worked[part.actor];
        let is_bystander = part.active && model.wiring.turn[part.actor].is_empty();
        let delivers_now = self.asking == Asking::Wave
            && model.wiring.delivery_at_once(part.actor).is_some_and(|it| !model.wiring.turn[it].is_empty());
        part.moved || (is_bystander && !delivers_now && (worked.is_empty() || worked.iter().any(has_carried)))
    }

    fn plan_instances(&mut self) {
        let (graph, accounts) = (&self.model.graph, &self.ledger.accounts.entries);
        if graph.tables.len() == 1 {
            return;
        }
        for account in accounts.iter().filter(|account| account.ends_instance(graph)) {
            self.turnover.end(account.row);
        }
        for account in accounts {
            if let Some(table) = graph.nodes[account.node].instances {
                self.turnover.end_oldest(self.state, table, account.row, account.left);
                self.turnover.begin(table, account.row, self.arrived(account) as u64);
            }
        }
        let (model, asking) = (self.model, self.asking);
        self.turnover.prepare(&mut FirstAmounts {
            model,
            asking,
            state: self.state,
            memory: self.memory,
            events: self.events,
        });
    }

    fn arrived(&self, account: &Account) -> i64 {
        account
            .now
            .wrapping_sub(self.state.amount(self.model, account.node, account.row))
            .wrapping_add_unsigned(account.left)
    }

    fn write_amounts(&mut self) -> Result<(), Error> {
        let mut result = Ok(());
        for account in &self.ledger.accounts.entries {
            if let Some(real) = account.real {
                self.state.set_real(self.model, account.node, account.row, real.amount);
                continue;
            }
            let (node, columns) =
                (&self.model.graph.nodes[account.node], self.model.layout.nodes[account.node]);
            if let (2.., arrived @ 1..) = (node.by, self.arrived(account)) {
                result = result.and(self.state.enter_delay(self.model, account.node, account.row, arrived));
            }
            if node.by == 1 && columns.holds_back && self.asking == Asking::Step {
                *self.state.cell_mut(account.row, columns.unripe()) = self.arrived(account);
            }
            if let Some(place) = account.place {
                for (column, value) in columns.place().into_iter().zip(place) {
                    *self.state.cell_mut(account.row, column) = value;
                }
            }
            // An instance pool's amount follows its instances.
            if node.instances.is_none() {
                *self.state.cell_mut(account.row, columns.amount) = account.now;
            }
        }
        for passage in &self.ledger.passages.entries {
            if let Some(column) = self.model.layout.remainders[passage.flow]
                && passage.in_turn
                && passage.is_met()
            {
                *self.state.cell_mut(passage.row, column) = passage.rate.remainder;
            }
        }
        result
    }

    /// A request lasts one step or wave, whether or not it is used.
    fn write_requests(&mut self) {
        let (graph, wiring) = (&self.model.graph, &self.model.wiring);
        if self.asking == Asking::Step {
            let tables = self.state.tables.iter_mut().zip(&self.model.layout.tables);
            tables.for_each(|(rows, layout)| rows.clear_flags(layout.asking_columns.end));
        }
        self.ledger.put_to_sleep(self.model, self.state);
        for index in 0..self.ledger.parts.entries.len() {
            let part = self.ledger.parts.entries[index];
            if !part.fires {
                continue;
            }
            for &id in wiring.triggers_of(part.actor) {
                let (trigger, target) = (&graph.triggers[id], wiring.actor_of[graph.triggers[id].target]);
                for copy in self.state.inside(part.row, trigger.table) {
                    self.request(target, self.state.around(copy, wiring.actors[target].table));
                }
            }
            let has_delivered =
                self.asking == Asking::Wave && part.active && wiring.delivery_at_once(part.actor).is_some();
            if let Some(delivery) = wiring.actors[part.actor].delivery.filter(|_| !has_delivered) {
                self.request(delivery, part.row);
            }
        }
    }

    fn request(&mut self, actor: ActorId, row: Row) {
        match self.asking {
            Asking::Wave => self.ledger.wake(self.model, self.state, actor, row),
            _ => self.state.set_flag(row, self.model.layout.requested[actor], true),
        }
    }

    /// The flags have moved with their rows, and the list has not.
    fn find_woken(&mut self) {
        self.ledger.woken.clear();
        self.ledger.woken.extend(self.state.woken(self.model));
    }
}

impl Ledger {
    /// Asks an actor for the next wave.
    pub(crate) fn wake(&mut self, model: &Compiled, state: &mut State, actor: ActorId, row: Row) {
        let flag = model.layout.woken[actor].expect("a firing asks only what it can reach");
        if !state.flag(row, flag) {
            state.set_flag(row, flag, true);
            self.woken.push((actor, row));
        }
    }

    /// Withdraws every request for the next wave.
    pub(crate) fn put_to_sleep(&mut self, model: &Compiled, state: &mut State) {
        for (actor, row) in self.woken.drain(..) {
            if let Some(flag) = model.layout.woken[actor] {
                state.set_flag(row, flag, false);
            }
        }
    }
}
