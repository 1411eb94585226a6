//! Bounds on a number over many laps. They hold whether it is worked out exactly or not.
//!
//! An operation gives `None` if its result may have a fault in some laps only, or is too hard to bound.

use std::cmp::Ordering;

use super::course::{Course, Drift, Line};
use super::horizon::{magnitude, share};
use crate::graph::Lookup;
use crate::number::{Binary, Real, Unary, Value};

/// Binary64 holds every whole number below this.
const EXACT: f64 = (1u64 << 52) as f64;
/// Far more than one operation's rounding, and than the distance within which inexact numbers are equal.
const SLACK: f64 = 1e-13;

#[derive(Clone, Copy, Debug)]
pub(super) enum Span {
    /// It is the very same in every lap, with the same faults.
    Point(Value),
    /// It has no faults.
    Range(Range),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub ends: [Real; 2],
    /// If it is a small whole number that nothing has rounded, it changes by multiples of this. Otherwise this is 0.
    stride: u64,
}

impl Range {
    /// Widens the ends, unless they are those of a small whole number.
    fn new([low, high]: [Real; 2], stride: u64) -> Self {
        if stride > 0 && -EXACT < low.to_f64() && high.to_f64() < EXACT {
            return Self { ends: [low, high], stride };
        }
        let slack = |end| share(magnitude(end), SLACK);
        Self { ends: [low.minus(slack(low)), high.plus(slack(high))], stride: 0 }
    }

    fn around(values: &[Real], stride: u64) -> Option<Self> {
        let all = || values.iter().copied();
        Some(Self::new([all().min_by(|a, b| a.order(*b))?, all().max_by(|a, b| a.order(*b))?], stride))
    }

    fn signs(self) -> [Ordering; 2] {
        self.ends.map(Real::sign)
    }

    fn is_below(self, other: Self) -> bool {
        self.ends[1].order(other.ends[0]).is_lt()
    }

    fn has_zero(self) -> bool {
        self.signs()[0].is_le() && self.signs()[1].is_ge()
    }

    /// For a function that only rises or only falls.
    fn map(self, apply: impl Fn(Value) -> Value, stride: u64) -> Option<Self> {
        let [low, high] = self.ends.map(|end| plain(apply(end.into())));
        Self::around(&[low?, high?], stride)
    }

    /// For a function that does so in each operand while the other stays.
    fn corners(self, op: Binary, other: Self, stride: u64) -> Option<Self> {
        let corner = |a: usize, b: usize| plain(Value::from(self.ends[a]).binary(op, other.ends[b].into()));
        match op {
            Binary::Add | Binary::Min | Binary::Max => {
                Some(Self::new([corner(0, 0)?, corner(1, 1)?], stride))
            }
            _ => Self::around(&[corner(0, 0)?, corner(0, 1)?, corner(1, 0)?, corner(1, 1)?], stride),
        }
    }
}

fn plain(value: Value) -> Option<Real> {
    value.faults.is_empty().then(|| value.to_inexact())
}

impl From<Value> for Span {
    fn from(value: Value) -> Self {
        Self::Point(value)
    }
}

impl Span {
    pub fn of_line(line: Line, laps: u64) -> Option<Self> {
        let stride = if line.noise.is_zero() { line.slope.unsigned_abs() as u64 } else { 1 };
        let [low, high] = line.bounds(laps).map(|end| Real::new(end as f64));
        Some(Self::Range(Range::new([low?, high?], stride)))
    }

    /// A whole number.
    #[inline]
    pub fn of_whole(course: Course, laps: u64) -> Option<Self> {
        if laps == 1 || course.is_fixed() {
            Some(Self::Point(course.now.into()))
        } else {
            Self::of_line(course.line(), laps)
        }
    }

