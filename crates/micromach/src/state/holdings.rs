//! Notes for the totals what instances begin with, and what they hold when they end.

use std::ops::Range;

use super::{Row, State};
use crate::compile::{Compiled, Holding};
use crate::graph::TableId;
use crate::number::Unary;

impl State {
    /// The cells of the top level that change as a member comes or goes with its instance, and their new values.
    pub(crate) fn with_holding(
        &self,
        model: &Compiled,
        holding: &Holding,
        row: Row,
        has_begun: bool,
    ) -> [(usize, i64); 2] {
        let (page, amount) =
            (&model.layout.books.pages[holding.meter], self.number_in(model, holding.pool, row));
        // To begin with a debt is to spend.
        let column = holding.columns[usize::from(amount.sign().is_gt() != has_begun)];
        let before = [column, column + 1].map(|column| self.cell(Row::TOP, column));
        let [low, high] = page.sum(before, page.words(amount.unary(Unary::Abs)));
        [(column, low), (column + 1, high)]
    }

    /// Notes the members of instances that have just begun, or are about to end.
    #[inline]
    pub(crate) fn note_holdings(
        &mut self,
        model: &Compiled,
        table: TableId,
        rows: Range<u32>,
        has_begun: bool,
    ) {
        for holding in model.layout.books.holdings_of(&model.graph, table) {
            for index in rows.clone() {
                for (column, word) in self.with_holding(model, holding, Row { table, index }, has_begun) {
                    self.keep_cell(Row::TOP, column);
                    *self.cell_mut(Row::TOP, column) = word;
                }
            }
        }
    }
}
