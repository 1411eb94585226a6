//! Keeps the books: posts what the meters have counted to the totals of each period.

use std::ops::Range;

use super::Period;
use crate::compile::{Books, Holding, Page, Words, words_of};
use crate::graph::{Cause, FRACTION_PARTS, IdVec, Meter, MeterId, Named, NodeId, Side, TableId};
use crate::ir::FunctionId;
use crate::number::{Binary, Faults, Real, Unary, Value};
use crate::skip::add_again;
use crate::state::Row;
use crate::world::World;

impl World {
    #[inline(always)]
    pub(crate) fn has_totals(&self) -> bool {
        !self.program.compiled().graph.meters.is_empty()
    }

    #[inline(always)]
    fn books(&self) -> &Books {
        &self.program.compiled().layout.books
    }

    #[inline(always)]
    fn booked(&self, column: usize) -> i64 {
        self.state.tables[TableId::TOP].cells[column]
    }

    #[inline(always)]
    fn booked_words(&self, column: usize) -> Words {
        [self.booked(column), self.booked(column + 1)]
    }

    /// Outside a step, this is the only way in which the world writes to its books.
    #[inline(always)]
    fn book(&mut self, column: usize, value: i64) {
        self.state.keep_cell(Row::TOP, column);
        *self.state.cell_mut(Row::TOP, column) = value;
    }

    #[inline(always)]
    fn book_words(&mut self, column: usize, words: Words) {
        (column..).zip(words).for_each(|(column, word)| self.book(column, word));
    }

    #[inline(always)]
    fn take_booked(&mut self, column: usize) -> i64 {
        let value = self.booked(column);
        if value != 0 {
            self.book(column, 0);
        }
        value
    }

    /// Where a page has a period's total, and the number that must follow that. The running total has none.
    #[inline(always)]
    fn place_of(&self, page: &Page, period: Period) -> (usize, Option<i64>) {
        match period {
            Period::Running => (page.running, None),
            Period::LastStep => (page.last[0], Some(self.state.step as i64)),
            Period::LastFiring => (page.last[1], Some(self.booked(self.books().firings))),
        }
    }

    #[inline(always)]
    fn posted(&self, page: &Page, period: Period) -> Words {
        match self.place_of(page, period) {
            (column, Some(number)) if self.booked(column + 2) != number => [0; 2],
            (column, _) => self.booked_words(column),
        }
    }

    #[inline(always)]
    fn put_total(&mut self, page: &Page, period: Period, total: Words) {
        let (column, number) = self.place_of(page, period);
        self.book_words(column, total);
        number.into_iter().for_each(|number| self.book(column + 2, number));
    }

    #[inline(always)]
    fn add_to_total(&mut self, page: &Page, period: Period, amount: Words) {
        self.put_total(page, period, page.sum(self.posted(page, period), amount));
    }

    /// The column that holds what the steps before the last have counted in this one.
    fn earlier(&self, in_step: usize) -> usize {
        self.books().earlier + (in_step - self.books().in_step.start)
    }

    /// What a meter has counted in a period.
    pub(super) fn counted(&self, meter: MeterId, period: Period) -> Value {
        let page = &self.books().pages[meter];
        let in_steps = page.in_step.map_or(0, |column| match period {
            Period::Running => {
                i128::from(self.booked(column)) + i128::from(self.booked(self.earlier(column)))
            }
            Period::LastStep => self.booked(column).into(),
            Period::LastFiring => 0,
        });
        let posted = self.posted(page, period);
        page.value(if in_steps == 0 { posted } else { page.sum(posted, words_of(in_steps)) })
    }

    /// Empties the cells in which a step counts by itself. They keep its amounts until the next.
    #[inline(never)]
    pub(in crate::world) fn open_books_for_step(&mut self, function: FunctionId) {
        let (books, code) = (&self.program.compiled().layout.books, &self.engine.code);
        let cells = &mut self.state.tables[TableId::TOP].cells;
        let was_played =
            std::mem::replace(&mut cells[books.was_played], (function != code.parts.step).into());
        let (counts, earlier) = cells.split_at_mut(books.earlier);
        let (mut signs, runs) =
            (0, if was_played == 0 { &code.step_counts } else { std::slice::from_ref(&books.in_step) });
        for &Range { start, end } in runs {
            for (count, sum) in counts[start..end].iter_mut().zip(&mut earlier[start - books.in_step.start..])
            {
                *sum = sum.wrapping_add(std::mem::take(count));
                signs |= *sum;
            }
        }
        if signs < 0 {
            self.post_earlier_steps();
        }
    }

    /// One of their sums has grown beyond 63 bits.
    #[cold]
    fn post_earlier_steps(&mut self) {
        for place in 0..self.books().stepped.len() {
            let page = self.books().pages[self.books().stepped[place]];
            let sum = self.take_booked(self.books().earlier + place) as u64;
            self.add_to_total(&page, Period::Running, words_of(sum.into()));
        }
    }

