//! The scalar instructions. Each shape is wide enough to stand for several operations, so that batches are long.

use std::sync::Arc;

use crate::exec::circle::Circle;
use crate::graph::NodeId;
use crate::ir::{Arithmetic, InstId, Interval, Linear, Lot, Numerators, ValueId};

macro_rules! shapes {
    ($($name:ident($operands:ty),)*) => {
        pub(super) enum Instruction {
            $($name($operands),)*
        }

        /// Instructions of one shape, which share one dispatch.
        #[derive(Debug)]
        pub(in crate::exec) enum Batch {
            $($name(Vec<$operands>),)*
        }

        impl Batch {
            pub(super) fn of(instruction: Instruction) -> Self {
                match instruction {
                    $(Instruction::$name(it) => Self::$name(vec![it]),)*
                }
            }

            pub(super) fn push(&mut self, instruction: Instruction) {
                match (self, instruction) {
                    $((Self::$name(batch), Instruction::$name(it)) => batch.push(it),)*
                    _ => unreachable!("a batch has one shape"),
                }
            }
        }
    };
}

shapes! {
    Select(Select),
    Binary(Binary),
    Floor(Floor),
    Rate(Rate<1>),
    RateOfTwo(Rate<2>),
    Test(Test),
    Lookup(Lookup),
    Now(ValueId),
    Due(Due),
    Precedes(Precedes),
    Fixed(FixedMove<1>),
    FixedTwo(FixedMove<2>),
    FixedThree(FixedMove<3>),
    All(Transfer),
    Any(Transfer),
    Add(Add),
    Circle(Circle),
    General(General),
}

/// Each bit of `out` is that of `then` where `test` has it, and else that of `otherwise`.
#[derive(Debug)]
pub(in crate::exec) struct Select {
    pub out: ValueId,
    pub test: ValueId,
    pub then: ValueId,
    pub otherwise: ValueId,
}

#[derive(Debug)]
pub(in crate::exec) struct Binary {
    pub out: ValueId,
    pub op: Arithmetic,
    pub left: ValueId,
    pub right: ValueId,
}

#[derive(Debug)]
pub(in crate::exec) struct Floor {
    pub out: ValueId,
    pub sum: Linear,
}

/// A sum that is right while each value lies in `small`.
#[derive(Debug)]
pub(in crate::exec) struct SmallSum<const TERMS: usize> {
    pub values: [ValueId; TERMS],
    pub factors: [i64; TERMS],
    pub constant: i64,
    pub small: Interval,
}

/// A rate whose sum has been multiplied by the inverse of its divisor, so that a shift divides it.
/// It leaves large numbers to `inst`.
#[derive(Debug)]
pub(in crate::exec) struct Rate<const TERMS: usize> {
    pub out: ValueId,
    pub faults: ValueId,
    pub sum: SmallSum<TERMS>,
    pub shift: u8,
    /// Whether a fraction between 0 and 1 counts as 1.
    pub is_price: bool,
    pub inst: InstId,
}

/// Whether a sum lies in an interval. It leaves large numbers to `inst`.
#[derive(Debug)]
pub(in crate::exec) struct Test {
    pub out: ValueId,
    pub faults: ValueId,
    pub sum: SmallSum<2>,
    pub holds: Interval,
    pub inst: InstId,
}

#[derive(Debug)]
pub(in crate::exec) struct Lookup {
    pub out: ValueId,
    pub key: ValueId,
    pub numerators: Arc<Numerators>,
}

/// The step's number times `inverse`, rotated, is at most `most` just if the interval divides it.
#[derive(Debug)]
pub(in crate::exec) struct Due {
    pub out: ValueId,
    pub inverse: u64,
    pub twos: u32,
    pub most: u64,
}

#[derive(Debug)]
pub(in crate::exec) struct Precedes {
    pub out: ValueId,
    pub first: Lot,
    pub second: Lot,
}

/// Changes some amounts by constants, if `given` holds and each lies in its interval; `out` tells whether it did.
/// That is an `all` move with constant rates and limits, or with no change a comparison.
#[derive(Debug)]
pub(in crate::exec) struct FixedMove<const ENDS: usize> {
    pub out: ValueId,
    pub given: ValueId,
    pub amounts: [ValueId; ENDS],
    pub changes: [i64; ENDS],
    pub fits: [Interval; ENDS],
    /// The move, if it may have a fault to report when it fails.
    pub unbounded: Option<InstId>,
}

/// One end of a flow, which can carry what `high` lies above `low`. Where `given` holds, `out` is whether it can
/// carry all of the rate, or else how much of it.
#[derive(Debug)]
pub(in crate::exec) struct Transfer {
    pub out: ValueId,
    pub given: ValueId,
    pub rate: ValueId,
    pub high: ValueId,
    pub low: ValueId,
    /// It changes by what is carried times `sign`, which is 0 for a mere check.
    pub amount: ValueId,
    pub sign: i64,
    /// The node at which a lack of room is a fault.
    pub unbounded: Option<NodeId>,
}

/// Changes an amount by a rate times `sign`, where `given` holds.
#[derive(Debug)]
pub(in crate::exec) struct Add {
    pub given: ValueId,
    pub rate: ValueId,
    pub amount: ValueId,
    pub sign: i64,
}

/// Executes `inst` as the IR has it, unless `guard` is 0.
#[derive(Debug)]
pub(in crate::exec) struct General {
    pub guard: ValueId,
    pub inst: InstId,
}
