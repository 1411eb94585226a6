//! Values that several commands take. Each function is a clap `value_parser`.

use micromach::Policy;
use micromach_balance::{Press, whole_number};

/// A whole number as a model may write it: `1000`, `1_000` or `1e3`.
pub fn whole<T: TryFrom<i128>>(text: &str) -> Result<T, String> {
    let number =
        whole_number(text).ok_or(format!("`{text}` is not a whole number such as 1000, 1_000 or 1e3"))?;
    let problem = if number < 0 { "may not be so low" } else { "is too large" };
    T::try_from(number).map_err(|_| format!("`{text}` {problem}"))
}

/// A whole number above 0.
pub fn positive<T: TryFrom<i128> + Default + PartialOrd>(text: &str) -> Result<T, String> {
    whole(text).and_then(
        |number| if number > T::default() { Ok(number) } else { Err("it must be at least 1".into()) },
    )
}

/// A number of bytes: `4096`, `64K`, `512MB` or `1.5GiB`. Every unit is a power of 1,024.
pub fn size(text: &str) -> Result<u64, String> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_lowercase();
    let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    let amount = number.trim().replace('_', "").parse::<f64>().ok().filter(|amount| *amount >= 0.0);
    match (amount, power) {
        (Some(amount), Some(power)) => Ok((amount * 1024f64.powi(power as i32)) as u64),
        _ => Err(format!("`{text}` is not a size such as 4096, 512M or 2GiB")),
    }
}

/// The values of `--policy`.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PolicyName {
    /// Contenders draw lots
    #[default]
    Fair,
    /// Contenders go in the order of the text
    Ordered,
}

impl From<PolicyName> for Policy {
    fn from(name: PolicyName) -> Self {
        match name {
            PolicyName::Fair => Self::Fair,
            PolicyName::Ordered => Self::Ordered,
        }
    }
}

/// The values of `--press`.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PressName {
    /// Just before the step, as games do
    #[default]
    Fire,
    /// For the step
    Activate,
}

impl From<PressName> for Press {
    fn from(name: PressName) -> Self {
        match name {
            PressName::Fire => Self::Fire,
            PressName::Activate => Self::Activate,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_exact() {
        assert_eq!(["12", "1_000", "1e6", "2.5e3"].map(whole::<u64>), [12, 1000, 1_000_000, 2500].map(Ok));
        assert_eq!(whole("18446744073709551615"), Ok(u64::MAX));
        assert_eq!(whole("-3"), Ok(-3i64));
        for bad in ["", "-1", "1.5", "1,000", "1e20", "1e99", "ten"] {
            assert!(whole::<u64>(bad).is_err(), "{bad}");
        }
        assert!(positive::<usize>("0").is_err());
    }

    #[test]
    fn sizes_take_units() {
        assert_eq!(["10", "2k", "3 MB", "1.5GiB"].map(size), [10, 2048, 3 << 20, 3 << 29].map(Ok));
        for bad in ["", "-1", "5X", "G", "inf"] {
            assert!(size(bad).is_err(), "{bad}");
        }
    }
}
