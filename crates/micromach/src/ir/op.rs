//! The operations, and what each reads and writes.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Cell, Contest, Formula, FunctionId, Gate, Linear, Lot, Move, Numerators, POISON, Purpose, RealPool,
    Recount, Settled, Term, TermId, Trial, ValueId,
};
use crate::graph::{AssertionId, ConditionId, ExprId, FlowId, IdVec, NodeId, TableId};
use crate::number::Binary;

#[derive(Clone, Debug)]
pub enum Op {
    /// What a cell held when the function began.
    Load {
        out: ValueId,
        cell: Cell,
    },
    Input {
        out: ValueId,
        input: Input,
    },
    /// The two results of another function, which runs only if something that it reads has changed.
    Recall {
        numerator: ValueId,
        exact: ValueId,
        function: FunctionId,
    },
    Copy {
        out: ValueId,
        from: ValueId,
    },
    Binary {
        out: ValueId,
        op: Arithmetic,
        left: ValueId,
        right: ValueId,
    },
    Select {
        out: ValueId,
        test: ValueId,
        then: ValueId,
        otherwise: ValueId,
    },
    /// The floor of a linear form.
    Linear {
        out: ValueId,
        sum: Linear,
    },
    /// The numerator for a key, or poison.
    Lookup {
        out: ValueId,
        key: ValueId,
        numerators: Arc<Numerators>,
    },
    /// Works out a formula, in its exact form if the fast one is in doubt or meets poison.
    Settle {
        out: Settled<ValueId>,
        purpose: Purpose,
        formula: Formula,
    },
    Draw(Draw),
    /// Whether the first lot is not above the second.
    Precedes {
        out: ValueId,
        first: Lot,
        second: Lot,
    },
    /// Has the language's evaluator work out a rate that draws where no instruction can. It comes before any row changes.
    EvaluateRate {
        out: Settled<ValueId>,
        flow: FlowId,
    },
    /// The same for an expression that draws nothing. Its results are read as in [`Term::Scaled`].
    Evaluate {
        numerator: ValueId,
        exact: ValueId,
        expr: ExprId,
    },
    /// Gives a real pool's figures their first values.
    StartFigures(RealPool),

    /// Sets bits in a variable of an outer table.
    Any {
        into: ValueId,
        from: ValueId,
    },
    /// While `holds` does, adds this row's `from_faults` to `faults` and its `truth` to `holds`.
    Every {
        holds: ValueId,
        faults: ValueId,
        truth: ValueId,
        from_faults: ValueId,
    },
    /// Adds a formula to two variables of an outer table, which are read as in [`Term::Scaled`].
    Sum {
        numerator: ValueId,
        exact: ValueId,
        formula: Formula,
        /// Unless this truth of the top level holds, the sum is not needed.
        given: ValueId,
    },
    Fold(Box<Fold>),
    Store {
        cell: Cell,
        from: ValueId,
    },
    Move(Box<Move>),
    Contest(Contest),
    Serve(Box<Gate>),
    /// Copies of one written gate that share a target hand on instance by instance.
    ServeCopies(Vec<Gate>),
    Recount(Box<Recount>),
    /// A delay holds back what has arrived, in the cell `unripe`.
    Enter {
        delay: NodeId,
        unripe: Cell,
        amount: ValueId,
    },
    /// The row's instance ends where this holds.
    End {
        given: ValueId,
    },
    /// So many of a pool's oldest instances end, after all `End`s, and so many begin with these computed amounts.
    Resize {
        table: TableId,
        left: ValueId,
        arrived: ValueId,
        firsts: Vec<ValueId>,
    },
    /// Tells the game of any faults where `given` holds, at the node or check with this handle in this table.
    Report {
        faults: ValueId,
        given: ValueId,
        handle: u64,
        table: TableId,
    },
    /// Tells the game, if it watches the node, where `given` holds and some amount is not 0.
    Acted {
        node: NodeId,
        given: ValueId,
        amounts: SmallVec<[ValueId; 4]>,
    },
    /// Tells the game where `given` holds that an assertion is false.
    Fail {
        assertion: AssertionId,
        given: ValueId,
    },
    /// Refuses the firing where `given` holds, as this condition is false.
    Refuse {
        condition: ConditionId,
        given: ValueId,
    },
    /// Refuses the firing if this turn would come to nothing.
    Try(Box<Trial>),
}

