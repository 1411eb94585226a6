//! Builds a state for one model from the state of another.

use super::amount::Amount;
use super::capture::entry_numbers;
use super::choices::Choices;
use super::kept::{Kept, KeptTable, RowMap};
use super::list::List;
use super::matching::Matching;
use super::parking::Parking;
use super::places::Record;
use super::portable::{Body, Instances, KEY_LIMIT, Saved, Store};
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::eval::Eval;
use crate::events::EventKind;
use crate::graph::{FlowId, IdVec, Kind, NodeId, TableId};
use crate::memory::{map_of, refused};
use crate::number::{Binary, Value};
use crate::options::Options;
use crate::state::{Row, Rows, State};
use crate::turnover::{FirstAmounts, Turnover, start_rows};

pub(crate) struct Migration<'a> {
    pub(super) model: &'a Compiled,
    pub(super) saved: &'a Saved,
    pub(super) matching: Matching<'a>,
    pub(super) kept: Kept<'a>,
    pub(super) choices: Choices<'a>,
    /// The index of the saved flow whose remainders each flow keeps.
    pub(super) remainders: IdVec<FlowId, Option<u32>>,
    budget: u64,
}

impl<'a> Migration<'a> {
    /// For a reload, which takes any program.
    pub fn of_own_state(model: &'a Compiled, saved: &'a Saved, budget: u64) -> Result<Self, Error> {
        Self::new(model, saved, Matching::new(&model.graph, saved)?, budget)
    }

    /// For a load, which refuses another game's save. Without a budget, it has the default beyond what is kept.
    pub fn of_save(model: &'a Compiled, saved: &'a Saved, budget: Option<u64>) -> Result<Self, Error> {
        let matching = Matching::new(&model.graph, saved)?;
        if matching.is_foreign(&model.graph)? {
            return Err(Error::ForeignSave);
        }
        let migration = Self::new(model, saved, matching, budget.unwrap_or(u64::MAX))?;
        // Instances that the model begins are not the save's, and there may be any number of them.
        let budget = budget.unwrap_or(migration.kept.cost.saturating_add(Options::default().memory_budget));
        Ok(Self { budget, ..migration })
    }

    fn new(
        model: &'a Compiled,
        saved: &'a Saved,
        matching: Matching<'a>,
        budget: u64,
    ) -> Result<Self, Error> {
        let (graph, kept) = (&model.graph, Kept::new(model, &matching, budget)?);
        let mut remainders = matching.flows(graph, saved)?;
        for (id, flow) in graph.flows.entries() {
            // A labelled flow may have moved to the instances of another pool.
            let table = matching.scopes[graph.tables[flow.table].scope];
            remainders[id] = remainders[id].filter(|&old| {
                flow.carry && table == Some(matching.places.of_live[saved.flows[old as usize].table as usize])
            });
        }
        let choices = Choices::new(graph, &matching, &kept)?;
        Ok(Self { model, saved, matching, kept, choices, remainders, budget })
    }

    /// The node that takes over from each node of the model under which the state was captured.
    pub fn heirs(&self, old: &Compiled) -> Result<IdVec<NodeId, Option<NodeId>>, Error> {
        let Matching { places, heirs, .. } = &self.matching;
        entry_numbers(&old.graph)?.try_map(|&entry| heirs[places.of_live[entry as usize] as usize])
    }

    /// All of the old state that the model does not take over.
    pub fn parking(&self) -> Result<Parking, Error> {
        Parking::of_leftovers(&self.model.graph, &self.matching, &self.choices)
    }

    /// A state with all that is kept, and with the constant `at` of what is new. [`Self::plan_rest`] must follow.
    pub fn carry(&self) -> Result<State, Error> {
        let mut state = self.blank_state()?;
        self.carry_instances(&mut state)?;
        for id in self.model.graph.nodes.ids() {
            self.carry_requests(&mut state, id);
            if let Some((record, map)) = &self.kept.holders[id] {
                self.carry_amounts(&mut state, id, *record, map);
                self.carry_batches(&mut state, id, *record, map)?;
            }
            if self.model.graph.nodes[id].kind == Kind::Choice {
                self.carry_keys(&mut state, id);
            }
        }
        for (id, flow) in self.model.graph.flows.entries() {
            if let (Some(old), Some(column)) = (self.remainders[id], self.model.layout.remainders[id]) {
                let cells = state.tables[flow.table].column_mut(column).iter_mut();
                cells
                    .zip(self.saved.flows[old as usize].remainders.iter())
                    .for_each(|(cell, &old)| *cell = old);
            }
        }
        if state.least_budget(self.model) > self.budget {
            return Err(Error::OverBudget { budget: self.budget });
        }
        Ok(state)
    }

