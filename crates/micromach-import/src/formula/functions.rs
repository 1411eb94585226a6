//! The functions and constants of math.js that our language can say.

use std::f64::consts::{E, PI, TAU};

use crate::expr::{Comparison, Expr};

/// The most text that may be written twice, so that nested calls cannot double it again and again.
const MOST_REPEATED: usize = 400;

pub fn constant(name: &str) -> Option<f64> {
    match name {
        "true" => Some(1.0),
        "false" => Some(0.0),
        "e" => Some(E),
        "pi" | "PI" => Some(PI),
        "tau" => Some(TAU),
        _ => None,
    }
}

pub fn may_repeat(operand: &Expr) -> Result<(), String> {
    if operand.length() > MOST_REPEATED { Err("it is too intricate".into()) } else { Ok(()) }
}

pub fn xor(left: Expr, right: Expr) -> Expr {
    left.negated().compare(Comparison::Unequal, right.negated())
}

pub fn item(items: Vec<Expr>, place: Expr) -> Result<Expr, String> {
    if items.is_empty() { Err("its array is empty".into()) } else { Ok(Expr::item(items, place)) }
}

/// Gives nothing if there is no such function for that many arguments.
pub fn call(name: &str, all: Vec<Expr>) -> Result<Option<Expr>, String> {
    let count = all.len() as f64;
    Ok(match (name, all.len()) {
        ("random", 0) => Some(Expr::uniform()),
        (_, 0) => None,
        ("min", _) => Some(Expr::least(all)),
        ("max", _) => Some(Expr::greatest(all)),
        ("sum" | "add", _) => Some(Expr::sum(all)),
        ("mean", _) => Some(Expr::sum(all) / count),
        ("prod" | "multiply", _) => all.into_iter().reduce(|product, factor| product * factor),
        ("and", _) => all.into_iter().reduce(Expr::and),
        ("or", _) => all.into_iter().reduce(Expr::or),
        ("pickRandom", _) => Some(item(all, Expr::roll(1.0.into(), count.into()) - 1.0)?),
        _ => match <[Expr; 2]>::try_from(all).map_err(<[Expr; 1]>::try_from) {
            Ok([left, right]) => binary(name, left, right)?,
            Err(Ok([operand])) => unary(name, operand),
            Err(Err(_)) => None,
        },
    })
}

fn ln(operand: Expr) -> Expr {
    operand.apply("ln", f64::ln)
}

fn unary(name: &str, x: Expr) -> Option<Expr> {
    Some(match name {
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "round" => x.round(),
        "fix" => x.whole(),
        "sign" => x.sign(),
        "abs" => x.apply("abs", f64::abs),
        "sqrt" => x.apply("sqrt", f64::sqrt),
        "cbrt" => x.power(Expr::from(1.0) / 3.0),
        "square" => x.power(2.0.into()),
        "cube" => x.power(3.0.into()),
        "exp" => Expr::from(E).power(x),
        "log" => ln(x),
        "log2" => ln(x) / ln(2.0.into()),
        "log10" => ln(x) / ln(10.0.into()),
        "unaryMinus" => -x,
        "number" | "unaryPlus" => x,
        "isInteger" => x.modulo(1.0.into()).compare(Comparison::Equal, 0.0),
        "isZero" => x.compare(Comparison::Equal, 0.0),
        "isPositive" => x.compare(Comparison::Greater, 0.0),
        "isNegative" => x.compare(Comparison::Less, 0.0),
        "random" => x * Expr::uniform(),
        "randomInt" => Expr::roll(1.0.into(), x.ceil().at_least(1.0)) - 1.0,
        _ => return None,
    })
}

fn binary(name: &str, a: Expr, b: Expr) -> Result<Option<Expr>, String> {
    Ok(Some(match name {
        "equal" => a.compare(Comparison::Equal, b),
        "unequal" => a.compare(Comparison::Unequal, b),
        "larger" => a.compare(Comparison::Greater, b),
        "largerEq" => a.compare(Comparison::AtLeast, b),
        "smaller" => a.compare(Comparison::Less, b),
        "smallerEq" => a.compare(Comparison::AtMost, b),
        "compare" => (a - b).sign(),
        "subtract" => a - b,
        "divide" => a / b,
        "mod" => a.modulo(b),
        "pow" => a.power(b),
        "nthRoot" => a.power(Expr::from(1.0) / b),
        "hypot" => (a.power(2.0.into()) + b.power(2.0.into())).apply("sqrt", f64::sqrt),
        "log" => ln(a) / ln(b),
        "round" | "floor" | "ceil" | "fix" => {
            may_repeat(&b)?;
            let scale = Expr::from(10.0).power(b);
            return Ok(unary(name, a * &scale).map(|rounded| rounded / scale));
        }
        // Neither reaches its upper end.
        "random" => may_repeat(&a).map(|()| a.clone() + (b - a) * Expr::uniform())?,
        "randomInt" => {
            may_repeat(&a)?;
            a.clone() - 1.0 + Expr::roll(1.0.into(), (b - a).ceil().at_least(1.0))
        }
        "xor" => xor(a, b),
        _ => return Ok(None),
    }))
}
