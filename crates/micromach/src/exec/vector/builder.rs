//! Builds a vector program. Each value is made once, what nothing uses is dropped, and slots are used again.

use super::program::{Binary, Bound, Escape, Instruction, Kernel, Operand, Program, Slope, Slot, Ternary};
use crate::hash::Map;
use crate::ir::{Function, Type, ValueId};

#[derive(Default)]
pub(super) struct Builder {
    /// Until it is finished, the slot of each kernel's result is its index.
    kernels: Vec<Kernel>,
    made: Map<Kernel, Slot>,
    pub escapes: Vec<Escape>,
    pub unlimited: Vec<ValueId>,
    uniforms: Map<ValueId, u32>,
    inputs: u32,
}

impl Builder {
    /// The index of a further range.
    pub fn input(&mut self) -> u32 {
        self.inputs += 1;
        self.inputs - 1
    }

    pub fn uniform(&mut self, value: ValueId) -> Operand {
        let next = self.inputs;
        let input = *self.uniforms.entry(value).or_insert(next);
        self.inputs += u32::from(input == next);
        Operand::Uniform(value, input)
    }

    /// Adds a kernel even if there is one like it.
    pub fn push_anew(&mut self, kernel: Kernel) -> Slot {
        self.kernels.push(kernel);
        Slot(self.kernels.len() as u32 - 1)
    }

    pub fn push(&mut self, kernel: Kernel) -> Operand {
        let next = Slot(self.kernels.len() as u32);
        let slot = *self.made.entry(kernel).or_insert(next);
        self.kernels.extend((slot == next).then_some(kernel));
        Operand::Slot(slot)
    }

    pub fn slot(&mut self, operand: Operand) -> Slot {
        match if let Operand::Slot(_) = operand { operand } else { self.push(Kernel::Copy(operand)) } {
            Operand::Slot(slot) => slot,
            _ => unreachable!("a kernel's result is a slot"),
        }
    }

    /// Stands for a value that no lane can hold, so that every block goes to the scalar executor.
    pub fn leave_to_scalar(&mut self) -> Operand {
        self.rate(Operand::Constant(-1))
    }

    /// Asks that a rate is in range, and gives it.
    pub fn rate(&mut self, rate: Operand) -> Operand {
        if rate.constant().is_none_or(i64::is_negative) {
            self.push(Kernel::IsRate(rate));
        }
        rate
    }

    pub fn binary(&mut self, kind: Binary, x: Operand, y: Operand) -> Operand {
        let mirrored = match kind {
            Binary::AtMost => Some(Binary::AtLeast),
            Binary::AtLeast => Some(Binary::AtMost),
            Binary::Subtract | Binary::Divide | Binary::Unless => None,
            _ => Some(kind),
        };
        let rank = |operand| matches!(operand, Operand::Slot(_)) as i8 - operand.constant().is_some() as i8;
        if let Some(mirrored) = mirrored.filter(|_| rank(x) < rank(y)) {
            return self.binary(mirrored, y, x);
        }
        match (kind, x.constant(), y.constant()) {
            (Binary::Add | Binary::Subtract | Binary::Or, _, Some(0))
            | (Binary::Multiply, _, Some(1))
            | (Binary::And, _, Some(-1)) => x,
            (Binary::And | Binary::Unless, _, Some(0))
            | (Binary::Unless, Some(-1), _)
            | (Binary::And, Some(0), _) => Operand::ZERO,
            (Binary::Or, _, Some(-1))
            | (Binary::And, Some(-1), _)
            | (Binary::Unless | Binary::Add | Binary::Or, Some(0), _) => y,
            (Binary::AtMost, Some(x), Some(y)) | (Binary::AtLeast, Some(y), Some(x)) => {
                Operand::Constant(-i64::from(x <= y))
            }
            (Binary::Differs, Some(x), Some(y)) => Operand::Constant(-i64::from(x != y)),
            (Binary::Unless | Binary::Subtract, ..) if x == y => Operand::ZERO,
            _ => {
                let x = self.slot(x);
                self.push(Kernel::Binary(kind, x, y))
            }
        }
    }