    /// Works out computed `at` values, announces the instances that return, and plans those that are new.
    pub fn plan_rest(&self, new: &mut FirstAmounts<'_>, turnover: &mut Turnover) -> Result<(), Error> {
        let (graph, mut cost) = (&self.model.graph, 0u64);
        for (id, table) in graph.tables.entries().filter(|&(id, _)| self.kept.tables[id].returns) {
            let Some(pool) = table.pool else { continue };
            for row in new.state.rows(id) {
                new.events.push(EventKind::Began, graph.nodes[pool].handle, new.state, row);
            }
        }
        // An `at` reads the new instances as not yet there, so their constant amounts are taken out first.
        graph.tables.ids().for_each(|table| self.plan_births(new.state, turnover, table, &mut cost));
        for table in graph.tables.ids() {
            self.compute_first_amounts(new, table)?;
        }
        graph.tables.ids().for_each(|table| self.plan_births(new.state, turnover, table, &mut cost));
        if cost > new.state.budget_left(self.model) {
            return Err(Error::OverBudget { budget: self.budget });
        }
        Ok(())
    }

    /// Every row that is kept, as if it had just begun.
    fn blank_state(&self) -> Result<State, Error> {
        let mut state = State::empty(self.model, &Options::default().memory_budget(self.budget))?;
        self.saved.clock.set(&mut state);
        for table in self.model.graph.tables.ids() {
            let (rows, len) = (&mut state.tables[table], self.kept.len(table));
            rows.reserve(len.into())?;
            rows.len = len;
            start_rows(self.model, &mut state, table, 0..len);
        }
        Ok(state)
    }

    /// A new pool gets a key that no handle has had, so that the handles of other instances stay void.
    /// One that returns has its old key, unless a restore has given that to another pool meanwhile.
    fn carry_instances(&self, state: &mut State) -> Result<(), Error> {
        let live = self.saved.entries.iter().filter_map(|entry| Some(entry.body.instances()?.key));
        let parked = self.saved.parked.iter().filter_map(|parked| Some(parked.entry.body.instances()?.key));
        let (mut in_use, parked) = (map_of(live.map(|key| (key, ())))?, map_of(parked.map(|key| (key, ())))?);
        in_use.try_reserve(self.kept.tables.len()).map_err(refused)?;
        for (id, kept) in self.kept.tables.entries().skip(1) {
            let rows = &mut state.tables[id];
            let old_key = kept.from.map(|instances| instances.key);
            rows.key = old_key
                .filter(|&key| in_use.insert(key, ()).is_none() || !kept.returns)
                .unwrap_or_else(|| {
                    let mut keys = (state.next_key..KEY_LIMIT).chain(1..state.next_key);
                    let key =
                        keys.find(|key| !in_use.contains_key(key) && !parked.contains_key(key)).unwrap_or(1);
                    state.next_key = key % (KEY_LIMIT - 1) + 1;
                    key
                });
            if let (Some(instances), Some(pool)) = (kept.from, self.model.graph.tables[id].pool) {
                fill_instances(rows, kept, instances);
                let (outer, column) = (rows.parent, self.model.layout.nodes[pool].made());
                state.tables[outer].column_mut(column).copy_from_slice(&kept.last_numbers);
            }
        }
        Ok(())
    }

    /// A `start` node is asked only where it is new.
    fn carry_requests(&self, state: &mut State, id: NodeId) {
        let (node, live) =
            (&self.model.graph.nodes[id], self.matching.place(id).and_then(|place| place.live));
        let rows = &mut state.tables[node.table];
        for (bit, flag) in requests::flags(self.model, id) {
            let bytes = rows.flag_column_mut(flag.column as usize);
            match &self.kept.holders[id] {
                Some((_, map)) => map.pairs().for_each(|(_, row)| bytes[row as usize] &= !flag.mask),
                None if self.is_new(id) => {}
                None => bytes.iter_mut().for_each(|byte| *byte &= !flag.mask),
            }
            let waiting = live.iter().flat_map(|record| record.entry.requests.as_chunks().0);
            for &[row, _] in waiting.filter(|[_, bits]| bits & bit != 0) {
                rows.set_flag(flag, row as u32, true);
            }
        }
    }

