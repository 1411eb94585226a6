//! Moves on courses. What one carries must be the same in every lap, or a pulse.
//!
//! Under `fair` the moves of a phase are made in one order. Each must come to the same had it come before its
//! rivals, so then no order would give another state. Otherwise the step is loud.

use super::cause::Hindrance;
use super::course::{Course, Line};
use super::reals::Wanted;
use super::sources::Effect;
use super::tracks::Rivalry;
use super::unit::{Loud, Unit};
use crate::compile::Phase;
use crate::ir::{Arithmetic, Cell, Contest, End, Leg, Move, ValueId, figure_words};
use crate::number::{Faults, Real};
use crate::options::Policy;
use crate::reference::{Mover, by_place};
use crate::state::Row;

/// When a move is taken to come among its rivals.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Luck {
    AsMade,
    Worst,
    Best,
}

/// What a move would do.
#[derive(Clone, Copy, Default)]
struct Plan<'a> {
    /// Whether an `all` turn goes through, or what a flow of an `any` turn carries.
    outcome: Course,
    /// The target that has too little room.
    full: Option<(&'a End, Row)>,
    /// Whether that has no `max`, which is a fault.
    overflows: bool,
}

impl Unit<'_, '_> {
    pub(super) fn hold(&mut self, contest: &Contest, row: Row) -> Result<(), Loud> {
        let (model, moves, mut entries) =
            (self.model, &contest.moves, std::mem::take(&mut self.memory.entries));
        let state = &*self.context.state;
        let copies = moves
            .iter()
            .zip(0..)
            .flat_map(|(it, place)| state.span(row, it.table).map(move |row| (place, row)));
        let of = |&(place, index): &(u32, u32)| {
            (&moves[place as usize], Row { table: moves[place as usize].table, index })
        };
        entries.clear();
        let fits = copies.clone().count() <= entries.capacity();
        entries.extend(copies.take(entries.capacity()));
        if !contest.is_by_lot && moves.len() > 1 {
            let turn = |(it, row): (&Move, Row)| (it.order.mover, state.around(row, it.order.lot.table));
            let flow = |(it, row): (&Move, Row)| (Mover::Flow(it.legs[0].flow), row);
            entries.sort_unstable_by(|first, second| match first.0 == second.0 {
                true => first.1.cmp(&second.1),
                false => by_place(model, state, turn(of(first)), turn(of(second)))
                    .then_with(|| by_place(model, state, flow(of(first)), flow(of(second)))),
            });
        }
        self.cost += super::pace::TASK * entries.len() as u64;
        let result = match fits {
            true => entries.iter().map(of).try_for_each(|(it, row)| self.make(it, row)),
            false => Err(self.loud(Hindrance::Size)),
        };
        self.memory.entries = entries;
        result
    }

