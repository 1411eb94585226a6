//! Numbers as a model writes them, for flags and scripts.

use micromach::tooling::number::{Binary, Value};

/// The value of `12`, `-0.5` or `1e400`.
pub(crate) fn value(text: &str) -> Option<Value> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text).replace('_', "");
    let value = digits.starts_with(|it: char| it.is_ascii_digit()).then(|| Value::parse(&digits))??;
    let value = if text.starts_with('-') { Value::from(0).binary(Binary::Subtract, value) } else { value };
    value.faults.is_empty().then_some(value)
}

/// The exact value of `1000`, `-1_000` or `2.5e3`; `None` if it is no whole number.
pub fn whole_number(text: &str) -> Option<i128> {
    match decimal(text)? {
        (digits, 0) => Some(digits),
        _ => None,
    }
}

/// A number's digits, and how many of them are after its point.
pub(crate) fn decimal(text: &str) -> Option<(i128, u32)> {
    let text = text.trim().replace('_', "");
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (units, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits: i128 =
        format!("{units}{fraction}").parse().ok().filter(|_| !fraction.starts_with(['+', '-']))?;
    let places = i32::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    match u32::try_from(places) {
        Ok(places) => Some((digits, places)),
        Err(_) => Some((digits.checked_mul(10i128.checked_pow(places.unsigned_abs())?)?, 0)),
    }
}
