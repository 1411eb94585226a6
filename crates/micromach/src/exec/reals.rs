//! Real pools: their running figures in the turns, and their new amounts after the gates.
//!
//! Rounding is not linear, so whatever moves a real amount spoils a trace.

use super::machine::Machine;
use super::moves::Shortage;
use super::registers::Registers;
use crate::eval::Rate;
use crate::ir::{End, Leg, Move, RealPool, Recount, ValueId, Words, figure_words};
use crate::number::{Figures, Real};
use crate::state::Row;

/// The figures at one end as they were before the move at hand, as subtraction would not bring them back.
#[derive(Clone, Copy, Debug)]
pub(super) struct SavedFigures {
    first: ValueId,
    row: Row,
    figures: Figures,
}

#[inline(always)]
fn real(registers: &Registers<'_>, words: Words) -> Real {
    Real::from_words(words.map(|word| registers[word]))
}

impl Machine<'_, '_> {
    /// The `min` and the `max`.
    #[inline(always)]
    fn real_bounds(&self, registers: &Registers<'_>, pool: &RealPool) -> (Real, Option<Real>) {
        let node = &self.context.model.graph.nodes[pool.node];
        (node.real_min.unwrap_or_default(), node.max.map(|_| real(registers, pool.max)))
    }

    pub(super) fn start_figures(&mut self, registers: &mut Registers<'_>, pool: &RealPool) {
        let (min, max) = self.real_bounds(registers, pool);
        let figures = Figures::new(real(registers, pool.amount), min, max);
        self.set_figures(registers, pool.figures, self.row, figures);
    }

    #[inline(never)]
    pub(super) fn figures(&mut self, registers: &Registers<'_>, end: &End, row: Row) -> Figures {
        self.spoil();
        let words = figure_words(end.amount).map(|word| self.get(registers, word, row));
        Figures::from_words(words, self.context.model.graph.nodes[end.node].max.is_some())
    }

    fn set_figures(&mut self, registers: &mut Registers<'_>, first: ValueId, row: Row, figures: Figures) {
        for (variable, word) in figure_words(first).into_iter().zip(figures.to_words()) {
            self.set(registers, variable, row, word);
        }
    }

    #[inline(always)]
    pub(super) fn rate_of(&self, registers: &Registers<'_>, leg: &Leg, row: Row) -> Rate {
        Rate {
            amount: self.get(registers, leg.rate, row) as u64,
            remainder: self.get(registers, leg.scale, row),
        }
    }

    /// A real flow's rate, how much of it can be taken, and how much has room.
    pub(super) fn real_limits(&mut self, registers: &Registers<'_>, leg: &Leg, row: Row) -> [Real; 3] {
        let rate = self.rate_of(registers, leg, row).weight();
        // A trace must tell a rate of 0 from others even where there is no end.
        self.note(rate.sign() as i64);
        let supply = leg.origin.map_or(rate, |end| self.figures(registers, &end, row).supply_for(rate));
        [rate, supply, leg.target.map_or(rate, |end| self.figures(registers, &end, row).room_for(rate))]
    }

    /// Why a real flow cannot carry its whole rate, if it cannot.
    #[inline(never)]
    pub(super) fn real_shortage(
        &mut self,
        registers: &Registers<'_>,
        leg: &Leg,
        row: Row,
    ) -> Option<Shortage> {
        let [rate, supply, room] = self.real_limits(registers, leg, row);
        if supply != rate { Some(Shortage::Supply) } else { (room != rate).then_some(Shortage::Max) }
    }

    /// Changes the figures at a leg's real ends. It carries its whole rate unless an `amount` is given.
    #[inline(never)]
    pub(super) fn move_figures(
        &mut self,
        registers: &mut Registers<'_>,
        leg: &Leg,
        row: Row,
        amount: Option<Real>,
    ) {
        let rate = self.rate_of(registers, leg, row).to_real(leg.is_real);
        for (end, gives) in leg.ends().filter(|(end, _)| end.is_real) {
            let mut figures = self.figures(registers, end, row);
            self.memory.saved_figures.push(SavedFigures { first: end.amount, row, figures });
            (if gives { Figures::give } else { Figures::take })(&mut figures, amount.unwrap_or(rate), rate);
            self.set_figures(registers, end.amount, row, figures);
        }
    }

    /// Takes back what the move at hand has done to figures.
    #[inline(never)]
    pub(super) fn restore_figures(&mut self, registers: &mut Registers<'_>) {
        while let Some(SavedFigures { first, row, figures }) = self.memory.saved_figures.pop() {
            self.set_figures(registers, first, row, figures);
        }
    }

    /// Has a real flow of an `any` turn carry what it can.
    #[inline(never)]
    pub(super) fn make_any_real(&mut self, registers: &mut Registers<'_>, it: &Move, row: Row) -> Real {
        let [_, supply, room] = self.real_limits(registers, &it.legs[0], row);
        let amount = supply.least(room);
        self.move_figures(registers, &it.legs[0], row, Some(amount));
        amount
    }

    pub(super) fn recount(&mut self, registers: &mut Registers<'_>, it: &Recount) {
        let (pool, (min, max)) = (&it.pool, self.real_bounds(registers, &it.pool));
        let figures = (pool.figures != ValueId::ZERO).then(|| {
            Figures::from_words(figure_words(pool.figures).map(|word| registers[word]), max.is_some())
        });
        let before = real(registers, pool.amount);
        let rest = self.total(registers, &it.outputs, before, Real::minus);
        let amount = rest.zip(figures).map_or(before, |(rest, figures)| figures.drained(rest, min));
        let amount = match (self.total(registers, &it.inputs, amount, Real::plus), figures) {
            (Some(total), Some(mut figures)) => {
                let from_gates = Real::from(registers[it.from_gates] as u64);
                figures.give(from_gates, from_gates);
                figures.filled(total, max)
            }
            (total, _) => total.unwrap_or(amount),
        };
        [registers[pool.amount[0]], registers[pool.amount[1]]] = amount.to_words();
        if it.is_spent != ValueId::ZERO {
            registers[it.is_spent] = -i64::from(rest.is_some() && amount.compare(min).is_le());
        }
    }

    /// An amount after what some flows have carried, in their order. `None` if they have carried nothing.
    #[inline(always)]
    fn total(
        &mut self,
        registers: &Registers<'_>,
        legs: &[Leg],
        first: Real,
        count: impl Fn(Real, Real) -> Real,
    ) -> Option<Real> {
        let mut total = None;
        self.each_copy(legs, self.row, &mut |machine, index, row| {
            let carried = machine.rate_of(registers, &legs[index], row);
            if carried.amount != 0 {
                total = Some(count(total.unwrap_or(first), carried.to_real(legs[index].is_real)));
                machine.spoil();
            }
            true
        });
        total
    }
}
