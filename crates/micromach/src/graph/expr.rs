//! Expressions, in one arena that folds constants as they are added.

use std::ops::Index;

use super::{ExprId, IdVec, LetId, LocalId, LookupId, NodeId, TableId};
use crate::number::{Binary, Faults, Unary, Value};

/// An expression. It is evaluated in a row of some table, and reads only nodes and `let`s of that
/// table or of one that encloses it.
///
/// Operands have lower ids than their expression. A long chain such as `a + b + …` makes a tree
/// as deep as it is long, so a walk must not recurse without a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A constant whole number.
    Whole(i64),
    /// Any other constant, by its place among them.
    Constant(u32),
    /// A node's value.
    Value(NodeId),
    /// A `let` that is not constant.
    Let(LetId),
    /// `all`: what can be taken from a pool or delay.
    Takeable(NodeId),
    /// `active n`.
    Active(NodeId),
    /// A prefix operator or a function of one argument.
    Unary(Unary, ExprId),
    /// An operator or function that needs both operands.
    Binary(Binary, ExprId, ExprId),
    /// `a && b`, which is 1 or 0.
    And(ExprId, ExprId),
    /// `a || b`, which is 1 or 0.
    Or(ExprId, ExprId),
    /// `if(c, a, b)`.
    If(ExprId, ExprId, ExprId),
    /// `sum`, `product`, `least` or `greatest`, over the rows of `over` that lie in the current row of `within`.
    Fold {
        /// `Add`, `Multiply`, `Min` or `Max`. Without rows a product is 1, and the others are 0.
        op: Binary,
        /// The current table or one that encloses it; it encloses `over`.
        within: TableId,
        /// The table in whose rows `filter` and `body` are evaluated.
        over: TableId,
        /// Which rows count: a constant 1 if all do.
        filter: ExprId,
        /// What each gives.
        body: ExprId,
    },
    /// `now`.
    Now,
    /// The constant that a lookup has for a key.
    Lookup(LookupId, ExprId),
    /// The number that a local name stands for. That of an instance is the index of its row.
    Local(LocalId),
    /// The second operand, with the local name standing for the first. That is evaluated once, and its faults go with it.
    Bind(LocalId, ExprId, ExprId),
    /// The index of the row of this table that is or encloses the current one.
    Row(TableId),
    /// The operand, evaluated in the row that a local name stands for.
    Inside(LocalId, ExprId),
    /// `a..b` or `n dice`: both operands are [`Expr::Whole`], and the first is not the greater.
    Between(ExprId, ExprId),
    /// `chance(p)`.
    Chance(ExprId),
    /// `roll(n, sides)`.
    Roll(ExprId, ExprId),
}

impl Expr {
    /// Its operands, left to right.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = ExprId> {
        let operands = match self {
            Self::Unary(_, a) | Self::Chance(a) | Self::Lookup(_, a) | Self::Inside(_, a) => {
                [Some(a), None, None]
            }
            Self::Binary(_, a, b)
            | Self::And(a, b)
            | Self::Or(a, b)
            | Self::Between(a, b)
            | Self::Bind(_, a, b)
            | Self::Fold { filter: a, body: b, .. }
            | Self::Roll(a, b) => [Some(a), Some(b), None],
            Self::If(a, b, c) => [Some(a), Some(b), Some(c)],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }

    /// Whether this operator itself draws.
    pub fn draws(self) -> bool {
        matches!(self, Self::Between(..) | Self::Chance(_) | Self::Roll(..))
    }
}

/// A column of a table whose keys are numbers, or a list of constants.
#[derive(Debug)]
pub struct Lookup {
    /// They ascend.
    pub keys: Box<[i64]>,
    /// One for each key.
    pub values: Box<[Value]>,
}

impl Lookup {
    /// The place of the greatest key that is not above this one.
    #[inline]
    pub fn place(&self, key: i64) -> Option<usize> {
        place_of_key(&self.keys, key)
    }

    /// The value for a key, which is undefined below the first.
    pub fn get(&self, key: Value) -> Value {
        let floor = key.unary(Unary::Floor).cut_wide();
        let place = i64::try_from(floor.min(i64::MAX.into())).ok().and_then(|floor| self.place(floor));
        place.map_or_else(Value::undefined, |place| self.values[place]).with(key.faults)
    }
}

#[inline]
pub(crate) fn place_of_key(keys: &[i64], key: i64) -> Option<usize> {
    // Keys most often count up by 1.
    let guess = key.wrapping_sub(*keys.first()?) as usize;
    if keys.get(guess) == Some(&key) {
        return Some(guess);
    }
    keys.partition_point(|&other| other <= key).checked_sub(1)
}

/// The expressions of one graph.
#[derive(Debug, Default)]
pub struct Exprs {
    exprs: IdVec<ExprId, Expr>,
    constants: Vec<Value>,
    /// What [`Expr::Lookup`] refers to.
    pub lookups: IdVec<LookupId, Lookup>,
}

impl Exprs {
    /// Adds an expression, or its result if all its operands are constant.
    pub fn push(&mut self, expr: Expr) -> ExprId {
        match self.fold(expr) {
            Some(value) => self.push_constant(value),
            None => self.exprs.push(expr),
        }
    }

    /// Adds a constant. It keeps its faults, to report them when it is used.
    pub fn push_constant(&mut self, value: Value) -> ExprId {
        match value.as_whole() {
            Some(whole) if value.faults == Faults::empty() => self.exprs.push(Expr::Whole(whole)),
            _ => {
                self.constants.push(value);
                self.exprs.push(Expr::Constant(self.constants.len() as u32 - 1))
            }
        }
    }

    /// The value of a constant expression.
    pub fn constant(&self, id: ExprId) -> Option<Value> {
        match self.exprs[id] {
            Expr::Whole(whole) => Some(whole.into()),
            Expr::Constant(index) => Some(self.constants[index as usize]),
            _ => None,
        }
    }

    /// The value of an [`Expr::Whole`].
    #[inline]
    pub fn whole(&self, id: ExprId) -> Option<i64> {
        match self.exprs[id] {
            Expr::Whole(whole) => Some(whole),
            _ => None,
        }
    }

    /// All expressions, operands first.
    pub fn all(&self) -> &IdVec<ExprId, Expr> {
        &self.exprs
    }

    fn fold(&self, expr: Expr) -> Option<Value> {
        let known = |id| self.constant(id);
        Some(match expr {
            Expr::Unary(op, a) => known(a)?.unary(op),
            Expr::Lookup(lookup, key) => self.lookups[lookup].get(known(key)?),
            Expr::Binary(op, a, b) => known(a)?.binary(op, known(b)?),
            Expr::And(a, b) | Expr::Or(a, b) => {
                let (a, b) = (known(a)?, known(b)?);
                let decided = a.is_true() == matches!(expr, Expr::Or(..));
                if decided { a.truth() } else { b.truth().with(a.faults) }
            }
            Expr::If(test, a, b) => {
                let (test, a, b) = (known(test)?, known(a)?, known(b)?);
                (if test.is_true() { a } else { b }).with(test.faults)
            }
            _ => return None,
        })
    }
}

impl Index<ExprId> for Exprs {
    type Output = Expr;

    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}
