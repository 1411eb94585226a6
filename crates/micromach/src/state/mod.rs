//! All that the future of a world depends on.

mod batches;
mod holdings;
pub(crate) mod marks;
mod members;
mod rows;
mod transit;
pub(crate) mod undo;
pub(crate) mod unsettled;

use std::ops::Range;

pub use members::Members;
pub use rows::Rows;
pub use transit::Batch;

use crate::compile::{ActorId, Compiled, Flag, TableLayout};
use crate::error::Error;
use crate::graph::{IdVec, NodeId, TableId};
use crate::handle::Instance;
use crate::hash::mix;
use crate::number::{Real, Value};
use crate::options::{Options, Policy};

/// The top level, or one spawned instance. It holds until instances next end or begin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row {
    /// Its table.
    pub table: TableId,
    /// Its place there.
    pub index: u32,
}

impl Row {
    /// The top level.
    pub const TOP: Self = Self { table: TableId::TOP, index: 0 };
}

/// A world's state.
#[derive(Debug)]
pub struct State {
    /// How many steps have been taken.
    pub step: u64,
    /// How many waves there have been since the last step.
    pub waves: u64,
    /// What draws depend on.
    pub seed: u64,
    /// How competition is settled.
    pub policy: Policy,
    /// The memory budget, in the units of [`TableLayout::row_cost`].
    pub budget: u64,
    /// The [`Rows::key`] for the next instance pool that a reload adds.
    pub next_key: u32,
    /// The rows of each table.
    pub tables: IdVec<TableId, Rows>,
    /// Present while a transaction is open.
    pub(crate) undo: Option<crate::memory::Boxed<undo::Undo>>,
}

impl State {
    /// A state with no rows at all, not even the top level's.
    pub(crate) fn empty(model: &Compiled, options: &Options) -> Result<Self, Error> {
        let tables = model.graph.tables.ids().map(|table| Rows::new(model, table));
        Ok(Self {
            step: 0,
            waves: 0,
            seed: options.seed,
            policy: options.policy,
            budget: options.memory_budget,
            next_key: model.graph.tables.len() as u32,
            tables: IdVec::try_of(tables)?,
            undo: None,
        })
    }

    /// A copy with the same reserves.
    pub(crate) fn try_clone(&self) -> Result<Self, Error> {
        let tables = IdVec::try_of(self.tables.iter().map(Rows::try_clone))?;
        Ok(Self { tables, undo: None, ..*self })
    }

    /// One cell.
    #[inline]
    pub fn cell(&self, row: Row, column: usize) -> i64 {
        self.tables[row.table].cell(column, row.index)
    }

    /// One cell, to change.
    #[inline]
    pub fn cell_mut(&mut self, row: Row, column: usize) -> &mut i64 {
        self.tables[row.table].cell_mut(column, row.index)
    }

    /// One flag.
    #[inline]
    pub fn flag(&self, row: Row, flag: Flag) -> bool {
        self.tables[row.table].flag(flag, row.index)
    }

    /// Sets or clears one flag.
    #[inline]
    pub fn set_flag(&mut self, row: Row, flag: Flag, on: bool) {
        self.tables[row.table].set_flag(flag, row.index, on);
    }

    /// Who is asked for the next wave, and in which row.
    pub(crate) fn woken(&self, model: &Compiled) -> impl Iterator<Item = (ActorId, Row)> {
        model.wakeable().flat_map(move |(actor, table, flag)| {
            self.rows(table).filter(move |&row| self.flag(row, flag)).map(move |row| (actor, row))
        })
    }

    /// The amount of a pool, gate or delay in a row of its own table.
    #[inline]
    pub fn amount(&self, model: &Compiled, node: NodeId, row: Row) -> i64 {
        self.cell(row, model.layout.nodes[node].amount)
    }

    /// The amount of a real pool in a row of its own table.
    #[inline]
    pub fn real(&self, model: &Compiled, node: NodeId, row: Row) -> Real {
        let columns = model.layout.nodes[node];
        Real::from_bits((self.cell(row, columns.amount) as u64, self.cell(row, columns.scale())))
    }

    /// Changes that.
    #[inline]
    pub fn set_real(&mut self, model: &Compiled, node: NodeId, row: Row, amount: Real) {
        let (columns, (significand, scale)) = (model.layout.nodes[node], amount.to_bits());
        *self.cell_mut(row, columns.amount) = significand as i64;
        *self.cell_mut(row, columns.scale()) = scale;
    }

    /// The amount of any node that holds one, real or whole.
    #[inline]
    pub fn number_in(&self, model: &Compiled, node: NodeId, row: Row) -> Value {
        match model.graph.nodes[node].is_real() {
            true => self.real(model, node, row).into(),
            false => self.amount(model, node, row).into(),
        }
    }

    /// What can be taken from a pool or delay that is not real. It may exceed the greatest amount, as `min` may be negative.
    #[inline]
    pub fn takeable(&self, model: &Compiled, id: NodeId, row: Row) -> u64 {
        let (node, amount) = (&model.graph.nodes[id], self.amount(model, id, row));
        let columns = model.layout.nodes[id];
        let kept = if columns.holds_back { self.cell(row, columns.unripe()) } else { node.min };
        if amount > kept { amount.abs_diff(kept) } else { 0 }
    }

