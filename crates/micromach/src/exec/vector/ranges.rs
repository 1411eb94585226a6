//! Bounds every value of a vector program from the ranges of its inputs.

use super::program::{Binary, Bound, Kernel, Operand, Program, Slope, Slot, Ternary};

/// The least and greatest that a value can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Range(pub i128, pub i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Width {
    Short,
    Int,
    Long,
    /// Even 64 bits may not do.
    TooWide,
}

impl Range {
    const TRUTH: Self = Self(-1, 0);

    fn exactly(value: i64) -> Self {
        Self(value.into(), value.into())
    }

    /// Widens it to hold a number, and tells whether it had to. Its bounds are powers of two, so that this is rare.
    #[inline]
    pub fn admit(&mut self, value: i64) -> bool {
        if (self.0..=self.1).contains(&i128::from(value)) {
            return false;
        }
        let ones = |value: i64| (1i128 << (i64::BITS - value.leading_zeros())) - 1;
        *self =
            if value < 0 { Self(!ones(!value), self.1.max(ones(!value))) } else { Self(self.0, ones(value)) };
        self.0 = if self.0 < 0 { !self.1 } else { 0 };
        true
    }

    fn hull(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn or_zero(self) -> Self {
        self.hull(Self(0, 0))
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0), self.1.saturating_add(other.1))
    }

    fn negated(self) -> Self {
        Self(self.1.saturating_neg(), self.0.saturating_neg())
    }

    fn times(self, other: Self) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        corners
            .into_iter()
            .map(|(a, b)| a.saturating_mul(b))
            .fold(Self(i128::MAX, i128::MIN), |all, it| all.hull(Self(it, it)))
    }

    /// The least number of each width is left out, as that of 64 bits is poison.
    fn fits(self, bits: u32) -> bool {
        -(1 << (bits - 1)) < self.0 && self.1 < 1 << (bits - 1)
    }

    /// The range of a bitwise function.
    fn of_bits(self, other: Self) -> Self {
        let both = self.hull(other).or_zero();
        let ones = (1 << (i128::BITS - (both.1 | !both.0.min(-1)).leading_zeros()).min(100)) - 1;
        if [self, other].iter().any(|it| it.hull(Self::TRUTH) == Self::TRUTH) {
            both
        } else {
            Self(if both.0 < 0 { !ones } else { 0 }, ones)
        }
    }
}

/// The narrowest lanes that every value fits. `ranges` has room for those of the program's slots.
pub(super) fn judge(program: &Program, inputs: &[Range], ranges: &mut [Range]) -> Width {
    let (mut widest, mut all_fit) = (Range::TRUTH, true);
    for instruction in &program.code {
        let of = |slot: Slot| ranges[slot.0 as usize];
        let any = |operand| match operand {
            Operand::Slot(slot) => of(slot),
            Operand::Constant(value) => Range::exactly(value),
            Operand::Uniform(_, input) => inputs[input as usize],
        };
        // A constant or a register is put in lanes as it is used.
        let mut in_lanes = |range: Range| {
            widest = widest.hull(range);
            range
        };
        let range = match instruction.kernel {
            Kernel::Load(.., Some(input)) => inputs[input as usize],
            Kernel::Copy(x) => any(x),
            Kernel::Binary(kind, x, y) => binary(kind, of(x), in_lanes(any(y))),
            Kernel::Ternary(kind, x, _, z) => match (kind, in_lanes(any(z))) {
                (Ternary::AddIf, z) => of(x).plus(z.or_zero()),
                (Ternary::SubtractIf, z) => of(x).plus(z.or_zero().negated()),
                (Ternary::Choose, z) => of(x).hull(z),
                _ => Range::TRUTH,
            },
            Kernel::Quotient(x, Slope { factor, constant, divisor }) => {
                // The sum is right if it fits, even where a part of it has wrapped round.
                let sum = in_lanes(of(x).times(Range::exactly(factor)).plus(Range::exactly(constant)));
                in_lanes(Range::exactly(divisor));
                Range(sum.0.max(0) / i128::from(divisor), sum.1.max(0) / i128::from(divisor))
            }
            Kernel::IsRate(x) => {
                all_fit &= any(x).0 >= 0;
                Range::TRUTH
            }
            Kernel::Fits(x, y) => {
                all_fit &= any(x).plus(any(y)).fits(i64::BITS);
                Range::TRUTH
            }
            Kernel::Escape(escape) => {
                let escape = &program.escapes[escape as usize];
                all_fit &= escape.reach.iter().all(|&it| any(it).0 >= 0);
                let reach = escape.reach.iter().fold(0i128, |sum, &it| sum.saturating_add(any(it).1));
                for &(_, slot, bound) in &escape.outputs {
                    let before = &mut ranges[slot.0 as usize];
                    *before = in_lanes(match bound {
                        Bound::Truth => Range::TRUTH,
                        Bound::Changes => before.plus(Range(-reach, reach)),
                        Bound::Counts => before.or_zero().plus(Range(0, reach)),
                        Bound::Assumed(input) => before.hull(inputs[input as usize]),
                    });
                }
                Range::TRUTH
            }
            Kernel::Load(..) | Kernel::Precedes(..) | Kernel::Store(..) | Kernel::Any(..) => Range::TRUTH,
        };
        ranges[instruction.out.0 as usize] = in_lanes(range);
    }
    let widths = [(Width::Short, i16::BITS), (Width::Int, i32::BITS), (Width::Long, i64::BITS)];
    widths
        .into_iter()
        .find(|&(_, bits)| all_fit && widest.fits(bits))
        .map_or(Width::TooWide, |(width, _)| width)
}

fn binary(kind: Binary, x: Range, y: Range) -> Range {
    let is_truth = |range: Range| range.hull(Range::TRUTH) == Range::TRUTH;
    match kind {
        Binary::Add => x.plus(y),
        Binary::Subtract => x.plus(y.negated()),
        Binary::Multiply => x.times(y),
        Binary::Divide => x.or_zero(),
        Binary::Least => Range(x.0.min(y.0), x.1.min(y.1)),
        Binary::Greatest => Range(x.0.max(y.0), x.1.max(y.1)),
        // A truth that masks a number leaves it, or 0.
        Binary::And | Binary::Unless if is_truth(x) => y.or_zero(),
        Binary::And if is_truth(y) => x.or_zero(),
        Binary::And | Binary::Or | Binary::Unless => x.of_bits(y),
        Binary::AtMost | Binary::AtLeast | Binary::Differs => Range::TRUTH,
    }
}
