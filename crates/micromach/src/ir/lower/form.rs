//! Fractions whose numerators are sums of values. An expression stays in this form for as long as it
//! can, so `2 + farmers / 8` becomes one instruction. `None` means that it has no such form.

use smallvec::SmallVec;

use crate::graph::TableId;
use crate::ir::builder::Builder;
use crate::ir::{Arithmetic, Linear, Op, Type, ValueId};
use crate::number::{Binary, Unary, gcd};

/// With factors below this, no sum that a form can have outgrows the 128 bits in which the language is exact.
const FACTOR_LIMIT: i64 = 1 << 56;

/// `(constant + each value times its factor) / (divisor * over)`. Both of those are above 0.
#[derive(Debug)]
pub(super) struct Form {
    pub terms: SmallVec<[(ValueId, i64); 2]>,
    pub constant: i64,
    pub divisor: i64,
    pub over: ValueId,
}

/// The derived one would copy the terms one by one.
impl Clone for Form {
    fn clone(&self) -> Self {
        Self { terms: SmallVec::from_slice(&self.terms), ..*self }
    }
}

impl Form {
    pub fn fraction(constant: i64, divisor: i64) -> Self {
        Self { terms: SmallVec::new(), constant, divisor, over: ValueId::ONE }
    }

    pub fn of(value: ValueId, factor: i64, code: &Builder) -> Self {
        match code.function.constant(value).and_then(|constant| constant.checked_mul(factor)) {
            Some(constant) => Self::fraction(constant, 1),
            None => Self { terms: smallvec::smallvec![(value, factor)], ..Self::fraction(0, 1) },
        }
    }

    fn is_constant(&self) -> bool {
        self.terms.is_empty() && self.over == ValueId::ONE
    }

    /// Multiplies the numerator. A term stays even with a factor of 0, as its value may be poison.
    pub fn times(mut self, factor: i64) -> Option<Self> {
        for term in &mut self.terms {
            term.1 = term.1.checked_mul(factor).filter(|it| it.unsigned_abs() < FACTOR_LIMIT as u64)?;
        }
        Some(Self { constant: self.constant.checked_mul(factor)?, ..self })
    }

    /// Adds to the numerator.
    pub fn nudged(self, by: i64) -> Option<Self> {
        Some(Self { constant: self.constant.checked_add(by)?, ..self })
    }

    fn divided(self, by: i64) -> Option<Self> {
        let mut form =
            Self { divisor: self.divisor.checked_mul(by).filter(|&it| it < FACTOR_LIMIT)?, ..self };
        if form.divisor > 1 {
            let numbers = form.terms.iter().map(|term| term.1).chain([form.constant]);
            let common =
                numbers.fold(form.divisor as u128, |common, it| gcd(common, it.unsigned_abs().into())) as i64;
            form.terms.iter_mut().for_each(|term| term.1 /= common);
            (form.constant, form.divisor) = (form.constant / common, form.divisor / common);
        }
        Some(form)
    }

    /// The same denominator, with another numerator.
    fn with_numerator(&self, value: ValueId, code: &Builder) -> Self {
        Self { divisor: self.divisor, over: self.over, ..Self::of(value, 1, code) }
    }

    /// Multiplies the numerator by a value.
    fn times_value(self, value: ValueId, code: &mut Builder) -> Option<Self> {
        if value == ValueId::ONE {
            return Some(self);
        } else if self.terms.is_empty() {
            return self.with_numerator(value, code).times(self.constant);
        }
        let numerator = self.numerator(code);
        let product = code.binary(Arithmetic::Product, numerator, value);
        Some(self.with_numerator(product, code))
    }

    /// Both over one denominator.
    fn aligned(mut self, mut other: Self, code: &mut Builder) -> Option<(Self, Self)> {
        if self.over != other.over {
            let (mine, theirs) = (self.over, other.over);
            let over = code.binary(Arithmetic::Product, mine, theirs);
            (self, other) = (
                Self { over, ..self.times_value(theirs, code)? },
                Self { over, ..other.times_value(mine, code)? },
            );
        }
        if self.divisor == other.divisor {
            return Some((self, other));
        }
        let common = gcd(self.divisor as u128, other.divisor as u128) as i64;
        let (mine, theirs) = (other.divisor / common, self.divisor / common);
        let divisor = self.divisor.checked_mul(mine).filter(|&it| it < FACTOR_LIMIT)?;
        Some((Self { divisor, ..self.times(mine)? }, Self { divisor, ..other.times(theirs)? }))
    }

