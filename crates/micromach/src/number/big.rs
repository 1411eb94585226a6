//! Inexact numbers as a game sees them: a mantissa and a power of ten.

use std::cmp::Ordering;
use std::fmt;
use std::io::Write;
use std::ops::Neg;

use super::precise::Precise;
use super::{Real, Value};

/// A number such as `0.5` or `1.5e400`: what a `real pool` holds, to the last bit.
///
/// ```
/// use micromach::BigNumber;
///
/// let cookies = BigNumber::new(15.0, 399).unwrap();
/// assert_eq!(cookies.parts(), (1.5, 400));
/// assert_eq!(cookies.to_string(), "1.5e400");
/// ```
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BigNumber(pub(crate) Real);

impl BigNumber {
    /// `mantissa` times ten to the power of `exponent`. `None` if the mantissa is not finite, or the
    /// result has an exponent beyond about ±10^15.
    pub fn new(mantissa: f64, exponent: i64) -> Option<Self> {
        if exponent == 0 || mantissa == 0.0 || !mantissa.is_finite() {
            return Real::new(mantissa).map(Self);
        }
        // The mantissa counts as its decimal, so that 1.1 and 400 give the model's own `1.1e400`.
        let (digits, own) = decimal_of(mantissa.abs());
        let exponent = own + i128::from(exponent);
        let magnitude = match read_decimal(digits, exponent) {
            plain if plain.is_normal() => Real::new(plain),
            _ => Precise::decimal(digits, exponent)?.rounded(),
        };
        magnitude.map(|it| if mantissa < 0.0 { -Self(it) } else { Self(it) })
    }

    /// A mantissa whose magnitude is at least 1 and below 10, and a power of ten; or two zeros.
    ///
    /// The mantissa may round the last bit, so keep the number itself to set it again.
    pub fn parts(self) -> (f64, i64) {
        let (sign, magnitude) = match self.0.sign() {
            Ordering::Equal => return (0.0, 0),
            Ordering::Less => (-1.0, (-self).0),
            Ordering::Greater => (1.0, self.0),
        };
        let (digits, exponent) =
            magnitude.to_plain().map_or_else(|| Precise::shortest_decimal(magnitude), decimal_of);
        let places = i128::from(digits.ilog10());
        (sign * read_decimal(digits, -places).min(10f64.next_down()), (exponent + places) as i64)
    }

    /// The nearest `f64`, which may be infinite.
    pub fn to_f64(self) -> f64 {
        self.0.to_f64()
    }

    /// [`Self::parts`], and what the mantissa has rounded away, in its own units. It is for bindings.
    #[doc(hidden)]
    pub fn exact_parts(self) -> (f64, i64, f64) {
        // Most amounts are small and whole, and the mantissa holds 15 digits exactly.
        let plain = self.to_f64();
        if (1.0..1e15).contains(&plain) && plain == (plain as u64) as f64 {
            let exponent = (plain as u64).ilog10();
            return (plain / 10u64.pow(exponent) as f64, exponent.into(), 0.0);
        }
        let (mantissa, exponent) = self.parts();
        let rest = || {
            let share = self.0.subtract(Self::new(mantissa, exponent)?.0)?.divide(self.0)?;
            Some(share.to_f64() * mantissa + 0.0)
        };
        (mantissa, exponent, rest().unwrap_or(0.0))
    }

    /// The number that gave these.
    #[doc(hidden)]
    pub fn from_exact_parts(mantissa: f64, exponent: i64, rest: f64) -> Option<Self> {
        Self::new(mantissa, exponent)?.0.add(Self::new(rest, exponent)?.0).map(Self)
    }
}

/// The fewest digits, with their power of ten, that round to a finite number above 0.
fn decimal_of(plain: f64) -> (u128, i128) {
    with_text(format_args!("{plain:e}"), |text| {
        let (mantissa, exponent) = text.split_once('e')?;
        let digits = mantissa.bytes().filter(u8::is_ascii_digit);
        let places = digits.clone().count() as i128 - 1;
        let digits = digits.fold(0, |sum, digit| sum * 10 + u128::from(digit - b'0'));
        Some((digits, exponent.parse::<i128>().ok()? - places))
    })
}

