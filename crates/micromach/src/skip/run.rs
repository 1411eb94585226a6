//! Runs a unit's instructions on courses. Each runs for all its rows before the next, as if nothing were scheduled.

use super::cause::Hindrance;
use super::course::{Course, Drift, Line, Noise};
use super::dice::{Die, Shape};
use super::pace;
use super::unit::{Loud, Piece, Unit};
use crate::draw::{Draws, Site};
use crate::eval::roll;
use crate::graph::Id;
use crate::ir::lower::Job;
use crate::ir::{Arithmetic, Dice, Draw, FunctionId, Input, Inst, Linear, Op, POISON, Role, ValueId};
use crate::number::Faults;
use crate::state::Row;

/// Whether an instruction only gives values, so that its decisions matter only where those are used.
fn is_lazy(op: &Op) -> bool {
    match op {
        Op::Any { .. } | Op::Every { .. } | Op::Sum { .. } | Op::Fold(_) => true,
        Op::Move(_) => false,
        _ => op.is_pure(),
    }
}

impl Unit<'_, '_> {
    /// Whether the unit must work out a function that is recalled, as the engine knows only its present results.
    pub(super) fn works_out(&self, function: FunctionId) -> bool {
        self.memory.drifting[function.index()] == self.lap
            || matches!(self.code.function(function).0, Job::Check { is_volatile: true, .. })
    }

