//! What comes of firing a node.

use std::fmt;

use crate::error::write_handle;
use crate::graph::{Graph, Named, Span};
use crate::handle::{Instance, Node};
use crate::number::{BigNumber, Shortfall};
use crate::state::{Row, State};

/// What came of firing a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Firing {
    /// How many times it fired.
    pub count: u32,
    /// Why it did not fire as many times as asked.
    pub refusal: Option<Refusal>,
}

/// Why a node cannot fire. [`Program::explain_refusal`](crate::Program::explain_refusal) puts it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The kind of reason.
    pub reason: Reason,
    /// The `end`, the condition's origin, the pool that lacks or has no room, or else the fired node.
    pub node: Node,
    /// The spawned instance in which that lies.
    pub instance: Option<Instance>,
    /// How much is lacking or does not fit, rounded up and held to the greatest amount; otherwise 0.
    pub amount: i64,
    pub(crate) shortfall: Shortfall,
    /// The edge or command concerned.
    pub(crate) edge: Option<Span>,
    pub(crate) is_in_action: bool,
    /// The index of what a `require` says.
    pub(crate) message: Option<u32>,
}

/// The kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// An `end` is true.
    Ended,
    /// A condition is false.
    Condition,
    /// A pool has too little.
    Lacking,
    /// A pool has too little room.
    NoRoom,
    /// A flow has an interval, and time stands still during a firing.
    Closed,
    /// The rates of its flows are all 0.
    NothingToMove,
    /// A flow's rate, or a command or condition of an action, is undefined, as after a division by zero.
    Undefined,
    /// A `require` is false. [`Program::refusal_message`](crate::Program::refusal_message) gives its words.
    Required,
    /// A `set` would leave a pool below its `min` or above its `max`, or give a choice a word that is no key.
    OutOfBounds,
    /// A command names an instance that has ended.
    InstanceEnded,
    /// A subscript names no member of its family.
    NoMember,
    /// A `do` has an argument that its parameter does not allow.
    BadArgument,
    /// Only in a quote: chance bears on the firing, and it cannot be shown to succeed. It may well do so.
    Unsure,
}

impl Refusal {
    /// [`Self::amount`], with the fraction and the size that it may have at a real pool.
    pub fn amount_big(&self) -> BigNumber {
        self.shortfall.to_big()
    }

    /// A refusal for the sake of a node or `let`, as seen from `row`.
    pub(crate) fn at(reason: Reason, named: Named, graph: &Graph, state: &State, row: Row) -> Self {
        let handle = match named {
            Named::Node(node) => graph.nodes[node].handle,
            Named::Let(id) => graph.lets[id].handle,
        };
        Self::new(reason, handle, state.instance(state.around(row, graph.table_of(named))))
    }

    pub(crate) fn new(reason: Reason, node: u64, instance: Option<Instance>) -> Self {
        let (node, shortfall) = (Node(node), Shortfall::NONE);
        Self { reason, node, instance, amount: 0, shortfall, edge: None, is_in_action: false, message: None }
    }

    pub(crate) fn short_by(self, shortfall: Shortfall) -> Self {
        Self { amount: shortfall.to_whole(), shortfall, ..self }
    }

    /// The edge or command that its words quote.
    pub(crate) fn quoted(&self) -> Option<Span> {
        let names_its_node = matches!(
            self.reason,
            Reason::Lacking | Reason::NoRoom | Reason::OutOfBounds | Reason::BadArgument
        );
        self.edge.filter(|_| !names_its_node)
    }

    pub(crate) fn write(
        &self,
        out: &mut fmt::Formatter<'_>,
        node: &dyn fmt::Display,
        edge: Option<&str>,
    ) -> fmt::Result {
        match (self.reason, edge) {
            (Reason::Ended, _) => write!(out, "the game has ended at {node}"),
            (Reason::Condition, Some(edge)) => write!(out, "the condition `{edge}` is false"),
            (Reason::Condition, None) => write!(out, "a condition on {node} is false"),
            (Reason::Lacking, _) => write!(out, "{node} lacks {}", self.shortfall),
            (Reason::NoRoom, _) => write!(out, "{node} has no room for {} more", self.shortfall),
            (Reason::Closed, Some(edge)) => {
                write!(out, "the flow `{edge}` has an interval, so it is closed between steps")
            }
            (Reason::Closed, None) => {
                write!(out, "a flow of {node} has an interval, so it is closed between steps")
            }
            (Reason::Undefined, Some(command)) if self.is_in_action => {
                write!(out, "`{command}` meets an undefined result")
            }
            (Reason::Undefined, None) if self.is_in_action => write!(out, "{node} meets an undefined result"),
            (Reason::Undefined, Some(edge)) => write!(out, "the rate of `{edge}` is undefined"),
            (Reason::Undefined, None) => write!(out, "the rate of a flow of {node} is undefined"),
            (Reason::NothingToMove, _) => write!(out, "{node} has nothing to move"),
            (Reason::Required, Some(command)) => write!(out, "`{command}` is not met"),
            (Reason::Required, None) => write!(out, "a `require` of {node} is not met"),
            (Reason::OutOfBounds, _) => write!(out, "{node} cannot be set to that"),
            (Reason::InstanceEnded, Some(command)) => {
                write!(out, "`{command}` names an instance that has ended")
            }
            (Reason::InstanceEnded, None) => write!(out, "{node} names an instance that has ended"),
            (Reason::NoMember, Some(command)) => {
                write!(out, "`{command}` names a member that its family lacks")
            }
            (Reason::NoMember, None) => write!(out, "{node} names a member that its family lacks"),
            (Reason::BadArgument, _) => write!(out, "an argument for {node} is not one that it allows"),
            (Reason::Unsure, _) => write!(out, "{node} is not sure to succeed"),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &fmt::from_fn(|out| write_handle(self.node, out)), None)
    }
}

/// A condition's test with its origin wherever that is left out, so `>2 && <9` becomes `a>2 && a<9`.
pub(crate) fn with_origin(test: &str, origin: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        for part in test.split_inclusive(['&', '|', '(', ',']) {
            let words = part.trim_start();
            let after_sign = words.trim_start_matches(['<', '>', '=', '!', '*', '/']);
            let sign = &words[..words.len() - after_sign.len()];
            out.write_str(&part[..part.len() - words.len()])?;
            if matches!(sign, "<" | ">" | "<=" | ">=" | "==" | "!=" | "*" | "/") {
                write!(out, "{origin}{}{words}", if after_sign.starts_with(' ') { " " } else { "" })?;
            } else if let Some(rest) = after_sign.strip_prefix("active")
                && rest.trim_start().chars().next().is_none_or(|next| "&|),".contains(next))
            {
                write!(out, "{sign}active {origin}{rest}")?;
            } else {
                out.write_str(words)?;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::with_origin;

    #[test]
    fn a_test_gets_its_origin_wherever_that_is_left_out() {
        for (test, whole) in [
            ("== 0 && nought == 0", "a.b == 0 && nought == 0"),
            (">2 && (<9 || != c)", "a.b>2 && (a.b<9 || a.b != c)"),
            ("!c && min(c, 2) * 2 > 1", "!c && min(c, 2) * 2 > 1"),
            ("!active || active c && active", "!active a.b || active c && active a.b"),
        ] {
            assert_eq!(with_origin(test, "a.b").to_string(), whole);
        }
    }
}
