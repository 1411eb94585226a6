//! Instances end and begin. That is planned on the old state, and applied once the amounts are in.

use std::ops::Range;

use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::eval::{Asking, Eval, EvalMemory};
use crate::events::{EventKind, Events};
use crate::graph::{IdVec, NodeId, TableId};
use crate::memory::make_room;
use crate::number::{Binary, Faults, Value};
use crate::state::marks::Marks;
use crate::state::{Row, Rows, State};

/// Some instances that begin in one pool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Birth {
    pub(crate) table: TableId,
    /// The row of the pool.
    pub(crate) parent: u32,
    pub(crate) count: u64,
    /// Where its computed `at` values start in [`Turnover::values`]; those of the tables inside follow.
    values: usize,
    /// The first of its new rows, once there is a gap for them.
    first_row: u32,
}

/// The instances that are about to end and begin.
#[derive(Debug, Default)]
pub(crate) struct Turnover {
    ending: IdVec<TableId, Marks>,
    any_ending: bool,
    pub(crate) births: Vec<Birth>,
    values: Vec<i64>,
    /// For each table, how many computed `at` values it and the tables inside it have.
    pub(crate) computed: IdVec<TableId, usize>,
    /// The rows that actions have appended to one table, to be sorted.
    pub(crate) places: Vec<(u32, u32)>,
    /// Set when the system has refused the memory to plan a birth.
    is_refused: bool,
    /// Set when a table has outgrown its reserve, until scratch space has grown with it.
    pub(crate) outgrown: bool,
}

impl Turnover {
    pub(crate) fn new(model: &Compiled) -> Result<Self, Error> {
        let mut computed = model.layout.tables.try_map(|table| table.computed_columns.len())?;
        for (id, table) in model.graph.tables.entries().rev().filter(|(_, table)| table.depth > 0) {
            computed[table.parent] += computed[id];
        }
        Ok(Self {
            ending: computed.try_map(|_| Marks::default())?,
            computed,
            outgrown: true,
            ..Self::default()
        })
    }

    pub(crate) fn fit(&mut self, model: &Compiled, state: &mut State) -> Result<(), Error> {
        state.tables.ids().skip(1).try_for_each(|table| self.fit_table(model, state, table))?;
        let (mut births, mut values) = (0usize, 0usize);
        for (table, rows) in state.tables.entries().skip(1) {
            // A pool has one birth at a time, and more births than reserved rows outgrow the reserve anyway.
            let most = state.tables[rows.parent].capacity().min(rows.capacity()).max(1) as usize;
            births = births.saturating_add(most);
            values = values.saturating_add(most.saturating_mul(self.computed[table]));
        }
        make_room(&mut self.births, births)?;
        make_room(&mut self.values, values)
    }

    /// Lets instances end in all the reserved rows of a table, and actions begin them there.
    fn fit_table(&mut self, model: &Compiled, state: &mut State, table: TableId) -> Result<(), Error> {
        self.ending[table].fit(state.tables[table].capacity())?;
        let with_inner = model.layout.tables[table].children.iter().copied().chain([table]);
        for table in with_inner.filter(|&table| model.agenda.churns[table]) {
            state.fit_unsettled(table)?;
            make_room(&mut self.places, state.tables[table].stride)?;
        }
        Ok(())
    }

    /// Gives a table more rows in the middle of a call, with all that the rest of the call cannot do without, or
    /// leaves it as it is. The other scratch space follows later.
    #[cold]
    pub(crate) fn grow(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
        table: TableId,
        capacity: u64,
    ) -> Result<(), Error> {
        let before = state.tables[table].capacity();
        state.tables[table].reserve(capacity)?;
        let fitted = self.fit_table(model, state, table).and_then(|()| events.fit_table(state, table));
        self.outgrown |= fitted.is_ok();
        fitted.inspect_err(|_| state.tables[table].narrow(before))
    }

    /// Makes room for `count` more rows. If it must grow, it does so by up to `spare` more.
    #[inline]
    fn make_rows(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
        table: TableId,
        [count, spare]: [u64; 2],
    ) -> Result<(), Error> {
        let rows = &state.tables[table];
        let (needed, capacity) = (u64::from(rows.len) + count, u64::from(rows.capacity()));
        if needed <= capacity {
            return Ok(());
        }
        let roomy = (2 * capacity).clamp(needed, needed + spare);
        self.grow(model, state, events, table, roomy)
            .or_else(|_| self.grow(model, state, events, table, needed))
    }

