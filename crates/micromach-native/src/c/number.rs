//! The language's arithmetic in C, on fractions of 64 bits and on binary64.
//!
//! An operation gives `None` if it has no such form. Its code gives up wherever the result would not be the language's.

use std::fmt::{self, Display};

use micromach::tooling::ir::Fraction;
use micromach::tooling::number::{Binary, Real, Unary, Value};

use super::body::{Body, put};

pub const WHOLE: &str = "int64_t";
pub const REAL: &str = "double";

/// A constant, or a variable that keeps its value for as long as it is needed.
#[derive(Clone, PartialEq)]
pub enum Whole {
    Known(i64),
    Named(String),
}
use Whole::{Known, Named};

#[derive(Clone)]
pub enum Number {
    /// It is not reduced, and the second is above 0.
    Exact(Whole, Whole),
    Real(String),
}

impl Display for Whole {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Known(i64::MIN) => out.write_str("INT64_MIN"),
            Known(i64::MAX) => out.write_str("INT64_MAX"),
            Known(negative @ ..0) => write!(out, "({negative})"),
            Known(whole) => whole.fmt(out),
            Named(name) => name.fmt(out),
        }
    }
}

impl From<Whole> for Number {
    fn from(whole: Whole) -> Self {
        Self::Exact(whole, Known(1))
    }
}

impl Number {
    pub fn constant(value: Value, is_real: bool) -> Option<Self> {
        match is_real {
            true => plain_bits(value.to_inexact())
                .filter(|_| value.faults.is_empty())
                .map(|bits| Self::Real(format!("real_of({})", Known(bits)))),
            false => {
                Fraction::of(value).map(|Fraction(above, below)| Self::Exact(Known(above), Known(below)))
            }
        }
    }

    /// A test of whether it is not 0.
    pub fn truth(&self) -> String {
        match self {
            Self::Exact(above, _) => format!("{above} != 0"),
            Self::Real(real) => format!("bits_of({real}) != 0"),
        }
    }
}

/// A test of whether all of a rate fits in what `high` lies above `low`.
pub fn fits(rate: &Whole, high: &Whole, low: &Whole) -> String {
    match (rate, high, low) {
        (&Known(rate @ 1..), _, &Known(low)) if low.checked_add(rate).is_some() => {
            format!("{high} >= {}", Known(low + rate))
        }
        (&Known(rate @ 1..), &Known(high), _) if high.checked_sub(rate).is_some() => {
            format!("{low} <= {}", Known(high - rate))
        }
        _ => format!("fits({rate}, {high}, {low})"),
    }
}

/// The hash by which the library places a result in a memo.
pub fn memo_hash(keys: &[Whole]) -> String {
    keys.iter().fold("0".into(), |hash, key| format!("({hash} * 0x9e3779b9u + (uint64_t){key})"))
}

/// The bits of a number that has no scale.
pub fn plain_bits(real: Real) -> Option<i64> {
    let (bits, scale) = real.to_bits();
    (scale == 0).then_some(bits as i64)
}

impl Body {
    pub fn whole(&mut self, value: impl Display) -> Whole {
        Named(self.keep(WHOLE, value))
    }

    /// The step's number.
    pub fn now(&mut self) -> Whole {
        self.give_up_if("h->step > INT64_MAX");
        self.whole("(int64_t)h->step")
    }

    fn checked(
        &mut self,
        function: &str,
        fold: fn(i64, i64) -> Option<i64>,
        left: &Whole,
        right: &Whole,
    ) -> Whole {
        if let (&Known(left), &Known(right)) = (left, right)
            && let Some(result) = fold(left, right)
        {
            return Known(result);
        }
        let out = self.variable(WHOLE);
        self.give_up_if(format!("{function}({left}, {right}, &{out})"));
        Named(out)
    }

    pub fn add(&mut self, left: &Whole, right: &Whole) -> Whole {
        match (left, right) {
            (Known(0), other) | (other, Known(0)) => other.clone(),
            _ => self.checked("add", i64::checked_add, left, right),
        }
    }

    fn subtract(&mut self, left: &Whole, right: &Whole) -> Whole {
        self.checked("subtract", i64::checked_sub, left, right)
    }

    pub fn multiply(&mut self, left: &Whole, right: &Whole) -> Whole {
        match (left, right) {
            (Known(1), other) | (other, Known(1)) => other.clone(),
            _ => self.checked("multiply", i64::checked_mul, left, right),
        }
    }