    pub fn and(&mut self, truth: Operand, value: Operand) -> Operand {
        self.binary(Binary::And, truth, value)
    }

    pub fn choose(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Operand {
        let (otherwise, test) = (self.slot(otherwise), self.slot(test));
        self.push(Kernel::Ternary(Ternary::Choose, otherwise, test, then))
    }

    /// `given && low <= high`.
    pub fn at_most(&mut self, given: Operand, low: Operand, high: Operand) -> Operand {
        match (given, low, high) {
            (Operand::Slot(given), Operand::Slot(low), _) => {
                self.push(Kernel::Ternary(Ternary::AndAtMost, given, low, high))
            }
            (Operand::Slot(given), _, Operand::Slot(high)) => {
                self.push(Kernel::Ternary(Ternary::AndAtLeast, given, high, low))
            }
            _ => {
                let holds = self.binary(Binary::AtMost, low, high);
                self.and(given, holds)
            }
        }
    }

    /// Adds or subtracts where a truth holds.
    pub fn shift_if(&mut self, adds: bool, value: Operand, truth: Operand, change: Operand) -> Operand {
        let (plain, fused) =
            if adds { (Binary::Add, Ternary::AddIf) } else { (Binary::Subtract, Ternary::SubtractIf) };
        if let (Operand::Slot(value), Operand::Slot(truth), false) = (value, truth, change == Operand::ZERO) {
            return self.push(Kernel::Ternary(fused, value, truth, change));
        }
        let change = self.and(truth, change);
        self.binary(plain, value, change)
    }

    /// The sum of a constant and of operands times their factors.
    pub fn numerator(&mut self, terms: &[(Operand, i64)], constant: i64) -> Operand {
        let of_sign = |is_subtracted| {
            terms.iter().filter(move |term| (term.1 == -1) == is_subtracted && term.0 != Operand::ZERO)
        };
        let sum =
            of_sign(false).chain(of_sign(true)).fold(Operand::ZERO, |sum, &(value, factor)| match factor {
                -1 if sum != Operand::ZERO => self.binary(Binary::Subtract, sum, value),
                _ => {
                    let term = self.binary(Binary::Multiply, value, Operand::Constant(factor));
                    self.binary(Binary::Add, sum, term)
                }
            });
        self.binary(Binary::Add, sum, Operand::Constant(constant))
    }

    /// The same sum, raised to 0 and divided.
    pub fn quotient(&mut self, terms: &[(Operand, i64)], constant: i64, divisor: i64) -> Operand {
        let (value, factor) = match *terms {
            [term] | [term, (Operand::ZERO, _)] => term,
            _ => (self.numerator(terms, 0), 1),
        };
        if let Some(known) =
            value.constant().and_then(|value| value.checked_mul(factor)?.checked_add(constant))
        {
            return Operand::Constant(known.max(0) / divisor);
        } else if (factor, constant, divisor) == (1, 0, 1) {
            return self.binary(Binary::Greatest, value, Operand::ZERO);
        }
        let value = self.slot(value);
        self.push(Kernel::Quotient(value, Slope { factor, constant, divisor }))
    }

    /// How far `high` lies above `low`.
    pub fn gap(&mut self, high: Operand, low: Operand) -> Operand {
        match (high.constant(), low.constant().and_then(i64::checked_neg)) {
            (Some(high), _) => self.quotient(&[(low, -1)], high, 1),
            (_, Some(negated)) => self.quotient(&[(high, 1)], negated, 1),
            _ => self.quotient(&[(high, 1), (low, -1)], 0, 1),
        }
    }

    /// `given`, and `wanted` is at most the gap from `low` to `high`.
    pub fn spans(&mut self, given: Operand, wanted: Operand, high: Operand, low: Operand) -> Operand {
        match (wanted.constant(), high.constant(), low.constant()) {
            (Some(0), ..) => given,
            (Some(wanted), Some(high), _) if high.checked_sub(wanted).is_some() => {
                self.at_most(given, low, Operand::Constant(high - wanted))
            }
            (Some(wanted), _, Some(low)) if low.checked_add(wanted).is_some() => {
                self.at_most(given, Operand::Constant(low + wanted), high)
            }
            _ => {
                let gap = self.gap(high, low);
                self.at_most(given, wanted, gap)
            }
        }
    }

    pub fn finish(mut self, ir: &Function, index: usize) -> Program {
        let (mut kernels, mut escapes) =
            (std::mem::take(&mut self.kernels), std::mem::take(&mut self.escapes));
        let mut each_slot = |kernel: &mut Kernel, change: &mut dyn FnMut(&mut Slot)| match *kernel {
            Kernel::Escape(escape) => escapes[escape as usize].each_slot(&mut |slot| change(slot)),
            _ => kernel.each_slot(&mut |slot| change(slot)),
        };
        // Going backwards finds each result's last use, and the truth without which none of its uses matter.
        let mut uses: Vec<Option<(usize, Option<ValueId>)>> = vec![None; kernels.len()];
        for (place, kernel) in kernels.iter_mut().enumerate().rev() {
            let has_effect = matches!(kernel, Kernel::Store(..) | Kernel::Any(..) | Kernel::Escape(_));
            let is_check = matches!(kernel, Kernel::IsRate(_) | Kernel::Fits(..));
            uses[place] = uses[place].or((has_effect || is_check).then_some((place, None)));
            let guard = match (*kernel, uses[place]) {
                (_, None) => continue,
                (Kernel::Binary(Binary::And, _, Operand::Uniform(truth, _)), _)
                    if ir.values[truth].ty == Type::Truth =>
                {
                    Some(truth)
                }
                (_, Some((_, guard))) => guard,
            };
            each_slot(kernel, &mut |slot| {
                // A check reads only ranges, so it does not stop its operand from being left out.
                let (_, known) = uses[slot.0 as usize].get_or_insert((place, guard));
                *known = known.filter(|_| is_check || *known == guard);
            });
        }

        let (mut slots, mut free, mut count, mut code) =
            (vec![Slot(0); kernels.len()], Vec::new(), 0, Vec::new());
        for (place, mut kernel) in kernels.into_iter().enumerate() {
            let Some((last_use, guard)) = uses[place] else { continue };
            let out = free.pop().unwrap_or_else(|| {
                count += 1;
                Slot(count - 1)
            });
            slots[place] = out;
            each_slot(&mut kernel, &mut |slot| {
                let giver = slot.0 as usize;
                *slot = slots[giver];
                free.extend(uses[giver].take_if(|it| it.0 == place).map(|_| *slot));
            });
            free.extend((last_use == place).then_some(out));
            code.push(Instruction {
                kernel,
                out,
                guard: guard.filter(|_| !matches!(kernel, Kernel::Load(..))),
            });
        }
        let mut uniforms = Vec::from_iter(self.uniforms);
        uniforms.sort_unstable();
        let assumes = |it: &Instruction| match it.kernel {
            Kernel::Escape(escape) => {
                escapes[escape as usize].outputs.iter().any(|output| matches!(output.2, Bound::Assumed(_)))
            }
            kernel => matches!(kernel, Kernel::Load(..)),
        };
        Program {
            index,
            loads: code.iter().take_while(|it| matches!(it.kernel, Kernel::Load(..))).count(),
            assuming: code.iter().rposition(assumes).map_or(0, |last| last + 1),
            code,
            escapes,
            uniforms,
            unlimited: self.unlimited,
            slots: count as usize,
            inputs: self.inputs as usize,
        }
    }
}
