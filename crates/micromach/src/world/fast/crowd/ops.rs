//! The operations on an instance table. Each works on a block of rows, with a lane for each row.

use smallvec::SmallVec;

use crate::compile::NodeColumns;
use crate::world::fast::top::ops::{Bit, Holder, Reg};

/// A number in each lane. A truth is -1 or 0, so that it can mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes(pub u32);

/// What is the same for all rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Constant(i64),
    Reg(Reg),
    Bit(Bit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Lanes(Lanes),
    Scalar(Scalar),
}

impl Operand {
    pub const ZERO: Self = Self::constant(0);
    pub const YES: Self = Self::constant(-1);
    pub const NO: Self = Self::ZERO;

    pub const fn constant(value: i64) -> Self {
        Self::Scalar(Scalar::Constant(value))
    }

    pub fn known(self) -> Option<i64> {
        match self {
            Self::Scalar(Scalar::Constant(value)) => Some(value),
            _ => None,
        }
    }
}

/// Where a value of each row is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Cells(usize),
    /// The part of a delay's ring that ripens in this step.
    Ring(NodeColumns, u32),
    Flags(usize),
    /// What the evaluator gave for a formula.
    Results(usize),
    /// What each row wants from a lottery, and afterwards what it won.
    Tickets(usize),
}

/// A function of `x` and `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Two {
    Add,
    Subtract,
    Multiply,
    Least,
    Greatest,
    And,
    Or,
    /// `!x & y`.
    Unless,
    AtMost,
    AtLeast,
    /// Whether `x` has any of the bits of `y`.
    Has,
}

/// A function of `x`, `y` and `z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Three {
    /// `x && y <= z`.
    AndAtMost,
    /// `x && y >= z`.
    AndAtLeast,
    /// `x + z` where `y` holds, else `x`.
    AddIf,
    /// `x - z` where `y` holds, else `x`.
    SubtractIf,
}

/// `factor * x + constant`, raised to 0 and divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slope {
    pub factor: i64,
    pub constant: i64,
    pub divisor: i64,
}

/// The lots of a turn or flow: one for each row, or one for all if the top level draws it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lot {
    pub key: u64,
    pub per_row: bool,
}

/// The ticket of a row that does not take part, or has lost.
pub const NO_TICKET: i64 = -1;

/// The most top-level amounts that can limit one move of an instance.
pub const MOST_ENDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Splat(Scalar),
    Load(Column),
    Two(Two, Lanes, Operand),
    Three(Three, Lanes, Lanes, Operand),
    Quotient(Lanes, Slope),
    /// Whether the first lot is not above the second.
    Precedes(Lot, Lot),
    /// Serves tickets oldest first, and gives what they won. The other lanes hold the amounts at the claim's other ends.
    Claim(u32, [Lanes; MOST_ENDS]),
    Store(Column, Lanes),
    /// Whether a truth holds in any row.
    Any(Lanes, Bit),
    Total(Lanes, Reg),
    /// Adds the rows in which a truth holds to one of the step's sets.
    Mark(Lanes, u32),
}

impl Op {
    /// The same operation on other lanes.
    pub fn map(self, mut change: impl FnMut(Lanes) -> Lanes) -> Self {
        let mut last = |operand| match operand {
            Operand::Lanes(lanes) => Operand::Lanes(change(lanes)),
            scalar => scalar,
        };
        match self {
            Self::Two(kind, x, y) => {
                let y = last(y);
                Self::Two(kind, change(x), y)
            }
            Self::Three(kind, x, y, z) => {
                let z = last(z);
                Self::Three(kind, change(x), change(y), z)
            }
            Self::Quotient(x, slope) => Self::Quotient(change(x), slope),
            Self::Claim(claim, tickets) => Self::Claim(claim, tickets.map(change)),
            Self::Store(column, x) => Self::Store(column, change(x)),
            Self::Any(x, out) => Self::Any(change(x), out),
            Self::Total(x, out) => Self::Total(change(x), out),
            Self::Mark(x, set) => Self::Mark(change(x), set),
            Self::Splat(_) | Self::Load(_) | Self::Precedes(..) => self,
        }
    }

    pub fn inputs(self) -> SmallVec<[Lanes; MOST_ENDS]> {
        let mut inputs = SmallVec::new();
        self.map(|lanes| {
            inputs.push(lanes);
            lanes
        });
        inputs
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Splat(scalar)
            | Self::Two(.., Operand::Scalar(scalar))
            | Self::Three(.., Operand::Scalar(scalar)) => Some(scalar),
            _ => None,
        }
    }
}

/// A move's end at a top-level amount that can run out, or run out of room.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub holder: Holder,
    pub gives: bool,
}

/// What a move in instances wants from the top level.
#[derive(Clone, Debug)]
pub struct Claim {
    pub all: bool,
    pub ends: SmallVec<[Limit; 1]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub out: Lanes,
    /// It is left out unless this holds, as its result would be masked away. So a closed flow costs little.
    pub guard: Option<Bit>,
}

/// One walk over a table. Only the last in a step changes it; the others find out what the top level must know first.
#[derive(Debug)]
pub struct Pass {
    pub crowd: usize,
    pub code: Vec<Instruction>,
    /// The claims that it serves, and whether it is the first pass to do so.
    pub claims: Vec<(u32, bool)>,
    /// The sums and truths that it gathers, which start from 0.
    pub gathers: Vec<Scalar>,
}