    /// The whole part of a fraction.
    pub fn cut_fraction(&mut self, above: Whole, below: &Whole) -> Whole {
        if *below == Known(1) { above } else { self.whole(format!("{above} / {below}")) }
    }

    /// An exact number that is known to be whole, or else is rare.
    pub fn as_whole(&mut self, number: Number) -> Option<Whole> {
        let Number::Exact(above, below) = number else { return None };
        if below != Known(1) {
            self.give_up_if(format!("{below} != 1"));
        }
        Some(above)
    }

    /// The nearest inexact number.
    pub fn inexact(&mut self, number: Number) -> String {
        match number {
            Number::Real(real) => real,
            Number::Exact(whole, Known(1)) => self.keep(REAL, format!("rounded((double){whole})")),
            Number::Exact(above, below) => {
                // Numbers of 53 bits are exact in binary64, so their quotient is rounded once.
                let limit = 1u64 << f64::MANTISSA_DIGITS;
                self.give_up_if(format!(
                    "(uint64_t){above} + {limit}u > {}u || {below} > {limit}",
                    2 * limit
                ));
                self.keep(REAL, format!("quotient((double){above}, (double){below})"))
            }
        }
    }

    /// The result of one operation on inexact numbers.
    pub fn real(&mut self, result: impl Display) -> String {
        let out = self.variable(REAL);
        self.give_up_if(format!("is_scaled({result}, &{out})"));
        out
    }

    /// The inexact number that has these two words.
    pub fn real_of_words(&mut self, bits: impl Display, scale: impl Display) -> String {
        self.give_up_if(format!("{scale} != 0"));
        self.keep(REAL, format!("real_of({bits})"))
    }

    pub fn unary(&mut self, op: Unary, operand: Number) -> Option<Number> {
        Some(match (op, operand) {
            (Unary::Not, operand) => self.whole(format!("!({})", operand.truth())).into(),
            (Unary::Ln, _) => return None,
            (Unary::Sqrt, operand) => {
                let operand = self.inexact(operand);
                self.give_up_if(format!("bits_of({operand}) < 0"));
                Number::Real(self.keep(REAL, format!("square_root({operand})")))
            }
            (Unary::Negate, Number::Real(real)) => Number::Real(self.real(format!("-{real}"))),
            (Unary::Abs, Number::Real(real)) => Number::Real(self.keep(REAL, format!("magnitude({real})"))),
            (_, Number::Real(_)) => return None,
            (Unary::Negate, Number::Exact(above, below)) => {
                Number::Exact(self.subtract(&Known(0), &above), below)
            }
            (Unary::Abs, Number::Exact(above, below)) => {
                let negated = self.subtract(&Known(0), &above);
                Number::Exact(self.whole(format!("greatest({above}, {negated})")), below)
            }
            (_, whole @ Number::Exact(_, Known(1))) => whole,
            (Unary::Floor, Number::Exact(above, below)) => {
                self.whole(format!("floor_of({above}, {below})")).into()
            }
            (Unary::Ceil, Number::Exact(above, below)) => {
                self.whole(format!("ceil_of({above}, {below})")).into()
            }
            (Unary::Round, Number::Exact(above, below)) => {
                self.whole(format!("round_of({above}, {below})")).into()
            }
        })
    }

    /// An exact operand beside an inexact one is rounded first, for `min` and `max` too.
    pub fn binary(&mut self, op: Binary, left: Number, right: Number) -> Option<Number> {
        match (left, right) {
            (Number::Exact(a, b), Number::Exact(c, d)) => self.exact_binary(op, [a, b], [c, d]),
            (left, right) => {
                let (left, right) = (self.inexact(left), self.inexact(right));
                self.real_binary(op, &left, &right)
            }
        }
    }

    fn real_binary(&mut self, op: Binary, left: &str, right: &str) -> Option<Number> {
        Some(Number::Real(match op {
            Binary::Add => self.real(format!("{left} + {right}")),
            Binary::Subtract => self.real(format!("{left} - {right}")),
            Binary::Multiply => self.real(format!("{left} * {right}")),
            Binary::Divide => {
                self.give_up_if(format!("bits_of({right}) == 0"));
                self.real(format!("quotient({left}, {right})"))
            }
            Binary::Min | Binary::Max if left == right => left.into(),
            Binary::Min => self.keep(REAL, format!("{right} < {left} ? {right} : {left}")),
            Binary::Max => self.keep(REAL, format!("{right} > {left} ? {right} : {left}")),
            _ => return Some(self.whole(format!("compare({left}, {right}) {} 0", comparison(op)?)).into()),
        }))
    }