    /// Makes room beforehand for the only birth that is planned and prepared, with the instances inside it.
    #[inline]
    pub(crate) fn make_rows_for_birth(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
    ) -> Result<(), Error> {
        self.births
            .first()
            .copied()
            .map_or(Ok(()), |birth| self.make_rows_within(model, state, events, birth))
    }

    fn make_rows_within(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
        birth: Birth,
    ) -> Result<(), Error> {
        let layout = &model.layout.tables[birth.table];
        let affordable = state.budget_left(model) / layout.row_cost;
        let count = birth.count.min(affordable);
        self.make_rows(model, state, events, birth.table, [count, affordable - count])?;
        let mut values = birth.values + layout.computed_columns.len();
        for &table in &layout.children {
            let pool = pool_of(model, table);
            let at =
                match layout.computed_columns.iter().position(|&it| it == model.layout.nodes[pool].amount) {
                    Some(place) => self.values[birth.values + place],
                    None => first_words(model, pool).next().map_or(0, |(_, at)| at),
                };
            let count = count.saturating_mul(at.max(0) as u64);
            self.make_rows_within(model, state, events, Birth { table, count, values, ..birth })?;
            values += self.computed[table];
        }
        Ok(())
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.any_ending && self.births.is_empty() && !self.is_refused
    }

    pub(crate) fn end(&mut self, row: Row) -> bool {
        self.any_ending = true;
        self.ending[row.table].insert(row.index)
    }

    /// Ends the oldest of a pool's instances that are not ending already.
    pub(crate) fn end_oldest(&mut self, state: &State, table: TableId, parent: Row, mut count: u64) {
        let mut rows = state.inside(parent, table);
        while count > 0
            && let Some(row) = rows.next()
        {
            count -= u64::from(self.end(row));
        }
    }

    /// Plans new instances. [`Self::prepare`] must follow while the state is still the old one.
    pub(crate) fn begin(&mut self, table: TableId, parent: Row, count: u64) {
        self.plan(Birth { table, parent: parent.index, count, values: 0, first_row: 0 });
    }

    /// Plans new instances whose computed `at` values are known, so that they need no [`Self::prepare`].
    pub(crate) fn begin_with(
        &mut self,
        table: TableId,
        parent: Row,
        count: u64,
        firsts: impl ExactSizeIterator<Item = i64>,
    ) {
        if self.births.is_empty() {
            self.values.clear();
        }
        if count > 0 && self.values.try_reserve(firsts.len()).is_err() {
            self.is_refused = true;
        } else if count > 0 {
            self.plan(Birth { table, parent: parent.index, count, values: self.values.len(), first_row: 0 });
            self.values.extend(firsts);
        }
    }

    fn plan(&mut self, birth: Birth) {
        if birth.count > 0 {
            match self.births.try_reserve(1) {
                Ok(()) => self.births.push(birth),
                Err(_) => self.is_refused = true,
            }
        }
    }

    /// Works out the `at` values that the planned instances read from their `ref`s.
    pub(crate) fn prepare(&mut self, first_amounts: &mut FirstAmounts<'_>) {
        self.prepare_with(first_amounts, &|_, _| {});
    }

    /// The same, where `give` puts other amounts into a new row before any `max` is read.
    pub(crate) fn prepare_with(&mut self, first_amounts: &mut FirstAmounts<'_>, give: Giver<'_>) {
        self.values.clear();
        let count = self.births.iter().map(|birth| self.computed[birth.table]).fold(0, usize::saturating_add);
        if self.values.try_reserve(count).is_err() {
            self.births.clear();
            self.is_refused = true;
        }
        for birth in &mut self.births {
            birth.values = self.values.len();
            if self.computed[birth.table] > 0 {
                first_amounts.compute_with(birth.table, birth.parent, give, &mut self.values);
            }
        }
    }

