//! Integer expressions that know their range. It picks types, folds tests and rules out overflow.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, RangeInclusive, Rem, Sub};
use std::rc::Rc;

use super::Variable;

const MOST: i64 = i32::MAX as i64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Int {
    form: Rc<Form>,
    low: i64,
    high: i64,
    /// Whether it or a part of it might not fit in 32 bits.
    overflows: bool,
    /// How many operators and operands it is written with.
    size: usize,
}

#[derive(Debug, PartialEq, Eq)]
enum Form {
    Constant,
    Variable(Rc<Variable>),
    Element(Rc<Variable>, Int),
    Binary(&'static str, Int, Int),
    Conditional(Int, Int, Int),
}

impl Form {
    fn parts(&self) -> Vec<&Int> {
        match self {
            Self::Constant | Self::Variable(_) => Vec::new(),
            Self::Element(_, index) => vec![index],
            Self::Binary(_, left, right) => vec![left, right],
            Self::Conditional(test, then, otherwise) => vec![test, then, otherwise],
        }
    }
}

impl Int {
    fn new(form: Form, low: i64, high: i64) -> Self {
        let form = if low == high { Form::Constant } else { form };
        let parts = form.parts();
        let overflows = low < -MOST || high > MOST || parts.iter().any(|part| part.overflows);
        let size = parts.iter().fold(1usize, |size, part| size.saturating_add(part.size));
        Self { form: Rc::new(form), low, high, overflows, size }
    }

    pub(super) fn variable(variable: Rc<Variable>) -> Self {
        let (low, high) = variable.range.clone().into_inner();
        Self::new(Form::Variable(variable), low, high)
    }

    pub(super) fn element(array: Rc<Variable>, index: Self) -> Self {
        let (low, high) = array.range.clone().into_inner();
        Self::new(Form::Element(array, index), low, high)
    }

    pub(super) fn for_each_variable(&self, visit: &mut impl FnMut(&Variable)) {
        if let Form::Variable(variable) | Form::Element(variable, _) = &*self.form {
            visit(variable);
        }
        self.form.parts().into_iter().for_each(|part| part.for_each_variable(visit));
    }

    pub fn constant(&self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn range(&self) -> RangeInclusive<i64> {
        self.low..=self.high
    }

    pub fn low(&self) -> i64 {
        self.low
    }

    pub fn high(&self) -> i64 {
        self.high
    }

    pub fn overflows(&self) -> bool {
        self.overflows
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The same, where the caller knows that it lies in a range.
    pub fn known_within(&self, low: i64, high: i64) -> Self {
        let (low, high) = (self.low.max(low), self.high.min(high));
        if low >= high { low.into() } else { Self { low, high, ..self.clone() } }
    }

    fn test(&self, operator: &'static str, other: &Self, can_fail: bool, can_hold: bool) -> Self {
        Self::new(Form::Binary(operator, self.clone(), other.clone()), (!can_fail).into(), can_hold.into())
    }

    pub fn below(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.test("<", &other, self.high >= other.low, self.low < other.high)
    }

    pub fn above(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.test(">", &other, self.low <= other.high, self.high > other.low)
    }

    pub fn at_most(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.test("<=", &other, self.high > other.low, self.low <= other.high)
    }

    pub fn equals(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        let can_differ = self.constant().is_none() || self.constant() != other.constant();
        self.test("==", &other, can_differ, self.low <= other.high && other.low <= self.high)
    }

    /// 1 if it is not 0.
    pub fn truth(&self) -> Self {
        if self.low >= 0 && self.high <= 1 {
            return self.clone();
        }
        self.test("!=", &0.into(), self.range().contains(&0), true)
    }

    pub fn and(&self, other: &Self) -> Self {
        let (left, right) = (self.truth(), other.truth());
        match (left.low, right.low) {
            (1, _) => right,
            (_, 1) => left,
            _ => left.test("&&", &right, true, left.high + right.high == 2),
        }
    }

    pub fn or(&self, other: &Self) -> Self {
        let (left, right) = (self.truth(), other.truth());
        match (left.high, right.high) {
            (0, _) => right,
            (_, 0) => left,
            _ => left.test("||", &right, left.low + right.low == 0, true),
        }
    }

    pub fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::join(&Vec::from_iter(tests), 1, |left, right| left.and(&right))
    }

    pub fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        Self::join(&Vec::from_iter(tests), 0, |left, right| left.or(&right))
    }

