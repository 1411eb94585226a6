//! The operations of the top level. They work on its own cells and flags, which have a tail of
//! scratch space, so an amount is used where it lies.

use smallvec::SmallVec;

pub use super::registers::{Bit, Reg, Top};
use crate::compile::NodeColumns;
use crate::graph::{ExprId, FlowId, NodeId, TableId};
use crate::world::reference::Mover;

/// Besides 0 and 1, a move's `go` bit may say that a contest has already made the move.
pub const MADE: u8 = 2;

/// `constant` plus each register times its factor.
#[derive(Clone, Copy, Debug)]
pub struct Affine<const N: usize> {
    pub terms: [(Reg, i64); N],
    pub constant: i64,
    pub out: Reg,
}

/// The same, raised to 0 and divided.
#[derive(Clone, Copy, Debug)]
pub struct Quotient<const N: usize> {
    pub sum: Affine<N>,
    pub divisor: i64,
    /// 2^63 / `divisor`, rounded up. It divides numbers below 2^31.
    pub inverse: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Product(Reg, Reg),
    Least(Reg, Reg),
    Greatest(Reg, Reg),
    /// The number if the truth holds, else 0.
    Pick(Bit, Reg),
    /// The sum of two counts of what was carried.
    Total(Reg, Reg),
}

/// `out = given && low <= high`.
#[derive(Clone, Copy, Debug)]
pub struct AtMost {
    pub given: Bit,
    pub low: Reg,
    pub high: Reg,
    pub out: Bit,
}

/// `out = (either || or) && given`.
#[derive(Clone, Copy, Debug)]
pub struct Logic {
    pub either: Bit,
    pub or: Bit,
    pub given: Bit,
    pub out: Bit,
}

/// Whether an interval divides the step's number, by Granlund and Montgomery's test.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    pub inverse: u64,
    pub twos: u32,
    pub most: u64,
    pub out: Bit,
}

/// What an expression is evaluated for, and where the result goes.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// A rate or weight, and the next remainder of a `carry` flow.
    Rate {
        flow: FlowId,
        next: Option<Reg>,
        out: Reg,
    },
    /// `out = given &&` it is true in every row of the table.
    Truth {
        table: TableId,
        out: Bit,
    },
    Whole {
        out: Reg,
    },
}

/// An expression that is left to the evaluator.
#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: ExprId,
    pub purpose: Purpose,
    /// It is evaluated only if this holds.
    pub given: Bit,
    pub memo: Option<Memo>,
}

/// The cells that a formula reads, each with a copy from when it was last evaluated.
#[derive(Clone, Debug)]
pub struct Memo {
    pub inputs: SmallVec<[(Reg, Reg); 2]>,
    pub valid: Bit,
}

/// Adds a `carry` flow's remainder to its expression, which is given in the remainder's units.
#[derive(Clone, Copy, Debug)]
pub struct Carry {
    pub whole: Reg,
    pub units: Reg,
    pub remainder: Reg,
    pub rate: Reg,
    pub next: Reg,
}

/// A flow's end at a plain pool or delay. What can be taken is `now` less `floor`.
#[derive(Clone, Copy, Debug)]
pub struct Take {
    pub rate: Reg,
    pub now: Reg,
    pub floor: Reg,
}

/// A flow's other end. Arrivals raise `floor`, as they cannot leave in the same step.
#[derive(Clone, Copy, Debug)]
pub struct Give {
    pub rate: Reg,
    pub now: Reg,
    pub max: Reg,
    pub floor: Reg,
    /// The node, if it has no `max`, so that a lack of room is a fault.
    pub unbounded: Option<NodeId>,
}

/// An `all` turn whose ends are all different.
#[derive(Clone, Copy, Debug)]
pub struct All<const TAKES: usize, const GIVES: usize> {
    pub go: Bit,
    pub ok: Bit,
    pub takes: [Take; TAKES],
    pub gives: [Give; GIVES],
}

/// An end with a constant rate and a constant bound. It can move while `now` lies in `least..=least + span`.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub now: Reg,
    pub change: i64,
    pub least: i64,
    pub span: u64,
    /// As for a [`Give`].
    pub unbounded: Option<NodeId>,
}

/// An `all` turn with only such ends, all different.
#[derive(Clone, Copy, Debug)]
pub struct Fixed<const ENDS: usize> {
    pub go: Bit,
    pub ok: Bit,
    pub shifts: [Shift; ENDS],
}

/// One flow of an `any` turn, with at most one end of each sort.
#[derive(Clone, Copy, Debug)]
pub struct Any<const TAKES: usize, const GIVES: usize> {
    pub go: Bit,
    pub moved: Reg,
    pub takes: [Take; TAKES],
    pub gives: [Give; GIVES],
}

/// Any pool, gate or delay, as the end of a flow.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub node: NodeId,
    pub now: Reg,
    pub floor: Reg,
    /// `floor`, if arrivals must raise it; else a register that nothing reads.
    pub raised: Reg,
    pub max: Reg,
    pub bounded: bool,
    pub instances: Option<Costs>,
}

/// What an instance pool's flows do to the memory budget.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub left: Reg,
    pub birth: u64,
    pub row: u64,
}

