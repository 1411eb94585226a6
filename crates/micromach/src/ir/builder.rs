//! Adds instructions to a function. It folds what is constant, and puts each result in the outermost
//! table that its operands allow, so that what is the same for all rows is worked out once.

use std::ops::Range;

use super::{Arithmetic, Cell, Function, Inst, NUMBER_WORDS, Op, Role, Type, Value, ValueId};
use crate::graph::{IdVec, Span, TableId};
use crate::hash::Map;

#[derive(Debug)]
pub(crate) struct Builder {
    pub function: Function,
    /// The place in the model that new instructions stand for.
    pub span: Span,
    constants: Map<i64, ValueId>,
    /// The values that are set aside for the variables of the top level's columns.
    columns: Range<u32>,
}

impl Builder {
    /// It has room for what so many flows usually need.
    pub fn new(flows: usize) -> Self {
        let (values, terms) = (IdVec::with_capacity(16 + 8 * flows), IdVec::with_capacity(8 + 2 * flows));
        let mut builder = Self {
            function: Function {
                values,
                terms,
                insts: IdVec::with_capacity(8 + 3 * flows),
                ..Function::default()
            },
            span: Span::default(),
            constants: Map::default(),
            columns: 0..0,
        };
        for constant in [0, -1, 1] {
            builder.value(Type::Whole, TableId::TOP, Role::Constant(constant));
        }
        builder
    }

    /// Numbers the variables of the top level in the order of their columns, so that they can be copied together.
    pub fn keep_order_of_columns(&mut self, count: usize) {
        let first = self.function.values.len() as u32;
        (0..count).for_each(|_| _ = self.value(Type::Whole, TableId::TOP, Role::Constant(0)));
        self.columns = first..first + count as u32;
    }

    fn value(&mut self, ty: Type, table: TableId, role: Role) -> ValueId {
        let first = self.function.values.push(Value { ty, table, role });
        for _ in (1..NUMBER_WORDS).filter(|_| ty == Type::Number) {
            self.function.values.push(Value { ty: Type::Whole, table, role });
        }
        first
    }

    pub fn constant(&mut self, constant: i64) -> ValueId {
        match constant {
            0 => ValueId::ZERO,
            -1 => ValueId::TRUE,
            1 => ValueId::ONE,
            _ => *self.constants.entry(constant).or_insert_with(|| {
                self.function.values.push(Value {
                    ty: Type::Whole,
                    table: TableId::TOP,
                    role: Role::Constant(constant),
                })
            }),
        }
    }

    /// A value that an instruction has yet to give.
    pub fn result(&mut self, ty: Type, table: TableId) -> ValueId {
        self.value(ty, table, Role::Result)
    }

    /// A variable that lives in a cell, or that an instruction has yet to give its first value.
    pub fn variable(&mut self, ty: Type, table: TableId, cell: Option<Cell>) -> ValueId {
        let role = Role::Variable(cell);
        if let (TableId::TOP, Some(Cell::Column(column))) = (table, cell)
            && let Some(id) = self.columns.clone().nth(column as usize).map(ValueId)
        {
            self.function.values[id] = Value { ty, table, role };
            return id;
        }
        self.value(ty, table, role)
    }

    pub fn variable_from(&mut self, ty: Type, table: TableId, from: ValueId) -> ValueId {
        let out = self.variable(ty, table, None);
        self.push(table, Op::Copy { out, from });
        out
    }

    pub fn push(&mut self, table: TableId, op: Op) {
        self.function.insts.push(Inst { op, table, span: self.span });
    }

    /// Takes out all instructions for a pass to add again, and leaves room for those and some `more`.
    pub fn take_insts(&mut self, more: usize) -> Vec<Inst> {
        let room = IdVec::with_capacity(self.function.insts.len() + more);
        std::mem::replace(&mut self.function.insts, room).into_vec()
    }

    pub fn finish(mut self) -> Function {
        self.function.values.shrink_to_fit();
        self.function.terms.shrink_to_fit();
        self.function.insts.shrink_to_fit();
        self.function
    }

    /// The deepest of the values' tables, of which each encloses the next.
    pub fn deepest(&self, values: &[ValueId]) -> TableId {
        values.iter().map(|&value| self.function.table(value)).max().unwrap_or(TableId::TOP)
    }