    /// Ends and begins what was planned. If the system refuses memory, some instances do not begin.
    pub(crate) fn apply(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
    ) -> Result<(), Error> {
        if std::mem::take(&mut self.any_ending) {
            self.announce_endings(model, state, events);
        }
        let ending = &self.ending;
        self.births.retain(|birth| !ending[state.tables[birth.table].parent].contains(birth.parent));
        self.births.sort_unstable_by_key(|birth| (birth.table, birth.parent));

        // Inner tables go first, while the rows of the tables around them still stand where they did.
        let mut result = Ok(());
        for table in model.graph.tables.ids().rev() {
            remove_rows(model, state, table, &mut self.ending[table]);
            let first = self.births.partition_point(|birth| birth.table < table);
            result = result.and(self.insert(model, state, events, first));
        }
        if std::mem::take(&mut self.is_refused) { Err(Error::OutOfMemory) } else { result }
    }

    /// Goes outer tables first, since the instances inside an instance end with it.
    fn announce_endings(&mut self, model: &Compiled, state: &mut State, events: &mut Events) {
        for (id, table) in model.graph.tables.entries() {
            let Some(pool) = table.pool else { continue };
            if !self.ending[table.parent].is_empty() {
                for row in state.rows(id) {
                    if self.ending[table.parent].contains(state.parent(row).index) {
                        self.ending[id].insert(row.index);
                    }
                }
            }
            if self.ending[id].is_empty() {
                continue;
            }
            state.keep_table(id);
            for run in self.ending[id].runs(state.tables[id].len, true) {
                state.note_holdings(model, id, run, false);
            }
            for index in self.ending[id].runs(state.tables[id].len, true).flatten() {
                let row = Row { table: id, index };
                events.push(EventKind::Ended, model.graph.nodes[pool].handle, state, row);
                state.keep_cell(state.parent(row), model.layout.nodes[pool].amount);
                *state.cell_mut(state.parent(row), model.layout.nodes[pool].amount) -= 1;
                restart_gates(model, state, id, state.parent(row));
            }
            if !model.layout.tables[id].delays.is_empty() {
                let rows = &mut state.tables[id];
                self.ending[id].runs(rows.len, true).for_each(|run| rows.release_batches(run));
            }
        }
    }

    /// Carries out and drops the births from `first` on, which are of one table and sorted by their pool's row.
    fn insert(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
        first: usize,
    ) -> Result<(), Error> {
        let Some(&Birth { table, .. }) = self.births.get(first) else { return Ok(()) };
        let last = self.births.len();
        let mut result = self.open_gaps(model, state, events, first);
        if result.is_ok() {
            for birth in &self.births[first..] {
                fill_gap(model, state, events, birth, &self.values);
            }
            let mut values = model.layout.tables[table].computed_columns.len();
            for &child in &model.layout.tables[table].children {
                self.plan_first_instances(model, state, first..last, child, values);
                values += self.computed[child];
                result = result.and(self.insert(model, state, events, last));
            }
        }
        self.births.truncate(first);
        result
    }

    fn open_gaps(
        &mut self,
        model: &Compiled,
        state: &mut State,
        events: &mut Events,
        first: usize,
    ) -> Result<(), Error> {
        let births = &mut self.births[first..];
        let (table, mut total) = (births[0].table, 0);
        // These instances were promised room. Neither what has entered delays in this step may take that,
        // nor the instances that have ended in tables whose turn is still to come.
        let taken = state.least_budget_without(model, |table| self.ending[table].len());
        let mut affordable = state.budget.saturating_sub(taken) / model.layout.tables[table].row_cost;
        for birth in births.iter_mut() {
            let parent = Row { table: state.tables[table].parent, index: birth.parent };
            if birth.count > affordable {
                birth.count = affordable;
                events.fault(Faults::BUDGET, model.graph.nodes[pool_of(model, table)].handle, state, parent);
            }
            affordable -= birth.count;
            total += birth.count;
            birth.first_row = state.span(parent, table).end;
        }

        self.make_rows(model, state, events, table, [total, affordable])?;
        let mut end = state.tables[table].len;
        let len = end + total as u32;
        for birth in self.births[first..].iter_mut().rev() {
            let start = birth.first_row;
            move_rows(model, state, table, start..end, start + total as u32);
            total -= birth.count;
            (birth.first_row, end) = (start + total as u32, start);
        }
        state.tables[table].len = len;
        Ok(())
    }