/// Any flow.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub rate: Reg,
    pub open: Bit,
    pub origin: Option<Holder>,
    pub target: Option<Holder>,
    pub moved: Reg,
}

/// What a move's place under `fair` depends on.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub mover: Mover,
    pub key: u64,
    /// For one of several flows of an `any` turn, the flow and its key.
    pub flow: Option<(FlowId, u64)>,
}

/// Any `all` turn, or any one flow of an `any` turn.
#[derive(Clone, Debug)]
pub struct Move {
    pub standing: Standing,
    pub all: bool,
    pub active: Bit,
    /// `active`, unless a contest stands between.
    pub go: Bit,
    pub ok: Bit,
    pub legs: Vec<Leg>,
}

/// Something that several moves want: `high` less `low` is how much there is.
#[derive(Clone, Debug)]
pub struct Stake {
    pub high: Reg,
    pub low: Reg,
    /// Who is active, their rate, and what one resource takes.
    pub bids: Vec<(Bit, Reg, u64)>,
}

/// Moves whose order matters under `fair` if a stake falls short. Otherwise they go on as usual.
#[derive(Clone, Debug)]
pub struct Contest {
    pub stakes: Vec<Stake>,
    /// Each move's `active` and `go`.
    pub gates: Vec<(Bit, Bit)>,
    pub moves: Vec<Move>,
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub node: NodeId,
    pub held: Reg,
    pub columns: NodeColumns,
    /// The key of a random gate's draws.
    pub random: Option<u64>,
    pub outputs: Vec<Output>,
    /// The outputs again, if they are all plain, and the sum of their weights.
    pub shares: Vec<Share>,
    pub round: u64,
    /// Whether a trigger depends on what its outputs carried.
    pub is_counted: bool,
}

/// An output that is always open, has a constant weight above 0, and leads to no instance pool.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub weight: u64,
    pub now: Reg,
    pub raised: Reg,
    pub max: Reg,
    pub moved: Reg,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub leg: Leg,
    pub unlimited: bool,
    /// What one round brings the target. Outputs with one target share it.
    pub round: Reg,
    pub chosen: Bit,
}

/// What a flow had to carry, and what it did.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub open: Bit,
    pub rate: Reg,
    pub carried: Reg,
}

/// Whether a node fires its triggers, where the success of its turn does not tell.
#[derive(Clone, Debug)]
pub struct Fire {
    pub active: Bit,
    pub quotas: Vec<Quota>,
    /// For its flows in instances: whether any was not met, and whether any carried something.
    pub crowds: Vec<(Bit, Bit)>,
    pub out: Bit,
}

#[derive(Clone, Copy, Debug)]
pub struct Remainder {
    /// Its `open` is set only if the flow was also in a turn.
    pub quota: Quota,
    pub next: Reg,
    pub cell: Reg,
}

/// Advances a delay's ring. `before` is what it held back when the step started.
#[derive(Clone, Copy, Debug)]
pub struct Ripen {
    pub columns: NodeColumns,
    pub by: u32,
    /// 2^64 / the length of the ring, rounded up. It gives remainders of numbers below 2^32 (Lemire).
    pub inverse: u64,
    pub before: Reg,
}

/// Where a step that has given up stops. Nothing before it changes the state.
#[derive(Clone, Copy, Debug)]
pub struct Threshold;

macro_rules! shapes {
    ($($shape:ident($op:ty),)*) => {
        /// Operations of one shape, which one dispatch serves.
        #[derive(Debug)]
        #[repr(u8)]
        pub enum Batch {
            $($shape(Vec<$op>),)*
        }

        $(impl Op for $op {
            fn alone(self) -> Batch {
                Batch::$shape(vec![self])
            }

            fn list(batch: &mut Batch) -> Option<&mut Vec<Self>> {
                match batch {
                    Batch::$shape(list) => Some(list),
                    _ => None,
                }
            }
        })*
    };
}

/// An operation that can join a batch.
pub trait Op: Sized + 'static {
    fn alone(self) -> Batch;
    fn list(batch: &mut Batch) -> Option<&mut Vec<Self>>;
}

shapes! {
    Affine(Affine<2>),
    Quotient1(Quotient<1>),
    Quotient2(Quotient<2>),
    Arithmetic((Arithmetic, Reg)),
    AtMost(AtMost),
    Logic(Logic),
    Open(Open),
    Formula(Formula),
    Carry(Carry),
    CopyReg((Reg, Reg)),
    CopyBit((Bit, Bit)),
    Threshold(Threshold),
    Fixed1(Fixed<1>),
    Fixed2(Fixed<2>),
    Fixed3(Fixed<3>),
    Fixed4(Fixed<4>),
    All10(All<1, 0>),
    All20(All<2, 0>),
    All30(All<3, 0>),
    All01(All<0, 1>),
    All02(All<0, 2>),
    All11(All<1, 1>),
    All21(All<2, 1>),
    Any10(Any<1, 0>),
    Any01(Any<0, 1>),
    Any11(Any<1, 1>),
    Move(Move),
    Contest(Contest),
    Gate(Gate),
    Fire(Fire),
    Remainder(Remainder),
    Ripen(Ripen),
}
