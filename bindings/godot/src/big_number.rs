//! Amounts that a `float` cannot hold.

use godot::prelude::*;
use micromach::BigNumber;

use crate::float_mode::in_default_float_mode;

/// A number such as 0.5 or 1.5e400: what a `real pool` holds, to the last bit. `str` gives all its digits.
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct MicromachBigNumber {
    pub number: BigNumber,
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
}

#[godot_api]
impl IRefCounted for MicromachBigNumber {
    fn to_string(&self) -> GString {
        GString::from(&in_default_float_mode(|| self.number.to_string()))
    }
}

impl MicromachBigNumber {
    pub fn wrap(number: BigNumber) -> Gd<Self> {
        Gd::from_object(Self { number })
    }
}