    pub fn binary(&mut self, op: Arithmetic, left: ValueId, right: ValueId) -> ValueId {
        self.fold(op, left, right).unwrap_or_else(|| self.push_binary(op, left, right))
    }

    /// The result, if it needs no instruction. Where `op` is known, little of this is left.
    #[inline(always)]
    fn fold(&mut self, op: Arithmetic, left: ValueId, right: ValueId) -> Option<ValueId> {
        use Arithmetic::*;
        Some(match (op, self.function.constant(left), self.function.constant(right)) {
            (_, Some(left), Some(right)) => self.constant(op.apply(left, right)),
            (And, Some(0), _) | (And, _, Some(0)) | (Unless, Some(0), _) | (Unless, _, Some(-1)) => {
                ValueId::ZERO
            }
            (Or, Some(-1), _) | (Or, _, Some(-1)) => ValueId::TRUE,
            (And, Some(-1), _) | (Or | Plus, Some(0), _) | (Product, Some(1), _) => right,
            (And, _, Some(-1))
            | (Or | Unless | Plus | Minus, _, Some(0))
            | (Product | Divide, _, Some(1)) => left,
            (Unless | Minus | Differs, ..) if left == right => ValueId::ZERO,
            _ => return None,
        })
    }

    fn push_binary(&mut self, op: Arithmetic, left: ValueId, right: ValueId) -> ValueId {
        use Arithmetic::*;
        let ty = match op {
            AtMost | Differs | IsMetBy => Type::Truth,
            And | Or | Unless => self.either_type(left, right),
            Plus => Type::Rate,
            Minus | Least | Greatest | Product | Divide => Type::Whole,
        };
        let table = self.deepest(&[left, right]);
        let out = self.result(ty, table);
        self.push(table, Op::Binary { out, op, left, right });
        out
    }

    /// The type of a value that has bits of either.
    fn either_type(&self, first: ValueId, second: ValueId) -> Type {
        let ty = |value| if value <= ValueId::TRUE { Type::Truth } else { self.function.values[value].ty };
        if ty(first) == Type::Truth { ty(second) } else { ty(first) }
    }

    pub fn and(&mut self, left: ValueId, right: ValueId) -> ValueId {
        self.fold(Arithmetic::And, left, right)
            .unwrap_or_else(|| self.push_binary(Arithmetic::And, left, right))
    }

    pub fn or(&mut self, left: ValueId, right: ValueId) -> ValueId {
        self.fold(Arithmetic::Or, left, right)
            .unwrap_or_else(|| self.push_binary(Arithmetic::Or, left, right))
    }

    pub fn unless(&mut self, left: ValueId, right: ValueId) -> ValueId {
        self.fold(Arithmetic::Unless, left, right)
            .unwrap_or_else(|| self.push_binary(Arithmetic::Unless, left, right))
    }

    pub fn not(&mut self, truth: ValueId) -> ValueId {
        self.unless(ValueId::TRUE, truth)
    }

    pub fn is_not_zero(&mut self, value: ValueId) -> ValueId {
        match self.function.values[value].ty {
            Type::Truth => value,
            _ => self.binary(Arithmetic::Differs, value, ValueId::ZERO),
        }
    }

    pub fn select(&mut self, test: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        if test == ValueId::TRUE || then == otherwise {
            return then;
        } else if test == ValueId::ZERO || then == ValueId::ZERO {
            return self.unless(otherwise, test);
        } else if otherwise == ValueId::ZERO {
            return self.and(test, then);
        }
        let table = self.deepest(&[test, then, otherwise]);
        let out = self.result(self.either_type(then, otherwise), table);
        self.push(table, Op::Select { out, test, then, otherwise });
        out
    }

    /// Whether a truth holds in any of the rows of `over` that lie in a row of `table`.
    pub fn any(&mut self, table: TableId, over: TableId, truth: ValueId) -> ValueId {
        if table == over || truth == ValueId::ZERO {
            return truth;
        }
        let into = self.variable_from(Type::Truth, table, ValueId::ZERO);
        self.push(over, Op::Any { into, from: truth });
        into
    }
}