    fn plus(self, other: Self, code: &mut Builder) -> Option<Self> {
        let (mut sum, other) = self.aligned(other, code)?;
        for (value, factor) in other.terms {
            match sum.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 += factor,
                None => sum.terms.push((value, factor)),
            }
        }
        sum.times(1)?.nudged(other.constant)
    }

    /// It has at most two terms. The others are added up first, those of outer tables before the rest.
    pub fn linear(&self, code: &mut Builder) -> Linear {
        let mut terms = self.clone().terms;
        terms.sort_by_key(|term| std::cmp::Reverse(code.function.table(term.0)));
        while let [_, .., first, second] = terms[..] {
            terms.truncate(terms.len() - 2);
            terms.push((push_linear(Linear { terms: [first, second], ..Linear::ZERO }, code), 1));
        }
        let term = |index: usize| terms.get(index).copied().unwrap_or((ValueId::ZERO, 0));
        Linear { terms: [term(0), term(1)], constant: self.constant, divisor: self.divisor }
    }

    pub fn numerator(&self, code: &mut Builder) -> ValueId {
        let linear = Linear { divisor: 1, ..self.linear(code) };
        push_linear(linear, code)
    }

    pub fn floor(&self, code: &mut Builder) -> Option<Self> {
        let floor = if self.over != ValueId::ONE {
            let (numerator, divisor) =
                (self.numerator(code), Self::of(self.over, self.divisor, code).numerator(code));
            code.binary(Arithmetic::Divide, numerator, divisor)
        } else if self.divisor > 1 {
            let linear = self.linear(code);
            push_linear(linear, code)
        } else {
            return Some(self.clone());
        };
        Some(Self::of(floor, 1, code))
    }

    /// The whole part, if the denominator is constant.
    pub fn cut(self, code: &mut Builder) -> Option<Self> {
        match (self.over, self.divisor) {
            (ValueId::ONE, 1) => Some(self),
            (ValueId::ONE, divisor) => self.nudged_if_negative(divisor - 1, code)?.floor(code),
            _ => None,
        }
    }

    fn nudged_if_negative(self, by: i64, code: &mut Builder) -> Option<Self> {
        let numerator = self.numerator(code);
        let is_negative = code.binary(Arithmetic::AtMost, numerator, ValueId::TRUE);
        let nudge = Self { divisor: self.divisor, ..Self::of(is_negative, -by, code) };
        self.with_numerator(numerator, code).plus(nudge, code)
    }

    pub fn unary(self, op: Unary, code: &mut Builder) -> Option<Self> {
        match op {
            Unary::Negate => self.times(-1),
            Unary::Abs => self.clone().binary(Binary::Max, self.times(-1)?, code),
            Unary::Floor => self.floor(code),
            Unary::Ceil => self.times(-1)?.floor(code)?.times(-1),
            Unary::Round if self.over == ValueId::ONE => {
                let doubled = Self { divisor: 2 * self.divisor, ..self.clone().times(2)? };
                doubled.nudged_if_negative(-1, code)?.nudged(self.divisor)?.floor(code)
            }
            Unary::Round | Unary::Not | Unary::Sqrt | Unary::Ln => None,
        }
    }

    /// A quotient or remainder by a value is right only where that value's numerator is above 0.
    pub fn binary(self, op: Binary, right: Self, code: &mut Builder) -> Option<Self> {
        match op {
            Binary::Add => self.plus(right, code),
            Binary::Subtract => self.plus(right.times(-1)?, code),
            Binary::Multiply if right.is_constant() => self.times(right.constant)?.divided(right.divisor),
            Binary::Multiply if self.is_constant() => right.binary(op, self, code),
            Binary::Multiply => {
                let (factor, over) =
                    (right.numerator(code), code.binary(Arithmetic::Product, self.over, right.over));
                Self { over, ..self.times_value(factor, code)? }.divided(right.divisor)
            }
            Binary::Divide if right.is_constant() => {
                let size = right.constant.checked_abs().filter(|&size| size > 0)?;
                self.times(right.divisor * right.constant.signum())?.divided(size)
            }
            Binary::Divide => {
                let divisor = right.numerator(code);
                let over = code.binary(Arithmetic::Product, self.over, divisor);
                Self { over, ..self.times_value(right.over, code)? }.times(right.divisor)?.divided(1)
            }
            Binary::Mod => {
                let times = self.clone().binary(Binary::Divide, right.clone(), code)?.floor(code)?;
                self.binary(Binary::Subtract, right.binary(Binary::Multiply, times, code)?, code)
            }
            Binary::Min | Binary::Max => {
                let choice = if op == Binary::Min { Arithmetic::Least } else { Arithmetic::Greatest };
                self.merged(right, code, |left, right, code| code.binary(choice, left, right))
            }
            Binary::Power
                if right.is_constant() && right.divisor == 1 && (1..=4).contains(&right.constant) =>
            {
                (1..right.constant)
                    .try_fold(self.clone(), |power, _| power.binary(Binary::Multiply, self.clone(), code))
            }
            _ => None,
        }
    }

    /// One of two, which `choose` picks by their numerators over one denominator.
    pub fn merged(
        self,
        other: Self,
        code: &mut Builder,
        choose: impl FnOnce(ValueId, ValueId, &mut Builder) -> ValueId,
    ) -> Option<Self> {
        let (left, right) = self.aligned(other, code)?;
        let chosen = choose(left.numerator(code), right.numerator(code), code);
        Some(left.with_numerator(chosen, code))
    }
}

fn push_linear(sum: Linear, code: &mut Builder) -> ValueId {
    match sum {
        Linear { terms: [(ValueId::ZERO, _), (ValueId::ZERO, _)], .. } => {
            code.constant(sum.constant.div_euclid(sum.divisor))
        }
        Linear { terms: [(value, 1), (ValueId::ZERO, _)], constant: 0, divisor: 1 } => value,
        _ => {
            let table: TableId = code.deepest(&sum.terms.map(|term| term.0));
            let out = code.result(Type::Whole, table);
            code.push(table, Op::Linear { out, sum });
            out
        }
    }
}
