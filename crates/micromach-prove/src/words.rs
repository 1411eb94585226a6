//! Exact numbers, as a report shows them.

use std::fmt;

use crate::linear::{Number, to_f64};

/// An exact fraction. It is displayed as `7`, `0.25` or `7/3`, or rounded if its terms are long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worth(pub(crate) Number);

impl Worth {
    /// The nearest binary64.
    pub fn to_f64(&self) -> f64 {
        to_f64(&self.0)
    }

    /// The number, if it is whole and fits.
    pub fn to_whole(&self) -> Option<i64> {
        self.0.numerator().try_into().ok().filter(|_| self.0.is_int())
    }

    /// Whether it is 0.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

impl fmt::Display for Worth {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_short = |number: &Number| to_f64(number).abs() < 1e15;
        let in_ten_thousandths = &self.0 * Number::from(10_000);
        if self.0.is_int() && to_f64(&self.0).abs() < 1e20 {
            self.0.fmt(out)
        } else if in_ten_thousandths.is_int() && is_short(&in_ten_thousandths) {
            self.to_f64().fmt(out)
        } else if Number::from(self.0.denominator().clone()) < Number::from(1000) && is_short(&self.0) {
            self.0.fmt(out)
        } else {
            let rounded: f64 = format!("{:.7e}", self.to_f64()).parse().unwrap_or_default();
            write!(out, "about {rounded:?}")
        }
    }
}
