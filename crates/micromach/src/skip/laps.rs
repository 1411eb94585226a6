//! Takes a unit's steps in laps, and jumps over those that are sure to be like the last.

use super::cause::{Cause, Hindrance};
use super::course::Drift;
use super::horizon::{Horizon, Limit};
use super::pace::{self, Allowance};
use super::reals::repeat;
use super::unit::{Loud, Unit};
use crate::graph::Id;
use crate::ir::parts::CellKind;
use crate::state::Row;

/// After a shorter jump than this, the unit holds more of its sources, or if it cannot, frees them all.
const SHORT_JUMP: u64 = 8;
/// A period is given up after so many laps without a jump.
const MOST_MISSES: u64 = 7;

/// How far a unit has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    /// The last step that it can take by itself.
    pub step: u64,
    /// Whether it has begun the next, and so must be put back.
    pub is_spoiled: bool,
    /// What stopped it, or else what most often kept it from jumping; and how many steps it really took.
    pub cause: Option<Cause>,
    pub taken: u64,
}

/// What one lap hands to the next.
struct Plan {
    /// That of the sources, as the drifts of the cells have them.
    fingerprint: u64,
    /// Whether an action is about to succeed, so that there is no use in bounding anything.
    is_event_next: bool,
    /// The most laps over which it is worth bounding a number.
    most_blurred: u64,
}

/// How a unit has fared with its present period.
#[derive(Default)]
struct Spell {
    laps: u64,
    /// The steps that it has taken, those that it has gained, and those of them in which anything moved.
    taken: u64,
    gained: u64,
    busy: u64,
    /// The laps since its last jump.
    misses: u64,
    /// It must gain so many steps for each that it takes.
    least_gain: u64,
}

impl Spell {
    fn has_failed(&self) -> bool {
        let on_trial = MOST_MISSES * self.taken.div_ceil(self.laps);
        self.misses > MOST_MISSES || self.taken > on_trial + self.gained / self.least_gain
    }

    /// A period is tried only once going without it has cost as much as a lap will. Where that is cheap, each wrong
    /// guess so far doubles the wait.
    fn has_earned(&self, period: u64, wrong_guesses: u32) -> bool {
        let lap = period as f64 * self.busy as f64 / self.gained as f64;
        let doublings = if self.gained >= 4 * self.taken { wrong_guesses.min(6) } else { 0 };
        lap * f64::from(1 << doublings) <= self.taken as f64
    }
}

/// The cause that has more votes than all the others, if one has.
#[derive(Default)]
struct Vote(Option<Cause>, u64);

impl Vote {
    fn cast(&mut self, cause: Cause) {
        match self.1 {
            0 => *self = Self(Some(cause), 1),
            _ if self.0 == Some(cause) => self.1 += 1,
            _ => self.1 -= 1,
        }
    }
}

impl Unit<'_, '_> {
    /// Goes on from the state's step up to `end`, or as far as it can.
    pub(super) fn go_to(&mut self, end: u64, allowance: &mut Allowance) -> Reach {
        let (start, used) = (self.context.state.step, self.context.state.used(self.model));
        let (mut vote, mut taken, mut spell, mut wrong_guesses) = (Vote::default(), 0, Spell::default(), 0);
        let mut plan = self.use_period(1, 0);
        while self.context.state.step < end {
            let first = self.context.state.step;
            if end - first < 2 * self.period && self.period > 1 {
                (plan, spell) = (self.use_period(1, 0), Spell::default());
            }
            self.start_lap(((end - first) / self.period).min(if plan.is_event_next {
                1
            } else {
                plan.most_blurred
            }));
            let (last, taken_before) = (first + self.period, taken);
            while self.context.state.step < last {
                let step = self.context.state.step;
                if !allowance.take_step(self.weight, self.cost, step - start) {
                    return Reach { step, is_spoiled: false, cause: vote.0, taken };
                } else if let Err(Loud(cause)) = self.step(used) {
                    return Reach { step, is_spoiled: true, cause: Some(cause), taken };
                } else if !self.is_stirred && last - step > 2 && !self.code.parts.reads_now {
                    self.pass_idle_steps(last);
                }
                taken += 1;
            }
            let (hash, jumped, is_busy) = self.end_lap(&mut plan, allowance);
            if self.context.state.step < end && self.horizon.limit.cause.span.is_some() {
                let cause = self.horizon.limit.cause;
                let is_symptom =
                    jumped == 0 && matches!(cause.hindrance, Hindrance::Unsteady | Hindrance::Shortage);
                vote.cast(self.memory.sources.cause_by_dice().filter(|_| is_symptom).unwrap_or(cause));
            }

            let (gained, lap) = (self.context.state.step - first, taken - taken_before);
            (spell.laps, spell.taken, spell.gained) =
                (spell.laps + 1, spell.taken + lap, spell.gained + gained);
            spell.busy += if is_busy { lap * (jumped + 1) } else { lap };
            spell.misses = if jumped > 0 { 0 } else { spell.misses + 1 };
            if self.period > 1 && spell.has_failed() {
                let has_paid = spell.gained / spell.taken >= spell.least_gain.max(16);
                wrong_guesses = if has_paid { 0 } else { wrong_guesses + 1 };
                (plan, spell) = (self.use_period(1, wrong_guesses), Spell::default());
            } else if let Some(period) = self.memory.history.add(hash, gained)
                && (self.period + 1..=(end - self.context.state.step) / 8).contains(&period)
                && spell.has_earned(period, wrong_guesses)
            {
                let least_gain = (spell.gained / spell.taken).saturating_mul(2).max(8);
                (plan, spell) = (self.use_period(period, 0), Spell { least_gain, ..Spell::default() });
            }
        }
        Reach { step: end, is_spoiled: false, cause: vote.0, taken }
    }