    /// Whether the state has nothing of a node's sort at its path.
    pub(super) fn is_new(&self, id: NodeId) -> bool {
        let live = self.matching.place(id).and_then(|place| place.live);
        match Store::of(&self.model.graph.nodes[id]) {
            Some(Store::Resources) => self.kept.holders[id].is_none(),
            // One that comes back without the rows of its parked keys starts as a new one does.
            Some(Store::Key) => {
                live.is_none_or(|it| it.entry.body.store() != Some(Store::Key))
                    && self.choices.taken(id).is_none_or(|rows| rows.iter().all(Option::is_none))
            }
            // A converter that is rewritten as an action has had its start.
            Some(Store::Successes) | None => {
                self.kept.holders[id].is_none()
                    && live
                        .is_none_or(|it| matches!(it.entry.body.store(), Some(Store::Resources | Store::Key)))
            }
        }
    }

    /// Whether a pool of the new state takes its new `at` in a row.
    pub(super) fn is_tuning(&self, state: &State, id: NodeId, row: Row) -> bool {
        self.model.layout.history[id].is_some_and(|history| {
            self.model.graph.exprs.constant(self.model.graph.nodes[id].at).is_some()
                && !state.tables[TableId::TOP].remembers(history.played, 0)
                && !state.tables[row.table].remembers(history.set, row.index)
        })
    }

    fn carry_keys(&self, state: &mut State, id: NodeId) {
        let rows = &mut state.tables[self.model.graph.nodes[id].table];
        let cells = rows.column_mut(self.model.layout.nodes[id].amount).iter_mut();
        for (cell, place) in cells.zip(self.choices.taken(id).unwrap_or_default()) {
            *cell = place.map_or(*cell, i64::from);
        }
    }

    /// An instance pool's amount waits for [`Self::plan_births`].
    fn carry_amounts(&self, state: &mut State, id: NodeId, record: Record<'_>, map: &RowMap) {
        let (node, columns) = (&self.model.graph.nodes[id], self.model.layout.nodes[id]);
        let (entry, history) = (record.entry, self.model.layout.history[id]);
        let set = entry.body.set_rows().zip(history.map(|history| history.set));
        if let (None, Some(history)) = (set, history) {
            state.tables[TableId::TOP].remember(history.played, 0);
        }
        let rows = &mut state.tables[node.table];
        if let Some((set, bit)) = set {
            set.iter().filter_map(|&old| map.get(old as usize)).for_each(|row| rows.remember(bit, row));
        }
        let starts_empty = self.model.graph.exprs.constant(node.at).is_some_and(|at| !at.is_true());
        for (old, index) in map.pairs() {
            let (amount, row) = (entry.amount(old), Row { table: node.table, index });
            // A pool that is declared again without an amount is there to get back what was parked.
            if let Some((_, bit)) = set
                && record.is_parked
                && starts_empty
                && !amount.is_zero()
            {
                state.tables[node.table].remember(bit, index);
            }
            if node.kind == Kind::Action {
                *state.cell_mut(row, columns.successes()) = entry.amounts[old];
            } else if !self.is_tuning(state, id, row) {
                amount.kept_by(node).put(self.model, state, id, row);
            }
        }
        let rows = &mut state.tables[node.table];
        if let Body::Gate { places, .. } = &entry.body
            && self.keeps_its_circle(id, record)
        {
            for (old, row) in map.pairs().filter(|_| !places.is_empty()) {
                for (column, &word) in columns.place().into_iter().zip(&places[3 * old..]) {
                    *rows.cell_mut(column, row) = word;
                }
            }
        }
    }

    fn carry_batches(
        &self,
        state: &mut State,
        id: NodeId,
        record: Record<'_>,
        map: &RowMap,
    ) -> Result<(), Error> {
        let node = &self.model.graph.nodes[id];
        let (Body::Delay { transit }, 2..) = (&record.entry.body, node.by) else { return Ok(()) };
        // The format lets batches come in any order.
        let mut triples = List::of(transit.as_chunks::<3>().0.iter().copied())?;
        triples.sort_unstable_by_key(|&[_, wait, _]| wait);
        for &[old, wait, amount] in triples.iter() {
            let Some(index) = map.get(old as usize) else { continue };
            let wait = wait.min((node.by - 1).into()) as u32;
            state.hold_back(self.model, id, Row { table: node.table, index }, wait, amount)?;
        }
        Ok(())
    }

