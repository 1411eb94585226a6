//! The commands that change amounts: flows and `set`.

use super::journal::{Entry, Told};
use super::{Formulas, Outcome, Runner, Stop};
use crate::compile::{BATCH_COST, is_long_delay};
use crate::eval::Asking;
use crate::graph::{ExprId, LocalId, NodeId, Path};
use crate::number::{Faults, Figures, Real, Shortfall, Value};
use crate::reference::Change;
use crate::refusal::Reason;
use crate::state::Row;

/// The most that a flow carries at once.
const MOST: u64 = i64::MAX as u64;

/// A pool or delay in one row.
type End = (NodeId, Row);

impl<F: Formulas> Runner<'_, F> {
    #[inline(never)]
    pub(super) fn flow(
        &mut self,
        ends: [Option<&Path>; 2],
        rate: ExprId,
        is_any: bool,
        label: Option<LocalId>,
    ) -> Outcome {
        let mut follow = |path: Option<&Path>| path.map(|path| self.follow(path)).transpose();
        let (origin, target) = (follow(ends[0])?, follow(ends[1])?);
        let is_real = |end: Option<End>| end.map(|(node, _)| self.model.graph.nodes[node].is_real());
        let amount: Value = match (is_real(origin), is_real(target)) {
            (Some(true), Some(true) | None) | (None, Some(true)) => {
                self.real_flow(origin, target, rate, is_any)?.into()
            }
            _ => {
                self.formulas.lose_track();
                let rate = self.cut(rate, self.progress.action.1)?;
                (self.whole_flow(origin, target, rate, is_any)? as i64).into()
            }
        };
        if let Some(label) = label {
            self.eval.locals.set(label, amount);
        }
        if self.observer.is_some() && amount.is_true() {
            self.tell(Told::Moved(origin, target, amount));
        }
        Ok(())
    }

    /// `rate` is the whole part, and whether the number is above 0.
    #[inline(never)]
    pub(crate) fn whole_flow(
        &mut self,
        origin: Option<End>,
        target: Option<End>,
        (whole, is_positive): (i128, bool),
        is_any: bool,
    ) -> Outcome<u64> {
        let mut amount =
            whole.clamp((is_positive && origin.is_some() && !is_any).into(), u64::MAX.into()) as u64;
        if amount > MOST {
            self.report_at(Faults::OVERFLOW, self.progress.action);
        }
        let max = target.map(|target| self.max(target)).transpose()?.unwrap_or(i64::MAX);
        let real_max = target.map(|target| self.real_max(target)).transpose()?.flatten();
        self.formulas.checks(
            [origin, target],
            (amount.min(MOST) as i64).into(),
            (max, real_max),
            is_any,
            self.state,
        );
        let supply = origin.map_or(MOST, |origin| self.supply(origin));
        if amount > supply && !is_any {
            return Err(match origin {
                Some(origin) => self.refuse_whole(Reason::Lacking, origin, None, amount, supply),
                None => self.refuse_at(
                    Reason::NoRoom,
                    target.unwrap_or(self.progress.action),
                    Shortfall::OUT_OF_RANGE,
                ),
            });
        }
        amount = amount.min(supply);
        if let Some(target) = target.filter(|_| amount > 0) {
            // What leaves a pool makes room in it.
            let freed = if origin == Some(target) { amount } else { 0 };
            let fitting = match self.model.graph.nodes[target.0].is_real() {
                true => amount.min(self.figures(target, real_max).whole_room().saturating_add(freed)),
                false => self.fit(target, max, freed, amount),
            };
            if fitting < amount {
                self.tell_of_no_room(target.0);
                if !is_any {
                    return Err(self.refuse_whole(Reason::NoRoom, target, real_max, amount, fitting));
                }
            }
            amount = if fitting < freed { 0 } else { fitting };
        }
        if amount == 0 {
            return Ok(0);
        }
        if let Some(pool) = target.filter(|&(node, _)| self.model.graph.nodes[node].instances.is_some()) {
            self.memory.firsts.clear();
            self.work_out_firsts(pool)?;
        }
        origin.map(|origin| self.take(origin, amount)).transpose()?;
        target.map(|target| self.give(target, amount, real_max)).transpose()?;
        Ok(amount)
    }

    /// The greatest amount of a node that is not real.
    #[inline(always)]
    pub(super) fn max(&mut self, (node, row): End) -> Outcome<i64> {
        let node = &self.model.graph.nodes[node];
        node.max.filter(|_| !node.is_real()).map_or(Ok(i64::MAX), |max| self.whole(max, row))
    }

    #[inline(always)]
    fn real_max(&mut self, (node, row): End) -> Outcome<Option<Real>> {
        let node = &self.model.graph.nodes[node];
        node.max.filter(|_| node.is_real()).map(|max| self.real(max, row)).transpose()
    }

    #[inline(always)]
    fn supply(&self, end @ (node, row): End) -> u64 {
        match self.model.graph.nodes[node].is_real() {
            true => self.figures(end, None).whole_supply(),
            false => self.state.takeable(self.model, node, row).min(MOST),
        }
    }

    /// How much of `wanted` fits in a node from which `freed` leaves. Only its own `max` may cut that short in silence.
    #[inline(always)]
    pub(super) fn fit(&mut self, end @ (id, row): End, max: i64, freed: u64, wanted: u64) -> u64 {
        let model = self.model;
        let amount = self.state.amount(model, id, row).saturating_sub_unsigned(freed);
        let (node, below_max) = (&model.graph.nodes[id], wanted.min(max.max(amount).abs_diff(amount)));
        let in_budget = match node.instances {
            Some(table) => self.state.budget_left(model) / model.layout.tables[table].birth_cost,
            None if is_long_delay(node) && self.state.budget_left(model) < BATCH_COST => 0,
            None => MOST,
        };
        if in_budget < below_max {
            self.report_at(Faults::BUDGET, end);
        } else if below_max < wanted && node.max.is_none() {
            self.report_at(Faults::OVERFLOW, end);
        }
        below_max.min(in_budget)
    }

    #[inline(always)]
    fn take(&mut self, end @ (id, row): End, amount: u64) -> Outcome {
        let node = &self.model.graph.nodes[id];
        match node.instances {
            Some(table) => self.end_oldest(table, row, amount)?,
            None if node.is_real() => self.take_real(end, amount.into(), amount.into())?,
            None => self.add(row, self.model.layout.nodes[id].amount, -(amount as i64))?,
        }
        self.note_lowered(end)
    }

    #[inline(always)]
    fn note_lowered(&mut self, (node, row): End) -> Outcome {
        let is_self = row != Row::TOP && self.model.graph.tables[row.table].self_pool == Some(node);
        if is_self { self.note(Entry::Lowered(row)) } else { Ok(()) }
    }

    #[inline(always)]
    fn give(&mut self, end @ (id, row): End, amount: u64, real_max: Option<Real>) -> Outcome {
        let (node, columns) = (&self.model.graph.nodes[id], self.model.layout.nodes[id]);
        match node.instances {
            Some(table) => self.begin_many(table, row, amount as i64, 0),
            None if node.is_real() => self.give_real(end, amount.into(), amount.into(), real_max),
            None => {
                if node.by > 1 {
                    self.note(Entry::Entered(id, row, amount as i64))?;
                }
                // Between steps, what enters a delay `by` 1 is ripe at once, as the next step could take it.
                if node.by > 1 || (columns.holds_back && self.asking == Asking::Step) {
                    self.add(row, columns.unripe(), amount as i64)?;
                }
                self.add(row, columns.amount, amount as i64)
            }
        }
    }

    /// Refuses a flow of whole numbers, for which `there` is too little. At a real pool the fraction counts too.
    #[inline(always)]
    fn refuse_whole(&mut self, reason: Reason, end: End, max: Option<Real>, wanted: u64, there: u64) -> Stop {
        let shortfall = if wanted > MOST {
            Shortfall::OUT_OF_RANGE
        } else if self.progress.is_fired && self.model.graph.nodes[end.0].is_real() {
            let figures = self.figures(end, max);
            let figure = if reason == Reason::Lacking { Some(figures.can_take()) } else { figures.room() };
            Shortfall::of_real(wanted.into(), figure.unwrap_or(there.into()))
        } else {
            Shortfall::Whole((wanted - there) as i64)
        };
        self.refuse_at(reason, end, shortfall)
    }

    #[inline(always)]
    fn figures(&self, (node, row): End, max: Option<Real>) -> Figures {
        let min = self.model.graph.nodes[node].real_min.unwrap_or_default();
        Figures::new(self.state.real(self.model, node, row), min, max)
    }

    #[inline(always)]
    fn real_flow(
        &mut self,
        origin: Option<End>,
        target: Option<End>,
        rate: ExprId,
        is_any: bool,
    ) -> Outcome<Real> {
        let rate = self.real(rate, self.progress.action.1)?.at_least_zero();
        let max = target.map(|target| self.real_max(target)).transpose()?.flatten();
        self.formulas.checks([origin, target], rate.into(), (i64::MAX, max), is_any, self.state);
        let mut amount = rate;
        if let Some(origin) = origin {
            let figures = self.figures(origin, None);
            amount = figures.supply_for(rate);
            if amount != rate && !is_any {
                match self.model.graph.nodes[origin.0].real_min.filter(|min| min.sign().is_ne()) {
                    Some(_) => self.formulas.lose_track(),
                    None => self.formulas.lacks(
                        (origin.1, self.model.layout.nodes[origin.0].amount),
                        rate,
                        self.state,
                    ),
                }
                let shortfall = if self.progress.is_fired {
                    Shortfall::of_real(rate, figures.can_take())
                } else {
                    Shortfall::NONE
                };
                return Err(self.refuse_at(Reason::Lacking, origin, shortfall));
            }
        }
        match origin.filter(|_| target.is_none() && !is_any) {
            Some((pool, row)) => self.formulas.pays((row, self.model.layout.nodes[pool].amount)),
            None => self.formulas.lose_track(),
        }
        if let Some(target) = target.filter(|_| max.is_some()) {
            let mut figures = self.figures(target, max);
            if origin == Some(target) {
                figures.take(amount, rate);
            }
            let fitting = figures.room_for(amount);
            if fitting != amount {
                self.tell_of_no_room(target.0);
                if !is_any {
                    return Err(self.refuse_at(Reason::NoRoom, target, Shortfall::of_real(rate, fitting)));
                }
            }
            amount = if fitting != amount && origin == Some(target) { Real::default() } else { fitting };
        }
        if amount.sign().is_gt() {
            origin
                .map(|origin| self.take_real(origin, amount, rate).and_then(|()| self.note_lowered(origin)))
                .transpose()?;
            target.map(|target| self.give_real(target, amount, rate, max)).transpose()?;
        }
        Ok(amount)
    }

    fn take_real(&mut self, end @ (node, row): End, amount: Real, rate: Real) -> Outcome {
        let (mut figures, min) =
            (self.figures(end, None), self.model.graph.nodes[node].real_min.unwrap_or_default());
        figures.take(amount, rate);
        self.formulas.adds(end, Real::default().minus(amount));
        self.write_real(node, row, figures.drained(self.state.real(self.model, node, row).minus(amount), min))
    }

    fn give_real(&mut self, end @ (node, row): End, amount: Real, rate: Real, max: Option<Real>) -> Outcome {
        let mut figures = self.figures(end, max);
        figures.give(amount, rate);
        self.formulas.adds(end, amount);
        self.write_real(node, row, figures.filled(self.state.real(self.model, node, row).plus(amount), max))
    }

    #[inline(never)]
    pub(super) fn set(&mut self, path: &Path, value: ExprId) -> Outcome {
        let (end @ (id, row), own_row) = (self.follow(path)?, self.progress.action.1);
        let node = &self.model.graph.nodes[id];
        self.formulas.sets(end, value);
        let is_lowered = if let Some(min) = node.real_min {
            let (amount, max, old) =
                (self.real(value, own_row)?, self.real_max(end)?, self.state.real(self.model, id, row));
            if amount.compare(min).is_lt() || max.is_some_and(|max| amount.compare(max).is_gt()) {
                if amount.compare(min).is_ge() {
                    self.tell_of_no_room(id);
                }
                return Err(self.refuse_at(Reason::OutOfBounds, end, Shortfall::NONE));
            }
            // An amount that equals a bound may still lie a little beyond it.
            let amount = max.filter(|&max| amount.order(max).is_gt()).unwrap_or(amount);
            self.write_real(id, row, if amount.order(min).is_lt() { min } else { amount })?;
            self.tell_change(end, old.into());
            amount.order(old).is_lt()
        } else {
            let (amount, max, old) =
                (self.whole(value, own_row)?, self.max(end)?, self.state.amount(self.model, id, row));
            self.formulas.fits(end, amount, max, self.state);
            if amount < node.min || amount > max {
                if amount > max {
                    self.tell_of_no_room(id);
                }
                return Err(self.refuse_at(Reason::OutOfBounds, end, Shortfall::NONE));
            }
            self.write(row, self.model.layout.nodes[id].amount, amount)?;
            self.tell_change(end, old.into());
            amount < old
        };
        if self.observer.is_some() {
            self.tell(Told::Changed(Change::Set(id, row, self.state.number_in(self.model, id, row))));
        }
        if is_lowered { self.note_lowered(end) } else { Ok(()) }
    }
}