    pub(super) fn make(&mut self, it: &Move, row: Row) -> Result<(), Loud> {
        let mut go = self.get(it.go, row);
        if go.now == 0 && go.is_fixed() {
            return self.conclude(it, row, [0.into(); 2]);
        }
        let span = it.legs.first().map(|leg| self.model.graph.flows[leg.flow].span);
        self.horizon.subject =
            super::Cause { hindrance: Hindrance::Shortage, span: span.or(self.horizon.subject.span) };
        self.phase = match it.order.mover {
            Mover::Actor(actor) => self.model.wiring.actors[actor].phase,
            Mover::Flow(_) => Phase::PushAny,
        };
        if it.legs.iter().any(|leg| leg.is_real || leg.has_figures()) {
            go = self.pin(go).into();
            if go.now == 0 {
                return self.conclude(it, row, [0.into(); 2]);
            } else if !it.is_all && it.legs[0].is_real {
                return self.make_any_real(it, row);
            }
        }
        let outer = self.horizon.limit;
        let plan = match it.full.iter().any(|&(full, _)| self.pinned(full, row) != 0) {
            true => Err(self.loud(Hindrance::Event)),
            false if it.is_all => self.plan_all(it, row),
            false => self.plan_any(&it.legs[0], row),
        };
        // A pulse stays free only if the move would be plain whenever it came.
        if let Some(pulse) = go.pulse() {
            let is_plain = plan.is_ok_and(|it| !it.overflows && (it.full.is_none() || !self.is_fair()));
            let is_lasting = self.horizon.laps() == outer.laps
                || self.horizon.laps() >= self.memory.sources.calm(pulse.source, self.period);
            if !is_plain || (go.now == 0 && !is_lasting) {
                go = self.pin(go).into();
            }
            if go.now == 0 && go.is_fixed() {
                self.horizon.limit = outer;
                return self.conclude(it, row, [0.into(); 2]);
            }
        }
        let plan = plan?;
        if let Some((end, row)) = plan.full {
            self.change_rivalry(end, row, |_, it| it.has_lacked_room = true);
        }
        if plan.overflows && !it.is_dry {
            self.report(Faults::OVERFLOW)?;
        }
        let outcome = self.mask(Arithmetic::And, go, plan.outcome);
        if !(it.is_dry || outcome.now == 0 && outcome.is_fixed()) {
            let mut copies = self.copies(&it.legs, row)?;
            while let Some((leg, row)) = copies.next(self.context.state) {
                let amount = if it.is_all { self.get(leg.rate, row) } else { outcome };
                let amount = if it.is_all { self.mask(Arithmetic::And, outcome, amount) } else { amount };
                self.carry(leg, row, amount)?;
            }
        }
        self.conclude(it, row, [outcome, 0.into()])
    }

    fn conclude(&mut self, it: &Move, row: Row, outcome: [Course; 2]) -> Result<(), Loud> {
        self.set(it.out, row, outcome[0]);
        it.out_scale().inspect(|&scale| self.set(scale, row, outcome[1]));
        Ok(())
    }

    fn is_fair(&self) -> bool {
        self.context.state.policy == Policy::Fair
    }

    fn rivalry_place(&self, end: &End, row: Row) -> Option<usize> {
        // Nothing competes for a meter.
        let node = Some(&self.model.graph.nodes[end.node]).filter(|it| !it.is_meter())?;
        let row = self.context.state.around(row, node.table);
        let cell = Cell::Column(self.model.layout.nodes[end.node].amount as u32);
        self.memory.tracks.find(&self.code.parts.numbers, row, cell).map(|track| track as usize)
    }

    fn phase_stamp(&self) -> u64 {
        self.step_tick * 8 + self.phase as u64
    }

    /// What earlier moves of this phase have done at an end, if their order is left to lots.
    #[inline]
    fn rivals(&self, end: &End, row: Row) -> Option<&Rivalry> {
        let place = self.is_fair().then(|| self.rivalry_place(end, row))??;
        Some(&self.memory.tracks.all[place].rivalry).filter(|it| it.phase == self.phase_stamp())
    }

    /// All that those have moved at a real pool.
    pub(super) fn moved_by_rivals(&self, end: &End, row: Row) -> Real {
        self.rivals(end, row).map_or(Real::default(), |it| it.real)
    }

    fn change_rivalry(&mut self, end: &End, row: Row, change: impl FnOnce(&mut Self, &mut Rivalry)) {
        let Some(place) = self.is_fair().then(|| self.rivalry_place(end, row)).flatten() else { return };
        let mut rivalry = self
            .rivals(end, row)
            .copied()
            .unwrap_or(Rivalry { phase: self.phase_stamp(), ..Rivalry::default() });
        change(self, &mut rivalry);
        self.memory.tracks.all[place].rivalry = rivalry;
    }

