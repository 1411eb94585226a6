//! Instances that an action begins and ends.

use super::journal::Entry;
use super::{Formulas, Outcome, Runner};
use crate::error::Error;
use crate::eval::Asking;
use crate::events::Events;
use crate::graph::{NodeId, TableId};
use crate::number::{Faults, Shortfall};
use crate::refusal::Reason;
use crate::state::Row;
use crate::turnover::{FirstAmounts, name_row, pool_of, start_rows};

impl<F: Formulas> Runner<'_, F> {
    #[inline(always)]
    pub(crate) fn table_of(&self, pool: NodeId) -> TableId {
        self.model.graph.nodes[pool].instances.expect("the node is an instance pool")
    }

    pub(super) fn begin_one(&mut self, place @ (pool, row): (NodeId, Row)) -> Outcome<Row> {
        // The action may have ended its own instance, which no command names.
        if self.state.has_ended(row) {
            return Err(self.refuse(Reason::InstanceEnded));
        }
        let max = self.max(place)?;
        if self.fit(place, max, 0, 1) == 0 {
            self.tell_of_no_room(pool);
            return Err(self.refuse_at(Reason::NoRoom, place, Shortfall::Whole(1)));
        }
        self.memory.firsts.clear();
        self.work_out_firsts(place)?;
        self.begin(self.table_of(pool), row, 0)
    }

    /// Appends the computed `at` values of a new instance of a pool, and of those inside it.
    pub(super) fn work_out_firsts(&mut self, (pool, row): (NodeId, Row)) -> Outcome {
        let table = self.table_of(pool);
        if self.turnover.computed[table] == 0 {
            return Ok(());
        }
        self.formulas.overwrites(pool, row);
        let (model, state, memory, mut unheard) =
            (self.model, &mut *self.state, &mut *self.eval, Events::none());
        let events = if self.progress.is_dry { &mut unheard } else { &mut *self.events };
        let mut amounts = FirstAmounts { model, state, asking: Asking::BetweenSteps, memory, events };
        let faults = amounts.compute(table, row.index, &mut self.memory.firsts);
        self.progress.has_faults |= !faults.is_empty();
        self.unless_undefined(faults)
    }

    /// Begins so many instances, unless the one around them has ended, perhaps by the same command.
    pub(super) fn begin_many(&mut self, table: TableId, parent: Row, count: i64, first: usize) -> Outcome {
        if self.state.has_ended(parent) {
            return Ok(());
        }
        (0..count).try_for_each(|_| self.begin(table, parent, first).map(drop))
    }

    /// Begins an instance with the computed values from `first` on, and those that it starts with.
    fn begin(&mut self, table: TableId, parent: Row, mut first: usize) -> Outcome<Row> {
        let (model, pool) = (self.model, pool_of(self.model, table));
        if self.state.budget_left(model) < model.layout.tables[table].row_cost {
            self.report_at(Faults::BUDGET, (pool, parent));
            return Err(self.refuse_at(Reason::NoRoom, (pool, parent), Shortfall::Whole(1)));
        }
        // Putting the appended rows in order takes as many rows again.
        let rows = &self.state.tables[table];
        let to_merge =
            rows.len - rows.unsettled.ended.len() + rows.unsettled.appended + u32::from(rows.depth > 1);
        if rows.len.max(to_merge) >= rows.capacity() {
            let grown = self.grow(table);
            self.unless_out_of_memory(grown)?;
        }
        self.count_members(table, parent, 1)?;
        self.add(parent, model.layout.nodes[pool].made(), 1)?;
        self.lengthen_journal()?;
        let (row, before) = self.state.push_row(table, parent);
        self.memory.journal.push(Entry::Began(row, before));
        self.progress.has_births = true;
        start_rows(model, self.state, table, row.index..row.index + 1);
        name_row(model, self.state, row, parent, &self.memory.firsts[first..]);
        for holding in model.layout.books.holdings_of(&model.graph, table) {
            let cells = self.state.with_holding(model, holding, row, true);
            cells.into_iter().try_for_each(|(column, word)| self.write(Row::TOP, column, word))?;
        }

        first += model.layout.tables[table].computed_columns.len();
        for &child in &model.layout.tables[table].children {
            let count =
                std::mem::take(self.state.cell_mut(row, model.layout.nodes[pool_of(model, child)].amount));
            self.begin_many(child, row, count, first)?;
            first += self.turnover.computed[child];
        }
        Ok(row)
    }

    #[cold]
    fn grow(&mut self, table: TableId) -> Result<(), Error> {
        let capacity = 2 * u64::from(self.state.tables[table].capacity()) + 2;
        self.turnover.grow(self.model, self.state, self.events, table, capacity)
    }

    /// Ends an instance that is alive, with those inside it.
    pub(super) fn end(&mut self, row: Row) -> Outcome {
        self.count_members(row.table, self.state.parent(row), -1)?;
        self.note(Entry::Ended(row))?;
        let rows = &mut self.state.tables[row.table];
        rows.unsettled.ended.insert(row.index);
        self.progress.is_cluttered |= rows.is_cluttered();
        self.progress.has_endings = true;
        self.model.layout.tables[row.table]
            .children
            .iter()
            .try_for_each(|&child| self.end_oldest(child, row, u64::MAX))
    }

    pub(super) fn end_oldest(&mut self, table: TableId, parent: Row, count: u64) -> Outcome {
        let mut members = self.state.members(parent, table);
        for _ in 0..count {
            let Some(member) = members.next(self.state) else { break };
            self.end(member)?;
        }
        Ok(())
    }

    /// Changes a pool's amount. A gate starts its circle again when instances among its targets end or begin.
    fn count_members(&mut self, table: TableId, parent: Row, change: i64) -> Outcome {
        let model = self.model;
        for &gate in &model.wiring.gates_over[table] {
            let (row, columns) =
                (self.state.around(parent, model.graph.nodes[gate].table), model.layout.nodes[gate]);
            columns.place().into_iter().try_for_each(|it| self.write(row, it, 0))?;
        }
        self.add(parent, model.layout.nodes[pool_of(model, table)].amount, change)
    }
}
