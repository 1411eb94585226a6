//! What the module needs of JavaScript, and the way in which it tells of failures.

use std::fmt::{Debug, Display};

use micromach::{Error, Program};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    fn fail(code: &str, message: &str, details: JsValue);
    pub fn panicked(message: &str);
}

#[wasm_bindgen]
extern "C" {
    pub type Object;
    #[wasm_bindgen(constructor)]
    pub fn new() -> Object;
    #[wasm_bindgen(method, indexing_setter)]
    pub fn set(this: &Object, key: &str, value: JsValue);

    #[wasm_bindgen(typescript_type = "readonly unknown[]")]
    pub type List;
    #[wasm_bindgen(method, getter)]
    fn length(this: &List) -> u32;
    #[wasm_bindgen(method, indexing_getter)]
    fn get(this: &List, index: u32) -> JsValue;
}

impl List {
    pub fn items(&self) -> impl Iterator<Item = JsValue> {
        (0..self.length()).map(|index| self.get(index))
    }
}

/// A plain object with these properties.
macro_rules! record {
    ($($key:ident: $value:expr),* $(,)?) => {{
        let object = $crate::host::Object::new();
        $(object.set(stringify!($key), JsValue::from($value));)*
        JsValue::from(object)
    }};
}
pub(crate) use record;

/// An array of the items.
pub fn list(items: impl IntoIterator<Item = impl Into<JsValue>>) -> JsValue {
    items.into_iter().map(Into::into).collect::<Vec<JsValue>>().into()
}

/// The name of an enum's variant, as JavaScript would spell it: `NoRoom` is `noRoom`.
pub fn variant(value: impl Debug) -> String {
    let mut name: String = format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    name[..1].make_ascii_lowercase();
    name
}

/// Why a call fails.
pub enum Failure {
    Core(Error),
    /// A number cannot be passed without a change.
    Inexact(String),
    /// Anything else, with its code, its message and further properties.
    Other(&'static str, String, JsValue),
}

pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl Failure {
    pub fn inexact(message: impl Display) -> Self {
        Self::Inexact(message.to_string())
    }

    /// Has JavaScript throw this once the call has returned.
    #[cold]
    pub fn raise(self, program: Option<&Program>) {
        match self {
            Self::Core(error) => {
                let message = program.map_or_else(|| error.to_string(), |it| it.explain(error).to_string());
                fail(&variant(error), &message, JsValue::UNDEFINED);
            }
            Self::Inexact(message) => fail("inexact", &message, JsValue::UNDEFINED),
            Self::Other(code, message, details) => fail(code, &message, details),
        }
    }
}

/// The value, or else a default that JavaScript never sees, as it throws the failure.
#[inline]
pub fn settle<T: Default>(program: &Program, outcome: Outcome<T>) -> T {
    outcome.unwrap_or_else(|failure| {
        failure.raise(Some(program));
        T::default()
    })
}
