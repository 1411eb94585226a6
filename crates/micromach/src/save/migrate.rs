//! Builds a world for one model from the state of another.

use std::collections::HashSet;

use super::capture::{place, waiting};
use super::kept::{Kept, KeptTable, RowMap};
use super::list::List;
use super::matching::Matching;
use super::parking::Parking;
use super::places::Record;
use super::portable::{Body, Instances, KEY_LIMIT, Saved};
use super::report::Report;
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::eval::Eval;
use crate::events::EventKind;
use crate::graph::{FlowId, IdVec, Kind, NodeId, TableId};
use crate::number::Faults;
use crate::options::Options;
use crate::program::Program;
use crate::state::{Row, Rows, State};
use crate::turnover::start_rows;
use crate::world::World;

pub(super) struct Migration<'a> {
    program: &'a Program,
    pub model: &'a Compiled,
    pub saved: &'a Saved,
    pub matching: Matching<'a>,
    pub kept: Kept<'a>,
    /// The index of the saved flow whose remainders each flow keeps.
    pub remainders: IdVec<FlowId, Option<u32>>,
    pub budget: u64,
}

impl<'a> Migration<'a> {
    pub fn new(
        program: &'a Program,
        saved: &'a Saved,
        matching: Matching<'a>,
        budget: u64,
    ) -> Result<Self, Error> {
        let model = program.compiled();
        let (graph, kept) = (&model.graph, Kept::new(model, &matching, budget)?);
        let mut remainders = matching.flows(graph, saved)?;
        for (id, flow) in graph.flows.entries() {
            // A labelled flow may have moved to the instances of another pool.
            let table = matching.scopes[graph.tables[flow.table].scope];
            remainders[id] = remainders[id].filter(|&old| {
                flow.carry && table == Some(matching.places.of_live[saved.flows[old as usize].table as usize])
            });
        }
        Ok(Self { program, model, saved, matching, kept, remainders, budget })
    }