    /// A long list is joined in halves, so that it makes no deep tree.
    fn join(parts: &[Self], neutral: i64, operator: fn(Self, Self) -> Self) -> Self {
        if parts.len() <= 16 {
            return parts.iter().cloned().fold(neutral.into(), operator);
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        operator(Self::join(left, neutral, operator), Self::join(right, neutral, operator))
    }

    /// `then` if this is true, else `otherwise`.
    pub fn select(&self, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        let (then, otherwise) = (then.into(), otherwise.into());
        match self.truth().constant() {
            Some(0) => otherwise,
            Some(_) => then,
            None => {
                let (low, high) = (then.low.min(otherwise.low), then.high.max(otherwise.high));
                Self::new(Form::Conditional(self.clone(), then, otherwise), low, high)
            }
        }
    }

    pub fn min(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if other.high <= self.low {
            return other;
        }
        self.at_most(&other).select(self, &other).known_within(i64::MIN, self.high.min(other.high))
    }

    pub fn max(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if other.high <= self.low {
            return self.clone();
        }
        self.above(&other).select(self, &other).known_within(self.low.max(other.low), i64::MAX)
    }

    pub fn abs(&self) -> Self {
        self.max(-self).known_within(0, i64::MAX)
    }

    pub fn sign(&self) -> Self {
        self.above(0) - self.below(0)
    }

    /// For operators whose extremes lie at the extremes of their operands.
    fn arithmetic(self, operator: &'static str, other: Self, apply: fn(i64, i64) -> i64) -> Self {
        let corners =
            [self.low, self.high].map(|left| [other.low, other.high].map(|right| apply(left, right)));
        let (low, high) = corners
            .as_flattened()
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &it| (low.min(it), high.max(it)));
        Self::new(Form::Binary(operator, self, other), low, high)
    }

    fn plus(self, other: Self) -> Self {
        match (self.constant(), other.constant()) {
            (Some(0), _) => other,
            (_, Some(0)) => self,
            _ => self.arithmetic("+", other, i64::saturating_add),
        }
    }

    fn minus(self, other: Self) -> Self {
        if other.constant() == Some(0) { self } else { self.arithmetic("-", other, i64::saturating_sub) }
    }

    fn times(self, other: Self) -> Self {
        match (self.constant(), other.constant()) {
            (Some(1), _) => other,
            (_, Some(1)) => self,
            _ => self.arithmetic("*", other, i64::saturating_mul),
        }
    }

    /// The divisor is above 0. The result is cut toward zero.
    fn over(self, divisor: Self) -> Self {
        if divisor.constant() == Some(1) { self } else { self.arithmetic("/", divisor, |a, b| a / b.max(1)) }
    }

    /// The divisor is above 0. The result has the sign of `self`.
    fn modulo(self, divisor: Self) -> Self {
        if let (Some(whole), Some(divisor)) = (self.constant(), divisor.constant()) {
            return (whole % divisor).into();
        }
        let most = divisor.high - 1;
        let (low, high) = (self.low.clamp(-most, 0), self.high.clamp(0, most));
        Self::new(Form::Binary("%", self, divisor), low, high)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $apply:ident,)*) => {$(
        impl<T: Into<Int>> $name<T> for Int {
            type Output = Int;

            fn $method(self, other: T) -> Int {
                self.$apply(other.into())
            }
        }

        impl<T: Into<Int>> $name<T> for &Int {
            type Output = Int;

            fn $method(self, other: T) -> Int {
                self.clone().$apply(other.into())
            }
        }
    )*};
}

operators! {
    Add add plus,
    Sub sub minus,
    Mul mul times,
    Div div over,
    Rem rem modulo,
}

impl Neg for &Int {
    type Output = Int;

    fn neg(self) -> Int {
        Int::from(0) - self
    }
}

impl std::iter::Sum for Int {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        Self::join(&Vec::from_iter(terms), 0, Self::plus)
    }
}

impl From<i64> for Int {
    fn from(constant: i64) -> Self {
        Self::new(Form::Constant, constant, constant)
    }
}

impl From<&Int> for Int {
    fn from(int: &Int) -> Self {
        int.clone()
    }
}

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.form {
            Form::Constant => write!(out, "{}", self.low),
            Form::Variable(variable) => out.write_str(&variable.name),
            Form::Element(array, index) => write!(out, "{}[{index}]", array.name),
            Form::Conditional(test, then, otherwise) => write!(out, "({test} -> {then} : {otherwise})"),
            Form::Binary(operator, left, right) => {
                let rank = precedence(operator);
                write!(out, "{} {operator} {}", left.operand(rank), right.operand(rank + 1))
            }
        }
    }
}

impl Int {
    /// In brackets, unless it binds at least this tightly.
    fn operand(&self, rank: u8) -> impl fmt::Display {
        let is_loose = match *self.form {
            Form::Binary(operator, ..) => precedence(operator) < rank,
            Form::Constant => self.low < 0,
            _ => false,
        };
        fmt::from_fn(move |out| if is_loose { write!(out, "({self})") } else { write!(out, "{self}") })
    }
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 0,
        "&&" => 1,
        "==" | "!=" => 2,
        "<" | ">" | "<=" => 3,
        "+" | "-" => 4,
        _ => 5,
    }
}
