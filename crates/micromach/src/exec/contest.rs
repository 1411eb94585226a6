//! A contest of any shape: its moves are listed, sorted and made one by one.

use std::cmp::Ordering;

use super::machine::Machine;
use super::registers::Registers;
use crate::ir::{Contest, InstId, Lot, Move};
use crate::reference::{Mover, by_place};
use crate::state::Row;

/// One copy of a move. Entries sort by their lots as numbers, and only those with the same lot need more.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub lot: u32,
    pub place: u32,
    pub row: u32,
}

impl Machine<'_, '_> {
    pub(super) fn hold(&mut self, registers: &mut Registers<'_>, inst: InstId, contest: &Contest) {
        if let [only] = &contest.moves[..]
            && only.table == self.row.table
        {
            return self.make(registers, only, self.row);
        }
        if let Some(lottery) = self.routine.lotteries.get(&inst)
            && self.hold_lottery(registers, contest, lottery)
        {
            return;
        }
        self.memory.entries.clear();
        for (it, place) in contest.moves.iter().zip(0..) {
            // The rows that a firing passes over have no wishes.
            let common = self.context.model.graph.common_table(it.table, self.focus.table);
            let outer = if common > self.row.table {
                self.context.state.around(self.focus, common)
            } else {
                self.row
            };
            if self.context.trace.is_some() && outer.table != it.table {
                self.spoil();
                continue;
            }
            for row in self.context.state.inside(outer, it.table) {
                self.enter(registers, it, place, row);
            }
        }
        self.make_entries(registers, contest);
    }

    /// Lists a copy of a move, or gives it its result if it is not made.
    #[inline(always)]
    pub(super) fn enter(&mut self, registers: &mut Registers<'_>, it: &Move, place: u32, row: Row) {
        let wants_nothing =
            !it.is_all && it.full.is_empty() && self.get(registers, it.legs[0].rate, row) == 0;
        let stays_out = wants_nothing || self.get(registers, it.go, row) == 0;
        self.note(stays_out.into());
        if stays_out {
            return self.conclude(registers, it, row, [0, 0]);
        }
        self.memory.entries.push(Entry { lot: 0, place, row: row.index });
    }

    pub(super) fn make_entries(&mut self, registers: &mut Registers<'_>, contest: &Contest) {
        let mut entries = std::mem::take(&mut self.memory.entries);
        let of = |entry: &Entry| {
            (
                &contest.moves[entry.place as usize],
                Row { table: contest.moves[entry.place as usize].table, index: entry.row },
            )
        };
        if contest.is_by_lot && entries.len() > 1 {
            for entry in &mut entries {
                let (it, row) = of(entry);
                entry.lot = self.lot(it.order.lot, row);
            }
        }
        entries.sort_unstable_by_key(|entry| entry.lot);
        for tied in entries.chunk_by_mut(|first, second| first.lot == second.lot) {
            if tied.len() > 1 {
                tied.sort_unstable_by(|first, second| self.order_of_tied(contest, of(first), of(second)));
            }
            for (it, row) in tied.iter().map(of) {
                self.make(registers, it, row);
            }
        }
        self.memory.entries = entries;
    }

    /// Turns go in the `ordered` order, and the flows of one turn by their own lots and then in that order.
    fn order_of_tied(&mut self, contest: &Contest, first: (&Move, Row), second: (&Move, Row)) -> Ordering {
        if std::ptr::eq(first.0, second.0) {
            return first.1.cmp(&second.1);
        }
        let (model, state) = (self.context.model, &*self.context.state);
        let turn = |(it, row): (&Move, Row)| (it.order.mover, state.around(row, it.order.lot.table));
        let flow = |(it, row): (&Move, Row)| (Mover::Flow(it.legs[0].flow), row);
        let (of_turns, of_flows) = (
            by_place(model, state, turn(first), turn(second)),
            by_place(model, state, flow(first), flow(second)),
        );
        let mut lot = |(it, row): (&Move, Row)| {
            it.order
                .within
                .filter(|_| contest.is_by_lot)
                .map(|key| self.lot(Lot { key, ..it.order.lot }, row))
        };
        of_turns.then_with(|| lot(first).cmp(&lot(second))).then(of_flows)
    }
}