    /// Turns the `at` of an instance pool in new rows into births.
    fn plan_first_instances(
        &mut self,
        model: &Compiled,
        state: &mut State,
        births: Range<usize>,
        table: TableId,
        values: usize,
    ) {
        let column = model.layout.nodes[pool_of(model, table)].amount;
        for index in births {
            let outer = self.births[index];
            for parent in outer.rows() {
                let count = std::mem::take(state.tables[outer.table].cell_mut(column, parent)).max(0) as u64;
                self.plan(Birth { table, parent, count, values: outer.values + values, first_row: 0 });
            }
        }
    }
}

impl Birth {
    fn rows(&self) -> Range<u32> {
        self.first_row..self.first_row + self.count as u32
    }
}

pub(crate) fn pool_of(model: &Compiled, table: TableId) -> NodeId {
    model.graph.tables[table].pool.expect("only instance tables have births")
}

/// A gate starts its circle again when instances among its targets end or begin in the pool of `parent`.
fn restart_gates(model: &Compiled, state: &mut State, table: TableId, parent: Row) {
    for &gate in &model.wiring.gates_over[table] {
        let (row, columns) = (state.around(parent, model.graph.nodes[gate].table), model.layout.nodes[gate]);
        for column in columns.place() {
            state.keep_cell(row, column);
            *state.cell_mut(row, column) = 0;
        }
    }
}

/// Closes the gaps of the rows that have ended. The instances inside them are gone already.
pub(crate) fn remove_rows(model: &Compiled, state: &mut State, table: TableId, ended: &mut Marks) {
    if ended.is_empty() {
        return;
    }
    let (len, mut kept) = (state.tables[table].len, 0);
    for run in ended.runs(len, false) {
        move_rows(model, state, table, run.clone(), kept);
        kept += run.len() as u32;
    }
    state.tables[table].len = kept;
    ended.clear(len);
}

/// Moves a run of rows past none that is kept, and tells the instances inside them.
fn move_rows(model: &Compiled, state: &mut State, table: TableId, rows: Range<u32>, to: u32) {
    if rows.start == to || rows.is_empty() {
        return;
    }
    state.keep_table(table);
    state.tables[table].shift(rows.clone(), to);
    for &child in &model.layout.tables[table].children {
        state.keep_table(child);
        let parents = state.tables[child].column_mut(TableLayout::PARENT);
        let [start, end] =
            [rows.start, rows.end].map(|row| parents.partition_point(|&parent| parent < row.into()));
        for parent in &mut parents[start..end] {
            *parent += i64::from(to) - i64::from(rows.start);
        }
    }
}

/// The columns of a node's amount, each with its word of the node's `at` if that is constant.
pub(crate) fn first_words(model: &Compiled, id: NodeId) -> impl Iterator<Item = (usize, i64)> + use<> {
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    let words = match model.graph.exprs.constant(node.at).filter(|_| node.is_real()) {
        Some(at) => [Some(at.to_inexact().to_bits().0 as i64), Some(at.to_inexact().to_bits().1)],
        None => [model.graph.exprs.whole(node.at), None],
    };
    (columns.amount..).zip(words.into_iter().flatten())
}

/// Gives blank rows their constant `at` values and their `start` requests.
pub(crate) fn start_rows(model: &Compiled, state: &mut State, table: TableId, run: Range<u32>) {
    if table == TableId::TOP {
        // All instances lie in the top level, so none of their batches outlives it.
        state.tables.iter_mut().for_each(Rows::clear_batches);
    }
    let (layout, rows) = (&model.layout.tables[table], &mut state.tables[table]);
    rows.blank(run.clone());
    for &node in &layout.holders {
        for (column, word) in first_words(model, node).filter(|&(_, word)| word != 0) {
            run.clone().for_each(|row| *rows.cell_mut(column, row) = word);
        }
    }
    for &actor in &layout.starters {
        run.clone().for_each(|row| rows.set_flag(model.layout.requested[actor], row, true));
    }
}

/// Gives a new row its numbers and its computed `at` values. Its pool has counted it as made.
pub(crate) fn name_row(model: &Compiled, state: &mut State, row: Row, parent: Row, firsts: &[i64]) {
    let number = state.cell(parent, model.layout.nodes[pool_of(model, row.table)].made());
    let rows = &mut state.tables[row.table];
    rows.made += 1;
    *rows.cell_mut(TableLayout::SERIAL, row.index) = rows.made as i64;
    if rows.depth > 1 {
        *rows.cell_mut(TableLayout::PARENT, row.index) = parent.index.into();
        *rows.cell_mut(TableLayout::NUMBER, row.index) = number;
    }
    for (&column, &value) in model.layout.tables[row.table].computed_columns.iter().zip(firsts) {
        *rows.cell_mut(column, row.index) = value;
    }
}

