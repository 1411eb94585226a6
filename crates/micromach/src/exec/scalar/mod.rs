//! The scalar executor. The usual operations have instructions of their own, which run in batches of one shape.

mod batches;
mod instruction;
mod select;

pub(super) use batches::Batcher;
pub(super) use instruction::Batch;
pub(super) use select::{as_tally, assemble};

use super::machine::Machine;
use super::moves::{MOST, gap};
use super::registers::Registers;
use crate::ir::{Arithmetic, InstId, Linear, POISON};
use instruction::{Binary, FixedMove, Floor, General, Lookup, Rate, SmallSum, Transfer};

impl<const TERMS: usize> SmallSum<TERMS> {
    #[inline(always)]
    fn total(&self, registers: &Registers<'_>) -> Option<i64> {
        self.values.iter().zip(self.factors).try_fold(self.constant, |total, (&value, factor)| {
            self.small.has(registers[value]).then(|| total + registers[value] * factor)
        })
    }
}

impl Linear {
    /// `None` if it does not fit, or meets poison.
    #[inline(always)]
    pub(super) fn numerator(&self, registers: &Registers<'_>) -> Option<i64> {
        let [(first, first_factor), (second, second_factor)] =
            self.terms.map(|(value, factor)| (registers[value], factor));
        let sum = first.checked_mul(first_factor)?.checked_add(second.checked_mul(second_factor)?)?;
        sum.checked_add(self.constant).filter(|&sum| first != POISON && second != POISON && sum != POISON)
    }
}

impl Machine<'_, '_> {
    /// A traced run also notes each decision.
    #[inline(never)]
    pub(super) fn run_batches<const IS_TRACED: bool>(&mut self, mut r: Registers<'_>, code: &[Batch]) {
        let r = &mut r;
        macro_rules! each {
            ($it:pat in $batch:expr => $body:expr) => {
                for $it in $batch {
                    $body;
                }
            };
        }
        for batch in code {
            match batch {
                Batch::Select(batch) => {
                    each!(it in batch => r[it.out] = (r[it.then] & r[it.test]) | (r[it.otherwise] & !r[it.test]))
                }
                Batch::Binary(batch) => each!(it in batch => self.binary::<IS_TRACED>(r, it)),
                Batch::Floor(batch) => each!(it in batch => self.floor::<IS_TRACED>(r, it)),
                Batch::Rate(batch) => each!(it in batch => self.rate::<IS_TRACED, 1>(r, it)),
                Batch::RateOfTwo(batch) => each!(it in batch => self.rate::<IS_TRACED, 2>(r, it)),
                Batch::Test(batch) => each!(it in batch => match it.sum.total(r) {
                    Some(total) if !IS_TRACED => (r[it.faults], r[it.out]) = (0, -i64::from(it.holds.has(total))),
                    _ => self.execute_rarely(r.reborrow(), it.inst),
                }),
                Batch::Lookup(batch) => each!(it in batch => self.look_up::<IS_TRACED>(r, it)),
                Batch::Now(batch) => {
                    each!(&out in batch => r[out] = self.context.state.step.try_into().unwrap_or(POISON))
                }
                Batch::Due(batch) => {
                    let step = self.context.state.step;
                    each!(it in batch => r[it.out] = -i64::from(step.wrapping_mul(it.inverse).rotate_right(it.twos) <= it.most))
                }
                Batch::Precedes(batch) => {
                    let (moment, state, row) = (self.moment(), &*self.context.state, self.row);
                    each!(it in batch => r[it.out] = -i64::from(it.first.draw(moment, state, row) <= it.second.draw(moment, state, row)))
                }
                Batch::Fixed(batch) => each!(it in batch => self.fixed_move::<IS_TRACED, 1>(r, it)),
                Batch::FixedTwo(batch) => each!(it in batch => self.fixed_move::<IS_TRACED, 2>(r, it)),
                Batch::FixedThree(batch) => each!(it in batch => self.fixed_move::<IS_TRACED, 3>(r, it)),
                Batch::All(batch) => each!(it in batch => self.transfer_all::<IS_TRACED>(r, it)),
                Batch::Any(batch) => each!(it in batch => self.transfer_any::<IS_TRACED>(r, it)),
                Batch::Add(batch) => {
                    each!(it in batch => r[it.amount] = r[it.amount].wrapping_add((r[it.rate] & r[it.given]) * it.sign))
                }
                Batch::Circle(batch) => each!(it in batch => {
                    self.note_if::<IS_TRACED>(&[r[it.held] == 0]);
                    if r[it.held] != 0 && (IS_TRACED || !it.serve(r.reborrow())) {
                        self.execute_rarely(r.reborrow(), it.inst);
                    }
                }),
                Batch::General(batch) => each!(&General { guard, inst } in batch => {
                    self.note_if::<IS_TRACED>(&[r[guard] == 0]);
                    if r[guard] != 0 {
                        self.execute(&mut r.reborrow(), inst);
                        if self.outcome.has_stopped {
                            return;
                        }
                    }
                }),
            }
        }
    }

