//! Amounts that a `float` cannot hold.

use godot::prelude::*;
use micromach::{Amount, BigNumber, Node, Program};

use crate::float_mode::in_default_float_mode;

/// A number such as 0.5 or 1.5e400: what a `real pool` holds, to the last bit. `str` gives all its digits.
#[derive(GodotClass)]
#[class(init, tool)]
pub struct MicromachBigNumber {
    pub number: BigNumber,
    /// What the editor keeps while it reloads the add-on.
    #[var(get = _get_parts, set = _set_parts, usage_flags = [STORAGE])]
    _parts: PhantomVar<PackedFloat64Array>,
}

#[godot_api]
impl MicromachBigNumber {
    /// `mantissa` times ten to the power of `exponent`. It is `null` if that is not finite or far out of range.
    #[func]
    fn of(mantissa: f64, #[opt(default = 0)] exponent: i64) -> Option<Gd<Self>> {
        in_default_float_mode(|| BigNumber::new(mantissa, exponent)).map(Self::wrap)
    }

    /// It is 0, or its magnitude is at least 1 and below 10.
    #[func]
    fn get_mantissa(&self) -> f64 {
        in_default_float_mode(|| self.number.parts().0)
    }

    /// The power of ten.
    #[func]
    fn get_exponent(&self) -> i64 {
        in_default_float_mode(|| self.number.parts().1)
    }

    /// The nearest `float`, which may be infinite.
    #[func]
    fn to_float(&self) -> f64 {
        in_default_float_mode(|| self.number.to_f64())
    }

    #[func]
    fn _get_parts(&self) -> PackedFloat64Array {
        let (mantissa, exponent, rest) = in_default_float_mode(|| self.number.exact_parts());
        [mantissa, exponent as f64, rest].into()
    }

    #[func]
    fn _set_parts(&mut self, parts: PackedFloat64Array) {
        if let [mantissa, exponent, rest] = *parts.as_slice() {
            let number =
                in_default_float_mode(|| BigNumber::from_exact_parts(mantissa, exponent as i64, rest));
            self.number = number.unwrap_or_default();
        }
    }
}

#[godot_api]
impl IRefCounted for MicromachBigNumber {
    fn to_string(&self) -> GString {
        GString::from(&in_default_float_mode(|| self.number.to_string()))
    }
}

impl MicromachBigNumber {
    pub fn wrap(number: BigNumber) -> Gd<Self> {
        Gd::from_object(Self { number, _parts: PhantomVar::default() })
    }
}

/// An `int`, unless the pool is real or the amount does not fit.
pub fn amount_in(program: &Program, pool: Node, amount: Amount) -> Variant {
    match amount {
        Amount::Whole(whole) if !program.node(pool).is_some_and(|pool| pool.is_real()) => whole.to_variant(),
        _ => MicromachBigNumber::wrap(amount.big()).to_variant(),
    }
}

/// Reads an `int`, a finite `float` or a big number.
pub fn read_amount(value: &Variant) -> Option<Amount> {
    match value.get_type() {
        VariantType::INT => Some(value.to::<i64>().into()),
        VariantType::FLOAT => BigNumber::new(value.to(), 0).map(Amount::from),
        _ => Some(value.try_to::<Gd<MicromachBigNumber>>().ok()?.bind().number.into()),
    }
}