fn read_decimal(digits: u128, exponent: i128) -> f64 {
    with_text(format_args!("{digits}e{exponent}"), |text| text.parse().ok())
}

/// Writes a number on the stack, as a game reads amounts in every frame.
fn with_text<T>(number: fmt::Arguments<'_>, read: impl FnOnce(&str) -> Option<T>) -> T {
    let mut buffer = std::io::Cursor::new([0; 96]);
    let written = buffer.write_fmt(number).ok().map(|()| &buffer.get_ref()[..buffer.position() as usize]);
    written
        .and_then(|text| read(str::from_utf8(text).ok()?))
        .expect("two numbers of 128 bits fit, and read back")
}

impl Eq for BigNumber {}

impl Ord for BigNumber {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.order(other.0)
    }
}

impl PartialOrd for BigNumber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The nearest, as it has 53 significant bits.
impl From<i64> for BigNumber {
    fn from(whole: i64) -> Self {
        Self(Value::from(whole).to_inexact())
    }
}

impl Neg for BigNumber {
    type Output = Self;

    fn neg(self) -> Self {
        Real::default().subtract(self.0).map_or(self, Self)
    }
}

/// The shortest decimal that tells it from every other, with an exponent if it is very large or small.
impl fmt::Display for BigNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.to_plain() {
            Some(plain) if plain != 0.0 && !(1e-6..1e21).contains(&plain.abs()) => write!(out, "{plain:e}"),
            _ => self.0.fmt(out),
        }
    }
}

impl fmt::Debug for BigNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mantissa_and_an_exponent_give_the_literal_that_they_spell() {
        for (mantissa, exponent) in
            [(1.1, 400), (9.99, -400), (1.2345, 3), (2.5, 308), (7.0, 1_000_000_000_000)]
        {
            let number = BigNumber::new(mantissa, exponent).unwrap();
            assert_eq!(number.0, Value::parse(&format!("{mantissa}e{exponent}")).unwrap().to_inexact());
            assert_eq!((number.parts(), (-number).parts()), ((mantissa, exponent), (-mantissa, exponent)));
        }
        assert_eq!(BigNumber::new(-0.0, i64::MAX).map(BigNumber::parts), Some((0.0, 0)));
        for (mantissa, exponent) in [(f64::NAN, 1), (f64::INFINITY, 0), (1.0, i64::MAX), (1e-300, i64::MIN)] {
            assert_eq!(BigNumber::new(mantissa, exponent), None);
        }
    }

    #[test]
    fn the_exact_parts_of_a_whole_number_are_its_parts() {
        let mut random = fastrand::Rng::with_seed(17);
        for bits in (1..=53).cycle().take(2000) {
            let number = BigNumber::from(random.i64(1..1 << bits));
            let (mantissa, exponent, rest) = number.exact_parts();
            assert_eq!((mantissa, exponent), number.parts());
            assert_eq!(BigNumber::from_exact_parts(mantissa, exponent, rest), Some(number));
        }
    }

    #[test]
    fn exact_parts_lose_nothing() {
        let (mut random, mut rounded) = (fastrand::Rng::with_seed(14), 0);
        for _ in 0..2000 {
            let range = random.choice([60, 1100, 100_000, 1 << 50]).unwrap();
            let number = Real::times_power_of_two(random.f64() - 0.5, random.i128(-range..range)).unwrap();
            let (mantissa, exponent, rest) = BigNumber(number).exact_parts();
            assert!((1.0..10.0).contains(&mantissa.abs()) && rest.abs() < 1e-14, "{number}");
            assert_eq!(BigNumber::from_exact_parts(mantissa, exponent, rest), Some(BigNumber(number)));
            rounded += usize::from(rest != 0.0);
        }
        assert!(rounded > 0);
    }
}
