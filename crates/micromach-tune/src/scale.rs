//! Amounts of any size, on a scale that binary64 holds.

use micromach::tooling::number::{Binary, Unary, Value};

/// The inverse hyperbolic sine of `value / knee`: a logarithm for what is large, and linear through 0.
pub(crate) fn signed_log(value: Value, knee: Value) -> f64 {
    let ratio = Value::from(value.to_inexact()).binary(Binary::Divide, knee);
    match ratio.as_real() {
        plain if plain.abs() < 1e100 => libm::asinh(plain),
        vast => (ratio.unary(Unary::Abs).unary(Unary::Ln).as_real() + std::f64::consts::LN_2).copysign(vast),
    }
}
