//! Builds a world for one model from the state of another.

use super::capture::{carry_flows, place, waiting};
use super::matching::Matching;
use super::portable::{Body, Entry, Instances, KEY_LIMIT, List, Saved};
use super::report::Report;
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::graph::{IdVec, NodeId, TableId};
use crate::hash::Set;
use crate::number::Faults;
use crate::program::Program;
use crate::world::eval::Eval;
use crate::world::turnover::start_rows;
use crate::world::{Options, Row, Rows, State, World};

pub(super) struct Migration<'a> {
    program: &'a Program,
    pub model: &'a Compiled,
    pub saved: &'a Saved<'a>,
    pub matching: Matching<'a>,
    /// For each plain pool that no flow touches now, its old, constant `at`.
    tuning: IdVec<NodeId, Option<i64>>,
}

impl<'a> Migration<'a> {
    pub fn new(program: &'a Program, saved: &'a Saved<'a>) -> Result<Self, Error> {
        let model = program.compiled();
        let matching = Matching::new(&model.graph, saved)?;
        let mut tuning = matching.nodes.map(|old| match saved.entry((*old)?).body {
            Body::Pool { at } => at,
            _ => None,
        });
        for flow in &model.graph.flows {
            (tuning[flow.origin], tuning[flow.target]) = (None, None);
        }
        Ok(Self { program, model, saved, matching, tuning })
    }

    /// A world with all that is kept, and with the constant `at` of what is new. [`Self::finish`] must follow.
    pub fn carry(&self, event_capacity: usize, reserve: impl Fn(TableId) -> u32) -> Result<World, Error> {
        let reserves = self.model.graph.tables.ids().map(reserve).collect();
        let mut state = self.blank_state(&reserves)?;
        self.carry_instances(&mut state);
        for (id, old) in self.matching.nodes.entries() {
            if let &Some(old) = old {
                self.carry_node(&mut state, id, self.saved.entry(old));
            }
        }
        self.carry_remainders(&mut state);
        World::around(self.program, state, event_capacity)
    }

