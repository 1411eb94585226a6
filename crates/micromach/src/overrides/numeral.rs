//! A number as text, which stays exact.

use std::fmt;

use crate::number::Value;

/// The parts of a number such as `-12.5e3`.
pub(super) struct Numeral {
    pub sign: &'static str,
    /// It has no zero in front, unless it is 0.
    pub whole: String,
    pub fraction: String,
    /// Nothing, or such as `e-3`.
    pub exponent: String,
}

impl Numeral {
    pub fn read(text: &str) -> Result<Self, String> {
        let plain = text.strip_prefix(['-', '+']).unwrap_or(text).replace('_', "");
        let is_number = plain.starts_with(|it: char| it.is_ascii_digit())
            && Value::parse(&plain).is_some_and(|value| value.faults.is_empty());
        if !is_number {
            return Err(format!("`{text}` is not a number such as 12 or 0.5"));
        }
        let (digits, exponent) = plain.split_at(plain.find(['e', 'E']).unwrap_or(plain.len()));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        Ok(Self::new(if text.starts_with('-') { "-" } else { "" }, whole, fraction, exponent))
    }

    fn new(sign: &'static str, whole: &str, fraction: &str, exponent: &str) -> Self {
        let whole = format!("{:0>1}", whole.trim_start_matches('0'));
        Self { sign, whole, fraction: fraction.trim_end_matches('0').into(), exponent: exponent.into() }
    }

    /// A hundred times as much.
    pub fn as_percentage(&self) -> Self {
        let padded = format!("{:0<2}", self.fraction);
        let (moved, fraction) = padded.split_at(2);
        Self::new(self.sign, &format!("{}{moved}", self.whole), fraction, &self.exponent)
    }
}

impl fmt::Display for Numeral {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sign, whole, fraction, exponent } = self;
        write!(out, "{sign}{whole}{}{fraction}{exponent}", if fraction.is_empty() { "" } else { "." })
    }
}
