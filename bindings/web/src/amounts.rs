//! Amounts to and from JavaScript, with nothing rounded: a `number` where that is exact, and else a `bigint` for
//! a whole amount or a `BigNumber` for a real one.

use micromach::tooling::number::{Number, Value, big};
use micromach::{Amount, BigNumber, Node, Program};
use wasm_bindgen::prelude::*;

use crate::host::{Failure, Outcome};

#[wasm_bindgen(raw_module = "./numbers.js")]
extern "C" {
    #[wasm_bindgen(js_name = BigNumber)]
    type JsBigNumber;
    #[wasm_bindgen(constructor, js_class = BigNumber)]
    fn new(mantissa: f64, exponent: f64, rest: f64) -> JsBigNumber;
    #[wasm_bindgen(method, getter)]
    fn mantissa(this: &JsBigNumber) -> f64;
    #[wasm_bindgen(method, getter)]
    fn exponent(this: &JsBigNumber) -> f64;
    #[wasm_bindgen(method, getter)]
    fn rest(this: &JsBigNumber) -> f64;
}

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// An amount, in the type that JavaScript gets it in.
pub enum Exact {
    Number(f64),
    BigInt(i128),
    Big(BigNumber),
}

impl Exact {
    pub fn whole(whole: impl Into<i128>) -> Self {
        let whole = whole.into();
        match i64::try_from(whole) {
            Ok(safe) if safe.unsigned_abs() <= MAX_SAFE_INTEGER => Self::Number(safe as f64),
            _ => Self::BigInt(whole),
        }
    }

    pub fn real(real: BigNumber) -> Self {
        let plain = real.to_f64();
        if BigNumber::new(plain, 0) == Some(real) { Self::Number(plain) } else { Self::Big(real) }
    }

    /// Of an amount that the core gives both as its whole part and as a real.
    pub fn either(whole: i64, real: BigNumber) -> Self {
        if BigNumber::from(whole) == real { Self::whole(whole) } else { Self::real(real) }
    }

    /// It as a `number`, or a failure that names the node and the way out.
    pub fn number(self, program: &Program, node: Node) -> Outcome<f64> {
        let amount = match self {
            Self::Number(number) => return Ok(number),
            Self::BigInt(whole) => whole.to_string(),
            Self::Big(real) => real.to_string(),
        };
        Err(Failure::inexact(format_args!(
            "`{}` is {amount}, which a number cannot hold exactly: read it with getAmount()",
            name(program, node)
        )))
    }
}

impl From<Amount> for Exact {
    fn from(amount: Amount) -> Self {
        match amount {
            Amount::Whole(whole) => Self::whole(whole),
            Amount::Real(real) => Self::real(real),
        }
    }
}

impl From<Value> for Exact {
    fn from(value: Value) -> Self {
        match (value.as_whole(), value.number) {
            (Some(whole), _) => Self::whole(whole),
            (None, Number::Real(real)) => Self::real(big(real)),
            // Past 2^53 a fraction's whole part is nearer to it than any `number` is sure to be.
            (None, Number::Exact(_)) => match Self::whole(value.cut_wide()) {
                Self::Number(_) => Self::Number(value.as_real()),
                large => large,
            },
        }
    }
}

impl From<Exact> for JsValue {
    fn from(exact: Exact) -> Self {
        match exact {
            Exact::Number(number) => number.into(),
            Exact::BigInt(whole) => whole.into(),
            Exact::Big(real) => {
                let (mantissa, exponent, rest) = real.exact_parts();
                JsBigNumber::new(mantissa, exponent as f64, rest).into()
            }
        }
    }
}

/// What a game gave as an amount for this pool.
pub fn amount_for(program: &Program, pool: Node, given: &JsValue) -> Outcome<Amount> {
    let is_real = program.node(pool).is_some_and(|info| info.is_real());
    let amount = if is_real { real(given).map(Amount::Real) } else { whole(given).map(Amount::Whole) };
    amount.map_err(|why| Failure::inexact(format_args!("the amount for `{}` {why}", name(program, pool))))
}

/// A whole number, or the rest of a sentence that says why it is none.
pub fn whole(given: &JsValue) -> Result<i64, String> {
    match given.as_f64() {
        Some(number) if number.fract() != 0.0 => Err(format!("must be whole, not {number}")),
        Some(number) if number.abs() > MAX_SAFE_INTEGER as f64 => {
            Err(format!("is {number:e}, which may have been rounded: pass a bigint"))
        }
        Some(number) => Ok(number as i64),
        None if given.is_bigint() => given.clone().try_into().map_err(|_| "does not fit in 64 bits".into()),
        None => Err("must be whole, not a BigNumber".into()),
    }
}

fn real(given: &JsValue) -> Result<BigNumber, String> {
    let real = match (given.as_f64(), given.dyn_ref::<JsBigNumber>()) {
        (Some(number), _) => BigNumber::new(number, 0),
        (_, Some(it)) => BigNumber::from_exact_parts(it.mantissa(), it.exponent() as i64, it.rest()),
        _ => {
            let is_exact = |whole: &i128| (*whole as f64) as i128 == *whole && *whole != i128::MAX;
            let whole = i128::try_from(given.clone()).ok().filter(is_exact);
            BigNumber::new(whole.ok_or("is too long a bigint for a real pool: pass a number")? as f64, 0)
        }
    };
    real.ok_or_else(|| "is beyond the range of a real pool".into())
}

pub fn name(program: &Program, node: Node) -> String {
    program.path(node).map(|path| path.to_string()).unwrap_or_default()
}