    /// The row that holds an instance's pool.
    #[inline]
    pub fn parent(&self, row: Row) -> Row {
        let rows = &self.tables[row.table];
        let index = if rows.depth > 1 { rows.cell(TableLayout::PARENT, row.index) as u32 } else { 0 };
        Row { table: rows.parent, index }
    }

    /// The row of `table` that is or encloses `row`.
    #[inline]
    pub fn around(&self, mut row: Row, table: TableId) -> Row {
        if table == TableId::TOP {
            return Row::TOP;
        }
        while row.table > table {
            row = self.parent(row);
        }
        row
    }

    /// The indices of the rows of `table` that are or lie in `row`.
    #[inline]
    pub fn span(&self, row: Row, table: TableId) -> Range<u32> {
        if table == row.table {
            row.index..row.index + 1
        } else if row.table == TableId::TOP {
            0..self.tables[table].len
        } else {
            self.nested_span(row, table)
        }
    }

    fn nested_span(&self, row: Row, table: TableId) -> Range<u32> {
        let parents = self.span(row, self.tables[table].parent);
        let rows = &self.tables[table];
        let column = &rows.column(TableLayout::PARENT)[..(rows.len - rows.unsettled.appended) as usize];
        let start = column.partition_point(|&parent| parent < parents.start.into());
        // Most pools are small, so their end is near their start.
        let is_inside = |&parent: &i64| parent < parents.end.into();
        let near = column[start..].first_chunk::<16>().filter(|near| !is_inside(&near[15]));
        let count = near.map_or(&column[start..], |near| near).partition_point(is_inside);
        start as u32..(start + count) as u32
    }

    /// The rows of `table` that are or lie in `row`.
    #[inline]
    pub fn inside(&self, row: Row, table: TableId) -> impl DoubleEndedIterator<Item = Row> + Clone + use<> {
        self.span(row, table).map(move |index| Row { table, index })
    }

    /// Every row of a table.
    #[inline]
    pub fn rows(&self, table: TableId) -> impl DoubleEndedIterator<Item = Row> + Clone + use<> {
        self.inside(Row::TOP, table)
    }

    /// The 3 of `towers[3]`; 0 for the top level.
    pub fn number(&self, row: Row) -> u64 {
        match self.tables[row.table].depth {
            0 => 0,
            1 => self.cell(row, TableLayout::SERIAL) as u64,
            _ => self.cell(row, TableLayout::NUMBER) as u64,
        }
    }

    /// What draws know a row by: its number and those of the instances around it.
    #[inline]
    pub fn identity(&self, row: Row) -> u64 {
        match self.tables[row.table].depth {
            0 | 1 => self.number(row),
            _ => mix(self.identity(self.parent(row))).wrapping_add(self.number(row)),
        }
    }

    /// A row's handle; `None` for the top level.
    pub fn instance(&self, row: Row) -> Option<Instance> {
        let key = self.tables[row.table].key;
        (row.table != TableId::TOP).then(|| Instance::new(key, self.cell(row, TableLayout::SERIAL) as u64))
    }

    /// The row of an instance that is alive.
    pub fn find(&self, instance: Instance) -> Option<Row> {
        let (table, rows) =
            self.tables.entries().skip(1).find(|(_, rows)| rows.key == instance.table_key())?;
        let (serials, serial) = (rows.column(TableLayout::SERIAL), instance.serial() as i64);
        let index = match rows.depth {
            1 => serials.binary_search(&serial).ok()?,
            _ => serials.iter().position(|&other| other == serial)?,
        };
        Some(Row { table, index: index as u32 })
    }

    /// How much of the memory budget is in use.
    pub fn used(&self, model: &Compiled) -> u64 {
        let costs = self.tables.iter().zip(&model.layout.tables);
        let costs = costs.map(|(rows, table)| {
            table
                .row_cost
                .saturating_mul((rows.len - rows.unsettled.ended.len()).into())
                .saturating_add(rows.batch_cost)
        });
        costs.fold(0, u64::saturating_add)
    }

    /// The smallest budget under which this state can be. It is less than [`Self::used`] by one step's batches.
    pub(crate) fn least_budget(&self, model: &Compiled) -> u64 {
        self.least_budget_without(model, |_| 0)
    }

    /// The same, once so many rows of each table have gone. Their batches have been released.
    pub(crate) fn least_budget_without(&self, model: &Compiled, gone: impl Fn(TableId) -> u32) -> u64 {
        let cost = |(id, rows): (TableId, &Rows)| {
            model.layout.tables[id].least_budget((rows.len - gone(id)).into(), rows.batch_cost)
        };
        self.tables.entries().map(cost).fold(0, u64::saturating_add)
    }

    /// How much of the memory budget is left.
    pub fn budget_left(&self, model: &Compiled) -> u64 {
        self.budget.saturating_sub(self.used(model))
    }
}