/// As [`Op::Sum`], for a product, the least or the greatest.
#[derive(Clone, Debug)]
pub struct Fold {
    pub op: Binary,
    /// That of a product has the divisor 1, and the others have that of the formula.
    pub numerator: ValueId,
    pub exact: ValueId,
    /// The variable that holds until a row has counted.
    pub is_first: ValueId,
    /// Whether this row counts, and the faults of its filter.
    pub counts: ValueId,
    pub faults: ValueId,
    pub formula: Formula,
    pub given: ValueId,
}

/// What is the same for all rows, and not in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// Whether this divides the step's number.
    Due(u64),
    /// The step's number, or poison.
    Now,
    BudgetLeft,
    /// Whether the budget can pay for another batch in a long delay.
    AffordsBatch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    And,
    Or,
    /// The bits of the left that the right lacks.
    Unless,
    AtMost,
    Differs,
    /// Whether the left is a rate in range, and the right is at least that.
    IsMetBy,
    /// The difference modulo 2^64.
    Minus,
    /// The sum of two rates.
    Plus,
    // The rest give poison for poison.
    Least,
    Greatest,
    Product,
    /// The floor of a quotient, which is poison unless the divisor is above 0.
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dice {
    /// The first operand has the odds.
    Chance,
    Between,
    /// A sum that may not fit is a numerator with an exact number as its extra result.
    Roll,
}

/// A random operand. It gives 0 and draws nothing unless `given` holds.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub out: Settled<ValueId>,
    pub dice: Dice,
    pub operands: [ValueId; 2],
    pub given: ValueId,
    /// The key of the flow that draws.
    pub key: u64,
    /// How many words the flow has drawn before, and after.
    pub before: ValueId,
    pub after: ValueId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Update,
}

impl Arithmetic {
    #[inline(always)]
    pub fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Unless => left & !right,
            Self::AtMost => -i64::from(left <= right),
            Self::Differs => -i64::from(left != right),
            Self::IsMetBy => -i64::from((left >= 0) & (left as u64 <= right as u64)),
            Self::Minus => left.wrapping_sub(right),
            Self::Plus => (left as u64).saturating_add(right as u64) as i64,
            Self::Least => left.min(right),
            _ if left == POISON || right == POISON => POISON,
            Self::Greatest => left.max(right),
            Self::Product => left.checked_mul(right).unwrap_or(POISON),
            Self::Divide if right > 0 => left.div_euclid(right),
            Self::Divide => POISON,
        }
    }
}

