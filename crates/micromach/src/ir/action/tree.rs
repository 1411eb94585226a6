//! An expression of an action, with a type for each part.

use std::sync::Arc;

use super::plan::Plan;
use crate::eval::Fraction;
use crate::graph::{ActionId, ExprId, Id, IdVec, LocalId, TableId};
use crate::ir::Interval;
use crate::number::{Binary, Real, Unary, Value};

/// The most numbers by which a result is remembered.
pub const MAX_KEYS: usize = 4;

/// What a part is sure to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Whole,
    /// An exact number.
    Fraction,
    /// An inexact number.
    Real,
    /// Either, or one that is too large for the others.
    Any,
}

#[derive(Debug)]
pub struct Tree {
    pub ty: Type,
    pub node: Node,
}

/// The operands of a node have its own type, unless they are trees or it says otherwise.
#[derive(Debug)]
pub enum Node {
    Whole(i64),
    /// A whole amount in the current row, or in that of a local name.
    Cell(Cell),
    CellOf(LocalId, Cell),
    Local(LocalId),
    Constant(Box<Constant>),
    RealCell(Cell),
    Now,
    /// The index of the current row.
    Row,
    Convert(Box<Tree>),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
    /// Its operands have the type given.
    Compare(Binary, Type, Box<[Node; 2]>),
    Within(Within),
    /// The floor of a whole operand over a constant above 0.
    Quotient(Box<Node>, i64),
    /// Their operands are whole, and so is the test of an `If`.
    And(Box<[Node; 2]>),
    Or(Box<[Node; 2]>),
    If(Box<[Node; 3]>),
    /// Its key is whole.
    Lookup(Arc<Column>, Box<Node>),
    /// Its operand is read in the row around the current one, which is of the table given, or in that of a local name.
    Outer(TableId, Box<Node>),
    Inside(LocalId, Box<Node>),
    Bind(LocalId, Box<(Tree, Node)>),
    Fold(Box<Fold>),
    Memo(Box<Memo>),
}

/// A column of a table. `mask` clears the index of the current row if that is of another table than the top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub table: TableId,
    pub column: u32,
    pub mask: u32,
}

impl Cell {
    pub fn new(table: TableId, column: usize) -> Self {
        Self { table, column: column as u32, mask: if table == TableId::TOP { 0 } else { u32::MAX } }
    }

    /// The second word of a real amount.
    pub fn scale(self) -> Self {
        Self { column: self.column + 1, ..self }
    }
}

/// Whether a whole cell, in the current row or that of a local name, lies in an interval.
#[derive(Clone, Copy, Debug)]
pub struct Within {
    pub local: Option<LocalId>,
    pub cell: Cell,
    pub bounds: Interval,
}

/// A number in each of the forms that it may be needed in.
#[derive(Debug)]
pub struct Constant {
    pub value: Value,
    pub fraction: Option<Fraction>,
    pub real: Real,
}

#[derive(Debug)]
pub struct Column {
    pub ty: Type,
    pub keys: Box<[i64]>,
    pub values: Box<[Constant]>,
}

#[derive(Debug)]
pub struct Fold {
    pub op: Binary,
    /// The table of the current row.
    pub within: TableId,
    pub over: TableId,
    pub filter: Option<Node>,
    pub body: Node,
}

/// A costly part that reads only a few whole numbers, whose results are remembered by those.
#[derive(Debug)]
pub struct Memo {
    pub keys: Vec<Node>,
    pub body: Node,
    pub first_entry: usize,
    /// The number of entries, less 1.
    pub mask: usize,
}

/// The trees of all of a model's actions.
#[derive(Debug, Default)]
pub struct Trees {
    /// By the index of the expression.
    pub roots: Vec<Option<Box<Tree>>>,
    pub bodies: IdVec<ActionId, Vec<Plan>>,
    /// For an `auto` action, a whole number that is 0 only where it would be refused in silence. It reads
    /// the local name of the action's row.
    pub guards: IdVec<ActionId, Option<(LocalId, Node)>>,
    pub is_auto_at_top: IdVec<ActionId, bool>,
    pub memo_entries: usize,
    /// How many words native code may keep of why `auto` actions of the top level were refused.
    pub lull_words: usize,
}

impl Trees {
    #[inline(always)]
    pub fn of(&self, expr: ExprId) -> Option<&Tree> {
        self.roots.get(expr.index())?.as_deref()
    }
}

impl Constant {
    pub fn new(value: Value) -> Self {
        Self { value, fraction: Fraction::of(value), real: value.to_inexact() }
    }
}