    /// What can be taken at an end of whole numbers, or its room. It may be below 0.
    #[inline]
    pub(super) fn gap(&mut self, (end, gives): (&End, bool), row: Row, luck: Luck) -> Line {
        let (amount, limit) = (self.get(end.amount, row), self.get(end.limit, row));
        let gap = if gives { limit.above(&amount) } else { amount.above(&limit) };
        match (luck != Luck::AsMade).then(|| self.rivals(end, row)).flatten() {
            Some(it) if luck == Luck::Best => {
                gap.minus(if gives { it.given } else { it.taken }.line().negated())
            }
            Some(it) if gives => gap.minus(it.taken.line()),
            _ => gap,
        }
    }

    /// Whether a gap is enough for an amount, as any is for nothing.
    fn is_enough(&mut self, gap: Line, wanted: Course) -> bool {
        if wanted.now == 0 && (gap.now < 0 || wanted.is_fixed()) {
            self.pin(wanted);
            return true;
        }
        let is_enough = self.covers(gap, wanted);
        if !is_enough {
            self.covers(Line::default(), wanted);
        }
        is_enough
    }

    /// As much of an amount as a gap is enough for.
    pub(super) fn within(&mut self, gap: Line, wanted: Course) -> Course {
        if self.is_enough(gap, wanted) {
            return wanted;
        }
        if gap.now > 0 {
            self.horizon.keep_between(gap, gap.now, gap.now)
        } else {
            _ = self.horizon.keep_sign(gap.less(1))
        }
        (gap.now.max(0) as i64).into()
    }

    /// The rate of a leg of whole numbers, or `None` if it is out of range.
    fn rate(&mut self, leg: &Leg, row: Row) -> Option<Course> {
        let rate = self.get(leg.rate, row);
        let may_be_negative = rate.pulse().is_some_and(|it| it.base.min(it.base + it.gain * it.most) < 0);
        let rate =
            if may_be_negative || rate.now < 0 || leg.has_figures() { self.pin(rate).into() } else { rate };
        Some(rate).filter(|it| it.now >= 0)
    }

