//! Trying a series of values for a `let` or a pool.

use std::str::FromStr;

use crate::literal::decimal;
use crate::{Error, Tuning};

/// `NAME=A..B`, `NAME=A..B:STEP` or `NAME=A,B,C`. A range includes both its ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The path of the `let` or pool.
    pub name: String,
    /// One for each value.
    pub tunings: Vec<Tuning>,
}

impl Sweep {
    /// The most values of one sweep.
    pub const MOST_VALUES: usize = 10_000;
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, values) =
            text.split_once('=').ok_or(Error::new("write NAME=A..B, NAME=A..B:STEP or NAME=A,B,C"))?;
        let values = match values.split_once("..") {
            Some((first, rest)) => range(first, rest)?,
            None => values.split(',').map(Into::into).collect(),
        };
        let tunings =
            values.iter().map(|value| format!("{name}={value}").parse()).collect::<Result<_, _>>()?;
        Ok(Self { name: name.trim().into(), tunings })
    }
}

/// Counts in the smallest decimal place, so that steps of 0.1 land on the end.
fn range(first: &str, rest: &str) -> Result<Vec<String>, Error> {
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let read = |text: &str| {
        let number =
            decimal(text).filter(|&(digits, places)| places <= 18 && digits.unsigned_abs() <= 1 << 63);
        number.ok_or_else(|| {
            Error::new(format!("`{text}` is not a number such as 12 or 0.5, of up to 18 digits"))
        })
    };
    let (first, last) = (read(first)?, read(last)?);
    let step = step.map_or(Ok((1, first.1.max(last.1))), read)?;
    let places = first.1.max(last.1).max(step.1);
    let [first, last, step] = [first, last, step].map(|(digits, own)| digits * 10i128.pow(places - own));
    if step <= 0 {
        return Err(Error::new("the step must be above 0"));
    }
    let strides = (last - first).abs() / step;
    if strides >= Sweep::MOST_VALUES as i128 {
        let most = Sweep::MOST_VALUES;
        return Err(Error::new(format!(
            "that is over {most} values; give a step, as in `price=0..100000:1000`"
        )));
    }
    Ok((0..=strides).map(|stride| written(first + stride * step * (last - first).signum(), places)).collect())
}

fn written(digits: i128, places: u32) -> String {
    let (unit, sign, width) = (10i128.pow(places), if digits < 0 { "-" } else { "" }, places as usize);
    let text = format!("{sign}{}.{:0width$}", digits.abs() / unit, digits.abs() % unit);
    text.trim_end_matches('0').trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<String, Error> {
        Ok(text.parse::<Sweep>()?.tunings.into_iter().map(|it| it.value).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn ranges_include_both_ends() {
        for (text, expected) in [
            ("a=8..10", "8 9 10"),
            ("a=1..-1", "1 0 -1"),
            ("a=0..100:40", "0 40 80"),
            ("a=0.1..0.3", "0.1 0.2 0.3"),
            ("a=-0.5..0:0.25", "-0.5 -0.25 0"),
            ("a = 1, 1e3", "1 1e3"),
            ("a=5..5", "5"),
        ] {
            assert_eq!(values(text).unwrap(), expected);
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["a", "a=", "a=1..", "a=1..x", "a=1..2:0", "a=1..2:-1", "a=0..1e9", "a=0..1e30", "a=1,,2"]
        {
            assert!(values(text).is_err(), "{text}");
        }
    }
}
