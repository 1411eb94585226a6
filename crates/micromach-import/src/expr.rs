//! Expressions of our language, built up as text together with what is known of their values.

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// About the greatest amount that a pool can hold.
pub const MOST: f64 = 9e18;

#[derive(Clone, Debug)]
pub struct Expr {
    text: String,
    binding: Binding,
    /// Its value in the first state, if every draw falls in its middle.
    pub start: f64,
    pub varies: Varies,
    pub is_whole: bool,
    /// No value of it is further from 0.
    reach: f64,
    /// The first node that it reads.
    pub subject: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    WithState,
    AtRandom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Power,
    Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Comparison {
    /// A sign comes before those that it starts with.
    pub const SIGNS: [(&str, Self); 6] = [
        ("<=", Self::AtMost),
        (">=", Self::AtLeast),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("<", Self::Less),
        (">", Self::Greater),
    ];

    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}

/// Drops the error of binary fractions, as the language's arithmetic is exact. What is undefined gives 0.
fn rounded(number: f64) -> f64 {
    let number = if number.is_nan() { 0.0 } else { number.clamp(-1e308, 1e308) };
    if number.fract() == 0.0 { number + 0.0 } else { format!("{number:.14e}").parse().unwrap_or(0.0) }
}

impl From<f64> for Expr {
    fn from(number: f64) -> Self {
        let start = rounded(number);
        let is_plain = start == 0.0 || (1e-6..1e12).contains(&start.abs());
        Self {
            text: if is_plain { start.to_string() } else { format!("{start:e}") },
            binding: if start < 0.0 { Binding::Prefix } else { Binding::Operand },
            start,
            varies: Varies::Never,
            is_whole: start.fract() == 0.0,
            reach: start.abs(),
            subject: None,
        }
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl Expr {
    /// The value of a node.
    pub fn node(name: &str, start: f64) -> Self {
        Self { subject: Some(name.into()), ..Self::word(name, start) }
    }

    /// A whole operand that is no node, such as `now`.
    pub fn word(text: &str, start: f64) -> Self {
        let (text, varies) = (text.into(), Varies::WithState);
        Self {
            text,
            binding: Binding::Operand,
            start,
            varies,
            is_whole: true,
            reach: f64::INFINITY,
            subject: None,
        }
    }

    pub fn active(name: &str) -> Self {
        Self { text: format!("active {name}"), binding: Binding::Prefix, ..Self::node(name, 0.0) }
    }

    /// This, under the name of a node or `let` that has its value.
    pub fn named(&self, name: &str) -> Self {
        Self { is_whole: self.is_whole, reach: self.reach, ..Self::node(name, self.start) }
    }

    pub fn constant(&self) -> Option<f64> {
        (self.varies == Varies::Never).then_some(self.start)
    }

    pub fn is_random(&self) -> bool {
        self.varies == Varies::AtRandom
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    /// As it can stand after `at`, `max` or `by`.
    pub fn as_option(&self) -> String {
        let is_plain = self.text.parse::<f64>().is_ok() || self.subject.as_ref() == Some(&self.text);
        if is_plain { self.text.clone() } else { format!("({self})") }
    }

    fn within(self, binding: Binding) -> String {
        if self.binding < binding { format!("({self})") } else { self.text }
    }

    /// Writes a constant as one number, unless that would lose digits.
    fn settled(mut self) -> Self {
        self.start = rounded(self.start);
        if self.varies != Varies::Never {
            return self;
        }
        let number = Self::from(self.start);
        if number.is_whole || number.length() <= 10 { number } else { Self { is_whole: false, ..self } }
    }

    fn join(mut self, sign: &str, binding: Binding, mut right: Self, start: f64) -> Self {
        let (varies, is_whole) = (self.varies.max(right.varies), self.is_whole && right.is_whole);
        let subject = self.subject.take().or(right.subject.take());
        let (left_needs, right_needs) = match binding {
            Binding::Or | Binding::And => (binding, binding),
            Binding::Comparison => (Binding::Sum, Binding::Sum),
            Binding::Sum => (binding, Binding::Product),
            Binding::Product => (binding, Binding::Prefix),
            _ => (Binding::Operand, Binding::Operand),
        };
        let mut text = self.within(left_needs);
        text.extend([" ", sign, " ", &right.within(right_needs)]);
        let is_whole = is_whole && !matches!(sign, "/" | "^") || binding <= Binding::Comparison;
        let reach = if binding <= Binding::Comparison { 1.0 } else { f64::INFINITY };
        Self { text, binding, start, varies, is_whole, reach, subject }.settled()
    }

    fn call(function: &str, arguments: Vec<Self>, start: f64, is_whole: bool) -> Self {
        let texts: Vec<_> = arguments.iter().map(|it| &*it.text).collect();
        Self {
            text: format!("{function}({})", texts.join(", ")),
            binding: Binding::Operand,
            start,
            varies: arguments.iter().map(|it| it.varies).max().unwrap_or(Varies::Never),
            is_whole,
            reach: f64::INFINITY,
            subject: arguments.into_iter().find_map(|it| it.subject),
        }
        .settled()
    }

    pub fn compare(self, comparison: Comparison, right: impl Into<Self>) -> Self {
        let right = right.into();
        let sign = Comparison::SIGNS.iter().find(|it| it.1 == comparison).map_or("", |it| it.0);
        let holds = comparison.holds(self.start, right.start);
        self.join(sign, Binding::Comparison, right, holds.into())
    }

    pub fn and(self, right: Self) -> Self {
        let holds = self.start != 0.0 && right.start != 0.0;
        self.join("&&", Binding::And, right, holds.into())
    }

    pub fn or(self, right: Self) -> Self {
        let holds = self.start != 0.0 || right.start != 0.0;
        self.join("||", Binding::Or, right, holds.into())
    }

    fn prefixed(mut self, sign: &str, start: f64) -> Self {
        let (varies, is_whole, subject) = (self.varies, self.is_whole || sign == "!", self.subject.take());
        let text = format!("{sign}{}", self.within(Binding::Operand));
        Self { text, binding: Binding::Prefix, start, varies, is_whole, reach: f64::INFINITY, subject }
            .settled()
    }

    pub fn negated(self) -> Self {
        let start = self.start == 0.0;
        self.prefixed("!", start.into())
    }

    pub fn power(self, exponent: Self) -> Self {
        let start = self.start.powf(exponent.start);
        let is_whole = self.is_whole && exponent.constant().is_some_and(|it| it >= 0.0 && exponent.is_whole);
        let power = self.join("^", Binding::Power, exponent, start);
        Self { is_whole: is_whole || power.is_whole, ..power }
    }

    pub fn modulo(self, divisor: Self) -> Self {
        let start = self.start - divisor.start * (self.start / divisor.start).floor();
        let is_whole = self.is_whole && divisor.is_whole;
        Self::call("mod", vec![self, divisor], start, is_whole)
    }

    /// A function that gives a whole number, and changes none.
    fn rounding(self, function: &str, round: fn(f64) -> f64) -> Self {
        let start = round(self.start);
        if self.is_whole { self } else { Self::call(function, vec![self], start, true) }
    }

    pub fn floor(self) -> Self {
        self.rounding("floor", f64::floor)
    }

    pub fn ceil(self) -> Self {
        self.rounding("ceil", f64::ceil)
    }

    pub fn round(self) -> Self {
        self.rounding("round", f64::round)
    }

    /// Cut toward zero, by one of [`FUNCTIONS`].
    pub fn whole(self) -> Self {
        self.rounding("whole", f64::trunc)
    }

    /// By one of [`FUNCTIONS`].
    pub fn sign(self) -> Self {
        let start = if self.start == 0.0 { 0.0 } else { self.start.signum() };
        Self::call("sign", vec![self], start, true)
    }

    /// `abs`, `sqrt` or `ln`.
    pub fn apply(self, function: &str, apply: fn(f64) -> f64) -> Self {
        let (start, is_whole) = (apply(self.start), self.is_whole && function == "abs");
        Self::call(function, vec![self], if start.is_finite() { start } else { 0.0 }, is_whole)
    }

    fn extreme(function: &str, mut all: Vec<Self>, pick: fn(f64, f64) -> f64) -> Self {
        if all.len() < 2 {
            return all.pop().unwrap_or(0.0.into());
        }
        let start = all.iter().map(|it| it.start).fold(f64::NAN, pick);
        let is_whole = all.iter().all(|it| it.is_whole);
        Self::call(function, all, start, is_whole)
    }

    pub fn least(all: Vec<Self>) -> Self {
        Self::extreme("min", all, f64::min)
    }

    pub fn greatest(all: Vec<Self>) -> Self {
        Self::extreme("max", all, f64::max)
    }

    pub fn at_most(self, most: impl Into<Self>) -> Self {
        Self::least(vec![self, most.into()])
    }

    pub fn at_least(self, least: impl Into<Self>) -> Self {
        Self::greatest(vec![self, least.into()])
    }

    /// Leaves out the limits that it cannot pass.
    pub fn clamp(self, least: Option<f64>, most: Option<f64>) -> Self {
        match (least.filter(|&it| it > -self.reach), most.filter(|&it| it < self.reach)) {
            (Some(least), Some(most)) => {
                let start = self.start.max(least).min(most);
                let is_whole = self.is_whole && least.fract() == 0.0 && most.fract() == 0.0;
                let clamped = Self::call("clamp", vec![self, least.into(), most.into()], start, is_whole);
                Self { reach: least.abs().max(most.abs()), ..clamped }
            }
            (Some(least), None) => self.at_least(least),
            (None, Some(most)) => self.at_most(most),
            (None, None) => self,
        }
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().fold(0.0.into(), Add::add)
    }

    pub fn choose(test: Self, then: Self, otherwise: Self) -> Self {
        if let Some(test) = test.constant() {
            return if test == 0.0 { otherwise } else { then };
        }
        let start = if test.start == 0.0 { otherwise.start } else { then.start };
        let is_whole = then.is_whole && otherwise.is_whole;
        Self::call("if", vec![test, then, otherwise], start, is_whole)
    }

    /// This while the test holds, and else 0.
    pub fn only_if(self, test: Option<Self>) -> Self {
        match test {
            Some(test) => Self::choose(test, self, 0.0.into()),
            None => self,
        }
    }

    /// The item at a place, from 0.
    pub fn item(items: Vec<Self>, place: Self) -> Self {
        let start = items.get(place.start as usize).map_or(0.0, |item| item.start);
        let texts: Vec<_> = items.iter().map(|it| &*it.text).collect();
        let text = format!("[{}][{place}]", texts.join(", "));
        let is_whole = items.iter().all(|it| it.is_whole);
        let whole = Self::call("", items.into_iter().chain([place]).collect(), start, is_whole);
        if whole.varies == Varies::Never { start.into() } else { Self { text, ..whole } }
    }

    fn draw(function: &str, mut arguments: Vec<Self>, middle: f64) -> Self {
        arguments[0].varies = Varies::AtRandom;
        Self::call(function, arguments, middle, true)
    }

    pub fn roll(count: Self, sides: Self) -> Self {
        let middle = (count.start * (sides.start + 1.0) / 2.0).floor();
        Self::draw("roll", vec![count, sides], middle)
    }

    pub fn chance(self) -> Self {
        let middle = self.start > 0.5;
        Self::draw("chance", vec![self], middle.into())
    }

    /// The sum of so many draws of this, which a loop counts by `counter`.
    pub fn repeated(self, count: f64, counter: &str) -> Self {
        let text = format!("sum({counter} in 1..{count} : {self})");
        Self { text, binding: Binding::Operand, start: self.start * count, reach: self.reach * count, ..self }
    }

    /// A draw from 0 up to just below 1.
    pub fn uniform() -> Self {
        (Self::roll(1.0.into(), 1e6.into()) - 1.0) / 1e6
    }
}

/// The functions that a model declares if it calls them.
pub const FUNCTIONS: [(&str, &str); 2] =
    [("whole", "if(x < 0, ceil(x), floor(x))"), ("sign", "(x > 0) - (x < 0)")];

impl<T: Into<Expr>> Add<T> for Expr {
    type Output = Self;

    fn add(self, right: T) -> Self {
        let right = right.into();
        let start = self.start + right.start;
        match (self.constant(), right.constant()) {
            (Some(0.0), _) => right,
            (_, Some(0.0)) => self,
            (_, Some(..0.0)) => self.join("-", Binding::Sum, -right, start),
            _ => self.join("+", Binding::Sum, right, start),
        }
    }
}

impl<T: Into<Expr>> Sub<T> for Expr {
    type Output = Self;

    fn sub(self, right: T) -> Self {
        let right = right.into();
        let start = self.start - right.start;
        match (self.constant(), right.constant()) {
            (Some(0.0), _) => -right,
            (_, Some(0.0)) => self,
            (_, Some(..0.0)) => self.join("+", Binding::Sum, -right, start),
            _ => self.join("-", Binding::Sum, right, start),
        }
    }
}

impl<T: Into<Expr>> Mul<T> for Expr {
    type Output = Self;

    fn mul(self, right: T) -> Self {
        let right = right.into();
        let start = self.start * right.start;
        match (self.constant(), right.constant()) {
            (Some(1.0), _) => right,
            (_, Some(1.0)) => self,
            _ => self.join("*", Binding::Product, right, start),
        }
    }
}

impl<T: Into<Expr>> Div<T> for Expr {
    type Output = Self;

    fn div(self, right: T) -> Self {
        let right = right.into();
        let start = if right.start == 0.0 { 0.0 } else { self.start / right.start };
        match right.constant() {
            Some(0.0) => 0.0.into(),
            Some(1.0) => self,
            _ => self.join("/", Binding::Product, right, start),
        }
    }
}

impl Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        let start = -self.start;
        self.prefixed("-", start)
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
