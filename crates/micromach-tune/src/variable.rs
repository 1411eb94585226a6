//! A value that may vary, and its range.

use std::ops;
use std::str::FromStr;

use micromach::tooling::overrides::{self, Written};
use micromach::{Kind, Program};
use micromach_balance::{Amount, Range, Tuning, find_node, names_instance};

use crate::error::{Error, Typed};

/// `NAME=A..B` or `NAME=A..B:STEP`, for a top-level `let`, a table's cell or a pool's first amount.
#[derive(Clone, Debug)]
pub struct Variable {
    typed: Typed,
    name: ops::Range<usize>,
    numbers: ops::Range<usize>,
    pub(crate) range: Range,
}

impl FromStr for Variable {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let typed = Typed::new("<vary>", text);
        let Some(equals) = typed.text.find('=').filter(|&at| at > 0) else {
            return Err(typed.malformed(typed.all(), "write NAME=A..B, as in `price=10..200`", None));
        };
        let (name, numbers) = (typed.trimmed(0..equals), typed.trimmed(equals + 1..typed.text.len()));
        let range = Range::parse(&typed.text[numbers.clone()]).map_err(|(part, message)| {
            typed.malformed(numbers.start + part.start..numbers.start + part.end, &message, None)
        })?;
        if range.step() < 0.0 {
            return Err(typed.malformed(
                numbers,
                "this range runs backwards",
                Some("write its lower end first"),
            ));
        }
        Ok(Self { typed, name, numbers, range })
    }
}

impl Variable {
    /// The path, as it was typed.
    pub fn name(&self) -> &str {
        &self.typed.text[self.name.clone()]
    }

    pub(crate) fn tuning(&self, strides: u128) -> Tuning {
        Tuning { name: self.name().into(), value: self.range.written(strides) }
    }

    /// An error that points at the name.
    pub(crate) fn unfit(&self, message: &str, help: Option<&str>) -> Error {
        self.typed.unfit(self.name.clone(), message, help)
    }

    /// Finds it in the model, and checks that it can take such numbers.
    pub(crate) fn find(&self, model: &Program) -> Result<Written, Error> {
        if !overrides::is_in_table(model, self.name()) {
            let node = find_node(model, self.name()).map_err(|error| self.unfit(&error.to_string(), None))?;
            if names_instance(model, self.name()) {
                return Err(
                    self.unfit("a member is varied in all instances at once", Some("leave out the number"))
                );
            }
            match node.kind() {
                None => {}
                Some(Kind::Pool) => [0, 1, self.range.strides()]
                    .into_iter()
                    .try_for_each(|strides| self.range.written(strides).parse::<Amount>()?.check(node))
                    .map_err(|error| self.typed.unfit(self.numbers.clone(), &error.to_string(), None))?,
                Some(_) => {
                    return Err(self.unfit("only a `let`, a table's cell or a pool can be varied", None));
                }
            }
        }
        Written::find(model, self.name()).map_err(|message| self.unfit(&message, None))
    }
}
