//! Amounts as Python's numbers: a whole one is an `int`, a real one a `float`, and a `Decimal` where no `float` holds it.

use micromach::tooling::number::{self, Number, Real, Value};
use micromach::{Amount, BigNumber, NodeInfo};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::errors::ArgumentError;

/// A real holds every whole number up to this.
pub const MOST_EXACT: u64 = 1 << 53;

pub fn of_value(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    match value.number {
        Number::Exact(ratio) if ratio.denominator() == 1 => match i64::try_from(ratio.numerator()) {
            Ok(whole) => whole.into_bound_py_any(py),
            Err(_) => ratio.numerator().into_bound_py_any(py),
        },
        _ => of_real(py, value.to_inexact()),
    }
}

fn of_real(py: Python<'_>, real: Real) -> PyResult<Bound<'_, PyAny>> {
    match real.to_plain() {
        Some(plain) => plain.into_bound_py_any(py),
        None => py.import("decimal")?.call_method1("Decimal", (number::big(real).to_string(),)),
    }
}

pub fn of_amount(py: Python<'_>, amount: Amount) -> PyResult<Bound<'_, PyAny>> {
    of_value(py, amount.into())
}

/// An amount that the library gives in both forms, each of which may have lost something.
pub fn of_either(py: Python<'_>, whole: i64, big: BigNumber) -> PyResult<Bound<'_, PyAny>> {
    of_amount(py, if big == BigNumber::from(whole) { whole.into() } else { big.into() })
}

/// A number as a model would write it.
pub fn written(number: &Bound<'_, PyAny>) -> PyResult<String> {
    number.py().import("micromach._numbers")?.call_method1("written", (number,))?.extract()
}

/// What a pool is given. It refuses what a whole pool would cut, and an `int` that a real pool would round.
pub fn for_pool(given: &Bound<'_, PyAny>, pool: NodeInfo<'_>) -> PyResult<Amount> {
    if let Ok(float) = given.cast::<PyFloat>() {
        if let Some(real) = BigNumber::new(float.value(), 0).filter(|_| pool.is_real()) {
            return Ok(real.into());
        }
    } else if let Ok(whole) = given.extract::<i64>()
        && (!pool.is_real() || whole.unsigned_abs() <= MOST_EXACT)
    {
        return Ok(whole.into());
    }
    let refuse = |error: micromach_balance::Error| ArgumentError::new_err(error.to_string());
    let amount: micromach_balance::Amount = written(given)?.parse().map_err(refuse)?;
    amount.check(pool).map_err(refuse)?;
    let real = match amount {
        micromach_balance::Amount::Whole(whole) if !pool.is_real() => return Ok(whole.into()),
        micromach_balance::Amount::Whole(whole) => Amount::Real(whole.into()),
        micromach_balance::Amount::Real(real) => Amount::Real(real),
    };
    let arguments = (pool.path(), given, of_amount(given.py(), real)?);
    given.py().import("micromach._numbers")?.call_method1("check_kept", arguments)?;
    Ok(real)
}
