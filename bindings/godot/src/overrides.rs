//! Overrides from a `Dictionary`.

use godot::prelude::*;
use micromach::{Override, Program};

use crate::big_number::MicromachBigNumber;
use crate::program::Failure;

/// Every whole number below this has a `float` of its own.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub fn with_overrides(program: &Program, numbers: &AnyDictionary) -> Result<Program, Failure> {
    let read = |(path, value): (Variant, Variant)| {
        let path = path.to_string();
        let number =
            numeral(&value).map_err(|cause| Failure::of(format!("cannot override `{path}`: {cause}")))?;
        Ok((path, number))
    };
    let texts: Vec<_> = numbers.iter_shared().map(read).collect::<Result<_, Failure>>()?;
    let overrides: Vec<_> = texts.iter().map(|(path, number)| Override { path, number }).collect();
    program.with_overrides(&overrides).map_err(|error| Failure {
        text: error.to_string(),
        diagnostics: error.cause.map(|cause| cause.diagnostics().into()).unwrap_or_default(),
    })
}

fn numeral(value: &Variant) -> Result<String, String> {
    match value.get_type() {
        VariantType::INT | VariantType::STRING | VariantType::STRING_NAME => Ok(value.to_string()),
        VariantType::FLOAT => {
            // Godot's JSON reads every number as a float, so a long whole one has lost its last digits.
            let float = value.to::<f64>();
            let digits =
                format!("{float:e}").chars().take_while(|&it| it != 'e').filter(char::is_ascii_digit).count();
            if float.abs() >= EXACT && digits > f64::DIGITS as usize {
                return Err(format!("the float {float} may have been rounded; give it as a String"));
            }
            Ok(format!("{float:?}"))
        }
        _ => match value.try_to::<Gd<MicromachBigNumber>>() {
            Ok(big) => Ok(big.bind().number.to_string()),
            Err(_) => Err(format!("{value} is not a number")),
        },
    }
}
