//! Exact linear arithmetic, and the solver whose answers it checks.

mod case;
mod form;
mod program;
mod range;
mod vertex;

pub(crate) use case::Case;
pub(crate) use dashu_ratio::RBig as Number;
pub(crate) use form::{Form, Symbol};
use micromach::tooling::number::{self, Ratio, Value};
pub(crate) use program::{Effort, LinearProgram};
pub(crate) use range::Range;

pub(crate) fn to_f64(number: &Number) -> f64 {
    number.to_f64().value()
}

/// The very value of a finite binary64.
pub(crate) fn from_f64(plain: f64) -> Option<Number> {
    Number::try_from(plain).ok()
}

pub(crate) fn fraction(above: i128, below: i128) -> Number {
    Number::from(above) / Number::from(below)
}

/// The very value of one of the runtime's numbers, unless that is beyond binary64.
pub(crate) fn from_value(value: Value) -> Option<Number> {
    match value.number {
        number::Number::Exact(ratio) => Some(fraction(ratio.numerator(), ratio.denominator())),
        number::Number::Real(real) => real.to_plain().and_then(from_f64),
    }
}

/// The runtime's exact number, if it has one.
pub(crate) fn to_value(number: &Number) -> Option<Value> {
    Some(Ratio::new(number.numerator().try_into().ok()?, number.denominator().try_into().ok()?).into())
}

pub(crate) fn floor(number: &Number) -> Number {
    number.floor().into()
}

pub(crate) fn ceil(number: &Number) -> Number {
    number.ceil().into()
}

pub(crate) fn is_positive(number: &Number) -> bool {
    *number > Number::ZERO
}

pub(crate) fn is_negative(number: &Number) -> bool {
    *number < Number::ZERO
}

pub(crate) fn abs(number: &Number) -> Number {
    if is_negative(number) { -number } else { number.clone() }
}

/// The least whole multiple of `grain`, itself whole, by which `number` becomes whole.
pub(crate) fn with_grain_of(grain: Number, number: &Number) -> Number {
    if number.is_int() { grain } else { Number::from((number * &grain).denominator().clone()) * grain }
}
