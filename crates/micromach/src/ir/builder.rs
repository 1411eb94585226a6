//! Adds instructions to a function. It folds what is constant, and puts each result in the outermost
//! table that its operands allow, so that what is the same for all rows is worked out once.

use std::ops::Range;

use super::{Arithmetic, Cell, Function, Inst, NUMBER_WORDS, Op, Role, Type, Value, ValueId};
use crate::graph::{Span, TableId};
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
    pub fn new() -> Self {
        let mut builder = Self {
            function: Function::default(),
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

    /// The deepest of the values' tables, of which each encloses the next.
    pub fn deepest(&self, values: &[ValueId]) -> TableId {
        values.iter().map(|&value| self.function.table(value)).max().unwrap_or(TableId::TOP)
    }

    pub fn binary(&mut self, op: Arithmetic, left: ValueId, right: ValueId) -> ValueId {
        use Arithmetic::*;
        match (op, self.function.constant(left), self.function.constant(right)) {
            (_, Some(left), Some(right)) => return self.constant(op.apply(left, right)),
            (And, Some(0), _) | (And, _, Some(0)) | (Unless, Some(0), _) | (Unless, _, Some(-1)) => {
                return ValueId::ZERO;
            }
            (Or, Some(-1), _) | (Or, _, Some(-1)) => return ValueId::TRUE,
            (And, Some(-1), _) | (Or | Plus, Some(0), _) | (Product, Some(1), _) => return right,
            (And, _, Some(-1))
            | (Or | Unless | Plus | Minus, _, Some(0))
            | (Product | Divide, _, Some(1)) => return left,
            (Unless | Minus | Differs, ..) if left == right => return ValueId::ZERO,
            _ => {}
        }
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
        self.binary(Arithmetic::And, left, right)
    }

    pub fn or(&mut self, left: ValueId, right: ValueId) -> ValueId {
        self.binary(Arithmetic::Or, left, right)
    }

    pub fn unless(&mut self, left: ValueId, right: ValueId) -> ValueId {
        self.binary(Arithmetic::Unless, left, right)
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
