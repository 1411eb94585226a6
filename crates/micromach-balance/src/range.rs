//! Evenly spaced decimals, as `--sweep` and `--vary` take them.

use std::ops;

use crate::literal::decimal;

/// So many digits leave room in 128 bits for the distance between two numbers.
const MOST_DIGITS: u32 = 37;

/// `A..B` or `A..B:STEP`. Without a step, it goes by its last decimal place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// These two count in the smallest decimal place, so that steps of 0.1 land on the end.
    first: i128,
    step: i128,
    strides: u128,
    places: u32,
}

impl Range {
    /// Reads one.
    ///
    /// # Errors
    /// The bytes of the text that are at fault, and why.
    pub fn parse(text: &str) -> Result<Self, (ops::Range<usize>, String)> {
        let refusal = |message: &str| (0..text.len(), message.to_owned());
        let dots = text.find("..").ok_or_else(|| refusal("a range is written A..B or A..B:STEP"))?;
        let colon = text[dots..].find(':').map(|at| dots + at);
        let read = |part: ops::Range<usize>| {
            let number = text[part.clone()].trim();
            decimal(number).ok_or_else(|| match number {
                "" => (part, "a number is missing here".into()),
                _ => (
                    part,
                    format!("`{number}` is not a number such as 12 or 0.5, of up to {MOST_DIGITS} digits"),
                ),
            })
        };
        let (first, last) = (read(0..dots)?, read(dots + 2..colon.unwrap_or(text.len()))?);
        let step_part = colon.map(|colon| colon + 1..text.len());
        let step = step_part.clone().map_or(Ok((1, first.1.max(last.1))), read)?;
        let places = first.1.max(last.1).max(step.1);
        let scaled = [first, last, step].map(|(digits, own)| {
            let digits = digits.checked_mul(10i128.checked_pow(places - own)?)?;
            (places <= MOST_DIGITS && digits.unsigned_abs() < 10u128.pow(MOST_DIGITS)).then_some(digits)
        });
        let [Some(first), Some(last), Some(step)] = scaled else {
            return Err(refusal(&format!("the numbers of a range may have up to {MOST_DIGITS} digits")));
        };
        if let Some(part) = step_part.filter(|_| step <= 0) {
            return Err((part, "the step must be above 0".into()));
        }
        let strides = last.abs_diff(first) / step.unsigned_abs();
        Ok(Self { first, step: if last < first { -step } else { step }, strides, places })
    }

    /// How many numbers follow the first.
    pub fn strides(&self) -> u128 {
        self.strides
    }

    /// How far each number is above the one before it.
    pub fn step(&self) -> f64 {
        self.step as f64 / 10i128.pow(self.places) as f64
    }

    /// About the number that is so many strides from the first.
    pub fn number(&self, strides: u128) -> f64 {
        self.digits(strides) as f64 / 10i128.pow(self.places) as f64
    }

    /// That number exactly, as a model would write it.
    pub fn written(&self, strides: u128) -> String {
        let (digits, unit, width) = (self.digits(strides), 10i128.pow(self.places), self.places as usize);
        let sign = if digits < 0 { "-" } else { "" };
        let text = format!("{sign}{}.{:0width$}", digits.abs() / unit, digits.abs() % unit);
        text.trim_end_matches('0').trim_end_matches('.').into()
    }

    fn digits(&self, strides: u128) -> i128 {
        self.first + strides.min(self.strides) as i128 * self.step
    }
}
