use super::Binary::{Add, Divide, Less, Multiply, Power, Subtract};
use super::*;

fn number(literal: &str) -> Value {
    Value::parse(literal).unwrap()
}

fn fraction(numerator: i128, denominator: i128) -> Value {
    Ratio::new(numerator, denominator).into()
}

#[test]
fn literals_are_exact_while_they_fit() {
    assert_eq!(number("0.29").binary(Multiply, 100.into()), 29.into());
    assert_eq!(number("1.50e3"), 1500.into());
    assert_eq!(number("25e-2"), fraction(1, 4));
    assert_eq!(number("0e99999999999999999999999999999999999999999"), 0.into());
    assert_eq!(number("1e40").number, Number::Real(1e40));
    assert_eq!(number("1e999").cut(), (i64::MAX, Faults::OVERFLOW));
}

#[test]
fn a_result_is_exact_when_only_its_working_is_too_wide() {
    let third = fraction(i128::MAX, 3);
    assert_eq!(third.binary(Add, third).binary(Less, third), false.into());
    assert_eq!(third.binary(Divide, third), 1.into());
    assert_eq!(fraction(i128::MAX, 2).binary(Add, fraction(i128::MAX, 2)), fraction(i128::MAX, 1));
    assert_eq!(third.binary(Subtract, fraction(i128::MAX - 1, 3)), fraction(1, 3));
}

#[test]
fn powers_turn_real_when_they_outgrow_128_bits() {
    assert!(matches!(number("1.15").binary(Power, 28.into()).number, Number::Exact(_)));
    assert!(matches!(number("1.15").binary(Power, 29.into()).number, Number::Real(_)));
    assert_eq!(Value::from(-1).binary(Power, i64::MAX.into()), (-1).into());
    assert_eq!(Value::from(2).binary(Power, (-1).into()), fraction(1, 2));
    assert_eq!(Value::from(0).binary(Power, 0.into()), 1.into());
}

#[test]
fn undefined_results_give_zero_and_say_so() {
    for undefined in [
        Value::from(1).binary(Divide, 0.into()),
        Value::from(0).binary(Power, (-1).into()),
        Value::from(-8).binary(Power, number("0.5")),
        Value::from(-1).unary(Unary::Sqrt),
        Value::from(0).unary(Unary::Ln),
    ] {
        assert_eq!(undefined.cut(), (0, Faults::UNDEFINED));
    }
}

#[test]
fn rounding_takes_halves_away_from_zero() {
    for (halves, floor, ceil, round) in [(5, 2, 3, 3), (-5, -3, -2, -3), (4, 2, 2, 2)] {
        let results = [Unary::Floor, Unary::Ceil, Unary::Round].map(|op| fraction(halves, 2).unary(op));
        assert_eq!(results, [floor, ceil, round].map(|whole: i64| Value::from(whole)));
    }
}

#[test]
fn a_wide_fraction_gives_the_nearest_binary64() {
    for literal in ["0.123456789012345678901234567", "98765432109876543210.123456789", "3e-37"] {
        assert_eq!(number(literal).as_real(), literal.parse::<f64>().unwrap());
    }
}
