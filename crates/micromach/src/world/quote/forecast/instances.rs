//! The rows that there may be. An instance that a forecast begins gets a row that the state does not have.

use std::ops::Range;

use super::Forecast;
use super::bounds::{Bounds, Truth};
use super::sheet::Slot;
use crate::graph::{NodeId, TableId};
use crate::memory::push;
use crate::number::Binary;
use crate::state::Row;
use crate::turnover::pool_of;

/// Of the instances that the flows of one firing begin, no more than these are followed.
pub(super) const MOST_FOLLOWED: i64 = 128;
/// A forecast is lost if one firing looks at newborns more often than this. Those that may have begun can be far more
/// than any game would have.
pub(super) const MOST_VISITS: u32 = 1 << 14;

/// A way over the rows of a table that are or lie in one row, oldest first.
pub(super) struct Copies {
    scope: Row,
    table: TableId,
    old: Range<u32>,
    newborn: Range<usize>,
    /// Whether there may be others.
    pub is_partial: bool,
}

impl Forecast<'_> {
    /// The rows of newborns count down from the greatest index.
    pub(super) fn birth_of(&self, row: Row) -> Option<usize> {
        Some((u32::MAX - row.index) as usize).filter(|&birth| birth < self.memory.births.len())
    }

    pub(super) fn is_newborn(&self, row: Row) -> bool {
        self.birth_of(row).is_some()
    }

    pub(super) fn is_born_since(&self, row: Row, births: usize) -> bool {
        self.birth_of(row).is_some_and(|birth| birth >= births)
    }

    pub(super) fn parent(&self, row: Row) -> Row {
        self.birth_of(row).map_or_else(|| self.state.parent(row), |birth| self.memory.births[birth].1)
    }

    pub(super) fn around(&self, mut row: Row, table: TableId) -> Row {
        while row.table > table {
            row = self.parent(row);
        }
        row
    }

    /// A node with its own row, as seen from that or from one inside it.
    pub(super) fn locate(&self, node: NodeId, row: Row) -> (NodeId, Row) {
        (node, self.around(row, self.model.graph.nodes[node].table))
    }

    pub(super) fn is_alive(&self, row: Row) -> Truth {
        if row == Row::TOP { Truth::Yes } else { self.is_own_life(row) & self.is_alive(self.parent(row)) }
    }

    fn is_own_life(&self, row: Row) -> Truth {
        self.holds(Slot::Alive, row) & !self.holds(Slot::Thinned(row.table), Row::TOP)
    }

    /// Goes on with only the cases in which an instance is alive.
    pub(super) fn assume_alive(&mut self, mut row: Row) {
        while row != Row::TOP {
            self.set_truth(Slot::Alive, row, Truth::Yes);
            row = self.parent(row);
        }
    }

    pub(super) fn copies(&self, scope: Row, table: TableId) -> Copies {
        let outward =
            std::iter::successors(Some(table), |&table| Some(self.model.graph.tables[table].parent));
        let mut between = outward.take_while(|&table| table != scope.table);
        let is_partial = between.any(|table| self.holds(Slot::Crowded(table), Row::TOP).is_possible());
        let (old, newborn) = match self.birth_of(scope) {
            Some(birth) if table == scope.table => (0..0, birth..birth + 1),
            Some(birth) => (0..0, birth..self.memory.births.len()),
            None if table == scope.table => (scope.index..scope.index + 1, 0..0),
            None => (self.state.span(scope, table), 0..self.memory.births.len()),
        };
        Copies { scope, table, old, newborn, is_partial }
    }

    /// The same, where something happens in each. The forecast is lost if it does not know them all.
    pub(super) fn all_copies(&mut self, scope: Row, table: TableId) -> Copies {
        let copies = self.copies(scope, table);
        self.is_lost |= copies.is_partial;
        copies
    }

    /// The next that may be alive, and whether it is.
    pub(super) fn next_copy(&mut self, copies: &mut Copies) -> Option<(Row, Truth)> {
        while self.work_on() {
            let index = copies.old.next().or_else(|| Some(u32::MAX - copies.newborn.next()? as u32))?;
            let row = Row { table: copies.table, index };
            self.visits += u32::from(self.is_newborn(row));
            self.is_lost |= self.visits > MOST_VISITS;
            let is_inside = self.birth_of(row).is_none_or(|birth| {
                self.memory.births[birth].0 == row.table
                    && self.around(row, copies.scope.table) == copies.scope
            });
            if is_inside && let is_alive @ (Truth::Maybe | Truth::Yes) = self.is_alive(row) {
                return Some((row, is_alive));
            }
        }
        None
    }

    /// What a node of a new instance starts with. A computed `at` is not worked out.
    pub(super) fn first_amount(&self, id: NodeId) -> Bounds {
        let node = &self.model.graph.nodes[id];
        match self.model.graph.exprs.constant(node.at).map(Bounds::from) {
            Some(at) if node.is_real() => at.inexact(),
            Some(at) => at,
            None if node.is_real() => Bounds::any(),
            None if node.instances.is_some() => Bounds::any().cut().at_least_zero(),
            None => Bounds::any().cut(),
        }
    }

    /// Whether a computed `at` of a new instance, or of one inside it, is undefined.
    pub(super) fn is_first_undefined(&mut self, table: TableId, parent: Row) -> Truth {
        let (model, mut is_undefined) = (self.model, Truth::No);
        let layout = &model.layout.tables[table];
        if layout.computed_at.is_empty() && layout.children.is_empty() {
            return is_undefined;
        }
        let Some(row) = self.begin(table, parent, Truth::No) else { return is_undefined };
        for &node in &layout.computed_at {
            is_undefined = is_undefined | self.evaluate(model.graph.nodes[node].at, row).1;
        }
        layout
            .children
            .iter()
            .fold(is_undefined, |all, &child| all | (Truth::Maybe & self.is_first_undefined(child, row)))
    }

    /// Gives an instance a row. The caller counts it in its pool.
    pub(super) fn begin(&mut self, table: TableId, parent: Row, begins: Truth) -> Option<Row> {
        let row = Row { table, index: u32::MAX - self.memory.births.len() as u32 };
        let kept = push(&mut self.memory.births, (table, parent));
        self.unless_out_of_memory(kept)?;
        self.set_truth(Slot::Alive, row, begins);
        for &child in &self.model.layout.tables[table].children {
            let count = self.first_amount(pool_of(self.model, child));
            self.raise(Slot::Crowded(child), Row::TOP, Truth::perhaps(!count.is_zero()));
        }
        Some(row)
    }

    pub(super) fn begin_many(&mut self, table: TableId, parent: Row, count: Bounds) {
        match count.high.cut().0 {
            most if most <= self.left_to_follow => {
                self.left_to_follow -= most;
                (1..=most).for_each(|nth| _ = self.begin(table, parent, Bounds::from(nth).is_at_most(count)));
            }
            _ => self.raise(Slot::Crowded(table), Row::TOP, Truth::Maybe),
        }
    }

    /// Ends an instance in some cases, and takes it from its pool.
    pub(super) fn end(&mut self, row: Row, ends: Truth) {
        let count = Bounds::from(ends & self.is_own_life(row));
        if !count.is_zero() {
            self.set_truth(Slot::Alive, row, self.holds(Slot::Alive, row) & !ends);
            self.change(Slot::Amount(pool_of(self.model, row.table)), self.parent(row), |cell| {
                (cell.now, cell.taken) = (cell.now - count, cell.taken + count);
            });
        }
    }

    /// The caller takes them from their pool.
    pub(super) fn end_oldest(&mut self, table: TableId, parent: Row, count: Bounds) {
        let (mut copies, mut older) = (self.copies(parent, table), Bounds::from(0));
        while older.compare(Binary::Less, count).is_possible()
            && let Some((row, is_alive)) = self.next_copy(&mut copies)
        {
            // Those that are not followed may be older than a newborn that is.
            let is_in_line = !Truth::perhaps(copies.is_partial && self.is_newborn(row));
            let ends = older.compare(Binary::Less, count) & is_in_line;
            self.set_truth(Slot::Alive, row, self.holds(Slot::Alive, row) & !ends);
            older = older + is_alive.into();
        }
    }

    /// Whether a pool is the `self` of its instance.
    pub(super) fn is_self(&self, (node, row): (NodeId, Row)) -> bool {
        row != Row::TOP && self.model.graph.tables[row.table].self_pool == Some(node)
    }

    /// Whether the `self` of an instance is at its `min` or below.
    pub(super) fn is_spent(&self, (node, row): (NodeId, Row)) -> Truth {
        self.get(Slot::Amount(node), row).is_at_most(self.min(node))
    }
}