    pub(super) fn run(&mut self, piece: &Piece) -> Result<(), Loud> {
        self.enter(piece.function);
        self.memory.tick += 1;
        let ir = self.ir;
        for input in piece.inputs.clone() {
            let value = self.memory.inputs[input];
            for row in self.rows(ir.table(value)).map(|index| Row { table: ir.table(value), index }) {
                self.fetch(piece.function, value, row)?;
                self.cost += pace::SLOT;
            }
        }
        for task in &self.tasks[piece.tasks.clone()] {
            let inst = &ir.insts[task.inst];
            let (rows, is_lazy) = (self.rows(inst.table), is_lazy(&inst.op));
            self.horizon.subject = Hindrance::Formula.at(inst.span);
            self.cost += pace::TASK * self.rows(task.deepest).len().max(1) as u64;
            for row in rows.map(|index| Row { table: inst.table, index }) {
                if is_lazy {
                    let outer = self.horizon.limit;
                    self.outer_laps = outer.laps;
                    let result = self.work_out(inst, row);
                    (self.horizon.limit, self.outer_laps) = (outer, 0);
                    result?;
                } else {
                    self.execute(inst, row)?;
                }
            }
        }
        for input in piece.inputs.clone() {
            let value = self.memory.inputs[input];
            if let Role::Variable(Some(cell)) = ir.values[value].role {
                for row in self.rows(ir.table(value)).map(|index| Row { table: ir.table(value), index }) {
                    self.store(row, cell, self.peek(value, row).now);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fetch(&mut self, function: FunctionId, value: ValueId, row: Row) -> Result<(), Loud> {
        let inst = self.code.parts.fetcher(function, value).map(|inst| &self.ir.insts[inst]);
        let step = self.context.state.step;
        let course = match (self.ir.values[value].role, inst.map(|it| &it.op)) {
            (Role::Variable(Some(cell)), _) => self.load(row, cell),
            (_, Some(&Op::Load { cell, .. })) => {
                let course = self.load(row, cell);
                self.reads_reals |=
                    matches!(course.drift, Drift::Real(_)) && function <= self.code.parts.step;
                course
            }
            (_, Some(&Op::Input { input, .. })) => match input {
                Input::Due(interval) => {
                    self.horizon.subject.span = inst.map(|it| it.span);
                    let wheel = self.wheel(value, row, interval, None)?;
                    let due = self.memory.sources.try_turn(wheel, (step - 1) % interval, 1);
                    self.memory.sources.turn(wheel);
                    self.scaled(due, -1, 0)
                }
                Input::Now => {
                    Course { now: step as i64, drift: Drift::Line(self.period as i64, Noise::default()) }
                }
                // A look starts only while the budget is ample, and no instance begins in it.
                Input::BudgetLeft => 0.into(),
                Input::AffordsBatch => (-1).into(),
            },
            (_, Some(&Op::Recall { numerator, exact, function })) => {
                self.recall(function, value, if value == numerator { 0 } else { 1 }, exact);
                return Ok(());
            }
            _ => unreachable!("an input has a cell or is fetched"),
        };
        self.set(value, row, course);
        Ok(())
    }

    /// Copies the first or the second result of a function.
    fn recall(&mut self, function: FunctionId, value: ValueId, result: usize, exact: ValueId) {
        if !self.works_out(function) {
            let (numerator, words) = self.engine.recall(function, self.context);
            let words = if value == exact { &words[..] } else { &[numerator] };
            return self
                .ir
                .words(value)
                .zip(words)
                .for_each(|(id, &word)| self.set(id, Row::TOP, word.into()));
        }
        let (other, first) = (self.code.function(function).1, self.code.parts.first_values[function]);
        for (to, from) in self.ir.words(value).zip(other.words(other.results[result])) {
            let slot = self.memory.slots[self.memory.bases[first + from.index()][1] as usize];
            self.set(to, Row::TOP, slot.course);
            let place = self.place(to, Row::TOP);
            self.memory.slots[place].until = slot.until;
        }
    }

    /// The wheel of the instruction that gives a value.
    pub(super) fn wheel(
        &mut self,
        value: ValueId,
        row: Row,
        size: u64,
        track: Option<u32>,
    ) -> Result<u32, Loud> {
        let (place, span) = (self.place(value, row), self.horizon.subject.span.unwrap_or_default());
        if self.memory.slots[place].note == 0 {
            let wheel = self.memory.sources.add_wheel(size, track, span).ok_or(self.loud(Hindrance::Size))?;
            self.memory.slots[place].note = u64::from(wheel) + 1;
        }
        Ok(self.memory.slots[place].note as u32 - 1)
    }

    /// A course times a factor, and a constant. What does not fit wraps round, and is pinned.
    pub(super) fn scaled(&mut self, course: Course, factor: i64, constant: i64) -> Course {
        Course::sum([(course, factor), (0.into(), 0)], constant)
            .unwrap_or_else(|| self.pin(course).wrapping_mul(factor).wrapping_add(constant).into())
    }

    /// The first course and the second times a factor, likewise.
    pub(super) fn added(&mut self, first: Course, second: Course, factor: i64) -> Course {
        Course::sum([(first, 1), (second, factor)], 0)
            .unwrap_or_else(|| self.pin(first).wrapping_add(self.pin(second).wrapping_mul(factor)).into())
    }

    /// Whether a line is at least a course. A pulse that would decide it is pinned.
    #[inline]
    pub(super) fn covers(&mut self, line: Line, course: Course) -> bool {
        if let Some(pulse) = course.pulse()
            && (line.now >= i128::from(pulse.base))
                != (line.now >= i128::from(pulse.base + pulse.gain * pulse.most))
        {
            let now = self.pin(course);
            return self.horizon.keep_sign(line.less(now.into()));
        }
        self.horizon.keep_sign(line.minus(course.line()))
    }

    fn is_at_most(&mut self, left: Course, right: Course) -> bool {
        match (left.pulse(), right.pulse()) {
            (Some(first), Some(second)) if first.source == second.source => {
                self.horizon.keep_sign(right.above(&left))
            }
            (None, Some(_)) => !self.covers(left.line().less(1), right),
            _ => self.covers(right.line(), left),
        }
    }

    /// The numerator of a linear form, unless that is poison.
    #[inline]
    pub(super) fn numerator(&mut self, sum: &Linear, row: Row) -> Option<Course> {
        let terms = sum.terms.map(|(value, factor)| (self.get(value, row), factor));
        Course::sum(terms, sum.constant)
            .filter(|it| it.now != POISON && terms.iter().all(|it| it.0.now != POISON))
    }

    /// A whole number in a formula that follows no line is given as poison, so that the exact form is bounded instead.
    fn work_out(&mut self, inst: &Inst, row: Row) -> Result<(), Loud> {
        let (out, course) = match inst.op {
            Op::Copy { out, from } => (out, self.get(from, row)),
            Op::Binary {
                out,
                op: op @ (Arithmetic::And | Arithmetic::Or | Arithmetic::Unless),
                left,
                right,
            } => (out, self.bitwise(op, left, right, row)),
            Op::Binary { out, op, left, right } => {
                let (left, right) = (self.get(left, row), self.get(right, row));
                (out, self.binary(op, left, right))
            }
            Op::Any { into, from } => (into, self.bitwise(Arithmetic::Or, into, from, row)),
            Op::Every { holds, faults, truth, from_faults } => {
                let met = self.bitwise(Arithmetic::And, from_faults, holds, row);
                let all = self.pin(met) | self.pinned(faults, row);
                self.set(faults, row, all.into());
                (holds, self.bitwise(Arithmetic::And, holds, truth, row))
            }
            Op::Select { out, test, then, otherwise } => (out, self.select(test, then, otherwise, row)),
            Op::Linear { out, ref sum } => {
                let numerator = self.numerator(sum, row);
                (out, numerator.and_then(|it| floor(it, sum.divisor)).unwrap_or(POISON.into()))
            }
            Op::Lookup { out, key, ref numerators } => {
                let key = self.get(key, row);
                (
                    out,
                    if key.is_fixed() { numerators.get(&self.model.graph.exprs, key.now) } else { POISON }
                        .into(),
                )
            }
            // Moves are made in one order, and are loud where another would matter.
            Op::Precedes { out, .. } => (out, (-1).into()),
            Op::Settle { out, purpose, ref formula } => return self.settle(out, purpose, formula, row),
            Op::Draw(ref draw) => return self.draw(draw, row),
            Op::EvaluateRate { .. } => return Err(self.loud(Hindrance::Dice)),
            ref op => {
                match *op {
                    Op::Evaluate { numerator, exact, expr } => self.evaluate([numerator, exact], expr, row),
                    Op::StartFigures(ref pool) => self.start_figures(pool, row),
                    Op::Sum { numerator, exact, ref formula, .. } => {
                        self.sum([numerator, exact], formula, row)
                    }
                    Op::Fold(ref fold) => self.fold(fold, row),
                    _ => unreachable!("{op:?} is fetched, or has an effect"),
                }
                return Ok(());
            }
        };
        self.set(out, row, course);
        Ok(())
    }

    fn execute(&mut self, inst: &Inst, row: Row) -> Result<(), Loud> {
        match inst.op {
            Op::Store { cell, from } => {
                let course = self.get(from, row);
                match course.drift {
                    Drift::Remainder(wheel) => {
                        self.memory.sources.turn(wheel);
                        self.is_stirred = true;
                    }
                    _ => _ = self.pin(course),
                }
                self.store(row, cell, course.now);
            }
            Op::Move(ref it) => self.make(it, row)?,
            Op::Contest(ref contest) => self.hold(contest, row)?,
            Op::Serve(ref gate) => self.serve(gate, row)?,
            Op::ServeCopies(ref gates) => self.serve_copies(gates, row)?,
            Op::Recount(ref recount) => self.recount(recount, row)?,
            Op::Enter { delay, amount, .. } => {
                if let amount @ 1.. = self.pinned(amount, row) {
                    self.context
                        .state
                        .enter_delay(self.model, delay, row, amount)
                        .or(Err(self.loud(Hindrance::Size)))?;
                    self.engine.touch(row.table, self.model.layout.nodes[delay].unripe());
                    self.is_stirred = true;
                }
            }
            Op::End { given } if self.pinned(given, row) == 0 => {}
            Op::Resize { left, arrived, .. } if self.pinned(left, row) | self.pinned(arrived, row) == 0 => {}
            Op::End { .. } | Op::Resize { .. } => return Err(self.loud(Hindrance::Instances)),
            Op::Report { faults, given, .. } => {
                let faults = self.bitwise(Arithmetic::And, faults, given, row);
                if let faults @ 1.. = self.pin(faults) {
                    self.report(Faults::from_bits_retain(faults as u32))?;
                }
            }
            Op::Fail { given, .. } if self.pinned(given, row) == 0 => {}
            Op::Fail { .. } => self.report(Faults::ASSERTION)?,
            Op::Acted { node, given, ref amounts } => {
                let is_watched = self.context.watched.is_some_and(|watched| watched[node]);
                for &amount in amounts.iter().take_while(|_| is_watched) {
                    let amount = self.bitwise(Arithmetic::And, amount, given, row);
                    if self.pin(amount) != 0 {
                        return Err(self.loud(Hindrance::Event));
                    }
                }
            }
            ref op => unreachable!("{op:?} has no effect, or belongs to a firing"),
        }
        Ok(())
    }

    /// An event that the game would not hear is only counted.
    pub(super) fn report(&mut self, faults: Faults) -> Result<(), Loud> {
        self.context.events.report(faults);
        (self.context.events.dropped, self.is_stirred) = (self.context.events.dropped.wrapping_add(1), true);
        if self.terms.is_heard { Err(self.loud(Hindrance::Event)) } else { Ok(()) }
    }

    /// For how long a value would stay as it is, if it were pinned.
    fn lasts(&self, value: ValueId, row: Row) -> u64 {
        match self.peek(value, row).drift {
            Drift::None => self.until(value, row),
            Drift::Pulse(pulse) => {
                self.until(value, row).min(self.memory.sources.calm(pulse.source, self.period))
            }
            _ => 0,
        }
    }

    /// An operand that decides the result by itself makes the other's course of no account.
    fn bitwise(&mut self, op: Arithmetic, left: ValueId, right: ValueId, row: Row) -> Course {
        let (first, second) = (self.peek(left, row), self.peek(right, row));
        let both = self.until(left, row).min(self.until(right, row));
        if both == u64::MAX && first.is_fixed() && second.is_fixed() {
            return op.apply(first.now, second.now).into();
        }
        // A pulse is pinned only if that is for the better.
        let lasts = |value, course: Course, deciding: bool| match course.now == -i64::from(deciding) {
            true if course.is_fixed() => self.until(value, row),
            true if both < u64::MAX => Some(self.lasts(value, row)).filter(|&it| it > both).unwrap_or(0),
            _ => 0,
        };
        let laps = [lasts(left, first, op == Arithmetic::Or), lasts(right, second, op != Arithmetic::And)];
        if laps != [0; 2] {
            self.pinned(if laps[0] >= laps[1] { left } else { right }, row);
            return op.apply(first.now, second.now).into();
        }
        let (first, second) = (self.get(left, row), self.get(right, row));
        self.mask(op, first, second)
    }

    /// The same, for courses that both count.
    pub(super) fn mask(&mut self, op: Arithmetic, left: Course, right: Course) -> Course {
        if let Some(course) =
            Course::for_both_outcomes([left, right], |[left, right]| Some(op.apply(left, right)))
        {
            return course;
        }
        let is_mask =
            |it: Course| it.pulse().map_or(it.is_fixed(), |it| it.most == 1) && matches!(it.now, 0 | -1);
        let now = op.apply(left.now, right.now);
        let (mask, other, passes) = match op {
            _ if is_mask(right) && !(left.is_fixed() && is_mask(left)) => {
                (right, left, (right.now == 0) != (op == Arithmetic::And))
            }
            Arithmetic::And | Arithmetic::Or if is_mask(left) => {
                (left, right, (left.now == 0) == (op == Arithmetic::Or))
            }
            _ => return op.apply(self.pin(left), self.pin(right)).into(),
        };
        self.pin(mask);
        if passes { other } else { now.into() }
    }

    fn select(&mut self, test: ValueId, then: ValueId, otherwise: ValueId, row: Row) -> Course {
        let courses = [test, then, otherwise].map(|value| self.peek(value, row));
        let all = [test, then, otherwise].into_iter().map(|value| self.until(value, row)).min().unwrap_or(0);
        if courses[0].pulse().is_some()
            && self.lasts(test, row) <= all
            && let Some(course) = Course::for_both_outcomes(courses, |[test, then, otherwise]| {
                Some(if test != 0 { then } else { otherwise }).filter(|&it| it != POISON)
            })
        {
            [test, then, otherwise].into_iter().for_each(|value| _ = self.get(value, row));
            return course;
        }
        let chosen = if self.pinned(test, row) != 0 { then } else { otherwise };
        self.get(chosen, row)
    }

    fn binary(&mut self, op: Arithmetic, left: Course, right: Course) -> Course {
        if left.is_fixed() && right.is_fixed() {
            return op.apply(left.now, right.now).into();
        }
        let apply = |[left, right]: [i64; 2]| Some(op.apply(left, right)).filter(|&it| it != POISON);
        if let Some(course) = Course::for_both_outcomes([left, right], apply) {
            return course;
        }
        let (truth, is_rate) =
            (|holds: bool| Course::from(-i64::from(holds)), left.now >= 0 && right.now >= 0);
        match op {
            Arithmetic::AtMost => truth(self.is_at_most(left, right)),
            Arithmetic::Differs if left.now > right.now => truth(!self.is_at_most(left, right)),
            Arithmetic::Differs => truth(!(self.is_at_most(right, left) && self.is_at_most(left, right))),
            Arithmetic::IsMetBy if is_rate => truth(self.is_at_most(left, right)),
            Arithmetic::Minus => self.added(left, right, -1),
            Arithmetic::Plus if is_rate && left.now.checked_add(right.now).is_some() => {
                let sum = self.added(left, right, 1);
                self.horizon.keep_between(sum.line(), 0, i64::MAX.into());
                sum
            }
            Arithmetic::Least | Arithmetic::Greatest if left.now != POISON && right.now != POISON => {
                // Of two that are equal now, the one that will be the lower is the lower.
                let gap = right.above(&left);
                let swaps = gap.now < 0 || (gap.now == 0 && gap.laps_from_zero() == 1);
                let (low, high) = if swaps { (right, left) } else { (left, right) };
                self.is_at_most(low, high);
                if op == Arithmetic::Least { low } else { high }
            }
            Arithmetic::Product
                if left.now != POISON && right.now != POISON && (left.is_fixed() || right.is_fixed()) =>
            {
                let (course, factor) = if left.is_fixed() { (right, left.now) } else { (left, right.now) };
                Course::sum([(course, factor), (0.into(), 0)], 0).unwrap_or(POISON.into())
            }
            Arithmetic::Product | Arithmetic::Divide => POISON.into(),
            _ => op.apply(self.pin(left), self.pin(right)).into(),
        }
    }

    fn draw(&mut self, draw: &Draw, row: Row) -> Result<(), Loud> {
        self.horizon.subject.hindrance = Hindrance::Dice;
        let (before, out) = (self.pinned(draw.before, row), draw.out);
        self.is_stirred |= self.peek(draw.given, row).now != 0;
        if self.pinned(draw.given, row) == 0 {
            [(out.value, 0), (out.faults, 0), (draw.after, before)]
                .into_iter()
                .for_each(|(id, it)| self.set(id, row, it.into()));
            return Ok(());
        }
        let [first, second] = draw.operands.map(|operand| self.pinned(operand, row));
        let (site, odds) = (
            Site { key: draw.key, instance: self.context.state.identity(row) },
            f64::from_bits(first as u64),
        );
        let shape =
            if draw.dice == Dice::Chance { Shape::Chance(odds) } else { Shape::UpTo(second.abs_diff(first)) };
        let die = Die { seed: self.context.state.seed, site, before: before as u64, shape };
        let (mut stream, mut faults) = (die.stream(self.context.state.step), 0);
        let course = match draw.dice {
            Dice::Chance if odds > 1.0 || odds <= 0.0 => i64::from(odds > 1.0).into(),
            Dice::Chance => self.roll(die, stream.chance(odds).into()),
            Dice::Between => {
                let course = self.roll(die, stream.up_to(die.most()));
                self.scaled(course, 1, first)
            }
            Dice::Roll => {
                let sum = roll(first.into(), second.into(), &mut stream);
                self.horizon.close();
                if out.extra != ValueId::ZERO {
                    self.ir
                        .words(out.extra)
                        .zip(sum.to_words())
                        .for_each(|(id, word)| self.set(id, row, word.into()));
                }
                self.cost += stream.drawn.wrapping_sub(die.before);
                faults = sum.faults.bits().into();
                sum.as_whole().unwrap_or(POISON).into()
            }
        };
        self.set(out.value, row, course);
        self.set(out.faults, row, faults.into());
        if draw.dice == Dice::Between {
            // It may take a second word in a later lap.
            self.horizon.close();
        }
        self.set(draw.after, row, (stream.drawn as i64).into());
        Ok(())
    }

    /// The course of what a die has given.
    pub(super) fn roll(&mut self, die: Die, given: u64) -> Course {
        let (step, span) = (self.context.state.step, self.horizon.subject.span.unwrap_or_default());
        self.is_stirred = true;
        let course =
            (die.most() <= i64::MAX as u64).then(|| self.memory.sources.roll(die, step, given, span));
        course.flatten().unwrap_or_else(|| {
            self.horizon.close();
            (given as i64).into()
        })
    }
}

/// The floor of a quotient, if that is a course too.
fn floor(numerator: Course, divisor: i64) -> Option<Course> {
    let now = numerator.now.div_euclid(divisor);
    match numerator.drift {
        _ if divisor == 1 => Some(numerator),
        Drift::None => Some(now.into()),
        Drift::Line(slope, noise) if noise.is_zero() && slope % divisor == 0 => {
            Some(Course { now, drift: Drift::Line(slope / divisor, noise) })
        }
        _ => Course::for_both_outcomes([numerator], |[it]| Some(it.div_euclid(divisor))),
    }
}
