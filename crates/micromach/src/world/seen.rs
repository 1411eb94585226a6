//! What a watch keeps of a value, to tell whether it has changed.

use crate::number::{Real, Value};

/// An amount in range and 0, or else the bits of an inexact number with the second word made odd.
/// Each value has one form, so a reload that makes a pool real tells no change.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seen(pub(super) [i64; 2]);

impl From<i64> for Seen {
    #[inline]
    fn from(whole: i64) -> Self {
        Self([whole, 0])
    }
}

impl Seen {
    pub(super) fn of(value: Value, keeps_fraction: bool) -> Self {
        match i64::try_from(value.cut_wide()) {
            Ok(whole) if !keeps_fraction || Value::from(whole).to_inexact() == value.to_inexact() => {
                whole.into()
            }
            _ => {
                let (significand, scale) = value.to_inexact().to_bits();
                Self([significand as i64, scale << 1 | 1])
            }
        }
    }

    /// The whole part, or the nearest in range.
    #[inline]
    pub(super) fn whole(self) -> i64 {
        match self.0 {
            [whole, 0] => whole,
            [significand, scale] => Value::from(Real::from_bits((significand as u64, scale >> 1))).cut().0,
        }
    }
}
