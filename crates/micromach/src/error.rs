//! Why a call on a world failed.

use std::fmt;

use crate::handle::{Instance, Node};
use crate::number::BigNumber;

/// The format in which saves are written, and the newest that can be read. It rises only if an older library
/// would misread a save: a section that one may skip needs no new version.
pub(crate) const SAVE_FORMAT: u32 = 2;

/// Why a call on a world failed. It never allocates; [`Program::explain`](crate::Program::explain)
/// shows it with the paths of the nodes concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The model has nothing with this handle.
    UnknownNode(Node),
    /// The instance has ended, or never was.
    UnknownInstance(Instance),
    /// The instance pool has no live instance with this number.
    UnknownNumber {
        /// The instance pool.
        pool: Node,
        /// The number asked for.
        number: u64,
    },
    /// The node is a member of an instance pool, and no instance of that pool was given.
    NeedsInstance(Node),
    /// Only a `user` node can be activated or fired.
    NotUser(Node),
    /// An action was given too many or too few arguments. One with parameters cannot be activated.
    ArgumentCount {
        /// The node.
        node: Node,
        /// How many parameters it has.
        expected: usize,
    },
    /// An argument is not a number within its parameter's bounds, or not an instance of its pool.
    BadArgument {
        /// The action.
        node: Node,
        /// The argument's place, from 0.
        index: usize,
    },
    /// The call needs a pool.
    NotPool(Node),
    /// The call needs an instance pool.
    NotInstancePool(Node),
    /// The call needs a choice.
    NotChoice(Node),
    /// The program keeps no totals for this node.
    NoTotals(Node),
    /// A first value is not for a plain pool or a choice of the instance that is to begin.
    NotMember {
        /// The instance pool.
        pool: Node,
        /// What the value was given for.
        node: Node,
    },
    /// The call cannot be made while a transaction is open.
    InTransaction,
    /// No transaction is open.
    NoTransaction,
    /// The amount would lie outside the bounds of a pool that is not real.
    OutOfBounds {
        /// The pool.
        pool: Node,
        /// The amount asked for, or the nearest in range.
        amount: i64,
        /// The pool's `min`.
        min: i64,
        /// The pool's `max` at present.
        max: i64,
    },
    /// The amount would lie outside a real pool's bounds.
    RealOutOfBounds {
        /// The pool.
        pool: Node,
        /// The bound that it would pass. Where the sum is too large for any number, it is the amount at present.
        bound: BigNumber,
        /// Whether it would lie above that, and not below.
        is_above: bool,
    },
    /// The state would need more than the memory budget.
    OverBudget {
        /// The world's budget.
        budget: u64,
    },
    /// The buffer is too small.
    BufferTooSmall {
        /// How many items it must hold.
        needed: usize,
    },
    /// The system refused memory.
    OutOfMemory,
    /// The bytes do not start as a save does.
    NotSave,
    /// The save was written by a later version of the library, in a format that this one cannot read.
    NewerSave {
        /// The version of its format.
        version: u32,
    },
    /// The save is cut short.
    TruncatedSave,
    /// The save is damaged, in the way that the text says.
    DamagedSave(&'static str),
    /// The save has state, and not one path in common with the model, so it is another game's.
    ForeignSave,
    /// The snapshot was taken under another program, or by another version of the library.
    ForeignSnapshot,
    /// The bytes are not a whole snapshot of a possible state.
    DamagedSnapshot,
}

impl Error {
    pub(crate) fn write(
        &self,
        out: &mut fmt::Formatter<'_>,
        name: &dyn Fn(Node, &mut fmt::Formatter<'_>) -> fmt::Result,
    ) -> fmt::Result {
        let name = |node| fmt::from_fn(move |out| name(node, out));
        match *self {
            Self::UnknownNode(node) => write!(out, "the model has no {}", name(node)),
            Self::UnknownInstance(instance) => {
                write!(out, "instance {:#x} has ended or never was", instance.to_bits())
            }
            Self::UnknownNumber { pool, number } => {
                write!(out, "{} has no live instance {number}", name(pool))
            }
            Self::NeedsInstance(node) => {
                write!(out, "{} lies in an instance pool: name one of its instances", name(node))
            }
            Self::NotUser(node) => write!(out, "{} is not a `user` node", name(node)),
            Self::ArgumentCount { node, expected: 0 } => write!(out, "{} takes no arguments", name(node)),
            Self::ArgumentCount { node, expected } => {
                write!(
                    out,
                    "{} must be fired with {expected} argument{}",
                    name(node),
                    if expected == 1 { "" } else { "s" }
                )
            }
            Self::BadArgument { node, index } => {
                write!(out, "argument {} of {} is not one that its parameter allows", index + 1, name(node))
            }
            Self::NotPool(node) => write!(out, "{} is not a pool", name(node)),
            Self::NotInstancePool(node) => write!(out, "{} is not an instance pool", name(node)),
            Self::NotChoice(node) => write!(out, "{} is not a choice", name(node)),
            Self::NoTotals(node) => {
                write!(out, "the program was not asked to keep totals for {}", name(node))
            }
            Self::NotMember { pool, node } => {
                write!(
                    out,
                    "{} is not a plain pool or a choice in each instance of {}",
                    name(node),
                    name(pool)
                )
            }
            Self::InTransaction => {
                out.write_str("a transaction is open, and must be closed by whoever began it")
            }
            Self::NoTransaction => out.write_str("no transaction is open"),
            Self::RealOutOfBounds { pool, bound, is_above } => {
                write!(
                    out,
                    "{} cannot hold {} than {bound}",
                    name(pool),
                    if is_above { "more" } else { "less" }
                )
            }
            Self::OutOfBounds { pool, amount, min, .. } if amount < min => {
                write!(out, "{} cannot hold {amount}: its min is {min}", name(pool))
            }
            Self::OutOfBounds { pool, amount, max, .. } if amount > max => {
                write!(out, "{} cannot hold {amount}: its max is {max}", name(pool))
            }
            Self::OutOfBounds { pool, .. } => {
                write!(out, "the amount of {} would not fit in 64 bits", name(pool))
            }
            Self::OverBudget { budget } => {
                write!(out, "the state needs more than the memory budget of {budget} bytes")
            }
            Self::BufferTooSmall { needed } => write!(out, "the buffer is too small: {needed} needed"),
            Self::OutOfMemory => out.write_str("the system refused to give more memory"),
            Self::NotSave => out.write_str("the bytes are not a micromach save"),
            Self::NewerSave { version } => write!(
                out,
                "the save has the newer format {version}, and this library reads up to format {SAVE_FORMAT}"
            ),
            Self::TruncatedSave => out.write_str("the save is cut short"),
            Self::DamagedSave(how) => write!(out, "the save is damaged: {how}"),
            Self::ForeignSave => {
                out.write_str("the save is another game's: it has not one path in common with the model")
            }
            Self::ForeignSnapshot => {
                out.write_str("the snapshot was taken under another program or version of the library")
            }
            Self::DamagedSnapshot => out.write_str("the snapshot is cut short or damaged"),
        }
    }
}

pub(crate) fn write_handle(node: Node, out: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(out, "node {:#018x}", node.to_bits())
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &write_handle)
    }
}

impl std::error::Error for Error {}
