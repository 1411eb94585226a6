//! Puts the rows in order again, after actions have begun and ended instances.

use std::ops::Range;

use super::{Formulas, Runner};
use crate::compile::{Compiled, TableLayout};
use crate::graph::{ActionId, TableId};
use crate::state::State;
use crate::turnover::remove_rows;

impl<F: Formulas> Runner<'_, F> {
    #[inline]
    pub(crate) fn settle(&mut self) {
        if std::mem::take(&mut self.progress.has_births) | std::mem::take(&mut self.progress.has_endings) {
            self.progress.done.has_moved_rows = true;
            self.progress.is_cluttered = false;
            settle(self.model, self.state, &mut self.turnover.places, |_| true);
        }
    }

    /// Frees the rows of ended instances while the copies of an action still take their turns, as those would
    /// otherwise pile up. The top-level pools that hold the copies must wait, since their rows may not move.
    #[inline(always)]
    pub(crate) fn tidy(&mut self, copies: Range<u32>) {
        if self.progress.is_cluttered {
            self.progress.is_cluttered = false;
            self.settle_apart_from(copies);
        }
    }

    #[cold]
    fn settle_apart_from(&mut self, copies: Range<u32>) {
        let graph = &self.model.graph;
        let outermost = |mut table: TableId| {
            while graph.tables[table].depth > 1 {
                table = graph.tables[table].parent;
            }
            table
        };
        let holds_copy = |outer: TableId| {
            copies.clone().any(|id| outermost(graph.nodes[graph.actions[ActionId(id)].node].table) == outer)
        };
        for table in graph.tables.ids() {
            let outer = outermost(table);
            if self.state.tables[table].is_cluttered() && !holds_copy(outer) {
                settle(self.model, self.state, &mut self.turnover.places, |it| outermost(it) == outer);
            }
        }
    }
}

/// Inner tables go first, so that the instances inside a row are in order when it moves.
fn settle(
    model: &Compiled,
    state: &mut State,
    places: &mut Vec<(u32, u32)>,
    is_meant: impl Fn(TableId) -> bool,
) {
    for table in model.graph.tables.ids().rev().filter(|&table| model.agenda.churns[table] && is_meant(table))
    {
        if !state.tables[table].unsettled.ended.is_empty() {
            state.keep_table(table);
        }
        let rows = &mut state.tables[table];
        let (mut ended, appended) =
            (std::mem::take(&mut rows.unsettled.ended), std::mem::take(&mut rows.unsettled.appended));
        rows.unsettled.clear_chains();
        let kept = (rows.len - appended..rows.len).filter(|&row| !ended.contains(row)).count() as u32;
        if !ended.is_empty() && !model.layout.tables[table].delays.is_empty() {
            ended.runs(rows.len, true).for_each(|run| rows.release_batches(run));
        }
        remove_rows(model, state, table, &mut ended);
        state.tables[table].unsettled.ended = ended;
        merge(model, state, table, kept, places);
    }
}

/// Moves each of the last `count` rows to the end of its own pool.
fn merge(model: &Compiled, state: &mut State, table: TableId, count: u32, places: &mut Vec<(u32, u32)>) {
    if count == 0 {
        return;
    }
    let rows = &state.tables[table];
    let (len, sorted) = (rows.len, rows.len - count);
    // Each row, with first its pool's row and then the number of sorted rows that come before it.
    places.clear();
    places.extend((sorted..len).map(|row| (rows.cell(TableLayout::PARENT, row) as u32, row)));
    places.sort_unstable();
    let parents = &rows.column(TableLayout::PARENT)[..sorted as usize];
    places
        .iter_mut()
        .for_each(|(place, _)| *place = parents.partition_point(|&it| it <= (*place).into()) as u32);

    let children = &model.layout.tables[table].children;
    if places[0].0 < sorted {
        children.iter().chain([&table]).for_each(|&table| state.keep_table(table));
    }
    let rows = &mut state.tables[table];
    rows.shift(sorted..len, len);
    let mut end = sorted;
    for (earlier, &(place, row)) in places.iter().enumerate().rev() {
        rows.shift(place..end, place + earlier as u32 + 1);
        rows.shift(row + count..row + count + 1, place + earlier as u32);
        end = place;
    }

    for &child in children {
        let rows = &mut state.tables[child];
        let parents = rows.column_mut(TableLayout::PARENT);
        let (staying, following) =
            parents.split_at_mut(parents.partition_point(|&parent| parent < sorted.into()));
        let mut earlier = 0;
        for parent in staying {
            earlier += places[earlier..].iter().take_while(|it| i64::from(it.0) <= *parent).count();
            *parent += earlier as i64;
        }
        rows.unsettled.appended = following.len() as u32;
    }
    places.iter_mut().zip(0..).for_each(|((place, _), earlier)| *place += earlier);
    places.sort_unstable_by_key(|&(_, row)| row);
    for &child in children {
        let rows = &mut state.tables[child];
        let first = (rows.len - rows.unsettled.appended) as usize;
        for parent in &mut rows.column_mut(TableLayout::PARENT)[first..] {
            *parent = places[*parent as usize - sorted as usize].0.into();
        }
    }
    for &child in children {
        let count = std::mem::take(&mut state.tables[child].unsettled.appended);
        merge(model, state, child, count, places);
    }
}
