use super::Binary::{Add, Divide, Equal, Less, Max, Min, Multiply, Power, Subtract};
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
    assert_eq!(number("1e40").number, Value::from(1e40).number);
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

#[test]
fn inexact_numbers_give_what_binary64_does_within_its_range() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut any = || (random.f64() - 0.5) * libm::exp2(random.i32(-1000..1000).into());
        let (a, b, small) = (any(), any(), libm::fmod(any(), 9.0));
        let [left, right] = [a, b].map(Value::from);
        for (ours, plain) in [
            (left.binary(Add, right), a + b),
            (
                left.binary(Subtract, (a * (1.0 + small)).clamp(f64::MIN, f64::MAX).into()),
                a - a * (1.0 + small),
            ),
            (left.binary(Multiply, right), a * b),
            (left.binary(Divide, right), a / b),
            (left.binary(Power, small.into()), libm::pow(a, small)),
            (left.unary(Unary::Sqrt), libm::sqrt(a)),
            (left.unary(Unary::Ln), libm::log(a)),
        ] {
            assert!(!plain.is_normal() || ours.to_f64() == (plain, Faults::empty()), "{a:e}, {b:e}: {ours}");
        }
    }
}

#[test]
fn the_exponent_is_wide() {
    let shown = |value: Value| (value.to_string(), value.faults.is_empty());
    for (value, text) in [
        (number("1.5e400"), "1.5e400"),
        (number("25e-401").unary(Unary::Negate), "-2.5e-400"),
        (number("1e1000000000000000"), "1e1000000000000000"),
        (number("1e-1000000000000000"), "1e-1000000000000000"),
        (Value::from(10).binary(Power, 400.into()), "1e400"),
        (Value::from(-10).binary(Power, (-401).into()), "-1e-401"),
        (number("1e400").binary(Add, 1.into()), "1e400"),
        // These two are the exact powers, rounded to 53 bits.
        (Value::from(2).binary(Power, 2000.into()), "1.1481306952742545e602"),
        (Value::from(3).binary(Power, 1000.into()), "1.3220708194808067e477"),
    ] {
        assert_eq!(shown(value), (text.into(), true));
    }
    let equal = |a: Value, b: &str| a.binary(Equal, number(b)).is_true();
    assert!(equal(number("1e400").unary(Unary::Sqrt), "1e200"));
    assert!(equal(number("1e4000").binary(Power, number("0.75")), "1e3000"));
    assert!(equal(number("1e400").binary(Multiply, number("1e-700")), "1e-300"));
    assert!(equal(number("1e4000").unary(Unary::Ln).binary(Divide, number("10").unary(Unary::Ln)), "4000"));
    assert!(!equal(number("1e400"), "1.000000000001e400"));
    assert_eq!(number("1e400").to_f64(), (f64::MAX, Faults::OVERFLOW));
}

#[test]
fn a_wide_number_reads_back_from_its_decimal() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let exponent = random.i64(..) >> random.u32(12..54);
        let value = Value::inexact(Real::times_power_of_two(1.0 + random.f64(), exponent.into()));
        assert_eq!(number(&value.to_string()).to_inexact(), value.to_inexact());
    }
}

#[test]
fn a_result_beyond_the_exponent_is_undefined() {
    let huge = number("1e1000000000000000");
    let tiny = Value::from(1).binary(Divide, huge);
    for undefined in [
        huge.binary(Multiply, huge),
        tiny.binary(Multiply, tiny),
        Value::from(2).binary(Power, huge),
        number("1e99999999999999999999"),
        Value::from(-2).binary(Power, tiny),
        number("1e400").unary(Unary::Negate).binary(Power, number("0.5")),
    ] {
        assert_eq!(undefined.cut(), (0, Faults::UNDEFINED));
    }
    assert_eq!(Value::from(1).binary(Power, huge).cut(), (1, Faults::empty()));
}

#[test]
fn inexact_numbers_are_equal_within_rounding() {
    let near = |bits: i32| Value::from(100.0 - 100.0 * libm::exp2((-bits).into()));
    assert_eq!([45, 47].map(|bits| near(bits).binary(Less, 100.into()).is_true()), [true, false]);
    assert_eq!([45, 47].map(|bits| near(bits).cut().0), [99, 100]);
    assert_eq!([45, 47].map(|bits| near(bits).unary(Unary::Floor)), [99.into(), 100.into()]);
    assert_eq!(near(47).unary(Unary::Negate).unary(Unary::Ceil), (-100).into());
    assert_eq!(number("1e-400").unary(Unary::Ceil), 1.into());
    assert_eq!(near(47).binary(Max, 100.into()), 100.into());
    assert_eq!(Value::from(100).binary(Min, near(47)), near(47));
    assert_eq!(Value::from(100.0).binary(Min, 100.into()), 100.0.into());
}

#[test]
fn a_fraction_is_rounded_up_to_units_from_its_very_value() {
    assert_eq!(fraction(10, 3).split(100), (3, 34));
    assert_eq!(Value::from(2.25).split(100), (2, 25));
    assert_eq!(Value::from(1f64.next_down()).split(1 << 60), (0, (1 << 60) - 128));
    assert_eq!(number("1e-400").split(100), (0, 1));
    assert_eq!(number("1e400").split(100), (i128::MAX, 0));
}

#[test]
fn an_amount_stops_at_the_edge_of_the_exponents_room() {
    let mut amount = Value::parse("1e1355000000000000").unwrap().to_inexact();
    for factor in ["1e100000000000", "1e100000000", "1e100000", "1e100", "2"] {
        while let Some(more) = amount.multiply(Value::parse(factor).unwrap().to_inexact()) {
            amount = more;
        }
    }
    let (most, zero) = (amount.plus(amount), Real::default());
    assert!(amount.add(amount).is_none() && most.order(amount).is_gt() && Real::has_bits(most.to_bits()));
    assert_eq!(most.plus(most), most);
    assert_eq!(zero.minus(amount).minus(amount), zero.minus(most));
}
