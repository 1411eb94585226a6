//! Moves of any shape.

use super::machine::Machine;
use super::registers::Registers;
use crate::graph::{NodeId, TableId};
use crate::ir::{End, Leg, Move, ValueId};
use crate::number::Faults;
use crate::state::Row;

/// The most that a flow carries at once.
pub(super) const MOST: u64 = i64::MAX as u64;

/// How far `high` lies above `low`, up to the most that a flow carries.
#[inline(always)]
pub(super) fn gap(high: i64, low: i64) -> u64 {
    // A call keeps the compiler from working out both cases every time.
    #[cold]
    #[inline(never)]
    fn unusual(high: i64, low: i64) -> u64 {
        high.saturating_sub(low).max(0) as u64
    }
    match high.checked_sub(low) {
        Some(gap @ 0..) => gap as u64,
        _ => unusual(high, low),
    }
}

/// Why a flow cannot carry all that it wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shortage {
    Supply,
    Max,
    /// The budget cannot pay for the target's instances.
    Budget,
    /// The target has no `max`, and is full all the same.
    Unbounded,
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn takeable(&mut self, registers: &Registers<'_>, origin: &Option<End>, row: Row) -> u64 {
        let Some(origin) = origin else { return MOST };
        if origin.is_real {
            return self.figures(registers, origin, row).whole_supply();
        }
        self.noted_gap(self.get(registers, origin.amount, row), self.get(registers, origin.limit, row))
    }

    #[inline(always)]
    fn noted_gap(&mut self, high: i64, low: i64) -> u64 {
        let gap = gap(high, low);
        // An empty pool's room is the most without being cut to that, and so lies on the line of the amounts above.
        self.note(i64::from(gap == 0) - i64::from(gap == MOST && high.checked_sub(low).is_none()));
        gap
    }

    /// The room below a target's `max`, and in the budget.
    #[inline(always)]
    pub(super) fn rooms(&mut self, registers: &Registers<'_>, target: &End, row: Row) -> (u64, u64) {
        if target.is_real {
            return (self.figures(registers, target, row).whole_room(), MOST);
        }
        let below_max =
            self.noted_gap(self.get(registers, target.limit, row), self.get(registers, target.amount, row));
        let in_budget = match target.budget {
            ValueId::ZERO => MOST,
            budget => registers[budget] as u64 / self.cost(target, true),
        };
        (below_max, in_budget)
    }

    /// What an instance of a pool takes from the budget when it begins, or gives back when it ends.
    fn cost(&self, end: &End, begins: bool) -> u64 {
        let model = self.context.model;
        let layout = &model.layout.tables[model.graph.nodes[end.node].instances.unwrap_or(TableId::TOP)];
        if begins { layout.birth_cost } else { layout.row_cost }
    }

    /// How much of `wanted` fits in a target, and why no more.
    #[inline(always)]
    pub(super) fn fit(
        &mut self,
        registers: &Registers<'_>,
        target: &Option<End>,
        row: Row,
        wanted: u64,
    ) -> (u64, Option<Shortage>) {
        let Some(target) = target else { return (self.least(wanted, MOST), None) };
        let (below_max, in_budget) = self.rooms(registers, target, row);
        let within_max = self.least(wanted, below_max);
        let shortage = match self.least(within_max, in_budget) {
            amount if amount < within_max => Some(Shortage::Budget),
            amount if amount == wanted => None,
            _ => Some(if target.is_unbounded { Shortage::Unbounded } else { Shortage::Max }),
        };
        (within_max.min(in_budget), shortage)
    }

    /// Only a target's own `max` may cut a flow short in silence.
    #[inline(always)]
    pub(super) fn report_shortage(
        &mut self,
        registers: &Registers<'_>,
        leg: &Leg,
        row: Row,
        shortage: Option<Shortage>,
    ) {
        match (shortage, &leg.target) {
            (Some(Shortage::Budget), Some(target)) => self.fault(Faults::BUDGET, target.node, row),
            (Some(Shortage::Unbounded), Some(target)) => {
                self.fault_if_full(target.node, self.get(registers, target.limit, row), row)
            }
            _ => {}
        }
    }

    /// A node without a `max` has a lower limit only if it is a long delay, and the budget has run out.
    #[cold]
    pub(super) fn fault_if_full(&mut self, node: NodeId, limit: i64, row: Row) {
        self.fault(if limit == i64::MAX { Faults::OVERFLOW } else { Faults::BUDGET }, node, row);
    }

    /// Why a leg cannot carry its whole rate, if it cannot.
    #[inline(always)]
    pub(super) fn shortage(
        &mut self,
        registers: &Registers<'_>,
        leg: &Leg,
        row: Row,
        rate: u64,
    ) -> Option<Shortage> {
        if leg.is_real {
            return self.real_shortage(registers, leg, row);
        }
        let supply = self.takeable(registers, &leg.origin, row);
        if self.least(rate, supply) < rate {
            Some(Shortage::Supply)
        } else {
            self.fit(registers, &leg.target, row, rate).1
        }
    }

    /// The negative of an amount takes it back. It leaves the figures of real pools alone.
    #[inline(always)]
    pub(super) fn carry(&mut self, registers: &mut Registers<'_>, leg: &Leg, row: Row, amount: u64) {
        if let Some(origin) = leg.origin.as_ref().filter(|end| !end.is_real) {
            self.take(registers, origin, row, amount);
        }
        if let Some(target) = leg.target.as_ref().filter(|end| !end.is_real) {
            self.give(registers, target, row, amount);
        }
    }

    /// Carries a leg's whole rate, of which `rate` is the first word.
    #[inline(always)]
    pub(super) fn carry_rate(&mut self, registers: &mut Registers<'_>, leg: &Leg, row: Row, rate: u64) {
        self.carry(registers, leg, row, rate);
        if leg.has_figures() {
            self.move_figures(registers, leg, row, None);
        }
    }

    #[inline(always)]
    pub(super) fn take(&mut self, registers: &mut Registers<'_>, origin: &End, row: Row, amount: u64) {
        self.add(registers, origin.amount, row, amount.wrapping_neg());
        if origin.budget != ValueId::ZERO {
            self.add(registers, origin.budget, row, amount.wrapping_mul(self.cost(origin, false)));
        }
    }

    #[inline(always)]
    pub(super) fn give(&mut self, registers: &mut Registers<'_>, target: &End, row: Row, amount: u64) {
        self.add(registers, target.amount, row, amount);
        self.add(registers, target.raised, row, amount);
        if target.budget != ValueId::ZERO {
            self.add(
                registers,
                target.budget,
                row,
                amount.wrapping_mul(self.cost(target, true)).wrapping_neg(),
            );
        }
    }

    /// Calls `visit` for each copy of each leg in `row`, in the `ordered` order, for as long as it gives true.
    #[inline(always)]
    pub(super) fn each_copy(
        &mut self,
        legs: &[Leg],
        row: Row,
        visit: &mut impl FnMut(&mut Self, usize, Row) -> bool,
    ) -> bool {
        match legs.iter().all(|leg| leg.table == row.table) {
            true => (0..legs.len()).all(|index| visit(self, index, row)),
            false => self.each_deep_copy(legs, 0, row, visit),
        }
    }

    /// The copies of one written edge go together, by instance.
    #[inline(never)]
    fn each_deep_copy(
        &mut self,
        legs: &[Leg],
        first: usize,
        row: Row,
        visit: &mut impl FnMut(&mut Self, usize, Row) -> bool,
    ) -> bool {
        let graph = &self.context.model.graph;
        let next_table = |leg: &Leg| {
            let mut outward =
                std::iter::successors(Some(leg.table), |&table| Some(graph.tables[table].parent));
            outward
                .find(|&table| table == row.table || graph.tables[table].parent == row.table)
                .unwrap_or(leg.table)
        };
        let (key, mut index) = (|leg: &Leg| (graph.flows[leg.flow].place, next_table(leg)), first);
        if self.context.trace.is_some() {
            self.spoil();
            return false;
        }
        legs.chunk_by(|first, second| key(first) == key(second)).all(|run| {
            let (start, table) = (index, next_table(&run[0]));
            index += run.len();
            // A firing passes over the other rows of its instance's table, and nothing moves in those.
            let is_around_focus = graph.common_table(table, self.focus.table) == table;
            let outer = if is_around_focus { self.context.state.around(self.focus, table) } else { row };
            let mut rows = self.context.state.inside(outer, table);
            match run.iter().all(|leg| leg.table == table) {
                true => rows.all(|row| (start..index).all(|index| visit(self, index, row))),
                false => rows.all(|row| self.each_deep_copy(run, start, row, visit)),
            }
        })
    }

    /// Carries each leg's whole rate until one cannot. Gives how many copies could, and the one that could not.
    #[inline(always)]
    pub(super) fn carry_while_met(
        &mut self,
        registers: &mut Registers<'_>,
        legs: &[Leg],
        row: Row,
    ) -> (usize, Option<(usize, Row, Shortage)>) {
        let (mut count, mut stop) = (0, None);
        self.each_copy(legs, row, &mut |machine, index, row| {
            let (leg, rate) = (&legs[index], machine.get(registers, legs[index].rate, row) as u64);
            stop = machine.shortage(registers, leg, row, rate).map(|shortage| (index, row, shortage));
            if stop.is_none() {
                machine.carry_rate(registers, leg, row, rate);
                count += 1;
            }
            stop.is_none()
        });
        (count, stop)
    }

    /// Takes back what the first `count` copies carried.
    #[inline(always)]
    pub(super) fn take_back(
        &mut self,
        registers: &mut Registers<'_>,
        legs: &[Leg],
        row: Row,
        mut count: usize,
    ) {
        let is_needed = count > 0;
        let mut undo = |machine: &mut Self, index: usize, row| {
            machine.carry(
                registers,
                &legs[index],
                row,
                (machine.get(registers, legs[index].rate, row) as u64).wrapping_neg(),
            );
            count -= 1;
            count > 0
        };
        if is_needed {
            self.each_copy(legs, row, &mut undo);
            if !self.memory.saved_figures.is_empty() {
                self.restore_figures(registers);
            }
        }
    }

    /// Makes a move in one of its rows.
    pub(super) fn make(&mut self, registers: &mut Registers<'_>, it: &Move, row: Row) {
        let full = it.full.iter().find(|it| self.get(registers, it.0, row) != 0).map(|&(_, node)| node);
        let outcome = match self.get(registers, it.go, row) {
            0 => [0, 0],
            _ if it.is_all => [-i64::from(self.make_all(registers, it, row, full)), 0],
            _ if it.legs[0].is_real => self.make_any_real(registers, it, row).to_words(),
            _ => [self.make_any(registers, it, row, full) as i64, 0],
        };
        self.memory.saved_figures.clear();
        self.conclude(registers, it, row, outcome);
    }

    /// Gives a move its result. Only that of a real flow has a second word.
    #[inline(always)]
    pub(super) fn conclude(&mut self, registers: &mut Registers<'_>, it: &Move, row: Row, outcome: [i64; 2]) {
        self.set(registers, it.out, row, outcome[0]);
        if let Some(scale) = it.out_scale() {
            self.set(registers, scale, row, outcome[1]);
        }
    }

    #[inline(always)]
    fn make_any(&mut self, registers: &mut Registers<'_>, it: &Move, row: Row, full: Option<NodeId>) -> u64 {
        let (leg, rate) = (&it.legs[0], self.get(registers, it.legs[0].rate, row) as u64);
        let supply = self.takeable(registers, &leg.origin, row);
        let wanted = self.least(rate, supply);
        let (amount, shortage) = self.fit(registers, &leg.target, row, wanted);
        // Its rate was cut to the room in that target, which counts if there was more to take.
        if let Some(node) = full.filter(|_| self.least(supply, rate) < supply) {
            self.fault(Faults::OVERFLOW, node, row);
        }
        if !it.is_dry {
            self.report_shortage(registers, leg, row, shortage);
            self.carry(registers, leg, row, amount);
            if leg.has_figures() {
                self.move_figures(registers, leg, row, Some(amount.into()));
            }
        }
        amount
    }

    #[inline(always)]
    fn make_all(&mut self, registers: &mut Registers<'_>, it: &Move, row: Row, full: Option<NodeId>) -> bool {
        let (count, stop) = self.carry_while_met(registers, &it.legs, row);
        if stop.is_some() || full.is_some() || it.is_dry {
            self.take_back(registers, &it.legs, row, count);
        }
        match (stop, full) {
            (Some(_), _) if it.is_dry => {}
            (Some((index, at, shortage)), _)
                if shortage == Shortage::Budget
                    || (shortage == Shortage::Unbounded
                        && self.could_go_on(registers, &it.legs, row, count + 1)) =>
            {
                self.report_shortage(registers, &it.legs[index], at, Some(shortage));
            }
            (None, Some(node)) => self.fault(Faults::OVERFLOW, node, row),
            _ => {}
        }
        stop.is_none() && full.is_none()
    }

    /// A full target without a `max` is reported only if no copy after the first `skipped` would fail otherwise.
    #[cold]
    fn could_go_on(&mut self, registers: &Registers<'_>, legs: &[Leg], row: Row, skipped: usize) -> bool {
        let mut seen = 0;
        self.each_copy(legs, row, &mut |machine, index, row| {
            seen += 1;
            let rate = machine.get(registers, legs[index].rate, row) as u64;
            seen <= skipped
                || matches!(
                    machine.shortage(registers, &legs[index], row, rate),
                    None | Some(Shortage::Unbounded)
                )
        })
    }
}
