//! Options, faults, lists and numbers as people read them.

use std::fmt::Display;

use micromach::tooling::number;
use micromach::{Faults, Policy};
use micromach_balance::{Press, Reading};

/// How the user gives options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wording {
    /// As `--max-states 5`.
    Flags,
    /// As `max_states=5`.
    Keywords,
}

impl Wording {
    /// An option such as `max-states`, by itself in a sentence.
    pub fn option(self, name: &str) -> String {
        match self {
            Self::Flags => format!("--{name}"),
            Self::Keywords => name.replace('-', "_"),
        }
    }

    /// An option with its number.
    pub fn number(self, name: &str, number: u64) -> String {
        format!("{}{}{number}", self.option(name), if self == Self::Flags { ' ' } else { '=' })
    }

    /// An option with its text.
    pub fn text(self, name: &str, text: impl Display) -> String {
        match self {
            Self::Flags => format!("{} {text}", self.option(name)),
            Self::Keywords => format!("{}={:?}", self.option(name), text.to_string()),
        }
    }

    /// An option that is switched off.
    pub fn without(self, name: &str) -> String {
        match self {
            Self::Flags => format!("--no-{name}"),
            Self::Keywords => format!("{}=False", self.option(name)),
        }
    }
}

/// What options and reports call a policy.
pub fn policy(policy: Policy) -> &'static str {
    match policy {
        Policy::Fair => "fair",
        Policy::Ordered => "ordered",
    }
}

/// What they call a way to press.
pub fn press(press: Press) -> &'static str {
    match press {
        Press::Fire => "fire",
        Press::Activate => "activate",
    }
}

/// One kind of fault, in words.
pub fn fault(fault: Faults) -> &'static str {
    match fault {
        Faults::OVERFLOW => "overflow: a value does not fit in 64 bits",
        Faults::UNDEFINED => "a division by zero or another undefined result gave 0",
        Faults::JAM => "a gate is jammed: its outputs cannot take all that it holds",
        Faults::BUDGET => "there is no room within the memory budget",
        Faults::DICE => "`roll` throws at most 10,000 dice",
        _ => "an assertion is violated",
    }
}

/// "1 step" or "2 steps".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// "a", "a and b", or "a, b and c".
pub fn joined(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// "`a`, `b` and `c`", or the first few and how many more.
pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 8;
    let more = items.len().saturating_sub(MOST_NAMED);
    let named = items.take(MOST_NAMED).map(|item| format!("`{item}`"));
    joined(named.chain((more > 0).then(|| format!("{more} more"))))
}

/// As [`rounded`], for a number of any size.
pub fn rounded_reading(reading: Reading, digits: usize) -> String {
    match reading {
        Reading::Whole(whole) => whole.to_string(),
        Reading::Real(real) => rounded(real, digits),
        Reading::Wide(wide) => {
            let (mantissa, exponent) = number::big(wide).parts();
            // The mantissa may round up to 10.
            let text = format!("{mantissa:.*e}", digits - 1);
            let (mantissa, carry) = text.split_once('e').unwrap_or((&text, "0"));
            format!("{}e{}", without_zeros(mantissa), exponent + i64::from(carry == "1"))
        }
    }
}

/// A number for people: all of its whole part, and a fraction up to so many significant digits.
pub fn rounded(number: f64, digits: usize) -> String {
    if number == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e19).contains(&number.abs()) {
        let text = format!("{number:.*e}", digits - 1);
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        return format!("{}e{exponent}", without_zeros(mantissa));
    }
    let places = (digits as i32 - 1 - number.abs().log10().floor() as i32).max(0) as usize;
    without_zeros(&format!("{number:.places$}")).into()
}

fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_their_whole_part() {
        let texts =
            [0.0, 3.5, -2.0 / 3.0, 1200.0, 123_456.7, 0.000_012_5, 1e30].map(|it| super::rounded(it, 4));
        assert_eq!(texts, ["0", "3.5", "-0.6667", "1200", "123457", "1.25e-5", "1e30"]);
    }
}