    /// A world with all that is kept, and with the constant `at` of what is new. [`Self::finish`] must follow.
    pub fn carry(&self, event_capacity: usize, reserve: impl Fn(TableId) -> u32) -> Result<World, Error> {
        let mut state = self.blank_state(reserve)?;
        self.carry_instances(&mut state);
        for id in self.model.graph.nodes.ids() {
            self.carry_requests(&mut state, id);
            if let Some((record, map)) = &self.kept.holders[id] {
                self.carry_amounts(&mut state, id, *record, map);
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
        let mut world = World::around(self.program, state, event_capacity)?;
        world.parking = Parking::of_leftovers(&self.model.graph, &self.matching)?;
        Ok(world)
    }

    /// Works out computed `at` values and begins the instances that are new, with their events and those
    /// of the instances that return.
    pub fn finish(&self, world: &mut World) -> Result<Report, Error> {
        let (graph, mut cost) = (&self.model.graph, 0u64);
        for (id, table) in graph.tables.entries().filter(|&(id, _)| self.kept.tables[id].returns) {
            let Some(pool) = table.pool else { continue };
            for row in world.state.rows(id) {
                world.events.push(EventKind::Began, graph.nodes[pool].handle, &world.state, row);
            }
        }
        // An `at` reads the new instances as not yet there, so their constant amounts are taken out first.
        graph.tables.ids().for_each(|table| self.plan_births(world, table, &mut cost));
        for table in graph.tables.ids() {
            self.compute_first_amounts(world, table)?;
        }
        graph.tables.ids().for_each(|table| self.plan_births(world, table, &mut cost));

        let over_budget = Error::OverBudget { budget: self.budget };
        if cost > world.state.budget_left(self.model) {
            return Err(over_budget);
        }
        let faults = world.events.faults.take();
        world.change_instances()?;
        if world.faults().contains(Faults::BUDGET) {
            return Err(over_budget);
        }
        world.events.report(faults);
        world.rebase();
        self.report(world)
    }

    /// Every row that is kept, as if it had just begun.
    fn blank_state(&self, reserve: impl Fn(TableId) -> u32) -> Result<State, Error> {
        let mut state = State::empty(self.model, &Options::default().memory_budget(self.budget))?;
        self.saved.clock.set(&mut state);
        for (table, layout) in self.model.layout.tables.entries() {
            let (rows, len) = (&mut state.tables[table], self.kept.len(table));
            let affordable = self.budget / layout.row_cost.max(1);
            rows.reserve(affordable.min(reserve(table).into()).max(len.into()))?;
            rows.len = len;
            start_rows(self.model, &mut state, table, 0..len);
        }
        Ok(state)
    }

    /// A new pool gets a key that no handle has had, so that the handles of other instances stay void.
    /// One that returns has its old key, unless a restore has given that to another pool meanwhile.
    fn carry_instances(&self, state: &mut State) {
        let live = self.saved.entries.iter().filter_map(|entry| Some(entry.body.instances()?.key));
        let parked = self.saved.parked.iter().filter_map(|parked| Some(parked.entry.body.instances()?.key));
        let mut in_use: HashSet<u32> = live.collect();
        let parked: HashSet<u32> = parked.collect();
        for (id, kept) in self.kept.tables.entries().skip(1) {
            let rows = &mut state.tables[id];
            let old_key = kept.from.map(|instances| instances.key);
            rows.key = old_key.filter(|&key| in_use.insert(key) || !kept.returns).unwrap_or_else(|| {
                let mut keys = (state.next_key..KEY_LIMIT).chain(1..state.next_key);
                let key = keys.find(|key| !in_use.contains(key) && !parked.contains(key)).unwrap_or(1);
                state.next_key = key % (KEY_LIMIT - 1) + 1;
                key
            });
            if let (Some(instances), Some(pool)) = (kept.from, self.model.graph.tables[id].pool) {
                fill_instances(rows, kept, instances);
                let (outer, column) = (rows.parent, self.model.layout.nodes[pool].made());
                state.tables[outer].column_mut(column).copy_from_slice(&kept.last_numbers);
            }
        }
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
    pub fn is_new(&self, id: NodeId) -> bool {
        match self.model.graph.nodes[id].holds() {
            true => self.kept.holders[id].is_none(),
            false => self
                .matching
                .place(id)
                .and_then(|place| place.live)
                .is_none_or(|live| live.entry.body.holds()),
        }
    }

    /// Only a plain pool can hold less than nothing. An instance pool's amount waits for [`Self::plan_births`].
    fn carry_amounts(&self, state: &mut State, id: NodeId, record: Record<'_>, map: &RowMap) {
        let (node, columns, step) = (&self.model.graph.nodes[id], self.model.layout.nodes[id], state.step);
        let (entry, history) = (record.entry, self.model.layout.history[id]);
        let set = match (&entry.body, history) {
            (Body::Pool { played: false, set }, Some(history)) => Some((set, history.set)),
            _ => None,
        };
        if let (None, Some(history)) = (set, history) {
            state.tables[TableId::TOP].remember(history.played, 0);
        }
        let rows = &mut state.tables[node.table];
        if let Some((set, bit)) = set {
            set.iter().filter_map(|&old| map.get(old as usize)).for_each(|row| rows.remember(bit, row));
        }
        let tuning = set.filter(|_| self.model.graph.exprs.whole(node.at).is_some());
        let least = if node.is_plain_pool() { i64::MIN } else { 0 };
        for (old, row) in map.pairs() {
            // A pool that is declared again without an amount is there to get back what was parked.
            if let Some((_, bit)) = tuning
                && record.is_parked
                && entry.amounts[old] != 0
                && self.model.graph.exprs.whole(node.at) == Some(0)
            {
                rows.remember(bit, row);
            }
            if tuning.is_none_or(|(_, bit)| rows.remembers(bit, row)) {
                *rows.cell_mut(columns.amount, row) = entry.amounts[old].max(least);
            }
        }
        match &entry.body {
            Body::Delay { transit } if node.by > 1 => {
                for &[old, wait, amount] in transit.as_chunks().0 {
                    let Some(row) = map.get(old as usize) else { continue };
                    let wait = wait.min((node.by - 1).into()) as u32;
                    for column in [columns.unripe(), waiting(columns, step, node.by, wait)] {
                        *rows.cell_mut(column, row) += amount;
                    }
                }
            }
            Body::Gate { places, .. } if self.keeps_its_circle(id, record) => {
                for (old, row) in map.pairs().filter(|_| !places.is_empty()) {
                    for (column, &word) in place(columns).into_iter().zip(&places[3 * old..]) {
                        *rows.cell_mut(column, row) = word;
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether a node is a gate with a circle, whose outputs have the targets of a record's.
    pub fn keeps_its_circle(&self, id: NodeId, record: Record<'_>) -> bool {
        let (graph, Body::Gate { targets, .. }) = (&self.model.graph, &record.entry.body) else {
            return false;
        };
        let now =
            self.model.wiring.outputs[id].iter().map(|&flow| self.matching.nodes[graph.flows[flow].target]);
        let then = targets.iter().map(|&target| Some(self.matching.places.beside(record, target)));
        graph.nodes[id].kind == Kind::Gate && !graph.nodes[id].random && now.eq(then)
    }

    /// As for a new instance: a `max` may read the other amounts, so all of those come first.
    fn compute_first_amounts(&self, world: &mut World, table: TableId) -> Result<(), Error> {
        let (model, computed) = (self.model, &self.model.layout.tables[table].computed_at);
        for &node in computed {
            self.set_afresh(world, node, &|eval, row| eval.whole(model.graph.nodes[node].at, row))?;
        }
        for &node in computed {
            self.set_afresh(world, node, &|eval, row| {
                let (max, faults) = eval.max(node, row);
                (eval.state.amount(model, node, row).min(max), faults)
            })?;
        }
        Ok(())
    }

    /// Sets a node's amount in the rows for which the old state has none.
    fn set_afresh(
        &self,
        world: &mut World,
        id: NodeId,
        amount: &dyn Fn(&mut Eval<'_>, Row) -> (i64, Faults),
    ) -> Result<(), Error> {
        let (node, holder) = (&self.model.graph.nodes[id], self.kept.holders[id].as_ref());
        let rows =
            world.state.rows(node.table).filter(|row| holder.is_none_or(|(_, map)| !map.fills(row.index)));
        let amounts = world.eval(|eval| List::of(rows.clone().map(|row| amount(eval, row))))?;
        for (row, &(amount, faults)) in rows.zip(amounts.iter()) {
            world.events.fault(faults, node.handle, &world.state, row);
            *world.state.cell_mut(row, self.model.layout.nodes[id].amount) = amount;
        }
        Ok(())
    }

    /// Turns what an instance pool's amounts have beyond the instances that it keeps into births.
    fn plan_births(&self, world: &mut World, id: TableId, cost: &mut u64) {
        let (table, layout) = (&self.model.graph.tables[id], &self.model.layout);
        let Some(pool) = table.pool else { return };
        for parent in world.state.rows(table.parent) {
            let kept = self.kept.tables[id].counts.get(parent.index as usize).copied().unwrap_or(0);
            let amount = std::mem::replace(world.state.cell_mut(parent, layout.nodes[pool].amount), kept);
            let count = (amount.max(kept) - kept) as u64;
            world.scratch.turnover.begin(id, parent, count);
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
