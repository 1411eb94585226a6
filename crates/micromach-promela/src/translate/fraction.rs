//! The language's exact arithmetic, on pairs of Promela integers.

use micromach::tooling::number::{Binary, Number, Ratio, Unary, Value};

use super::Obstacle;
use crate::promela::Int;

/// It need not be in lowest terms. `below` is above 0.
#[derive(Clone, Debug)]
pub struct Fraction {
    pub above: Int,
    pub below: Int,
}

impl From<Int> for Fraction {
    fn from(above: Int) -> Self {
        Self { above, below: 1.into() }
    }
}

impl Fraction {
    pub fn constant(value: Value) -> Result<Self, Obstacle> {
        let Number::Exact(ratio) = value.number else { return Err(Obstacle::Inexact) };
        let part = |part: i128| i64::try_from(part).map(Int::from).map_err(|_| Obstacle::Overflow);
        Self { above: part(ratio.numerator())?, below: part(ratio.denominator())? }.checked()
    }

    pub fn checked(self) -> Result<Self, Obstacle> {
        if self.above.overflows() || self.below.overflows() { Err(Obstacle::Overflow) } else { Ok(self) }
    }

    pub fn cut(&self) -> Int {
        &self.above / &self.below
    }

    pub fn select(test: &Int, then: &Self, otherwise: &Self) -> Self {
        match then.below.constant().and(otherwise.below.constant()) {
            Some(_) => {
                let (then, otherwise, below) = then.beside(otherwise);
                Self { above: test.select(then, otherwise), below }
            }
            None => Self {
                above: test.select(&then.above, &otherwise.above),
                below: test.select(&then.below, &otherwise.below),
            },
        }
    }

    pub fn unary(&self, operator: Unary) -> Result<Self, Obstacle> {
        let Self { above, below } = self;
        Ok(match operator {
            Unary::Negate => Self { above: -above, below: below.clone() },
            Unary::Abs => Self { above: above.abs(), below: below.clone() },
            Unary::Not => above.equals(0).into(),
            Unary::Floor => (self.cut() - (above % below).below(0)).into(),
            Unary::Ceil => (self.cut() + (above % below).above(0)).into(),
            Unary::Round => ((above + above.sign() * (below / 2)) / below).into(),
            Unary::Sqrt | Unary::Ln => return Err(Obstacle::Inexact),
        })
    }

    pub fn binary(&self, operator: Binary, other: &Self) -> Result<Self, Obstacle> {
        let (left, right, below) = self.beside(other);
        Ok(match operator {
            Binary::Add => Self { above: left + right, below },
            Binary::Subtract => Self { above: left - right, below },
            Binary::Min => Self { above: left.min(right), below },
            Binary::Max => Self { above: left.max(right), below },
            Binary::Multiply => self.times(other),
            Binary::Divide => self.times(&other.inverse()),
            Binary::Mod => Self { above: remainder(&left, &right), below },
            Binary::Power => return self.power(other),
            Binary::Less => left.below(right).into(),
            Binary::LessOrEqual => left.at_most(right).into(),
            Binary::Greater => left.above(right).into(),
            Binary::GreaterOrEqual => right.at_most(left).into(),
            Binary::Equal => left.equals(right).into(),
            Binary::NotEqual => left.equals(right).equals(0).into(),
        })
    }

    /// Both numerators over one denominator, and that.
    fn beside(&self, other: &Self) -> (Int, Int, Int) {
        let (ours, theirs) = match self.below.constant().zip(other.below.constant()) {
            Some((ours, theirs)) => {
                let lowest = Ratio::new(ours.into(), theirs.into());
                (Int::from(lowest.numerator() as i64), Int::from(lowest.denominator() as i64))
            }
            None => (self.below.clone(), other.below.clone()),
        };
        (&self.above * &theirs, &other.above * ours, &self.below * theirs)
    }

    fn times(&self, other: &Self) -> Self {
        Self { above: &self.above * &other.above, below: &self.below * &other.below }
    }

    /// That of 0 is 0, as a division by zero gives 0.
    fn inverse(&self) -> Self {
        Self { above: self.above.sign() * &self.below, below: self.above.abs().max(1) }
    }

    /// Lists the power for each value that the exponent can have.
    fn power(&self, exponent: &Self) -> Result<Self, Obstacle> {
        let times = &exponent.above;
        if exponent.below.constant() != Some(1) || times.abs().high() > 31 {
            return Err(Obstacle::Exponent);
        }
        let fixed = |times: i64| {
            let factor = if times < 0 { self.inverse() } else { self.clone() };
            (0..times.abs()).try_fold(Self::from(Int::from(1)), |power, _| power.times(&factor).checked())
        };
        (times.low()..times.high()).try_fold(fixed(times.high())?, |others, value| {
            Self::select(&times.equals(value), &fixed(value)?, &others).checked()
        })
    }
}

/// It has the sign of the divisor, and is 0 if that is.
fn remainder(whole: &Int, divisor: &Int) -> Int {
    let size = divisor.abs().max(1);
    let rest = if whole.low() >= 0 { whole % &size } else { (whole % &size + &size) % &size };
    divisor.below(0).and(&rest.above(0)).select(&rest - size, &rest)
}