    fn exact_binary(&mut self, op: Binary, [a, b]: [Whole; 2], [c, d]: [Whole; 2]) -> Option<Number> {
        match op {
            Binary::Multiply => return Some(Number::Exact(self.multiply(&a, &c), self.multiply(&b, &d))),
            Binary::Power => {
                let (Known(times @ 0..=8), Known(1)) = (c, d) else { return None };
                let mut power = |base| (0..times).fold(Known(1), |so_far, _| self.multiply(&so_far, &base));
                return Some(Number::Exact(power(a), power(b)));
            }
            Binary::Divide | Binary::Mod if c == Known(0) => return None,
            _ => {}
        }
        // Both are brought to one denominator, which a quotient or comparison then does not need.
        let is_common = b == d;
        let (left, right) = if is_common { (a, c) } else { (self.multiply(&a, &d), self.multiply(&c, &b)) };
        let above = match op {
            Binary::Add => self.add(&left, &right),
            Binary::Subtract => self.subtract(&left, &right),
            Binary::Min => self.whole(format!("least({left}, {right})")),
            Binary::Max => self.whole(format!("greatest({left}, {right})")),
            Binary::Divide => return Some(self.quotient(left, right)),
            Binary::Mod => {
                if !matches!(right, Known(1..)) {
                    self.give_up_if(format!("{right} <= 0"));
                }
                self.whole(format!("rest_of({left}, {right})"))
            }
            // Compilers warn of a variable that is compared with itself.
            _ if left == right => return Some(Known(op.compares(std::cmp::Ordering::Equal)?.into()).into()),
            _ => return Some(self.whole(format!("{left} {} {right}", comparison(op)?)).into()),
        };
        Some(Number::Exact(above, if is_common { b } else { self.multiply(&b, &d) }))
    }

    fn quotient(&mut self, above: Whole, below: Whole) -> Number {
        if let Known(1..) = below {
            return Number::Exact(above, below);
        }
        let (above, below) = (self.keep(WHOLE, above), self.keep(WHOLE, below));
        self.give_up_if(format!(
            "{below} <= 0 && ({below} == 0 || subtract(0, {above}, &{above}) || subtract(0, {below}, &{below}))"
        ));
        Number::Exact(Named(above), Named(below))
    }

    /// The number of one of two branches, each with the code that was cut for it. They must be of one kind.
    pub fn choose(&mut self, test: &str, branches: [(String, Number); 2]) -> Option<Number> {
        let result = match (&branches[0].1, &branches[1].1) {
            (first @ Number::Real(_), Number::Real(_)) => self.variables_for(first, false),
            (first @ Number::Exact(_, below), Number::Exact(_, other)) => {
                self.variables_for(first, below == other)
            }
            _ => return None,
        };
        for (start, (code, number)) in [format!("if ({test}) {{"), "} else {".into()].iter().zip(&branches) {
            self.line(start);
            self.paste(code);
            self.assign(&result, number);
        }
        self.line("}");
        Some(result)
    }

    /// New variables for numbers of this kind. A constant denominator needs none if they all have it.
    pub fn variables_for(&mut self, number: &Number, keeps_denominator: bool) -> Number {
        match number {
            Number::Real(_) => Number::Real(self.variable(REAL)),
            &Number::Exact(_, Known(below)) if keeps_denominator => {
                Number::Exact(Named(self.variable(WHOLE)), Known(below))
            }
            Number::Exact(..) => Number::Exact(Named(self.variable(WHOLE)), Named(self.variable(WHOLE))),
        }
    }

    /// Changes the variables of a number to one of its kind.
    pub fn assign(&mut self, to: &Number, from: &Number) {
        let mut set = |to: &dyn Display, from: &dyn Display| {
            if to.to_string() != from.to_string() {
                put!(self, "{to} = {from};");
            }
        };
        match (to, from) {
            (Number::Real(to), Number::Real(from)) => set(to, from),
            (Number::Exact(above, below), Number::Exact(new_above, new_below)) => {
                set(above, new_above);
                set(below, new_below);
            }
            _ => unreachable!("they are of one kind"),
        }
    }
}

fn comparison(op: Binary) -> Option<&'static str> {
    Some(match op {
        Binary::Less => "<",
        Binary::LessOrEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterOrEqual => ">=",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        _ => return None,
    })
}