    fn plan_any<'l>(&mut self, leg: &'l Leg, row: Row) -> Result<Plan<'l>, Loud> {
        let rate = self.rate(leg, row).unwrap_or(i64::MAX.into());
        let plan = self.carried(leg, row, rate, Luck::AsMade)?;
        if leg.ends().any(|(end, _)| self.rivals(end, row).is_some()) {
            for luck in [Luck::Worst, Luck::Best] {
                let other = self.carried(leg, row, rate, luck)?;
                if other.outcome.now != plan.outcome.now || other.overflows != plan.overflows {
                    return Err(self.loud(Hindrance::Lots));
                }
                let difference = other.outcome.above(&plan.outcome);
                if !difference.noise.is_zero() {
                    [other.outcome, plan.outcome].into_iter().for_each(|it| _ = self.pin(it));
                } else if difference.slope != 0 {
                    self.horizon.close();
                }
            }
        }
        match leg.target {
            Some(end) if end.budget != ValueId::ZERO && self.pin(plan.outcome) > 0 => {
                Err(self.loud(Hindrance::Instances))
            }
            // Only the world empties a meter.
            Some(end) if plan.full.is_some() && self.model.graph.nodes[end.node].is_meter() => {
                Err(self.loud(Hindrance::Size))
            }
            _ => Ok(plan),
        }
    }

    fn carried<'l>(&mut self, leg: &'l Leg, row: Row, rate: Course, luck: Luck) -> Result<Plan<'l>, Loud> {
        let mut plan = Plan { outcome: rate, ..Plan::default() };
        for (end, gives) in leg.ends() {
            let wanted = plan.outcome;
            plan.outcome = if end.is_real {
                let wanted = self.pin(wanted);
                wanted
                    .min(
                        self.real_share((end, gives), row, Wanted::Whole(wanted as u64), false)?.whole as i64,
                    )
                    .into()
            } else {
                let gap = self.gap((end, gives), row, luck);
                self.within(gap, wanted)
            };
            if gives && plan.outcome.now < wanted.now {
                (plan.full, plan.overflows) = (Some((end, row)), end.is_unbounded);
            }
        }
        Ok(plan)
    }

    fn plan_all<'l>(&mut self, it: &'l Move, row: Row) -> Result<Plan<'l>, Loud> {
        self.memory.tick += 1;
        let plan = self.try_all(it, row);
        while let Some((place, course)) = self.memory.undo.pop() {
            self.memory.slots[place as usize].course = course;
        }
        plan
    }

    /// Carries each leg until one cannot, where a later leg might notice.
    fn try_all<'l>(&mut self, it: &'l Move, row: Row) -> Result<Plan<'l>, Loud> {
        let is_plain = !it.is_deep() && it.legs.len() <= 4 && it.has_distinct_ends();
        let (mut copies, mut budget, mut is_lucky) =
            (self.copies(&it.legs, row)?, self.terms.spare_budget, false);
        while let Some((leg, row)) = copies.next(self.context.state) {
            let Some(rate) = (if leg.is_real { Some(0.into()) } else { self.rate(leg, row) }) else {
                return Ok(Plan::default());
            };
            for (end, gives) in leg.ends() {
                let is_met = |unit: &mut Self, luck| {
                    let gap = unit.gap((end, gives), row, luck);
                    unit.is_enough(gap, rate)
                };
                let is_enough = match end.is_real {
                    true => {
                        let wanted = if leg.is_real {
                            Wanted::Real(self.real_rate(leg, row))
                        } else {
                            Wanted::Whole(rate.now as u64)
                        };
                        self.real_share((end, gives), row, wanted, true)?.is_enough
                    }
                    false => is_met(self, Luck::AsMade),
                };
                let has_rivals = !end.is_real && self.rivals(end, row).is_some();
                is_lucky |= is_enough && has_rivals && gives && !is_met(self, Luck::Worst);
                if is_enough {
                    continue;
                } else if has_rivals && is_met(self, Luck::Best) {
                    return Err(self.loud(Hindrance::Lots));
                }
                // The budget's fault comes first if the budget has the less room.
                let overflows = gives && end.is_unbounded;
                if (overflows && (it.legs.len() > 1 || it.is_deep() || is_lucky))
                    || (gives && !self.affords(end, rate, &mut budget))
                {
                    return Err(self.loud(Hindrance::Event));
                }
                return Ok(Plan { outcome: 0.into(), full: gives.then_some((end, row)), overflows });
            }
            if leg.target.is_some_and(|end| !self.affords(&end, rate, &mut budget)) {
                return Err(self.loud(Hindrance::Instances));
            } else if !is_plain {
                self.try_carrying(leg, row, rate)?;
            }
        }
        if is_lucky {
            Err(self.loud(Hindrance::Lots))
        } else {
            Ok(Plan { outcome: (-1).into(), ..Plan::default() })
        }
    }

    /// Takes what so many instances would cost from a budget, unless that is too little.
    fn affords(&mut self, end: &End, count: Course, budget: &mut u64) -> bool {
        let Some(table) = self.model.graph.nodes[end.node].instances else { return true };
        let cost = self.model.layout.tables[table].birth_cost.saturating_mul(self.pin(count) as u64);
        budget.checked_sub(cost).map(|left| *budget = left).is_some()
    }

    /// Carries a leg's rate, so that it can be taken back.
    fn try_carrying(&mut self, leg: &Leg, row: Row, rate: Course) -> Result<(), Loud> {
        for (end, gives) in leg.ends() {
            let words = if end.is_real {
                figure_words(end.amount)
            } else {
                [end.amount, end.raised, end.amount, end.amount]
            };
            for word in words.into_iter().filter(|&it| it != ValueId::ZERO) {
                let (place, memory) = (self.place(word, row), &mut *self.memory);
                if std::mem::replace(&mut memory.slots[place].note, memory.tick) == memory.tick {
                    continue;
                } else if memory.undo.len() == memory.undo.capacity() {
                    return Err(self.loud(Hindrance::Size));
                }
                memory.undo.push((place as u32, memory.slots[place].course));
            }
            if end.is_real {
                let rate = self.real_rate(leg, row);
                self.move_figures((end, gives), row, rate, rate);
                continue;
            }
            for variable in [end.amount, end.raised].into_iter().take(1 + usize::from(gives)) {
                let before = self.get(variable, row);
                let after = self.added(before, rate, if gives { 1 } else { -1 });
                self.set(variable, row, after);
            }
        }
        Ok(())
    }

    /// Carries an amount, or the whole rate of a real leg.
    fn carry(&mut self, leg: &Leg, row: Row, amount: Course) -> Result<(), Loud> {
        let amount = if amount.pulse().is_some() { amount } else { self.pin(amount).into() };
        for (end, gives) in leg.ends() {
            if end.is_real {
                let rate = self.real_rate(leg, row);
                self.carry_real(
                    (end, gives),
                    row,
                    if leg.is_real { rate } else { (amount.now as u64).into() },
                    rate,
                )?;
                continue;
            }
            if !gives && self.rivals(end, row).is_some_and(|it| it.has_lacked_room) && self.pin(amount) > 0 {
                return Err(self.loud(Hindrance::Lots));
            }
            self.change_rivalry(end, row, |unit, it| {
                let total = if gives { &mut it.given } else { &mut it.taken };
                let sum = Course::sum([(*total, 1), (amount, 1)], 0);
                *total = sum.unwrap_or_else(|| unit.pin(*total).saturating_add(unit.pin(amount)).into());
            });
            if gives { self.give(end, row, amount) } else { self.add(end.amount, row, amount, -1) }
        }
        Ok(())
    }

    pub(super) fn give(&mut self, end: &End, row: Row, amount: Course) {
        self.add(end.amount, row, amount, 1);
        self.add(end.raised, row, amount, 1);
    }

    /// Adds what is fixed or a pulse to a variable. The drift of a cell allows for that already.
    pub(super) fn add(&mut self, variable: ValueId, row: Row, amount: Course, sign: i64) {
        if variable == ValueId::ZERO {
            return;
        }
        let before = self.get(variable, row);
        let track = amount.pulse().and_then(|pulse| Some((pulse, self.track_of(variable, row)?)));
        if let Some((pulse, track)) = track {
            self.memory.tracks.list(track);
            self.memory.sources.add_effect(Effect {
                source: pulse.source,
                track,
                gain: pulse.gain.wrapping_mul(sign),
            });
        }
        let after = match track.is_some() || (amount.is_fixed() && before.pulse().is_none()) {
            true => Course { now: before.now.wrapping_add(amount.now.wrapping_mul(sign)), ..before },
            false => self.added(before, amount, sign),
        };
        self.set(variable, row, after);
    }

    fn carry_real(
        &mut self,
        (end, gives): (&End, bool),
        row: Row,
        amount: Real,
        rate: Real,
    ) -> Result<(), Loud> {
        if !gives && amount.sign().is_gt() && self.rivals(end, row).is_some_and(|it| it.has_lacked_room) {
            return Err(self.loud(Hindrance::Lots));
        }
        self.change_rivalry(end, row, |_, it| it.real = it.real.plus(amount));
        self.move_figures((end, gives), row, amount, rate);
        Ok(())
    }

    fn make_any_real(&mut self, it: &Move, row: Row) -> Result<(), Loud> {
        let (leg, rate) = (&it.legs[0], self.real_rate(&it.legs[0], row));
        let mut amount = rate;
        for (end, gives) in leg.ends() {
            let share = self.real_share((end, gives), row, Wanted::Real(rate), false)?;
            amount = amount.least(share.real);
            if gives && !share.is_enough {
                self.change_rivalry(end, row, |_, it| it.has_lacked_room = true);
            }
        }
        leg.ends().try_for_each(|end| self.carry_real(end, row, amount, rate))?;
        self.conclude(it, row, amount.to_words().map(Course::from))
    }
}