    #[inline(always)]
    fn note_if<const IS_TRACED: bool>(&mut self, decisions: &[bool]) {
        if IS_TRACED {
            self.note(decisions.iter().fold(0, |all, &it| all << 1 | i64::from(it)));
        }
    }

    #[cold]
    #[inline(never)]
    fn execute_rarely(&mut self, mut registers: Registers<'_>, inst: InstId) {
        self.execute(&mut registers, inst);
    }

    #[inline(always)]
    fn binary<const IS_TRACED: bool>(&mut self, r: &mut Registers<'_>, it: &Binary) {
        let (left, right) = (r[it.left], r[it.right]);
        let out = it.op.apply(left, right);
        r[it.out] = out;
        match it.op {
            Arithmetic::Minus => {}
            Arithmetic::Product | Arithmetic::Divide if IS_TRACED => {
                [left, right].into_iter().for_each(|it| self.note(it))
            }
            Arithmetic::AtMost | Arithmetic::Least => self.note_if::<IS_TRACED>(&[left <= right]),
            _ => self.note_if::<IS_TRACED>(&[
                left < right,
                left > right,
                left < 0,
                right < 0,
                out < 0,
                out == POISON,
            ]),
        }
    }

    #[inline(always)]
    fn floor<const IS_TRACED: bool>(&mut self, r: &mut Registers<'_>, &Floor { out, ref sum }: &Floor) {
        let floor =
            |numerator: i64| if sum.divisor == 1 { numerator } else { numerator.div_euclid(sum.divisor) };
        r[out] = sum.numerator(r).map_or(POISON, floor);
        if IS_TRACED {
            self.note(if sum.divisor == 1 { (r[out] == POISON).into() } else { r[out] });
        }
    }

    #[inline(always)]
    fn look_up<const IS_TRACED: bool>(&mut self, r: &mut Registers<'_>, it: &Lookup) {
        let (exprs, key) = (&self.context.model.graph.exprs, r[it.key]);
        r[it.out] = it.numerators.get(exprs, key);
        if IS_TRACED {
            self.note(it.numerators.place(exprs, key).map_or(-1, |place| place as i64));
        }
    }

    #[inline(always)]
    fn rate<const IS_TRACED: bool, const TERMS: usize>(&mut self, r: &mut Registers<'_>, it: &Rate<TERMS>) {
        let Some(total) = it.sum.total(r).filter(|_| !IS_TRACED) else {
            return self.execute_rarely(r.reborrow(), it.inst);
        };
        r[it.faults] = 0;
        r[it.out] = total >> it.shift;
        if r[it.out] <= 0 {
            r[it.out] = (it.is_price && total > 0).into();
        }
    }

    #[inline(always)]
    fn fixed_move<const IS_TRACED: bool, const ENDS: usize>(
        &mut self,
        r: &mut Registers<'_>,
        it: &FixedMove<ENDS>,
    ) {
        let (amounts, given) = (it.amounts.map(|amount| r[amount]), r[it.given]);
        let fits: [bool; ENDS] = std::array::from_fn(|end| it.fits[end].has(amounts[end]));
        self.note_if::<IS_TRACED>(&fits);
        if fits.iter().all(|&fits| fits) {
            (0..ENDS).for_each(|end| r[it.amounts[end]] = amounts[end].wrapping_add(it.changes[end] & given));
            r[it.out] = given;
        } else if let Some(inst) = it.unbounded.filter(|_| given != 0) {
            self.execute_rarely(r.reborrow(), inst);
        } else {
            r[it.out] = 0;
        }
    }

    #[inline(always)]
    fn transfer_all<const IS_TRACED: bool>(&mut self, r: &mut Registers<'_>, it: &Transfer) {
        let (rate, given, most) = (r[it.rate], r[it.given], gap(r[it.high], r[it.low]));
        self.note_if::<IS_TRACED>(&[rate as u64 <= most, rate == 0, rate < 0]);
        if rate as u64 <= most {
            r[it.amount] += (rate & given) * it.sign;
            r[it.out] = given;
            return;
        }
        if let Some(node) = it.unbounded.filter(|_| given != 0 && rate >= 0) {
            self.fault_if_full(node, r[it.high], self.row);
        }
        r[it.out] = 0;
    }

    #[inline(always)]
    fn transfer_any<const IS_TRACED: bool>(&mut self, r: &mut Registers<'_>, it: &Transfer) {
        let mut carried = (r[it.rate] & r[it.given]) as u64;
        self.note_if::<IS_TRACED>(&[carried == 0]);
        if carried != 0 {
            let most = gap(r[it.high], r[it.low]);
            self.note_if::<IS_TRACED>(&[carried <= most]);
            if carried > most {
                self.note_if::<IS_TRACED>(&[most == 0, most == MOST]);
                if let Some(node) = it.unbounded.filter(|_| most < MOST) {
                    self.fault_if_full(node, r[it.high], self.row);
                }
                carried = most;
            }
            r[it.amount] += carried as i64 * it.sign;
        }
        r[it.out] = carried as i64;
    }
}