    /// Works out computed `at` values and begins the first instances of new pools, with their events.
    pub fn finish(&self, world: &mut World) -> Result<Report, Error> {
        let (graph, mut cost) = (&self.model.graph, 0u64);
        let new_tables = || graph.tables.ids().filter(|&table| self.matching.table(graph, table).is_none());
        // An `at` reads the new instance pools as empty, so their constant amounts are taken out first.
        new_tables().for_each(|table| self.plan_births(world, table, &mut cost));
        for table in graph.tables.ids() {
            self.compute_first_amounts(world, table)?;
        }
        new_tables().for_each(|table| self.plan_births(world, table, &mut cost));

        let over_budget = Error::OverBudget { budget: world.state.budget };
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
    fn blank_state(&self, reserves: &IdVec<TableId, u32>) -> Result<State, Error> {
        let (graph, layouts, budget) =
            (&self.model.graph, &self.model.layout.tables, self.saved.clock.budget);
        let len = |table| self.matching.table(graph, table).map_or(0, |old| self.saved.rows_in(old) as u64);
        let costs = layouts.entries().map(|(table, layout)| layout.row_cost.saturating_mul(len(table)));
        if costs.fold(0, u64::saturating_add) > budget {
            return Err(Error::OverBudget { budget });
        }
        let mut state = State::empty(self.model, &Options::default())?;
        self.saved.clock.set(&mut state);
        for (table, layout) in layouts.entries() {
            let (rows, affordable) = (&mut state.tables[table], budget / layout.row_cost.max(1));
            rows.reserve(len(table).max(affordable.min(reserves[table].into())))?;
            rows.len = len(table) as u32;
            start_rows(self.model, &mut state, table, 0..len(table) as u32);
        }
        Ok(state)
    }

    /// A new pool gets a key that no handle has had, so that the handles of dropped instances stay void.
    fn carry_instances(&self, state: &mut State) {
        let graph = &self.model.graph;
        let kept = graph.tables.map(|table| self.matching.nodes[table.pool?]);
        let taken: Set<u32> = kept.iter().filter_map(|&old| Some(self.saved.instances(old?)?.key)).collect();
        for (table, old) in kept.entries().skip(1) {
            let rows = &mut state.tables[table];
            match old.map(|old| self.saved.entry(old)) {
                Some(Entry { amounts, body: Body::InstancePool(instances), .. }) => {
                    fill_instances(rows, amounts, instances);
                }
                _ => loop {
                    rows.key = state.next_key;
                    state.next_key = rows.key % (KEY_LIMIT - 1) + 1;
                    if !taken.contains(&rows.key) {
                        break;
                    }
                },
            }
        }
    }

    fn carry_node(&self, state: &mut State, id: NodeId, entry: &Entry<'_>) {
        let (node, columns, step) = (&self.model.graph.nodes[id], self.model.layout.nodes[id], state.step);
        let rows = &mut state.tables[node.table];
        for (bit, flag) in requests::flags(self.model, id) {
            rows.flag_column_mut(flag.column as usize).iter_mut().for_each(|byte| *byte &= !flag.mask);
            for &[row, _] in entry.requests.as_chunks().0.iter().filter(|[_, bits]| bits & bit != 0) {
                rows.set_flag(flag, row as u32, true);
            }
        }
        for (row, &amount) in (0..).zip(entry.amounts.iter()) {
            if self.tuning[id] != Some(amount) {
                *rows.cell_mut(columns.amount, row) = amount;
            }
        }
        match &entry.body {
            Body::InstancePool(instances) => {
                rows.column_mut(columns.made()).copy_from_slice(&instances.last_numbers)
            }
            Body::Delay { transit } if node.by > 1 => {
                for &[row, wait, amount] in transit.as_chunks().0 {
                    let wait = wait.min((node.by - 1).into()) as u32;
                    for column in [columns.unripe(), waiting(columns, step, node.by, wait)] {
                        *rows.cell_mut(column, row as u32) += amount;
                    }
                }
            }
            Body::Gate { targets, places } if !node.random && self.has_targets(id, targets) => {
                for (row, words) in (0..).zip(places.chunks(3)) {
                    for (column, &word) in place(columns).into_iter().zip(words) {
                        *rows.cell_mut(column, row) = word;
                    }
                }
            }
            _ => {}
        }
    }

    fn has_targets(&self, gate: NodeId, targets: &[i64]) -> bool {
        let outputs = self.model.wiring.outputs[gate].iter();
        let now = outputs.map(|&flow| self.matching.end(self.model.graph.flows[flow].target).map(i64::from));
        now.eq(targets.iter().copied().map(Some))
    }

    fn carry_remainders(&self, state: &mut State) {
        let graph = &self.model.graph;
        for (id, column, rank) in carry_flows(self.model) {
            let flow = &graph.flows[id];
            // A labelled flow may have moved to the instances of another pool.
            if let Some(old) = self.matching.flow(flow, rank).map(|old| &self.saved.flows[old as usize])
                && self.matching.table(graph, flow.table) == Some(old.table)
            {
                state.tables[flow.table].column_mut(column).copy_from_slice(&old.remainders);
            }
        }
    }

    /// Whether a node starts from its `at` in a row that is kept: it is new, or a tuning value.
    fn starts_afresh(&self, node: NodeId, row: u32) -> bool {
        self.matching.nodes[node]
            .is_none_or(|old| self.tuning[node] == Some(self.saved.entry(old).amounts[row as usize]))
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

    fn set_afresh(
        &self,
        world: &mut World,
        id: NodeId,
        amount: &dyn Fn(&mut Eval<'_>, Row) -> (i64, Faults),
    ) -> Result<(), Error> {
        let node = &self.model.graph.nodes[id];
        let rows = world.state.rows(node.table).filter(|row| self.starts_afresh(id, row.index));
        let amounts = world.eval(|eval| List::of(rows.clone().map(|row| amount(eval, row))))?;
        for (row, &(amount, faults)) in rows.zip(amounts.iter()) {
            world.events.fault(faults, node.handle, &world.state, row);
            *world.state.cell_mut(row, self.model.layout.nodes[id].amount) = amount;
        }
        Ok(())
    }

    /// Turns the amounts of a new instance pool into births.
    fn plan_births(&self, world: &mut World, id: TableId, cost: &mut u64) {
        let (table, layout) = (&self.model.graph.tables[id], &self.model.layout);
        let Some(pool) = table.pool else { return };
        for parent in world.state.rows(table.parent) {
            let count = std::mem::take(world.state.cell_mut(parent, layout.nodes[pool].amount)).max(0) as u64;
            world.scratch.turnover.begin(id, parent, count);
            *cost = cost.saturating_add(count.saturating_mul(layout.tables[id].birth_cost));
        }
    }
}

fn fill_instances(rows: &mut Rows, amounts: &[i64], instances: &Instances<'_>) {
    (rows.key, rows.made) = (instances.key, instances.last_serial as u64);
    rows.column_mut(TableLayout::SERIAL).copy_from_slice(&instances.serials);
    rows.column_mut(TableLayout::TAG).copy_from_slice(&instances.tags);
    if rows.depth > 1 {
        rows.column_mut(TableLayout::NUMBER).copy_from_slice(&instances.numbers);
        let parents =
            (0..).zip(amounts).flat_map(|(parent, &count)| std::iter::repeat_n(parent, count as usize));
        rows.column_mut(TableLayout::PARENT)
            .iter_mut()
            .zip(parents)
            .for_each(|(cell, parent)| *cell = parent);
    }
}