fn fill_gap(model: &Compiled, state: &mut State, events: &mut Events, birth: &Birth, values: &[i64]) {
    let (table, pool) = (birth.table, pool_of(model, birth.table));
    let (parent, columns) =
        (Row { table: state.tables[table].parent, index: birth.parent }, model.layout.nodes[pool]);
    start_rows(model, state, table, birth.rows());
    state.keep_cell(parent, columns.amount);
    state.keep_cell(parent, columns.made());
    *state.cell_mut(parent, columns.amount) += birth.count as i64;
    if birth.count > 0 {
        restart_gates(model, state, table, parent);
    }
    for index in birth.rows() {
        *state.cell_mut(parent, columns.made()) += 1;
        name_row(model, state, Row { table, index }, parent, &values[birth.values..]);
        events.push(EventKind::Began, model.graph.nodes[pool].handle, state, Row { table, index });
    }
    state.note_holdings(model, table, birth.rows(), true);
}

/// Works out computed `at` values in the tables' spare rows.
pub(crate) struct FirstAmounts<'a> {
    pub(crate) model: &'a Compiled,
    pub(crate) state: &'a mut State,
    pub(crate) asking: Asking,
    pub(crate) memory: &'a mut EvalMemory,
    pub(crate) events: &'a mut Events,
}

type Giver<'a> = &'a dyn Fn(&mut State, Row);

impl FirstAmounts<'_> {
    /// Appends the values for a new instance of `table`, then those for the tables inside it.
    /// Gives their faults, which it has reported.
    pub(crate) fn compute(&mut self, table: TableId, parent: u32, values: &mut Vec<i64>) -> Faults {
        self.compute_with(table, parent, &|_, _| {}, values)
    }

    fn compute_with(
        &mut self,
        table: TableId,
        parent: u32,
        give: Giver<'_>,
        values: &mut Vec<i64>,
    ) -> Faults {
        let (spare, mut faults) = self.fill_spare_row(table, parent, give);
        let layout = &self.model.layout.tables[table];
        values.extend(layout.computed_columns.iter().map(|&column| self.state.cell(spare, column)));
        for &child in &layout.children {
            faults |= self.compute(child, spare.index, values);
        }
        faults
    }

    /// Gives a table's spare row the first amounts of a new instance.
    pub(crate) fn fill_spare_row(&mut self, table: TableId, parent: u32, give: Giver<'_>) -> (Row, Faults) {
        let (model, spare) = (self.model, Row { table, index: self.state.tables[table].capacity() });
        start_rows(model, self.state, table, spare.index..spare.index + 1);
        if self.state.tables[table].depth > 1 {
            *self.state.cell_mut(spare, TableLayout::PARENT) = parent.into();
        }
        let (layout, mut faults) = (&model.layout.tables[table], Faults::empty());
        // A `max` may read the other amounts, so all of those come first.
        for &node in &layout.computed_at {
            faults |= self.set(node, spare, |eval| eval.value(model.graph.nodes[node].at, spare));
        }
        give(self.state, spare);
        for &node in &layout.computed_at {
            let (Some(max), at) = (model.graph.nodes[node].max, self.state.number_in(model, node, spare))
            else {
                continue;
            };
            faults |= self.set(node, spare, |eval| at.binary(Binary::Min, eval.bound(node, max, spare)));
        }
        (spare, faults)
    }

    fn set(&mut self, node: NodeId, spare: Row, amount: impl FnOnce(&mut Eval<'_>) -> Value) -> Faults {
        let (model, amount) =
            (self.model, amount(&mut Eval::new(self.model, self.state, self.asking, self.memory)));
        let faults = if model.graph.nodes[node].is_real() {
            self.state.set_real(model, node, spare, amount.to_inexact());
            amount.faults
        } else {
            *self.state.cell_mut(spare, model.layout.nodes[node].amount) = amount.cut().0;
            amount.cut().1
        };
        self.events.fault(faults, model.graph.nodes[node].handle, self.state, Row::TOP);
        faults
    }
}