impl Op {
    /// Whether all that it does is to give its results.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Load { .. }
            | Self::Input { .. }
            | Self::Recall { .. }
            | Self::Copy { .. }
            | Self::Binary { .. }
            | Self::Select { .. }
            | Self::Linear { .. }
            | Self::Settle { .. }
            | Self::Draw(_)
            | Self::Precedes { .. }
            | Self::Lookup { .. }
            | Self::EvaluateRate { .. }
            | Self::Evaluate { .. }
            | Self::StartFigures(_) => true,
            Self::Move(it) => it.is_dry,
            _ => false,
        }
    }

    /// A value without which it has nothing to do.
    pub fn guard(&self) -> ValueId {
        match *self {
            Self::Enter { amount: guard, .. }
            | Self::End { given: guard }
            | Self::Report { given: guard, .. }
            | Self::Acted { given: guard, .. }
            | Self::Fail { given: guard, .. }
            | Self::Sum { given: guard, .. }
            | Self::Refuse { given: guard, .. } => guard,
            Self::Serve(ref gate) => gate.held,
            Self::Try(ref trial) => trial.given,
            Self::Fold(ref fold) => fold.given,
            _ => ValueId::TRUE,
        }
    }

    /// Whether the language's evaluator runs it, which reads the state itself.
    pub fn evaluates(&self) -> bool {
        matches!(self, Self::Evaluate { .. } | Self::EvaluateRate { .. })
    }

    fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Settle { formula, .. } | Self::Sum { formula, .. } => Some(formula),
            Self::Fold(fold) => Some(&fold.formula),
            _ => None,
        }
    }

    /// The gates that it serves.
    pub fn gates(&self) -> &[Gate] {
        match self {
            Self::Serve(gate) => std::slice::from_ref(gate),
            Self::ServeCopies(gates) => gates,
            _ => &[],
        }
    }

    /// The moves that it makes.
    pub fn moves(&self) -> &[Move] {
        match self {
            Self::Move(it) => std::slice::from_ref(it),
            Self::Contest(contest) => &contest.moves,
            _ => &[],
        }
    }

    /// The cell that it writes other than through a variable.
    pub fn stored_cell(&self) -> Option<Cell> {
        match *self {
            Self::Store { cell, .. } | Self::Enter { unripe: cell, .. } => Some(cell),
            _ => None,
        }
    }

    /// This is the one list of operands, from which all passes learn what depends on what. Reads come before writes.
    pub(super) fn accesses(&self, terms: &IdVec<TermId, Term>, visit: &mut impl FnMut(ValueId, Access)) {
        use Access::{Read, Update, Write};
        if let Some(formula) = self.formula() {
            [formula.fast.terms[0].0, formula.fast.terms[1].0, formula.doubt]
                .into_iter()
                .for_each(|value| visit(value, Read));
            Term::inputs(terms, formula.exact, &mut |value| visit(value, Read));
        }
        let mut all = |reads: &[ValueId], access: Access, others: &[ValueId]| {
            reads.iter().for_each(|&value| visit(value, Read));
            others.iter().for_each(|&value| visit(value, access));
        };
        let three = |out: Settled<ValueId>| [out.value, out.extra, out.faults];
        match *self {
            Self::Load { out, .. } | Self::Input { out, .. } | Self::Precedes { out, .. } => {
                all(&[], Write, &[out])
            }
            Self::Recall { numerator, exact, .. } | Self::Evaluate { numerator, exact, .. } => {
                all(&[], Write, &[numerator, exact])
            }
            Self::Copy { out, from } | Self::Lookup { out, key: from, .. } => all(&[from], Write, &[out]),
            Self::Binary { out, left, right, .. } => all(&[left, right], Write, &[out]),
            Self::Select { out, test, then, otherwise } => all(&[test, then, otherwise], Write, &[out]),
            Self::Linear { out, sum } => all(&sum.terms.map(|term| term.0), Write, &[out]),
            Self::Settle { out, purpose: Purpose::Carry(remainder), .. } => {
                all(&[remainder], Write, &three(out))
            }
            Self::Settle { out, .. } | Self::EvaluateRate { out, .. } => all(&[], Write, &three(out)),
            Self::Draw(Draw { out, operands: [first, second], given, before, after, .. }) => {
                all(&[first, second, given, before], Write, &[out.value, out.extra, out.faults, after]);
            }
            Self::Any { into, from } => all(&[from], Update, &[into]),
            Self::Every { holds, faults, truth, from_faults } => {
                all(&[truth, from_faults], Update, &[holds, faults])
            }
            Self::Sum { numerator, exact, given, .. } => all(&[given], Update, &[numerator, exact]),
            Self::Fold(ref it) => {
                all(&[it.counts, it.faults, it.given], Update, &[it.numerator, it.exact, it.is_first])
            }
            Self::StartFigures(ref pool) => pool.accesses(Read, Write, visit),
            Self::Recount(ref recount) => recount.accesses(visit),
            Self::Store { from: value, .. }
            | Self::Enter { amount: value, .. }
            | Self::End { given: value }
            | Self::Fail { given: value, .. }
            | Self::Refuse { given: value, .. } => visit(value, Read),
            Self::Resize { left, arrived, ref firsts, .. } => all(&[left, arrived], Read, firsts),
            Self::Report { faults, given, .. } => all(&[faults, given], Read, &[]),
            Self::Acted { given, ref amounts, .. } => all(&[given], Read, amounts),
            Self::Move(_) | Self::Contest(_) => self.moves().iter().for_each(|it| it.accesses(visit)),
            Self::Serve(_) | Self::ServeCopies(_) => {
                self.gates().iter().for_each(|gate| gate.accesses(visit))
            }
            Self::Try(ref trial) => {
                trial.flows.iter().for_each(|flow| all(&[flow.open, flow.faults, flow.drifts], Read, &[]));
                visit(trial.given, Read);
                trial.legs.iter().for_each(|leg| leg.accesses(Read, visit));
            }
        }
    }
}