    /// A number whose first word has this drift.
    pub fn of_number(value: Value, drift: Drift, laps: u64) -> Option<Self> {
        match drift {
            Drift::None => Some(value.into()),
            _ if laps == 1 => Some(value.into()),
            Drift::Between(ends) => Some(Self::Range(Range { ends, stride: 0 })),
            Drift::Real(each) => {
                let (now, last) = (value.to_inexact(), Real::from(laps - 1));
                let size = magnitude(now).plus(magnitude(each[0]).plus(magnitude(each[1])).multiply(last)?);
                // A fall may cancel most of the number, and leave its rounding.
                let low =
                    each[0].sign().is_lt().then(|| Some(each[0].multiply(last)?.minus(share(size, SLACK))));
                let high =
                    each[1].sign().is_gt().then(|| Some(each[1].multiply(last)?.plus(share(size, SLACK))));
                let end =
                    |change: Option<Option<Real>>| change.map_or(Some(now), |change| Some(now.plus(change?)));
                Some(Self::Range(Range::new([end(low)?, end(high)?], 0)))
            }
            _ => None,
        }
    }

    pub fn point(self) -> Option<Value> {
        if let Self::Point(value) = self { Some(value) } else { None }
    }

    pub fn range(self) -> Option<Range> {
        match self {
            Self::Point(value) => Some(Range::new([plain(value)?; 2], value.as_whole().is_some().into())),
            Self::Range(range) => Some(range),
        }
    }

    /// The same with the faults of a test that chose it.
    pub fn after(self, test: Value) -> Option<Self> {
        match self {
            Self::Point(value) => Some(value.with(test.faults).into()),
            Self::Range(_) => test.faults.is_empty().then_some(self),
        }
    }

    /// 1 or 0, if that is the same in every lap.
    pub fn truth(self) -> Option<Value> {
        match self {
            Self::Point(value) => Some(value.truth()),
            Self::Range(range) if range.signs() == [Ordering::Equal; 2] => Some(false.into()),
            Self::Range(range) => (!range.has_zero()).then(|| true.into()),
        }
    }

    /// Whether a function that only rises, or only falls, gives the same in every lap.
    pub fn is_steady<T: PartialEq>(self, apply: impl Fn(Value) -> T) -> bool {
        match self {
            Self::Point(_) => true,
            Self::Range(Range { ends: [low, high], .. }) => apply(low.into()) == apply(high.into()),
        }
    }

    /// A whole amount with its `add`, if that is sure to be in range.
    pub fn with_bonus(self, bonus: Self) -> Option<Self> {
        let cut = match bonus {
            Self::Point(bonus) => Value::from(bonus.cut().0).with(bonus.cut().1).into(),
            Self::Range(range) => Self::Range(range.map(|it| it.cut().0.into(), 1)?).rounded(Unary::Floor)?,
        };
        let is_small = |span: Self| span.range().is_some_and(|it| it.stride > 0);
        Some(self.binary(Binary::Add, cut)?).filter(|&sum| is_small(cut) && is_small(sum))
    }

    pub fn looked_up(self, lookup: &Lookup) -> Option<Self> {
        let place = |key: Value| lookup.place(key.unary(Unary::Floor).cut().0);
        let key = match self {
            Self::Point(key) => key,
            Self::Range(range) => {
                Some(range.ends[0].into()).filter(|&low| self.is_steady(place) && place(low).is_some())?
            }
        };
        Some(lookup.get(key).into())
    }

    fn rounded(self, op: Unary) -> Option<Self> {
        let range = self.range()?.map(|it| it.unary(op), 1)?;
        let is_one = range.stride > 0 && range.ends[0] == range.ends[1];
        Some(if is_one { Value::from(range.ends[0].to_f64() as i64).into() } else { Self::Range(range) })
    }