    /// After a step that changed nothing, those that follow are the very same until something comes due. The last of
    /// them is still taken, as what holds for two of them in later laps holds for those between.
    fn pass_idle_steps(&mut self, last: u64) {
        let due = self
            .memory
            .sources
            .steps_before_due()
            .min(self.steps_before_ripe())
            .min(self.steps_before_asked());
        let steps = due.min(last - self.context.state.step).saturating_sub(1);
        self.memory.sources.pass(steps);
        self.context.state.step += steps;
    }

    fn use_period(&mut self, period: u64, wrong_guesses: u32) -> Plan {
        (self.period, self.is_tight) = (period, false);
        self.memory.tracks.forget();
        self.memory.sources.forget();
        self.memory.history.restart(wrong_guesses);
        Plan { fingerprint: self.memory.sources.fingerprint(), is_event_next: false, most_blurred: u64::MAX }
    }

    fn start_lap(&mut self, laps: u64) {
        self.memory.tick += 1;
        (self.last_lap, self.lap, self.blurred, self.is_odd) = (self.lap, self.memory.tick, None, false);
        self.horizon =
            Horizon { limit: Limit { laps, cause: Hindrance::Unsteady.anywhere() }, ..Horizon::default() };
        self.dropped = self.context.events.dropped;
        self.memory.sources.start_lap();
        self.mark_delays();
        self.cost += pace::LAP + self.memory.tracks.all.len() as u64;

        let (memory, code) = (&mut *self.memory, self.code);
        if memory.pieces.first().is_none_or(|piece| piece.function >= code.parts.step) {
            return;
        }
        for reading in memory.tracks.listed.iter().map(|&track| &memory.tracks.readings[track as usize]) {
            code.readers_of_cell(reading.row.table, reading.cell)
                .for_each(|it| memory.drifting[it.index()] = self.lap);
        }
        for piece in &memory.pieces {
            if memory.drifting[piece.function.index()] == self.lap {
                code.readers_of(piece.function).for_each(|it| memory.drifting[it.index()] = self.lap);
            }
        }
    }

    /// The unit's share of [`crate::World::step`]. `used` is what the budget had paid for when it set out.
    fn step(&mut self, used: u64) -> Result<(), Loud> {
        self.context.state.step += 1;
        self.memory.tick += 1;
        (self.step_tick, self.is_stirred) = (self.memory.tick, false);
        let (step, is_tapped) = (self.code.parts.step, !self.model.wiring.tapped_delays.is_empty());
        let checks = self.memory.pieces.partition_point(|piece| piece.function <= step);
        self.take_requests();
        self.run_pieces(0..checks)?;
        self.memory.sources.end_step();
        if self.period == 1 && !self.reads_reals {
            self.memory.tracks.renew_real_drifts(self.model, self.context.state);
        }
        if !is_tapped {
            self.ripen();
        }
        self.run_actions()?;
        if is_tapped {
            self.ripen();
        }
        if !self.memory.queues.is_empty()
            && self.context.state.used(self.model).saturating_sub(used) > self.terms.batch_budget
        {
            return Err(Loud(Hindrance::Size.anywhere()));
        }
        if checks < self.memory.pieces.len() {
            self.run_pieces(0..self.memory.pieces.partition_point(|piece| piece.function < step))?;
            self.run_pieces(checks..self.memory.pieces.len())?;
        }
        if self.looks_out { self.look_out() } else { Ok(()) }
    }

    fn run_pieces(&mut self, places: std::ops::Range<usize>) -> Result<(), Loud> {
        for place in places {
            let piece = self.memory.pieces[place].clone();
            if piece.function < self.code.parts.step && !self.works_out(piece.function) {
                continue;
            }
            self.run(&piece)?;
            if self.code.finds_ends(piece.function) && self.is_bound(self.ir.results[0]) {
                let end = self.pinned(self.ir.results[0], Row::TOP) as usize;
                end.checked_sub(1)
                    .map_or(Ok(()), |end| Err(Loud(Hindrance::End.at(self.model.graph.ends[end].span))))?;
            }
        }
        Ok(())
    }