    /// Whether a node is a gate with a circle, whose outputs have the targets of a record's.
    pub(super) fn keeps_its_circle(&self, id: NodeId, record: Record<'_>) -> bool {
        let (graph, Body::Gate { targets, .. }) = (&self.model.graph, &record.entry.body) else {
            return false;
        };
        let now =
            self.model.wiring.outputs[id].iter().map(|&flow| self.matching.nodes[graph.flows[flow].target]);
        let then = targets.iter().map(|&target| Some(self.matching.places.beside(record, target)));
        graph.nodes[id].kind == Kind::Gate && !graph.nodes[id].random && now.eq(then)
    }

    /// As for a new instance: a `max` may read the other amounts, so all of those come first.
    fn compute_first_amounts(&self, new: &mut FirstAmounts<'_>, table: TableId) -> Result<(), Error> {
        let (model, computed) = (self.model, &self.model.layout.tables[table].computed_at);
        for &node in computed {
            self.set_afresh(new, node, &|eval, row| eval.value(model.graph.nodes[node].at, row))?;
        }
        for &node in computed {
            let Some(max) = model.graph.nodes[node].max else { continue };
            self.set_afresh(new, node, &|eval, row| {
                eval.state.number_in(model, node, row).binary(Binary::Min, eval.bound(node, max, row))
            })?;
        }
        Ok(())
    }

    /// Sets a node's amount in the rows for which the old state has none.
    fn set_afresh(
        &self,
        new: &mut FirstAmounts<'_>,
        id: NodeId,
        amount: &dyn Fn(&mut Eval<'_>, Row) -> Value,
    ) -> Result<(), Error> {
        let (node, holder) = (&self.model.graph.nodes[id], self.kept.holders[id].as_ref());
        let rows =
            new.state.rows(node.table).filter(|row| holder.is_none_or(|(_, map)| !map.fills(row.index)));
        let mut eval = Eval::new(self.model, new.state, new.asking, new.memory);
        let amounts = List::of(rows.clone().map(|row| amount(&mut eval, row)))?;
        for (row, &amount) in rows.zip(amounts.iter()) {
            let faults = if node.is_real() { amount.faults } else { amount.cut().1 };
            new.events.fault(faults, node.handle, new.state, row);
            Amount::fitted(amount, node).put(self.model, new.state, id, row);
        }
        Ok(())
    }

    /// Turns what an instance pool's amounts have beyond the instances that it keeps into births.
    fn plan_births(&self, state: &mut State, turnover: &mut Turnover, id: TableId, cost: &mut u64) {
        let (table, layout) = (&self.model.graph.tables[id], &self.model.layout);
        let Some(pool) = table.pool else { return };
        for parent in state.rows(table.parent) {
            let kept = self.kept.tables[id].counts.get(parent.index as usize).copied().unwrap_or(0);
            let amount = std::mem::replace(state.cell_mut(parent, layout.nodes[pool].amount), kept);
            let count = (amount.max(kept) - kept) as u64;
            turnover.begin(id, parent, count);
            *cost = cost.saturating_add(count.saturating_mul(layout.tables[id].birth_cost));
        }
    }
}

fn fill_instances(rows: &mut Rows, kept: &KeptTable<'_>, instances: &Instances) {
    rows.made = instances.last_serial as u64;
    let mut fill = |column, values: &[i64]| {
        rows.column_mut(column)
            .iter_mut()
            .zip(kept.rows.iter())
            .for_each(|(cell, &old)| *cell = values[old as usize]);
    };
    fill(TableLayout::SERIAL, &instances.serials);
    fill(TableLayout::TAG, &instances.tags);
    if !instances.numbers.is_empty() {
        fill(TableLayout::NUMBER, &instances.numbers);
        let parents =
            (0..).zip(kept.counts.iter()).flat_map(|(row, &count)| std::iter::repeat_n(row, count as usize));
        rows.column_mut(TableLayout::PARENT)
            .iter_mut()
            .zip(parents)
            .for_each(|(cell, parent)| *cell = parent);
    }
}