    /// Posts what a step has counted.
    #[inline(never)]
    pub(in crate::world) fn close_books_of_step(&mut self, function: FunctionId) {
        let fillable = &self.engine.code.routines[function].fillable_counts;
        if fillable.iter().any(|&column| self.booked(column) == i64::MAX) {
            self.report_full_counts(function);
        }
        let has_turnover = !self.books().instance_pools.is_empty() || !self.books().holdings.is_empty();
        if has_turnover || !self.engine.unposted().is_empty() {
            self.post(Period::LastStep, 1);
        }
    }

    #[cold]
    fn report_full_counts(&mut self, function: FunctionId) {
        for place in 0..self.engine.code.routines[function].fillable_counts.len() {
            let column = self.engine.code.routines[function].fillable_counts[place];
            self.report_if_full(self.books().stepped[column - self.books().in_step.start], column);
        }
    }

    /// A meter that one step or firing has filled may have missed something, which is a fault at its pool.
    #[inline(always)]
    fn report_if_full(&mut self, meter: MeterId, column: usize) {
        if self.booked(column) == i64::MAX {
            let graph = &self.program.compiled().graph;
            let pool = graph.nodes[graph.meters.all[meter].pool].handle;
            self.events.fault(Faults::OVERFLOW, pool, &self.state, Row::TOP);
        }
    }

    /// Posts what has been counted to the running totals, and to those of a period. A stride counts once for so
    /// many `times`.
    #[inline(never)]
    pub(in crate::world) fn post(&mut self, period: Period, times: u32) {
        while let Some(meter) = self.engine.unposted().pop() {
            let page = self.books().pages[meter];
            // Skipped steps may fill a meter together, and miss nothing.
            if !page.is_real && period != Period::Running {
                self.report_if_full(meter, page.recent);
            }
            let amount = if page.is_real {
                [self.take_booked(page.recent), self.take_booked(page.recent + 1)]
            } else {
                words_of(
                    i128::from(self.take_booked(page.recent)) * i128::from(times)
                        + self.take_fractions(&page),
                )
            };
            if amount != [0; 2] {
                self.enter(meter, amount, period, !page.is_real);
                if page.is_real && times > 1 {
                    let total = add_again(
                        page.value(self.posted(&page, period)).to_inexact(),
                        Real::from_words(amount),
                        times - 1,
                    );
                    self.put_total(&page, period, total.to_words());
                }
            }
        }
        self.post_turnover(false, period);
    }

    /// Posts what a firing has counted, for each of so many like it. The first of a call begins a new period.
    #[inline(always)]
    pub(in crate::world) fn post_firings(&mut self, is_first: bool, times: u32) {
        if self.has_totals() {
            if is_first {
                self.book(self.books().firings, self.booked(self.books().firings).wrapping_add(1));
            }
            self.post(Period::LastFiring, times);
        }
    }

    /// The wholes that a meter's fractions have made.
    #[inline(always)]
    fn take_fractions(&mut self, page: &Page) -> i128 {
        let Some([recent, rest]) = page.fractions.filter(|it| self.booked(it[0]) != 0) else { return 0 };
        let parts = (self.take_booked(recent) as u64).saturating_add(self.booked(rest) as u64);
        self.book(rest, (parts % FRACTION_PARTS as u64) as i64);
        (parts / FRACTION_PARTS as u64).into()
    }

    #[inline(always)]
    fn enter(&mut self, meter: MeterId, amount: Words, period: Period, is_new_to_running: bool) {
        let page = self.books().pages[meter];
        if is_new_to_running {
            self.add_to_total(&page, Period::Running, amount);
        }
        if period != Period::Running {
            self.add_to_total(&page, period, amount);
        }
        if let Some(column) = page.explained {
            let sign = match self.program.compiled().graph.meters.all[meter].side {
                Side::Earned => 1,
                Side::Spent => -1,
                Side::Lost => 0,
            };
            self.book(column, self.booked(column).wrapping_add(amount[0].wrapping_mul(sign)));
        }
    }

    fn instance_count(&self, pool: NodeId) -> i64 {
        self.program.compiled().graph.nodes[pool].instances.map_or(0, |it| self.state.tables[it].len.into())
    }

    /// Posts the instances that have begun or ended and that no meter has counted, and the members of all that have.
    /// Their cause is the game, or else the pool itself.
    #[inline(always)]
    fn post_turnover(&mut self, is_by_game: bool, period: Period) {
        let cause = |world: &Self, pool: NodeId| {
            (!is_by_game).then(|| world.program.compiled().graph.nodes[pool].handle)
        };
        for place in 0..self.books().instance_pools.len() {
            let (pool, column) = self.books().instance_pools[place];
            let change = self.instance_count(pool).wrapping_sub(self.booked(column));
            if change != 0 {
                self.enter_change(pool, cause(self, pool), change.into(), period);
            }
        }
        for place in 0..self.books().holdings.len() {
            let Holding { pool, columns, .. } = self.books().holdings[place];
            for (column, side) in columns.into_iter().zip([Side::Earned, Side::Spent]) {
                let amount = [self.take_booked(column), self.take_booked(column + 1)];
                if amount != [0; 2]
                    && let Some(meter) =
                        self.program.compiled().graph.meters.find(pool, cause(self, pool), side)
                {
                    self.enter(meter, amount, period, true);
                }
            }
        }
    }

