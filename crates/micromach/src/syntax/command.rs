//! An action as it is written. A path in a command is an expression that ends by reading it.

use std::sync::Arc;

use super::{Expression, Loop, Name};
use crate::graph::Span;

#[derive(Clone, Default)]
pub(crate) struct Action {
    pub parameters: Vec<Loop>,
    pub every: Option<Expression>,
    pub body: Vec<Command>,
    /// Its heading has an error, so its parameters are unknown.
    pub is_broken: bool,
}

#[derive(Clone)]
pub(crate) struct Command {
    pub kind: CommandKind,
    /// The command without its blocks.
    pub span: Span,
}

#[derive(Clone)]
pub(crate) enum CommandKind {
    Require {
        test: Expression,
        message: Option<Arc<str>>,
    },
    Let {
        name: Name,
        value: Expression,
    },
    If {
        test: Expression,
        then: Vec<Command>,
        otherwise: Vec<Command>,
    },
    Try {
        first: Vec<Command>,
        second: Vec<Command>,
    },
    /// An end is `None` for the word `source` or `drain`.
    Flow {
        label: Option<Name>,
        is_any: bool,
        origin: Option<Expression>,
        target: Option<Expression>,
        rate: Option<Expression>,
        is_share: bool,
    },
    Set {
        target: Expression,
        value: Expression,
    },
    Reset {
        nodes: Vec<Expression>,
    },
    New {
        name: Name,
        pool: Expression,
    },
    Remove {
        instance: Expression,
    },
    For {
        each: Loop,
        body: Vec<Command>,
    },
    Pick {
        each: Loop,
        by: Option<Expression>,
        then: Vec<Command>,
        otherwise: Vec<Command>,
    },
    Do {
        action: Expression,
        arguments: Vec<Expression>,
    },
}
