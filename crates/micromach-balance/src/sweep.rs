//! Trying a series of values for a `let`, a table's cell or a pool.

use std::str::FromStr;

use crate::{Error, Range, Tuning};

/// `NAME=A..B`, `NAME=A..B:STEP` or `NAME=A,B,C`. A range includes both its ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The path of the `let`, cell or pool.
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
        let values = match values.contains("..") {
            true => range(values)?,
            false => values.split(',').map(Into::into).collect(),
        };
        let tunings =
            values.iter().map(|value| format!("{name}={value}").parse()).collect::<Result<_, _>>()?;
        Ok(Self { name: name.trim().into(), tunings })
    }
}

fn range(text: &str) -> Result<Vec<String>, Error> {
    let range = Range::parse(text).map_err(|(_, message)| Error::new(message))?;
    if range.strides() >= Sweep::MOST_VALUES as u128 {
        let most = Sweep::MOST_VALUES;
        return Err(Error::new(format!(
            "that is over {most} values; give a step, as in `price=0..100000:1000`"
        )));
    }
    Ok((0..=range.strides()).map(|stride| range.written(stride)).collect())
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
