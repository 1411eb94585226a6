//! The four kinds of number that a tree is worked out in. An operation gives `None` where its result would have a
//! fault, or would not be of that kind.

use std::cmp::Ordering;

use crate::eval::Fraction;
use crate::ir::action::Constant;
use crate::number::{Binary, Real, Unary, Value};

pub(super) trait Kind: Copy {
    fn of_whole(whole: i64) -> Self;
    fn of_fraction(fraction: Fraction) -> Option<Self>;
    fn of_value(value: Value) -> Option<Self>;
    fn unary(self, op: Unary) -> Option<Self>;
    /// For any operator but a comparison.
    fn binary(self, op: Binary, right: Self) -> Option<Self>;
    fn compare(self, right: Self) -> Ordering;

    #[inline(always)]
    fn of_real(real: Real) -> Option<Self> {
        Self::of_value(real.into())
    }

    #[inline(always)]
    fn of_constant(constant: &Constant) -> Option<Self> {
        Self::of_fraction(constant.fraction?)
    }
}

impl Kind for i64 {
    #[inline(always)]
    fn of_whole(whole: i64) -> Self {
        whole
    }

    #[inline(always)]
    fn of_fraction(Fraction(above, below): Fraction) -> Option<Self> {
        (below == 1).then_some(above)
    }

    fn of_value(value: Value) -> Option<Self> {
        value.as_whole().filter(|_| value.faults.is_empty())
    }

    #[inline(always)]
    fn unary(self, op: Unary) -> Option<Self> {
        Self::of_fraction(Fraction(self, 1).unary(op)?)
    }

    #[inline(always)]
    fn binary(self, op: Binary, right: Self) -> Option<Self> {
        match op {
            Binary::Add => self.checked_add(right),
            Binary::Subtract => self.checked_sub(right),
            Binary::Multiply => self.checked_mul(right),
            Binary::Min => Some(self.min(right)),
            Binary::Max => Some(self.max(right)),
            Binary::Mod if right > 0 => Some(self.rem_euclid(right)),
            Binary::Power => self.checked_pow(right.try_into().ok()?),
            _ => None,
        }
    }

    #[inline(always)]
    fn compare(self, right: Self) -> Ordering {
        self.cmp(&right)
    }
}

impl Kind for Fraction {
    #[inline(always)]
    fn of_whole(whole: i64) -> Self {
        Self(whole, 1)
    }

    #[inline(always)]
    fn of_fraction(fraction: Fraction) -> Option<Self> {
        Some(fraction)
    }

    fn of_value(value: Value) -> Option<Self> {
        Self::of(value)
    }

    #[inline(always)]
    fn unary(self, op: Unary) -> Option<Self> {
        Fraction::unary(self, op)
    }

    #[inline(always)]
    fn binary(self, op: Binary, right: Self) -> Option<Self> {
        Fraction::binary(self, op, right)
    }

    #[inline(always)]
    fn compare(self, right: Self) -> Ordering {
        (i128::from(self.0) * i128::from(right.1)).cmp(&(i128::from(right.0) * i128::from(self.1)))
    }
}

/// An exact operand beside an inexact one is first rounded, so this kind takes any number.
impl Kind for Real {
    #[inline(always)]
    fn of_whole(whole: i64) -> Self {
        Self::from_bits(((whole as f64).to_bits(), 0))
    }

    #[inline(always)]
    fn of_fraction(fraction @ Fraction(above, below): Fraction) -> Option<Self> {
        // Numbers of 53 bits are exact in binary64, so their quotient is rounded once.
        match (above.unsigned_abs() | below as u64) >> f64::MANTISSA_DIGITS {
            0 => Some(Self::from_bits(((above as f64 / below as f64).to_bits(), 0))),
            _ => Self::of_value(fraction.into()),
        }
    }

    fn of_value(value: Value) -> Option<Self> {
        value.faults.is_empty().then(|| value.to_inexact())
    }

    #[inline(always)]
    fn of_real(real: Real) -> Option<Self> {
        Some(real)
    }

    #[inline(always)]
    fn of_constant(constant: &Constant) -> Option<Self> {
        Some(constant.real)
    }

    #[inline(always)]
    fn unary(self, op: Unary) -> Option<Self> {
        if op == Unary::Sqrt { self.sqrt() } else { Self::of_value(Value::from(self).unary(op)) }
    }

    #[inline(always)]
    fn binary(self, op: Binary, right: Self) -> Option<Self> {
        match op {
            Binary::Add => self.add(right),
            Binary::Subtract => self.subtract(right),
            Binary::Multiply => self.multiply(right),
            Binary::Divide => self.divide(right),
            Binary::Min => Some(if right.order(self).is_lt() { right } else { self }),
            Binary::Max => Some(if right.order(self).is_gt() { right } else { self }),
            _ => Self::of_value(Value::from(self).binary(op, right.into())),
        }
    }

    #[inline(always)]
    fn compare(self, right: Self) -> Ordering {
        Real::compare(self, right)
    }
}

impl Kind for Value {
    fn of_whole(whole: i64) -> Self {
        whole.into()
    }

    fn of_fraction(fraction: Fraction) -> Option<Self> {
        Some(fraction.into())
    }

    fn of_value(value: Value) -> Option<Self> {
        value.faults.is_empty().then_some(value)
    }

    fn of_constant(constant: &Constant) -> Option<Self> {
        Some(constant.value)
    }

    fn unary(self, op: Unary) -> Option<Self> {
        Self::of_value(Value::unary(self, op))
    }

    fn binary(self, op: Binary, right: Self) -> Option<Self> {
        Self::of_value(Value::binary(self, op, right))
    }

    fn compare(self, right: Self) -> Ordering {
        Value::compare(self, right)
    }
}
