//! Follows the plans of an action that a step or wave has asked. Nobody hears why one of those is refused.

use super::Quickly;
use super::run::Walk;
use crate::action::{Formulas, Outcome, Runner, Scene, Stop};
use crate::graph::{Command, CommandKind};
use crate::ir::Interval;
use crate::ir::action::{Amount, Case, Plan, Pool, Test, Within};
use crate::state::Row;

impl Runner<'_, Quickly<'_>> {
    pub(super) fn follow_plans(&mut self, plans: &[Plan], commands: &[Command], row: Row) -> Outcome {
        let mut place = 0;
        while let Some(plan) = plans.get(place) {
            if self.progress.has_endings {
                self.check_mentions(&commands[place])?;
            }
            match plan {
                Plan::Require(test) => self.passes(test, row)?.then_some(()).ok_or(Stop)?,
                Plan::If(test, blocks) => {
                    let chosen = usize::from(!self.passes(test, row)?);
                    if !blocks[chosen].is_empty() {
                        self.follow_plans(&blocks[chosen], commands[place].blocks()[chosen], row)?;
                    }
                }
                Plan::Case(case) => match self.idle_cases(case, row) {
                    0 => self.follow_plans(&case.body, commands[place].blocks()[0], row)?,
                    idle => place += idle - 1,
                },
                Plan::Flow(ends, rate) => self.plain_flow(ends, *rate, row)?,
                Plan::Set(pool, value) => self.plain_set(pool, *value, row)?,
                Plan::For(filter, body) => self.each(filter, body, &commands[place], row)?,
                Plan::General => self.command(&commands[place], row)?,
            }
            place += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn walk(&mut self) -> Walk<'_> {
        Walk::new(Scene { state: self.state, locals: &mut self.eval.locals }, self.formulas.memos)
    }

    #[inline(always)]
    fn is_within(&mut self, test: &Within, row: Row) -> bool {
        self.walk().within(test, row.index)
    }

    #[inline(always)]
    fn passes(&mut self, test: &Test, row: Row) -> Outcome<bool> {
        match *test {
            Test::Within(ref test) => Ok(self.is_within(test, row)),
            Test::Starting(ref first, _) if !self.is_within(first, row) => Ok(false),
            Test::Starting(_, expr) | Test::Other(expr) => self.truth(expr, row),
        }
    }

    /// How many cases, from this one on, are false.
    #[inline(always)]
    fn idle_cases(&mut self, case: &Case, row: Row) -> usize {
        let (subject, constants) =
            (self.walk().subject(&case.test, row.index), &case.constants[case.place..]);
        match case.counts_up {
            true => {
                (subject.wrapping_sub(case.test.bounds.lowest) as u64).min(constants.len() as u64) as usize
            }
            false => constants.iter().position(|&it| it == subject).unwrap_or(constants.len()),
        }
    }

    #[inline(always)]
    fn locate(&self, pool: &Pool, row: Row) -> (Row, usize, i64) {
        let index = pool.local.map_or(row.index, |local| self.eval.locals.index(local)) & pool.cell.mask;
        let (row, column) = (Row { table: pool.cell.table, index }, pool.cell.column as usize);
        (row, column, self.state.cell(row, column))
    }

    #[inline(always)]
    fn plain_flow(&mut self, [origin, target]: &[Option<Pool>; 2], rate: Amount, row: Row) -> Outcome {
        let rate = match rate {
            Amount::Constant(rate) => (rate.into(), rate > 0),
            Amount::Other(expr) => self.cut(expr, row)?,
        };
        // The general rule takes all that is not plain after all, or that has a fault to report.
        let amount = i64::try_from(rate.0).unwrap_or(0);
        match (origin, target) {
            (Some(pool), None) if amount > 0 && pool.min <= 0 => {
                let (row, column, held) = self.locate(pool, row);
                if held < pool.min + amount {
                    self.formulas
                        .memos
                        .bounds
                        .add(pool.cell, Interval::between(i64::MIN, pool.min + amount - 1));
                    return Err(Stop);
                }
                self.formulas.lose_track();
                self.write(row, column, held - amount)
            }
            (None, Some(pool)) if amount > 0 => {
                let (row, column, held) = self.locate(pool, row);
                match held.checked_add(amount) {
                    Some(total) if total > pool.max => {
                        self.formulas.memos.bounds.add(pool.cell, Interval::only(held));
                        Err(Stop)
                    }
                    Some(total) => {
                        self.formulas.lose_track();
                        self.write(row, column, total)
                    }
                    None => self.general_flow([origin, target], rate),
                }
            }
            _ => self.general_flow([origin, target], rate),
        }
    }

    #[inline(never)]
    fn general_flow(&mut self, ends: [&Option<Pool>; 2], rate: (i128, bool)) -> Outcome {
        self.formulas.lose_track();
        let [origin, target] = ends.map(|end| end.as_ref().map(|pool| self.place(pool.place)));
        self.whole_flow(origin, target, rate, false).map(drop)
    }

    #[inline(never)]
    fn plain_set(&mut self, pool: &Pool, value: Amount, row: Row) -> Outcome {
        self.formulas.lose_track();
        let value = match value {
            Amount::Constant(value) => value,
            Amount::Other(expr) => self.whole(expr, row)?,
        };
        let (row, column, _) = self.locate(pool, row);
        if (pool.min..=pool.max).contains(&value) { self.write(row, column, value) } else { Err(Stop) }
    }

    #[inline(never)]
    fn each(&mut self, filter: &Test, plans: &[Plan], command: &Command, row: Row) -> Outcome {
        let CommandKind::For { local, pool, ref body, .. } = command.kind else {
            unreachable!("its plan is a loop")
        };
        self.formulas.lose_track();
        let mut members = self.members_of(pool);
        let first = match *filter {
            Test::Within(first) | Test::Starting(first, _) => Some(first),
            Test::Other(_) => None,
        };
        let first = first.filter(|it| it.local == Some(local) && it.cell.table == self.table_of(pool.node));
        loop {
            if let Some(Within { cell, bounds, .. }) = first {
                members.skip_until(self.state, cell.column as usize, |amount| bounds.has(amount));
            }
            let Some(member) = members.next(self.state) else { return Ok(()) };
            self.eval.locals.set_row(local, member);
            if self.passes(filter, row)? {
                self.follow_plans(plans, body, row)?;
            }
        }
    }
}
