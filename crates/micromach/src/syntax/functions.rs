//! The functions that the language has.

use super::Op;
use crate::diagnostic::{Flaw, flaw};
use crate::graph::Span;
use crate::number::{Binary, Unary};

#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    pub name: &'static str,
    pub op: Op,
    /// `min` and `max` also take more.
    arity: usize,
    pub usage: &'static str,
}

pub(crate) static BUILTINS: [Builtin; 19] = [
    Builtin { name: "min", op: Op::Binary(Binary::Min), arity: 2, usage: "a, b, …" },
    Builtin { name: "max", op: Op::Binary(Binary::Max), arity: 2, usage: "a, b, …" },
    Builtin { name: "abs", op: Op::Unary(Unary::Abs), arity: 1, usage: "x" },
    Builtin { name: "floor", op: Op::Unary(Unary::Floor), arity: 1, usage: "x" },
    Builtin { name: "ceil", op: Op::Unary(Unary::Ceil), arity: 1, usage: "x" },
    Builtin { name: "round", op: Op::Unary(Unary::Round), arity: 1, usage: "x" },
    Builtin { name: "sqrt", op: Op::Unary(Unary::Sqrt), arity: 1, usage: "x" },
    Builtin { name: "ln", op: Op::Unary(Unary::Ln), arity: 1, usage: "x" },
    Builtin { name: "log", op: Op::Log, arity: 2, usage: "x, base" },
    Builtin { name: "mod", op: Op::Binary(Binary::Mod), arity: 2, usage: "a, b" },
    Builtin { name: "clamp", op: Op::Clamp, arity: 3, usage: "x, low, high" },
    Builtin { name: "if", op: Op::If, arity: 3, usage: "test, a, b" },
    Builtin { name: "index", op: Op::Index, arity: 1, usage: "row" },
    Builtin { name: "chance", op: Op::Chance, arity: 1, usage: "probability" },
    Builtin { name: "roll", op: Op::Roll, arity: 2, usage: "n, sides" },
    Builtin { name: "sum", op: Op::Fold(Binary::Add), arity: 1, usage: "x" },
    Builtin { name: "product", op: Op::Fold(Binary::Multiply), arity: 1, usage: "x" },
    Builtin { name: "least", op: Op::Fold(Binary::Min), arity: 1, usage: "x" },
    Builtin { name: "greatest", op: Op::Fold(Binary::Max), arity: 1, usage: "x" },
];

impl Builtin {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    /// How many times its operation applies to so many arguments.
    pub fn applications(&self, arguments: usize, call: Span) -> Result<usize, Flaw> {
        let Self { name, op, arity, usage } = *self;
        if arguments < arity || (arguments > arity && !matches!(op, Op::Binary(Binary::Min | Binary::Max))) {
            let message =
                format!("`{name}` has too {} arguments", if arguments < arity { "few" } else { "many" });
            return Err(flaw!(BadCall, call, message, format!("write `{name}({usage})`")));
        }
        Ok(arguments - arity + 1)
    }
}