    fn enter_change(&mut self, pool: NodeId, cause: Cause, change: Value, period: Period) {
        let side = if change.sign().is_gt() { Side::Earned } else { Side::Spent };
        if let Some(meter) = self.program.compiled().graph.meters.find(pool, cause, side) {
            self.enter(meter, self.books().pages[meter].words(change.unary(Unary::Abs)), period, true);
        }
    }

    /// Counts that the game has changed a pool without instances, from one amount to another.
    #[inline(always)]
    pub(in crate::world) fn count_call(
        &mut self,
        pool: NodeId,
        from: impl Into<Value>,
        to: impl Into<Value>,
    ) {
        if self.has_totals() {
            self.enter_change(pool, None, to.into().binary(Binary::Subtract, from.into()), Period::Running);
        }
    }

    /// Counts the instances that the game has just begun or ended.
    #[inline(always)]
    pub(in crate::world) fn count_instances_of_call(&mut self) {
        self.post_turnover(true, Period::Running);
    }

    /// The one instance that has just begun in its table has been given other first values.
    pub(in crate::world) fn note_holdings_again(&mut self, row: Row) {
        let model = self.program.compiled();
        for holding in model.layout.books.holdings_of(&model.graph, row.table) {
            // What the transaction needs of these cells was kept when they were first noted.
            holding
                .columns
                .into_iter()
                .flat_map(|it| [it, it + 1])
                .for_each(|it| *self.state.cell_mut(Row::TOP, it) = 0);
        }
        self.state.note_holdings(model, row.table, row.index..row.index + 1, true);
    }

    pub(super) fn clear_running_total(&mut self, meter: MeterId) {
        let page = self.books().pages[meter];
        // The last step's amount must stay where it is.
        let last = page.in_step.map_or(0, |column| self.booked(column));
        self.put_total(&page, Period::Running, words_of(-i128::from(last)));
        let others = [page.in_step.map(|column| self.earlier(column)), page.fractions.map(|it| it[1])];
        others.into_iter().flatten().for_each(|column| _ = self.take_booked(column));
    }

    /// Gives a new world the totals that an old one has for the same pools and causes, under whatever names. The game
    /// stands for a cause that has gone, and for what the reload itself has changed, so the totals still add up.
    pub(in crate::world) fn carry_totals_from(&mut self, old: &Self, heirs: &IdVec<NodeId, Option<NodeId>>) {
        let (program, before) = (self.program.clone(), &old.program.compiled().graph);
        let graph = &program.compiled().graph;
        let renamed = |cause: u64| match before.named(cause) {
            Some(Named::Node(node)) => heirs[node].map_or(cause, |heir| graph.nodes[heir].handle),
            _ => cause,
        };
        for account in &before.meters.accounts {
            let Some(pool) = heirs[account.pool].filter(|&it| graph.has_totals(it)) else { continue };
            for id in account.lines.iter().flat_map(|line| line.meters).flatten() {
                let Meter { cause, side, .. } = before.meters.all[id];
                let (heir, periods) = match graph.meters.find(pool, cause.map(renamed), side) {
                    None => (graph.meters.find(pool, None, side), &[Period::Running][..]),
                    same => (same, &[Period::Running, Period::LastStep, Period::LastFiring][..]),
                };
                let page = self.books().pages[heir.expect("the game has a meter for each side")];
                periods.iter().for_each(|&it| self.add_to_total(&page, it, page.words(old.counted(id, it))));
                if let Some(([_, from], [_, to])) = old.books().pages[id].fractions.zip(page.fractions) {
                    self.book(to, old.booked(from));
                }
            }
            let change = self.amount_in_all(pool).binary(Binary::Subtract, old.amount_in_all(account.pool));
            let side = if change.sign().is_gt() { Side::Earned } else { Side::Spent };
            let page = self.books().pages
                [graph.meters.find(pool, None, side).expect("the game has a meter for each side")];
            self.add_to_total(&page, Period::Running, page.words(change.unary(Unary::Abs)));
        }
    }

    fn amount_in_all(&self, pool: NodeId) -> Value {
        let (model, state) = (self.program.compiled(), &self.state);
        let amounts = state.rows(model.graph.nodes[pool].table).map(|row| state.number_in(model, pool, row));
        amounts.fold(0.into(), |sum, amount| sum.binary(Binary::Add, amount))
    }
}