    /// Jumps if it can, and plans the next lap. It gives a hash of what this one did, the laps that it jumped,
    /// and whether each of those would take as many steps.
    fn end_lap(&mut self, plan: &mut Plan, allowance: &mut Allowance) -> (u64, u64, bool) {
        let memory = &mut *self.memory;
        memory.sources.keep_wheels(&mut self.horizon);
        let (hash, mut is_expected) =
            memory.tracks.measure(self.model, self.context.state, &memory.sources, &mut self.horizon);
        if memory.sources.fingerprint() != plan.fingerprint {
            is_expected = false;
            self.horizon.subject = memory.sources.first_cause();
            self.horizon.close();
        }
        self.keep_delays();
        let draws = self.memory.sources.keep_rolls(
            &mut self.horizon,
            self.period,
            allowance.draws(),
            *self.engine.tier(),
        );
        allowance.take_draws(draws);
        self.cost += draws;
        let counts = self.memory.sources.hash_of_counts(self.period == 1 && !self.horizon.is_open());
        let is_busy = self.is_stirred || self.period > 1;
        let jumped = if self.horizon.is_open() { self.jump() } else { 0 };

        if let Some(laps) = self.blurred.filter(|_| is_expected) {
            plan.most_blurred =
                if jumped == 0 { (laps / 4).max(2) } else { plan.most_blurred.saturating_mul(2) };
        } else if jumped > 0 {
            plan.most_blurred = plan.most_blurred.saturating_mul(2);
        }
        let (memory, hindrance) = (&mut *self.memory, self.horizon.limit.cause.hindrance);
        // What it holds on to may be all that has ended the jump.
        let mut frees =
            jumped > 0 && matches!(hindrance, Hindrance::Interval | Hindrance::Dice | Hindrance::Formula);
        if is_expected && jumped < SHORT_JUMP && !plan.is_event_next {
            memory.sources.choose_held(jumped, false);
            frees = !memory.sources.hold_more(jumped) && self.is_tight;
            self.is_tight = true;
        } else if !frees {
            memory.sources.choose_held(jumped, false);
        }
        if frees {
            memory.sources.choose_held(jumped, true);
            self.is_tight = false;
        }
        memory.tracks.expect(self.model, self.context.state, &memory.sources, self.is_odd);
        plan.fingerprint = memory.sources.fingerprint();
        plan.is_event_next = jumped > 0 && hindrance == Hindrance::Action && self.period == 1;
        (hash ^ counts, jumped, is_busy)
    }

    /// Goes to the horizon, and gives the number of laps.
    fn jump(&mut self) -> u64 {
        let laps = self.jump_reals(self.horizon.laps() - 1);
        let (tier, memory, state) = (*self.engine.tier(), &mut *self.memory, &mut *self.context.state);
        let readings = &mut memory.tracks.readings;
        let mut add = |track: u32, gain: i64| {
            readings[track as usize].value = readings[track as usize].value.wrapping_add(gain)
        };
        for (index, track) in
            memory.tracks.listed.iter().map(|&index| (index, &memory.tracks.all[index as usize]))
        {
            if track.kind == CellKind::Count {
                add(index, track.change.wrapping_mul(laps as i64));
            }
        }
        memory.sources.jump(laps, self.period, tier, add);
        state.step += laps * self.period;
        for place in 0..self.memory.sources.wheels.len() {
            let wheel = self.memory.sources.wheels[place];
            if let Some(track) = wheel.changed_track() {
                self.memory.tracks.readings[track as usize].value = wheel.after(laps).1 as i64;
                self.put(track);
            }
        }
        (0..self.memory.tracks.listed.len()).for_each(|place| self.put(self.memory.tracks.listed[place]));
        self.jump_delays(laps * self.period);
        let events = &mut *self.context.events;
        events.dropped =
            events.dropped.wrapping_add(events.dropped.wrapping_sub(self.dropped).wrapping_mul(laps));
        laps
    }

    /// Gives a cell the value of its reading.
    fn put(&mut self, track: u32) {
        let reading = self.memory.tracks.readings[track as usize];
        self.store(reading.row, reading.cell, reading.value);
    }

    /// Moves the real amounts on by up to so many laps, and gives their number.
    fn jump_reals(&mut self, mut laps: u64) -> u64 {
        let (tracks, mut place) = (&mut self.memory.tracks, 0);
        while let Some(&index) = tracks.listed.get(place) {
            place += 1;
            if matches!(tracks.all[index as usize].drift, Drift::Real(_)) {
                let (amount, done) =
                    repeat(tracks.real(index, self.context.state, self.model), tracks.additions(index), laps);
                let scale = tracks.scale_of(&self.code.parts.numbers, index) as usize;
                [tracks.readings[index as usize].value, tracks.readings[scale].value] = amount.to_words();
                self.cost += 4 * pace::TASK;
                if done < laps {
                    (laps, place) = (done, 0);
                }
            }
        }
        for place in 0..self.memory.tracks.listed.len() {
            let index = self.memory.tracks.listed[place];
            if matches!(self.memory.tracks.all[index as usize].drift, Drift::Real(_)) {
                self.put(self.memory.tracks.scale_of(&self.code.parts.numbers, index));
            }
        }
        laps
    }
}
