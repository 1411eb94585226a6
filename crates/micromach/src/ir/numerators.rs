//! The fast form of a lookup.

use super::POISON;
use crate::graph::{Exprs, LookupId};
use crate::number::{Number, Value, gcd};

/// A greater divisor would leave too few bits for the numerators.
const MAX_DIVISOR: i128 = 1 << 30;

/// A lookup's values over one divisor. One that has no such form is poison.
#[derive(Debug)]
pub struct Numerators {
    pub lookup: LookupId,
    pub divisor: i64,
    pub values: Box<[i64]>,
    pub has_faults: bool,
    first_key: i64,
    /// How many of the keys count up by 1 from the first.
    run: usize,
}

impl Numerators {
    pub fn new(exprs: &Exprs, id: LookupId) -> Self {
        let lookup = &exprs.lookups[id];
        let fraction = |value: &Value| match value.number {
            Number::Exact(ratio) if value.faults.is_empty() && ratio.denominator() <= MAX_DIVISOR => {
                Some(ratio)
            }
            _ => None,
        };
        let divisor = lookup.values.iter().filter_map(fraction).fold(1, |divisor: i128, ratio| {
            let common =
                divisor / gcd(divisor as u128, ratio.denominator() as u128) as i128 * ratio.denominator();
            if common <= MAX_DIVISOR { common } else { divisor }
        });
        let numerator = |value| {
            let ratio = fraction(value).filter(|ratio| divisor % ratio.denominator() == 0)?;
            ratio.numerator().checked_mul(divisor / ratio.denominator())?.try_into().ok()
        };
        // Poison is no key, so a run that would start there is left to the search.
        let first_key = lookup.keys.first().map_or(0, |&key| key.max(POISON + 1));
        let in_run = |&(&key, place): &(&i64, i64)| first_key.checked_add(place) == Some(key);
        Self {
            lookup: id,
            divisor: divisor as i64,
            values: lookup.values.iter().map(|value| numerator(value).unwrap_or(POISON)).collect(),
            has_faults: lookup.values.iter().any(|value| !value.faults.is_empty()),
            first_key,
            run: lookup.keys.iter().zip(0..).take_while(in_run).count(),
        }
    }

    /// The place of the value for a key. There is none for poison, or below the first key.
    #[inline(always)]
    pub fn place(&self, exprs: &Exprs, key: i64) -> Option<usize> {
        match key.wrapping_sub(self.first_key) as u64 {
            place if place < self.run as u64 => Some(place as usize),
            _ if key == POISON => None,
            _ => exprs.lookups[self.lookup].place(key),
        }
    }

    #[inline(always)]
    pub fn get(&self, exprs: &Exprs, key: i64) -> i64 {
        self.place(exprs, key).map_or(POISON, |place| self.values[place])
    }
}