    pub fn unary(self, op: Unary) -> Option<Self> {
        let range = match self {
            Self::Point(value) => return Some(value.unary(op).into()),
            Self::Range(range) => range,
        };
        Some(Self::Range(match op {
            Unary::Not => return Some(self.truth()?.unary(op).into()),
            Unary::Floor | Unary::Ceil | Unary::Round => return self.rounded(op),
            Unary::Negate => range.map(|it| it.unary(op), range.stride)?,
            Unary::Abs => {
                let [low, high] = range.ends.map(magnitude);
                Range::around(
                    &[low, high, if range.has_zero() { Real::default() } else { low }],
                    range.stride.min(1),
                )?
            }
            Unary::Sqrt | Unary::Ln => range.map(|it| it.unary(op), 0)?,
        }))
    }

    pub fn binary(self, op: Binary, other: Self) -> Option<Self> {
        if let (Self::Point(left), Self::Point(right)) = (self, other) {
            return Some(left.binary(op, right).into());
        }
        if let (Binary::Divide | Binary::Mod, Self::Point(divisor)) = (op, other)
            && !divisor.is_true()
        {
            return Some(Value::undefined().with(divisor.faults).into());
        }
        let (left, right) = (self.range()?, other.range()?);
        let whole = left.stride.min(right.stride).min(1);
        // A row of a table may have a price that grows by 0.
        let is = |span: Self, number| whole > 0 && span.point().and_then(Value::as_whole) == Some(number);
        match op {
            Binary::Power if is(self, 1) => return Some(self),
            Binary::Multiply if is(self, 0) || is(other, 0) => return Some(Value::from(0).into()),
            _ => {}
        }
        Some(Self::Range(match op {
            Binary::Add | Binary::Subtract if other.point().is_some() => {
                left.corners(op, right, left.stride * whole)?
            }
            Binary::Add | Binary::Subtract | Binary::Multiply => left.corners(op, right, whole)?,
            Binary::Divide if !right.has_zero() => left.corners(op, right, 0)?,
            Binary::Power
                if left.signs()[0].is_gt() || (left.signs()[0].is_eq() && right.signs()[0].is_gt()) =>
            {
                left.corners(op, right, 0)?
            }
            Binary::Divide | Binary::Power => return None,
            Binary::Mod => return self.modulo(other),
            Binary::Min | Binary::Max if left.is_below(right) || right.is_below(left) => {
                return Some(if left.is_below(right) == (op == Binary::Min) { self } else { other });
            }
            Binary::Min | Binary::Max => left.corners(op, right, whole)?,
            _ => return compare(left, op, right),
        }))
    }

    fn modulo(self, divisor: Self) -> Option<Self> {
        let (range, whole) = (self.range()?, divisor.point().and_then(Value::as_whole));
        let Some(whole) = whole.filter(|&whole| whole > 0 && range.stride > 0) else {
            let times = self.binary(Binary::Divide, divisor)?.unary(Unary::Floor)?.point()?;
            return self.binary(Binary::Subtract, divisor.binary(Binary::Multiply, times.into())?);
        };
        let [low, high] = range.ends.map(|end| end.to_f64() as i64);
        let ends = match [low, high].map(|end| end.rem_euclid(whole)) {
            [rest, _] if range.stride.is_multiple_of(whole as u64) => return Some(Value::from(rest).into()),
            rests if low.div_euclid(whole) == high.div_euclid(whole) => rests,
            _ => [0, whole - 1],
        };
        Some(Self::Range(Range::new(ends.map(|end| (end as u64).into()), 1)))
    }
}

/// A comparison that is not the same in every lap lies between 0 and 1.
fn compare(left: Range, op: Binary, right: Range) -> Option<Span> {
    let orders = [
        (Ordering::Less, left.ends[0].order(right.ends[1]).is_lt()),
        (Ordering::Equal, !left.is_below(right) && !right.is_below(left)),
        (Ordering::Greater, left.ends[1].order(right.ends[0]).is_gt()),
    ];
    let may_give = |truth| orders.iter().any(|&(order, may_be)| may_be && op.compares(order) == Some(truth));
    Some(match (may_give(false), may_give(true)) {
        (true, true) => Span::Range(Range::new([0.into(), 1.into()], 1)),
        (_, truth) => Value::from(truth).into(),
    })
}
