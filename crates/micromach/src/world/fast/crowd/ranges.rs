//! Bounds every value of a table's step from the bounds of what it reads, before anything changes.

use super::lane::Lane;
use super::ops::{Column, Lanes, Op, Operand, Scalar, Slope, Three, Two};
use super::tier::kernel;
use super::{Crowd, Tier};

/// The least and greatest that a value can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range(i128, i128);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Short,
    Int,
    Long,
}

/// What follows from the bounds of the inputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// `None` if even 64 bits may not do.
    pub width: Option<Width>,
    /// The most that one row can add to all the totals and claims of a step.
    pub heaviest_row: u64,
}

impl Range {
    const TRUTH: Self = Self(-1, 0);

    /// Rounded outwards to powers of two, so that it seldom changes from step to step.
    pub fn around(least: i64, greatest: i64) -> Self {
        let ones = |value: i64| (1i128 << (i64::BITS - value.max(0).leading_zeros())) - 1;
        Self(if least < 0 { !ones(!least) } else { 0 }, ones(greatest))
    }

    pub fn of_lanes<L: Lane>(tier: Tier, lanes: &[L]) -> Self {
        match kernel!(tier, lanes.iter().fold(L::default(), |bits, &value| bits | value)).wide() {
            bits @ 0.. => Self::around(0, bits),
            _ => {
                let bits = kernel!(tier, lanes.iter().fold(L::default(), |bits, &x| bits | x.max(!x))).wide();
                Self::around(!bits, bits)
            }
        }
    }

    fn exactly(value: i64) -> Self {
        Self(value.into(), value.into())
    }

    pub fn hull(self, other: Self) -> Self {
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
            .map(|(a, b)| a.saturating_mul(b))
            .map(|corner| Self(corner, corner))
            .into_iter()
            .fold(Self(i128::MAX, i128::MIN), Self::hull)
    }

    fn fits(self, bits: u32) -> bool {
        -(1 << (bits - 1)) <= self.0 && self.1 < 1 << (bits - 1)
    }
}

/// `inputs` has the range of each of the crowd's inputs, and `ranges` room for those of its operations.
pub fn judge(crowd: &Crowd, inputs: &[Range], ranges: &mut [Range]) -> Verdict {
    let (mut widest, mut heaviest_row, mut tickets_fit) = (Range::TRUTH, 0i128, true);
    for step in &crowd.program {
        let of = |lanes: Lanes| ranges[lanes.0 as usize];
        let scalar = match step.op.scalar() {
            Some(Scalar::Constant(value)) => Range::exactly(value),
            Some(Scalar::Reg(_)) => inputs[step.input as usize],
            _ => Range::TRUTH,
        };
        let last = |operand| if let Operand::Lanes(lanes) = operand { of(lanes) } else { scalar };
        let range = match step.op {
            Op::Splat(_) => scalar,
            Op::Load(Column::Flags(_)) => Range(0, u8::MAX.into()),
            Op::Load(Column::Tickets(column)) => of(crowd.tickets[column]).hull(Range::TRUTH),
            Op::Load(_) => inputs[step.input as usize],
            Op::Two(kind, x, y) => two(kind, of(x), last(y)),
            Op::Three(Three::AddIf, x, _, z) => of(x).plus(last(z).or_zero()),
            Op::Three(Three::SubtractIf, x, _, z) => of(x).plus(last(z).or_zero().negated()),
            Op::Quotient(x, Slope { factor, constant, divisor }) => {
                // The sum is right if it fits, even where a part of it has wrapped round.
                let sum = of(x).times(Range::exactly(factor)).plus(Range::exactly(constant));
                widest = widest.hull(sum).hull(Range::exactly(divisor));
                Range(sum.0.max(0) / i128::from(divisor), sum.1.max(0) / i128::from(divisor))
            }
            Op::Claim(_, amounts) => {
                heaviest_row = amounts
                    .iter()
                    .fold(heaviest_row, |sum, &amounts| sum.saturating_add(of(amounts).1.max(0)));
                of(amounts[0]).hull(Range::TRUTH)
            }
            Op::Total(x, _) => {
                heaviest_row = heaviest_row.saturating_add(of(x).1.max(0));
                Range::TRUTH
            }
            Op::Store(Column::Tickets(_), x) => {
                tickets_fit &= of(x).fits(i32::BITS);
                Range::TRUTH
            }
            Op::Three(..) | Op::Precedes(..) | Op::Store(..) | Op::Any(..) | Op::Mark(..) => Range::TRUTH,
        };
        widest = widest.hull(range).hull(scalar);
        ranges[step.out.0 as usize] = range;
    }
    let widths = [(Width::Short, i16::BITS), (Width::Int, i32::BITS), (Width::Long, i64::BITS)];
    let width =
        widths.into_iter().find(|&(_, bits)| tickets_fit && widest.fits(bits)).map(|(width, _)| width);
    Verdict { width, heaviest_row: heaviest_row.try_into().unwrap_or(u64::MAX) }
}

/// One operand of the bitwise functions is always a truth.
fn two(kind: Two, x: Range, y: Range) -> Range {
    match kind {
        Two::Add => x.plus(y),
        Two::Subtract => x.plus(y.negated()),
        Two::Multiply => x.times(y),
        Two::Least => Range(x.0.min(y.0), x.1.min(y.1)),
        Two::Greatest => Range(x.0.max(y.0), x.1.max(y.1)),
        Two::And | Two::Or | Two::Unless => x.hull(y).or_zero(),
        Two::AtMost | Two::AtLeast | Two::Has => Range::TRUTH,
    }
}
